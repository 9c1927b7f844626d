//! Reading commits, and how they relate.

use std::sync::Arc;

use gix::ObjectId;
use gix::objs::WriteTo;
use gix::revision::plumbing::merge_base::{Flags, is_ancestor};
use gix::revision::plumbing::{graph, merge_base};
use rustc_hash::FxHashSet;

use super::commit::{Commit, Fork};
use super::convert::{from_gix, to_gix};
use super::repo::Repo;
use crate::cache::lock;
use crate::error::Result;
use crate::id::Id;

/// The commits that gix has read during a search.
type Graph<'r> = gix::revision::plumbing::Graph<'r, 'r, graph::Commit<Flags>>;

/// Serves gix from the commits in memory. A walk asks about every merge that it meets, and the searches overlap,
/// so unpacking each commit again would double the time of a run without a cache.
struct ParsedCommits<'r>(&'r Repo);

impl gix::objs::Find for ParsedCommits<'_> {
    fn try_find<'a>(&self, id: &gix::oid, buffer: &'a mut Vec<u8>) -> gix::Result<Option<gix::objs::Data<'a>>> {
        buffer.clear();
        self.write_outline(from_gix(id), buffer).map_err(gix::Error::from_error)?;
        Ok(Some(gix::objs::Data { kind: gix::objs::Kind::Commit, object_hash: id.kind(), data: buffer }))
    }
}

impl ParsedCommits<'_> {
    /// Writes a commit with only what a search needs: its time, and the parents that this clone has.
    fn write_outline(&self, id: Id, buffer: &mut Vec<u8>) -> Result<()> {
        let commit = self.0.commit(id)?;
        let committer = gix::actor::Signature { time: gix::date::Time::new(commit.time, 0), ..Default::default() };
        let outline = gix::objs::Commit {
            tree: to_gix(commit.tree)?,
            parents: commit.parents.iter().copied().map(to_gix).collect::<Result<_>>()?,
            author: Default::default(),
            committer,
            encoding: None,
            message: Default::default(),
            extra_headers: Vec::new(),
        };
        Ok(outline.write_to(buffer)?)
    }
}

impl Repo {
    pub fn commit(&self, id: Id) -> Result<Arc<Commit>> {
        if let Some(commit) = lock(&self.commits.parsed).get(&id) {
            return Ok(commit.clone());
        }
        let mut commit = Commit::parse(id, &self.stored(id, "commit")?, self.hash_kind())?;
        // A later fetch can bring the parents without taking the commit off git's list.
        if self.store()?.shallow.contains(&id) && !commit.parents.iter().all(|parent| self.has_object(*parent)) {
            commit.cut_parents = std::mem::take(&mut commit.parents);
        }
        Ok(lock(&self.commits.parsed).entry(id).or_insert(Arc::new(commit)).clone())
    }

    pub fn fork(&self, ours: Id, theirs: Id) -> Result<Arc<Fork>> {
        if let Some(fork) = lock(&self.commits.forks).get(&(ours, theirs)) {
            return Ok(fork.clone());
        }
        // A new graph each time: gix resets every commit of a reused one, which would make a walk quadratic.
        let graph = Graph::new(ParsedCommits(self), None);
        let fork = Arc::new(find_fork(graph, to_gix(ours)?, to_gix(theirs)?)?);
        lock(&self.commits.forks).insert((ours, theirs), fork.clone());
        Ok(fork)
    }
}

fn find_fork(mut graph: Graph<'_>, ours: ObjectId, theirs: ObjectId) -> Result<Fork> {
    let bases: Vec<ObjectId> = merge_base(ours, &[theirs], &mut graph)?.into_iter().flatten().collect();
    let merge_base = best_base(&mut graph, &bases)?;
    // The search has read both lines down to where they meet, so this needs no second walk through the repository.
    let in_ours = reachable(&graph, ours);
    let in_theirs = reachable(&graph, theirs);
    let only_theirs = in_theirs.difference(&in_ours).map(|id| from_gix(id)).collect();
    Ok(Fork { merge_base, only_theirs })
}

/// The first base that lies behind no other. Where commit times are out of order, gix can list one that does.
fn best_base(graph: &mut Graph<'_>, bases: &[ObjectId]) -> Result<Option<Id>> {
    for base in bases {
        let mut is_behind = false;
        for other in bases.iter().filter(|other| *other != base) {
            is_behind = is_behind || is_ancestor(*base, *other, graph)?;
        }
        if !is_behind {
            return Ok(Some(from_gix(base)));
        }
    }
    Ok(None)
}

/// `tip` and its ancestors, as far as the graph holds them.
fn reachable(graph: &Graph<'_>, tip: ObjectId) -> FxHashSet<ObjectId> {
    let mut found = FxHashSet::default();
    let mut pending = vec![tip];
    while let Some(id) = pending.pop() {
        if let Some(commit) = graph.get(&id)
            && found.insert(id)
        {
            pending.extend(&commit.parents);
        }
    }
    found
}
