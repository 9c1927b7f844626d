//! Settles, with history and the files' content, whether a file that is named like a unit is its code.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use super::comparison::View;
use super::versions::Versions;
use crate::cache::Question;
use crate::error::Result;
use crate::git::Mark;
use crate::id::Id;
use crate::project::{Fault, Inference, Problem, Rule, Unit};
use crate::{judge, path, text};

/// A file that says which prompt it comes from does so within this many lines.
const HEADER_LINES: usize = 30;

/// How does a prompt refer to a file, and the file to the prompt?
#[derive(Serialize)]
struct References<'a> {
    prompt: (&'a str, Id),
    code: (&'a str, Id),
}

#[derive(Serialize, Deserialize)]
struct Mentions {
    /// The prompt gives the file's path, other than to include it.
    prompt_gives_path: bool,
    header_names_prompt: bool,
    /// The file has the prompt's name as a string, as a program does that sends it to a model.
    loads_prompt: bool,
}

impl Question for References<'_> {
    type Answer = Mentions;
}

#[derive(Serialize)]
struct Describes {
    prompt: Id,
    code: Id,
}

impl Question for Describes {
    type Answer = bool;
}

/// The unit with its code settled. Candidates that lack evidence stay in `inference` as a hint.
/// `needs_evidence` stays set only if there is none.
pub fn confirm<'u>(view: &View<'_>, unit: &'u Unit) -> Result<Cow<'u, Unit>> {
    let Some(inference) = &unit.inference else { return Ok(Cow::Borrowed(unit)) };
    let repo = view.files.repo;
    let mut unit = unit.clone();
    if !unit.needs_evidence
        && let Some(commit) = view.last_with(&inference.configured.path)?
    {
        // A file that was there beside the configured code is not that code.
        let then = repo.snapshot(repo.commit(commit)?.tree);
        if unit.code.rule != Rule::Inferred || then.file(&unit.code.path)?.is_some() {
            place_as_configured(&mut unit, inference);
            unit.inference = None;
        }
        return Ok(Cow::Owned(unit));
    }
    let mut evident = Vec::new();
    for candidate in unit.possible_code() {
        if is_evident(view, &unit, inference, candidate)? {
            evident.push(candidate.clone());
        }
    }
    // A lone candidate that the layout has not taken is another prompt's candidate too.
    let is_contested = inference.candidates.len() == 1 && unit.code.rule != Rule::Inferred;
    match &evident[..] {
        [] => place_as_configured(&mut unit, inference),
        [only] if !is_contested => {
            (unit.code.path, unit.code.rule) = (only.clone(), Rule::Inferred);
            unit.needs_evidence = false;
        }
        _ => {
            let problem = Problem::SeveralCandidates { configured: unit.code.path.clone(), candidates: evident };
            unit.faults.push(Fault::new(&unit.prompt, problem));
        }
    }
    Ok(Cow::Owned(unit))
}

/// The tests and the example that were found through a candidate go with it.
fn place_as_configured(unit: &mut Unit, inference: &Inference) {
    let [example, test] = inference.configured_companions.clone();
    if unit.test.path != test.path {
        unit.other_tests.clear();
    }
    (unit.code, unit.example, unit.test) = (inference.configured.clone(), example, test);
}

fn is_evident(view: &View<'_>, unit: &Unit, inference: &Inference, candidate: &String) -> Result<bool> {
    let repo = view.files.repo;
    let Some((prompt, code)) = view.files.file(&unit.prompt)?.zip(view.files.file(candidate)?) else {
        return Ok(false);
    };
    let versions = Versions::new(repo);
    let question = References { prompt: (path::name(&unit.prompt), prompt), code: (unit.local(candidate), code) };
    let mentions = || {
        repo.cache.answer(&question, || {
            Ok(question.answer(&versions.text(Some(prompt))?.content, &versions.text(Some(code))?.content))
        })
    };
    let has_history = repo.without_git().is_none();
    if inference.partly_named.contains(candidate) {
        let mentions = mentions()?;
        // `home_page` may be a `page`, but `user_service` only uses a `user`.
        let is_of_its_kind = text::fold(&unit.basename).ends_with(&text::fold(path::stem(candidate)));
        let is_its_path = mentions.prompt_gives_path && is_of_its_kind && has_history;
        return Ok(mentions.header_names_prompt && !mentions.loads_prompt
            || is_its_path && order_of(view, unit, candidate)? == Order::Together);
    }
    if unit.needs_evidence && mentions()?.loads_prompt {
        return Ok(false);
    }
    // Where nothing says where code goes, a namesake that follows a prompt was generated from it.
    let is_unconfigured = inference.configured.rule == Rule::Default && !unit.needs_evidence;
    let history_shows_it = match has_history.then(|| order_of(view, unit, candidate)).transpose()? {
        Some(Order::Together) => true,
        Some(Order::PromptFirst) | None => is_unconfigured,
        Some(Order::CodeFirst) => false,
    };
    if history_shows_it {
        return Ok(true);
    }
    let mentions = mentions()?;
    if mentions.prompt_gives_path || mentions.header_names_prompt {
        return Ok(true);
    }
    repo.cache.answer(&Describes { prompt, code }, || {
        Ok(judge::describes_file(&versions.text(Some(prompt))?.content, &*versions.code(Some(code), candidate)?))
    })
}

impl References<'_> {
    fn answer(&self, prompt: &str, code: &str) -> Mentions {
        let (prompt_name, code_path) = (self.prompt.0, self.code.0);
        let is_in_word = |letter: char| letter.is_alphanumeric() || matches!(letter, '_' | '-');
        let gives_path = |line: &str| {
            let mut places = line.match_indices(code_path).map(|(start, _)| start);
            places.any(|start| {
                let before = line[..start].trim_end_matches("./");
                !before.ends_with(|letter| is_in_word(letter) || letter == '/')
                    && !line[start + code_path.len()..].starts_with(is_in_word)
            })
        };
        let names_prompt =
            |line: &str| line.match_indices(prompt_name).any(|(start, _)| !line[..start].ends_with(is_in_word));
        Mentions {
            prompt_gives_path: prompt.lines().any(|line| gives_path(line) && !line.contains("<include")),
            header_names_prompt: code.lines().take(HEADER_LINES).any(names_prompt),
            loads_prompt: ['"', '\''].iter().any(|quote| {
                code.contains(&format!("{prompt_name}{quote}"))
                    && !code.contains(&format!("{prompt_name}{quote}{quote}"))
            }),
        }
    }
}

#[derive(PartialEq)]
enum Order {
    /// A commit added or changed both.
    Together,
    PromptFirst,
    CodeFirst,
}

fn order_of(view: &View<'_>, unit: &Unit, candidate: &str) -> Result<Order> {
    let repo = view.files.repo;
    let mut commit = view.commit.clone();
    loop {
        let now = repo.snapshot(commit.tree);
        let parent = commit.parents.first().map(|parent| repo.commit(*parent)).transpose()?;
        let then = parent.as_ref().map_or(repo.empty_snapshot(), |parent| repo.snapshot(parent.tree));
        let [old_prompt, old_code] = [then.file(&unit.prompt)?, then.file(candidate)?];
        if old_prompt != now.file(&unit.prompt)? && old_code != now.file(candidate)? {
            return Ok(Order::Together);
        }
        let Some(parent) = parent.filter(|_| old_prompt.and(old_code).is_some()) else {
            return Ok(if old_prompt.is_some() { Order::PromptFirst } else { Order::CodeFirst });
        };
        commit = repo.commit(repo.last_marked(parent.id, &[Mark::changed(&unit.prompt), Mark::added(candidate)])?)?;
    }
}
