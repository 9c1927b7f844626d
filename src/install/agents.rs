//! The coding agents: where each keeps its hooks, and what it calls its events.

use serde_json::{Value, json};

/// Every hook command of ours starts so.
pub(super) const COMMAND: &str = "pdd-hook agent ";
const TIMEOUT_SECONDS: u32 = 30;

#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Agent {
    Claude,
    Codex,
    Gemini,
    Copilot,
    Cursor,
}

/// The moments of a turn at which an agent calls us.
#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Moment {
    /// The user has sent a message
    Start,
    /// A tool has run
    Edit,
    /// The agent is about to stop
    Stop,
}

impl Moment {
    pub const ALL: [Self; 3] = [Self::Start, Self::Edit, Self::Stop];
}

fn argument(value: &impl clap::ValueEnum) -> String {
    value.to_possible_value().map(|value| value.get_name().to_owned()).unwrap_or_default()
}

impl Agent {
    pub const ALL: [Self; 5] = [Self::Claude, Self::Codex, Self::Gemini, Self::Copilot, Self::Cursor];

    /// As `--agent` takes it.
    pub fn name(self) -> String {
        argument(&self)
    }

    /// From the repository's root.
    pub fn file(self) -> &'static str {
        match self {
            Self::Claude => ".claude/settings.json",
            Self::Codex => ".codex/hooks.json",
            Self::Gemini => ".gemini/settings.json",
            Self::Copilot => ".github/hooks/pdd-hook.json",
            Self::Cursor => ".cursor/hooks.json",
        }
    }

    /// Whether its file must say `"version": 1`.
    pub(super) fn has_version(self) -> bool {
        matches!(self, Self::Copilot | Self::Cursor)
    }

    /// Its names for the moments, in their order.
    pub(super) fn events(self) -> [&'static str; 3] {
        match self {
            Self::Claude | Self::Codex => ["UserPromptSubmit", "PostToolUse", "Stop"],
            Self::Gemini => ["BeforeAgent", "AfterTool", "AfterAgent"],
            Self::Copilot => ["userPromptSubmitted", "postToolUse", "agentStop"],
            Self::Cursor => ["beforeSubmitPrompt", "postToolUse", "stop"],
        }
    }

    /// The tools that can write a file.
    fn tools(self) -> &'static str {
        match self {
            Self::Claude => "Edit|Write|Bash",
            Self::Codex => "apply_patch|Bash",
            Self::Gemini => "replace|write_file|run_shell_command",
            Self::Copilot => "edit|create|apply_patch|bash",
            Self::Cursor => "Write|Shell",
        }
    }

    /// Each event that we listen to, with the entry for its list of hooks.
    pub(super) fn entries(self) -> Vec<(&'static str, Value)> {
        let mut entries = Vec::new();
        for (event, moment) in self.events().into_iter().zip(Moment::ALL) {
            entries.push((event, self.entry(moment)));
        }
        // A shell command that fails may have written a file first.
        if self == Self::Claude {
            entries.push(("PostToolUseFailure", self.entry(Moment::Edit)));
        }
        entries
    }

    fn entry(self, moment: Moment) -> Value {
        // Some agents take the status of a missing program for a refusal, and try again without end.
        let command = format!("{COMMAND}{} {} || exit 0", self.name(), argument(&moment));
        let hook = match self {
            Self::Claude | Self::Codex => {
                json!({"hooks": [{"type": "command", "command": command, "timeout": TIMEOUT_SECONDS}]})
            }
            Self::Gemini => {
                json!({"hooks": [{"type": "command", "command": command, "timeout": TIMEOUT_SECONDS * 1000}]})
            }
            Self::Copilot => json!({"type": "command", "command": command, "timeoutSec": TIMEOUT_SECONDS}),
            Self::Cursor => json!({"command": command, "timeout": TIMEOUT_SECONDS}),
        };
        let mut entry = serde_json::Map::new();
        if moment == Moment::Edit {
            entry.insert("matcher".to_owned(), self.tools().into());
        }
        entry.extend(hook.as_object().cloned().unwrap_or_default());
        entry.into()
    }
}
