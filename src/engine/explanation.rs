//! What `explain` shows beyond a unit's verdict.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::assessment::Assessment;
use super::comparison::Comparison;
use super::versions::Versions;
use crate::error::Result;
use crate::id::Id;
use crate::ledger::{Basis, Fate, HandEdit, Retirement};
use crate::verdict::plan::CommitView;

pub struct Explanation<'a> {
    pub assessment: &'a Assessment,
    /// Those of the unit's files that are there.
    pub present: Vec<&'a str>,
    pub includes: Vec<&'a str>,
    /// The reason given to `accept`.
    pub acceptance: Option<String>,
    /// Every hand edit there has been, oldest first. One that was lost comes with its lines.
    pub edits: Vec<(Arc<HandEdit>, Vec<String>)>,
    pub commits: FxHashMap<Id, CommitView>,
    /// Of the prompt and of the code.
    pub patches: [String; 2],
}

impl<'a> Explanation<'a> {
    pub fn of(comparison: &'a Comparison<'_>, assessment: &'a Assessment) -> Result<Self> {
        let (unit, facts, head) = (&assessment.unit, &assessment.facts, &comparison.head);
        let versions = Versions::new(comparison.repo);
        let mut wanted: Vec<Id> = facts.head.ledger.sync.iter().map(|sync| sync.commit).collect();
        wanted.extend(facts.head.ledger.requests.iter().map(|request| request.commit));
        let mut edits = Vec::new();
        for edit in facts
            .whole
            .as_ref()
            .unwrap_or(&facts.head.ledger)
            .edits
            .iter()
            .filter(|edit| !matches!(edit.fate, Fate::Guarded(_)))
        {
            let loss = match edit.fate {
                Fate::Lost(loss) | Fate::Retired(Retirement::Accepted(loss)) => Some(loss.commit),
                _ => None,
            };
            wanted.extend(loss.into_iter().chain([edit.commit]));
            edits.push((edit.clone(), if loss.is_some() { versions.lines_of(edit)? } else { Vec::new() }));
        }
        let time = |edit: &HandEdit| {
            edit.commit
                .committed()
                .and_then(|id| comparison.repo.commit(id).ok())
                .map_or(i64::MAX, |commit| commit.time)
        };
        edits.sort_by_cached_key(|(edit, _)| time(edit));
        let mut commits = FxHashMap::default();
        for commit in wanted {
            commits.extend(comparison.describe(commit)?.map(|view| (commit, view)));
        }
        let [prompt, code] = assessment
            .versions
            .map(|(old, new)| -> Result<String> { Ok(versions.text(new)?.patch_since(&*versions.text(old)?)) });
        let acceptance =
            unit.fingerprints.iter().find_map(|file| comparison.fingerprint(head, file).ok()??.pdd_hook?.accepted);
        let is_present = |file: &&str| matches!(comparison.record_in(head.files, file), Ok(Some(_)));
        Ok(Self {
            assessment,
            present: unit.files().chain(&unit.fingerprints).map(String::as_str).filter(is_present).collect(),
            includes: if facts.is_orphaned { Vec::new() } else { head.layout.graph.context_of(unit) },
            acceptance: acceptance.filter(|_| matches!(facts.head.ledger.basis(), Some(Basis::Accepted { .. }))),
            edits,
            commits,
            patches: [prompt?, code?],
        })
    }
}
