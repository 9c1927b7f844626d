//! The plan: what every view renders. `docs/plan.schema.json` is generated from these types.

use schemars::JsonSchema;
use serde::Serialize;

pub use super::names::{EditFate, Level, MergeStrategy, Method, Operation, Origin, Part, Status, SyncKind};
use crate::project::settings::FailOn;

/// Which units need which operation.
#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Plan {
    /// The version of this format.
    pub version: u32,
    /// The commit that the change is compared with.
    pub base: Option<String>,
    /// In dependency order.
    pub units: Vec<UnitPlan>,
    /// What could not be checked, or was checked on weaker evidence.
    pub warnings: Vec<String>,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct UnitPlan {
    pub prompt: String,
    pub basename: String,
    pub language: String,
    pub paths: Paths,
    pub status: Status,
    pub origin: Origin,
    /// The status that `adopt` set aside, while the unit has nothing newer to report. Such a unit fails no gate.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub adopted: Option<Status>,
    /// What differs from the base.
    pub changed: Vec<Part>,
    pub sync_point: Option<SyncPointView>,
    pub next_operation: Operation,
    pub follow_up_operations: Vec<Operation>,
    pub merge_strategy: Option<MergeStrategy>,
    pub preservation_notes: Vec<String>,
    /// The hand edits that `sync` keeps, oldest first.
    pub manual_edits: Vec<ManualEdit>,
    pub reason: String,
    pub analysis_method: Method,
    pub confidence: f64,
    /// Clears the finding, when run from the repository's root.
    pub command: Option<String>,
    /// Other things that the user can or should do.
    pub advice: Vec<String>,
    /// The newest commits whose edits the other file has not caught up with.
    pub open_edits: Vec<OpenEdit>,
    /// Hand edits that this change wipes out.
    pub lost_edits: Vec<LostEdit>,
    /// The other unrecorded hand edits that this change takes out of the code. They fail no gate.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub dropped_edits: Vec<DroppedEdit>,
    /// Each time that this change accepts the unit, oldest first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub waivers: Vec<Waiver>,
    /// Included files that changed since the sync point.
    pub changed_includes: Vec<String>,
    /// Where to look first.
    pub location: LineRange,
    /// The prompts of the units that come before this one.
    pub depends_on: Vec<String>,
    /// A language model's opinion, or why there is none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub model_note: Option<String>,
    /// What it has in common with other units that have its status, if anything.
    #[serde(skip)]
    pub shared_cause: Option<String>,
}

/// From the repository's root. A file is listed where it belongs, whether or not it exists.
#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Paths {
    pub code: String,
    pub example: String,
    pub tests: Vec<String>,
    /// The code was found by its name, not where the configuration puts it.
    pub inferred: bool,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct SyncPointView {
    pub kind: SyncKind,
    /// Null if it is not committed.
    pub commit: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
pub struct LineRange {
    pub path: String,
    pub start_line: u32,
    pub end_line: u32,
}

/// A change to one symbol that was not generated and met no request.
#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct ManualEdit {
    #[serde(flatten)]
    pub lines: LineRange,
    pub symbol: String,
    /// The full id of the commit that made it; null if it is not committed.
    pub commit: Option<String>,
    pub fate: EditFate,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct CommitView {
    pub id: String,
    pub author: String,
    pub subject: String,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct OpenEdit {
    pub file: Part,
    /// Null if it is not committed.
    pub commit: Option<CommitView>,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct EditLines {
    /// The commit that made the edit.
    pub commit: Option<CommitView>,
    pub symbol: String,
    pub lines: Vec<String>,
    /// The edit removed these lines. If it is lost or dropped, they are back.
    pub was_removal: bool,
}

pub type LostEdit = EditLines;

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct DroppedEdit {
    #[serde(flatten)]
    pub edit: EditLines,
    pub cause: DropCause,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum DropCause {
    /// A waiver covers its loss.
    Accepted,
    /// The prompt asks for that.
    Requested,
    /// A commit did nothing but take edits back.
    Reverted,
    /// Another edit took its place.
    Replaced,
    /// The change makes it and drops it again.
    Undone,
}

/// Someone's word that prompt and code agree, and what would be open without it.
#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Waiver {
    pub kind: WaiverKind,
    /// Null if it is not committed.
    pub commit: Option<CommitView>,
    /// The reason given to `accept`, or the subject of the commit with the trailer.
    pub reason: String,
    /// What the prompt asks for and the code has not met.
    pub requests: Vec<WaivedRequest>,
    /// The hand edits that the prompt does not record.
    pub edits: Vec<EditLines>,
    /// An included file changed too.
    pub covers_includes: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum WaiverKind {
    Accept,
    Trailer,
}

#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
pub struct WaivedRequest {
    /// Its line in the prompt, or the words of a sentence that was removed.
    pub text: String,
    pub was_removal: bool,
}

impl std::fmt::Display for CommitView {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "{:.9} ({}: {})", self.id, self.author, self.subject)
    }
}

impl std::fmt::Display for LineRange {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "{}:{}", self.path, self.start_line)?;
        if self.end_line > self.start_line { write!(out, "-{}", self.end_line) } else { Ok(()) }
    }
}

/// Which findings fail a run.
#[derive(Debug, Clone, Copy)]
pub struct Gate {
    pub level: FailOn,
    pub counts_inherited: bool,
}

impl Gate {
    pub fn fails(self, unit: &UnitPlan) -> bool {
        let least = match self.level {
            FailOn::Never => return false,
            FailOn::Conflict => Level::Conflict,
            FailOn::Drift => Level::Drift,
        };
        let counts = unit.origin == Origin::Introduced || self.counts_inherited && unit.adopted.is_none();
        unit.status.level() >= least && counts
    }
}

impl UnitPlan {
    /// Whether a plain `sync` can work on it.
    pub fn can_be_synced(&self) -> bool {
        self.status.needs_work() && !self.next_operation.needs_a_person()
    }
}

impl Plan {
    pub fn fails(&self, gate: Gate) -> bool {
        self.units.iter().any(|unit| gate.fails(unit))
    }
}
