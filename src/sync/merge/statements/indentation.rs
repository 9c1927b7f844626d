//! Lines up the statements of each block, from whichever side they come and however that side indents them.

use super::{Item, Merge, Side, is_left_out};
use crate::sync::merge::sheet::Sheet;

impl<'a> Merge<'a> {
    /// A block is indented as it is in the version that its opening line comes from.
    pub(super) fn set_columns(&self, items: &mut [Item]) {
        let top = match items.iter().find_map(|item| item.user) {
            Some(_) => self.user.block_column(self.user_part, 0, self.user),
            None => self.model.block_column(self.model_part, 0, self.user),
        };
        // The depth of each statement that is open, and the column of those that it holds.
        let mut open: Vec<(u32, i32)> = Vec::new();
        for item in items {
            let holder = open.iter().rev().find(|(depth, _)| *depth < item.depth);
            item.column = holder.map_or(top, |(_, column)| *column);
            // Python's `else:` with a lone `if` reads as `elif`, and the clauses after it stand one step further in.
            let step = self.user.indent.len() as i32;
            let is_clause = |at: usize| matches!(self.models(at).tokens().next(), Some("elif" | "else"));
            let sibling = open.iter().rfind(|(depth, _)| *depth == item.depth);
            if item.side == Side::Model
                && self.user.code.is_indented()
                && item.model.is_some_and(is_clause)
                && self.origin_of(item).is_none()
                && let Some((_, inner)) = sibling.filter(|(_, inner)| step > 0 && inner - item.column >= 2 * step)
            {
                item.column = inner - step;
            }
            if let Some((sheet, part, at)) = self.source_of(item).filter(|_| !is_left_out(item)) {
                while open.pop_if(|(depth, _)| *depth >= item.depth).is_some() {}
                item.inner_column = sheet.inner_column(part, at, self.user) + self.shift(item, sheet, part, at);
                open.push((item.depth, item.inner_column));
            }
        }
    }

    /// How many columns a statement moves to the right to take the item's place.
    pub(super) fn shift(&self, item: &Item, sheet: &Sheet<'_>, part: usize, at: usize) -> i32 {
        item.column - sheet.block_column(part, at, self.user)
    }

    /// The file, part and statement that the item's text comes from.
    pub(super) fn source_of(&self, item: &Item) -> Option<(&'a Sheet<'a>, usize, usize)> {
        let users = item.user.map(|at| (self.user, self.user_part, at));
        let moved = self.origin_of(item).and_then(|origin| Some((self.user, origin.part, *origin.statements.first()?)));
        let models = moved.or(item.model.map(|at| (self.model, self.model_part, at)));
        if item.side == Side::Model { models } else { users.or(models) }
    }
}
