//! Merges the user's and the model's version of one part, statement by statement.

mod moves;
mod rows;
mod soundness;

use super::choices::Choices;
use super::protection::Protection;
use super::sheet::Sheet;
use crate::source::diff::{self, Replacement};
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
    /// In the result.
    depth: u32,
    /// The user's statement elsewhere in the part, of which the model's is a copy.
    moved_from: Option<usize>,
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

pub struct Merge<'a> {
    pub user: &'a Sheet<'a>,
    pub model: &'a Sheet<'a>,
    pub user_part: usize,
    pub model_part: usize,
    pub choices: &'a Choices,
    /// The model dropped a hand edit here, so its docstring may describe the code without it.
    pub is_contested: bool,
}

/// The statements of a part without its docstrings, each with its index.
fn code<'a>(sheet: &Sheet<'a>, part: usize) -> (Vec<usize>, Vec<&'a Statement>) {
    let statements = sheet.outline.parts[part].statements.iter().enumerate();
    statements.filter(|(_, statement)| statement.role != Role::Docstring).unzip()
}

/// For each statement, the one that holds it.
fn holders(statements: &[Statement]) -> Vec<Option<usize>> {
    let mut open: Vec<usize> = Vec::new();
    let holder = |(at, statement): (usize, &Statement)| {
        while open.pop_if(|above| statements[*above].depth >= statement.depth).is_some() {}
        let holder = open.last().copied();
        open.push(at);
        holder
    };
    statements.iter().enumerate().map(holder).collect()
}

impl Merge<'_> {
    fn users(&self, at: usize) -> &Statement {
        self.user.statement(self.user_part, at)
    }

    fn models(&self, at: usize) -> &Statement {
        self.model.statement(self.model_part, at)
    }

    pub fn write(&self) -> Written {
        let mut items = self.align();
        self.keep_blocks_whole(&mut items);
        let mut items = additions_last(items);
        self.set_depths(&mut items);
        for at in self.unsound(&items) {
            items[at].side = Side::Clash;
        }
        self.find_moves(&mut items);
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
        for end in (1..=items.len()).filter(|end| is_cut[*end]) {
            let span = &items[std::mem::replace(&mut start, end)..end];
            let has = |side: Side| span.iter().any(|item| item.side == side);
            let is_mixed = has(Side::Both) || has(Side::User) && has(Side::Model);
            let text = match () {
                () if has(Side::Clash) => None,
                () if is_mixed => self.blended(span),
                () if has(Side::Model) && span[0].moved_from.is_none() && self.would_lose_comments(span) => {
                    self.blended(span).or_else(|| Some(self.text_of(span, true)))
                }
                () => Some(self.text_of(span, has(Side::Model))),
            };
            let Some(text) = text else {
                clash.extend(span);
                continue;
            };
            self.write_clash(&std::mem::take(&mut clash), &mut written);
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
        let key = |statement: &&Statement| (statement.form, statement.depth);
        let replacements = diff::replacements(users.iter().map(key), models.iter().map(key));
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

        let Protection { protected, banned, beside, clashing, bases } = &self.choices.statements;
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
                moved_from: None,
            };
            let is_clashing = user.is_some_and(|at| clashing[0].contains(&users[at].bytes.start))
                || model.is_some_and(|at| clashing[1].contains(&models[at].bytes.start));
            if is_protected
                && !is_same
                && !is_clashing
                && model.is_some_and(|at| beside.contains(&models[at].bytes.start))
            {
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

    /// A block that is put back keeps its closing line and cannot be left empty. One that is banned loses its closing line.
    fn keep_blocks_whole(&self, items: &mut [Item]) {
        for from_model in [false, true] {
            // The side of the last statement at each depth that opened a block.
            let mut openers: Vec<(u32, Side, bool)> = Vec::new();
            for item in items.iter_mut() {
                let statement =
                    if from_model { item.model.map(|at| self.models(at)) } else { item.user.map(|at| self.users(at)) };
                let Some(statement) = statement else { continue };
                let is_alone = item.user.is_none() || item.model.is_none();
                while openers.pop_if(|(depth, ..)| *depth > statement.depth).is_some() {}
                let opener = openers.pop_if(|(depth, ..)| *depth == statement.depth);
                let closes_kept_block = statement.role == Role::Closer
                    && opener.is_some_and(|(_, side, was_alone)| side == Side::User && was_alone == is_alone);
                let is_inside_kept_block = !from_model
                    && is_alone
                    && openers.last().is_some_and(|(_, side, was_alone)| *side == Side::User && *was_alone);
                if closes_kept_block || is_inside_kept_block {
                    item.side = Side::User;
                }
                openers.push((statement.depth, item.side, is_alone));
            }
        }
    }

    /// Each statement lies one level below the one that holds it, on the side that decides where it stands.
    fn set_depths(&self, items: &mut [Item]) {
        let parts = [&self.user.outline.parts[self.user_part], &self.model.outline.parts[self.model_part]];
        let [user_holders, model_holders] = parts.map(|part| holders(&part.statements));
        let [mut of_user, mut of_model] = parts.map(|part| vec![None::<Item>; part.statements.len()]);
        let top = parts[1].statements.first().map_or(0, |first| first.depth);
        for item in items.iter_mut() {
            let below =
                |holder: Option<Item>| holder.map_or(top, |holder| holder.depth + u32::from(!is_left_out(&holder)));
            let user_holder = item.user.and_then(|at| of_user[user_holders[at]?]);
            let model_holder = item.model.and_then(|at| of_model[model_holders[at]?]);
            let is_put_back = |holder: &Item| matches!(holder.side, Side::User | Side::Both);
            let holds_both = |holder: &Item| model_holder.is_some_and(|other| other.model == holder.model);
            let is_in_put_back_block = user_holder.is_some_and(|holder| is_put_back(&holder) && !holds_both(&holder));
            let is_in_new_block =
                model_holder.is_some_and(|holder| holder.user.is_none() && holder.side == Side::Model);
            item.depth = match item.model {
                Some(_) if !is_in_put_back_block && (item.side != Side::User || is_in_new_block) => below(model_holder),
                _ => below(user_holder),
            };
            item.user.into_iter().for_each(|at| of_user[at] = Some(*item));
            item.model.into_iter().for_each(|at| of_model[at] = Some(*item));
        }
        self.move_into_put_back_blocks(items);
    }

    /// A new statement belongs in a block that is put back if it comes before one that stays there, or before the
    /// clean-up that the block replaced.
    fn move_into_put_back_blocks(&self, items: &mut [Item]) {
        let shift_of = |item: &Item| Some(item.depth.saturating_sub(self.models(item.user.and(item.model)?).depth));
        let mut shifts_before = Vec::with_capacity(items.len());
        for item in items.iter() {
            shifts_before.push(shift_of(item).or(shifts_before.last().copied()).unwrap_or(0));
        }
        let mut shift = 0;
        for (item, shift_before) in items.iter_mut().zip(shifts_before).rev() {
            match (item.user, item.model) {
                (Some(_), Some(_)) => shift = shift_before,
                (None, Some(_)) if item.side == Side::User => shift = shift_before,
                (None, Some(model)) if item.depth == self.models(model).depth => item.depth += shift,
                (Some(_), None) if item.side == Side::User => shift = 0,
                _ => {}
            }
        }
    }
}

/// Puts what the model adds after what is put back, so that neither lands inside the other's block.
fn additions_last(aligned: Vec<Item>) -> Vec<Item> {
    let (mut items, mut postponed) = (Vec::new(), Vec::new());
    for item in aligned {
        if item.user.is_none() && item.side != Side::Clash {
            postponed.push(item);
            continue;
        } else if item.model.is_some() {
            items.append(&mut postponed);
        }
        items.push(item);
    }
    items.append(&mut postponed);
    items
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
