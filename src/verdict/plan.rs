//! The plan: what every view renders and what `sync` runs. `docs/plan.schema.json` is generated from these types.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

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
    /// What differs from the base.
    pub changed: Vec<Part>,
    pub sync_point: Option<SyncPointView>,
    pub next_operation: Operation,
    pub follow_up_operations: Vec<Operation>,
    pub merge_strategy: Option<MergeStrategy>,
    pub preservation_notes: Vec<String>,
    /// Lines written by hand since the code was last generated.
    pub manual_edits: Vec<LineRange>,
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
    /// Included files that changed since the sync point.
    pub changed_includes: Vec<String>,
    /// Where to look first.
    pub location: LineRange,
    /// The prompts of the units that come before this one.
    pub depends_on: Vec<String>,
    /// A language model's opinion, or why there is none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub model_note: Option<String>,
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

/// Declares an enum of the public contract, whose names are the same in JSON and in text.
macro_rules! named {
    ($(#[$about:meta])* $type:ident { $($variant:ident = $name:literal),* $(,)? }) => {
        $(#[$about])*
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
        pub enum $type { $(#[serde(rename = $name)] $variant),* }

        impl $type {
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            pub fn name(self) -> &'static str {
                match self { $(Self::$variant => $name),* }
            }
        }

        impl std::fmt::Display for $type {
            fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                out.pad(self.name())
            }
        }
    };
}

named!(
    /// From the mildest to the worst.
    Status {
        InSync = "in_sync", CoEdited = "co_edited", ContextChanged = "context_changed", Unfinished = "unfinished",
        New = "new", Orphaned = "orphaned", PromptAhead = "prompt_ahead", CodeAhead = "code_ahead",
        Broken = "broken", Diverged = "diverged", Overwritten = "overwritten",
    }
);
named!(Level { Fine = "fine", Note = "note", Drift = "drift", Conflict = "conflict" });
named!(Origin { Introduced = "introduced", Inherited = "inherited", Fixed = "fixed" });
named!(Part { Prompt = "prompt", Code = "code", Example = "example", Test = "test", Include = "include", Fingerprint = "fingerprint" });
named!(Operation {
    Nothing = "nothing", AutoDeps = "auto-deps", Generate = "generate", Example = "example", Crash = "crash", Verify = "verify",
    Test = "test", Fix = "fix", Update = "update", ManualMerge = "fail_and_request_manual_merge",
});
named!(MergeStrategy { PreserveManualFixes = "preserve_manual_fixes" });
named!(Method { Heuristic = "heuristic", Model = "llm_analysis" });
named!(SyncKind { Fingerprint = "fingerprint", Commit = "commit", Timestamp = "timestamp" });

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
pub struct LostEdit {
    /// The commit that made the edit.
    pub commit: Option<CommitView>,
    pub lines: Vec<String>,
    /// The edit removed these lines, and they are back.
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

impl Status {
    pub fn level(self) -> Level {
        match self {
            Self::InSync => Level::Fine,
            Self::CoEdited | Self::ContextChanged | Self::Unfinished => Level::Note,
            Self::New | Self::Orphaned | Self::PromptAhead | Self::CodeAhead => Level::Drift,
            Self::Broken | Self::Diverged | Self::Overwritten => Level::Conflict,
        }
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
        unit.status.level() >= least && (self.counts_inherited || unit.origin == Origin::Introduced)
    }
}

impl UnitPlan {
    /// Whether a plain `sync` takes it.
    pub fn needs_work(&self) -> bool {
        self.status.level() >= Level::Drift || self.status == Status::Unfinished
    }

    /// Whether only a person can mend it.
    pub fn needs_a_person(&self) -> bool {
        self.needs_work() && matches!(self.next_operation, Operation::Nothing | Operation::ManualMerge)
    }
}

impl Plan {
    pub fn fails(&self, gate: Gate) -> bool {
        self.units.iter().any(|unit| gate.fails(unit))
    }
}
