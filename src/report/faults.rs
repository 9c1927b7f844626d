//! The words for what is wrong with a unit's files, and for the rules that place them.

use crate::limits;
use crate::project::{Fault, Obstacle, Problem, Rule, settings};
use crate::text::some_of;

pub fn rule(rule: Rule) -> &'static str {
    match rule {
        Rule::Mapping => "a mapping in .pdd-hook.yaml",
        Rule::Architecture => "architecture.json",
        Rule::Template => "an outputs template in .pddrc",
        Rule::Folder => "an output path in .pddrc",
        Rule::Variable => "a PDD_*_OUTPUT_PATH variable",
        Rule::Default => "pdd's default",
        Rule::Beside => "the test beside the code",
        Rule::Inferred => "inferred from its name",
    }
}

fn obstacle(obstacle: Obstacle) -> &'static str {
    match obstacle {
        Obstacle::Missing => "is missing",
        Obstacle::OutsideRepository => "leads outside the repository",
        Obstacle::OutsideProject => "lies outside the project",
        Obstacle::SymlinkLoop => "is a loop of symlinks",
        Obstacle::Folder => "is a folder",
        Obstacle::Submodule => "lies in a submodule",
    }
}

pub fn problem(problem: &Problem) -> String {
    let add_mapping = format!("add a mapping to {}", settings::FILE);
    match problem {
        Problem::MissingInclude { target, .. } => format!("the include {target} is missing"),
        Problem::UnusableInclude { target, obstacle: why } => format!("the include {target} {}", obstacle(*why)),
        Problem::IncludeCycle { target } => format!("the include {target} leads back to this file"),
        Problem::IncludesTooDeep => format!("includes are nested more than {} deep", limits::INCLUDE_DEPTH),
        Problem::UnusableOutput { output, obstacle: why } => {
            format!("its output {} (from {}) {}", output.path, rule(output.rule), obstacle(*why))
        }
        Problem::UnusableSymlink(Obstacle::Missing) => "the symlink's target is missing".to_owned(),
        Problem::UnusableSymlink(why) => format!("the symlink {}", obstacle(*why)),
        Problem::NameIsNotText => "the name is not UTF-8".to_owned(),
        Problem::Unmerged => "the file is unmerged; resolve it and `git add` it".to_owned(),
        Problem::ConflictMarkers => "the fingerprint holds conflict markers; keep either side's version".to_owned(),
        Problem::Unreadable(message) => message.clone(),
        Problem::SeveralEntries(paths) => {
            format!("several entries of architecture.json fit: {}; {add_mapping}", paths.join(", "))
        }
        Problem::SeveralCandidates { configured, candidates } => {
            format!(
                "{configured} does not exist, and it is not clear whether the code is {}; {add_mapping}",
                some_of(candidates)
            )
        }
        Problem::UnknownPlaceholder { template, placeholder } => {
            format!("the template {template} in .pddrc has the unknown placeholder {placeholder}")
        }
    }
}

pub fn fault(fault: &Fault) -> String {
    let line = fault.line.map_or_else(String::new, |line| format!(":{line}"));
    format!("{}{line}: {}", fault.path, problem(&fault.problem))
}

pub fn some_faults(faults: &[Fault]) -> String {
    some_of(&faults.iter().map(fault).collect::<Vec<_>>())
}

/// The line of `.pdd-hook.yaml` that gives a prompt its code.
pub fn mapping(prompt: &str, code: &str) -> String {
    format!("add to {}: mappings: {{{prompt:?}: {{code: {code:?}}}}}", settings::FILE)
}
