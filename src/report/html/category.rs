//! What a unit is coloured, counted and filtered by: its status, unless `adopt` set that aside.

use std::collections::BTreeMap;

use maud::{Html, html};

use crate::report::sarif::meaning;
use crate::verdict::plan::{Level, Status, UnitPlan};

/// From the mildest to the worst.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Category {
    InSync,
    Adopted,
    Finding(Status),
}

impl Category {
    pub fn new(status: Status, adopted: Option<Status>) -> Self {
        match (status, adopted) {
            (_, Some(_)) => Self::Adopted,
            (Status::InSync, None) => Self::InSync,
            (status, None) => Self::Finding(status),
        }
    }

    pub fn of(unit: &UnitPlan) -> Self {
        Self::new(unit.status, unit.adopted)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::InSync => Status::InSync.name(),
            Self::Adopted => "adopted",
            Self::Finding(status) => status.name(),
        }
    }

    /// Its order as a number, for the script.
    pub fn rank(self) -> u8 {
        if let Self::Finding(status) = self { status as u8 } else { 0 }
    }

    pub fn is_at(self, level: Level) -> bool {
        matches!(self, Self::Finding(status) if status.level() == level)
    }

    pub fn badge(self) -> Html {
        let meaning = match self {
            Self::InSync => meaning(Status::InSync),
            Self::Adopted => "Its finding was set aside by pdd-hook adopt",
            Self::Finding(status) => meaning(status),
        };
        html! { span .badge .(self.name()) title=(meaning) { (self.name()) } }
    }
}

/// How often each category occurs.
pub fn tally(categories: impl Iterator<Item = Category>) -> BTreeMap<Category, usize> {
    let mut counts = BTreeMap::new();
    for category in categories {
        *counts.entry(category).or_default() += 1;
    }
    counts
}
