//! Our entries in an agent's project file. Every other byte of the file stays as it is.

use std::path::PathBuf;

use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstArray, CstInputValue, CstNode, CstObject, CstRootNode};
use serde_json::Value;

use super::agents::{Agent, COMMAND};
use crate::error::{Error, Result};
use crate::git::Repo;
use crate::{files, text};

pub struct AgentSettings {
    agent: Agent,
    path: PathBuf,
    is_link: bool,
    has_bom: bool,
    /// The file as it was read, without a byte order mark.
    original: String,
    document: CstRootNode,
}

/// How much of our hooks a file holds.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Wiring {
    Absent,
    Incomplete,
    /// They are there, but the file turns all hooks off.
    Disabled,
    Complete,
}

impl AgentSettings {
    pub fn read(repo: &Repo, agent: Agent) -> Result<Self> {
        let file = agent.file();
        let path = files::inside(&repo.root, file)?;
        let is_link = path.is_symlink();
        // Writing to the target leaves a symlink in place.
        let path = dunce::canonicalize(&path).unwrap_or(path);
        let bytes = files::read(&path).map_err(|error| error.about(file))?.unwrap_or_default();
        let content = bytes.strip_prefix(text::BOM).unwrap_or(&bytes);
        let original = std::str::from_utf8(content).map_err(|_| refusal(file, "it is not UTF-8"))?.to_owned();
        let options = ParseOptions {
            allow_loose_object_property_names: false,
            allow_missing_commas: false,
            allow_single_quoted_strings: false,
            ..ParseOptions::default()
        };
        let document = CstRootNode::parse(&original, &options).map_err(|error| {
            refusal(file, &format!("it is not JSON: {}", error.kind())).at_line(file, &original, error.line_display())
        })?;
        Ok(Self { agent, path, is_link, has_bom: content.len() < bytes.len(), original, document })
    }

    fn hooks(&self) -> Option<CstObject> {
        self.document.object_value()?.object_value("hooks")
    }

    fn listens_to(&self, event: &str) -> bool {
        self.hooks().and_then(|hooks| hooks.array_value(event)).is_some_and(|list| !our_hooks(&list).is_empty())
    }

    pub fn wiring(&self) -> Wiring {
        let present: Vec<bool> = self.agent.entries().iter().map(|(event, _)| self.listens_to(event)).collect();
        let settings = self.document.to_serde_value().unwrap_or_default();
        if !present.contains(&true) {
            Wiring::Absent
        } else if present.contains(&false) {
            Wiring::Incomplete
        } else if settings["disableAllHooks"] == true {
            Wiring::Disabled
        } else {
            Wiring::Complete
        }
    }

    /// Adds the entries that are missing, and leaves those that the team has adjusted. Tells whether it added any.
    pub fn install(self) -> Result<bool> {
        let wrong = |what: &str| refusal(self.agent.file(), what);
        let top = self.document.object_value_or_create().ok_or_else(|| wrong("it is not a JSON object"))?;
        if self.agent.has_version() && top.get("version").is_none() {
            top.insert(0, "version", 1_u32.into());
        }
        let hooks = top.object_value_or_create("hooks").ok_or_else(|| wrong("`hooks` is not an object"))?;
        for (event, entry) in self.agent.entries().into_iter().filter(|(event, _)| !self.listens_to(event)) {
            let list = hooks.array_value_or_create(event);
            list.ok_or_else(|| wrong(&format!("`hooks.{event}` is not a list")))?.append(input(entry));
        }
        self.save()
    }

    /// Removes our entries, and whatever held nothing else. Tells whether there were any.
    pub fn uninstall(self) -> Result<bool> {
        let Some(hooks) = self.hooks() else { return Ok(false) };
        for list in hooks.properties().iter().filter_map(|event| event.array_value()) {
            our_hooks(&list).into_iter().for_each(remove_with_empty_holders);
        }
        let rest: String = self.document.to_string().split_whitespace().collect();
        let is_empty = rest == "{}" || self.agent.has_version() && rest == r#"{"version":1}"#;
        if is_empty && !self.is_link {
            files::remove(&self.path)?;
            return Ok(true);
        }
        self.save()
    }

    fn save(&self) -> Result<bool> {
        let content = self.document.to_string();
        if content == self.original {
            return Ok(false);
        }
        let bom = if self.has_bom { text::BOM } else { b"" };
        files::write(&self.path, &[bom, content.as_bytes()].concat())?;
        Ok(true)
    }
}

fn refusal(file: &str, cause: &str) -> Error {
    Error::new(cause).about(file).help("the file is unchanged; correct it, then run the command again")
}

/// The hooks in an event's list, or in the groups there, that run us.
fn our_hooks(list: &CstArray) -> Vec<CstObject> {
    let mut found = Vec::new();
    for entry in list.elements().iter().filter_map(CstNode::as_object) {
        let command = entry.get("command").and_then(|command| command.value()?.to_serde_value());
        if command.as_ref().and_then(Value::as_str).is_some_and(|command| command.contains(COMMAND)) {
            found.push(entry);
        } else if let Some(group) = entry.array_value("hooks") {
            found.extend(our_hooks(&group));
        }
    }
    found
}

/// Removes a hook, or else the outermost list, group or key that exists only to hold it.
fn remove_with_empty_holders(hook: CstObject) {
    let mut outermost = CstNode::from(hook.clone());
    for holder in hook.ancestors() {
        let children = holder.children();
        let is_top = holder.parent().is_none_or(|parent| parent.is_root());
        let is_group = holder.is_object() && holder.parent().is_some_and(|parent| parent.is_array());
        let holds_others = !holder.is_object_prop() && holder.children_exclude_trivia_and_tokens().len() > 1;
        if is_top || holds_others && !is_group || children.iter().any(CstNode::is_comment) {
            break;
        }
        outermost = holder.into();
    }
    outermost.remove();
}

fn input(value: Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(flag) => CstInputValue::Bool(flag),
        Value::Number(number) => CstInputValue::Number(number.to_string()),
        Value::String(text) => CstInputValue::String(text),
        Value::Array(items) => CstInputValue::Array(items.into_iter().map(input).collect()),
        Value::Object(fields) => {
            CstInputValue::Object(fields.into_iter().map(|(name, value)| (name, input(value))).collect())
        }
    }
}
