//! Gets opinions on several units: from the cache, else from the model, a few at a time.

use std::sync::Mutex;

use serde::Serialize;

use super::client::Client;
use super::opinion::question;
use super::settings::Settings;
use crate::cache::{Cache, Question, lock};
use crate::verdict::Opinion;
use crate::verdict::plan::Status;

const AT_ONCE: usize = 4;
const LEAST_CONFIDENCE: f64 = 0.6;

#[derive(Clone, Copy, PartialEq)]
pub enum Caller {
    /// Uses cached opinions, and asks only if the user has said that hooks may.
    Hook,
    Command,
}

pub struct Case<'a> {
    pub basename: &'a str,
    pub language: &'a str,
    pub status: Status,
    /// Of the prompt and of the code.
    pub patches: [String; 2],
}

#[derive(Serialize)]
struct OpinionOn<'a> {
    url: &'a str,
    model: &'a str,
    template: &'a str,
    question: &'a str,
}

impl Question for OpinionOn<'_> {
    type Answer = Opinion;
}

/// For each case: `None` if there is no cached opinion and none may be asked for, else the opinion or why there is none.
pub fn opinions(
    cache: &Cache,
    settings: &Settings,
    caller: Caller,
    cases: &[Case<'_>],
) -> Vec<Option<Result<Opinion, String>>> {
    let client = (caller == Caller::Command || settings.in_hooks).then(|| Client::new(settings));
    let opinion_on = |case: &Case<'_>| {
        let question = question(case.basename, case.language, case.status, [&case.patches[0], &case.patches[1]]);
        let key =
            OpinionOn { url: &settings.url, model: &settings.model, template: &settings.template, question: &question };
        let opinion = match &client {
            Some(client) => cache.answer(&key, || client.ask(&question)).map_err(|error| error.message),
            None => Ok(cache.recall(&key)?),
        };
        Some(opinion.and_then(|opinion| match opinion.confidence {
            LEAST_CONFIDENCE.. => Ok(opinion),
            confidence => Err(format!("its confidence is only {confidence:.2}")),
        }))
    };
    let mut opinions: Vec<_> = cases.iter().map(|_| None).collect();
    let queue = Mutex::new(cases.iter().zip(&mut opinions));
    let next = || lock(&queue).next();
    let work = || {
        while let Some((case, opinion)) = next() {
            *opinion = opinion_on(case);
        }
    };
    std::thread::scope(|scope| {
        (1..cases.len().min(AT_ONCE)).for_each(|_| _ = scope.spawn(work));
        work();
    });
    opinions
}
