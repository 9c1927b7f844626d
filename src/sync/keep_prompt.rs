//! `update` may add to a prompt and reword it, but not drop a tag or a requirement.

use std::sync::Arc;

use crate::judge::{self, Ask};
use crate::ledger::HandEdit;
use crate::project::tags;
use crate::source::diff::{self, Replacement};
use crate::source::{self, Code};

/// A sentence that loses more than this share of its words' weight is dropped, and not reworded.
const DROPPED_FROM: f32 = 0.5;

/// A sentence that had one of these and has none any more allows what it did not.
const LIMITS: [&str; 6] = ["only", "never", "not", "no", "don't", "without"];

fn tags_of(prompt: &str) -> Vec<String> {
    let found = tags::scan(prompt);
    let others =
        ["<shell>", "<web>", "<pdd-interface>"].into_iter().filter(|tag| prompt.contains(tag)).map(str::to_owned);
    found.includes.into_iter().map(|include| include.target).chain(found.dependencies).chain(others).collect()
}

/// The inside of the fence, if a model has put the whole prompt into one, perhaps between remarks of its own.
fn without_chat<'a>(own: &str, produced: &'a str) -> &'a str {
    let fenced = || {
        let (above, opened) = produced.split_once("```")?;
        let (inside, below) = opened.split_once('\n')?.1.rsplit_once("```")?;
        let mut outside = above.lines().chain(below.lines()).map(str::trim).filter(|line| !line.is_empty());
        let is_all_inside = !outside.any(|line| own.contains(line)) && !own.trim_start().starts_with("```");
        let first_line = own.lines().map(str::trim).find(|line| !line.is_empty())?;
        (is_all_inside && inside.contains(first_line)).then(|| inside.trim_end_matches('`'))
    };
    fenced().unwrap_or(produced)
}

/// `produced` if it keeps all that `own` asks, else `own` with the new lines of `produced`. `None` if it drops too much.
pub fn protect(own: &str, produced: &str, edits: &[Arc<HandEdit>], code: &Code) -> Option<String> {
    let produced = without_chat(own, produced);
    let kept_tags = tags_of(produced);
    if !tags_of(own).iter().all(|tag| kept_tags.contains(tag)) {
        return None;
    }
    let sentences = source::sentences_of(own);
    let missing = judge::words_missing(sentences.iter().map(|(_, words)| words.as_str()), produced);
    let mut dropped = 0;
    for ask in
        Ask::between(own, produced).iter().filter(|ask| ask.edit.sentences.0 != 0 && !ask.edit.removed.is_empty())
    {
        let Some(at) = sentences.iter().position(|(key, _)| *key == ask.edit.sentences.0) else { continue };
        // A hand edit that removes or changes something rightly takes it out of the prompt.
        let follows_an_edit = edits.iter().any(|edit| judge::follows(ask, &edit.work, code));
        let loses_a_value = ask.edit.removed.iter().any(|word| {
            (word.is_name() || word.text.starts_with(|first: char| first.is_ascii_digit()))
                && !produced.contains(&word.text)
        });
        let is_limit = |word: &source::Word| LIMITS.iter().any(|limit| word.text.eq_ignore_ascii_case(limit));
        let loses_its_limit = ask.edit.removed.iter().any(is_limit) && !ask.edit.words.iter().any(is_limit);
        let is_gone = missing[at] >= DROPPED_FROM && ask.edit.added.is_empty() || missing[at] > DROPPED_FROM;
        dropped += usize::from((is_gone || loses_a_value || loses_its_limit) && !follows_an_edit);
    }
    match dropped {
        0 => Some(produced.to_owned()),
        _ if 2 * dropped >= sentences.len() => None,
        _ => Some(with_new_lines(own, produced)),
    }
}

/// `own` with each line of `produced` that says something new.
fn with_new_lines(own: &str, produced: &str) -> String {
    let (old, new): (Vec<&str>, Vec<&str>) = (own.lines().collect(), produced.lines().collect());
    let novelty = judge::words_missing(new.iter().copied(), own);
    let (mut lines, mut done) = (Vec::new(), 0);
    for Replacement { old: replaced, new: added } in
        diff::replacements(old.iter().map(|line| line.trim()), new.iter().map(|line| line.trim()))
    {
        lines.extend(&old[done..replaced.end]);
        lines.extend(added.filter(|at| novelty[*at] > 0.2 || replaced.is_empty()).map(|at| new[at]));
        done = replaced.end;
    }
    lines.extend(&old[done..]);
    lines.into_iter().flat_map(|line| [line, "\n"]).collect()
}

/// Whether `produced` has every line of `own`, in order.
pub fn only_adds(own: &str, produced: &str) -> bool {
    let mut lines = produced.lines().map(str::trim);
    own.lines().map(str::trim).filter(|line| !line.is_empty()).all(|line| lines.any(|other| other == line))
}
