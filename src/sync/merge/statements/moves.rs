//! Finds the statements that the model only moved within a part, so that they keep the user's bytes and comments.

use super::{Item, Merge, Side};
use crate::source::diff;

/// A shorter statement, such as `return None`, has moved only if a neighbour came with it.
const TELLING_TOKENS: usize = 6;

impl Merge<'_> {
    pub(super) fn find_moves(&self, items: &mut [Item]) {
        let (mut leaving, mut arriving) = (Vec::new(), Vec::new());
        for (position, item) in items.iter().enumerate().filter(|(_, item)| item.side == Side::Model) {
            let (users, models) = self.versions(item);
            if users.map(|users| users.form) != models.map(|models| models.form) {
                leaving.extend(item.user.filter(|at| self.user.has_own_row(self.user_part, *at)));
                arriving
                    .extend(item.model.filter(|at| self.model.has_own_row(self.model_part, *at)).zip(Some(position)));
            }
        }
        let replacements = diff::replacements(
            leaving.iter().map(|user| self.users(*user).form),
            arriving.iter().map(|(model, _)| self.models(*model).form),
        );
        let targets = diff::positions(&replacements, leaving.len());
        let adjoins = |first: usize| {
            let second = targets.get(first + 1).copied().flatten();
            targets[first].is_some_and(|target| second == Some(target + 1))
        };
        for (at, target) in targets.iter().enumerate() {
            let Some(target) = *target else { continue };
            let is_telling = self.users(leaving[at]).tokens().count() >= TELLING_TOKENS;
            if is_telling || adjoins(at) || at > 0 && adjoins(at - 1) {
                items[arriving[target].1].moved_from = Some(leaving[at]);
            }
        }
    }
}
