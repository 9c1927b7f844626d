//! Collects from git and the project the facts that `decide` needs, and assembles the plan.

mod assess;
mod condition;
mod docs;
mod generated;
mod losses;
mod scene;
mod select;
mod timeline;
mod undated;
mod walk;

use rayon::prelude::*;

pub use assess::Assessment;
pub use docs::DocStore;
pub use scene::{Head, Scene, View};
pub use select::find_unit;

use crate::decide::state::Basis;
use crate::error::Result;
use crate::verdict::order;
use crate::verdict::plan::{Level, Plan, Status};
use crate::{path, text};

/// Which units to report.
#[derive(Clone, Copy)]
pub enum Scope<'a> {
    Touched,
    All,
    Named(&'a [String]),
    /// The unit with exactly this prompt.
    Prompt(&'a str),
    /// The units that include this file, at any depth.
    Including(&'a str),
}

pub struct Report {
    pub plan: Plan,
    /// The facts behind each of the plan's units, in the same order.
    pub assessments: Vec<Assessment>,
}

impl Scene<'_> {
    pub fn report(&self, scope: Scope<'_>) -> Result<Report> {
        let selected = select::select(self, scope)?;
        self.repo.follow(selected.iter().flat_map(|selection| [&selection.unit.prompt, &selection.unit.code.path]));
        let assess = |selection: &select::Selection<'_>| Ok(assess::assess(self, selection)?.map(Box::new));
        // Starting threads costs more than judging a few units.
        let assessed = if selected.len() < 4 {
            selected.iter().map(assess).collect()
        } else {
            selected.par_iter().map(assess).collect::<Result<Vec<_>>>()
        }?;
        let mut assessed: Vec<_> = assessed.into_iter().flatten().map(Some).collect();
        let order = order::dependencies_first(&order::dependencies(assessed.iter().flatten().map(|unit| &unit.0)));
        let (units, assessments): (Vec<_>, Vec<_>) =
            order.into_iter().filter_map(|at| assessed[at].take().map(|unit| *unit)).unzip();
        let base = self.base.commit.id.committed().map(|id| id.to_string());
        Ok(Report { plan: Plan { version: 1, base, units, warnings: self.warnings(&assessments) }, assessments })
    }

    fn warnings(&self, assessments: &[Assessment]) -> Vec<String> {
        let mut warnings = self.warnings.clone();
        let count = |is: fn(&Assessment) -> bool| {
            Some(assessments.iter().filter(|assessment| is(assessment)).count()).filter(|count| *count > 0)
        };
        warnings.extend(assessments.iter().filter_map(|assessment| assessment.warning.clone()));
        if let Some(cut) = count(|unit| unit.warning.is_none() && unit.facts.head.state.basis() == Some(Basis::Cut)) {
            warnings.push(format!(
                "this clone is shallow and ends before the sync point of {}, so older drift is not seen; run `git fetch --unshallow`",
                text::count(cut, "unit")
            ));
        }
        if count(|assessment| assessment.unit.strict && assessment.facts.status() != Status::InSync).is_some() {
            warnings.push(
                "this project uses pdd's strict mode, whose signed records are not read; history decides".to_owned(),
            );
        }
        for root in &self.head.layout.on_defaults {
            if assessments
                .iter()
                .any(|assessment| assessment.unit.root == *root && assessment.facts.status().level() >= Level::Drift)
            {
                warnings.push(format!("{} has no `contexts` map, so pdd's defaults apply", path::join(root, ".pddrc")));
            }
        }
        if let Some(reason) = self.repo.without_git() {
            let dated = count(|unit| unit.facts.head.state.basis() == Some(Basis::Timestamp)).unwrap_or(0);
            warnings.push(format!(
                "{reason}; judged {} by fingerprint and {dated} by modification time",
                text::count(assessments.len() - dated, "unit")
            ));
        }
        warnings
    }
}
