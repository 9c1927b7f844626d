//! The part of a file that an include tag selects.

use serde::{Deserialize, Serialize};

use crate::source::{self, Change, Code, Part, Role, Statement};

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
        // Most changes to a whole interface show in the few lines that differ, without parsing the rest.
        let is_in_interface = |change: &Change| {
            change
                .added()
                .chain(change.removed())
                .any(|statement| statement.role == Role::Header && statement.depth == 0)
        };
        if self.selectors.is_empty() && new.since(old).changes.iter().any(is_in_interface) {
            return false;
        }
        self.view(old).is_some_and(|view| Some(view) == self.view(new))
    }

    /// What the model is shown of a file, in a form that can be compared. `None` if that is all of it.
    fn view(&self, file: &Code) -> Option<Vec<String>> {
        if self.selectors.is_empty() {
            let is_filtered = self.mode != Mode::Full && !file.outline().is_lines();
            return is_filtered.then(|| file.outline().parts.iter().flat_map(|part| self.shown(part)).collect());
        }
        let mut view = Vec::new();
        for selector in &self.selectors {
            let (kind, value) = selector.split_once(':')?;
            let found = match kind.trim() {
                "def" | "class" => self.definition(file, value.trim()),
                "section" => section(file.content(), value.trim()),
                "lines" => lines(file.content(), value.trim())?,
                "pattern" => {
                    let pattern =
                        regex::bytes::RegexBuilder::new(value.trim().trim_matches('/')).unicode(false).build().ok()?;
                    file.text.lines().filter(|line| pattern.is_match(line.as_bytes())).map(str::to_owned).collect()
                }
                _ => return None,
            };
            // As in pdd, a selector that finds nothing stands for the whole file.
            view.extend(Some(found).filter(|found| !found.is_empty())?);
        }
        Some(view)
    }

    fn definition(&self, file: &Code, name: &str) -> Vec<String> {
        let is_selected = |part: &&Part| {
            part.symbol == name || source::leaf_of(&part.symbol) == name || part.symbol.split('.').next() == Some(name)
        };
        file.with_definition(source::leaf_of(name), |outline| {
            outline.parts.iter().filter(is_selected).flat_map(|part| self.shown(part)).collect()
        })
    }

    fn shown(&self, part: &Part) -> Vec<String> {
        let top = part.statements.first().map_or(0, |statement| statement.depth);
        let is_shown = |statement: &&Statement| match self.mode {
            Mode::Full => true,
            Mode::Interface => part.parameters.is_none() || statement.depth == top || statement.role == Role::Docstring,
            Mode::Compressed => statement.role != Role::Docstring,
        };
        part.statements
            .iter()
            .filter(is_shown)
            .map(|statement| format!("{} {}", statement.depth, statement.form))
            .collect()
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
