//! A pack with chains of deltas, damaged: each three bytes of the input are a position and a new value.
#![no_main]

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use pdd_hook::error::Result;
use pdd_hook::git::Repo;

struct Sample {
    folder: tempfile::TempDir,
    pack: PathBuf,
    intact: Vec<u8>,
}

static SAMPLE: LazyLock<Sample> = LazyLock::new(|| {
    let folder = tempfile::tempdir().unwrap();
    let git = |arguments: &str| {
        let mut command = Command::new("git");
        command.args(["-c", "user.name=A", "-c", "user.email=a@example.com", "-c", "pack.compression=0"]);
        command.env("GIT_CONFIG_GLOBAL", "/dev/null");
        // Fixed dates make the same pack in every run, so that a failing input fails again.
        command.envs(["GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"].map(|name| (name, "2027-01-01T00:00:00Z")));
        assert!(command.args(arguments.split(' ')).current_dir(&folder).status().unwrap().success());
    };
    git("init -q");
    for version in 0..4 {
        let lines: String = (0..20).map(|line| format!("x{line} = {}\n", line < version)).collect();
        fs::write(folder.path().join("a.py"), lines).unwrap();
        git("add a.py");
        git("commit -qm Edit");
    }
    git("repack -adfq");
    let files = fs::read_dir(folder.path().join(".git/objects/pack")).unwrap();
    let pack = files.map(|file| file.unwrap().path()).find(|file| file.extension().unwrap() == "pack").unwrap();
    Sample { intact: fs::read(&pack).unwrap(), pack, folder }
});

fn read_every_version(folder: &Path) -> Result<()> {
    let mut repo = Repo::discover(folder)?;
    repo.may_download = false;
    let mut next = repo.head()?;
    for _ in 0..4 {
        let Some(id) = next else { break };
        let commit = repo.commit(id)?;
        let _ = repo.snapshot(commit.tree).read("a.py");
        next = commit.parents.first().copied();
    }
    Ok(())
}

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let mut pack = SAMPLE.intact.clone();
    for damage in input.chunks_exact(3) {
        let position = usize::from(u16::from_le_bytes([damage[0], damage[1]])) % pack.len();
        pack[position] = damage[2];
    }
    fs::remove_file(&SAMPLE.pack).unwrap();
    fs::write(&SAMPLE.pack, &pack).unwrap();
    let outcome = read_every_version(SAMPLE.folder.path());
    assert!(outcome.is_ok() || pack != SAMPLE.intact);
});
