use super::{Exit, working_scene};
use crate::decide::delta::Delta;
use crate::decide::state::Basis;
use crate::decide::{Docs, judge};
use crate::engine::{DocStore, Scope};
use crate::error::Result;
use crate::git::Repo;
use crate::report::explain::Explanation;
use crate::verdict::plan::Part;
use crate::{llm, terminal};

#[derive(clap::Args)]
pub struct Arguments {
    unit: String,
}

pub fn run(repo: &mut Repo, arguments: &Arguments) -> Result<Exit> {
    let scene = working_scene(repo)?;
    let mut report = scene.report(Scope::Named(std::slice::from_ref(&arguments.unit)))?;
    llm::review(scene.repo, &mut report, llm::Caller::Command);
    let docs = DocStore::new(scene.repo);
    for (entry, assessment) in report.plan.units.iter().zip(&report.assessments) {
        let (unit, state) = (&assessment.unit, &assessment.facts.head.state);
        let [prompt, code] = assessment
            .versions
            .map(|(old, new)| Ok::<_, crate::error::Error>((docs.doc_or_empty(old)?, docs.doc_or_empty(new)?)));
        let (prompt, code) = (prompt?, code?);
        let patches = [&prompt, &code].map(|(old, new)| new.patch_since(old));
        let both_differ =
            patches.iter().all(|patch| !patch.is_empty()) && assessment.versions.iter().all(|(old, _)| old.is_some());

        let mut edits = Vec::new();
        for (file, open) in [(Part::Prompt, &state.prompt_edits), (Part::Code, &state.code_edits)] {
            for edit in open {
                edits.push((file, scene.describe(edit.commit)?));
            }
        }

        let acceptance =
            unit.fingerprints.iter().find_map(|file| scene.fingerprint(&scene.head, file).ok()??.pdd_hook?.accepted);
        let explanation = Explanation {
            entry,
            unit,
            present: unit
                .files()
                .chain(&unit.fingerprints)
                .map(String::as_str)
                .filter(|file| matches!(scene.record(&scene.head, file), Ok(Some(_))))
                .collect(),
            includes: if assessment.facts.is_orphaned { Vec::new() } else { scene.head.layout.graph.context_of(unit) },
            sync_point: state
                .sync
                .map(|sync| scene.describe(sync.commit).map(|commit| (sync.basis, commit)))
                .transpose()?,
            acceptance: acceptance.filter(|_| matches!(state.basis(), Some(Basis::Fingerprint { accepted: true, .. }))),
            edits,
            opinion: both_differ.then(|| judge::judge(&Delta::between(vec![prompt]), &Delta::between(vec![code]))),
            patches,
        };
        terminal::print(&explanation.render())?;
    }
    report.plan.warnings.iter().for_each(|warning| terminal::warn(warning));
    Ok(Exit::Passed)
}
