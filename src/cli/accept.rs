use rustc_hash::FxHashSet;

use super::{Exit, working_tree};
use crate::engine::{self, Detail, Question, Scope};
use crate::error::{Error, Result};
use crate::git::Repo;
use crate::log::{self, Event};
use crate::project::fingerprint::{self, Annotation, Fingerprint};
use crate::report::reasons::{reason, trailer_advice};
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
    let comparison = working_tree(repo)?;
    let repo = comparison.repo;
    let scope = arguments.including.as_deref().map_or(Scope::Named(&arguments.units), Scope::Including);
    let report = engine::answer(&comparison, Question { scope, detail: Detail::Findings, model: None })?;
    let mut units = Vec::new();
    for assessment in &report.units {
        let (unit, status) = (&assessment.unit, assessment.verdict.status);
        if arguments.including.is_some() && status != Status::ContextChanged {
            continue;
        }
        if let Some(holder) = lock::holders(&repo.root, unit).next() {
            return Err(holder.refusal(unit));
        }
        if status == Status::Broken || comparison.head.files.file(&unit.code.path)?.is_none() {
            return Err(Error::new(format!("cannot accept {}: {}", unit.name(), reason(assessment))));
        }
        units.push((unit, status));
    }

    let (mut written, mut to_stage) = (FxHashSet::default(), Vec::new());
    for (unit, status) in units {
        // A removal's acceptance is looked for under pdd's name alone.
        let file =
            unit.own_fingerprint.as_ref().filter(|_| status != Status::Orphaned).unwrap_or(&unit.fingerprints[0]);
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
            context: if status == Status::Orphaned { String::new() } else { comparison.head.context_hash(unit)? },
            holds_hand_edits: true,
            ..Annotation::default()
        };
        let content = fingerprint::to_json(&Fingerprint::take(comparison.head.files, unit, "update", annotation)?)?;
        files::write(&files::inside(&repo.root, file)?, &content)?;
        log::write(repo, "accept", [(unit.prompt.as_str(), Event::Accepted { reason: arguments.reason.clone() })]);
        terminal::say(format!("accepted {}", unit.name()));
        if comparison.head.files.file(file)?.is_none() && !repo.ignored([file.as_str()])?.is_empty() {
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
