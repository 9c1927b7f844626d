//! Text from users, made safe to show and easy to compare.

use std::borrow::Cow;

use unicode_normalization::{IsNormalized, UnicodeNormalization, is_nfc_quick};

pub const BOM: &[u8] = b"\xEF\xBB\xBF";

/// A file's bytes as text: UTF-8, or what its byte order mark says. UTF-16 without one is known by its zeros.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    let encoding = match bytes {
        [1..=0x7f, 0, 1..=0x7f, 0, ..] => encoding_rs::UTF_16LE,
        [0, 1..=0x7f, 0, 1..=0x7f, ..] => encoding_rs::UTF_16BE,
        _ => encoding_rs::UTF_8,
    };
    encoding.decode(bytes).0
}

/// The SHA-256 of the real content, if this is a Git LFS pointer.
pub fn lfs_hash(content: &[u8]) -> Option<&str> {
    let fields = std::str::from_utf8(content.strip_prefix(b"version https://git-lfs.github.com/spec/v1\n")?).ok()?;
    fields.lines().find_map(|line| line.strip_prefix("oid sha256:"))
}

/// One line that neither a terminal nor a CI runner will take for a command.
pub fn printable(text: &str) -> String {
    let mut line = String::with_capacity(text.len());
    for character in text.chars() {
        match character {
            '\t' => line.push_str("    "),
            '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => line.extend(character.escape_default()),
            _ if character.is_control() => line.extend(character.escape_default()),
            '[' if line.ends_with("##") => line.push_str("\\["),
            ':' if line.ends_with(':') && line.trim_start().len() == 1 => line.push_str("\\:"),
            _ => line.push(character),
        }
    }
    line
}

/// A name with letter case and the encoding of accents evened out.
pub fn fold(name: &str) -> String {
    if name.is_ascii() { name.to_ascii_lowercase() } else { name.to_lowercase().nfc().collect() }
}

/// Text with the encoding of accents evened out.
pub fn composed(text: &str) -> Cow<'_, str> {
    let is_composed = text.is_ascii() || is_nfc_quick(text.chars()) == IsNormalized::Yes;
    if is_composed { text.into() } else { text.nfc().collect::<String>().into() }
}

pub fn without_accents(word: &str) -> String {
    word.nfd().filter(|letter| !('\u{300}'..='\u{36f}').contains(letter)).nfc().collect()
}

/// One word of a shell command.
pub fn shell_word(word: &str) -> String {
    let plain = |c: char| c.is_alphanumeric() || "_-./:=@+,".contains(c);
    if !word.is_empty() && word.chars().all(plain) {
        return word.to_owned();
    }
    format!("'{}'", word.replace('\'', r"'\''"))
}

/// A path as a program's argument, never mistaken for an option.
pub fn operand(path: &str) -> String {
    if path.starts_with('-') { format!("./{path}") } else { path.to_owned() }
}

/// The same as one word of a shell command.
pub fn shell_path(path: &str) -> String {
    shell_word(&operand(path))
}

/// At most `limit` bytes, with the cut marked.
pub fn shorten(text: &str, limit: usize) -> Cow<'_, str> {
    if text.len() <= limit {
        return text.into();
    }
    format!("{}...", &text[..text.floor_char_boundary(limit.saturating_sub(3))]).into()
}

/// Hides the values of the variables that hold keys, and `also`, wherever another program echoes them.
pub fn without_secrets(text: &str, also: Option<&str>) -> String {
    let is_secret =
        |name: &str| ["KEY", "TOKEN", "SECRET", "PASSWORD"].iter().any(|word| name.to_uppercase().contains(word));
    let variables = std::env::vars_os().filter_map(|(name, value)| {
        value.into_string().ok().filter(|value| value.len() >= 8 && is_secret(&name.to_string_lossy()))
    });
    variables
        .chain(also.filter(|key| key.len() > 2).map(str::to_owned))
        .fold(text.to_owned(), |text, secret| text.replace(secret.trim(), "[hidden]"))
}

/// The first few names, and how many more there are.
pub fn some_of(names: &[impl ToString]) -> String {
    const SHOWN: usize = 3;
    let shown = names.iter().take(SHOWN).map(ToString::to_string).collect::<Vec<_>>().join(", ");
    if names.len() > SHOWN { format!("{shown} and {} more", names.len() - SHOWN) } else { shown }
}

/// "1 unit", "2 units".
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn commands_for_terminals_and_runners_become_text() {
        assert_eq!(printable("a\n\x1b[2J##[error]"), "a\\n\\u{1b}[2J##\\[error]");
        assert_eq!(printable("  ::error::x"), "  :\\:error::x");
        assert_eq!(printable("std::io é"), "std::io é");
    }

    #[test]
    fn shell_words_are_quoted_only_when_needed() {
        assert_eq!(shell_path("prompts/café_python.prompt"), "prompts/café_python.prompt");
        assert_eq!(shell_path("-a $(b)'"), r"'./-a $(b)'\'''");
    }
}
