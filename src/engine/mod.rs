//! The one entry point: a question in, a verdict for each unit out. It walks history and owns the cache.

mod assess;
mod assessment;
pub mod baseline;
mod comparison;
mod condition;
mod explanation;
pub mod fingerprint_merge;
mod includes;
mod inference;
mod lapses;
mod locations;
mod moves;
mod report;
mod select;
mod stamps;
mod steps;
mod timeline;
mod undated;
mod undoing;
mod unfinished;
mod unit_files;
mod versions;
mod walk;
mod warning;
mod watch;

pub use assessment::{Assessment, Detail, Shortfall};
pub use comparison::{Comparison, Head, View};
pub use explanation::Explanation;
pub use inference::confirm;
pub use lapses::{LapseKind, UnitLapses};
pub use report::{Question, Report, Sample, Survey, SurveyedEdit, answer};
pub use select::{Scope, find_unit};
pub use unit_files::UnitFiles;
pub use versions::Versions;
pub use warning::Warning;
pub use watch::Watch;
