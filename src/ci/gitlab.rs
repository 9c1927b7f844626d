//! What a GitLab pipeline asks to have compared.

use super::service::{Target, commit_id};
use crate::environment::variable;
use crate::error::{Error, Result};
use crate::id::Id;

/// `GITLAB_CI` does not tell, as gitlab-ci-local sets it to false.
pub fn is_running() -> bool {
    variable("CI_PIPELINE_SOURCE").is_some()
}

fn commit(name: &str) -> Option<String> {
    commit_id(&variable(name)?).map(|id| id.to_string())
}

/// What to compare, and why.
pub fn target(head: Id) -> Result<(Target, &'static str)> {
    let change = |base: String| Target::Change { bases: vec![base], head, is_optional: false };
    // A child pipeline has another source, but inherits these two.
    if let Some(base) = commit("CI_MERGE_REQUEST_TARGET_BRANCH_SHA") {
        return Ok((change(base), "the merge request was merged into it for this pipeline"));
    }
    if let Some(base) = commit("CI_MERGE_REQUEST_DIFF_BASE_SHA") {
        return Ok((change(base), "the merge request branched there"));
    }
    match variable("CI_PIPELINE_SOURCE").as_deref() {
        Some("merge_request_event") => Err(Error::new("the pipeline has no CI_MERGE_REQUEST_DIFF_BASE_SHA")
            .help("name the base with `pdd-hook check --base REV`")),
        Some("push") => Ok(push(head)),
        _ => Ok((Target::Everything, "this pipeline has no base")),
    }
}

/// Nothing marks a forced push, but the tip before it may be gone. The default branch then stands in.
fn push(head: Id) -> (Target, &'static str) {
    let before = commit("CI_COMMIT_BEFORE_SHA");
    let default =
        variable("CI_DEFAULT_BRANCH").filter(|default| variable("CI_COMMIT_BRANCH").as_ref() != Some(default));
    let why = match (&before, &default) {
        (None, None) => return (Target::Everything, "the push is new, so it has no base"),
        (None, Some(_)) => "the push is new, and left the default branch there",
        (Some(_), _) => "the pushed commits start there",
    };
    (Target::Change { bases: before.into_iter().chain(default).collect(), head, is_optional: true }, why)
}
