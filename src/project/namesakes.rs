//! Chooses, among files of one name, those whose folders fit a prompt's. Thousands may be called `page`.

use rustc_hash::FxHashMap;

use crate::{path, text};

/// Among more files than this that fit equally well, a name says nothing.
const MOST_TIES: usize = 32;

#[derive(Default)]
pub struct Namesakes<'a> {
    /// Each file with its folders.
    files: Vec<(&'a str, Vec<String>)>,
    by_folder: FxHashMap<String, Vec<usize>>,
    answered: FxHashMap<Vec<String>, Vec<&'a str>>,
}

/// The names of the folders that hold a file, in one letter case and each once.
pub fn folders_of(file: &str) -> Vec<String> {
    let mut folders: Vec<_> = path::segments(path::parent(file)).map(text::fold).collect();
    folders.sort_unstable();
    folders.dedup();
    folders
}

pub fn shared(left: &[String], right: &[String]) -> usize {
    left.iter().filter(|folder| right.contains(folder)).count()
}

impl<'a> Namesakes<'a> {
    /// Only the folders below `root` count.
    pub fn new(root: &str, files: impl Iterator<Item = &'a str>) -> Self {
        let mut namesakes = Self::default();
        for (at, file) in files.enumerate() {
            let folders = folders_of(path::below(file, root).unwrap_or(file));
            for folder in &folders {
                namesakes.by_folder.entry(folder.clone()).or_default().push(at);
            }
            namesakes.files.push((file, folders));
        }
        namesakes
    }

    /// The files that have the most of these folders.
    pub fn closest(&mut self, folders: &[String]) -> Vec<&'a str> {
        let mut folders: Vec<_> = folders.iter().filter(|name| self.by_folder.contains_key(*name)).cloned().collect();
        folders.sort_by_key(|folder| self.by_folder[folder].len());
        if let Some(files) = self.answered.get(&folders) {
            return files.clone();
        }
        let mut best = if folders.is_empty() { (0..self.files.len()).collect() } else { self.search(&folders) };
        if best.len() > MOST_TIES {
            best.clear();
        }
        let files: Vec<_> = best.into_iter().map(|at| self.files[at].0).collect();
        self.answered.insert(folders, files.clone());
        files
    }

    /// Looks in the rarest folders first, and stops when no file that is left can do as well.
    fn search(&self, rarest_first: &[String]) -> Vec<usize> {
        let (mut best, mut best_score) = (Vec::new(), 0);
        for (searched, folder) in rarest_first.iter().enumerate() {
            if best_score > rarest_first.len() - searched {
                break;
            }
            for &at in &self.by_folder[folder] {
                let score = shared(rarest_first, &self.files[at].1);
                if score > best_score {
                    (best, best_score) = (vec![at], score);
                } else if score == best_score {
                    best.push(at);
                }
            }
        }
        best.sort_unstable();
        best.dedup();
        best
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn common_folders_together_beat_a_rare_one() {
        let files = ["rare/p", "a/b/p", "a/x/p", "b/y/p"];
        let mut namesakes = Namesakes::new("", files.into_iter());
        assert_eq!(namesakes.closest(&folders_of("a/B/rare/p")), ["a/b/p"]);
        assert_eq!(namesakes.closest(&folders_of("a/rare/p")), files[..3]);
        assert_eq!(namesakes.closest(&folders_of("other/p")), files);
    }
}
