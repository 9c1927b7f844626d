//! Commits and their `PDD-Sync` trailers.

use super::convert::from_gix;
use crate::error::Result;
use crate::id::Id;
use crate::text;

#[derive(Debug, Clone)]
pub struct Commit {
    pub id: Id,
    pub tree: Id,
    pub parents: Vec<Id>,
    /// Parents that a shallow clone lacks.
    pub cut_parents: Vec<Id>,
    /// The units that its trailers accept, with their names folded.
    pub accepts: Vec<String>,
    /// `git revert` made it, or is making it.
    pub is_revert: bool,
    pub author: String,
    pub subject: String,
    pub time: i64,
    /// Only an uncommitted change has these.
    pub unmerged: Vec<String>,
}

/// Where two lines of history part.
pub struct Fork {
    pub merge_base: Option<Id>,
    /// The commits that only the second line has.
    pub only_theirs: Vec<Id>,
}

impl Commit {
    pub fn uncommitted(tree: Id) -> Self {
        let (author, subject) = Default::default();
        Self {
            id: Id::UNCOMMITTED,
            tree,
            parents: vec![],
            cut_parents: vec![],
            accepts: vec![],
            is_revert: false,
            author,
            subject,
            time: 0,
            unmerged: vec![],
        }
    }

    pub(super) fn parse(id: Id, data: &[u8], hash: gix::hash::Kind) -> Result<Self> {
        let raw = gix::objs::CommitRef::from_bytes(data, hash)?;
        let message = text::decode(raw.message);
        Ok(Self {
            id,
            parents: raw.parents().map(|parent| from_gix(&parent)).collect(),
            accepts: accepted_units(&message),
            is_revert: ["Revert \"", "Reapply \""].iter().any(|start| message.starts_with(start)),
            author: raw.author().map(|author| author.name.to_string()).unwrap_or_default(),
            subject: text::shorten(message.lines().next().unwrap_or_default(), 100).into_owned(),
            time: raw.time().map_or(0, |time| time.seconds),
            ..Self::uncommitted(from_gix(&raw.tree()))
        })
    }
}

/// A trailer counts on any line, because squashing moves it into the middle of the message.
fn accepted_units(message: &str) -> Vec<String> {
    let values = message.lines().filter_map(|line| line.split_once(':'));
    let values = values
        .filter(|(key, _)| key.trim_matches([' ', '\t', '*', '-']).eq_ignore_ascii_case("pdd-sync"))
        .map(|(_, value)| value);
    let names = values
        .flat_map(|value| value.split(',').chain([value]))
        .flat_map(|part| part.split_whitespace().chain([part.trim()]));
    let mut names: Vec<_> =
        names.map(|name| text::fold(name.trim_start_matches("./"))).filter(|name| !name.is_empty()).collect();
    names.sort();
    names.dedup();
    names
}

#[cfg(test)]
mod tests {
    use super::accepted_units;

    #[test]
    fn trailers_count_in_any_letter_case_and_place() {
        assert_eq!(accepted_units("Fix\r\n\r\n    pdd-SYNC : Calc\r\n\r\nMore text"), ["calc"]);
        assert!(accepted_units("Fix\n\nPDD-Sync: a,./src/b.py").contains(&"src/b.py".to_owned()));
        assert_eq!(accepted_units("Squash\n\n* PDD-Sync: calc"), ["calc"]);
        assert!(accepted_units("Explain the PDD-Sync: calc trailer\n\nPDD-Sync:").is_empty());
    }
}
