//! The findings that `adopt` set aside.

use super::{BOLD, DIM, Listing};
use crate::engine::baseline;
use crate::text::{count, printable};
use crate::verdict::plan::{Plan, Status};

/// "2 diverged, 5 code_ahead", worst first.
pub fn by_status(statuses: &[Status]) -> String {
    let mut parts = Vec::new();
    for status in Status::ALL.iter().rev() {
        let units = statuses.iter().filter(|other| *other == status).count();
        parts.extend((units > 0).then(|| format!("{units} {status}")));
    }
    parts.join(", ")
}

/// Empty if no unit is adopted.
pub fn paragraph(plan: &Plan, listing: Listing) -> String {
    let adopted: Vec<_> = plan.units.iter().filter_map(|unit| Some((unit.adopted?, &unit.prompt))).collect();
    if adopted.is_empty() {
        return String::new();
    }
    let statuses: Vec<Status> = adopted.iter().map(|(status, _)| *status).collect();
    let mut out = format!("\n{BOLD}adopted{BOLD:#} {}: {}\n", count(adopted.len(), "unit"), by_status(&statuses));
    for (status, prompt) in adopted.iter().filter(|_| listing == Listing::All) {
        out += &format!("  - {} ({status})\n", printable(prompt));
    }
    out + &format!("  {DIM}to work on one, delete its line from {}{DIM:#}\n", baseline::FILE)
}
