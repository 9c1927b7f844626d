//! Commits, their `PDD-Sync` trailers, and how they relate.

use std::collections::BinaryHeap;
use std::sync::{Arc, Mutex};

use rustc_hash::FxHashMap;

use super::{Repo, from_gix};
use crate::cache::lock;
use crate::error::Result;
use crate::id::Id;
use crate::text;

#[derive(Debug, Clone)]
pub struct Commit {
    pub id: Id,
    pub tree: Id,
    pub parents: Vec<Id>,
    /// Parents that a shallow clone lacks.
    pub cut_parents: Vec<Id>,
    /// The units that its trailers accept, with their names folded.
    pub accepts: Vec<String>,
    pub author: String,
    pub subject: String,
    pub time: i64,
    /// Only an uncommitted change has these.
    pub unmerged: Vec<String>,
}

/// Where two lines of history part.
pub struct Fork {
    pub merge_base: Option<Id>,
    /// The commits that only the second line has.
    pub only_theirs: Vec<Id>,
}

#[derive(Default)]
pub(super) struct Commits {
    parsed: Mutex<FxHashMap<Id, Arc<Commit>>>,
    forks: Mutex<FxHashMap<(Id, Id), Arc<Fork>>>,
}

impl Commit {
    pub fn uncommitted(tree: Id) -> Self {
        let (author, subject) = Default::default();
        Self {
            id: Id::UNCOMMITTED,
            tree,
            parents: vec![],
            cut_parents: vec![],
            accepts: vec![],
            author,
            subject,
            time: 0,
            unmerged: vec![],
        }
    }
}

/// A trailer counts on any line, because squashing moves it into the middle of the message.
fn accepted_units(message: &str) -> Vec<String> {
    let values = message.lines().filter_map(|line| line.split_once(':'));
    let values = values
        .filter(|(key, _)| key.trim_matches([' ', '\t', '*', '-']).eq_ignore_ascii_case("pdd-sync"))
        .map(|(_, value)| value);
    let names = values
        .flat_map(|value| value.split(',').chain([value]))
        .flat_map(|part| part.split_whitespace().chain([part.trim()]));
    let mut names: Vec<_> =
        names.map(|name| text::fold(name.trim_start_matches("./"))).filter(|name| !name.is_empty()).collect();
    names.sort();
    names.dedup();
    names
}

impl Repo {
    pub fn commit(&self, id: Id) -> Result<Arc<Commit>> {
        if let Some(commit) = lock(&self.commits.parsed).get(&id) {
            return Ok(commit.clone());
        }
        let data = self.stored(id, "commit")?;
        let raw = gix::objs::CommitRef::from_bytes(&data, self.hash_kind())?;
        let message = text::decode(raw.message);
        let mut commit = Commit {
            id,
            parents: raw.parents().map(|parent| from_gix(&parent)).collect(),
            accepts: accepted_units(&message),
            author: raw.author().map(|author| author.name.to_string()).unwrap_or_default(),
            subject: text::shorten(message.lines().next().unwrap_or_default(), 100).into_owned(),
            time: raw.time().map_or(0, |time| time.seconds),
            ..Commit::uncommitted(from_gix(&raw.tree()))
        };
        // A later fetch can bring the parents without taking the commit off git's list.
        if self.store()?.shallow.contains(&id) && !commit.parents.iter().all(|parent| self.has_object(*parent)) {
            commit.cut_parents = std::mem::take(&mut commit.parents);
        }
        Ok(lock(&self.commits.parsed).entry(id).or_insert(Arc::new(commit)).clone())
    }

    /// Walks both lines newest first until only shared commits remain. It reuses parsed commits,
    /// which matters because a fold asks this of every merge it meets.
    pub fn fork(&self, ours: Id, theirs: Id) -> Result<Arc<Fork>> {
        const OURS: u8 = 1;
        const THEIRS: u8 = 2;
        const BEHIND_A_BASE: u8 = 4;
        if let Some(fork) = lock(&self.commits.forks).get(&(ours, theirs)) {
            return Ok(fork.clone());
        }
        let mut paint: FxHashMap<Id, u8> = FxHashMap::default();
        let (mut queue, mut bases, mut turn) = (BinaryHeap::new(), Vec::new(), 0_i64);
        let mut pending = vec![(ours, OURS), (theirs, THEIRS)];
        loop {
            for (id, colours) in pending.drain(..) {
                let known = paint.entry(id).or_default();
                if *known | colours != *known {
                    *known |= colours;
                    turn -= 1;
                    queue.push((self.commit(id)?.time, turn, id));
                }
            }
            if queue.iter().all(|(.., id)| paint[id] & BEHIND_A_BASE != 0) {
                break;
            }
            let Some((.., id)) = queue.pop() else { break };
            let mut colours = paint[&id];
            if colours == OURS | THEIRS {
                bases.push(id);
                colours |= BEHIND_A_BASE;
            }
            pending.extend(self.commit(id)?.parents.iter().map(|parent| (*parent, colours)));
        }
        let merge_base = bases.iter().copied().find(|id| paint[id] & BEHIND_A_BASE == 0);
        let only_theirs = paint.into_iter().filter(|(_, colours)| *colours == THEIRS).map(|(id, _)| id).collect();
        Ok(lock(&self.commits.forks)
            .entry((ours, theirs))
            .or_insert(Arc::new(Fork { merge_base, only_theirs }))
            .clone())
    }
}

#[cfg(test)]
mod tests {
    use super::accepted_units;

    #[test]
    fn trailers_count_in_any_letter_case_and_place() {
        assert_eq!(accepted_units("Fix\r\n\r\n    pdd-SYNC : Calc\r\n\r\nMore text"), ["calc"]);
        assert!(accepted_units("Fix\n\nPDD-Sync: a,./src/b.py").contains(&"src/b.py".to_owned()));
        assert_eq!(accepted_units("Squash\n\n* PDD-Sync: calc"), ["calc"]);
        assert!(accepted_units("Explain the PDD-Sync: calc trailer\n\nPDD-Sync:").is_empty());
    }
}
