//! One version of a file of code, parsed no further than a question needs.

use std::cell::OnceCell;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::change::{self, Change};
use super::excerpt::{self, Bodies, Line, Lines};
use super::language::{Language, Syntax};
use super::lexeme::{self, Lexeme};
use super::outline::{Outline, Statement};
use super::text::Text;
use super::variables::{self, Mention};
use super::{lines, parse};

pub struct Code {
    pub text: Rc<Text>,
    syntax: Syntax,
    /// `Err` holds the line at which parsing failed.
    parsed: OnceCell<Result<Outline, u32>>,
    as_lines: OnceCell<Outline>,
    logical_lines: OnceCell<Vec<Line>>,
    forms: OnceCell<FxHashMap<String, u64>>,
    variables: OnceCell<Vec<Mention>>,
}

/// From this size on, two texts are worth a thread each.
const PARALLEL_BYTES: usize = 4 << 10;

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
            logical_lines: OnceCell::new(),
            forms: OnceCell::new(),
            variables: OnceCell::new(),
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

    /// Whether indentation makes its blocks.
    pub fn is_indented(&self) -> bool {
        self.syntax.is_indented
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

    /// Each place that names a variable, in order.
    pub fn variables(&self) -> &[Mention] {
        let find = |language| variables::mentions(self.content(), language);
        self.variables.get_or_init(|| self.syntax.language.and_then(find).unwrap_or_default())
    }

    /// Some text in its language, word by word.
    pub fn lexemes<'t>(&self, text: &'t str) -> Vec<Lexeme<'t>> {
        lexeme::split(text, self.syntax.language.map(|language| &language.surface))
    }

    /// One of its statements as it is written.
    pub fn text_of(&self, statement: &Statement) -> &str {
        &self.content()[statement.bytes.clone()]
    }

    fn logical_lines(&self, language: &Language) -> Lines<'_> {
        Lines::new(self.content(), self.logical_lines.get_or_init(|| Lines::find(self.content(), &language.surface)))
    }

    /// The first line that breaks the rules of indentation, which the grammar lets pass.
    pub fn misindented_line(&self) -> Option<u32> {
        let language = self.syntax.language.filter(|_| self.is_indented())?;
        let start = self.logical_lines(language).first_misindented()?;
        Some(self.content()[..start].matches('\n').count() as u32 + 1)
    }

    /// Whether one statement's text would end early, at a line break outside brackets.
    pub fn has_bare_line_break(&self, statement: &str) -> bool {
        let language = self.syntax.language.filter(|_| self.is_indented());
        language.is_some_and(|language| Lines::find(statement, &language.surface).len() > 1)
    }

    /// Calls `read` with an outline that has at least the statements whose own text `is_wanted` accepts.
    pub fn with_excerpt<T>(&self, is_wanted: impl Fn(&str) -> bool, read: impl FnOnce(&Outline) -> T) -> T {
        let excerpt = self.syntax.language.filter(|_| self.parsed.get().is_none()).and_then(|language| {
            parse::outline(&self.logical_lines(language).excerpt(is_wanted, Bodies::LeftOut), language).ok()
        });
        match excerpt.filter(|excerpt| excerpt.errors.is_empty()) {
            Some(excerpt) => read(&excerpt),
            None => read(self.outline()),
        }
    }

    /// The file cut down to the definitions of a name, with what holds them. `None` if there are none.
    pub fn definitions_of(&self, name: &str) -> Option<Self> {
        let language = self.syntax.language?;
        let defines = if language.surface.is_indented { excerpt::opens_definition } else { excerpt::may_define };
        let excerpt = self.logical_lines(language).excerpt(|statement| defines(statement, name), Bodies::Included);
        (!excerpt.is_empty()).then(|| self.with(excerpt))
    }

    /// The file cut down to what lies outside the bodies of its functions.
    pub fn surface(&self) -> Option<Self> {
        Some(self.with(self.logical_lines(self.syntax.language?).outside_functions()))
    }

    /// Outlines of two versions that have what differs, and the same of the rest.
    fn differing(&self, old: &Self) -> Option<[Outline; 2]> {
        let language = self.syntax.language?;
        let [before, after] = excerpt::differing(&old.logical_lines(language), &self.logical_lines(language));
        let parse = |excerpt: &str| parse::outline(excerpt, language).ok().filter(|outline| outline.errors.is_empty());
        let (before, after) = match before.len().min(after.len()) >= PARALLEL_BYTES {
            true => rayon::join(|| parse(&before), || parse(&after)),
            false => (parse(&before), parse(&after)),
        };
        Some([before?, after?])
    }

    /// Whether `view` finds the same in both versions. It must treat each statement by itself.
    pub fn looks_like<T: PartialEq>(&self, old: &Self, view: impl Fn(&Outline) -> T) -> bool {
        if self.text.same_as(&old.text) {
            return true;
        }
        match self.differing(old) {
            Some([old, new]) => view(&old) == view(&new),
            None => {
                self.unreadable_from().or(old.unreadable_from()).is_none()
                    && view(old.outline()) == view(self.outline())
            }
        }
    }

    pub fn since(&self, old: &Self) -> Difference {
        if self.text.same_as(&old.text) {
            return Difference::default();
        }
        if let Some([old, new]) = self.differing(old) {
            return Difference { changes: Change::all(&old, &new), ..Difference::default() };
        }
        let [old_is_unreadable, new_is_unreadable] = [old, self].map(|code| code.unreadable_from().is_some());
        let changes = match old_is_unreadable || new_is_unreadable {
            true => Change::all(old.lines(), self.lines()),
            false => Change::all(old.outline(), self.outline()),
        };
        Difference { changes, old_is_unreadable, new_is_unreadable }
    }
}
