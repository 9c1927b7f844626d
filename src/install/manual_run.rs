//! What `pre-commit run` or `prek run` was asked to check, when a person or CI started it and not git.

use sysinfo::{ProcessRefreshKind, ProcessesToUpdate, System, UpdateKind};

use crate::environment::variable;

/// A shell or a wrapper may stand between the manager and us.
const ANCESTORS_ASKED: usize = 3;

pub enum ManualRun {
    AllFiles,
    Range { base: String, head: String },
}

impl ManualRun {
    pub fn detect() -> Option<Self> {
        if let Some((base, head)) = variable("PRE_COMMIT_FROM_REF").zip(variable("PRE_COMMIT_TO_REF")) {
            return Some(Self::Range { base, head });
        }
        // Git names the index to the hooks of a commit, so an ordinary commit ends here.
        let is_manual = variable("PRE_COMMIT").is_some() && variable("GIT_INDEX_FILE").is_none();
        (is_manual && managers_arguments()?.iter().any(|argument| means_all_files(argument))).then_some(Self::AllFiles)
    }
}

/// No variable tells of `--all-files`, so the manager's own command line has to.
fn managers_arguments() -> Option<Vec<String>> {
    let mut system = System::new().ok()?;
    let details = ProcessRefreshKind::nothing().without_tasks().with_cmd(UpdateKind::Always);
    let mut pid = sysinfo::get_current_pid().ok()?;
    for _ in 0..=ANCESTORS_ASKED {
        system.refresh_processes_specifics(ProcessesToUpdate::Some(&[pid]), true, details);
        let process = system.process(pid)?;
        let words: Vec<String> = process.cmd().iter().map(|word| word.to_string_lossy().into_owned()).collect();
        // The program is the second word after `python`, and the third after `python -m`.
        let program = words.iter().take(3).position(|word| is_manager(word));
        if let Some(at) = program.filter(|at| *at == 0 || words[at - 1] != "hook") {
            return Some(words[at + 1..].to_vec());
        }
        pid = process.parent()?;
    }
    None
}

fn is_manager(program: &str) -> bool {
    let name = std::path::Path::new(program).file_stem().unwrap_or_default();
    ["pre-commit", "pre_commit", "prek"].iter().any(|manager| name == *manager)
}

/// pre-commit takes any clear start of an option, and both take short ones in a bunch.
fn means_all_files(argument: &str) -> bool {
    let is_bunch = |letters: &str| letters.contains('a') && letters.chars().all(|letter| "avq".contains(letter));
    argument.starts_with("--a") && "--all-files".starts_with(argument)
        || argument.strip_prefix('-').is_some_and(is_bunch)
}
