//! Whether an edit to a prompt only describes what the code already does.
//!
//! People and `pdd update` often write a prompt after the code. Such an edit asks for nothing,
//! so it cannot conflict with a later edit to the code.

use rustc_hash::{FxHashMap, FxHashSet};

use super::words;
use crate::decide::Doc;
use crate::decide::delta::Delta;

/// A large file has most words somewhere, so they must stand together in a passage this long.
const PASSAGE_LINES: usize = 60;
/// Fewer words than this match by chance.
const LEAST_WORDS: usize = 3;
const COVERED_FROM: f32 = 0.6;
/// The frame of an interface block, which tools add to describe code.
const SCAFFOLDING: &[u8] = br#"<pdd-interface> {"module": {"functions": [{"signature": "", "sideEffects": []}]}}"#;

/// The largest share of the prompt's added words, rare ones weighted up, that one passage of the code has.
/// An edit that only removes text is covered if the names in that text are gone from the code too.
fn coverage(prompt: &Delta, code: &Doc) -> f32 {
    let vocabulary = words::vocabulary(code);
    let mut balance = words::balance(prompt, true);
    words::for_each_term(SCAFFOLDING, |term| _ = balance.remove(&term));
    let (added, removed): (Vec<_>, Vec<_>) = balance
        .into_iter()
        .filter(|(term, count)| *count != 0 && !words::is_common(*term))
        .partition(|(_, count)| *count > 0);
    // For each term: its weight, and how often the current passage has it.
    let mut wanted: FxHashMap<u64, (f32, u32)> = FxHashMap::default();
    for (term, _) in added {
        let occurrences = vocabulary.get(&term).copied().unwrap_or(0);
        // A request names the same things as the rest of the prompt, so it is the new words that tell.
        let is_familiar = prompt.spans.first().is_some_and(|(old, _)| words::vocabulary(old).contains_key(&term));
        let weight = if is_familiar { 0.3 } else { 1.0 } / (1.0 + occurrences.saturating_sub(1) as f32 / 8.0).sqrt();
        if words::is_identifier(term) {
            // A name that the code lacks is the clearest sign of a request.
            wanted.insert(term, (if occurrences == 0 { 5.0 } else { 2.0 * weight }, 0));
        } else if occurrences > 0 || !words::has_several_words(term) {
            // Prose and code share few phrases, so only those that the code has somewhere count.
            wanted.insert(term, (weight, 0));
        }
    }
    let added_words = wanted.keys().filter(|term| !words::has_several_words(**term)).count();
    if added_words == 0 {
        let dropped_names: Vec<_> =
            removed.iter().map(|(term, _)| term).filter(|term| words::is_identifier(**term)).collect();
        return f32::from(u8::from(
            !dropped_names.is_empty() && dropped_names.iter().all(|name| !vocabulary.contains_key(name)),
        ));
    } else if added_words < LEAST_WORDS {
        return 0.0;
    }
    let mut hits = Vec::new();
    for (index, line) in code.texts().enumerate() {
        words::for_each_term(line, |term| hits.extend(wanted.contains_key(&term).then_some((index, term))));
    }
    let total: f32 = wanted.values().map(|(weight, _)| weight).sum();
    let (mut best, mut covered, mut oldest) = (0.0_f32, 0.0, 0);
    for &(index, term) in &hits {
        let mut count = |term: u64, enters: bool| {
            if let Some((weight, inside)) = wanted.get_mut(&term) {
                *inside = if enters { *inside + 1 } else { *inside - 1 };
                covered += if *inside != u32::from(enters) {
                    0.0
                } else if enters {
                    *weight
                } else {
                    -*weight
                };
            }
        };
        count(term, true);
        while hits[oldest].0 + PASSAGE_LINES <= index {
            count(hits[oldest].1, false);
            oldest += 1;
        }
        best = best.max(covered);
    }
    best / total
}

/// Whether the prompt's edit names a new function that the code lacks, and the code's edit has none of its new words.
/// Words that the two edits share are then only those that the whole unit uses, such as a parameter's name.
pub(super) fn asks_for_something_else(prompt: &Delta, code: &Delta) -> bool {
    let (Some((old_prompt, _)), Some((_, new_code))) = (prompt.spans.first(), code.spans.last()) else { return false };
    let is_new = |term: &u64| !words::is_common(*term) && !words::vocabulary(old_prompt).contains_key(term);
    let mut names_a_missing_function = false;
    for line in prompt.added().map(|(doc, index)| doc.text(&doc.lines[index])) {
        // "file(s)" is no call.
        for open in memchr::memchr_iter(b'(', line).filter(|open| !line[*open..].starts_with(b"(s)")) {
            let name =
                line[..open].rsplit(|byte| !byte.is_ascii_alphanumeric() && *byte != b'_').next().unwrap_or_default();
            words::for_each_term(name, |term| {
                names_a_missing_function |= is_new(&term) && !words::vocabulary(new_code).contains_key(&term)
            });
        }
    }
    names_a_missing_function && {
        let in_code = words::balance(code, false);
        let is_shared = |term: &u64| in_code.get(term).is_some_and(|count| *count > 0);
        !words::balance(prompt, true).iter().any(|(term, count)| *count > 0 && is_new(term) && is_shared(term))
    }
}

/// How many of the different words in some lines a file lacks, and how many there are.
pub fn words_missing<'a>(lines: impl IntoIterator<Item = &'a [u8]>, file: &Doc) -> (usize, usize) {
    let mut terms = FxHashSet::default();
    lines.into_iter().for_each(|line| {
        words::for_each_term(line, |term| terms.extend((!words::has_several_words(term)).then_some(term)))
    });
    (terms.iter().filter(|term| !words::vocabulary(file).contains_key(term)).count(), terms.len())
}

pub fn is_covered(prompt: &Delta, code: &Doc) -> bool {
    coverage(prompt, code) >= COVERED_FROM
}
