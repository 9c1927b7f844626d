//! A throwaway repository with its own home, and the `calc` unit that most tests use.

pub mod calc;
pub mod github;
pub mod histories;
mod pdd;
pub mod server;
pub mod shop;
mod stand_in;

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::rc::Rc;

use serde_json::Value;
use sha2::{Digest, Sha256};

pub const BINARY: &str = env!("CARGO_BIN_EXE_pdd-hook");

#[derive(Clone)]
pub struct Project {
    scratch: Rc<tempfile::TempDir>,
    pub root: PathBuf,
    variables: Vec<(String, OsString)>,
}

#[derive(Debug)]
pub struct Run {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Run {
    pub fn of(mut command: Command) -> Self {
        let output = command.output().unwrap_or_else(|error| panic!("{command:?}: {error}"));
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        Self { code: output.status.code().unwrap_or(-1), stdout: text(&output.stdout), stderr: text(&output.stderr) }
    }

    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, code, "\n{}", self.all());
        self
    }

    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        assert!(self.all().contains(text), "expected {text:?} in:\n{}", self.all());
        self
    }

    #[track_caller]
    pub fn omits(self, text: &str) -> Self {
        assert!(!self.all().contains(text), "did not expect {text:?} in:\n{}", self.all());
        self
    }

    #[track_caller]
    pub fn says_nothing(self) {
        assert_eq!((self.code, self.all().as_str()), (0, ""));
    }

    pub fn all(&self) -> String {
        format!("{}{}", self.stdout, self.stderr)
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}:\n{}", self.all()))
    }
}

pub fn sha256(content: impl AsRef<[u8]>) -> String {
    hex::encode(Sha256::digest(content))
}

/// A program that `.ci/run` installs, from the folder that it names.
pub fn tool(name: &str) -> PathBuf {
    let folders =
        std::env::var_os("PDD_HOOK_TEST_TOOLS").expect("PDD_HOOK_TEST_TOOLS lists the tools' folders; see .ci/run");
    which::which_in(name, Some(folders), ".").unwrap_or_else(|_| panic!("{name} is not in PDD_HOOK_TEST_TOOLS"))
}

impl Project {
    pub fn folder() -> Self {
        let scratch = tempfile::tempdir().unwrap();
        let root = dunce::canonicalize(scratch.path()).unwrap().join("project");
        std::fs::create_dir(&root).unwrap();
        let project = Self { scratch: scratch.into(), root, variables: Vec::new() };
        let config = "[user]\nname = Ann\nemail = ann@example.com\n[init]\ndefaultBranch = main\n[advice]\ndetachedHead = false\n\
                      [protocol \"file\"]\nallow = always\n[gc]\nauto = 0\n[maintenance]\nauto = false\n[uploadpack]\nallowFilter = true\n";
        std::fs::write(project.outside(".gitconfig"), config).unwrap();
        project
    }

    pub fn repository() -> Self {
        let project = Self::folder();
        project.git("init -q");
        project
    }

    /// A path in the home folder, beside the project.
    pub fn outside(&self, name: &str) -> PathBuf {
        dunce::canonicalize(self.scratch.path()).unwrap().join(name)
    }

    pub fn at(&self, folder: impl AsRef<Path>) -> Self {
        Self { root: self.root.join(folder), ..self.clone() }
    }

    pub fn with(&self, name: &str, value: impl Into<OsString>) -> Self {
        let mut project = self.clone();
        project.variables.push((name.to_owned(), value.into()));
        project
    }

    pub fn cloned(&self, name: &str, options: &str) -> Self {
        self.git(&format!("clone -q {options} file://{} {}", self.root.display(), self.outside(name).display()));
        self.at(self.outside(name))
    }

    pub fn command(&self, program: impl AsRef<Path>, arguments: &str) -> Command {
        let mut command = Command::new(program.as_ref());
        command.args(shlex::split(arguments).unwrap()).current_dir(&self.root).stdin(Stdio::null()).env_clear();
        command.envs(std::env::vars_os().filter(|(name, _)| name == "PATH" || name == "PYENV_ROOT"));
        command.env("HOME", self.outside("")).env("GIT_CONFIG_NOSYSTEM", "1").env("GIT_EDITOR", "true");
        // Fixed dates make commit ids the same in every run.
        command.env("GIT_AUTHOR_DATE", "2027-01-01T00:00:00Z").env("GIT_COMMITTER_DATE", "2027-01-01T00:00:00Z");
        command.envs(self.variables.iter().cloned());
        command
    }

    pub fn run(&self, arguments: &str) -> Run {
        Run::of(self.command(BINARY, arguments))
    }

    pub fn try_git(&self, arguments: &str) -> Run {
        Run::of(self.command("git", arguments))
    }

    #[track_caller]
    pub fn git(&self, arguments: &str) -> Run {
        self.try_git(arguments).exits(0)
    }

    pub fn id(&self, revision: &str) -> String {
        self.git(&format!("rev-parse {revision}")).stdout.trim().to_owned()
    }

    #[track_caller]
    pub fn commit(&self, message: &str) -> Run {
        self.git("add -A");
        self.git(&format!("commit -q --allow-empty -m {}", shlex::try_quote(message).unwrap()))
    }

    pub fn write(&self, file: &str, content: impl AsRef<[u8]>) -> &Self {
        let path = self.root.join(file);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, content).unwrap();
        self
    }

    pub fn script(&self, file: &str, content: &str) -> &Self {
        // Written by another process, since a file that any thread here has open for writing cannot be run.
        self.write(&format!("{file}.text"), content);
        let path = self.root.join(file);
        Run::of(self.command("install", &format!("-m 755 '{0}.text' '{0}'", path.display()))).exits(0);
        self.remove(&format!("{file}.text"))
    }

    pub fn link(&self, file: &str, target: &str) -> &Self {
        let path = self.root.join(file);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::os::unix::fs::symlink(target, path).unwrap();
        self
    }

    #[track_caller]
    pub fn read(&self, file: &str) -> String {
        fs_err::read_to_string(self.root.join(file)).unwrap()
    }

    pub fn has(&self, file: &str) -> bool {
        self.root.join(file).symlink_metadata().is_ok()
    }

    pub fn append(&self, file: &str, text: &str) -> &Self {
        self.write(file, self.read(file) + text)
    }

    #[track_caller]
    pub fn replace(&self, file: &str, old: &str, new: &str) -> &Self {
        assert!(self.read(file).contains(old), "{old:?} is not in {file}");
        self.write(file, self.read(file).replacen(old, new, 1))
    }

    pub fn remove(&self, file: &str) -> &Self {
        fs_err::remove_file(self.root.join(file)).unwrap();
        self
    }

    #[track_caller]
    pub fn plan(&self, arguments: &str) -> Value {
        self.run(&format!("check --format json {arguments}")).json()
    }

    /// The only unit that the plan lists.
    #[track_caller]
    pub fn unit(&self, arguments: &str) -> Value {
        let plan = self.plan(arguments);
        assert_eq!(plan["units"].as_array().unwrap().len(), 1, "{plan:#}");
        plan["units"][0].clone()
    }

    /// One field of each listed unit, joined by spaces.
    #[track_caller]
    pub fn each(&self, pointer: &str, arguments: &str) -> String {
        let plan = self.plan(arguments);
        let field = |unit: &Value| {
            unit.pointer(pointer)
                .map_or("null".to_owned(), |value| value.as_str().map_or(value.to_string(), str::to_owned))
        };
        plan["units"].as_array().unwrap().iter().map(field).collect::<Vec<_>>().join(" ")
    }

    #[track_caller]
    pub fn status(&self, arguments: &str) -> String {
        self.each("/status", arguments)
    }

    /// Asserts the status of the uncommitted change in the working tree, in the index, and once committed.
    /// Returns the unit as `--staged` shows it.
    #[track_caller]
    pub fn commits_as(&self, status: &str) -> Value {
        assert_eq!(self.status(""), status, "working tree");
        self.git("add -A");
        let staged = self.plan("--staged");
        assert_eq!(self.status("--staged"), status, "index");
        self.commit("Change");
        assert_eq!(self.status("--base HEAD~1"), status, "commit");
        staged["units"][0].clone()
    }
}
