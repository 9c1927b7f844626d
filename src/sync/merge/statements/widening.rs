//! Widens a clash until either side of its markers is working code.

use rustc_hash::FxHashSet;

use super::{Item, Merge, Side};
use crate::source::{Part, Statement};

/// The parameters and variables of a function.
fn locals(part: &Part) -> FxHashSet<&str> {
    part.code()
        .flat_map(Statement::locals_bound)
        .chain(part.parameters.iter().flatten().map(|parameter| &*parameter.name))
        .collect()
}

/// Those of `names` that a statement has.
fn among<'a>(statement: Option<&'a Statement>, names: &FxHashSet<&str>) -> Vec<&'a str> {
    statement.into_iter().flat_map(Statement::tokens).filter(|token| names.contains(token)).collect()
}

impl Merge<'_> {
    /// If the user's side needs a variable that the model renamed or removed, each mention of it joins the clash.
    pub(super) fn widen_clashes(&self, items: &mut [Item]) {
        if items.iter().all(|item| item.side != Side::Clash) {
            return;
        }
        let users = locals(&self.user.outline.parts[self.user_part]);
        let models = locals(&self.model.outline.parts[self.model_part]);
        let (old_names, new_names) = (&users - &models, &models - &users);
        let clashing = items.iter().filter(|item| item.side == Side::Clash);
        let needed: FxHashSet<&str> = clashing.flat_map(|item| among(self.versions(item).0, &old_names)).collect();

        let mut successors = FxHashSet::default();
        for item in items.iter_mut().filter(|item| item.side == Side::Model) {
            let (old, new) = self.versions(item);
            if !among(old, &needed).is_empty() {
                item.side = Side::Clash;
                successors.extend(among(new, &new_names));
            }
        }
        for item in items.iter_mut().filter(|item| item.side == Side::Model) {
            if !among(self.versions(item).1, &successors).is_empty() {
                item.side = Side::Clash;
            }
        }
        self.keep_blocks_whole(items);
    }
}
