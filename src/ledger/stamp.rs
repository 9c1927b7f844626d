//! What a fingerprint that came with a step says about it.

use crate::project::sync_record::SyncRecord;

#[derive(Debug, Clone)]
pub enum Stamp {
    /// Written by `accept`, and it matches both files.
    Accepted { is_ignored: bool },
    /// No fingerprint, but the baseline of `adopt`, lists both files.
    Adopted,
    /// It matches both files.
    Matches { writer: Writer, is_ignored: bool },
    /// It is new, and matches the prompt and some code that git never had.
    CodeEditedSince { writer: Writer },
    /// It is new, and matches the code and some prompt that git never had.
    PromptEditedSince { writer: Writer },
    /// It is new and `sync` wrote it, so its record tells which of the step's edits came afterwards.
    EditedSinceSync(SyncRecord),
}

/// Who wrote a fingerprint.
#[derive(Debug, Clone)]
pub enum Writer {
    /// An earlier step has it too, so it tells nothing of how this step came about.
    Earlier,
    Generate,
    Update,
    /// `test`, `fix`, `verify` or `crash`: the end of a sync, or a run over whatever code was there.
    Check {
        has_new_context: bool,
    },
    /// `example` or `auto-deps`, which leave the code alone.
    Passive {
        is_new: bool,
    },
    Sync(SyncRecord),
}

impl Stamp {
    pub(super) fn writer(&self) -> Option<&Writer> {
        match self {
            Self::Matches { writer, .. } | Self::CodeEditedSince { writer } | Self::PromptEditedSince { writer } => {
                Some(writer)
            }
            Self::Accepted { .. } | Self::Adopted | Self::EditedSinceSync(_) => None,
        }
    }

    pub(super) fn sync_record(&self) -> Option<&SyncRecord> {
        match (self, self.writer()) {
            (Self::EditedSinceSync(record), _) | (_, Some(Writer::Sync(record))) => Some(record),
            _ => None,
        }
    }
}
