//! A file cut into rows: whole lines that hold one or more statements, with the comments above them.

use std::ops::Range;

use rustc_hash::FxHashMap;

use crate::source::{Code, Kind, Outline, Statement};

pub struct Sheet<'a> {
    pub code: &'a Code,
    pub content: &'a str,
    pub outline: &'a Outline,
    /// For each part and each of its statements, the row that the statement starts, if it starts one.
    rows: Vec<Vec<Option<Range<usize>>>>,
    /// For each part and each of its statements, the first rows of its own block and of the block that it opens.
    first_rows: Vec<Vec<[Option<usize>; 2]>>,
    /// What stands before the first row and after the last: a licence, a shebang, closing remarks.
    pub head: &'a str,
    pub tail: &'a str,
    /// One level of indentation.
    pub indent: &'a str,
    pub line_ending: &'static str,
}

fn indentation(line: &str) -> &str {
    &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
}

/// For each statement, the one that holds it.
pub fn holders(statements: &[Statement]) -> Vec<Option<usize>> {
    let mut open: Vec<usize> = Vec::new();
    let holder = |(at, statement): (usize, &Statement)| {
        while open.pop_if(|above| statements[*above].depth >= statement.depth).is_some() {}
        let holder = open.last().copied();
        open.push(at);
        holder
    };
    statements.iter().enumerate().map(holder).collect()
}

/// How many a text starts with.
pub fn blank_lines(text: &str) -> usize {
    text.split_inclusive('\n').take_while(|line| line.trim().is_empty()).count()
}

/// The ending that most lines have.
fn line_ending(content: &str) -> &'static str {
    if 2 * content.matches("\r\n").count() > content.matches('\n').count() { "\r\n" } else { "\n" }
}

/// `content` with the line endings of the user's file, and ending in one.
pub fn styled_like(content: &str, users: &str) -> String {
    let ending = line_ending(users);
    content.lines().flat_map(|line| [line, ending]).collect()
}

impl<'a> Sheet<'a> {
    pub fn new(code: &'a Code) -> Self {
        let (content, outline) = (code.content(), code.outline());
        let line_start = |at: usize| content[..at].rfind('\n').map_or(0, |end| end + 1);
        let line_end = |at: usize| content[at..].find('\n').map_or(content.len(), |end| at + end + 1);
        let mut sheet = Self {
            code,
            content,
            outline,
            rows: Vec::new(),
            first_rows: Vec::new(),
            head: "",
            tail: "",
            indent: "",
            line_ending: line_ending(content),
        };
        // The row that is being read, and where its last line ends.
        let (mut open, mut end): (Option<(usize, usize)>, usize) = (None, 0);
        for (number, part) in outline.parts.iter().enumerate() {
            sheet.rows.push(vec![None; part.statements.len()]);
            for (at, statement) in part.statements.iter().enumerate() {
                let start = if statement.bytes.start >= end { line_start(statement.bytes.start) } else { 0 };
                if start >= end && content[start..statement.bytes.start].trim().is_empty() || open.is_none() {
                    let indent = indentation(&content[start..]);
                    let lead = match open {
                        // What stands above the first import stays, even if that goes.
                        None if part.kind == Kind::Import => start,
                        None => head_length(&content[..start]),
                        Some(_) => end + deeper_lines(&content[end..start], indent),
                    };
                    sheet.close(open, lead);
                    sheet.head = if open.is_none() { &content[..lead] } else { sheet.head };
                    sheet.rows[number][at] = Some(lead..lead);
                    open = Some((number, at));
                    if sheet.indent.is_empty() && statement.depth == 1 {
                        sheet.indent = indent;
                    }
                }
                if statement.bytes.end >= end {
                    end = line_end(content.floor_char_boundary(statement.bytes.end.saturating_sub(1)));
                }
            }
        }
        end += deeper_lines(&content[end..], "");
        sheet.close(open, end);
        (sheet.head, sheet.tail) = if open.is_some() { (sheet.head, &content[end..]) } else { (content, "") };
        sheet.first_rows = (0..outline.parts.len()).map(|part| sheet.first_rows_in(part)).collect();
        sheet
    }

    fn first_rows_in(&self, part: usize) -> Vec<[Option<usize>; 2]> {
        let holders = holders(&self.outline.parts[part].statements);
        let mut by_holder = FxHashMap::default();
        for (at, holder) in holders.iter().enumerate().filter(|(at, _)| self.rows[part][*at].is_some()) {
            by_holder.entry(*holder).or_insert(at);
        }
        let first_rows = |(at, holder)| [holder, Some(at)].map(|holder| by_holder.get(&holder).copied());
        holders.into_iter().enumerate().map(first_rows).collect()
    }

    fn close(&mut self, row: Option<(usize, usize)>, end: usize) {
        if let Some(row) = row.and_then(|(part, at)| self.rows[part][at].as_mut()) {
            row.end = end;
        }
    }

    pub fn statement(&self, part: usize, at: usize) -> &'a Statement {
        &self.outline.parts[part].statements[at]
    }

    pub fn row(&self, part: usize, at: usize) -> Option<Range<usize>> {
        self.rows[part].get(at).cloned().flatten()
    }

    pub fn rows_of(&self, part: usize) -> impl Iterator<Item = Range<usize>> {
        self.rows[part].iter().flatten().cloned()
    }

    /// All of a part, as it is.
    pub fn text_of(&self, part: usize) -> String {
        self.rows_of(part).map(|row| &self.content[row]).collect()
    }

    /// The blank lines and comments above a statement that starts a row.
    pub fn lead(&self, part: usize, at: usize) -> Range<usize> {
        let Some(row) = self.row(part, at) else { return 0..0 };
        let before = &self.content[row.start..self.statement(part, at).bytes.start];
        row.start..row.start + before.rfind('\n').map_or(0, |end| end + 1)
    }

    /// One level of indentation in `target`.
    fn step_for<'t>(&'t self, target: &'t Self) -> &'t str {
        [target.indent, self.indent, "    "].into_iter().find(|step| !step.is_empty()).unwrap_or_default()
    }

    /// A line's indentation in the steps of `target`.
    fn indentation_for(&self, line: &str, target: &Self) -> String {
        let mut rest = indentation(line);
        let mut converted = String::new();
        while let Some(inner) = rest.strip_prefix(self.indent).filter(|_| !self.indent.is_empty()) {
            converted.push_str(self.step_for(target));
            rest = inner;
        }
        converted + rest
    }

    fn column(&self, part: usize, at: usize, target: &Self) -> i32 {
        let start = self.statement(part, at).bytes.start;
        let line = self.content[..start].rfind('\n').map_or(0, |end| end + 1);
        self.indentation_for(&self.content[line..start], target).len() as i32
    }

    /// Where the lines of a statement's block start, in the steps of `target`.
    pub fn block_column(&self, part: usize, at: usize, target: &Self) -> i32 {
        self.first_rows[part][at][0].map_or(0, |first| self.column(part, first, target))
    }

    /// The same for the block that it opens.
    pub fn inner_column(&self, part: usize, at: usize, target: &Self) -> i32 {
        match self.first_rows[part][at][1] {
            Some(first) => self.column(part, first, target),
            None => self.block_column(part, at, target) + self.step_for(target).len() as i32,
        }
    }

    /// Some lines in the indentation and line endings of `target`, moved `shift` columns to the right.
    pub fn written_for(&self, lines: Range<usize>, target: &Self, shift: i32) -> String {
        if std::ptr::eq(self, target) && shift == 0 {
            return self.content[lines].to_owned();
        }
        let blank = &self.step_for(target)[..1];
        let (mut written, mut at) = (String::new(), lines.start);
        for line in self.content[lines].split_inclusive('\n') {
            let strings = &self.outline.long_strings;
            let is_in_string =
                strings.get(strings.partition_point(|string| string.end <= at)).is_some_and(|string| string.start < at);
            at += line.len();
            let mut rest = line.trim_end_matches(['\r', '\n']);
            if !is_in_string && !rest.trim().is_empty() {
                let converted = self.indentation_for(rest, target);
                written.push_str(&blank.repeat(shift.max(0) as usize));
                written.push_str(converted.get((-shift).max(0) as usize..).unwrap_or_default());
                rest = &rest[indentation(rest).len()..];
            }
            written.extend([rest, target.line_ending]);
        }
        written
    }
}

/// How much of what precedes the first statement belongs to the file and not to that statement.
fn head_length(before: &str) -> usize {
    let (mut length, mut at) = (0, 0);
    for line in before.split_inclusive('\n') {
        at += line.len();
        if line.trim().is_empty() || line.starts_with("#!") || line.contains("coding:") || line.contains("coding=") {
            length = at;
        }
    }
    length
}

/// The length of the comments that end a block: those indented further than what follows.
fn deeper_lines(between: &str, next_indent: &str) -> usize {
    let (mut length, mut at) = (0, 0);
    for line in between.split_inclusive('\n') {
        at += line.len();
        if indentation(line).len() > next_indent.len() && !line.trim().is_empty() {
            length = at;
        } else if !line.trim().is_empty() {
            break;
        }
    }
    length
}
