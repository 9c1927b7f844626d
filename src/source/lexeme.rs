//! Some code as words, strings and marks, each with the layout before it.

use super::excerpt::skip_to;
use super::language::Surface;

pub struct Lexeme<'a> {
    /// The blanks, comments and comma that stand before it.
    pub gap: &'a str,
    pub text: &'a str,
}

impl Lexeme<'_> {
    /// A quote in a regular expression looks like a string that never ends.
    pub fn is_unclosed(&self) -> bool {
        self.text.len() > 1
            && ['"', '\''].iter().any(|quote| self.text.starts_with(*quote) && !self.text.ends_with(*quote))
    }

    /// What is compared: a string counts without its style of quotes.
    pub fn key(&self) -> (bool, &str) {
        (self.text.ends_with(['"', '\'']), self.text.trim_matches(['"', '\'']))
    }
}

/// A closing `;` is style, and is left out with whatever else follows the last lexeme.
pub(super) fn split<'a>(statement: &'a str, surface: Option<&Surface>) -> Vec<Lexeme<'a>> {
    let statement = statement.trim_end_matches(';');
    let (mut lexemes, mut gap_start, mut at) = (Vec::new(), 0, 0);
    while at < statement.len() {
        let (length, is_gap) = next(&statement[at..], surface);
        let end = statement.ceil_char_boundary(at + length);
        if !is_gap {
            lexemes.push(Lexeme { gap: &statement[gap_start..at], text: &statement[at..end] });
            gap_start = end;
        }
        at = end;
    }
    lexemes
}

/// The length of what `rest` starts with, and whether that is layout.
fn next(rest: &str, surface: Option<&Surface>) -> (usize, bool) {
    let length_of = |is_inside: fn(char) -> bool| rest.find(|letter| !is_inside(letter)).unwrap_or(rest.len());
    if let Some(surface) = surface {
        let bytes = rest.as_bytes();
        if let Some((open, close)) = surface.long_spans.iter().find(|(open, _)| rest.starts_with(open)) {
            return (skip_to(bytes, open.len(), close.as_bytes(), false), *open == "/*");
        } else if surface.short_quotes.contains(&bytes[0]) {
            return (skip_to(bytes, 1, &bytes[..1], true), false);
        } else if rest.starts_with(surface.line_comment) {
            return (length_of(|letter| letter != '\n'), true);
        }
    }
    let layout = length_of(|letter| letter.is_whitespace() || letter == ',');
    let word = match rest.starts_with(|first: char| first.is_ascii_digit()) {
        true => length_of(|letter| letter.is_alphanumeric() || "_.".contains(letter)),
        false => length_of(|letter| letter.is_alphanumeric() || letter == '_'),
    };
    let operator = length_of(|letter| "<>=!&|+-*".contains(letter));
    (layout.max(word).max(operator).max(1), layout > 0)
}
