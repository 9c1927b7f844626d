//! The hooks folder: what stands at each hook's place, installing and uninstalling.

use std::path::{Path, PathBuf};

use super::script::{self, Script, is_ours};
use super::{lfs, managers};
use crate::error::{Error, Result};
use crate::git::Repo;
use crate::{files, text};

pub const HOOKS: [&str; 6] =
    ["pre-commit", "post-merge", "post-rewrite", "prepare-commit-msg", "pre-applypatch", "pre-rebase"];
const SAVED: &str = ".before-pdd-hook";
/// A copy of our script that the user has edited, and that cannot stay in its place.
const EDITED: &str = ".edited";
/// Where other installers move a hook that is in their way.
const DISPLACED: [&str; 2] = [".legacy", ".old"];

pub struct Hooks<'r> {
    repo: &'r Repo,
    pub folder: PathBuf,
}

/// What stands at a hook's place.
#[derive(Debug, PartialEq)]
pub enum Found {
    Nothing,
    Ours,
    /// Ours, but git cannot run it.
    Damaged(String),
    Manager {
        name: &'static str,
        runs_us: bool,
    },
    Other,
}

/// Something wrong with a hook that `install` does not mend.
pub struct Warning {
    pub finding: String,
    pub fix: String,
}

/// A dangling symlink counts too.
fn exists(file: &Path) -> bool {
    file.symlink_metadata().is_ok()
}

#[cfg(unix)]
fn make_executable(file: &Path) -> Result<()> {
    use std::os::unix::fs::PermissionsExt;
    Ok(fs_err::set_permissions(file, std::fs::Permissions::from_mode(0o755))?)
}

#[cfg(not(unix))]
fn make_executable(_: &Path) -> Result<()> {
    Ok(())
}

fn is_executable(file: &Path) -> bool {
    if cfg!(unix) { which::which(file).is_ok() } else { file.is_file() }
}

/// A program in the folder of `file`, ready to take its place in one step.
fn draft_program(file: &Path, content: &[u8]) -> Result<tempfile::TempPath> {
    let draft = files::draft(file, content)?.into_temp_path();
    make_executable(&draft)?;
    Ok(draft)
}

fn parse<'a>(hook: &'a str, file: &Path) -> Option<Script<'a>> {
    Script::parse(hook, &files::read(file).ok()??)
}

impl<'r> Hooks<'r> {
    pub fn of(repo: &'r Repo) -> Result<Self> {
        repo.common_dir()?;
        if repo.git().hooks_setting().is_some_and(|(_, value)| value.is_empty() || value == "/dev/null") {
            return Err(Error::new("core.hooksPath turns hooks off here")
                .help("run `git config --unset core.hooksPath`, then install"));
        }
        Ok(Self { repo, folder: repo.git().hooks_folder()? })
    }

    fn file(&self, hook: &str, suffix: &str) -> PathBuf {
        self.folder.join(format!("{hook}{suffix}"))
    }

    /// Beside the hooks folder: links that let a saved hook run under its own name.
    fn aliases(&self) -> PathBuf {
        self.folder.with_added_extension("pdd-hook")
    }

    /// Whether git's configuration runs us for this hook, directly or through a manager.
    fn is_configured(&self, hook: &str) -> bool {
        let commands = self.repo.git().configured_hooks(hook);
        commands.iter().any(|command| managers::command_runs_us(command, &self.repo.root))
    }

    pub fn inspect(&self, hook: &str) -> Found {
        if self.is_configured(hook) {
            return Found::Manager { name: "git's configuration", runs_us: true };
        }
        let file = self.file(hook, "");
        let script = script::read(&file).unwrap_or_default();
        if is_ours(&file) {
            let binary = script::binary_in(&script).unwrap_or_default();
            return match () {
                () if !is_executable(&file) => Found::Damaged("it is not executable".to_owned()),
                () if script.contains('\r') => Found::Damaged("it has CRLF line endings".to_owned()),
                () if !is_executable(binary.as_ref()) && which::which("pdd-hook").is_err() => {
                    Found::Damaged(format!("{binary} is gone"))
                }
                () => Found::Ours,
            };
        }
        match managers::owning(&self.folder, &script) {
            Some(manager) => Found::Manager {
                name: manager.name,
                runs_us: manager.runs_us(&self.repo.root) || is_ours(&self.file(hook, DISPLACED[0])),
            },
            None if file.is_symlink() && !file.exists() => Found::Damaged("it is a symlink to nothing".to_owned()),
            None if exists(&file) => Found::Other,
            None => Found::Nothing,
        }
    }

    pub fn warnings(&self) -> Vec<Warning> {
        let mut warnings = Vec::new();
        for hook in HOOKS.into_iter().filter(|hook| is_ours(&self.file(hook, ""))) {
            if self.is_configured(hook) {
                let finding = format!("{hook} runs pdd-hook twice, from git's configuration and from its file");
                warnings.push(Warning { finding, fix: "pdd-hook install".to_owned() });
            }
            if parse(hook, &self.file(hook, "")).is_some_and(|script| script.has_unreachable_lines()) {
                let finding = format!("the lines added at the end of {hook} never run");
                warnings.push(Warning { finding, fix: "move them above the line `status=0`".to_owned() });
            }
        }
        warnings.extend(self.missing_lfs_hook());
        warnings
    }

    fn missing_lfs_hook(&self) -> Option<Warning> {
        let hook = lfs::SHARED_HOOK;
        let (file, saved) = (self.file(hook, ""), self.file(hook, SAVED));
        if !is_ours(&file) || !lfs::has_hooks_in(&self.folder) || lfs::is_called_by(&file) || lfs::is_called_by(&saved)
        {
            return None;
        }
        let is_unedited = parse(hook, &file).is_some_and(|script| script.without_ours().is_none());
        let fix = if is_unedited && !exists(&saved) {
            "pdd-hook uninstall && git lfs install && pdd-hook install".to_owned()
        } else {
            format!("add `git lfs {hook} \"$@\"` above the line `status=0` in {}", file.display())
        };
        Some(Warning { finding: format!("Git LFS could not install its {hook} hook beside ours"), fix })
    }

    /// Refuses before it changes anything. Returns a line about each hook.
    pub fn install(&self) -> Result<Vec<String>> {
        let (configured, needed): (Vec<_>, Vec<_>) = HOOKS.into_iter().partition(|hook| self.is_configured(hook));
        if !needed.is_empty() {
            self.refuse_shared_folder()?;
        }
        for &hook in &needed {
            let (file, saved) = (self.file(hook, ""), self.file(hook, SAVED));
            if let Some(manager) =
                managers::owning(&self.folder, &script::read(&file).filter(|_| !is_ours(&file)).unwrap_or_default())
            {
                if manager.runs_us(&self.repo.root) {
                    return Ok(vec![format!("{} runs pdd-hook here already", manager.name)]);
                }
                let mut error = Error::new(format!(
                    "{} manages the hooks here and would overwrite ours, so nothing was installed",
                    manager.name
                ));
                error.help = Some(manager.advice(&self.repo.root));
                return Err(error);
            }
            if exists(&file) && !is_ours(&file) && exists(&saved) && script::read(&file) != script::read(&saved) {
                let error = Error::new(format!(
                    "{} is not ours, and an earlier hook is already saved as {}",
                    file.display(),
                    saved.display()
                ));
                return Err(error.help("merge the two or remove one, then run `pdd-hook install` again"));
            }
        }
        hide_working_files(self.repo)?;
        let binary = dunce::canonicalize(std::env::current_exe()?)?.to_string_lossy().replace('\\', "/");
        let is_in_checkout =
            self.folder.starts_with(&self.repo.root) && !self.folder.starts_with(self.repo.common_dir()?);
        let mut done = Vec::new();
        for hook in configured {
            // Git would run the file as well.
            done.extend(self.uninstall_one(hook)?);
            done.push(format!("{hook}: git's configuration runs pdd-hook here already"));
        }
        for hook in needed {
            done.push(self.install_one(hook, &binary)?);
        }
        if is_in_checkout {
            let note = "core.hooksPath is in the working tree, so git sees these files; if you commit them, others need pdd-hook on PATH";
            done.push(note.to_owned());
        }
        done.extend(self.warnings().iter().map(|Warning { finding, fix }| format!("{finding}; fix: {fix}")));
        Ok(done)
    }

    fn refuse_shared_folder(&self) -> Result<()> {
        match self.repo.git().hooks_setting() {
            Some((scope, value)) if matches!(scope.as_str(), "global" | "system") => {
                let own = text::shell_word(&self.repo.common_dir()?.join("hooks").to_string_lossy());
                let error = Error::new(format!(
                    "core.hooksPath is {value} in the {scope} configuration, so installing would affect every repository"
                ));
                Err(error.help(format!(
                    "either call `pdd-hook hook pre-commit` from the hooks there, or give this repository its own hooks \
                     (the {scope} ones then stop running here): git config --local core.hooksPath {own}"
                )))
            }
            _ => Ok(()),
        }
    }

    fn install_one(&self, hook: &str, binary: &str) -> Result<String> {
        let (file, saved) = (self.file(hook, ""), self.file(hook, SAVED));
        let installed = if is_ours(&file) { parse(hook, &file) } else { None };
        let is_beyond_repair = is_ours(&file) && installed.is_none();
        let content = installed.unwrap_or(Script::new(hook)).render(binary);
        if files::read(&file).is_ok_and(|old| old.as_ref() == Some(&content)) && is_executable(&file) {
            return Ok(format!("{hook}: already installed"));
        }
        let draft = draft_program(&file, &content)?;
        let mut line = format!("{hook}: installed");
        if is_beyond_repair {
            line += &self.set_aside(hook, &file)?;
        } else if exists(&file) && !is_ours(&file) {
            fs_err::rename(&file, &saved)?;
            self.keep_its_name(hook)?;
        }
        draft.persist(&file).map_err(std::io::Error::from)?;
        if exists(&saved) {
            line += &format!("; the existing hook, now {hook}{SAVED}, runs first");
        }
        Ok(line)
    }

    /// Moves an edited script of ours to a name that is free. Returns the words that say so.
    fn set_aside(&self, hook: &str, file: &Path) -> Result<String> {
        let mut suffix = EDITED.to_owned();
        let mut copies = 1;
        while exists(&self.file(hook, &suffix)) {
            copies += 1;
            suffix = format!("{EDITED}-{copies}");
        }
        fs_err::rename(file, self.file(hook, &suffix))?;
        Ok(format!("; your edited script is kept as {hook}{suffix}, which does not run"))
    }

    /// A hook that dispatches on its own file name runs through a link of that name, beside links to its neighbours.
    fn keep_its_name(&self, hook: &str) -> Result<()> {
        let reads_name = |script: String| {
            ["basename", "0##*/", "argv", "$PROGRAM_NAME", "\0"].iter().any(|sign| script.contains(sign))
        };
        if !script::read(&self.file(hook, SAVED)).is_some_and(reads_name) {
            return Ok(());
        }
        #[cfg(unix)]
        {
            fs_err::create_dir_all(self.aliases())?;
            for neighbour in fs_err::read_dir(&self.folder)? {
                let name = neighbour?.file_name().to_string_lossy().into_owned();
                let alias = self.aliases().join(name.strip_suffix(SAVED).unwrap_or(&name));
                if !HOOKS.contains(&name.as_str())
                    && !name.starts_with(files::SCRATCH_PREFIX)
                    && !name.ends_with(".sample")
                    && !exists(&alias)
                {
                    fs_err::os::unix::fs::symlink(
                        Path::new("..").join(self.folder.file_name().unwrap_or_default()).join(name),
                        alias,
                    )?;
                }
            }
        }
        Ok(())
    }

    /// Removes only our own lines. Returns a line about each file.
    pub fn uninstall(&self) -> Result<Vec<String>> {
        let mut done = Vec::new();
        for hook in HOOKS {
            done.extend(self.uninstall_one(hook)?);
        }
        for alias in
            std::fs::read_dir(self.aliases()).into_iter().flatten().flatten().filter(|alias| alias.path().is_symlink())
        {
            fs_err::remove_file(alias.path())?;
        }
        let _ = std::fs::remove_dir(self.aliases());
        Ok(done)
    }

    fn uninstall_one(&self, hook: &str) -> Result<Vec<String>> {
        let places = [""].into_iter().chain(DISPLACED).map(|suffix| self.file(hook, suffix));
        places.filter(|file| is_ours(file)).map(|file| self.remove(hook, &file)).collect()
    }

    fn remove(&self, hook: &str, file: &Path) -> Result<String> {
        let saved = self.file(hook, SAVED);
        let mut line = format!("{hook}: removed");
        match parse(hook, file).map(|script| script.without_ours()) {
            Some(None) => fs_err::remove_file(file)?,
            Some(Some(users_lines)) if !exists(&saved) => {
                draft_program(file, &users_lines)?.persist(file).map_err(std::io::Error::from)?;
                line += "; the lines that you added stay";
            }
            _ => line += &self.set_aside(hook, file)?,
        }
        if exists(&saved) {
            fs_err::rename(&saved, file)?;
            line += "; the earlier hook is back";
        }
        Ok(line)
    }
}

/// Keeps locks and temporary files out of `git status`, without touching any tracked file.
pub fn hide_working_files(repo: &Repo) -> Result<()> {
    const PATTERNS: &str = "**/.pdd/sync_*.pid\n**/.pdd/locks/\n.pdd-hook-*\n";
    let Ok(exclude) = repo.common_dir().map(|folder| folder.join("info/exclude")) else { return Ok(()) };
    if !script::read(&exclude).unwrap_or_default().contains(PATTERNS) {
        files::append(&exclude, format!("\n# Locks and temporary files of pdd and pdd-hook\n{PATTERNS}").as_bytes())?;
    }
    Ok(())
}
