//! Finds an answer that does not parse, or that parses although it was cut off.

use crate::source::{Code, Kind, Role};

/// The words that a whole statement may end in without naming anything.
const LAST_WORDS: [&str; 7] = ["pass", "return", "raise", "break", "continue", "yield", "_"];

/// The first syntax error of `code`, unless the grammar stumbles as often over the user's own file.
pub fn syntax_error(code: &Code, user: &Code) -> Option<u32> {
    let errors = &code.outline().errors;
    code.unreadable_from().or(errors.last().copied().filter(|_| errors.len() > user.outline().errors.len()))
}

/// The line at which an answer ends in half a name, or in a name that does nothing. Elsewhere a brace would be missing.
pub fn cut_off_at(answer: &Code, user: &Code) -> Option<u32> {
    let part = answer.outline().parts.last().filter(|part| part.kind != Kind::Import)?;
    let last = part.statements.last().filter(|last| last.role == Role::Code)?;
    let is_in_a_name = |letter: char| letter.is_alphanumeric() || letter == '_';
    let word =
        last.tokens().last().filter(|word| word.starts_with(char::is_lowercase) && !LAST_WORDS.contains(word))?;
    let ends_in_it = answer.content().ends_with(word) && answer.content().len() == last.bytes.end;
    let is_the_users =
        user.outline().parts_of(&part.symbol).flat_map(|part| part.code()).any(|own| own.form == last.form);
    if !answer.has_grammar() || !answer.is_indented() || !ends_in_it || is_the_users || last.mentions("import") {
        return None;
    }
    let does_nothing = answer.text_of(last).chars().all(|letter| is_in_a_name(letter) || letter == '.');
    let is_member = answer.content().strip_suffix(word)?.ends_with('.');
    let is_unknown = !is_member
        && answer.content().split(|letter| !is_in_a_name(letter)).filter(|other| *other == word).count() == 1;
    (does_nothing || is_unknown && part.kind == Kind::Function).then_some(last.lines.1)
}
