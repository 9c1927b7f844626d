//! From a service's event to a comparison whose commits and history are here.

use super::fetch;
use super::service::{Service, Target};
use crate::engine::{Head, Scope};
use crate::error::{Error, Result};
use crate::git::Repo;
use crate::id::Id;
use crate::terminal;

/// What one run on a CI service judges.
pub struct Job {
    pub head: Head,
    /// There is no base, so every unit is checked.
    pub is_audit: bool,
    /// Says that history is incomplete, and what to do about it.
    pub warning: Option<String>,
}

impl Job {
    /// Fetches what the units in `scope` need, and says what is compared. `None` if there is nothing to check.
    pub fn prepare(repo: &mut Repo, service: Service, scope: Scope<'_>) -> Result<Option<Self>> {
        let checked_out =
            repo.head().and_then(|head| repo.commit(head.ok_or_else(|| Error::new("the repository has no commit"))?));
        let checked_out = checked_out.map_err(|error| error.help(service.checkout_advice()))?;
        let why = match service.target(&checked_out)? {
            (Target::Nothing, why) => {
                terminal::say(format!("pdd-hook: nothing to check: {why}"));
                return Ok(None);
            }
            (Target::Everything, why) => why,
            (Target::Change { bases, head, is_optional }, why) => {
                match Self::change(repo, service, &bases, head, scope) {
                    Ok(job) => {
                        if let Head::Range { base: Some(base), .. } = job.head {
                            terminal::say(format!("pdd-hook: comparing with {base}: {why}"));
                        }
                        return Ok(Some(job));
                    }
                    Err(_) if is_optional => {
                        "the push is new or forced, and no commit that it shares with the default branch can be had"
                    }
                    Err(error) => return Err(error),
                }
            }
        };
        terminal::say(format!("pdd-hook: checking every unit: {why}"));
        Self::audit(repo, service, checked_out.id).map(Some)
    }

    /// Every unit of one commit.
    pub fn audit(repo: &mut Repo, service: Service, commit: Id) -> Result<Self> {
        let head = Head::Range { base: Some(commit), head: commit, is_branch: false };
        let shortfall = fetch::deepen(repo, &[commit], Scope::All, |_| Ok(head))?;
        Ok(Self { head, is_audit: true, warning: shortfall.map(|cause| warning(service, &cause)) })
    }

    /// The change from the first of `bases` that can be had.
    fn change(repo: &mut Repo, service: Service, bases: &[String], head: Id, scope: Scope<'_>) -> Result<Self> {
        let advise = |error: Error| error.help(service.history_advice());
        let mut base = Err(Error::new("the event names no base"));
        for name in bases {
            base = base.or_else(|_| fetch::obtain(repo, name, service));
        }
        let base = base?;
        fetch::obtain(repo, &head.to_string(), service)?;
        let range = |repo: &Repo| Head::branch(repo, &base.to_string(), &head.to_string()).map_err(advise);
        let shortfall = fetch::deepen(repo, &[base, head], scope, range)?;
        Ok(Self { head: range(repo)?, is_audit: false, warning: shortfall.map(|cause| warning(service, &cause)) })
    }
}

fn warning(service: Service, cause: &str) -> String {
    format!("older history could not be fetched, so older drift may be missed ({cause}); {}", service.history_advice())
}
