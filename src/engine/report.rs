//! Answers a question about a comparison: chooses the units, assesses each, asks a model, and orders the result.

mod survey;

use rayon::prelude::*;
use rustc_hash::FxHashSet;

pub use self::survey::{Sample, Survey, SurveyedEdit};
use super::assess::assess;
use super::assessment::{Assessment, Detail, Review, Shortfall};
use super::comparison::{Comparison, View};
use super::select::{self, Scope, Selection};
use super::timeline::trailer_names;
use super::versions::Versions;
use super::warning::Warning;
use crate::error::{Cause, Result};
use crate::id::Id;
use crate::ledger::Basis;
use crate::llm::{self, Caller, Case};
use crate::source::interface;
use crate::verdict::plan::{Level, Part, Status};
use crate::verdict::{self, order};

#[derive(Clone, Copy)]
pub struct Question<'a> {
    pub scope: Scope<'a>,
    pub detail: Detail,
    /// Who wants a model's opinion, if one is set up.
    pub model: Option<Caller>,
}

pub struct Report {
    pub base: Option<Id>,
    /// In dependency order.
    pub units: Vec<Assessment>,
    pub warnings: Vec<Warning>,
}

impl Report {
    /// Why a gate cannot rely on the verdicts, if it cannot.
    pub fn shortfall(&self) -> Option<&Shortfall> {
        self.units.iter().find_map(|assessment| assessment.shortfall.as_ref())
    }
}

pub fn answer(comparison: &Comparison<'_>, question: Question<'_>) -> Result<Report> {
    let selected = select::select(comparison, question.scope)?;
    tracing::debug!(units = selected.len(), "selected");
    comparison.repo.follow(selected.iter().flat_map(|selection| [&selection.unit.prompt, &selection.unit.code.path]));
    let assess = |selection: &Selection<'_>| assess_and_review(comparison, selection, question.detail);
    // Starting threads costs more than judging one unit.
    let assessed: Result<Vec<_>> = if selected.len() < 2 {
        selected.iter().map(assess).collect()
    } else {
        selected.par_iter().with_max_len(1).map(assess).collect()
    };
    let mut assessed: Vec<_> = assessed?.into_iter().filter(Option::is_some).collect();
    let dependencies =
        order::dependencies(assessed.iter().flatten().map(|one| (&one.unit.prompt, &one.unit.depends_on)));
    let in_order = order::dependencies_first(&dependencies).into_iter().filter_map(|at| assessed[at].take());
    let mut report = Report {
        base: comparison.base.commit.id.committed(),
        units: in_order.map(|one| *one).collect(),
        warnings: Vec::new(),
    };
    for one in &mut report.units {
        one.adopted = super::baseline::adopted_status(comparison, one)?;
    }
    report.warnings = warnings(comparison, &report.units, question.scope);
    if let Some(caller) = question.model {
        consult_model(comparison, &mut report, caller)?;
    }
    Ok(report)
}

fn assess_and_review(
    comparison: &Comparison<'_>,
    selection: &Selection<'_>,
    detail: Detail,
) -> Result<Option<Box<Assessment>>> {
    let detail = match detail {
        Detail::Review if selection.is_touched => Detail::Ledger,
        Detail::Review => Detail::Findings,
        detail => detail,
    };
    let Some(mut assessment) = assess(comparison, selection, detail)? else { return Ok(None) };
    if detail == Detail::Ledger && selection.is_touched {
        match Review::of(comparison, &assessment) {
            Ok(review) => assessment.review = review,
            // The verdict says so itself where it needs history that cannot be read.
            Err(error) if error.cause == Cause::Unavailable => {}
            Err(error) => return Err(error),
        }
    }
    Ok(Some(Box::new(assessment)))
}

/// Adds a model's opinion to the facts of each unit whose two files both changed, and has it judged again.
fn consult_model(comparison: &Comparison<'_>, report: &mut Report, caller: Caller) -> Result<()> {
    let both_changed = |one: &&mut Assessment| {
        matches!(one.verdict.status, Status::CoEdited | Status::Diverged)
            && one.versions.iter().all(|(old, new)| old != new)
    };
    let mut doubtful: Vec<&mut Assessment> = report.units.iter_mut().filter(both_changed).collect();
    if doubtful.is_empty() {
        return Ok(());
    }
    let settings = match llm::Settings::read() {
        Ok(Some(settings)) => settings,
        Ok(None) => return Ok(()),
        Err(error) => {
            report.warnings.push(Warning::ModelNotAsked(error.message));
            return Ok(());
        }
    };
    // If the requests run out, this change's own findings have had them.
    doubtful.sort_by_key(|one| one.verdict.origin);
    let versions = Versions::new(comparison.repo);
    let mut cases = Vec::new();
    for one in &doubtful {
        let [prompt, code] = one
            .versions
            .map(|(old, new)| -> Result<String> { Ok(versions.text(new)?.patch_since(&*versions.text(old)?)) });
        cases.push(Case {
            basename: &one.unit.basename,
            language: &one.unit.language,
            status: one.verdict.status,
            patches: [prompt?, code?],
        });
    }
    let opinions = llm::opinions(&comparison.repo.cache, &settings, caller, &cases);
    let failures: Vec<&String> = opinions.iter().flatten().filter_map(|opinion| opinion.as_ref().err()).collect();
    let failed = |first: &&String| Warning::ModelFailed { units: failures.len(), first_cause: (*first).clone() };
    report.warnings.extend(failures.iter().min().map(failed));
    for (one, opinion) in doubtful.into_iter().zip(opinions) {
        one.facts.opinion = opinion;
        one.verdict = verdict::decide(&one.facts, &comparison.range);
    }
    Ok(())
}

fn warnings(comparison: &Comparison<'_>, units: &[Assessment], scope: Scope<'_>) -> Vec<Warning> {
    let mut warnings = comparison.warnings.clone();
    let count = |is: &dyn Fn(&Assessment) -> bool| units.iter().filter(|one| is(one)).count();
    for one in units {
        if let Some(Shortfall::Unreadable(cause)) = &one.shortfall {
            warnings.push(Warning::UnreadableHistory { prompt: one.unit.prompt.clone(), cause: cause.clone() });
        }
    }
    warnings.extend(units.iter().filter_map(|one| newly_unreadable_interface(comparison, one)));
    let cut = count(&|one| matches!(one.shortfall, Some(Shortfall::Shallow)));
    warnings.extend((cut > 0).then_some(Warning::Shallow { units: cut }));
    if units.iter().any(|one| one.unit.strict && one.verdict.status != Status::InSync) {
        warnings.push(Warning::StrictMode);
    }
    for root in &comparison.head.layout.on_defaults {
        if units.iter().any(|one| one.unit.root == *root && one.verdict.status.level() >= Level::Drift) {
            warnings.push(Warning::NoContexts { project: root.clone() });
        }
    }
    if let Some(reason) = comparison.repo.without_git() {
        let by_time = count(&|one| one.facts.head.ledger.basis() == Some(Basis::Timestamp));
        warnings.push(Warning::WithoutGit {
            reason: reason.to_owned(),
            by_fingerprint: units.len() - by_time,
            by_time,
        });
    }
    let is_in_view = |one: &&Assessment| {
        !matches!(scope, Scope::Touched) || one.facts.changed.iter().any(|part| *part <= Part::Code)
    };
    let mut seen = FxHashSet::default();
    let old_faults = units.iter().filter(is_in_view).flat_map(|one| &one.verdict.old_faults);
    let old_faults: Vec<_> = old_faults.filter(|fault| seen.insert((&fault.path, &fault.problem))).cloned().collect();
    warnings.extend((!old_faults.is_empty()).then_some(Warning::OldFaults(old_faults)));
    warnings.extend(unknown_trailers(comparison));
    warnings
}

fn newly_unreadable_interface(comparison: &Comparison<'_>, one: &Assessment) -> Option<Warning> {
    let prompt = one.facts.changed.contains(&Part::Prompt).then_some(&one.unit.prompt)?;
    let line_in = |view: &View<'_>| interface::unreadable_from(&crate::text::decode(&view.files.read(prompt).ok()??));
    let line = line_in(&comparison.head).filter(|_| line_in(&comparison.base).is_none())?;
    Some(Warning::UnreadableInterface { prompt: prompt.clone(), line })
}

fn unknown_trailers(comparison: &Comparison<'_>) -> Vec<Warning> {
    if comparison.accepted.is_empty() {
        return Vec::new();
    }
    let units = || comparison.head.layout.units.iter().chain(&comparison.base.layout.units);
    let known: FxHashSet<String> = units().flat_map(trailer_names).map(|(name, _)| name).collect();
    // A trailer's value is tried whole and word by word, since a name may hold a space.
    let is_part_of_a_known_name = |word: &str| {
        comparison.accepted.iter().any(|name| known.contains(name) && name.split([' ', ',']).any(|part| part == word))
    };
    let mut unknown: Vec<&String> = comparison
        .accepted
        .iter()
        .filter(|name| !name.contains([' ', ',']) && !is_part_of_a_known_name(name))
        .collect();
    unknown.sort();
    let nearest = |name: &str| {
        let distances = units().map(|unit| (strsim::osa_distance(name, &crate::text::fold(unit.name())), unit.name()));
        distances.min().filter(|(distance, _)| *distance <= 2).map(|(_, unit)| unit.to_owned())
    };
    unknown
        .into_iter()
        .take(10)
        .map(|name| Warning::UnknownTrailer { name: name.clone(), nearest: nearest(name) })
        .collect()
}
