//! Keeps hand edits in a file that a model has rewritten: by checking, and by three-way merge.

use std::ops::Range;

use bstr::ByteSlice;
use imara_diff::Hunk;

use crate::decide::Doc;
use crate::decide::undo::Versions;
use crate::text::BOM;

/// Without a BOM, with Unix line endings, and ending in one.
fn plain(content: &[u8]) -> Vec<u8> {
    let mut plain = content.strip_prefix(BOM).unwrap_or(content).replace("\r\n", "\n");
    plain.extend((!plain.is_empty() && !plain.ends_with(b"\n")).then_some(b'\n'));
    plain
}

/// `content` with the BOM and line endings of the user's file.
pub fn styled_like(content: &[u8], users: &[u8]) -> Vec<u8> {
    let lines = if users.contains_str("\r\n") { plain(content).replace("\n", "\r\n") } else { plain(content) };
    [if users.starts_with(BOM) { BOM } else { b"" }, &lines].concat()
}

pub fn is_same(left: &[u8], right: &[u8]) -> bool {
    Doc::new(left.to_vec()).same_as(&Doc::new(right.to_vec()))
}

/// `None` on a conflict.
pub fn merge(ancestor: &[u8], ours: &[u8], theirs: &[u8]) -> Option<Vec<u8>> {
    diffy::merge_bytes(&plain(ancestor), &plain(ours), &plain(theirs)).ok()
}

/// The edits that lead from `generated` to `edited`, and that `rewritten` lacks.
fn missing_edits(generated: &Doc, edited: &Doc, rewritten: &Doc) -> Vec<Hunk> {
    let mut is_dropped = vec![false; edited.lines.len()];
    rewritten
        .hunks_since(edited)
        .into_iter()
        .flat_map(|hunk| hunk.before)
        .for_each(|index| is_dropped[index as usize] = true);
    let versions = Versions { original: generated, edited };
    let is_missing = |hunk: &Hunk| {
        let is_lost = hunk.after.clone().any(|index| is_dropped[index as usize]) && !versions.is_moved(hunk, rewritten);
        let removed = &generated.lines[hunk.before.start as usize..hunk.before.end as usize];
        is_lost
            || versions.is_undone(hunk, rewritten)
            || removed.iter().any(|line| rewritten.count(line.hash) > edited.count(line.hash))
    };
    edited.hunks_since(generated).into_iter().filter(is_missing).collect()
}

/// `edited` with these of its edits taken back.
fn without(edits: &[Hunk], generated: &Doc, edited: &Doc) -> Vec<u8> {
    // From the line after the unchanged one above to the unchanged one below, so that blank lines go along.
    let span = |doc: &Doc, range: &Range<u32>, total: usize| {
        let above = range.start.checked_sub(1).map_or(0, |index| doc.lines[index as usize].number as usize);
        above..doc.lines.get(range.end as usize).map_or(total, |line| line.number as usize - 1)
    };
    let (old, mut lines): (Vec<_>, Vec<_>) =
        (generated.bytes.lines_with_terminator().collect(), edited.bytes.lines_with_terminator().collect());
    let total = lines.len();
    for hunk in edits.iter().rev() {
        lines.splice(span(edited, &hunk.after, total), old[span(generated, &hunk.before, old.len())].iter().copied());
    }
    lines.concat()
}

/// `rewritten`, with every edit from `generated` to `edited` in it. `None` if those that it lacks will not merge back.
/// Also tells how many had to be put back.
pub fn protect(generated: &[u8], edited: &[u8], rewritten: &[u8]) -> Option<(Vec<u8>, usize)> {
    let [generated, edited, rewritten] = [generated, edited, rewritten].map(|content| Doc::new(plain(content)));
    let missing = missing_edits(&generated, &edited, &rewritten);
    if missing.is_empty() {
        return Some((rewritten.bytes, 0));
    }
    let merged = merge(&without(&missing, &generated, &edited), &edited.bytes, &rewritten.bytes)?;
    let merged = Doc::new(merged);
    // A clean merge can still have taken the model's side on a line that looks like another.
    let lacks_a_line =
        |hunk: &Hunk| hunk.after.clone().any(|index| merged.count(edited.lines[index as usize].hash) == 0);
    (!edited.hunks_since(&generated).iter().any(lacks_a_line)).then_some((merged.bytes, missing.len()))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each letter is a line.
    fn kept(generated: &str, edited: &str, rewritten: &str) -> Option<String> {
        let [generated, edited, rewritten] = [generated, edited, rewritten]
            .map(|letters| letters.chars().flat_map(|letter| [letter, '\n']).collect::<String>());
        protect(generated.as_bytes(), edited.as_bytes(), rewritten.as_bytes())
            .map(|(content, _)| content.to_str_lossy().replace('\n', ""))
    }

    #[test]
    fn dropped_edits_come_back_and_kept_ones_are_not_doubled() {
        assert_eq!(kept("abcde", "aXbcdYe", "aXbcNdZe"), None);
        assert_eq!(kept("abcde", "aXbcdYe", "aXbNcde").unwrap(), "aXbNcdYe");
        assert_eq!(kept("abcde", "abXde", "Nabcde").unwrap(), "NabXde");
        assert_eq!(kept("abcde", "abde", "abcdeN").unwrap(), "abdeN");
        assert_eq!(kept("abcde", "aXYbcde", "abcdeXY").unwrap(), "abcdeXY");
        assert_eq!(kept("abcde", "abXcde", "abXNcde").unwrap(), "abXNcde");
    }

    #[test]
    fn an_edit_counts_by_its_place() {
        assert_eq!(kept("abcde", "acbde", "abcdeN").unwrap(), "acbdeN");
        let (plain, guarded) = ("def mean(xs):\n  return sum(xs)\n", "def mean(xs):\n  assert xs\n  return sum(xs)\n");
        let feature = "def largest(xs):\n  assert xs\n  return max(xs)\n";
        for join in [|old, new| format!("{old}{new}"), |old, new| format!("{new}{old}")] {
            let (kept, _) = protect(plain.as_bytes(), guarded.as_bytes(), join(plain, feature).as_bytes()).unwrap();
            assert_eq!(kept.to_str_lossy(), join(guarded, feature));
        }
    }

    #[test]
    fn a_file_that_is_all_hand_written_may_only_grow() {
        assert_eq!(kept("", "abc", "abNc").unwrap(), "abNc");
        assert_eq!(kept("", "abc", "aNc"), None);
    }

    #[test]
    fn no_hand_written_line_is_ever_lost() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..5000 {
            let mut vary = |text: &str, new: Range<char>| -> String {
                text.chars()
                    .flat_map(|letter| {
                        [
                            (random.u8(..6) == 0).then(|| random.char(new.clone())),
                            (random.u8(..8) > 0).then_some(letter),
                        ]
                    })
                    .flatten()
                    .collect()
            };
            let generated = "ab cabd efa";
            let edited = vary(generated, 'A'..'F');
            let rewritten = vary(&edited, 'u'..'z');
            if let Some(result) = kept(generated, &edited, &rewritten) {
                assert!(
                    edited.chars().filter(char::is_ascii_uppercase).all(|line| result.contains(line)),
                    "{edited} {rewritten} {result}"
                );
            }
        }
    }

    #[test]
    fn line_endings_and_a_bom_stay_the_users() {
        assert_eq!(styled_like(b"a\nb", b"\xEF\xBB\xBFa\r\n"), b"\xEF\xBB\xBFa\r\nb\r\n");
    }
}
