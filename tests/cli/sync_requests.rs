//! What `sync` does when a request asks, in one wording or another, for what it would otherwise protect.

use crate::support::calc::{CODE, PROMPT};
use crate::sync_names::is_refused;
use crate::sync_statements::{merges, merges_bodies, prepared, work};
use crate::sync_unasked::only_gains_count;

#[test]
fn a_request_about_all_functions_reaches_one_with_a_fix() {
    let code = |hint: &str, test: &str| {
        format!(
            "def fee(amount{hint}):\n    if amount {test} 50:\n        return 0\n\n\ndef tax(amount{hint}):\n    return 1\n\n\ndef tip(amount{hint}):\n    return 2\n"
        )
    };
    merges(
        [&code("", ">"), &code("", ">="), &code(": int", ">")],
        "All functions have type hints.",
        &code(": int", ">="),
    );
}

#[test]
fn a_request_that_the_model_only_meets_by_undoing_a_fix_is_not_called_met() {
    let first = work("payload = json.loads(job)\nprint('payload', payload)\nreturn payload");
    let fixed =
        work("try:\n    payload = json.loads(job)\nexcept json.JSONDecodeError:\n    return None\nreturn payload");
    is_refused(
        [&first, &fixed, &first],
        "`work` leaves each kind of error for its caller to deal with.",
        "only undoes or removes code in work",
    );
    let plain = work("payload = json.loads(job)\nreturn payload");
    merges([&plain, &fixed, &plain], "`work` lets JSON errors propagate to the caller.", &plain);
}

#[test]
fn an_answer_that_only_undoes_a_fix_can_be_taken() {
    let (first, fixed) = (work("return job.name"), work("return job.name.lower()"));
    let project = prepared([&first, &fixed, &first], "Capitals survive.");
    project.run("sync calc").exits(1).says("--take-generated");
    project.syncs("--take-generated calc").says("retired");
    assert_eq!(project.read(CODE), first);
}

#[test]
fn a_request_for_an_argument_need_not_name_its_function() {
    let class = |parameter: &str, size: &str, argument: &str| {
        format!(
            "class Queue:\n    def __init__(self{parameter}):\n        self.size = {size}\n\n\n{}",
            work(&format!("return Queue({argument})"))
        )
    };
    let (first, answer) = (class("", "100", ""), class(", capacity", "capacity", "100"));
    let own = format!("# Mine.\n{first}");
    merges([&first, &own, &answer], "The capacity is a required constructor argument.", &format!("# Mine.\n{answer}"));
    only_gains_count(&first, &answer);
}

#[test]
fn a_function_gets_the_name_that_is_asked_for_in_other_words() {
    let first = work("check(job)\nreturn job.size");
    for (request, name) in [("`work` should be called `toil`.", "toil"), ("`work` should not be public.", "_work")] {
        let answer = first.replace("work", name);
        merges([&first, &format!("# Mine.\n\n{first}"), &answer], request, &format!("# Mine.\n\n{answer}"));
    }
}

#[test]
fn a_guard_that_raises_gives_way_to_never_raising() {
    let (plain, guard) = ("return cut(job.page)", "if job.page < 0:\n    raise ValueError(job)\n");
    let answer = "return cut(max(job.page, 0))";
    merges_bodies(
        [plain, &format!("{guard}{plain}"), answer],
        "`work` should never raise; clamp to the first page.",
        answer,
    );
}

#[test]
fn deleting_a_sentence_removes_what_it_described() {
    let (rest, function) = ("CODES = [500]\n", work("return len(job.split(' '))"));
    let first = format!("{rest}\n\n{function}");
    let project = prepared([&first, &first.replace("' '", ""), rest], "Keep `CODES`.");
    project.git("checkout .");
    project.replace(PROMPT, "- `work` does the job.\n", "").syncs("calc");
    assert_eq!(project.read(CODE), rest);

    let (first, sentence) = (work("return job.title"), "- Titles are cut at 60 characters.\n");
    let project = prepared([&first, &format!("# Mine.\n{first}"), &first], "Keep `CODES`.");
    project.git("checkout .");
    project.append(PROMPT, sentence).replace(CODE, "title", "title[:60]").commit("Cut");
    project.replace(PROMPT, sentence, "").syncs("calc");
    assert_eq!(project.read(CODE), format!("# Mine.\n{first}"));
}

#[test]
fn a_getter_gets_the_setter_that_is_asked_for() {
    let getter = "class Job:\n    @property\n    def size(self):\n        return self.bytes\n";
    let setter = "\n    @size.setter\n    def size(self, value):\n        self.bytes = value\n";
    let fixed = getter.replace("self.bytes", "self.bytes or 0");
    merges([getter, &fixed, &format!("{getter}{setter}")], "`Job.size` can be set.", &format!("{fixed}{setter}"));
}
