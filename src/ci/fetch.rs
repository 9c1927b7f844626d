//! Gets the base, and as much history as the sync points need, after a shallow checkout.

use super::service::Service;
use crate::engine::{self, Comparison, Detail, Head, Question, Scope};
use crate::environment::variable;
use crate::error::{Error, Result};
use crate::git::Repo;
use crate::id::Id;

const DEPTHS: [u32; 4] = [32, 256, 2048, 16384];

/// Answers a server's challenge with the token, for a checkout that did not keep its credentials.
fn credentials() -> Option<String> {
    let server = variable("INPUT_TOKEN").and(variable("GITHUB_SERVER_URL"))?;
    Some(format!(
        "credential.{server}.helper=!f() {{ echo username=x-access-token; echo \"password=$INPUT_TOKEN\"; }}; f"
    ))
}

fn fetch(repo: &mut Repo, revisions: &[String], depth: u32) -> Result<()> {
    repo.git().fetch(revisions, repo.is_shallow().then_some(depth), credentials().as_deref())?;
    *repo = Repo::discover(&repo.root)?;
    Ok(())
}

/// The commit that an id, a branch or a revision names, fetched if it is not here.
pub fn obtain(repo: &mut Repo, name: &str, service: Service) -> Result<Id> {
    let branch = name.strip_prefix("refs/heads/").or(name.strip_prefix("origin/")).unwrap_or(name);
    let here = |repo: &Repo| {
        Ok::<_, Error>(
            repo.resolve(&format!("refs/remotes/origin/{branch}"))?
                .filter(|_| !name.starts_with("HEAD"))
                .or(repo.resolve(name)?),
        )
    };
    if let Some(id) = here(repo)? {
        return Ok(id);
    }
    // A revision such as `HEAD~2` or `main^` is a walk from a tip.
    let (tip, walk) = branch.split_at(branch.find(['~', '^']).unwrap_or(branch.len()));
    if tip.contains([':', '*']) || tip.starts_with('+') {
        return Err(Error::new(format!("{name} is not a commit or a branch")));
    }
    let tip = if tip == "HEAD" { repo.head()?.map(|id| id.to_string()).unwrap_or_default() } else { tip.to_owned() };
    fetch(repo, &[tip], DEPTHS[0])
        .map_err(|error| error.about(&format!("cannot get {name}")).help(service.history_advice()))?;
    repo.git().fetched(walk).ok_or_else(|| Error::new(format!("cannot find {name}")).help(service.history_advice()))
}

/// Deepens a shallow clone step by step until `head_of` gives a change whose plan more history would not alter.
/// Returns why it stopped short, if it did.
pub fn deepen(
    repo: &mut Repo,
    tips: &[Id],
    scope: Scope<'_>,
    head_of: impl Fn(&Repo) -> Result<Head>,
) -> Result<Option<String>> {
    let mut depths = DEPTHS.into_iter();
    while repo.is_shallow() {
        if let Ok(head) = head_of(repo) {
            let comparison = Comparison::new(repo, head)?;
            let found = engine::answer(&comparison, Question { scope, detail: Detail::Ledger, model: None })?;
            let is_cut = |one: &engine::Assessment| {
                one.facts.whole.as_ref().is_some_and(|ledger| ledger.is_cut) || comparison.is_range_cut()
            };
            if !found.units.iter().any(is_cut) {
                break;
            }
        }
        let Some(depth) = depths.next() else {
            return Ok(Some(format!("the sync points lie more than {} commits back", DEPTHS[3])));
        };
        // The server may have replaced a test merge commit by now, but it still has the parents.
        let mut wanted = Vec::new();
        for tip in tips {
            let commit = repo.commit(*tip)?;
            wanted.extend(commit.parents.iter().chain(&commit.cut_parents).map(ToString::to_string));
        }
        if let Err(error) = fetch(repo, &wanted, depth) {
            return Ok(Some(error.message));
        }
    }
    Ok(None)
}
