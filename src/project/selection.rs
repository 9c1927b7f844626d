//! The part of a file that an include tag selects.

use serde::{Deserialize, Serialize};

use crate::source::{self, Code, Outline, Part, Role, Statement};

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Selection {
    /// Such as `def:rate`. With none, the whole file is selected.
    pub selectors: Vec<String>,
    pub mode: Mode,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Mode {
    Full,
    /// Signatures and docstrings.
    Interface,
    /// No comments or docstrings.
    Compressed,
}

impl Selection {
    /// Whether the model is shown the same of both versions.
    pub fn is_the_same_in(&self, old: &Code, new: &Code) -> bool {
        if !self.selectors.is_empty() {
            return self.selectors.iter().all(|selector| self.selects_the_same(selector, old, new).unwrap_or(false));
        }
        let view = |outline: &Outline| self.view(outline, |_| true);
        match self.mode {
            Mode::Full => false,
            Mode::Compressed => new.has_grammar() && new.looks_like(old, view),
            Mode::Interface => old.surface().zip(new.surface()).is_some_and(|(old, new)| new.looks_like(&old, view)),
        }
    }

    /// `None` if the selector stands for the whole file, as in pdd one does that finds nothing.
    fn selects_the_same(&self, selector: &str, old: &Code, new: &Code) -> Option<bool> {
        let (kind, value) = selector.split_once(':')?;
        let (kind, value) = (kind.trim(), value.trim());
        let [before, after] = match kind {
            "def" | "class" => return self.defines_the_same(value, old, new),
            "section" => [old, new].map(|file| section(file.content(), value)),
            "lines" => [lines(old.content(), value)?, lines(new.content(), value)?],
            "pattern" => {
                let pattern = regex::bytes::RegexBuilder::new(value.trim_matches('/')).unicode(false).build().ok()?;
                let matches = |line: &&str| pattern.is_match(line.as_bytes());
                [old, new].map(|file| file.text.lines().filter(matches).map(str::to_owned).collect())
            }
            _ => return None,
        };
        (!before.is_empty()).then(|| before == after)
    }

    fn defines_the_same(&self, name: &str, old: &Code, new: &Code) -> Option<bool> {
        let [old, new] = [old, new].map(|file| {
            let definitions = file.definitions_of(source::leaf_of(name))?;
            if self.mode == Mode::Interface { definitions.surface() } else { Some(definitions) }
        });
        let is_selected = |part: &Part| {
            part.symbol == name || source::leaf_of(&part.symbol) == name || part.symbol.split('.').next() == Some(name)
        };
        Some(new?.looks_like(&old?, |outline| self.view(outline, is_selected)))
    }

    /// The depth and form of each statement that the model is shown.
    fn view(&self, outline: &Outline, is_selected: impl Fn(&Part) -> bool) -> Vec<(u32, u64)> {
        outline.parts.iter().filter(|part| is_selected(part)).flat_map(|part| self.shown(part)).collect()
    }

    fn shown(&self, part: &Part) -> Vec<(u32, u64)> {
        let top = part.statements.first().map_or(0, |statement| statement.depth);
        let is_shown = |statement: &&Statement| match self.mode {
            Mode::Full => true,
            Mode::Interface => part.parameters.is_none() || statement.depth == top || statement.role == Role::Docstring,
            Mode::Compressed => statement.role != Role::Docstring,
        };
        part.statements.iter().filter(is_shown).map(|statement| (statement.depth, statement.form)).collect()
    }
}

/// The lines from a Markdown heading up to the next one of its level or above.
fn section(content: &str, heading: &str) -> Vec<String> {
    let (mut found, mut open_level, mut is_fenced) = (Vec::new(), None, false);
    for line in content.lines().map(str::trim_end).filter(|line| !line.is_empty()) {
        is_fenced ^= line.starts_with("```");
        let title = line.trim_start_matches('#');
        let level = line.len() - title.len();
        if level > 0 && !is_fenced && open_level.is_none_or(|open| level <= open) {
            open_level = (title.trim() == heading).then_some(level);
        }
        found.extend(open_level.map(|_| line.to_owned()));
    }
    found
}

/// `A-B`, `A-`, `-B` or `A`, counted from 1.
fn lines(content: &str, range: &str) -> Option<Vec<String>> {
    let (first, last) = range.split_once('-').unwrap_or((range, range));
    let number = |text: &str, default: usize| if text.is_empty() { Some(default) } else { text.parse().ok() };
    let selected = content.lines().take(number(last, usize::MAX)?).skip(number(first, 1)?.saturating_sub(1));
    Some(selected.map(|line| line.trim_end().to_owned()).collect())
}
