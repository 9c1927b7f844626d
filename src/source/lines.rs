//! A file without a grammar: one symbol whose statements are its lines.

use unicode_segmentation::UnicodeSegmentation;

use super::diff::hash;
use super::language::Syntax;
use super::outline::{Kind, Outline, Part, Role, Statement, WHOLE_FILE};
use crate::text;

pub fn outline(content: &str, syntax: Syntax) -> Outline {
    let mut part = Part::new(WHOLE_FILE.to_owned(), Kind::Rest);
    let mut comments = String::new();
    // The less indented lines above, each with its indentation and form.
    let mut holders: Vec<(usize, u64)> = Vec::new();
    let mut end = 0;
    for (number, line) in (1..).zip(content.split_inclusive('\n')) {
        let indent = line.len() - line.trim_start().len();
        let start = end + indent;
        end += line.len();
        let code = line.trim();
        if code.is_empty() {
            continue;
        }
        if syntax.line_comment.is_some_and(|mark| code.starts_with(mark) && !code.starts_with("#!")) {
            comments.push_str(line);
            continue;
        }
        let mut tokens = String::new();
        for token in text::composed(code).split_word_bounds().filter(|token| !token.trim().is_empty()) {
            tokens.extend([token, "\0"]);
        }
        while holders.pop_if(|(held_at, _)| *held_at >= indent).is_some() {}
        let form = hash(&tokens);
        let is_closer = code.chars().all(|mark| ")]};,".contains(mark));
        part.statements.push(Statement {
            assigns: false,
            form,
            id: hash((holders.last().map(|(_, form)| form), form)),
            depth: if syntax.is_indented { holders.len() as u32 } else { 0 },
            role: if is_closer { Role::Closer } else { Role::Code },
            tokens,
            comments: std::mem::take(&mut comments),
            bytes: start..start + code.len(),
            lines: (number, number),
        });
        holders.push((indent, form));
    }
    Outline { parts: vec![part], ..Outline::default() }
}
