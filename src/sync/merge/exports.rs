//! Keeps what a file exports and runs as a script, when the model leaves it out unasked.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use super::renaming::{Splice, bytes_of};
use crate::judge::Ask;
use crate::source::{Code, Lexeme, MODULE, Part};

/// A statement such as `__all__ = [...]`, `module.exports = {...}` or `export {...}`.
struct List<'a> {
    /// Where its opening bracket is, with which the lexemes begin.
    start: usize,
    lexemes: Vec<Lexeme<'a>>,
}

impl<'a> List<'a> {
    fn of(code: &'a Code) -> Option<Self> {
        let is_a_list = |part: &&Part| {
            let tokens: Vec<&str> = part.statements[0].tokens().take(3).collect();
            matches!(tokens[..], ["__all__", ..] | ["module", ".", "exports"] | ["export", "{", ..])
        };
        let bytes = bytes_of(code.outline().parts.iter().find(is_a_list)?);
        let value = code.content()[bytes.clone()].find('=').map_or(bytes.start, |at| bytes.start + at);
        let start = value + code.content()[value..bytes.end].find(['[', '(', '{'])?;
        Some(Self { start, lexemes: code.lexemes(&code.content()[start..bytes.end]) })
    }

    /// Whether the lexeme at `at` is a whole item.
    fn is_item(&self, at: usize) -> bool {
        let is_first = at == 1 || self.lexemes[at].gap.contains(',');
        is_first && self.lexemes.get(at + 1).is_some_and(|next| next.gap.contains(',') || at + 2 == self.lexemes.len())
    }

    /// Where each name first stands in the file, if it is a whole item there.
    fn places(&self) -> FxHashMap<&str, Option<Range<usize>>> {
        let (mut places, mut end) = (FxHashMap::default(), self.start);
        for (at, lexeme) in self.lexemes.iter().enumerate() {
            let start = end + lexeme.gap.len();
            end = start + lexeme.text.len();
            places.entry(lexeme.key().1).or_insert(self.is_item(at).then_some(start..end));
        }
        places
    }
}

/// Puts each of the `kept` names back after the one that it followed.
pub fn relist(user: &Code, answer: &Code, kept: &FxHashSet<&str>) -> Vec<Splice> {
    let mut splices = Vec::new();
    let Some((own, new)) = List::of(user).zip(List::of(answer)).filter(|(_, new)| new.lexemes.len() > 2) else {
        return splices;
    };
    let has_lines = new.lexemes[1].gap.contains('\n');
    let indent = new.lexemes[1].gap.rsplit('\n').next().unwrap_or_default();
    let separator = if has_lines { format!(",\n{indent}") } else { ", ".to_owned() };
    let first = new.start + new.lexemes[0].text.len() + new.lexemes[1].gap.len();
    let (places, mut previous) = (new.places(), None);
    for (_, item) in own.lexemes.iter().enumerate().skip(1).filter(|(at, _)| own.is_item(*at)) {
        match places.get(item.key().1) {
            Some(Some(twin)) => previous = Some(twin.end),
            None if kept.contains(item.key().1) => splices.push(match previous {
                Some(end) => (end..end, format!("{separator}{}", item.text)),
                None => (first..first, format!("{}{separator}", item.text)),
            }),
            _ => {}
        }
    }
    splices
}

/// The word that marks a top-level statement as a way into the file, and those by which a request would speak of it.
fn entry_point(part: &Part) -> Option<(&'static str, &'static str)> {
    let tokens: Vec<&str> = part.code().next()?.tokens().take(3).collect();
    match tokens[..] {
        ["if", "__name__", ..] => Some(("__name__", "main script __main__")),
        ["export", "default", ..] => Some(("default", "export")),
        ["module", ".", "exports"] => Some(("export", "export module")),
        _ => None,
    }
}

/// The user's statements of that kind for which the answer has nothing.
pub fn missing_entry_points<'a>(user: &'a Code, answer: &Code, asks: &[&Ask]) -> Vec<&'a Part> {
    let is_missing = |part: &&Part| {
        let Some((mark, words)) = entry_point(part) else { return false };
        let mut firsts = answer.outline().parts.iter().filter_map(|part| part.code().next());
        !firsts.any(|first| first.tokens().take(3).any(|token| token.starts_with(mark)))
            && !asks.iter().any(|ask| words.split(' ').any(|word| ask.mentions(word)))
    };
    user.outline().parts_of(MODULE).filter(is_missing).collect()
}
