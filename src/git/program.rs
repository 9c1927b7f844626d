//! The `git` program, for what gix lacks: reftable, downloads, hooks and the last word on ownership.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use crate::error::{Error, Result};

/// What `git rev-parse --local-env-vars` lists: variables that tie a process to one repository.
pub const LOCAL_VARIABLES: &[&str] = &[
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_COMMON_DIR",
    "GIT_CONFIG",
    "GIT_CONFIG_COUNT",
    "GIT_CONFIG_PARAMETERS",
    "GIT_DIR",
    "GIT_GRAFT_FILE",
    "GIT_IMPLICIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_NO_REPLACE_OBJECTS",
    "GIT_OBJECT_DIRECTORY",
    "GIT_PREFIX",
    "GIT_REPLACE_REF_BASE",
    "GIT_SHALLOW_FILE",
    "GIT_WORK_TREE",
];

#[derive(Clone, Copy)]
pub struct Git<'a> {
    folder: &'a Path,
    offline: bool,
    index: Option<&'a Path>,
}

impl<'a> Git<'a> {
    pub(super) fn at(folder: &'a Path) -> Self {
        Self { folder, offline: false, index: None }
    }

    pub(super) fn offline(self) -> Self {
        Self { offline: true, ..self }
    }

    pub(super) fn bytes(self, arguments: &[&str]) -> Result<Vec<u8>> {
        let mut command = Command::new("git");
        command.arg("--no-optional-locks").args(arguments).current_dir(self.folder);
        command.env("GIT_TERMINAL_PROMPT", "0").stdin(Stdio::null());
        command.envs(self.index.map(|index| ("GIT_INDEX_FILE", index)));
        if self.offline {
            command.env("GIT_NO_LAZY_FETCH", "1");
        }
        let output = command.output().map_err(|error| Error::from(error).about("cannot run git"))?;
        if !output.status.success() {
            let said = String::from_utf8_lossy(&output.stderr).split_whitespace().collect::<Vec<_>>().join(" ");
            let (["-c", _, name, ..] | [name, ..]) = arguments else { return Err(Error::new(said)) };
            return Err(Error::new(said).about(&format!("git {name} failed")));
        }
        Ok(output.stdout)
    }

    pub(super) fn output(self, arguments: &[&str]) -> Result<String> {
        Ok(String::from_utf8_lossy(&self.bytes(arguments)?).trim_end_matches(['\r', '\n']).to_owned())
    }

    /// Where git keeps one of its own files or folders.
    pub(super) fn path_of(self, name: &str) -> Result<PathBuf> {
        self.output(&["rev-parse", "--path-format=absolute", "--git-path", name]).map(Into::into)
    }

    /// Makes a file known to another index, even if git ignores it.
    pub fn announce(self, file: &str, index: &'a Path) -> Result<()> {
        Self { index: Some(index), ..self }
            .bytes(&["--literal-pathspecs", "add", "--force", "--intent-to-add", "--", file])
            .map(drop)
    }

    pub fn hooks_folder(self) -> Result<PathBuf> {
        self.path_of("hooks")
    }

    /// The scope (`local`, `global`, ...) and value of `core.hooksPath`, if it is set.
    pub fn hooks_setting(self) -> Option<(String, String)> {
        let line = self.output(&["config", "--show-scope", "--get", "core.hooksPath"]).ok()?;
        line.split_once('\t').map(|(scope, value)| (scope.to_owned(), value.to_owned()))
    }

    /// The commands that git's configuration attaches to a hook. Before version 2.54 git runs none.
    pub fn configured_hooks(self, hook: &str) -> Vec<String> {
        let names = self.output(&["hook", "list", hook]).unwrap_or_default();
        // The lines for a disabled hook and for the hook file are not bare names, so they have no command.
        let command = |name| self.output(&["config", "--get", &format!("hook.{name}.command")]).ok();
        names.lines().filter_map(command).collect()
    }
}
