//! Hook files: putting ours in place beside existing hooks, and taking them out again.

mod managers;

use std::path::{Path, PathBuf};

use crate::error::{Error, Result};
use crate::git::Repo;
use crate::{files, text};

pub const HOOKS: [&str; 3] = ["pre-commit", "post-merge", "post-rewrite"];
const TEMPLATE: &str = include_str!("../../hooks/hook.sh");
const MARKER: &str = "# Installed by pdd-hook";
const SAVED: &str = ".before-pdd-hook";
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

fn script(file: &Path) -> Option<String> {
    files::read(file).ok().flatten().map(|content| String::from_utf8_lossy(&content).into_owned())
}

fn is_ours(file: &Path) -> bool {
    script(file).is_some_and(|script| script.lines().nth(1).is_some_and(|line| line.starts_with(MARKER)))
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

    pub fn inspect(&self, hook: &str) -> Found {
        let file = self.file(hook, "");
        let script = script(&file).unwrap_or_default();
        if is_ours(&file) {
            let binary =
                script.lines().find_map(|line| shlex::split(line.strip_prefix("binary=")?)?.pop()).unwrap_or_default();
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

    /// Refuses before it changes anything. Returns a line about each hook.
    pub fn install(&self) -> Result<Vec<String>> {
        self.refuse_shared_folder()?;
        for hook in HOOKS {
            let (file, saved) = (self.file(hook, ""), self.file(hook, SAVED));
            if let Some(manager) =
                managers::owning(&self.folder, &script(&file).filter(|_| !is_ours(&file)).unwrap_or_default())
            {
                if manager.runs_us(&self.repo.root) {
                    return Ok(vec![format!("{} runs pdd-hook here already", manager.name)]);
                }
                let mut error = Error::new(format!(
                    "{} manages the hooks here and would overwrite ours, so nothing was installed",
                    manager.name
                ));
                error.help = Some(manager.snippet());
                return Err(error);
            }
            if exists(&file) && !is_ours(&file) && exists(&saved) && script(&file) != script(&saved) {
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
        let note = "core.hooksPath is in the working tree, so git sees these files; if you commit them, others need pdd-hook on PATH";
        HOOKS
            .iter()
            .map(|hook| self.install_one(hook, &binary))
            .chain(is_in_checkout.then(|| Ok(note.to_owned())))
            .collect()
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
        let content = TEMPLATE.replace('\r', "").replace("@HOOK@", hook).replace("@BINARY@", &text::shell_word(binary));
        if script(&file).as_ref() == Some(&content) && is_executable(&file) {
            return Ok(format!("{hook}: already installed"));
        }
        let draft = files::draft(&file, content.as_bytes())?.into_temp_path();
        make_executable(&draft)?;
        if exists(&file) && !is_ours(&file) {
            fs_err::rename(&file, &saved)?;
            self.keep_its_name(hook)?;
        }
        draft.persist(&file).map_err(std::io::Error::from)?;
        Ok(if exists(&saved) {
            format!("{hook}: installed; the existing hook, now {hook}{SAVED}, runs first")
        } else {
            format!("{hook}: installed")
        })
    }

    /// A hook that dispatches on its own file name runs through a link of that name, beside links to its neighbours.
    fn keep_its_name(&self, hook: &str) -> Result<()> {
        let reads_name = |script: String| {
            ["basename", "0##*/", "argv", "$PROGRAM_NAME", "\0"].iter().any(|sign| script.contains(sign))
        };
        if !script(&self.file(hook, SAVED)).is_some_and(reads_name) {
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

    /// Removes only our own files. Returns a line about each.
    pub fn uninstall(&self) -> Result<Vec<String>> {
        let mut done = Vec::new();
        for hook in HOOKS {
            for file in
                [""].into_iter().chain(DISPLACED).map(|suffix| self.file(hook, suffix)).filter(|file| is_ours(file))
            {
                if exists(&self.file(hook, SAVED)) {
                    fs_err::rename(self.file(hook, SAVED), &file)?;
                    done.push(format!("{hook}: removed; the earlier hook is back"));
                } else {
                    fs_err::remove_file(&file)?;
                    done.push(format!("{hook}: removed"));
                }
            }
        }
        for alias in
            std::fs::read_dir(self.aliases()).into_iter().flatten().flatten().filter(|alias| alias.path().is_symlink())
        {
            fs_err::remove_file(alias.path())?;
        }
        let _ = std::fs::remove_dir(self.aliases());
        Ok(done)
    }
}

/// Keeps locks and temporary files out of `git status`, without touching any tracked file.
pub fn hide_working_files(repo: &Repo) -> Result<()> {
    const PATTERNS: &str = "**/.pdd/sync_*.pid\n**/.pdd/locks/\n.pdd-hook-*\n";
    let Ok(exclude) = repo.common_dir().map(|folder| folder.join("info/exclude")) else { return Ok(()) };
    if !script(&exclude).unwrap_or_default().contains(PATTERNS) {
        files::append(&exclude, format!("\n# Locks and temporary files of pdd and pdd-hook\n{PATTERNS}").as_bytes())?;
    }
    Ok(())
}
