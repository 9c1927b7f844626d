//! What the commits of a change did to the hand edits. A range is judged on its net change.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::facts::Facts;
use crate::id::Id;
use crate::judge::{self, Ask};
use crate::ledger::{Basis, Fate, HandEdit, Retirement};

/// The commits that the head has and the base lacks.
#[derive(Default)]
pub struct Range {
    pub commits: FxHashSet<Id>,
    /// Those of them on the head's first-parent line.
    pub mainline: FxHashSet<Id>,
}

#[derive(Default)]
pub(super) struct Events {
    /// The edits that the change wipes out.
    pub lost: Vec<Arc<HandEdit>>,
    /// Those that it makes and loses again, which its net change does not show.
    pub dropped_inside: Vec<Arc<HandEdit>>,
    /// The open edits, and those that it makes and that a later co-edit of its own passes over.
    pub unrecorded: Vec<Arc<HandEdit>>,
}

impl Range {
    pub(super) fn events(&self, facts: &Facts) -> Events {
        let mut events = self.events_behind_the_sync_point(facts);
        events.unrecorded.extend(facts.head.ledger.open_edits().cloned());
        if let Some(squashed) = &facts.squashed {
            let unasked: FxHashSet<&String> = squashed.ledger.open_edits().map(|edit| &edit.symbol).collect();
            // A feature often takes several commits, of which only one edits the prompt.
            let is_part_of_a_feature = |edit: &HandEdit| {
                let is_new = |symbol: &String| squashed.new_symbols.contains(symbol);
                let is_about_it = |ask: &Ask| judge::share_words(ask, &edit.work);
                self.commits.contains(&edit.commit)
                    && !unasked.contains(&edit.symbol)
                    && (edit.needs.iter().chain([&edit.symbol]).any(is_new) || squashed.asks.iter().any(is_about_it))
            };
            events.unrecorded.retain(|edit| squashed.asks.is_empty() || !is_part_of_a_feature(edit));
        }
        events
    }

    fn events_behind_the_sync_point(&self, facts: &Facts) -> Events {
        let mut events = Events::default();
        let Some(whole) = &facts.whole else { return events };
        let is_settled_inside = facts
            .head
            .ledger
            .sync
            .is_some_and(|sync| sync.basis != Basis::Agreed && self.commits.contains(&sync.commit));
        let is_dropped = |edit: &&Arc<HandEdit>| {
            matches!(
                edit.fate,
                Fate::Lost(_) | Fate::Retired(Retirement::Reverted | Retirement::Undone | Retirement::Accepted(_))
            )
        };
        let in_the_net_change = facts.squashed.iter().flat_map(|squashed| &squashed.ledger.edits);
        let dropped: FxHashSet<_> = in_the_net_change.filter(is_dropped).map(|edit| edit.identity()).collect();
        for edit in &whole.edits {
            let is_made_inside = self.commits.contains(&edit.commit);
            match edit.fate {
                Fate::Lost(loss) if self.commits.contains(&loss.commit) => {
                    let drops_the_other_side = loss.is_by_merge && self.mainline.contains(&loss.commit);
                    if is_made_inside && !drops_the_other_side {
                        events.dropped_inside.push(edit.clone());
                    } else if is_made_inside || facts.squashed.is_none() || dropped.contains(&edit.identity()) {
                        events.lost.push(edit.clone());
                    }
                }
                Fate::Waived { basis: Basis::Agreed, .. } if is_made_inside && !is_settled_inside => {
                    events.unrecorded.push(edit.clone())
                }
                _ => {}
            }
        }
        // Committing the code before the prompt must not make a regeneration pass for a deliberate rework.
        let is_accepted = facts
            .head
            .ledger
            .sync
            .is_some_and(|sync| sync.basis.is_acceptance() && self.commits.contains(&sync.commit));
        let replaced: FxHashSet<_> = whole
            .edits
            .iter()
            .filter(|edit| matches!(edit.fate, Fate::Retired(Retirement::Replaced | Retirement::Undone)))
            .map(|edit| edit.identity())
            .collect();
        for edit in facts.squashed.iter().filter(|_| !is_accepted).flat_map(|squashed| &squashed.ledger.edits) {
            if matches!(edit.fate, Fate::Lost(loss) if self.commits.contains(&loss.commit))
                && replaced.contains(&edit.identity())
            {
                events.lost.push(edit.clone());
            }
        }
        events
    }
}
