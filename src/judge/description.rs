//! Whether an edit to a prompt surely asks for something, or may only describe what the code already does.
//!
//! People and `pdd update` often write a prompt after the code. Such an edit must not make a conflict.

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::ask::Ask;
use super::removal::asks_to_undo;
use super::words::{self, Term};
use crate::source::{self, Code, Manner};

/// A large file has most words somewhere, so they must stand together in a passage this long.
const PASSAGE_LINES: u32 = 60;
/// From this many sentences on, an edit is also judged as a whole.
const REWRITE_SENTENCES: usize = 4;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Certainty {
    /// It may describe the code as it is. It can make drift, but never a conflict.
    Doubtful,
    /// The code does not have its words.
    Likely,
    /// It names something that the code lacks.
    Sure,
}

pub struct Weighing {
    /// That the code does not do what the sentence says. This keeps a request open beside a co-edit.
    pub is_unmet: Certainty,
    /// That the sentence also demands it. This lets a request make a conflict.
    pub is_request: Certainty,
}

/// The largest share of the weight of `wanted` that one passage of the code has.
fn coverage(wanted: &[(Term, f32)], lines_of: &FxHashMap<Term, Vec<u32>>) -> f32 {
    let wanted: Vec<_> = wanted.iter().filter(|(term, _)| !words::is_pair(*term)).collect();
    let mut hits: Vec<(u32, usize)> = Vec::new();
    for (at, (term, _)) in wanted.iter().enumerate() {
        hits.extend(lines_of[term].iter().map(|line| (*line, at)));
    }
    hits.sort_unstable();
    let (mut inside, mut covered, mut best, mut oldest) = (vec![0; wanted.len()], 0.0, 0.0_f32, 0);
    for &(line, at) in &hits {
        inside[at] += 1;
        covered += if inside[at] == 1 { wanted[at].1 } else { 0.0 };
        while hits[oldest].0 + PASSAGE_LINES <= line {
            let leaving = hits[oldest].1;
            inside[leaving] -= 1;
            covered -= if inside[leaving] == 0 { wanted[leaving].1 } else { 0.0 };
            oldest += 1;
        }
        best = best.max(covered);
    }
    best / wanted.iter().map(|(_, weight)| weight).sum::<f32>().max(0.5)
}

/// Each edit against what `code` already has.
pub fn weigh_all(asks: &[&Ask], code: &Code) -> Vec<Weighing> {
    let mut lines_of: FxHashMap<Term, Vec<u32>> = FxHashMap::default();
    for ask in asks {
        lines_of.extend(ask.added.0.iter().chain(&ask.removed.0).map(|(term, _)| (*term, Vec::new())));
    }
    for (number, line) in (0..).zip(code.text.lines()).filter(|_| !asks.is_empty()) {
        words::for_each_term(line, |term| lines_of.get_mut(&term).into_iter().for_each(|lines| lines.push(number)));
    }
    let mut weighings: Vec<Weighing> = asks.iter().map(|ask| weigh(ask, code, &lines_of)).collect();
    let reworded = asks.iter().filter(|ask| ask.edit.manner == Manner::Reworded).count();
    let doubtful = weighings.iter().filter(|weighing| weighing.is_request == Certainty::Doubtful).count();
    // An edit is mostly of one kind. Among rewordings and descriptions, only a name that the code lacks stands out.
    if asks.len() >= REWRITE_SENTENCES && 3 * reworded.max(doubtful) >= asks.len() {
        for weighing in weighings.iter_mut().filter(|weighing| weighing.is_request == Certainty::Likely) {
            weighing.is_request = Certainty::Doubtful;
        }
    }
    weighings
}

fn weigh(ask: &Ask, code: &Code, lines_of: &FxHashMap<Term, Vec<u32>>) -> Weighing {
    let [has_added, has_removed] = [&ask.added, &ask.removed].map(|terms| coverage(&terms.0, lines_of));
    let is_prose = ask.is_prose();
    let is_description = match ask.edit.manner {
        Manner::Moved => false,
        // It has the words of what it wants gone.
        Manner::Added if !is_prose && asks_to_undo(ask) => false,
        Manner::Removed => has_removed < 0.8 || is_prose,
        Manner::Reworded if is_prose => has_removed < 1.0 || has_added >= 0.5 || ask.removed.total() < 0.5,
        Manner::Reworded if ask.takes_out_a_missing_name(code) => has_added >= 0.8 || ask.added.total() < 0.5,
        Manner::Reworded => has_added >= 0.8 && has_removed < 0.5,
        Manner::Added | Manner::Declared => has_added >= 0.5,
    };
    let is_unmet = match ask.missing_name(code) {
        Some(_) if !is_prose || has_added < 0.5 => Certainty::Sure,
        _ if is_description => Certainty::Doubtful,
        _ => Certainty::Likely,
    };
    // Prose names tests, examples and other modules too, so more of it must be new to the code.
    let stands_out = is_unmet == Certainty::Sure && has_added < 0.25 && !ask.edit.is_in_long_passage;
    let may_describe = is_prose && !stands_out
        || ask.introduces_present_code(code)
        || is_unmet == Certainty::Likely && ask.quotes_present_code(code);
    Weighing { is_unmet, is_request: if may_describe { Certainty::Doubtful } else { is_unmet } }
}

/// The share of a sentence's weight that a text lacks.
pub fn words_missing<'a>(sentences: impl Iterator<Item = &'a str>, text: &str) -> Vec<f32> {
    let present = words::count([text]);
    let missing = |sentence: &str| {
        let terms: Vec<Term> = words::terms([sentence]).into_iter().filter(|term| !words::is_pair(*term)).collect();
        let lacking = words::total_weight(terms.iter().filter(|term| !present.contains_key(term)));
        lacking / words::total_weight(terms.iter()).max(0.1)
    };
    sentences.map(missing).collect()
}

/// Whether a prompt is about this file: it names the file's public symbols, or has most of its rarer words.
pub fn describes_file(prompt: &str, code: &Code) -> bool {
    const UNTELLING: [&str; 6] = ["main", "run", "app", "logger", "default", "__init__"];
    let parts = &code.outline().parts;
    let is_telling = |part: &&source::Part| part.is_public && part.kind != source::Kind::Import;
    let mut names: Vec<&str> = parts.iter().filter(is_telling).map(|part| source::leaf_of(&part.symbol)).collect();
    names.retain(|name| !UNTELLING.contains(name));
    names.sort_unstable();
    names.dedup();
    let is_named = |name: &&&str| {
        let is_plain_word = name.chars().all(char::is_lowercase);
        let is_marked = prompt.contains(&format!("{name}(")) || prompt.contains(&format!("`{name}`"));
        super::ask::has_name(prompt, name) && (is_marked || !is_plain_word)
    };
    let named = names.iter().filter(is_named).count();
    if named >= 3 || named > 0 && 3 * named >= names.len() {
        return true;
    }
    let present = words::count([code.content()]);
    let telling: Vec<Term> = words::terms([prompt]).into_iter().filter(|term| words::weight(*term) >= 1.0).collect();
    let shared = telling.iter().filter(|term| present.contains_key(term)).count();
    shared >= 12 && 2 * shared >= telling.len()
}
