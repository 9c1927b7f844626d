//! Writes an import statement with the names that the result needs from either side.

use super::compose::Composer;
use super::sheet::Sheet;
use super::statements::{Written, end_line};
use crate::source::Import;

impl Composer<'_> {
    /// Whether the result has this import of the user's.
    pub(super) fn is_wanted(&self, import: &Import) -> bool {
        self.choice(&format!("import {}", import.name)).is_none()
            || self.choices.statements.protected.contains(&import.statement.bytes.start)
            || self.needed.contains(&import.name)
            || import.is_submodule() && self.model_imports(&import.name)
    }

    fn model_imports(&self, name: &str) -> bool {
        self.models().iter().flat_map(|part| &part.imports).any(|import| import.name == name)
    }

    /// Whether the result has this import of the model's, which the user lacks.
    pub(super) fn is_new(&self, import: &Import) -> bool {
        let of_user = || self.users().iter().flat_map(|part| &part.imports).filter(|other| other.name == import.name);
        self.choice(&format!("import {}", import.name)).is_some()
            && !self.unneeded.contains(&import.name)
            && !self.choices.statements.banned.contains(&import.statement.bytes.start)
            && !of_user().any(|other| {
                other.statement.form == import.statement.form
                    || self.choices.statements.protected.contains(&other.statement.bytes.start)
                        && !import.is_submodule()
            })
    }

    /// The user's statement without the names that go, and the model's with those that come.
    pub(super) fn imports(&self, user: Option<usize>, model: Option<usize>) -> Written {
        let users = user.map_or(&[][..], |at| &self.users()[at].imports);
        let models = model.map_or(&[][..], |at| &self.models()[at].imports);
        let is_in = |import: &Import, others: &[Import]| {
            others.iter().any(|other| other.statement.form == import.statement.form)
        };
        let is_kept = |import: &Import| self.is_wanted(import) || is_in(import, models);
        let has_new = models.iter().any(|import| self.is_new(import));
        let mut text = String::new();
        if let Some(at) = user {
            text = self.pruned(self.user, at, |import| is_kept(import) && !(has_new && is_in(import, models)));
        }
        if let Some(at) = model.filter(|_| has_new) {
            let statement = self.pruned(self.model, at, |import| self.is_new(import) || is_in(import, users));
            let own_lead = self.model.written_for(self.model.lead(at, 0), self.user, 0).len();
            match user {
                Some(user) if text.is_empty() => {
                    text = self.user.content[self.user.lead(user, 0)].to_owned() + &statement[own_lead..]
                }
                Some(_) => {
                    end_line(&mut text, self.user.line_ending);
                    text.push_str(&statement[own_lead..]);
                }
                None => text = statement,
            }
        }
        Written { text, ..Written::default() }
    }

    /// An import statement with only some of its names.
    fn pruned(&self, sheet: &Sheet<'_>, part: usize, is_kept: impl Fn(&Import) -> bool) -> String {
        let mut imports: Vec<&Import> = sheet.outline.parts[part].imports.iter().collect();
        imports.sort_by_key(|import| import.statement.bytes.start);
        let Some(row) = sheet.row(part, 0).filter(|_| imports.iter().any(|import| is_kept(import))) else {
            return String::new();
        };
        let (mut text, mut done) = (String::new(), row.start);
        for import in imports.into_iter().filter(|import| !is_kept(import)) {
            let bytes = &import.statement.bytes;
            text.push_str(&sheet.content[done.min(bytes.start)..bytes.start]);
            let after = &sheet.content[bytes.end..row.end];
            let mut rest = match after.trim_start_matches(' ').strip_prefix(',') {
                Some(rest) => rest.trim_start_matches(' '),
                None => {
                    text.truncate(text.trim_end_matches(' ').strip_suffix(',').map_or(text.len(), str::len));
                    after
                }
            };
            // A name that had a line of its own takes the line with it.
            if text.trim_end_matches([' ', '\t']).ends_with('\n') && rest.starts_with(['\r', '\n']) {
                text.truncate(text.trim_end_matches([' ', '\t']).len());
                rest = rest.split_once('\n').map_or("", |(_, next)| next);
            }
            done = row.end - rest.len();
        }
        text.push_str(&sheet.content[done..row.end]);
        if std::ptr::eq(sheet, self.user) { text } else { super::sheet::styled_like(&text, self.user.line_ending) }
    }
}
