//! Finds an answer that does not parse, or that parses although it was cut off.

use crate::source::{Code, Kind, Part, Role, Statement};

/// The words that a whole statement may end in without naming anything.
const LAST_WORDS: [&str; 7] = ["pass", "return", "raise", "break", "continue", "yield", "_"];

/// The words of a comment that stands for code, as in "... existing code ...".
const ELISIONS: [&str; 4] = ["existing", "unchanged", "rest of", "same as"];

/// The first syntax error of `code`, unless the grammar stumbles as often over the user's own file.
pub fn syntax_error(code: &Code, user: &Code) -> Option<u32> {
    let errors = &code.outline().errors;
    let new_error = errors.last().copied().filter(|_| errors.len() > user.outline().errors.len());
    let misindented = code.misindented_line().filter(|_| user.misindented_line().is_none());
    code.unreadable_from().or(new_error).or(misindented)
}

/// The last line of an answer that stops short there.
pub fn cut_off_at(answer: &Code, user: &Code) -> Option<u32> {
    let may_be_cut = answer.has_grammar() && !answer.content().ends_with('\n');
    let is_cut = may_be_cut
        && (ends_in_half_a_name(answer, user) == Some(true)
            || ends_before_a_body(answer, user)
            || ends_in_the_users_code(answer, user) == Some(true));
    is_cut.then(|| answer.content().lines().count() as u32)
}

/// Whether it ends in the midst of a word of the user's, or in the midst of a function, before others that are missing.
fn ends_in_the_users_code(answer: &Code, user: &Code) -> Option<bool> {
    let part = answer.outline().parts.last().filter(|part| part.kind == Kind::Function && answer.is_indented())?;
    let parts = &user.outline().parts;
    let at = parts.iter().rposition(|own| own.symbol == part.symbol)?;
    let (last, own_last) = (part.code().last()?, parts[at].code().last()?);
    let is_half_a_word = |own: &Statement| {
        let rest = user.text_of(own).strip_prefix(answer.text_of(last));
        rest.is_some_and(|rest| rest.starts_with(char::is_alphabetic))
    };
    let is_missing = |own: &Part| own.is_public && answer.outline().parts_of(&own.symbol).next().is_none();
    let stops_early = last.form != own_last.form && parts[at].code().any(|own| own.id == last.id) && !last.leaves();
    Some(parts[at].code().any(is_half_a_word) || stops_early && parts[at + 1..].iter().any(is_missing))
}

/// Whether the model's version of a function has a placeholder where the user's has code.
pub fn is_elided(old: &Part, new: &Part) -> bool {
    let has_dots = |part: &Part| part.code().any(|statement| statement.tokens == "...\0");
    let has_a_note = |part: &Part| {
        let mut comments = part.statements.iter().flat_map(|statement| statement.comments.lines());
        comments.any(|comment| comment.contains("...") && ELISIONS.iter().any(|word| comment.contains(word)))
    };
    let is_shorter = new.code().count() < old.code().count();
    has_dots(new) && !has_dots(old) || is_shorter && has_a_note(new) && !has_a_note(old)
}

/// Whether it ends in a comment that leads up to more, or in a function with nothing but its docstring.
fn ends_before_a_body(answer: &Code, user: &Code) -> bool {
    let Some(part) = answer.outline().parts.last().filter(|part| part.kind == Kind::Function) else { return false };
    let last_line = answer.content().lines().next_back().unwrap_or_default();
    let is_inner_comment = last_line.starts_with([' ', '\t']) && last_line.trim_start().starts_with('#');
    let is_empty = part.code().last().is_some_and(|last| last.role == Role::Header && last.depth == 0);
    answer.is_indented() && (is_inner_comment || is_empty) && !user.content().contains(last_line)
}

/// Whether its last name does nothing, or occurs nowhere else.
fn ends_in_half_a_name(answer: &Code, user: &Code) -> Option<bool> {
    let part = answer.outline().parts.last().filter(|part| part.kind != Kind::Import)?;
    let last = part.statements.last().filter(|last| last.role == Role::Code)?;
    let is_in_a_name = |letter: char| letter.is_alphanumeric() || letter == '_';
    let word =
        last.tokens().last().filter(|word| word.starts_with(char::is_lowercase) && !LAST_WORDS.contains(word))?;
    let ends_in_it = answer.content().ends_with(word) && answer.content().len() == last.bytes.end;
    let is_the_users =
        user.outline().parts_of(&part.symbol).flat_map(|part| part.code()).any(|own| own.form == last.form);
    if !ends_in_it || is_the_users || last.mentions("import") {
        return None;
    }
    let does_nothing = answer.text_of(last).chars().all(|letter| is_in_a_name(letter) || letter == '.');
    let is_member = answer.content().strip_suffix(word)?.ends_with('.');
    let lacks_its_semicolon = !answer.is_indented() && answer.content().contains(";\n");
    let is_unknown = (!is_member || lacks_its_semicolon)
        && answer.content().split(|letter| !is_in_a_name(letter)).filter(|other| *other == word).count() == 1;
    Some(does_nothing || is_unknown && (part.kind == Kind::Function || lacks_its_semicolon))
}
