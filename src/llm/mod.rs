//! A language model's second opinion on units whose prompt and code both changed.
//!
//! It is optional. Whatever goes wrong here, the offline verdict stands and the plan says why.

mod client;
mod opinion;
mod provider;
mod settings;

use std::sync::Mutex;

pub use client::Client;
pub use opinion::{Opinion, question};
pub use settings::Settings;

use crate::cache::lock;
use crate::decide::Docs;
use crate::engine::{Assessment, DocStore, Report};
use crate::error::{Error, Result};
use crate::git::Repo;
use crate::text::count;
use crate::verdict::plan::{Status, UnitPlan};

const AT_ONCE: usize = 4;

#[derive(Clone, Copy, PartialEq)]
pub enum Caller {
    /// Uses cached opinions, and asks only if the user has said that hooks may.
    Hook,
    Command,
}

pub fn review(repo: &Repo, report: &mut Report, caller: Caller) {
    let both_changed = |(entry, assessment): &(&mut UnitPlan, &Assessment)| {
        matches!(entry.status, Status::CoEdited | Status::Diverged)
            && assessment.versions.iter().all(|(old, new)| old != new)
    };
    let mut cases: Vec<_> = report.plan.units.iter_mut().zip(&report.assessments).filter(both_changed).collect();
    if cases.is_empty() {
        return;
    }
    let settings = match Settings::read() {
        Ok(Some(settings)) => settings,
        Ok(None) => return,
        Err(error) => return report.plan.warnings.push(format!("the model was not asked: {error}")),
    };
    // If the requests run out, this change's own findings have had them.
    cases.sort_by_key(|(entry, _)| entry.origin);
    let (client, may_ask) = (Client::new(&settings), caller == Caller::Command || settings.in_hooks);
    let (workers, queue, failures) = (cases.len().min(AT_ONCE), Mutex::new(cases.into_iter()), Mutex::new(Vec::new()));
    let next = || lock(&queue).next();
    let work = || {
        while let Some((entry, assessment)) = next() {
            let opinion = opinion_on(repo, &settings, may_ask.then_some(&client), entry, assessment);
            if let Err(error) = opinion.and_then(|opinion| opinion.map_or(Ok(()), |opinion| opinion.apply_to(entry))) {
                entry.model_note = Some(format!("not used, so this is the offline verdict: {error}"));
                lock(&failures).push(error.message);
            }
        }
    };
    std::thread::scope(|scope| {
        (1..workers).for_each(|_| _ = scope.spawn(work));
        work();
    });
    let failures = lock(&failures);
    let summary = |first| {
        format!(
            "the model gave no usable answer for {}, so the offline verdict stands: {first}",
            count(failures.len(), "unit")
        )
    };
    report.plan.warnings.extend(failures.iter().min().map(summary));
}

/// `None` if there is neither a cached opinion nor a client to ask.
fn opinion_on(
    repo: &Repo,
    settings: &Settings,
    client: Option<&Client<'_>>,
    entry: &UnitPlan,
    assessment: &Assessment,
) -> Result<Option<Opinion>> {
    let docs = DocStore::new(repo);
    let [prompt, code] = assessment
        .versions
        .map(|(old, new)| Ok::<_, Error>(docs.doc_or_empty(new)?.patch_since(&*docs.doc_or_empty(old)?)));
    let question = question(&entry.basename, &entry.language, entry.status, [&prompt?, &code?]);
    let key = ("opinion", &settings.url, &settings.model, &settings.template, &question);
    match client {
        Some(client) => repo.cache.memo(&key, || client.ask(&question)).map(Some),
        None => Ok(repo.cache.get(&key)),
    }
}
