//! Merges the user's and the model's version of one part, statement by statement.

use rustc_hash::FxHashSet;

use super::choices::Choices;
use super::sheet::Sheet;
use crate::source::diff::{self, Replacement};
use crate::source::{Hunk, Role, Statement};

pub const MARKERS: [&str; 3] = ["<<<<<<< yours", "=======", ">>>>>>> generated"];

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
}

#[derive(Clone, Copy, PartialEq)]
enum Side {
    /// It is the same in both.
    Either,
    User,
    Model,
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
            if has(Side::Clash) || has(Side::User) && has(Side::Model) {
                clash.extend(span);
                continue;
            }
            self.write_clash(&std::mem::take(&mut clash), &mut written);
            let from_model = has(Side::Model);
            written.text.push_str(&self.text_of(span, from_model));
            for item in span {
                let statement =
                    if from_model { item.model.map(|at| self.models(at)) } else { item.user.map(|at| self.users(at)) };
                written.forms.extend(
                    statement
                        .filter(|statement| statement.role != Role::Closer)
                        .map(|statement| (statement.form, item.depth)),
                );
            }
        }
        self.write_clash(&clash, &mut written);
        written.has_clash |= self.uses_a_vanished_name(&items) || self.has_unreachable_code(&items);
        written
    }

    fn write_clash(&self, span: &[Item], written: &mut Written) {
        if !span.is_empty() {
            written.text.push_str(&conflict(
                &self.text_of(span, false),
                &self.text_of(span, true),
                self.user.line_ending,
            ));
            written.has_clash = true;
        }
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

        let Choices { protected, banned, beside, clashing, .. } = self.choices;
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
            let is_in_put_back_block =
                user_holder.is_some_and(|holder| holder.side == Side::User && holder.model.is_none());
            item.depth = match item.model {
                Some(at) if !is_in_put_back_block && item.side != Side::User => {
                    below(model_holders[at].and_then(|holder| of_model[holder]))
                }
                _ => below(user_holder),
            };
            item.user.into_iter().for_each(|at| of_user[at] = Some(*item));
            item.model.into_iter().for_each(|at| of_model[at] = Some(*item));
        }
        // A new statement just before one that stays in a block that is put back belongs in that block too.
        let mut shift = 0;
        for item in items.iter_mut().rev() {
            match (item.user, item.model) {
                (Some(_), Some(model)) => shift = item.depth.saturating_sub(self.models(model).depth),
                (None, Some(model)) if item.depth == self.models(model).depth => item.depth += shift,
                (Some(_), None) if item.side == Side::User => shift = 0,
                _ => {}
            }
        }
    }

    fn text_of(&self, span: &[Item], from_model: bool) -> String {
        let mut text = String::new();
        for item in span {
            let (sheet, part, at) = if from_model {
                (self.model, self.model_part, item.model)
            } else {
                (self.user, self.user_part, item.user)
            };
            let Some((at, row)) = at.and_then(|at| Some((at, sheet.row(part, at)?))) else { continue };
            let deeper =
                |sheet: &Sheet<'_>, part: usize, at: usize| item.depth as i32 - sheet.statement(part, at).depth as i32;
            let lead = sheet.lead(part, at);
            // The user's comments stay with a statement that the model alters without a comment of its own.
            let users_lead = item
                .user
                .map(|user| (user, self.user.lead(self.user_part, user)))
                .filter(|_| from_model && self.models(at).comments.is_empty());
            match users_lead {
                Some((user, lead)) => {
                    text.push_str(&self.user.written_for(lead, self.user, deeper(self.user, self.user_part, user)))
                }
                None => text.push_str(&sheet.written_for(lead.clone(), self.user, deeper(sheet, part, at))),
            }
            text.push_str(&sheet.written_for(lead.end..row.end, self.user, deeper(sheet, part, at)));
            end_line(&mut text, self.user.line_ending);
            text.push_str(&self.docstring_after(item));
        }
        text
    }

    /// The model's docstring if it says something else than the user's, else the user's.
    fn docstring_after(&self, item: &Item) -> String {
        let follows = |sheet: &Sheet<'_>, part: usize, at: Option<usize>| {
            let statements = &sheet.outline.parts[part].statements;
            let first = at? + 1;
            let count = statements[first..].iter().take_while(|statement| statement.role == Role::Docstring).count();
            let words: Vec<&str> = statements[first..first + count]
                .iter()
                .flat_map(|statement| statement.tokens())
                .map(str::trim)
                .filter(|word| word.len() > 1)
                .collect();
            let rows = sheet.row(part, first).filter(|_| count > 0)?.start..sheet.row(part, first + count - 1)?.end;
            let deeper = item.depth as i32 - statements[first - 1].depth as i32;
            Some((words.concat(), sheet.written_for(rows, self.user, deeper)))
        };
        match (follows(self.user, self.user_part, item.user), follows(self.model, self.model_part, item.model)) {
            (Some((old, _)), Some((new, text))) if old != new && !self.is_contested => text,
            (Some((_, text)), _) | (None, Some((_, text))) => text,
            (None, None) => String::new(),
        }
    }

    /// Whether one side's statement follows the other's `return`, so that it would never run.
    fn has_unreachable_code(&self, items: &[Item]) -> bool {
        let kept: Vec<&Item> = items.iter().filter(|item| !is_left_out(item)).collect();
        let statement = |item: &Item| match item.side {
            Side::Model => item.model.map(|at| self.models(at)),
            _ => item.user.map(|at| self.users(at)),
        };
        kept.windows(2).any(|pair| {
            let first_word = statement(pair[0]).and_then(|statement| statement.tokens().next());
            let leaves = matches!(first_word, Some("return" | "raise" | "throw" | "continue" | "break"));
            let is_code = statement(pair[1]).is_some_and(|next| next.role == Role::Code);
            let is_mixed = [pair[0].side, pair[1].side].contains(&Side::User) && pair[0].side != pair[1].side;
            let were_neighbours = pair[0].user.is_some_and(|at| pair[1].user == Some(at + 1));
            leaves && is_code && is_mixed && !were_neighbours && pair[0].depth == pair[1].depth
        })
    }

    /// Whether a statement that is put back uses a variable that the model has renamed or removed.
    fn uses_a_vanished_name(&self, items: &[Item]) -> bool {
        let (mut needed, mut vanished, mut assigned) =
            (FxHashSet::default(), FxHashSet::default(), FxHashSet::default());
        for item in items {
            match (item.side, item.user, item.model) {
                (Side::User, Some(user), _) => {
                    needed.extend(super::needs::names_used(self.users(user)));
                    assigned.extend(super::needs::names_bound(self.users(user)));
                }
                (Side::User, None, _) => {}
                (_, user, model) => {
                    vanished.extend(user.into_iter().flat_map(|user| super::needs::names_bound(self.users(user))));
                    assigned.extend(model.into_iter().flat_map(|model| super::needs::names_bound(self.models(model))));
                }
            }
        }
        needed.iter().any(|name| vanished.contains(name) && !assigned.contains(name))
    }
}

/// Puts what the model adds after what is put back, so that neither lands inside the other's block.
fn additions_last(aligned: Vec<Item>) -> Vec<Item> {
    let (mut items, mut postponed) = (Vec::new(), Vec::new());
    for item in aligned {
        if item.user.is_none() && item.side == Side::Model {
            postponed.push(item);
            continue;
        } else if item.model.is_some() && item.user.is_some() {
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
