//! Merges the user's and the model's version of one part, statement by statement.

mod blocks;
mod indentation;
mod rows;
mod soundness;
mod widening;

use super::choices::Choices;
use super::moves::Moves;
use super::protection::Protection;
use super::sheet::Sheet;
use crate::source::diff::Replacement;
use crate::source::{Hunk, Role, Statement};

pub const MARKERS: [&str; 3] = ["<<<<<<< yours", "=======", ">>>>>>> generated"];

/// Stands for the form of a statement that neither side has.
pub const ANY_FORM: u64 = 0;

/// A part's text, and the form and depth of each statement that it should have when parsed.
#[derive(Default)]
pub struct Written {
    pub text: String,
    pub forms: Vec<(u64, u32)>,
    pub has_clash: bool,
}

/// A statement in either version or in both, by its index in the part.
#[derive(Clone, Copy)]
struct Item {
    user: Option<usize>,
    model: Option<usize>,
    side: Side,
    /// In the result: its depth, and where the lines of its own block and of the block that it opens start.
    depth: u32,
    column: i32,
    inner_column: i32,
}

#[derive(Clone, Copy, PartialEq)]
enum Side {
    /// It is the same in both.
    Either,
    User,
    Model,
    /// Each changed it, perhaps in another place.
    Both,
    Clash,
}

#[derive(Clone, Copy)]
pub struct Merge<'a> {
    pub user: &'a Sheet<'a>,
    pub model: &'a Sheet<'a>,
    pub user_part: usize,
    pub model_part: usize,
    pub choices: &'a Choices,
    pub moves: &'a Moves,
    /// The model dropped a hand edit here, so its docstring may describe the code without it.
    pub is_contested: bool,
}

/// The statements of a part without its docstrings, each with its index.
fn code<'a>(sheet: &Sheet<'a>, part: usize) -> (Vec<usize>, Vec<&'a Statement>) {
    let statements = sheet.outline.parts[part].statements.iter().enumerate();
    statements.filter(|(_, statement)| statement.role != Role::Docstring).unzip()
}

impl Merge<'_> {
    fn users(&self, at: usize) -> &Statement {
        self.user.statement(self.user_part, at)
    }

    fn models(&self, at: usize) -> &Statement {
        self.model.statement(self.model_part, at)
    }

    pub fn write(&self) -> Written {
        let mut items = self.part_closers(self.part_bodies(self.align()));
        self.undo_banned_moves(&mut items);
        self.put_back_holders(&mut items);
        self.mark_orphans(&mut items);
        self.keep_blocks_whole(&mut items);
        let mut items = self.in_order(items);
        self.set_depths(&mut items);
        for at in self.unsound(&items) {
            items[at].side = Side::Clash;
        }
        self.widen_clashes(&mut items);
        self.write_items(items)
    }

    fn write_items(&self, mut items: Vec<Item>) -> Written {
        self.set_columns(&mut items);
        let mut written = Written::default();
        let mut start = 0;
        // A span of items can come from one side only, as it ends where both sides next start a row.
        let mut is_cut = vec![true; items.len() + 1];
        let mut starts_row = [true, true];
        for (at, item) in items.iter().enumerate().rev() {
            starts_row[0] = item.user.map_or(starts_row[0], |user| self.user.row(self.user_part, user).is_some());
            starts_row[1] = item.model.map_or(starts_row[1], |model| self.model.row(self.model_part, model).is_some());
            is_cut[at] = starts_row == [true, true];
        }
        let mut clash: Vec<Item> = Vec::new();
        // Where the last statement that was written ends, if no comma follows it.
        let (mut open_end, mut last_depth) = (None, 0);
        for end in (1..=items.len()).filter(|end| is_cut[*end]) {
            let span = &items[std::mem::replace(&mut start, end)..end];
            let has = |side: Side| span.iter().any(|item| item.side == side);
            let is_mixed = has(Side::Both) || has(Side::User) && has(Side::Model);
            let text = match () {
                () if has(Side::Clash) => None,
                () if is_mixed => self.blended(span),
                () if has(Side::Model) && self.origin_of(&span[0]).is_none() && self.would_lose_comments(span) => {
                    self.blended(span).or_else(|| Some(self.text_of(span, true)))
                }
                () => Some(self.text_of(span, has(Side::Model))),
            };
            let Some(text) = text else {
                clash.extend(span);
                continue;
            };
            self.write_clash(&std::mem::take(&mut clash), &mut written);
            if let Some(at) = open_end.filter(|_| self.needs_a_comma_before(&span[0], last_depth)) {
                written.text.insert(at, ',');
            }
            if let Some(last) = span.iter().rfind(|item| !is_left_out(item)) {
                open_end = self.end_without_comma(last, has(Side::Model), &text).map(|end| written.text.len() + end);
                last_depth = last.depth;
            }
            written.text.push_str(&text);
            for item in span {
                let statement = self.chosen(item).filter(|statement| statement.role != Role::Closer);
                let form = statement.map(|statement| if item.side == Side::Both { ANY_FORM } else { statement.form });
                written.forms.extend(form.map(|form| (form, item.depth)));
            }
        }
        self.write_clash(&clash, &mut written);
        written
    }

    /// The model's part, of which the user has no version, without what is banned. `user_part` means nothing then.
    pub fn write_new(&self) -> Written {
        let (indices, statements) = code(self.model, self.model_part);
        let mut items = Vec::new();
        for (at, statement) in indices.into_iter().zip(statements) {
            let is_banned = self.choices.statements.banned.contains(&statement.bytes.start);
            let side = if is_banned { Side::User } else { Side::Model };
            items.push(Item { user: None, model: Some(at), side, depth: 0, column: 0, inner_column: 0 });
        }
        self.mark_orphans(&mut items);
        self.keep_blocks_whole(&mut items);
        self.set_depths(&mut items);
        self.write_items(items)
    }

    fn versions(&self, item: &Item) -> (Option<&Statement>, Option<&Statement>) {
        (item.user.map(|at| self.users(at)), item.model.map(|at| self.models(at)))
    }

    fn chosen(&self, item: &Item) -> Option<&Statement> {
        let (users, models) = self.versions(item);
        if item.side == Side::Model { models } else { users }
    }

    fn align(&self) -> Vec<Item> {
        let ((user_indices, users), (model_indices, models)) =
            (code(self.user, self.user_part), code(self.model, self.model_part));
        let replacements = Hunk::places(&users, &models);
        let end = Replacement { old: users.len()..users.len(), new: models.len()..models.len() };
        let (mut aligned, mut done) = (Vec::new(), (0, 0));
        for Replacement { old, new } in replacements.into_iter().chain([end]) {
            aligned.extend((done.0..old.start).zip(done.1..new.start).map(|(user, model)| (Some(user), Some(model))));
            let within = Hunk::align(&users[old.clone()], &models[new.clone()]);
            aligned.extend(
                within.into_iter().map(|(user, model)| (user.map(|at| old.start + at), model.map(|at| new.start + at))),
            );
            done = (old.end, new.end);
        }

        let Protection { protected, banned, beside, clashing, bases, .. } = &self.choices.statements;
        let takes_comments = self.choices.redocumented.contains_key(&self.user.outline.parts[self.user_part].symbol);
        let mut items = Vec::new();
        for (user, model) in aligned {
            let is_protected = user.is_some_and(|at| protected.contains(&users[at].bytes.start));
            let is_banned = model.is_some_and(|at| banned.contains(&models[at].bytes.start));
            let is_same = user.zip(model).is_some_and(|(user, model)| users[user].form == models[model].form);
            let has_new_comments = takes_comments
                && user.zip(model).is_some_and(|(user, model)| !users[user].comments.contains(&models[model].comments));
            let mut item = Item {
                user: user.map(|at| user_indices[at]),
                model: model.map(|at| model_indices[at]),
                side: Side::Model,
                depth: 0,
                column: 0,
                inner_column: 0,
            };
            let is_clashing = user.is_some_and(|at| clashing[0].contains(&users[at].bytes.start))
                || model.is_some_and(|at| clashing[1].contains(&models[at].bytes.start));
            if is_protected && !is_clashing && model.is_some_and(|at| beside.contains(&models[at].bytes.start)) {
                items.push(Item { user: None, ..item });
                item.model = None;
            }
            item.side = match () {
                () if is_clashing => Side::Clash,
                () if is_same && !is_protected && has_new_comments => Side::Model,
                () if is_same && !is_protected => Side::Either,
                () if is_same || is_banned || is_protected && item.model.is_none() => Side::User,
                () if is_protected && user.is_some_and(|at| bases.contains_key(&users[at].bytes.start)) => Side::Both,
                () if is_protected => Side::Clash,
                () => Side::Model,
            };
            items.push(item);
        }
        items
    }
}

/// Whether the side that it comes from lacks it.
fn is_left_out(item: &Item) -> bool {
    item.side == Side::User && item.user.is_none() || item.side == Side::Model && item.model.is_none()
}

pub fn end_line(text: &mut String, ending: &str) {
    if !text.is_empty() && !text.ends_with('\n') {
        text.push_str(ending);
    }
}

pub fn conflict(yours: &str, generated: &str, ending: &str) -> String {
    let [start, middle, end] = MARKERS;
    let mut text = String::new();
    for piece in [start, yours, middle, generated, end] {
        text.push_str(piece);
        end_line(&mut text, ending);
    }
    text
}
