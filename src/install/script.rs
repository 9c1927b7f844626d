//! Our hook script, and what a user has done to a copy of it.

use std::path::Path;

use bstr::{BString, ByteSlice};

use crate::{files, text};

const TEMPLATE: &str = include_str!("../../hooks/hook.sh");
const MARKER: &str = "# Installed by pdd-hook";
const GUARD_PLACE: &str = "# @GUARD@\n";
/// Git runs prepare-commit-msg for every commit, and most should not pay for starting the binary.
const PICKS_ONLY: &str = r#"# Only a cherry-pick or a revert is checked here, as git skips pre-commit for those.
[ -e "${1%/*}/MERGE_MSG" ] || exit "$status"
"#;
const BINARY_LINE: &str = "binary=";

/// Any hook or configuration file, as text to search.
pub fn read(file: &Path) -> Option<String> {
    files::read(file).ok().flatten().map(|content| String::from_utf8_lossy(&content).into_owned())
}

pub fn is_ours(file: &Path) -> bool {
    read(file).is_some_and(|script| script.lines().nth(1).is_some_and(|line| line.starts_with(MARKER)))
}

/// The binary that a script of ours names.
pub fn binary_in(script: &str) -> Option<String> {
    script.lines().find_map(|line| shlex::split(line.strip_prefix(BINARY_LINE)?)?.pop())
}

/// A line that the user put into our script.
struct Addition {
    /// How many of our lines come before it.
    position: usize,
    line: BString,
}

/// Our script for one hook, with the user's lines in their places.
pub struct Script<'a> {
    hook: &'a str,
    additions: Vec<Addition>,
}

impl<'a> Script<'a> {
    pub fn new(hook: &'a str) -> Self {
        Self { hook, additions: Vec::new() }
    }

    /// `None` if one of our own lines is changed or gone, as the user's part then cannot be told from ours.
    pub fn parse(hook: &'a str, content: &[u8]) -> Option<Self> {
        let mut script = Self::new(hook);
        let own_lines = script.own_lines("");
        let mut position = 0;
        for line in content.lines() {
            let is_next = own_lines.get(position).is_some_and(|own| {
                own.as_bytes() == line || own.starts_with(BINARY_LINE) && line.starts_with_str(BINARY_LINE)
            });
            if is_next {
                position += 1;
            } else {
                script.additions.push(Addition { position, line: line.into() });
            }
        }
        (position == own_lines.len()).then_some(script)
    }

    fn own_lines(&self, binary: &str) -> Vec<String> {
        let guard = if self.hook == "prepare-commit-msg" { PICKS_ONLY } else { "" };
        let filled = TEMPLATE
            .replace(GUARD_PLACE, guard)
            .replace("@HOOK@", self.hook)
            .replace("@BINARY@", &text::shell_word(binary));
        filled.lines().map(str::to_owned).collect()
    }

    pub fn render(&self, binary: &str) -> Vec<u8> {
        let mut lines: Vec<BString> = self.own_lines(binary).into_iter().map(BString::from).collect();
        for addition in self.additions.iter().rev() {
            lines.insert(addition.position, addition.line.clone());
        }
        [bstr::join("\n", lines), b"\n".to_vec()].concat()
    }

    /// A script of the user's lines alone, if there are any.
    pub fn without_ours(&self) -> Option<Vec<u8>> {
        let lines: Vec<_> = self.additions.iter().map(|addition| &addition.line).collect();
        let has_text = lines.iter().any(|line| !line.trim_ascii().is_empty());
        has_text.then(|| [b"#!/bin/sh\n".to_vec(), bstr::join("\n", lines), b"\n".to_vec()].concat())
    }

    /// Whether the user has put a command after our `exit`, where it never runs.
    pub fn has_unreachable_lines(&self) -> bool {
        let end = self.own_lines("").len();
        let is_command = |line: &[u8]| !line.is_empty() && !line.starts_with(b"#");
        self.additions.iter().any(|addition| addition.position == end && is_command(addition.line.trim_ascii()))
    }
}
