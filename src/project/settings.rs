//! `.pdd-hook.yaml`: a team's own settings.

use std::collections::BTreeMap;
use std::path::Path;

use globset::{Glob, GlobSet};
use serde::{Deserialize, Deserializer};

use super::unit::Unit;
use super::yaml::{self, Invalid};
use crate::error::{Error, Result};
use crate::git::Snapshot;
use crate::{files, path, text};

pub const FILE: &str = ".pdd-hook.yaml";

/// A gate must not be off because its file is spelled `.yml`, or in other letters.
pub fn is_settings(file: &str) -> bool {
    [FILE, ".pdd-hook.yml"].iter().any(|name| name.eq_ignore_ascii_case(file))
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum FailOn {
    Never,
    Conflict,
    Drift,
}

impl std::str::FromStr for FailOn {
    type Err = String;

    fn from_str(level: &str) -> Result<Self, String> {
        clap::ValueEnum::from_str(level.trim(), true).map_err(|_| format!("`{level}` is not never, conflict or drift"))
    }
}

impl<'de> Deserialize<'de> for FailOn {
    /// A visitor, because only its errors carry the line.
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Level;
        impl serde::de::Visitor<'_> for Level {
            type Value = FailOn;

            fn expecting(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                out.write_str("never, conflict or drift")
            }

            fn visit_str<E: serde::de::Error>(self, level: &str) -> Result<FailOn, E> {
                level.parse().map_err(E::custom)
            }
        }
        deserializer.deserialize_str(Level)
    }
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    pub fail_on: Gates,
    #[serde(deserialize_with = "globs")]
    ignore: GlobSet,
    pub mappings: BTreeMap<String, Mapping>,
    pub run: BTreeMap<String, RunCommands>,
    pub timeout_seconds: Option<std::num::NonZeroU32>,
}

#[derive(Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "the keys `hook` and `check`")]
pub struct Gates {
    pub hook: FailOn,
    pub check: FailOn,
}

impl Default for Gates {
    fn default() -> Self {
        Self { hook: FailOn::Never, check: FailOn::Conflict }
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "the key `code`, and optionally `example` and `test`")]
pub struct Mapping {
    pub code: String,
    pub example: Option<String>,
    pub test: Option<String>,
}

#[derive(Default, Clone, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "the keys `example` and `test`")]
pub struct RunCommands {
    pub example: Option<String>,
    pub test: Option<String>,
}

fn globs<'de, D: Deserializer<'de>>(deserializer: D) -> Result<GlobSet, D::Error> {
    let patterns = Vec::<String>::deserialize(deserializer)?;
    let globs =
        patterns.iter().map(|pattern| Glob::new(&text::fold(pattern.trim_start_matches("./").trim_end_matches('/'))));
    globs.collect::<Result<Vec<_>, _>>().and_then(GlobSet::new).map_err(serde::de::Error::custom)
}

impl Settings {
    pub fn read(snapshot: Snapshot<'_>) -> Result<Self> {
        let mut files = snapshot.files_starting_with("", ".")?;
        files.retain(|file| is_settings(file));
        match &files[..] {
            [] => Ok(Self::default()),
            [file] => Self::from_bytes(file, &snapshot.read(file)?.unwrap_or_default()),
            _ => Err(Error::new(format!("the settings are in both {}", files.join(" and ")))
                .help(format!("merge them into {FILE}"))),
        }
    }

    /// From the disk, for when git cannot be read.
    pub fn in_folder(root: &Path) -> Option<Self> {
        let mut names = std::fs::read_dir(root).ok()?.filter_map(|item| item.ok()?.file_name().into_string().ok());
        let file = names.find(|name| is_settings(name))?;
        Self::from_bytes(&file, &files::read(&root.join(&file)).ok()??).ok()
    }

    fn from_bytes(file: &str, bytes: &[u8]) -> Result<Self> {
        let text = text::decode(bytes);
        Self::parse(&text).map_err(|invalid| invalid.to_error(file, &text))
    }

    fn parse(text: &str) -> Result<Self, Invalid> {
        if yaml::parse(text)?.is_null() {
            return Ok(Self::default());
        }
        Ok(yaml_serde::from_str(text)?)
    }

    /// A change cannot excuse itself: its fail level and ignored units are its base's.
    pub fn take_policy_from(&mut self, base: Self) {
        (self.fail_on, self.ignore) = (base.fail_on, base.ignore);
    }

    /// Whether a pattern matches the path or a folder above it.
    pub fn ignores_path(&self, path: &str) -> bool {
        !self.ignore.is_empty() && path::ancestors(&text::fold(path)).any(|path| self.ignore.is_match(path))
    }

    pub fn ignores(&self, unit: &Unit) -> bool {
        !self.ignore.is_empty()
            && (self.ignores_path(&unit.prompt)
                || self.ignores_path(&unit.declared_prompt)
                || self.ignore.is_match(text::fold(&unit.basename)))
    }
}
