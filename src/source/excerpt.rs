//! Cuts a file down to the statements that matter, so that the parser need not read the rest.
//!
//! The cuts are guessed from quotes, brackets and indentation. A wrong guess leaves text that does not parse,
//! and the caller then parses the whole file.

use std::ops::Range;

use super::diff::{self, hash};
use super::language::Surface;

/// Words that continue the statement above them.
const CONTINUATIONS: [&str; 4] = ["else", "elif", "except", "finally"];
const DEFINERS: [&str; 3] = ["def ", "async def ", "class "];

/// A statement's own lines: one logical line where indentation makes blocks, else a whole top-level definition.
pub struct Line {
    /// With the comments above it.
    bytes: Range<usize>,
    code: usize,
    indent: usize,
    parent: Option<usize>,
    /// The line before it in the same block.
    previous: Option<usize>,
    next: Option<usize>,
    /// A hash of its text and of what holds it.
    key: u64,
    /// A hash of the names of the definitions that it lies in or opens.
    scope: u64,
    /// A hash of its text for the lines that it holds; 0 if it is a signature, which their identity does not depend on.
    as_holder: u64,
}

/// Whether an excerpt has the blocks that its statements open.
#[derive(Clone, Copy, PartialEq)]
pub enum Bodies {
    Included,
    LeftOut,
}

/// Whether a statement's text may define or import `name`: the name stands before its first bracket or `=`.
pub fn may_define(statement: &str, name: &str) -> bool {
    let is_before = |at: usize| memchr::memchr2(b'(', b'=', &statement.as_bytes()[..at]).is_none();
    let is_compound = || statement.contains("import") || statement.contains("{\n") || statement.contains("{\r\n");
    statement.contains(name) && statement.find(name).is_some_and(|at| is_before(at) || is_compound())
}

/// Whether a statement is the signature of the function or class `name`, where indentation makes blocks.
pub fn opens_definition(statement: &str, name: &str) -> bool {
    let rest = DEFINERS.iter().find_map(|definer| statement.strip_prefix(definer)?.trim_start().strip_prefix(name));
    rest.is_some_and(|rest| rest.trim_start().starts_with(['(', ':', '[']))
}

pub struct Lines<'a> {
    content: &'a str,
    lines: &'a [Line],
}

/// The position after the closing mark.
pub(super) fn skip_to(content: &[u8], mut at: usize, close: &[u8], stops_at_line_end: bool) -> usize {
    let line_end = if stops_at_line_end { b'\n' } else { close[0] };
    while let Some(found) = content.get(at..).and_then(|rest| memchr::memchr3(close[0], b'\\', line_end, rest)) {
        at += found;
        if content[at..].starts_with(close) {
            return at + close.len();
        } else if content[at] == b'\n' {
            return at;
        }
        at += if content[at] == b'\\' && close != b"*/" { 2 } else { 1 };
    }
    content.len()
}

/// The position after the first line break that lies outside all brackets and strings.
fn end_of_line(content: &[u8], mut at: usize, surface: &Surface) -> usize {
    const MATTERS: [bool; 256] = {
        let (mut table, marks, mut at) = ([false; 256], b"\n\\()[]{}\"'`#/", 0);
        while at < marks.len() {
            table[marks[at] as usize] = true;
            at += 1;
        }
        table
    };
    let mut depth = 0_usize;
    while let Some(found) = content.get(at..).and_then(|rest| rest.iter().position(|byte| MATTERS[usize::from(*byte)]))
    {
        let rest = &content[at + found..];
        at += found + 1;
        match rest[0] {
            b'\n' if depth == 0 => return at,
            b'\n' => {}
            b'\\' => at += if rest.starts_with(b"\\\r\n") { 2 } else { 1 },
            b'(' | b'[' | b'{' => depth += 1,
            b')' | b']' | b'}' => depth = depth.saturating_sub(1),
            mark => {
                if let Some((open, close)) =
                    surface.long_spans.iter().find(|(open, _)| rest.starts_with(open.as_bytes()))
                {
                    at = skip_to(content, at + open.len() - 1, close.as_bytes(), false);
                } else if surface.short_quotes.contains(&mark) {
                    at = skip_to(content, at, &[mark], true);
                } else if rest.starts_with(surface.line_comment.as_bytes()) {
                    at += memchr::memchr(b'\n', rest).unwrap_or(rest.len()) - 1;
                }
            }
        }
    }
    content.len()
}

impl<'a> Lines<'a> {
    pub fn new(content: &'a str, lines: &'a [Line]) -> Self {
        Self { content, lines }
    }

    /// Where the first line starts that is indented as no block around it is.
    pub fn first_misindented(&self) -> Option<usize> {
        let is_misindented = |line: &&Line| match (line.previous, line.parent) {
            (Some(previous), _) => self.lines[previous].indent != line.indent,
            (None, Some(parent)) => !self.content[self.lines[parent].code..self.lines[parent].bytes.end].contains(':'),
            (None, None) => line.indent > 0,
        };
        self.lines.iter().find(is_misindented).map(|line| line.code)
    }

    pub fn find(content: &str, surface: &Surface) -> Vec<Line> {
        let bytes = content.as_bytes();
        let mut lines: Vec<Line> = Vec::with_capacity(content.len() / 64);
        let (mut at, mut lead) = (0, 0);
        while at < bytes.len() {
            let indent = bytes[at..].iter().take_while(|byte| matches!(byte, b' ' | b'\t')).count();
            let code = at + indent;
            at = end_of_line(bytes, code, surface);
            let text = bytes[code..at].trim_ascii_end();
            let is_comment =
                text.starts_with(surface.line_comment.as_bytes()) || text.starts_with(b"/*") && text.ends_with(b"*/");
            if text.is_empty() || is_comment {
                continue;
            }
            let starts_afresh =
                surface.is_indented || indent == 0 && (text[0].is_ascii_alphabetic() || b"@#_$".contains(&text[0]));
            match lines.last_mut() {
                Some(last) if !starts_afresh => (last.bytes.end, last.key) = (at, hash((last.key, text))),
                _ => Self::push(&mut lines, content, lead..at, code, indent),
            }
            lead = at;
        }
        lines
    }

    fn push(lines: &mut Vec<Line>, content: &str, bytes: Range<usize>, code: usize, indent: usize) {
        let (mut parent, mut previous) = (lines.len().checked_sub(1), None);
        while let Some(above) = parent.filter(|above| lines[*above].indent >= indent) {
            (previous, parent) = (Some(above), lines[above].parent);
        }
        if let Some(previous) = previous {
            lines[previous].next = Some(lines.len());
        }
        let text = content[code..bytes.end].trim_end();
        let (mut scope, holder) = parent.map_or((0, 0), |parent| (lines[parent].scope, lines[parent].as_holder));
        let mut as_holder = hash(text);
        let key = hash((scope, holder, indent, as_holder));
        if DEFINERS.iter().any(|definer| text.starts_with(definer)) {
            (scope, as_holder) = (hash((scope, text.split(['(', ':']).next())), 0);
        }
        lines.push(Line { bytes, code, indent, parent, previous, next: None, key, scope, as_holder });
    }

    fn text(&self, at: usize) -> &str {
        &self.content[self.lines[at].code..self.lines[at].bytes.end]
    }

    fn continues(&self, at: usize) -> bool {
        let first_word = self.text(at).split(|letter: char| !letter.is_alphanumeric() && letter != '_').next();
        CONTINUATIONS.contains(&first_word.unwrap_or_default())
    }

    /// The lines without which this one would not parse as it does in the whole file.
    fn needed_by(&self, at: usize) -> impl Iterator<Item = usize> {
        let line = &self.lines[at];
        let is_decorator = |at: usize| self.text(at).starts_with(['@', '#']);
        let previous = line.previous.filter(|previous| self.continues(at) || is_decorator(*previous));
        let next =
            line.next.filter(|next| is_decorator(at) || self.text(at).starts_with("try") && self.continues(*next));
        let first_child = self.lines.get(at + 1).filter(|child| child.parent == Some(at));
        // An `else` with a lone `if` is an `elif`, so a second statement must stay.
        let mut second_child = first_child.filter(|_| self.continues(at)).and_then(|child| child.next);
        while let Some(clause) = second_child.filter(|clause| self.continues(*clause)) {
            second_child = self.lines[clause].next;
        }
        [line.parent, previous, next, first_child.map(|_| at + 1), second_child].into_iter().flatten()
    }

    /// The file with every other line left empty.
    fn only(&self, kept: &[bool]) -> String {
        let mut excerpt = String::new();
        let mut done = 0;
        for (line, _) in self.lines.iter().zip(kept).filter(|(_, kept)| **kept) {
            let skipped = memchr::memchr_iter(b'\n', &self.content.as_bytes()[done..line.bytes.start]).count();
            excerpt.extend(std::iter::repeat_n('\n', skipped));
            excerpt.push_str(&self.content[line.bytes.clone()]);
            done = line.bytes.end;
        }
        excerpt
    }

    /// The statements whose own lines `is_wanted` accepts, with what holds them.
    pub fn excerpt(&self, is_wanted: impl Fn(&str) -> bool, bodies: Bodies) -> String {
        let mut wanted: Vec<bool> = Vec::with_capacity(self.lines.len());
        for (at, line) in self.lines.iter().enumerate() {
            let is_in_a_body = bodies == Bodies::Included && line.parent.is_some_and(|parent| wanted[parent]);
            wanted.push(is_in_a_body || is_wanted(self.text(at)));
        }
        self.with_needs(&wanted)
    }

    /// All but the bodies of functions, as far as indentation shows them.
    pub fn outside_functions(&self) -> String {
        let mut wanted: Vec<bool> = Vec::with_capacity(self.lines.len());
        let is_function = |at: usize| self.lines[at].as_holder == 0 && !self.text(at).starts_with("class ");
        for line in self.lines {
            wanted.push(line.parent.is_none_or(|parent| wanted[parent] && !is_function(parent)));
        }
        self.with_needs(&wanted)
    }

    fn with_needs(&self, wanted: &[bool]) -> String {
        let mut kept = vec![false; self.lines.len()];
        let mut pending: Vec<usize> = (0..self.lines.len()).filter(|at| wanted[*at]).collect();
        while let Some(at) = pending.pop() {
            if !std::mem::replace(&mut kept[at], true) {
                pending.extend(self.needed_by(at));
            }
        }
        self.only(&kept)
    }
}

/// Both versions without the statements that they share, apart from the neighbours and holders of what differs.
pub fn differing(old: &Lines<'_>, new: &Lines<'_>) -> [String; 2] {
    let sides = [old, new];
    let replacements = diff::replacements(old.lines.iter().map(|line| line.key), new.lines.iter().map(|line| line.key));
    let in_new = diff::positions(&replacements, old.lines.len());
    let mut in_old = vec![None; new.lines.len()];
    for (at, twin) in in_new.iter().enumerate() {
        if let Some(twin) = twin {
            in_old[*twin] = Some(at);
        }
    }
    let twins = [in_new, in_old];

    let mut pending = Vec::new();
    for replacement in replacements {
        for (side, range) in [replacement.old, replacement.new].into_iter().enumerate() {
            for at in range {
                let line = &sides[side].lines[at];
                // A neighbour shows where a statement stands. Whole definitions are too large to keep for that.
                let is_small = |neighbour: &usize| line.parent.is_some() || sides[side].text(*neighbour).len() < 400;
                let neighbours = [line.previous, line.next].into_iter().flatten().filter(is_small);
                pending.extend(neighbours.chain([at]).map(|at| (side, at)));
            }
        }
    }
    let mut kept = sides.map(|side| vec![false; side.lines.len()]);
    while let Some((side, at)) = pending.pop() {
        if !std::mem::replace(&mut kept[side][at], true) {
            pending.extend(sides[side].needed_by(at).map(|needed| (side, needed)));
            pending.extend(twins[side][at].map(|twin| (1 - side, twin)));
        }
    }
    [old.only(&kept[0]), new.only(&kept[1])]
}
