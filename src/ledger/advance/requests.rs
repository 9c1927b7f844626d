//! The requests that are open after a step.

use std::sync::Arc;

use super::{Advance, SHORT_EDIT_SENTENCES};
use crate::judge::{self, Ask, Certainty};
use crate::ledger::{Basis, Request, Stamp};
use crate::source::Manner;

impl Advance<'_> {
    pub(super) fn update_requests(&mut self, basis: Option<Basis>, is_recording: &[bool]) {
        let step = self.step;
        let is_met =
            |at: usize, ask: &Ask| self.matching.is_met[at] || step.edits_text && ask.is_about_comments(step.source);
        let mut earlier: Vec<Arc<Request>> = Vec::new();
        for (at, request) in self.earlier.iter().enumerate() {
            earlier.extend((!is_met(at, &request.ask)).then(|| request.clone()));
        }
        let was_edited_since = matches!(step.stamp, Some(Stamp::PromptEditedSince { .. }));
        // While an edit is open the unit has drifted anyway, and `sync` should consider all that may be a request.
        let has_drifted = self.ledger.open_edits().next().is_some();
        let (mut own, mut recordings) = (Vec::new(), Vec::new());
        for (at, ask) in step.asks.iter().enumerate().filter(|(_, ask)| ask.edit.manner != Manner::Declared) {
            let is_closed = match (&step.stamp, basis) {
                (Some(Stamp::EditedSinceSync(record)), _) if record.met(ask.edit.sentences) => true,
                (Some(Stamp::EditedSinceSync(_) | Stamp::PromptEditedSince { .. }), _) if !step.has_trailer => false,
                (_, basis) => basis.is_some_and(|basis| basis != Basis::Agreed),
            };
            if is_closed || is_met(self.earlier.len() + at, ask) {
                continue;
            } else if is_recording[at] {
                let request = Request { commit: step.commit, ask: ask.clone(), certainty: Certainty::Doubtful };
                recordings.extend(has_drifted.then(|| Arc::new(request)));
            } else if !withdraws(&mut earlier, ask) {
                own.push(ask);
            }
        }
        if basis.is_some() {
            earlier.clear();
        }
        // The prompt was edited after its code was generated, although the code seems to meet all of it.
        if was_edited_since && own.is_empty() && self.is_generation && !step.has_trailer {
            own.extend(step.asks.last());
        }

        let least = match basis {
            Some(Basis::Agreed) if step.asks.len() > SHORT_EDIT_SENTENCES => Certainty::Sure,
            Some(Basis::Agreed) => Certainty::Likely,
            _ => Certainty::Doubtful,
        };
        // In a long co-edit, even a name that the code lacks is often another module's.
        let most = if least == Certainty::Sure { Certainty::Doubtful } else { Certainty::Sure };
        let is_catching_up = self.matching.is_met.contains(&true) || is_recording.contains(&true);
        own.retain(|ask| least < Certainty::Sure || ask.missing_name(step.source).is_some());
        let weighings = judge::weigh_all(&own, step.source);
        for (ask, weighing) in own.into_iter().zip(weighings).filter(|(_, weighing)| weighing.is_unmet >= least) {
            let may_record = self.ledger.open_edits().any(|edit| {
                edit.commit != step.commit && judge::may_record(ask, &edit.symbol, &edit.work, step.source)
            });
            let forbids_an_edit = self.ledger.open_edits().any(|edit| edit.is_forbidden_by(ask, &edit.symbol));
            let certainty = match () {
                () if forbids_an_edit => Certainty::Likely.min(most),
                () if may_record => Certainty::Doubtful,
                () => weighing.is_request.min(most),
            };
            earlier.push(Arc::new(Request { commit: step.commit, ask: ask.clone(), certainty }));
        }
        // The sentences around those that were met or recorded are explanation, unless they surely ask for more.
        if is_catching_up && basis.is_none() {
            let sentences = self.earlier.len() + step.asks.len();
            let least = if sentences > SHORT_EDIT_SENTENCES { Certainty::Sure } else { Certainty::Likely };
            let lacks_a_name =
                |request: &Request| self.changes.is_empty() && request.ask.missing_name(step.source).is_some();
            earlier.retain(|request| request.certainty >= least || has_drifted || lacks_a_name(request));
            for request in earlier.iter_mut().filter(|request| request.certainty < least) {
                Arc::make_mut(request).certainty = Certainty::Doubtful;
            }
        }
        earlier.append(&mut recordings);
        self.ledger.requests = earlier;
    }
}

/// Removes the open requests that an edit takes back: the last wording of a sentence and those that led up to it.
fn withdraws(open: &mut Vec<Arc<Request>>, ask: &Ask) -> bool {
    let (mut sentence, restored) = ask.edit.sentences;
    let mut undone = Vec::new();
    for (at, request) in open.iter().enumerate().rev() {
        let (from, to) = request.ask.edit.sentences;
        // Many sentences can have been removed, so a removal is known by what it removed.
        if to == sentence && (to != 0 || from == restored) {
            undone.push(at);
            if from == restored {
                undone.into_iter().for_each(|at| _ = open.remove(at));
                return true;
            }
            sentence = from;
        }
    }
    false
}
