//! The names of the public contract.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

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
named!(EditFate { Open = "open", Waived = "waived", Recorded = "recorded" });

impl Operation {
    /// Whether `sync` has nothing to run for a unit that needs work.
    pub fn needs_a_person(self) -> bool {
        matches!(self, Self::Nothing | Self::ManualMerge)
    }
}

impl Status {
    /// Whether a plain `sync` takes it.
    pub fn needs_work(self) -> bool {
        self.level() >= Level::Drift || self == Self::Unfinished
    }

    pub fn level(self) -> Level {
        match self {
            Self::InSync => Level::Fine,
            Self::CoEdited | Self::ContextChanged | Self::Unfinished => Level::Note,
            Self::New | Self::Orphaned | Self::PromptAhead | Self::CodeAhead => Level::Drift,
            Self::Broken | Self::Diverged | Self::Overwritten => Level::Conflict,
        }
    }
}
