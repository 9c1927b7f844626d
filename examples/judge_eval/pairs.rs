//! Builds pairs from history: a prompt edit with its own commit's code edit, and with a distant one of the same unit.

use std::path::Path;

use pdd_hook::decide::Docs;
use pdd_hook::decide::delta::Delta;
use pdd_hook::decide::judge::{self, Answer, FEATURES, Syntax};
use pdd_hook::engine::DocStore;
use pdd_hook::error::{Error, Result};
use pdd_hook::git::Repo;
use pdd_hook::id::Id;
use pdd_hook::project::Layout;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::cases::{self, Label};

/// Commits closer than this may be parts of one piece of work.
const DISTANT_SECONDS: i64 = 14 * 24 * 3600;

pub struct Pair {
    pub is_real: bool,
    pub answer: Answer,
    pub features: Option<[f32; FEATURES]>,
    pub origin: String,
    /// Whether the code covers the edit to the prompt: before and after its own edit.
    pub is_covered: [bool; 2],
}

#[derive(Clone, Copy)]
struct Edit {
    commit: Id,
    time: i64,
    versions: (Id, Id),
}

impl Pair {
    fn new(is_real: bool, prompt: &Delta, code: &Delta, origin: String) -> Self {
        let is_covered = [&code.spans[0].0, &code.spans[0].1].map(|code| judge::is_covered(prompt, code));
        Self {
            is_covered,
            is_real,
            answer: judge::judge(prompt, code).answer,
            features: judge::features(prompt, code),
            origin,
        }
    }
}

/// The agreeing and unrelated cases. Words alone cannot show a contradiction.
pub fn from_cases() -> Vec<Pair> {
    let delta = |[old, new]: [String; 2]| Delta::of_texts(old, new);
    let cases = cases::all().into_iter().filter(|case| case.label != Label::Contradictory);
    cases
        .map(|case| Pair::new(case.label == Label::Agreeing, &delta(case.prompt), &delta(case.code), case.name))
        .collect()
}

/// Oldest first, each real pair followed by its mismatched twin.
pub fn from_history(clone: &Path) -> Result<Vec<Pair>> {
    let repo = Repo::discover(clone)?;
    let head = repo.head()?.ok_or_else(|| Error::new("the clone has no commits"))?;
    let layout = Layout::of_commit(repo.snapshot(repo.commit(head)?.tree))?;
    let edits = edits_by_file(&repo, head)?;
    let docs = DocStore::new(&repo);
    let delta =
        |edit: &Edit| Ok::<_, Error>(Delta::between(vec![(docs.doc(edit.versions.0)?, docs.doc(edit.versions.1)?)]));
    let mut random = fastrand::Rng::with_seed(1);
    let young = repo.commit(head)?.time - edits.values().flatten().map(|edit| edit.time).min().unwrap_or(0)
        < 6 * DISTANT_SECONDS;
    let mut twins = Vec::new();
    for unit in &layout.units {
        let syntax = Syntax::for_extension(pdd_hook::path::extension(&unit.code.path));
        // The product never asks the judge to rule on edits of formatting or comments.
        let substantial = |files: &[&String], syntax| -> Vec<Edit> {
            let all = files.iter().filter_map(|file| edits.get(*file)).flatten().copied();
            let mut seen = FxHashSet::default();
            all.filter(|edit| {
                seen.insert(edit.versions) && delta(edit).is_ok_and(|delta| !judge::is_cosmetic(&delta, syntax))
            })
            .collect()
        };
        let code_edits = substantial(&[&unit.code.path], syntax);
        for prompt in substantial(&[&unit.prompt, &unit.declared_prompt], Syntax::Prose) {
            let Some(own) = code_edits.iter().find(|code| code.commit == prompt.commit) else { continue };
            let others = || code_edits.iter().filter(|code| code.commit != prompt.commit);
            let distant: Vec<_> = others().filter(|code| (code.time - prompt.time).abs() >= DISTANT_SECONDS).collect();
            // A young project has no such commit, and its farthest stands in.
            let farthest = || others().max_by_key(|code| (code.time - prompt.time).abs()).filter(|_| young);
            let Some(other) = random.choice(distant).or_else(farthest) else { continue };
            let pair = |code: &Edit| -> Result<Pair> {
                let origin = format!(
                    "{} at {} with {} at {}",
                    unit.prompt,
                    prompt.commit.short(),
                    unit.code.path,
                    code.commit.short()
                );
                Ok(Pair::new(code.commit == prompt.commit, &delta(&prompt)?, &delta(code)?, origin))
            };
            twins.push((prompt.time, [pair(own)?, pair(other)?]));
        }
    }
    twins.sort_by_key(|(time, _)| *time);
    Ok(twins.into_iter().flat_map(|(_, pairs)| pairs).collect())
}

fn edits_by_file(repo: &Repo, head: Id) -> Result<FxHashMap<String, Vec<Edit>>> {
    let (mut edits, mut seen, mut pending) = (FxHashMap::<_, Vec<_>>::default(), FxHashSet::default(), vec![head]);
    while let Some(id) = pending.pop() {
        let commit = repo.commit(id)?;
        pending.extend(commit.parents.iter().filter(|parent| seen.insert(**parent)));
        let [parent] = commit.parents[..] else { continue };
        for change in repo.snapshot(commit.tree).changes_since(repo.snapshot(repo.commit(parent)?.tree))? {
            if let (Some(before), Some(after)) = (change.before, change.after) {
                edits.entry(change.path).or_default().push(Edit {
                    commit: id,
                    time: commit.time,
                    versions: (before.id, after.id),
                });
            }
        }
    }
    Ok(edits)
}
