//! Finds the files that are not where the configuration puts them.

use rustc_hash::{FxHashMap, FxHashSet};

use super::discover::Discovery;
use super::language;
use super::mapping::Configured;
use super::namesakes::{Namesakes, folders_of, shared};
use super::placed::{Placed, Rule};
use super::probe::{Probe, loosely};
use super::unit::{Inference, Unit};
use crate::error::Result;
use crate::{path, text};

/// A name of more words than this is a sentence, and its parts are not tried.
const MOST_WORDS: usize = 8;
/// The files that go by the name of their folder.
const ENTRY_FILES: [(&str, &str); 7] = [
    ("index", "ts"),
    ("index", "tsx"),
    ("index", "js"),
    ("index", "jsx"),
    ("mod", "rs"),
    ("__init__", "py"),
    ("main", "go"),
];

pub struct Inferrer<'a> {
    probe: &'a Probe<'a>,
    discovery: &'a Discovery,
    /// Files that already belong to a unit.
    claimed: FxHashSet<String>,
    /// The files that were free when this step began, by project, loose stem and extension.
    namesakes: FxHashMap<[String; 3], Namesakes<'a>>,
}

fn prompt_folders(configured: &Configured) -> Vec<String> {
    folders_of(configured.spellings.first().map_or("", String::as_str))
}

/// How many of the folders in the prompt's path the file's path has too.
fn shared_folders(configured: &Configured, file: &str) -> usize {
    shared(&prompt_folders(configured), &folders_of(configured.unit.local(file)))
}

/// The usual one first.
fn extensions_of(unit: &Unit) -> Vec<&'static str> {
    let usual = language::extension(&unit.language).unwrap_or_default();
    [&[usual], language::other_extensions(usual)].concat()
}

fn inference(unit: &Unit, candidates: Vec<String>, partly_named: Vec<String>) -> Option<Inference> {
    (!candidates.is_empty() || !partly_named.is_empty()).then(|| Inference {
        configured: unit.code.clone(),
        configured_companions: [unit.example.clone(), unit.test.clone()],
        candidates,
        partly_named,
    })
}

impl<'a> Inferrer<'a> {
    /// Also drops each prompt that needs evidence and has no file to give any.
    pub fn run(probe: &'a Probe<'a>, discovery: &'a Discovery, units: &mut Vec<Configured>) -> Result<()> {
        let (mut doubtful, mut sure): (Vec<_>, Vec<_>) = units.drain(..).partition(|one| one.unit.needs_evidence);
        let claimed = sure.iter().flat_map(|configured| configured.unit.files().cloned()).collect();
        let mut inferrer = Self { probe, discovery, claimed, namesakes: FxHashMap::default() };
        inferrer.place_code(&mut sure)?;
        inferrer.place_code(&mut doubtful)?;
        inferrer.add_partly_named(&mut sure)?;
        doubtful.retain(|configured| configured.unit.inference.is_some());
        *units = sure;
        units.append(&mut doubtful);
        units.sort_by(|left, right| left.unit.prompt.cmp(&right.unit.prompt));

        for configured in units.iter_mut() {
            inferrer.place_test_beside(configured)?;
        }
        inferrer.namesakes.clear();
        for configured in units.iter_mut() {
            configured.unit.test = inferrer.elsewhere(configured, &configured.unit.test)?;
            configured.unit.example = inferrer.elsewhere(configured, &configured.unit.example)?;
            configured.unit.fingerprints = inferrer.fingerprints(configured);
        }
        inferrer.add_own_fingerprints(units)?;
        inferrer.add_sibling_tests(units)
    }

    fn is_free(&self, unit: &Unit, file: &str) -> bool {
        !self.claimed.contains(file) && self.discovery.may_be_code(&unit.root, file)
    }

    /// The free files of this name that share the most folders with the prompt.
    fn best_named(&mut self, configured: &Configured, stem: &str, extension: &str) -> Vec<String> {
        self.named_in(&configured.unit, &prompt_folders(configured), stem, extension)
    }

    fn named_in(&mut self, unit: &Unit, folders: &[String], stem: &str, extension: &str) -> Vec<String> {
        let probe = self.probe;
        let key = [unit.root.clone(), loosely(stem), extension.to_lowercase()];
        if !self.namesakes.contains_key(&key) {
            let fits = |file: &&str| path::extension(file).eq_ignore_ascii_case(extension) && self.is_free(unit, file);
            let namesakes = Namesakes::new(&unit.root, probe.with_stem(stem).into_iter().filter(fits));
            self.namesakes.insert(key.clone(), namesakes);
        }
        let closest = self.namesakes.entry(key).or_default().closest(folders);
        closest.into_iter().filter(|file| !self.claimed.contains(*file)).map(str::to_owned).collect()
    }

    fn lacks_code(&self, unit: &Unit) -> Result<bool> {
        Ok(unit.code.rule != Rule::Mapping && !self.probe.is_file(&unit.code.path)?)
    }

    fn code_candidates(&mut self, configured: &Configured) -> Result<Vec<String>> {
        let unit = &configured.unit;
        if !unit.needs_evidence && !self.lacks_code(unit)? {
            return Ok(Vec::new());
        }
        let (code, extensions) = (&unit.code.path, extensions_of(unit));
        let with_extension = |extension: &&str| {
            format!("{}.{extension}", path::without_extension(code)).trim_end_matches('.').to_owned()
        };
        for file in configured.hint.iter().cloned().chain(extensions.iter().map(with_extension)) {
            if let Some(file) = self.probe.in_any_case(&file).filter(|file| !self.claimed.contains(*file)) {
                return Ok(vec![file.to_owned()]);
            }
        }
        let by_unit_name = extensions.iter().map(|extension| (path::name(&unit.basename), *extension));
        for (stem, extension) in [(path::stem(code), path::extension(code))].into_iter().chain(by_unit_name) {
            let found = self.best_named(configured, stem, extension);
            if !found.is_empty() {
                return Ok(found);
            }
        }
        let name = path::name(&unit.basename);
        let folders = [prompt_folders(configured), folders_of(&format!("{name}/"))].concat();
        let mut entries = Vec::new();
        for (stem, extension) in ENTRY_FILES.iter().filter(|(_, extension)| extensions.contains(extension)) {
            entries.extend(self.named_in(unit, &folders, stem, extension));
        }
        entries.retain(|file| loosely(path::name(path::parent(file))) == loosely(name));
        Ok(entries)
    }

    fn place_code(&mut self, units: &mut [Configured]) -> Result<()> {
        self.namesakes.clear();
        let candidates = units.iter().map(|configured| self.code_candidates(configured)).collect::<Result<Vec<_>>>()?;
        // A file that several prompts fit goes to those whose folders fit it best: their score, and how many they are.
        let mut claims: FxHashMap<&String, (usize, usize)> = FxHashMap::default();
        for (configured, files) in units.iter().zip(&candidates) {
            for file in files {
                let score = shared_folders(configured, file);
                let (best, claimants) = claims.entry(file).or_default();
                if score > *best {
                    (*best, *claimants) = (score, 0);
                }
                *claimants += usize::from(score == *best);
            }
        }
        for (configured, files) in units.iter_mut().zip(&candidates) {
            let mut files = files.clone();
            files.retain(|file| claims[file].0 == shared_folders(configured, file));
            let only = files.first().filter(|file| files.len() == 1 && claims[file].1 == 1).cloned();
            let unit = &mut configured.unit;
            unit.inference = inference(unit, files, Vec::new());
            if let Some(file) = only {
                self.claimed.insert(file.clone());
                unit.code = Placed { path: file, rule: Rule::Inferred };
            }
        }
        Ok(())
    }

    fn add_partly_named(&mut self, units: &mut [Configured]) -> Result<()> {
        self.namesakes.clear();
        for configured in units {
            let unit = &configured.unit;
            let words: Vec<_> = path::name(&unit.basename).split(['_', '-']).filter(|word| !word.is_empty()).collect();
            if unit.inference.is_some() || words.len() > MOST_WORDS || !self.lacks_code(unit)? {
                continue;
            }
            // The other words may be folders, as in `task/page.tsx`.
            let words_as_folders = folders_of(&format!("{}/", words.join("/")));
            let mut files = Vec::new();
            for part in (1..words.len()).flat_map(|length| words.windows(length)) {
                for extension in extensions_of(unit) {
                    files.extend(self.best_named(configured, &part.concat(), extension));
                    files.extend(self.named_in(unit, &words_as_folders, &part.concat(), extension));
                }
            }
            files.sort_unstable();
            files.dedup();
            configured.unit.inference = inference(unit, Vec::new(), files);
        }
        Ok(())
    }

    fn tests_beside(&self, unit: &Unit) -> Result<Vec<String>> {
        let (folder, stem, extension) =
            (path::parent(&unit.code.path), path::stem(&unit.code.path), path::extension(&unit.code.path));
        let scripts = ["ts", "tsx", "js", "jsx", "mjs", "cjs"];
        let mut names = Vec::new();
        if scripts.contains(&extension) {
            for inner in ["", "__test__", "__tests__", "tests"] {
                let files = self.probe.starting_with(&path::join(folder, inner), &format!("{stem}."))?;
                let is_test = |file: &String| {
                    [format!("{stem}.test"), format!("{stem}.spec")].iter().any(|name| name == path::stem(file))
                };
                names
                    .extend(files.into_iter().filter(|file| is_test(file) && scripts.contains(&path::extension(file))));
            }
        } else {
            let relative = [
                format!("test_{stem}"),
                format!("{stem}_test"),
                format!("tests/test_{stem}"),
                format!("../tests/test_{stem}"),
            ];
            for file in
                relative.iter().filter_map(|file| path::normalize(&path::join(folder, &format!("{file}.{extension}"))))
            {
                names.extend(self.probe.is_file(&file)?.then_some(file));
            }
        }
        names.retain(|file| *file == unit.test.path || self.is_free(unit, file));
        Ok(names)
    }

    fn place_test_beside(&mut self, configured: &mut Configured) -> Result<()> {
        let test = &configured.unit.test;
        if test.rule != Rule::Mapping
            && !(configured.test_is_pinned && self.probe.is_file(&test.path)?)
            && let [only] = &self.tests_beside(&configured.unit)?[..]
            && *only != test.path
        {
            configured.unit.test = Placed { path: only.clone(), rule: Rule::Beside };
        }
        self.claimed.extend([configured.unit.test.path.clone(), configured.unit.example.path.clone()]);
        Ok(())
    }

    /// The place of a test or example: where it is, if the code exists and one file has its name.
    fn elsewhere(&mut self, configured: &Configured, placed: &Placed) -> Result<Placed> {
        let is_lost = placed.rule != Rule::Mapping
            && !self.probe.is_file(&placed.path)?
            && self.probe.is_file(&configured.unit.code.path)?;
        if is_lost
            && let [only] = &self.best_named(configured, path::stem(&placed.path), path::extension(&placed.path))[..]
        {
            self.claimed.insert(only.clone());
            return Ok(Placed { path: only.clone(), rule: Rule::Inferred });
        }
        Ok(placed.clone())
    }

    /// pdd takes `test_calc*.py`. A file that starts with a longer test name of another unit is that unit's.
    fn add_sibling_tests(&self, units: &mut [Configured]) -> Result<()> {
        let stems: FxHashSet<String> =
            units.iter().map(|configured| path::without_extension(&configured.unit.test.path).to_owned()).collect();
        for Configured { unit, .. } in units {
            let test = &unit.test.path;
            let own = path::without_extension(test).len();
            let is_anothers =
                |file: &str| file.char_indices().any(|(end, _)| end > own && stems.contains(&file[..end]));
            let siblings = self.probe.starting_with(path::parent(test), path::stem(test))?.into_iter();
            let same_kind = siblings.filter(|file| path::extension(file) == path::extension(test));
            unit.other_tests = same_kind.filter(|file| !self.claimed.contains(file) && !is_anothers(file)).collect();
        }
        Ok(())
    }

    /// pdd has one name for the fingerprints of `a/b` and `a_b`. Such units get a second, made of the prompt's path.
    fn add_own_fingerprints(&self, units: &mut [Configured]) -> Result<()> {
        let mut users: FxHashMap<String, usize> = FxHashMap::default();
        for Configured { unit, .. } in units.iter() {
            *users.entry(text::fold(&unit.fingerprints[0])).or_default() += 1;
        }
        for Configured { unit, .. } in units {
            let name = path::without_extension(unit.local(&unit.prompt)).replace('/', "+");
            let file = path::join(&unit.root, &format!(".pdd/meta/{name}.json"));
            // One that exists still counts when the other unit is gone.
            let is_needed = users[&text::fold(&unit.fingerprints[0])] > 1 || self.probe.is_file(&file)?;
            if is_needed && !unit.fingerprints.contains(&file) {
                unit.fingerprints.push(file.clone());
                unit.own_fingerprint = Some(file);
            }
        }
        Ok(())
    }

    /// pdd names the file after the text that the user typed, and puts it under the folder that it ran in.
    fn fingerprints(&self, Configured { unit, spellings, .. }: &Configured) -> Vec<String> {
        let name = path::name(&unit.basename);
        // The prompt's own suffix, such as `react`, which is not always the unit's language.
        let suffix = path::stem(&unit.declared_prompt).strip_prefix(name).and_then(|rest| rest.strip_prefix('_'));
        let suffix = suffix.unwrap_or(&unit.language).to_lowercase();
        let file_name = |folder: &str| format!("{}_{suffix}.json", path::join(folder, name).replace('/', "_"));
        let usual = path::join(&unit.root, &format!(".pdd/meta/{}", file_name(path::parent(&unit.basename))));
        let mut found = vec![usual];
        for folder in spellings.iter().map(|spelling| path::parent(spelling)).chain([""]) {
            for file in self.probe.named(&file_name(folder)) {
                let Some(holder) =
                    path::parent(file).strip_suffix(".pdd/meta").map(|holder| holder.trim_end_matches('/'))
                else {
                    continue;
                };
                let is_near = self.discovery.project_of(file).is_some_and(|project| project.root == unit.root)
                    || path::below(&unit.root, holder).is_some();
                if is_near && !found.iter().any(|known| known == file) {
                    found.push(file.to_owned());
                }
            }
        }
        found
    }
}
