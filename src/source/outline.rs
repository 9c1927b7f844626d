//! A file of code as symbols, and a symbol as statements.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::diff::{self, hash};

/// From this likeness on, a new statement is an old one altered.
pub(super) const ALTERED_FROM: f32 = 0.5;

/// The symbol that holds the top-level statements which define nothing.
pub const MODULE: &str = "(module)";
/// The only symbol of a file that has no grammar or does not parse.
pub const WHOLE_FILE: &str = "(file)";

/// `method` for `Class.method`, and `math` for `import math`.
pub fn leaf_of(symbol: &str) -> &str {
    &symbol[symbol.bytes().rposition(|byte| matches!(byte, b'.' | b' ')).map_or(0, |at| at + 1)..]
}

/// `Class` for `Class.method`.
pub fn holder_of(symbol: &str) -> Option<&str> {
    symbol.rsplit_once('.').map(|(holder, _)| holder)
}

#[derive(Default)]
pub struct Outline {
    /// In the order of the file.
    pub parts: Vec<Part>,
    /// The line of each syntax error.
    pub errors: Vec<u32>,
    /// The strings that span lines, whose indentation is content.
    pub long_strings: Vec<Range<usize>>,
}

/// Consecutive statements of one symbol. A class has one part before its methods and may have more between them.
#[derive(Clone)]
pub struct Part {
    pub symbol: String,
    pub kind: Kind,
    pub is_public: bool,
    /// `None` unless it is a function.
    pub parameters: Option<Vec<Parameter>>,
    /// The form of the declared result type.
    pub result: Option<u64>,
    pub imports: Vec<Import>,
    /// Further names that it defines, as a group of constants does.
    pub other_names: Vec<String>,
    pub statements: Vec<Statement>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Kind {
    Function,
    Class,
    Constant,
    Import,
    /// The module's remaining statements, or the lines of a file.
    Rest,
}

#[derive(Clone, PartialEq)]
pub struct Parameter {
    pub name: String,
    /// The form of its type and of its default.
    pub annotation: Option<u64>,
    pub default: Option<u64>,
    pub is_optional: bool,
    /// It takes any number of arguments, or is taken apart into several.
    pub is_open: bool,
    /// It comes after Python's `*`.
    pub is_by_name_only: bool,
}

/// One name that an import statement brings in.
#[derive(Clone)]
pub struct Import {
    pub name: String,
    /// The name with where it comes from.
    pub statement: Statement,
}

impl Import {
    /// As Python's `import a.b`, which can stand beside `import a.c` although both bind `a`.
    pub fn is_submodule(&self) -> bool {
        let words: Vec<&str> = self.statement.tokens().collect();
        matches!(words[..], ["", "", first, .., last] if first == self.name && last != first)
    }
}

/// A simple statement, or the line that opens, continues or closes a block.
#[derive(Debug, Clone, Default)]
pub struct Statement {
    /// A hash of its own form, without the statements that it holds.
    pub form: u64,
    /// A hash of that and of the statement that holds it, which tells one `return` from another.
    pub id: u64,
    pub depth: u32,
    pub role: Role,
    /// Each ends in a NUL. Brackets, commas and the style of quotes are left out.
    pub tokens: String,
    /// It has `=` or `:=` outside round brackets, which a call with keyword arguments has not.
    pub assigns: bool,
    /// The comments above and beside it.
    pub comments: String,
    pub bytes: Range<usize>,
    pub lines: (u32, u32),
}

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub enum Role {
    #[default]
    Code,
    /// The line that defines a function or a class.
    Header,
    /// Only closing brackets.
    Closer,
    /// No part of any form.
    Docstring,
}

impl Statement {
    pub fn tokens(&self) -> impl Iterator<Item = &str> {
        self.tokens.split_terminator('\0')
    }

    pub fn mentions(&self, name: &str) -> bool {
        self.tokens().any(|token| token == name)
    }

    /// Whether it has all of another's tokens, in their order.
    pub fn contains(&self, other: &Self) -> bool {
        let mut own = self.tokens();
        other.tokens().all(|token| own.any(|own| own == token))
    }

    /// Whether nothing after it in its block runs.
    pub fn leaves(&self) -> bool {
        matches!(self.tokens().next(), Some("return" | "raise" | "throw" | "continue" | "break"))
    }

    /// Or an attribute. It belongs to the statement that follows it.
    pub fn is_a_decorator(&self) -> bool {
        matches!(self.tokens().next(), Some("@" | "#"))
    }

    /// How many of the statements that follow it lie in its block, or close that.
    pub fn block_length(&self, following: &[Self]) -> usize {
        let belongs =
            |next: &&Self| next.depth > self.depth || next.depth == self.depth && next.tokens().next() == Some("}");
        following.iter().take_while(belongs).count()
    }

    pub fn opens_a_block(&self) -> bool {
        self.tokens.ends_with(":\0") || self.tokens.ends_with("{\0")
    }

    fn keywords(&self) -> (&str, &str) {
        let mut tokens = self.tokens().skip_while(|token| *token == "}");
        (tokens.next().unwrap_or_default(), tokens.next().unwrap_or_default())
    }

    /// Whether it opens a further branch of an `if`, a `try` or a `switch`.
    pub fn is_a_clause(&self) -> bool {
        self.is_last_clause()
            || self.opens_a_block() && matches!(self.keywords().0, "elif" | "else" | "except" | "catch" | "case")
    }

    /// Whether it opens a branch that must come after the others.
    pub fn is_last_clause(&self) -> bool {
        self.opens_a_block() && matches!(self.keywords(), ("else" | "finally" | "default" | "except", ":" | "{"))
    }

    pub(super) fn sorted_tokens(&self) -> Vec<u64> {
        let mut tokens: Vec<u64> = self.tokens().map(hash).collect();
        tokens.sort_unstable();
        tokens
    }

    /// The candidate that is most like it, if any may be another version of it.
    pub fn likest<'a>(&self, candidates: impl Iterator<Item = &'a Self>) -> Option<&'a Self> {
        let own = self.sorted_tokens();
        let scored = candidates.map(|other| (diff::likeness(&own, &other.sorted_tokens()), other));
        let (likeness, likest) = scored.max_by(|left, right| left.0.total_cmp(&right.0))?;
        (likeness >= ALTERED_FROM).then_some(likest)
    }

    pub fn marks(&self) -> Vec<u32> {
        let tokens: Vec<&str> = self.tokens().collect();
        (0..=tokens.len()).flat_map(|at| marks_at(&tokens, at)).collect()
    }
}

/// As against a keyword or mark that nearly every statement has.
pub fn is_telling(token: &str) -> bool {
    let is_keyword = matches!(
        token,
        "if" | "not" | "return" | "raise" | "throw" | "new" | "self" | "this" | "const" | "let" | "in" | "is"
    );
    !is_keyword && !matches!(token, "" | ":" | "." | "=" | "\"" | "{" | "}" | "[" | "]" | "!")
}

/// A hash of one token, and one of it with the token before: what survives a small change to a statement.
/// Those that nearly every statement has are left out.
pub fn marks_at(tokens: &[&str], at: usize) -> impl Iterator<Item = u32> + use<> {
    let token = tokens.get(at).copied().unwrap_or_default();
    let previous = tokens.get(at.wrapping_sub(1)).copied().unwrap_or_default();
    let single = is_telling(token).then(|| mark_of(token));
    let pair = (is_telling(token) || is_telling(previous)).then(|| hash((previous, token)) as u32 | 1);
    single.into_iter().chain(pair)
}

/// The mark of a token by itself. A word of a string counts without the blank after it.
pub fn mark_of(token: &str) -> u32 {
    hash(token.trim_end()) as u32 & !1
}

/// As against the mark of a pair.
pub fn is_token_mark(mark: u32) -> bool {
    mark & 1 == 0
}

impl Part {
    pub fn new(symbol: String, kind: Kind) -> Self {
        Self {
            symbol,
            kind,
            is_public: false,
            parameters: None,
            result: None,
            imports: Vec::new(),
            other_names: Vec::new(),
            statements: Vec::new(),
        }
    }

    pub fn is_async(&self) -> bool {
        self.code().find(|line| line.role == Role::Header).is_some_and(|line| line.mentions("async"))
    }

    /// Its statements without docstrings.
    pub fn code(&self) -> impl Iterator<Item = &Statement> {
        self.statements.iter().filter(|statement| statement.role != Role::Docstring)
    }

    pub fn form(&self) -> u64 {
        self.code().fold(0, |form, statement| hash((form, statement.form, statement.depth)))
    }

    /// The names by which other code can use it.
    pub fn names(&self) -> Vec<&str> {
        match self.kind {
            Kind::Rest => Vec::new(),
            Kind::Import => self.imports.iter().map(|import| import.name.as_str()).collect(),
            _ => [leaf_of(&self.symbol)].into_iter().chain(self.other_names.iter().map(String::as_str)).collect(),
        }
    }
}

impl Outline {
    pub fn is_lines(&self) -> bool {
        self.parts.first().is_some_and(|part| part.symbol == WHOLE_FILE)
    }

    pub fn parts_of<'a>(&'a self, symbol: &str) -> impl Iterator<Item = &'a Part> {
        self.parts.iter().filter(move |part| part.symbol == symbol)
    }
}
