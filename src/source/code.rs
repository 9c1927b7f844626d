//! One version of a file of code, parsed no further than a question needs.

use std::cell::OnceCell;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::change::{self, Change};
use super::excerpt::{self, Bodies, Lines};
use super::language::Syntax;
use super::outline::Outline;
use super::text::Text;
use super::{lines, parse};

pub struct Code {
    pub text: Rc<Text>,
    syntax: Syntax,
    /// `Err` holds the line at which parsing failed.
    parsed: OnceCell<Result<Outline, u32>>,
    as_lines: OnceCell<Outline>,
    forms: OnceCell<FxHashMap<String, u64>>,
}

/// How two versions differ in form.
#[derive(Default)]
pub struct Difference {
    pub changes: Vec<Change>,
    /// The language has a grammar and this version does not parse, so lines were compared.
    pub old_is_unreadable: bool,
    pub new_is_unreadable: bool,
}

impl Code {
    pub fn new(text: Rc<Text>, extension: &str) -> Self {
        Self {
            text,
            syntax: Syntax::for_extension(extension),
            parsed: OnceCell::new(),
            as_lines: OnceCell::new(),
            forms: OnceCell::new(),
        }
    }

    pub fn of(content: impl Into<Vec<u8>>, extension: &str) -> Self {
        Self::new(Text::new(content.into()).into(), extension)
    }

    /// Other content in the same language.
    pub fn with(&self, content: String) -> Self {
        Self { syntax: self.syntax, ..Self::of(content, "") }
    }

    pub fn content(&self) -> &str {
        &self.text.content
    }

    pub fn has_grammar(&self) -> bool {
        self.syntax.language.is_some()
    }

    fn parsed(&self) -> Option<&Result<Outline, u32>> {
        let language = self.syntax.language?;
        Some(self.parsed.get_or_init(|| {
            tracing::debug!(bytes = self.content().len(), "parsing a whole file");
            parse::outline(self.content(), language)
        }))
    }

    /// The line at which it stops being readable as symbols, if it does.
    pub fn unreadable_from(&self) -> Option<u32> {
        self.parsed()?.as_ref().err().copied()
    }

    fn lines(&self) -> &Outline {
        self.as_lines.get_or_init(|| lines::outline(self.content(), self.syntax))
    }

    pub fn outline(&self) -> &Outline {
        match self.parsed() {
            Some(Ok(outline)) => outline,
            _ => self.lines(),
        }
    }

    /// A hash of a symbol's form; 0 if there is no such symbol.
    pub fn form_of(&self, symbol: &str) -> u64 {
        self.forms.get_or_init(|| change::forms(self.outline())).get(symbol).copied().unwrap_or(0)
    }

    /// Calls `read` with an outline that has at least the statements whose own text `is_wanted` accepts.
    pub fn with_excerpt<T>(&self, is_wanted: impl Fn(&str) -> bool, read: impl FnOnce(&Outline) -> T) -> T {
        self.with_part(is_wanted, Bodies::LeftOut, read)
    }

    /// Calls `read` with an outline that has at least the whole of each definition of `name`.
    pub fn with_definition<T>(&self, name: &str, read: impl FnOnce(&Outline) -> T) -> T {
        self.with_part(|statement| excerpt::may_define(statement, name), Bodies::Included, read)
    }

    fn with_part<T>(&self, is_wanted: impl Fn(&str) -> bool, bodies: Bodies, read: impl FnOnce(&Outline) -> T) -> T {
        let excerpt = self.syntax.language.filter(|_| self.parsed.get().is_none()).and_then(|language| {
            parse::outline(&Lines::new(self.content(), &language.surface).excerpt(is_wanted, bodies), language).ok()
        });
        match excerpt.filter(|excerpt| excerpt.errors.is_empty()) {
            Some(excerpt) => read(&excerpt),
            None => read(self.outline()),
        }
    }

    pub fn since(&self, old: &Self) -> Difference {
        if self.text.same_as(&old.text) {
            return Difference::default();
        }
        if let Some(language) = self.syntax.language {
            let [old_lines, new_lines] = [old, self].map(|code| Lines::new(code.content(), &language.surface));
            let excerpts = excerpt::differing(&old_lines, &new_lines).map(|excerpt| parse::outline(&excerpt, language));
            if let [Ok(old), Ok(new)] = &excerpts
                && old.errors.is_empty()
                && new.errors.is_empty()
            {
                return Difference { changes: Change::all(old, new), ..Difference::default() };
            }
        }
        let [old_is_unreadable, new_is_unreadable] = [old, self].map(|code| code.unreadable_from().is_some());
        let changes = match old_is_unreadable || new_is_unreadable {
            true => Change::all(old.lines(), self.lines()),
            false => Change::all(old.outline(), self.outline()),
        };
        Difference { changes, old_is_unreadable, new_is_unreadable }
    }
}
