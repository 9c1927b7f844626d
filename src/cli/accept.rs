use rustc_hash::FxHashSet;

use super::{Exit, working_scene};
use crate::decide::verdict::trailer_advice;
use crate::engine::Scope;
use crate::error::{Error, Result};
use crate::git::Repo;
use crate::log::{self, Event};
use crate::project::fingerprint::{self, Annotation, Fingerprint};
use crate::sync::lock;
use crate::text::shell_path;
use crate::verdict::plan::Status;
use crate::{files, terminal};

#[derive(clap::Args)]
pub struct Arguments {
    #[arg(value_name = "UNIT", required_unless_present = "including")]
    units: Vec<String>,
    /// Take the units whose only finding is that this included file changed
    #[arg(long, value_name = "FILE", conflicts_with = "units")]
    including: Option<String>,
    /// Why they agree; it is kept in the fingerprint, where a reviewer sees it
    #[arg(long, value_name = "TEXT")]
    reason: String,
}

pub fn run(repo: &mut Repo, arguments: &Arguments) -> Result<Exit> {
    if !arguments.reason.contains(char::is_alphanumeric) {
        return Err(Error::new("--reason must say why prompt and code agree"));
    }
    let scene = working_scene(repo)?;
    let repo = scene.repo;
    let report =
        scene.report(arguments.including.as_deref().map_or(Scope::Named(&arguments.units), Scope::Including))?;
    let mut units = Vec::new();
    for (entry, assessment) in report.plan.units.iter().zip(&report.assessments) {
        let unit = &assessment.unit;
        if arguments.including.is_some() && entry.status != Status::ContextChanged {
            continue;
        }
        if let Some(holder) = lock::holders(&repo.root, unit).next() {
            return Err(holder.refusal(unit));
        }
        if entry.status == Status::Broken || scene.head.files.file(&unit.code.path)?.is_none() {
            return Err(Error::new(format!("cannot accept {}: {}", unit.name(), entry.reason)));
        }
        units.push((unit, entry.status));
    }

    let (mut written, mut to_stage) = (FxHashSet::default(), Vec::new());
    for (unit, status) in units {
        let file = &unit.fingerprints[0];
        let obstacle = match () {
            () if unit.strict => Some("pdd's strict mode uses signed records"),
            () if !written.insert(file) => Some("its fingerprint has the same name as another's"),
            () => None,
        };
        if let Some(obstacle) = obstacle {
            terminal::say(format!(
                "no fingerprint can record {}, as {obstacle}; commit with the trailer: PDD-Sync: {}",
                unit.name(),
                unit.name()
            ));
            continue;
        }
        let annotation = Annotation {
            accepted: Some(arguments.reason.clone()),
            context: if status == Status::Orphaned { String::new() } else { scene.head.context_hash(unit)? },
            holds_hand_edits: true,
            example_is_generated: false,
        };
        let content = fingerprint::to_json(&Fingerprint::take(scene.head.files, unit, "update", annotation)?)?;
        files::write(&files::inside(&repo.root, file)?, &content)?;
        log::write(repo, "accept", [(unit.prompt.as_str(), Event::Accepted { reason: arguments.reason.clone() })]);
        terminal::say(format!("accepted {}", unit.name()));
        if scene.head.files.file(file)?.is_none() && !repo.ignored([file.as_str()])?.is_empty() {
            terminal::say(trailer_advice(unit));
        } else {
            to_stage.push(shell_path(file));
        }
    }
    if !to_stage.is_empty() && repo.without_git().is_none() {
        terminal::say(format!("commit the record with the change: git add {}", to_stage.join(" ")));
    }
    Ok(Exit::Passed)
}
