//! One fingerprint for a unit that two lines of history have both accepted or synced.
//!
//! History keeps both waivers through a merge commit. A rebase or a squash leaves only the fingerprint to tell of
//! them, so it is taken anew for the merged files, unless that would waive something that neither side did.

use rustc_hash::FxHashSet;
use serde_json::{Value, json};

use super::assessment::Detail;
use super::comparison::{Comparison, Head};
use super::report::{Question, answer};
use super::select::Scope;
use crate::cache::digest;
use crate::error::Result;
use crate::git::Repo;
use crate::id::Id;
use crate::project::fingerprint::{self, Fingerprint};
use crate::project::{Layout, Unit};

/// The commit that git is bringing into HEAD.
#[derive(Clone, Copy)]
pub enum Incoming {
    Merged(Id),
    /// By a rebase or a cherry-pick.
    Replayed(Id),
}

/// The two versions of the file.
pub struct Records {
    pub ours: Value,
    pub theirs: Value,
}

/// What one commit holds of the unit.
#[derive(Default)]
struct State {
    /// The open edits and requests, by content.
    open: FxHashSet<[u8; 16]>,
    record: Option<Value>,
    /// Whether the fingerprint matches prompt and code.
    is_current: bool,
}

/// The fingerprint for the merged files. `None` if it cannot vouch for them.
pub fn retake(repo: &Repo, file: &str, records: &Records, incoming: Incoming) -> Result<Option<Value>> {
    let Some(head) = repo.head()? else { return Ok(None) };
    let (other, fork) = match incoming {
        Incoming::Merged(other) => (other, repo.fork(head, other)?.merge_base),
        Incoming::Replayed(other) => (other, repo.commit(other)?.parents.first().copied()),
    };
    let layout = Layout::of_commit(repo.snapshot(repo.commit(head)?.tree))?;
    let owners: Vec<&Unit> =
        layout.units.iter().filter(|unit| unit.fingerprints.iter().any(|own| own == file)).collect();
    let (&[unit], Some(fork)) = (&owners[..], fork) else { return Ok(None) };
    let (base, ours, theirs) =
        (state(repo, fork, unit, file)?, state(repo, head, unit, file)?, state(repo, other, unit, file)?);

    // Git also calls a driver for merges of its own making, such as that of several merge bases.
    let is_this_merge = ours.record.as_ref() == Some(&records.ours) && theirs.record.as_ref() == Some(&records.theirs);
    let is_all_closed =
        ours.open.is_disjoint(&theirs.open) && ours.open.union(&theirs.open).all(|open| base.open.contains(open));
    let is_replay = matches!(incoming, Incoming::Replayed(_));
    if !is_this_merge || !is_all_closed || is_replay && !theirs.is_current {
        return Ok(None);
    }
    let merged = repo.merge_in_memory(fork, head, other)?;
    let files = repo.snapshot(merged.tree);
    let is_conflicted = merged.conflicted.iter().any(|file| [&unit.prompt, &unit.code.path].contains(&file));
    let Some(code) = files.read(&unit.code.path)?.filter(|_| !is_conflicted) else { return Ok(None) };

    let mut record = records.theirs.clone();
    let (prompt_hash, include_deps) = fingerprint::prompt_hashes(files, unit)?;
    record["prompt_hash"] = prompt_hash.into();
    record["include_deps"] = json!(include_deps);
    record["code_hash"] = fingerprint::sha256(&code).into();
    for key in ["example_hash", "test_hash", "test_files"] {
        if base.record.as_ref().is_some_and(|base| base[key] == records.theirs[key]) {
            record[key] = records.ours[key].clone();
        }
    }
    // A replayed commit still does what its own record says. A merge is neither side's generation.
    if !is_replay {
        record["command"] = "update".into();
        record["pdd_hook"] = joint_annotation(records, ours.is_current && theirs.is_current);
    }
    Ok(Some(record))
}

/// An acceptance also excuses the loss of hand edits. So one side's must not come to cover the other side's work.
fn joint_annotation(records: &Records, are_current: bool) -> Value {
    let accepted = [&records.ours, &records.theirs].map(|record| record["pdd_hook"]["accepted"].as_str());
    let mut reasons: Vec<&str> = accepted.into_iter().flatten().collect();
    let is_acceptance = are_current && reasons.len() == accepted.len();
    reasons.dedup();
    let mut annotation = json!({"holds_hand_edits": true, "is_merged": true});
    if !reasons.is_empty() {
        annotation[if is_acceptance { "accepted" } else { "accepted_in_part" }] = reasons.join("; ").into();
    }
    annotation
}

fn state(repo: &Repo, commit: Id, unit: &Unit, file: &str) -> Result<State> {
    let comparison = Comparison::new(repo, Head::Range { base: Some(commit), head: commit, is_branch: false })?;
    let question = Question { scope: Scope::Prompt(&unit.prompt), detail: Detail::Findings, model: None };
    let mut state = State::default();
    for assessment in answer(&comparison, question)?.units {
        let ledger = &assessment.facts.head.ledger;
        for edit in ledger.open_edits() {
            for place in &edit.places {
                state.open.insert(digest(&(&edit.symbol, &place.standing, Vec::from_iter(place.replaced()))));
            }
        }
        state.open.extend(ledger.requests.iter().map(|request| digest(&request.ask.edit.sentences)));
    }
    let files = comparison.head.files;
    let Some(id) = files.file(file)? else { return Ok(state) };
    if let Some((stamp, code)) = fingerprint::parse::<Fingerprint>(repo, id).zip(files.file(&unit.code.path)?) {
        state.record = fingerprint::parse(repo, id);
        state.is_current = fingerprint::file_matches(repo, &unit.code.path, code, stamp.code_hash.as_deref())?
            && stamp.matches_prompt(files, &unit.root, &unit.prompt)?;
    }
    Ok(state)
}
