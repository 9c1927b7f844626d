use super::*;
use crate::id::Id;
use crate::judge::Ask;
use crate::source::Code;

const PROMPT: &str = "- add(a, b) gives the sum.\n- divide(a, b) gives the quotient.\n";
const CODE: &str = "def add(a, b):\n    return a + b\n\ndef divide(a, b):\n    return a / b\n";
const FIX: &str = "    if b == 0:\n        return infinity\n";
const REQUEST: &str = "- negate(a) gives the opposite.\n";
const FEATURE: &str = "\ndef negate(a):\n    return -a\n";

/// A unit that starts in sync. Each method takes one step.
struct History {
    ledger: Ledger,
    prompt: String,
    code: String,
    commits: u8,
}

impl History {
    fn new() -> Self {
        let empty = Self { ledger: Ledger::default(), prompt: PROMPT.into(), code: CODE.into(), commits: 0 };
        empty.step_with(PROMPT, CODE, |step| step.arrival = Some(Arrival::First))
    }

    fn step_with(self, prompt: &str, code: &str, adjust: impl FnOnce(&mut Step<'_>)) -> Self {
        let (commits, source) = (self.commits + 1, Code::of(code, "py"));
        let id = Id::new(&[commits; 20]);
        let mut step = Step {
            asks: Ask::between(&self.prompt, prompt).into(),
            difference: source.since(&Code::of(self.code.as_str(), "py")).into(),
            edits_text: self.code != code,
            ..Step::new(id, Some(id), Some(id), &source)
        };
        adjust(&mut step);
        let ledger = advance(&step, |_| Ok(self.ledger)).unwrap();
        Self { ledger, prompt: prompt.into(), code: code.into(), commits }
    }

    fn step(self, prompt: &str, code: &str) -> Self {
        self.step_with(prompt, code, |_| ())
    }

    fn stamped(self, prompt: &str, code: &str, writer: Writer) -> Self {
        self.step_with(prompt, code, |step| step.stamp = Some(Stamp::Matches { writer, is_ignored: false }))
    }

    /// Those of the hand edits, without what is only guarded.
    fn fates(&self) -> Vec<Fate> {
        let fates = self.ledger.edits.iter().map(|edit| edit.fate);
        fates.filter(|fate| !matches!(fate, Fate::Guarded(_))).collect()
    }
}

fn fixed() -> String {
    CODE.replace("    return a / b", &format!("{FIX}    return a / b"))
}

fn after_a_fix() -> History {
    History::new().step(PROMPT, &fixed())
}

fn asked() -> String {
    format!("{PROMPT}{REQUEST}")
}

#[test]
fn a_change_of_form_is_an_open_edit_to_its_symbol() {
    let history = after_a_fix();
    assert_eq!(history.fates(), [Fate::Open]);
    assert_eq!(history.ledger.edits[0].symbol, "divide");
}

#[test]
fn comments_and_layout_are_no_edit() {
    let history = History::new().step(PROMPT, &CODE.replace("a / b", "(a/b)  # exact"));
    assert!(history.ledger.edits.is_empty());
}

#[test]
fn a_request_is_open_until_the_code_meets_it() {
    let history = History::new().step(&asked(), CODE);
    assert_eq!(history.ledger.requests.len(), 1);
    let history = history.step(&asked(), &format!("{CODE}{FEATURE}"));
    assert!(history.ledger.requests.is_empty() && history.fates().is_empty());
}

#[test]
fn taking_a_request_back_closes_it() {
    assert!(History::new().step(&asked(), CODE).step(PROMPT, CODE).ledger.requests.is_empty());
}

#[test]
fn a_later_co_edit_waives_an_edit_but_not_its_own_stray_one() {
    let code = fixed().replace("a + b", "b + a") + FEATURE;
    assert!(matches!(after_a_fix().step(&asked(), &code).fates()[..], [Fate::Waived { .. }, Fate::Open]));
}

#[test]
fn a_prompt_that_describes_an_edit_records_it() {
    let described = format!("{PROMPT}  If b is 0, it gives infinity.\n");
    let history = after_a_fix().step(&described, &fixed());
    assert!(history.fates() == [Fate::Recorded] && history.ledger.requests.is_empty());
}

#[test]
fn a_regeneration_loses_an_edit_and_a_plain_revert_retires_it() {
    assert!(matches!(after_a_fix().step(&asked(), &format!("{CODE}{FEATURE}")).fates()[..], [Fate::Lost(_)]));
    assert_eq!(after_a_fix().step(PROMPT, CODE).fates(), [Fate::Retired(Retirement::Reverted)]);
}

#[test]
fn reverting_the_revert_of_a_waived_fix_protects_it_again() {
    let waived = after_a_fix().step_with(PROMPT, &fixed(), |step| step.has_trailer = true);
    let history = waived.step(PROMPT, CODE).step(PROMPT, &fixed());
    assert!(history.ledger.is_settled());
    let fates = history.step(&asked(), &format!("{CODE}{FEATURE}")).fates();
    assert!(fates.iter().any(|fate| matches!(fate, Fate::Lost(_))), "{fates:?}");
}

#[test]
fn a_trailer_accepts_a_loss() {
    let code = format!("{CODE}{FEATURE}");
    let history = after_a_fix().step(&asked(), &code).step_with(&asked(), &code, |step| step.has_trailer = true);
    assert!(matches!(history.fates()[..], [Fate::Retired(Retirement::Accepted(_))]));
}

#[test]
fn only_a_fingerprint_with_something_to_generate_for_makes_code_generated() {
    assert_eq!(History::new().stamped(PROMPT, &fixed(), Writer::Generate).fates(), []);
    for writer in [Writer::Check { has_new_context: false }, Writer::Passive { is_new: true }] {
        assert!(matches!(History::new().stamped(PROMPT, &fixed(), writer).fates()[..], [Fate::Waived { .. }]));
    }
}

#[test]
fn an_edit_follows_its_function_to_another_place_in_the_file() {
    let fixed = fixed();
    let (add, divide) = fixed.split_once("\n\n").unwrap();
    let history = after_a_fix().step(PROMPT, &format!("{divide}\n{add}\n"));
    assert_eq!(history.fates(), [Fate::Open]);
    assert!(matches!(history.step(&asked(), &format!("{CODE}{FEATURE}")).fates()[..], [Fate::Lost(_)]));
}
