//! What an agent sends to a hook, and the reply that it understands.

use std::path::PathBuf;

use serde_json::{Value, json};

use super::agents::{Agent, Moment};
use crate::environment;
use crate::error::{Error, Result};

pub struct Event {
    agent: Agent,
    moment: Moment,
    fields: Value,
    pub session: String,
}

impl Event {
    pub fn parse(agent: Agent, moment: Moment, input: &[u8]) -> Result<Self> {
        let fields: Value = serde_json::from_str(&crate::text::decode(input))
            .map_err(|error| Error::from(error).about("the event on standard input is not JSON"))?;
        let session = ["conversation_id", "session_id", "sessionId"].iter().find_map(|key| fields[key].as_str());
        let session = session.ok_or_else(|| Error::new("the event on standard input names no session"))?.to_owned();
        Ok(Self { agent, moment, fields, session })
    }

    /// Where the agent works, which need not be where it runs its hooks.
    pub fn folder(&self) -> Option<PathBuf> {
        let named = [&self.fields["cwd"], &self.fields["workspace_roots"][0]];
        named.into_iter().filter_map(Value::as_str).map(PathBuf::from).find(|folder| folder.is_dir())
    }

    /// The arguments of the tool that ran, as text to search.
    pub fn tool_input(&self) -> String {
        format!("{} {}", self.fields["tool_input"], self.fields["toolArgs"])
    }

    /// The one file that the tool wrote. `None` if it runs commands, or may have written several.
    pub fn edited_file(&self) -> Option<PathBuf> {
        let input =
            [&self.fields["tool_input"], &self.fields["toolArgs"]].into_iter().find(|input| input.is_object())?;
        let file = ["file_path", "path"].iter().find_map(|key| input[key].as_str())?;
        let file = self.folder().unwrap_or_default().join(file);
        (input["command"].is_null() && file.is_file()).then_some(file)
    }

    /// False if a hook has sent the agent back already, or it stops because it failed or was interrupted.
    pub fn may_refuse_stop(&self) -> bool {
        let is_sent_back = self.fields["stop_hook_active"] == true
            || self.fields["loop_count"].as_u64().is_some_and(|count| count > 0);
        !is_sent_back && self.fields["status"].as_str().is_none_or(|status| status == "completed")
    }

    /// The reply that puts `message` before the model.
    pub fn reply(&self, message: &str) -> Value {
        match (self.agent, self.moment) {
            (Agent::Cursor, Moment::Stop) => json!({"followup_message": message}),
            (_, Moment::Stop) => json!({"decision": "block", "reason": message}),
            (Agent::Cursor, _) => json!({"additional_context": message}),
            (Agent::Copilot, _) => json!({"additionalContext": message}),
            (agent, moment) => {
                let event = self.fields["hook_event_name"].as_str().unwrap_or(agent.events()[moment as usize]);
                let mut reply = json!({"hookSpecificOutput": {"hookEventName": event, "additionalContext": message}});
                // Copilot runs Claude's hooks too, but reads only its own reply.
                if agent == Agent::Claude && environment::flag("COPILOT_CLI") {
                    reply["additionalContext"] = message.into();
                }
                reply
            }
        }
    }
}
