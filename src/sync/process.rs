//! Runs another program to its end or its time limit, and keeps the end of what it prints.

use std::io::{Read, Seek, SeekFrom};
use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use sysinfo::{Pid, ProcessRefreshKind, ProcessesToUpdate, System};

use crate::error::{Error, Result};
use crate::git::LOCAL_VARIABLES;
use crate::text::{shorten, without_secrets};

const OUTPUT_BYTES: u64 = 64 << 10;

pub struct Finished {
    /// `None` if it ran out of time.
    pub exit_code: Option<i32>,
    pub output: String,
}

impl Finished {
    pub fn succeeded(&self) -> bool {
        self.exit_code == Some(0)
    }

    pub fn ending(&self) -> String {
        self.exit_code.map_or_else(|| "ran out of time".to_owned(), |code| format!("exited with {code}"))
    }

    pub fn last_lines(&self) -> Vec<String> {
        let lines = self.output.lines().rev().filter(|line| line.contains(char::is_alphanumeric)).take(8);
        lines.map(|line| shorten(line, 200).into_owned()).collect::<Vec<_>>().into_iter().rev().collect()
    }
}

/// Cuts a child off from the repository that a hook's variables name, and from our model's key.
pub fn isolate<'c>(command: &'c mut Command, folder: &Path) -> &'c mut Command {
    for name in LOCAL_VARIABLES.iter().chain(&["PDD_HOOK_LLM_KEY", "PYTEST_CURRENT_TEST"]) {
        command.env_remove(name);
    }
    command.current_dir(folder).env("NO_COLOR", "1").env("PYTHONDONTWRITEBYTECODE", "1")
}

/// The child stays in our process group, so that Ctrl-C reaches it. `meanwhile` is called while it runs.
pub fn run(mut command: Command, limit: Option<Duration>, mut meanwhile: impl FnMut()) -> Result<Finished> {
    // A file, because a pipe would stay open as long as anything that the child started.
    let mut log = tempfile::tempfile()?;
    let spawned = command.stdout(log.try_clone()?).stderr(log.try_clone()?).spawn();
    let mut child = spawned
        .map_err(|error| Error::from(error).about(&format!("cannot run {}", command.get_program().display())))?;
    let start = Instant::now();
    let exit_code = loop {
        if let Some(status) = child.try_wait()? {
            break Some(status.code().unwrap_or(-1));
        } else if limit.is_some_and(|limit| start.elapsed() > limit) {
            kill_family(child.id());
            let _ = child.kill();
            child.wait()?;
            break None;
        }
        meanwhile();
        std::thread::sleep((start.elapsed() / 10).clamp(Duration::from_millis(1), Duration::from_millis(20)));
    };
    let mut output = Vec::new();
    log.seek(SeekFrom::Start(log.metadata()?.len().saturating_sub(OUTPUT_BYTES)))?;
    log.take(OUTPUT_BYTES).read_to_end(&mut output)?;
    Ok(Finished { exit_code, output: without_secrets(&String::from_utf8_lossy(&output), None) })
}

fn kill_family(parent: u32) {
    let Ok(mut system) = System::new() else { return };
    system.refresh_processes_specifics(ProcessesToUpdate::All, true, ProcessRefreshKind::nothing().without_tasks());
    let mut family = vec![Pid::from_u32(parent)];
    while let Some(member) = family.pop() {
        family.extend(
            system.processes().values().filter(|process| process.parent() == Some(member)).map(sysinfo::Process::pid),
        );
        let _ = system.process(member).map(sysinfo::Process::kill);
    }
}
