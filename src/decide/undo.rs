//! Whether a later version of a file takes an edit back in its place, whatever lines it has elsewhere.

use imara_diff::Hunk;

use super::Doc;

/// The versions of a file before and after an edit.
#[derive(Clone, Copy)]
pub struct Versions<'a> {
    pub original: &'a Doc,
    pub edited: &'a Doc,
}

impl Versions<'_> {
    /// Whether `later` has the original's text, with the lines around it, where the hunk had changed it.
    pub fn is_undone(self, hunk: &Hunk, later: &Doc) -> bool {
        let lines = &self.original.lines;
        let is_back = |context: u32| {
            let around = &lines[hunk.before.start.saturating_sub(context) as usize
                ..lines.len().min((hunk.before.end + context) as usize)];
            let occurrences = |doc: &Doc| doc.lines.windows(around.len()).filter(|lines| *lines == around).count();
            around.len() > 1
                && around.windows(2).all(|pair| later.count_of_pair(pair) > 0)
                && occurrences(later) > occurrences(self.edited)
        };
        // One line around it may be a brace that the edit ends in too.
        (is_back(1) || is_back(2)) && !self.is_moved(hunk, later)
    }

    /// Whether `later` has the hunk's lines whole, and in the same function or class.
    pub fn is_moved(self, hunk: &Hunk, later: &Doc) -> bool {
        let (start, edited) = (hunk.after.start as usize, self.edited);
        let block = &edited.lines[start..hunk.after.end as usize];
        // If the edit only put existing lines in another order, their place is all there is to it.
        if block.iter().all(|line| self.original.count(line.hash) == edited.count(line.hash)) {
            return false;
        }
        let holder = edited.lines_enclosing(start).next();
        let occurrences = |doc: &Doc| {
            let is_block = |at: usize, lines: &[_]| lines == block && doc.lines_enclosing(at).next() == holder;
            doc.lines.windows(block.len()).enumerate().filter(|(at, lines)| is_block(*at, lines)).count()
        };
        occurrences(later) >= occurrences(edited)
    }
}
