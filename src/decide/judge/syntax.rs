//! Just enough lexing to tell an edit of comments or formatting from an edit of behaviour.

use std::hash::Hasher;

use crate::decide::Doc;
use crate::decide::delta::Delta;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Syntax {
    Prose,
    Code {
        line_comment: Option<&'static str>,
        block_comment: Option<(&'static str, &'static str)>,
        /// Whether indentation carries meaning.
        indented: bool,
    },
}

impl Syntax {
    pub fn for_extension(extension: &str) -> Self {
        let (line_comment, block_comment) = match extension.to_lowercase().as_str() {
            "md" | "txt" | "rst" | "prompt" => return Self::Prose,
            "py" | "rb" | "sh" | "bash" | "zsh" | "fish" | "pl" | "r" | "jl" | "ex" | "nim" | "tcl" | "ps1" | "yml"
            | "yaml" | "toml" | "coffee" | "mojo" | "bzl" | "tf" | "hcl" | "nix" | "graphql" | "dockerfile" | "" => {
                (Some("#"), None)
            }
            "sql" | "lua" | "hs" | "ada" | "lean" | "agda" => (Some("--"), None),
            "lisp" | "clj" | "scm" | "asm" | "ini" => (Some(";"), None),
            "erl" | "tex" => (Some("%"), None),
            "f90" => (Some("!"), None),
            "html" | "xml" | "vue" | "svelte" => (None, Some(("<!--", "-->"))),
            "ml" | "pas" => (None, Some(("(*", "*)"))),
            "css" => (None, Some(("/*", "*/"))),
            "csv" | "json" | "jsonl" | "log" => (None, None),
            _ => (Some("//"), Some(("/*", "*/"))),
        };
        let indented = matches!(
            extension,
            "py" | "yml" | "yaml" | "nim" | "mojo" | "bzl" | "coffee" | "hs" | "fs" | "pug" | "sass"
        );
        Self::Code { line_comment, block_comment, indented }
    }
}

fn is_word_byte(byte: &u8) -> bool {
    byte.is_ascii_alphanumeric() || *byte == b'_' || *byte >= 0x80
}

/// The length of the string literal that `text` starts with, and of its quote marks.
fn string_at(text: &[u8]) -> Option<(usize, usize)> {
    let quote = *text.first().filter(|byte| b"\"'`".contains(byte))?;
    let marks = if text.starts_with(&[quote; 3]) { 3 } else { 1 };
    let mut at = marks;
    while at < text.len() && (marks == 3 || quote == b'`' || text[at] != b'\n') {
        if text[at..].starts_with(&text[..marks]) {
            return Some((at + marks, marks));
        }
        at += 1 + usize::from(text[at] == b'\\');
    }
    // An apostrophe that opens nothing. Taking the rest of the line keeps the scan linear.
    Some((at.min(text.len()), 0))
}

/// The text outside comments and outside the tags that pdd's tools maintain, which ask nothing of the code.
pub(super) fn prose_parts(mut text: &[u8]) -> impl Iterator<Item = &[u8]> {
    let mut upkeep = vec![
        ("<!--", "-->"),
        ("<pdd>", "</pdd>"),
        ("<pdd-reason>", "</pdd-reason>"),
        ("<pdd-dependency>", "</pdd-dependency>"),
        ("<include>", "</include>"),
        ("<include ", "</include>"),
    ];
    std::iter::from_fn(move || {
        let whole = std::mem::take(&mut text);
        for start in memchr::memchr_iter(b'<', whole) {
            let Some(at) = upkeep.iter().position(|(open, _)| whole[start..].starts_with(open.as_bytes())) else {
                continue;
            };
            let close = upkeep[at].1;
            match memchr::memmem::find(&whole[start..], close.as_bytes()) {
                // An include that closes itself must not swallow the text up to the next one.
                Some(length) if close != "</include>" || !whole[start + 1..start + length].contains(&b'<') => {
                    text = &whole[start + length + close.len()..];
                    return Some(&whole[..start]);
                }
                _ => _ = upkeep.remove(at),
            }
        }
        (!whole.is_empty()).then_some(whole)
    })
}

/// Calls `found` with each token that a formatter would keep: no comments, docstrings, kinds of quote,
/// trailing commas or line breaks. A change of indentation is a token where it has meaning.
pub fn for_each_token(mut text: &[u8], syntax: Syntax, mut found: impl FnMut(&[u8])) {
    let Syntax::Code { line_comment, block_comment, indented } = syntax else {
        let is_markup = |byte: &u8| byte.is_ascii_whitespace() || b"*`#%_,.;:".contains(byte);
        return prose_parts(text)
            .flat_map(|part| part.split(is_markup))
            .filter(|word| !matches!(*word, b"" | b"-"))
            .for_each(found);
    };
    let (mut depth, mut indents, mut line_start, mut after_space) = (0_usize, vec![0], Some(0), true);
    while let Some(&byte) = text.first() {
        let mut token = None;
        let length = if byte.is_ascii_whitespace() {
            line_start = if byte == b'\n' { (depth == 0).then_some(0) } else { line_start.map(|width| width + 1) };
            1
        } else if line_comment.is_some_and(|mark| text.starts_with(mark.as_bytes()) && (after_space || mark == "//"))
            && !text.starts_with(b"#!")
        {
            memchr::memchr(b'\n', text).unwrap_or(text.len())
        } else if let Some((_, close)) = block_comment.filter(|(open, _)| text.starts_with(open.as_bytes())) {
            memchr::memmem::find(text, close.as_bytes()).map_or(text.len(), |end| end + close.len())
        } else if let Some((length, marks)) = string_at(text) {
            token = (marks != 3 || line_start.is_none()).then(|| &text[marks..length - marks]);
            length
        } else {
            depth = (depth + usize::from(b"([{".contains(&byte))).saturating_sub(usize::from(b")]}".contains(&byte)));
            let length = text.iter().take_while(|byte| is_word_byte(byte)).count().max(1);
            let is_optional = matches!(byte, b',' | b';' | b'\\')
                && match text[1..].iter().find(|next| !b" \t\r".contains(next)) {
                    Some(b'\n') if byte == b',' => {
                        text[1..].trim_ascii_start().first().is_some_and(|next| b")]}".contains(next))
                    }
                    next => next.is_none_or(|next| b"\n)]}".contains(next)),
                };
            token = (!is_optional).then(|| &text[..length]);
            length
        };
        if let Some(token) = token {
            if let Some(width) = line_start.take().filter(|_| indented) {
                while indents.pop_if(|open| *open > width).is_some() {
                    found(b"\0out");
                }
                if indents.last().is_some_and(|open| *open < width) {
                    indents.push(width);
                    found(b"\0in");
                }
            }
            found(token);
        }
        after_space = byte.is_ascii_whitespace();
        text = &text[length..];
    }
}

fn without_list_number(line: &[u8]) -> &[u8] {
    let item = line.trim_ascii_start();
    match &item[item.iter().take_while(|byte| byte.is_ascii_digit()).count()..] {
        [b'.' | b')', b' ', rest @ ..] => rest,
        _ => line,
    }
}

fn shape(doc: &Doc, syntax: Syntax) -> u64 {
    *doc.shape.get_or_init(|| {
        let mut hasher = rustc_hash::FxHasher::default();
        let text = bstr::join(
            "\n",
            doc.texts().map(|line| if syntax == Syntax::Prose { without_list_number(line) } else { line }),
        );
        for_each_token(&text, syntax, |token| hasher.write(token));
        hasher.finish()
    })
}

/// Whether the edits change only comments and formatting.
pub fn is_cosmetic(delta: &Delta, syntax: Syntax) -> bool {
    delta.spans.iter().all(|(old, new)| shape(old, syntax) == shape(new, syntax))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn cosmetic(extension: &str, old: &str, new: &str) -> bool {
        is_cosmetic(&Delta::of_texts(old, new), Syntax::for_extension(extension))
    }

    #[test]
    fn comments_docstrings_and_formatting_are_cosmetic() {
        assert!(cosmetic(
            "py",
            "def f(a,b):\n  return g('x', a)\n",
            "def f(a, b):  # it's new\n    \"\"\"Doc.\"\"\"\n    return g(\n        \"x\",\n        a,\n    )\n"
        ));
        assert!(cosmetic("prompt", "1. Add.\n2. Divide.", "- Add.\n- Divide."));
        assert!(cosmetic("ts", "const a = [1,2]", "/** Doc. */\nconst a = [\n  1, // one\n  2,\n];\n"));
        assert!(cosmetic("prompt", "Add. <include>a.md</include>", "<pdd-reason>Sums.</pdd-reason>\nAdd. <!-- b -->"));
        assert!(cosmetic(
            "prompt",
            "Add two numbers and return the sum.",
            "- Add **two** numbers\n  and return the sum"
        ));
    }

    #[test]
    fn operators_strings_and_python_indentation_are_not() {
        assert!(!cosmetic("py", "x = a < b", "x = a <= b"));
        assert!(!cosmetic("py", "x = 'a # b'", "x = 'a # c'"));
        assert!(!cosmetic("py", "if a:\n  b()\n  c()\n", "if a:\n  b()\nc()\n"));
        assert!(!cosmetic("py", "q = \"\"\"select 1\"\"\"", "q = \"\"\"select 2\"\"\""));
        assert!(!cosmetic("sh", "echo $#x", "echo $#y"));
        assert!(!cosmetic("prompt", "Retry 3 times.", "Retry 5 times."));
    }
}
