//! Runs a unit's example and tests, which only `sync` does.

use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;

use super::agenda::Step;
use super::process::{self, Finished};
use super::usual_commands::usual_commands;
use crate::error::Result;
use crate::path;
use crate::project::Unit;
use crate::project::settings::{self, Settings};
use crate::text::shell_path;

const DEFAULT_SECONDS: u32 = 300;

pub struct Runner {
    example: Option<String>,
    test: Option<String>,
    limit: Duration,
}

impl Runner {
    pub fn new(root: &Path, settings: &Settings, unit: &Unit) -> Self {
        let own = settings
            .run
            .iter()
            .find(|(language, _)| language.eq_ignore_ascii_case(&unit.language))
            .map(|(_, commands)| commands.clone())
            .unwrap_or_default();
        let usual = usual_commands(root, unit);
        Self {
            example: own.example.or(usual.example),
            test: own.test.or(usual.test),
            limit: Duration::from_secs(settings.timeout_seconds.map_or(DEFAULT_SECONDS, Into::into).into()),
        }
    }

    /// A shell command for the project's folder, or why there is none.
    pub fn command_line(&self, unit: &Unit, step: Step, tests: &[&String]) -> Result<String, String> {
        let (template, key) = if step == Step::RunExample { (&self.example, "example") } else { (&self.test, "test") };
        let template = template.as_ref().ok_or_else(|| {
            let file = if step == Step::RunExample { &unit.example.path } else { &unit.test.path };
            format!("no command is known that runs {file}; set run.{}.{key} in {}", unit.language, settings::FILE)
        })?;
        let word = |file: &String| shell_path(unit.local(file));
        let values = [
            ("code}", word(&unit.code.path)),
            ("example}", word(&unit.example.path)),
            ("tests}", tests.iter().copied().map(word).collect::<Vec<_>>().join(" ")),
        ];
        // In one pass, so that braces in a file's name are never taken for a placeholder.
        let fill = |(at, piece): (usize, &str)| match values
            .iter()
            .find_map(|(name, value)| Some((value, piece.strip_prefix(name)?)))
        {
            _ if at == 0 => piece.to_owned(),
            Some((value, rest)) => format!("{value}{rest}"),
            None => format!("{{{piece}"),
        };
        Ok(template.split('{').enumerate().map(fill).collect())
    }

    /// `Err` inside says why nothing could be run.
    pub fn run(
        &self,
        root: &Path,
        unit: &Unit,
        step: Step,
        tests: &[&String],
        meanwhile: impl FnMut(),
    ) -> Result<Result<Finished, String>> {
        // A sparse checkout can have the file in git and not on disk.
        let is_absent =
            if step == Step::RunExample { !root.join(&unit.example.path).is_file() } else { tests.is_empty() };
        if is_absent {
            return Ok(Err("the file is not checked out".to_owned()));
        }
        let line = match self.command_line(unit, step, tests) {
            Ok(line) => line,
            Err(why) => return Ok(Err(why)),
        };
        let mut command = Command::new(shell());
        let project = root.join(&unit.root);
        let inherited = std::env::var_os("PYTHONPATH")
            .map(|folders| std::env::split_paths(&folders).collect::<Vec<_>>())
            .unwrap_or_default();
        let imports = std::env::join_paths(
            inherited.into_iter().chain([project.clone(), root.join(path::parent(&unit.code.path))]),
        )
        .unwrap_or_default();
        process::isolate(&mut command, &project).args(["-c", &line]).env("PYTHONPATH", imports).stdin(Stdio::null());
        let finished = process::run(command, Some(self.limit), meanwhile)?;
        Ok(match finished.exit_code {
            Some(127) => Err(format!("the program in `{line}` is not installed")),
            Some(1) if finished.output.trim_end().ends_with("No module named pytest") => {
                Err("pytest is not installed".to_owned())
            }
            Some(5) if line.contains("pytest") => Err("pytest found no test".to_owned()),
            Some(0) if step == Step::RunTests && ran_no_test(&finished.output) => {
                Err(format!("`{line}` found no test, or skipped all"))
            }
            _ => Ok(finished),
        })
    }
}

/// A runner can say so, and still exit 0.
fn ran_no_test(output: &str) -> bool {
    let finds_none = |line: &str| {
        matches!(line, "# tests 0" | "ℹ tests 0")
            || line.starts_with("No tests found")
            || line.starts_with("No test files found")
    };
    // pytest ends with a line such as "3 passed, 1 skipped in 0.01s".
    let summary = output.lines().rfind(|line| !line.trim().is_empty()).unwrap_or_default();
    let skips_all = summary.contains(" skipped in ") && !summary.contains("passed");
    skips_all || output.lines().any(finds_none)
}

/// Commands are written for `sh`. On Windows, Git brings one that is usually not on PATH.
fn shell() -> std::path::PathBuf {
    let beside_git = || {
        let git = which::which_global("git").ok()?;
        git.ancestors().map(|folder| folder.join("bin/sh.exe")).find(|shell| shell.is_file())
    };
    which::which_global("sh").ok().or_else(beside_git).unwrap_or_else(|| "sh".into())
}

/// The last number that stands before one of the words, as in "3 passed, 1 failed".
pub fn counted(output: &str, words: &[&str]) -> Option<u32> {
    let tokens: Vec<_> = output.split(|c: char| !c.is_alphanumeric()).filter(|token| !token.is_empty()).collect();
    tokens.array_windows().rev().filter(|[_, word]| words.contains(word)).find_map(|[number, _]| number.parse().ok())
}
