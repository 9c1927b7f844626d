//! One sync per unit: our own lock, and pdd's.

use std::fs::{File, TryLockError};
use std::io::{Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, UNIX_EPOCH};

use sysinfo::{Pid, ProcessRefreshKind, ProcessStatus, ProcessesToUpdate, System};

use crate::error::{Cause, Error, Result};
use crate::project::Unit;
use crate::{files, path};

/// Start times are known only to the second, and drift against file times.
const CLOCK_SLACK_SECONDS: u64 = 2;

pub struct Holder {
    pub pid: Option<u32>,
    /// `None` if the process with that id is gone, and a child of it keeps the lock.
    name: Option<String>,
    file: PathBuf,
}

/// Ours, then pdd's, from the repository's root.
fn lock_files(unit: &Unit) -> [String; 2] {
    let safe = |c: char| if c.is_ascii_alphanumeric() || "._-".contains(c) { c } else { '_' };
    let name: String = format!("{}_{}", unit.basename, unit.language).chars().map(safe).collect();
    [format!(".pdd/sync_{name}.pid"), format!(".pdd/locks/{name}.lock")].map(|file| path::join(&unit.root, &file))
}

/// A live process. `system` is `None` where processes cannot be listed; the kernel lock still tells a holder.
fn look_up(system: &mut Option<System>, pid: u32) -> Option<&sysinfo::Process> {
    let (system, pid) = (system.as_mut()?, Pid::from_u32(pid));
    system.refresh_processes_specifics(
        ProcessesToUpdate::Some(&[pid]),
        true,
        ProcessRefreshKind::nothing().without_tasks(),
    );
    system.process(pid).filter(|process| !matches!(process.status(), ProcessStatus::Zombie | ProcessStatus::Dead))
}

impl Holder {
    /// Who the file names. The name is left out if that process is dead, or younger than the file and so another one.
    fn named_in(file: &File, path: &Path) -> Self {
        let mut content = String::new();
        let pid = file.take(32).read_to_string(&mut content).ok().and_then(|_| content.trim().parse().ok());
        let written =
            file.metadata().and_then(|file| file.modified()).ok().and_then(|time| time.duration_since(UNIX_EPOCH).ok());
        let is_the_writer = |process: &&sysinfo::Process| {
            written.is_none_or(|written| process.start_time() <= written.as_secs() + CLOCK_SLACK_SECONDS)
        };
        let name = pid.and_then(|pid| {
            look_up(&mut System::new().ok(), pid)
                .filter(is_the_writer)
                .map(|process| process.name().to_string_lossy().into_owned())
        });
        Self { pid, name, file: path.to_owned() }
    }

    /// `None` if there is no lock, or it is stale.
    pub fn of(path: &Path) -> Option<Self> {
        let file = File::open(Some(path).filter(|path| path.is_file())?).ok()?;
        let is_locked = matches!(file.try_lock_shared(), Err(TryLockError::WouldBlock));
        let _ = file.unlock();
        Some(Self::named_in(&file, path)).filter(|holder| is_locked || holder.name.is_some())
    }

    /// pdd makes commits of its own while it holds a lock.
    pub fn is_ancestor(&self) -> bool {
        let mut system = System::new().ok();
        let parents = std::iter::successors(Some(std::process::id()), |pid| {
            look_up(&mut system, *pid)?.parent().map(Pid::as_u32)
        });
        parents.take(128).any(|pid| Some(pid) == self.pid)
    }

    pub fn refusal(&self, unit: &Unit) -> Error {
        let who = match (self.pid, &self.name) {
            (Some(pid), Some(name)) => format!("process {pid} ({name})"),
            (Some(pid), None) => format!("a process that the sync with PID {pid} left running"),
            (None, _) => "another process".to_owned(),
        };
        Error::new(format!("{} is being synced by {who}, which holds {}", unit.name(), self.file.display()))
            .because(Cause::Locked)
    }
}

/// The live holders of a unit's locks.
pub fn holders(root: &Path, unit: &Unit) -> impl Iterator<Item = Holder> {
    lock_files(unit).map(|file| Holder::of(&root.join(file))).into_iter().flatten()
}

/// The lock files of a project that nobody holds.
pub fn stale_locks(project: &Path) -> Vec<PathBuf> {
    let listed = |folder: &str, extension: &'static str| {
        let files = std::fs::read_dir(project.join(folder)).into_iter().flatten().flatten().map(|item| item.path());
        files.filter(move |file| file.extension().is_some_and(|found| found == extension))
    };
    let mut stale: Vec<_> =
        listed(".pdd", "pid").chain(listed(".pdd/locks", "lock")).filter(|file| Holder::of(file).is_none()).collect();
    stale.sort();
    stale
}

/// Both locks of a unit, released on drop and by a crash.
pub struct Lock<'a> {
    unit: &'a Unit,
    pdds: Held,
    ours: Held,
    /// Held by whichever of several prompts for one file is being synced.
    _code: Option<Held>,
}

struct Held {
    file: File,
    path: PathBuf,
}

impl Held {
    fn is_in_place(&self) -> bool {
        let held = self.file.try_clone().and_then(same_file::Handle::from_file);
        held.is_ok_and(|held| same_file::Handle::from_path(&self.path).is_ok_and(|there| there == held))
    }

    /// Publishes the file with the PID inside and the kernel lock taken, because pdd deletes an empty one as corrupt.
    fn take(path: PathBuf, unit: &Unit) -> Result<Self> {
        const ATTEMPTS: usize = 200;
        for _ in 0..ATTEMPTS {
            let mut draft = files::draft(&path, b"")?;
            write!(draft, "{}", std::process::id())?;
            draft.as_file().lock()?;
            match draft.persist_noclobber(&path) {
                Ok(file) => return Ok(Self { file, path }),
                Err(failure) if failure.error.kind() != std::io::ErrorKind::AlreadyExists => {
                    return Err(failure.error.into());
                }
                Err(_) => {}
            }
            if let Some(holder) = Holder::of(&path) {
                return Err(holder.refusal(unit));
            }
            Self::clear_stale(&path);
        }
        Err(Error::new("the lock can be neither taken nor cleared").about(&path.display().to_string()))
    }

    /// Only the holder of the stale file's kernel lock removes it, so two cleaners cannot remove a third's new lock.
    fn clear_stale(path: &Path) {
        let Some(file) = Some(path).filter(|path| path.is_file()).and_then(|path| File::open(path).ok()) else {
            return;
        };
        if file.try_lock().is_err() {
            std::thread::sleep(Duration::from_millis(2));
        } else if Holder::named_in(&file, path).name.is_none() {
            drop(Self { file, path: path.to_owned() });
        }
    }
}

impl Drop for Held {
    fn drop(&mut self) {
        if self.is_in_place() {
            let _ = std::fs::remove_file(&self.path);
        }
    }
}

impl<'a> Lock<'a> {
    pub fn take(root: &Path, unit: &'a Unit) -> Result<Self> {
        let [ours, pdds] = lock_files(unit);
        let ours = Held::take(files::inside(root, &ours)?, unit)?;
        let pdds = Held::take(files::inside(root, &pdds)?, unit)?;
        let shared = format!(".pdd/sync_code_{}.pid", hex::encode(&crate::cache::digest(&unit.code.path)[..8]));
        let code =
            (!unit.shares_code_with.is_empty()).then(|| Held::take(files::inside(root, &shared)?, unit)).transpose()?;
        Ok(Self { unit, pdds, ours, _code: code })
    }

    /// A `pdd sync` that is refused deletes the holder's lock file, so this puts it back.
    pub fn renew(&mut self) -> Result<()> {
        if !self.pdds.is_in_place() {
            self.pdds = Held::take(self.pdds.path.clone(), self.unit)?;
        }
        Ok(())
    }

    /// Standard input for a child: at its end, and sharing the kernel lock, so a child that outlives us still holds it.
    pub fn as_input(&self) -> Result<File> {
        let mut file = self.ours.file.try_clone()?;
        file.seek(std::io::SeekFrom::End(0))?;
        Ok(file)
    }
}
