//! What a GitHub event asks to have compared.

use serde_json::Value;

use super::service::{Target, commit_id};
use crate::environment::variable;
use crate::error::{Error, Result};
use crate::git::Commit;
use crate::id::Id;
use crate::{files, text};

pub struct Event {
    name: String,
    payload: Value,
}

impl Event {
    pub fn from_environment() -> Result<Self> {
        let name = variable("GITHUB_EVENT_NAME").ok_or_else(|| {
            Error::new("GITHUB_EVENT_NAME is not set").help("outside GitHub Actions, use `pdd-hook check --base REV`")
        })?;
        let read = |file: String| {
            let content =
                files::read(file.as_ref())?.ok_or_else(|| Error::new("the event file is missing").about(&file))?;
            serde_json::from_str(&text::decode(&content)).map_err(|error| Error::from(error).about(&file))
        };
        Ok(Self { name, payload: variable("GITHUB_EVENT_PATH").map(read).transpose()?.unwrap_or_default() })
    }

    fn text(&self, pointer: &str) -> Option<String> {
        self.payload.pointer(pointer)?.as_str().map(str::to_owned)
    }

    fn commit(&self, pointer: &str) -> Option<Id> {
        commit_id(&self.text(pointer)?)
    }

    pub fn pull_request_number(&self) -> Option<u64> {
        self.payload["pull_request"]["number"].as_u64().or(self.payload["number"].as_u64())
    }

    /// What to compare, and why.
    pub(super) fn target(&self, checked_out: &Commit, explicit_base: Option<String>) -> Result<(Target, &'static str)> {
        let change = |bases: Vec<String>, head: Id| Target::Change { bases, head, is_optional: false };
        if let Some(base) = explicit_base {
            return Ok((change(vec![base], checked_out.id), "the `base` input names it"));
        }
        let missing = |field: &str| Error::new(format!("the {} event has no {field}", self.name));
        Ok(match self.name.as_str() {
            "pull_request" | "pull_request_target" => {
                let tip = self.commit("/pull_request/head/sha");
                match [&checked_out.parents[..], &checked_out.cut_parents].concat()[..] {
                    [first, second] if Some(second) == tip => (
                        change(vec![first.to_string()], checked_out.id),
                        "it is the first parent of the pull request's merge commit",
                    ),
                    _ => {
                        // Under pull_request_target the checkout is the base. Reading the pull request's commits runs none of them.
                        let is_the_base = self.name != "pull_request"
                            || self.commit("/pull_request/base/sha") == Some(checked_out.id);
                        let head =
                            if is_the_base { tip.ok_or_else(|| missing("head commit"))? } else { checked_out.id };
                        let bases: Vec<_> = self
                            .text("/pull_request/base/ref")
                            .into_iter()
                            .chain(self.text("/pull_request/base/sha"))
                            .collect();
                        (
                            change(Some(bases).filter(|bases| !bases.is_empty()).ok_or_else(|| missing("base"))?, head),
                            "the pull request branched there",
                        )
                    }
                }
            }
            "merge_group" => {
                let base = self.commit("/merge_group/base_sha").ok_or_else(|| missing("base_sha"))?;
                (
                    change(vec![base.to_string()], self.commit("/merge_group/head_sha").unwrap_or(checked_out.id)),
                    "the merge group starts there",
                )
            }
            "push" if self.payload["deleted"] == true => (Target::Nothing, "the push deleted a branch"),
            "push" => {
                let is_another_branch = |default: &String| self.text("/ref") != Some(format!("refs/heads/{default}"));
                match (
                    self.commit("/before").filter(|_| self.payload["forced"] != true),
                    self.text("/repository/default_branch").filter(is_another_branch),
                ) {
                    (Some(before), _) => {
                        (change(vec![before.to_string()], checked_out.id), "it was the tip before the push")
                    }
                    (None, Some(default)) => (
                        Target::Change { bases: vec![default], head: checked_out.id, is_optional: true },
                        "the push is new or forced, and left the default branch there",
                    ),
                    (None, None) => (Target::Everything, "the push is new or forced, so it has no base"),
                }
            }
            _ => (Target::Everything, "this event has no base"),
        })
    }
}
