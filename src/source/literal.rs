//! The values of strings and numbers, however they are spelled.

/// How a string literal is written.
pub struct Quoting {
    pub opening: usize,
    pub closing: usize,
    pub is_bytes: bool,
    is_raw: bool,
    /// Python's f-strings double a brace to mean one.
    doubles_braces: bool,
}

impl Quoting {
    pub fn of(literal: &str, is_raw: bool) -> Self {
        let quote_at = literal.find(['"', '\'', '`']).unwrap_or(0);
        let (prefix, quoted) = literal.split_at(quote_at);
        let prefix = prefix.to_lowercase();
        let is_triple = quoted.len() >= 6 && (quoted.starts_with("\"\"\"") || quoted.starts_with("'''"));
        let quotes = if is_triple { 3 } else { 1 };
        Self {
            opening: quote_at + quotes,
            closing: quotes + prefix.matches('#').count(),
            is_bytes: prefix.contains('b'),
            is_raw: is_raw || prefix.contains('r'),
            doubles_braces: prefix.contains('f'),
        }
    }

    /// Adds what a stretch of the literal stands for to `value`.
    pub fn decode(&self, mut written: &str, value: &mut String) {
        while let Some(at) = written.find(['\\', '\r', '{', '}']) {
            value.push_str(&written[..at]);
            let (mark, rest) = written[at..].split_at(1);
            written = match mark {
                "\r" if rest.starts_with('\n') => rest,
                "\\" if !self.is_raw => unescape(rest, value),
                _ => {
                    value.push_str(mark);
                    let is_doubled = self.doubles_braces && mark != "\\" && rest.starts_with(mark);
                    &rest[usize::from(is_doubled)..]
                }
            };
        }
        value.push_str(written);
    }
}

/// Reads the escape that follows a backslash, and returns what comes after it.
fn unescape<'a>(escape: &'a str, value: &mut String) -> &'a str {
    const SIMPLE: [(char, char); 11] = [
        ('n', '\n'),
        ('t', '\t'),
        ('r', '\r'),
        ('a', '\x07'),
        ('b', '\x08'),
        ('f', '\x0c'),
        ('v', '\x0b'),
        ('\\', '\\'),
        ('\'', '\''),
        ('"', '"'),
        ('`', '`'),
    ];
    if let Some(next_line) = escape.strip_prefix('\n').or(escape.strip_prefix("\r\n")) {
        return next_line;
    }
    if let Some((_, meaning)) = SIMPLE.iter().find(|(letter, _)| escape.starts_with(*letter)) {
        value.push(*meaning);
        return &escape[1..];
    }
    let octal_digits = escape.bytes().take(3).take_while(|digit| matches!(digit, b'0'..=b'7')).count();
    let (digits, radix) = match escape.bytes().next() {
        Some(b'x') => (1..3, 16),
        Some(b'u') => (1..5, 16),
        Some(b'U') => (1..9, 16),
        _ => (0..octal_digits, 8),
    };
    let code = escape.get(digits.clone()).and_then(|digits| u32::from_str_radix(digits, radix).ok());
    match code.and_then(char::from_u32) {
        Some(character) => {
            value.push(character);
            &escape[digits.end..]
        }
        None => {
            value.push('\\');
            escape
        }
    }
}

/// One spelling for each number. A whole number and a fraction stay different.
pub fn number(written: &str) -> String {
    let plain = written.replace('_', "").to_lowercase();
    for (prefix, radix) in [("0x", 16), ("0o", 8), ("0b", 2)] {
        if let Some(whole) = plain.strip_prefix(prefix).and_then(|digits| u128::from_str_radix(digits, radix).ok()) {
            return whole.to_string();
        }
    }
    match plain.parse::<f64>() {
        Ok(fraction) if plain.contains(['.', 'e']) => format!("{fraction:?}"),
        _ => plain,
    }
}
