//! Keeps each statement in the block that it belongs to, when the statements around it come from the other side.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Item, Merge, Side, is_left_out};
use crate::source::{Role, Statement};
use crate::sync::merge::sheet::holders;

/// What becomes of the statements that one side has inside a block.
#[derive(Clone, Copy, Default)]
struct Contents {
    /// Some are in the result, although the other side lacks them.
    come_alone: bool,
    are_left_out: bool,
    /// The other side has some too.
    survive: bool,
}

impl Merge<'_> {
    /// A statement that the model moved to where it must not come stays where it was.
    pub(super) fn undo_banned_moves(&self, items: &mut [Item]) {
        let banned = items.iter().filter(|item| item.side == Side::User && item.user.is_none());
        let origins = banned.filter_map(|item| self.origin_of(item)).filter(|origin| origin.part == self.user_part);
        let staying: FxHashSet<usize> = origins.flat_map(|origin| origin.statements.iter().copied()).collect();
        for item in items.iter_mut().filter(|item| item.user.is_some_and(|at| staying.contains(&at))) {
            if item.side == Side::Model {
                item.side = if item.model.is_none() { Side::User } else { Side::Clash };
            }
        }
    }

    /// A statement is never put back without the condition or loop that it stood under.
    /// If the model removed other statements with that block, only a person can tell what should stay.
    pub(super) fn put_back_holders(&self, items: &mut [Item]) {
        let holders = holders(&self.user.outline.parts[self.user_part].statements);
        let mut contents = vec![Contents::default(); holders.len()];
        for item in items.iter_mut().rev() {
            let Some(at) = item.user.filter(|at| self.users(*at).role != Role::Closer) else { continue };
            let inside = contents[at];
            if is_left_out(item) && inside.come_alone && !inside.survive {
                item.side = if inside.are_left_out { Side::Clash } else { Side::User };
            }
            if let Some(holder) = holders[at] {
                contents[holder].survive |= item.model.is_some() || inside.survive;
                contents[holder].are_left_out |= is_left_out(item) || item.side == Side::Clash;
                contents[holder].come_alone |= item.model.is_none() && !is_left_out(item);
            }
        }
    }

    /// Nor does a new statement come without the condition or loop that the model put it under.
    pub(super) fn mark_orphans(&self, items: &mut [Item]) {
        let holders = holders(&self.model.outline.parts[self.model_part].statements);
        let mut contents = vec![Contents::default(); holders.len()];
        for item in items.iter_mut().rev() {
            let Some(at) = item.model.filter(|at| self.models(*at).role != Role::Closer) else { continue };
            let inside = contents[at];
            if is_left_out(item) && inside.come_alone && !inside.survive {
                item.side = Side::Clash;
            }
            if let Some(holder) = holders[at] {
                contents[holder].survive |= item.user.is_some() || inside.survive;
                contents[holder].come_alone |= item.user.is_none() && !is_left_out(item);
            }
        }
    }

    /// A block that an edit inserted and a new one of the model's each need their body, although it is the same in both.
    /// Nothing tells under which of two new conditions an older statement belongs.
    pub(super) fn part_bodies(&self, aligned: Vec<Item>) -> Vec<Item> {
        let inserted = &self.choices.statements.inserted;
        // For each side and depth, the position of the last statement.
        let (mut items, mut last) = (Vec::<Item>::new(), FxHashMap::<(usize, u32), usize>::default());
        for item in aligned {
            let (users, models) = self.versions(&item);
            let holder = |side: usize, own: Option<&Statement>, wanted: Side| {
                let at = *last.get(&(side, own?.depth.checked_sub(1)?))?;
                (items[at].side == wanted && is_one_sided(&items[at])).then_some(at)
            };
            let holders = holder(0, users, Side::User).zip(holder(1, models, Side::Model));
            let is_a_guard = |at: usize| self.chosen(&items[at]).is_some_and(|guard| guard.mentions("if"));
            let start = items.len();
            match holders {
                Some(_) if users.is_some_and(|users| users.role == Role::Closer || inserted.contains(&users.id)) => {
                    items.push(Item { model: None, side: Side::User, ..item });
                    items.push(Item { user: None, side: Side::Model, ..item });
                }
                Some((own, other)) if is_a_guard(own) && is_a_guard(other) => {
                    items.push(item);
                    items[own.min(other)..].iter_mut().for_each(|item| item.side = Side::Clash);
                }
                _ => items.push(item),
            }
            last.extend(users.map(|users| ((0, users.depth), start)));
            last.extend(models.map(|models| ((1, models.depth), items.len() - 1)));
        }
        items
    }

    /// Two closing lines are versions of each other only if the lines that open their blocks are.
    pub(super) fn part_closers(&self, aligned: Vec<Item>) -> Vec<Item> {
        // For each side and depth, the position of the last statement.
        let (mut items, mut openers) = (Vec::<Item>::new(), FxHashMap::default());
        for item in aligned {
            let (users, models) = self.versions(&item);
            let [users_opener, models_opener] = [(0, users), (1, models)]
                .map(|(side, statement)| openers.insert((side, statement?.depth), items.len()));
            let is_closer = users.zip(models).is_some_and(|(users, _)| users.role == Role::Closer);
            let is_put_back = users_opener.is_some_and(|at| items[at].side == Side::User && items[at].model.is_none());
            // The branches of one statement share a closing line.
            let is_chained = |opener: Option<usize>| {
                let (users, models) = opener.map_or((None, None), |at| self.versions(&items[at]));
                users.or(models).is_some_and(|opener| opener.tokens().next() == Some("}"))
            };
            let are_apart = users_opener != models_opener && !is_chained(users_opener) && !is_chained(models_opener);
            if is_closer && is_put_back && are_apart {
                items.push(Item { model: None, side: Side::User, ..item });
                items.push(Item { user: None, side: Side::Model, ..item });
            } else {
                items.push(item);
            }
        }
        items
    }

    /// A block that is put back keeps its closing line and cannot be left empty. One that is banned loses its closing line.
    pub(super) fn keep_blocks_whole(&self, items: &mut [Item]) {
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
                    && opener.is_some_and(|(_, side, was_alone)| side == Side::User && (is_alone || !was_alone));
                let is_inside_kept_block = !from_model
                    && is_alone
                    && openers.last().is_some_and(|(_, side, was_alone)| *side == Side::User && *was_alone);
                if closes_kept_block || is_inside_kept_block {
                    item.side = Side::User;
                }
                let holder = if statement.role == Role::Closer { opener } else { openers.last().copied() };
                if is_alone && holder.is_some_and(|(_, side, was_alone)| side == Side::Clash && was_alone) {
                    item.side = Side::Clash;
                }
                openers.push((statement.depth, item.side, is_alone));
            }
        }
    }

    /// Each statement lies one level below the one that holds it, on the side that decides where it stands.
    pub(super) fn set_depths(&self, items: &mut [Item]) {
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
                Some(_) if item.user.is_none() => below(model_holder),
                Some(_) if !is_in_put_back_block && (item.side != Side::User || is_in_new_block) => below(model_holder),
                _ => below(user_holder),
            };
            item.user.into_iter().for_each(|at| of_user[at] = Some(*item));
            item.model.into_iter().for_each(|at| of_model[at] = Some(*item));
        }
        self.move_into_put_back_blocks(items);
        self.move_into_new_blocks(items);
    }

    /// A statement that is put back between two that the model wrapped in a new block goes into it too.
    fn move_into_new_blocks(&self, items: &mut [Item]) {
        let sinking = |item: &Item| Some(item.depth.saturating_sub(self.users(item.model.and(item.user)?).depth));
        for run in items.chunk_by_mut(|_, next| next.user.is_some()) {
            let shared: Vec<usize> = (0..run.len()).filter(|at| sinking(&run[*at]).is_some()).collect();
            for ends in shared.windows(2) {
                let levels = sinking(&run[ends[0]]).min(sinking(&run[ends[1]])).unwrap_or(0);
                for item in &mut run[ends[0] + 1..ends[1]] {
                    item.depth = item.depth.max(item.user.map_or(0, |at| self.users(at).depth + levels));
                }
            }
        }
    }

    /// Puts what the model adds after what is put back, so that neither lands inside the other's block.
    /// What the model adds to the statement above stays there: its further lines, and its further branches.
    pub(super) fn in_order(&self, aligned: Vec<Item>) -> Vec<Item> {
        // How much deeper the model has the last statement that both have.
        let (mut items, mut sinking) = (Vec::new(), 0);
        for run in aligned.chunk_by(|left, right| is_one_sided(left) && is_one_sided(right)) {
            if let (Some(users), Some(models)) = self.versions(&run[0]) {
                sinking = models.depth.saturating_sub(users.depth);
            }
            let (users, models): (Vec<Item>, Vec<Item>) =
                run.iter().partition(|item| item.user.is_some() || item.side == Side::Clash);
            let is_put_back = |item: &Item| item.side == Side::User;
            let start = users.iter().position(is_put_back).unwrap_or(users.len());
            let first = users.get(start).and_then(|item| self.versions(item).0);
            let is_earlier = |item: &&Item| {
                let Some((first, new)) = first.zip(self.versions(item).1) else { return false };
                let depth = first.depth + sinking;
                let is_a_branch = new.is_a_clause() && (!first.is_a_clause() || first.is_last_clause());
                new.depth > depth || new.depth == depth && (is_a_branch || new.role == Role::Closer)
            };
            let (earlier, later) = models.split_at(models.iter().take_while(is_earlier).count());
            items.extend([&users[..start], earlier, &users[start..], later].concat());
        }
        items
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

fn is_one_sided(item: &Item) -> bool {
    item.user.is_none() || item.model.is_none()
}
