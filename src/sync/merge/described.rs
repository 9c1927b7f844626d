//! The statements that the prompt still speaks of and an answer lacks. Whoever wrote them, they are guarded like a fix.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::choices::Wishes;
use crate::id::Id;
use crate::judge::{self, Matching, Vocabulary};
use crate::ledger::{Fate, Guard, HandEdit};
use crate::source::{self, Change, Code, Extent, Hunk, Kind, Role};

/// `matching` is of the requests with `changes`, which lead from the user's file to the answer.
pub fn described_edits(
    [user, answer]: [&Code; 2],
    changes: &[Change],
    matching: &Matching,
    wishes: Wishes<'_>,
) -> Vec<Arc<HandEdit>> {
    // Long prose, a changed include or a failing test may call for any change.
    let is_any_change_asked_for = wishes.is_open_ended
        || matching.is_met.contains(&false)
        || wishes.asks.iter().any(|ask| ask.is_prose() || ask.is_about_all_functions);
    let mut guards = FxHashMap::default();
    for (change, is_explained) in changes.iter().zip(&matching.is_explained) {
        let is_concerned = *is_explained || wishes.asks.iter().any(|ask| ask.concerns(&change.symbol));
        if (change.kind, change.extent) == (Kind::Function, Extent::Edited) {
            guards.insert(&change.symbol, if is_concerned { Guard::AgainstRemoval } else { Guard::Whole });
        }
    }
    if is_any_change_asked_for || guards.is_empty() {
        return Vec::new();
    }
    let (sentences, mut edits) = (source::sentences_of(wishes.prompt), Vec::new());
    let mut by_word: FxHashMap<&str, Vec<&str>> = FxHashMap::default();
    for (_, sentence) in &sentences {
        sentence.split([' ', '.']).for_each(|word| by_word.entry(word).or_default().push(sentence));
    }
    let newly_written = Vocabulary::of(changes.iter().flat_map(Change::added));
    let functions: FxHashMap<_, _> = answer.outline().parts.iter().map(|part| (&part.symbol, part)).collect();
    let places = wishes.edits.iter().filter(|edit| edit.fate.is_listed()).flat_map(|edit| &edit.places);
    let by_hand: FxHashSet<u64> = places.flat_map(|place| place.standing.iter().copied()).collect();
    // Seen backwards, the user has added what the answer lacks.
    for change in Change::all(answer.outline(), user.outline()) {
        let Some(guard) = guards.get(&change.symbol) else { continue };
        let Some(about_it) = by_word.get(source::leaf_of(&change.symbol)) else { continue };
        let kept = Vocabulary::of(functions.get(&change.symbol).into_iter().flat_map(|part| part.code()));
        let required = judge::Required::new(about_it.iter().copied(), wishes.asks, [&kept, &newly_written]);
        // What becomes of a hand edit is the ledger's question.
        let is_required = |hunk: &Hunk| {
            hunk.added().any(|own| own.role == Role::Code && required.is_in(own))
                && !hunk.added().any(|own| by_hand.contains(&own.id))
        };
        let hunks: Vec<bool> = change.hunks.iter().map(is_required).collect();
        edits.extend(
            HandEdit::new(Id::UNCOMMITTED, &change, Fate::Guarded(*guard), |hunk, _| hunks[hunk]).map(Arc::new),
        );
    }
    edits
}
