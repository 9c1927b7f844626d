//! The words for what a change waives and drops.

use crate::source::{MODULE, WHOLE_FILE};
use crate::text::count;
use crate::verdict::plan::{DropCause, Plan, WaiverKind};

pub fn symbol(symbol: &str) -> &str {
    match symbol {
        MODULE => "the top level",
        WHOLE_FILE => "the text",
        _ => symbol,
    }
}

pub fn means(kind: WaiverKind) -> &'static str {
    match kind {
        WaiverKind::Accept => "pdd-hook accept",
        WaiverKind::Trailer => "a PDD-Sync trailer",
    }
}

pub fn cause(cause: DropCause) -> &'static str {
    match cause {
        DropCause::Accepted => "waived",
        DropCause::Requested => "the prompt asks for that",
        DropCause::Reverted => "reverted",
        DropCause::Replaced => "replaced by another edit",
        DropCause::Undone => "made and dropped inside this change",
    }
}

/// "2 units waived, 1 hand edit dropped", or `None` if nothing is waived.
pub fn tally(plan: &Plan) -> Option<String> {
    let units = plan.units.iter().filter(|unit| !unit.waivers.is_empty()).count();
    let dropped = plan.units.iter().flat_map(|unit| &unit.dropped_edits);
    let losses = dropped.filter(|drop| drop.cause == DropCause::Accepted).count();
    let lost: usize = plan.units.iter().map(|unit| unit.lost_edits.len()).sum();
    match (units, losses + lost) {
        (0, _) => None,
        (_, 0) => Some(format!("{} waived", count(units, "unit"))),
        (_, edits) => Some(format!("{} waived, {} dropped", count(units, "unit"), count(edits, "hand edit"))),
    }
}
