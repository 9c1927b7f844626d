//! Finds the files that are not where the configuration puts them.

use rustc_hash::{FxHashMap, FxHashSet};

use super::discover::{Discovery, is_in_skipped_folder};
use super::language;
use super::mapping::Configured;
use super::placed::{Placed, Rule};
use super::probe::Probe;
use super::unit::{Inference, Unit};
use crate::error::Result;
use crate::{path, text};

pub struct Inferrer<'a> {
    probe: &'a Probe<'a>,
    discovery: &'a Discovery,
    /// Files that already belong to a unit.
    claimed: FxHashSet<String>,
}

/// How many of the folders in the prompt's path the file's path has too.
fn shared_folders(configured: &Configured, file: &str) -> usize {
    let file = text::fold(configured.unit.local(file));
    let prompt = text::fold(configured.spellings.first().map_or("", |spelling| path::parent(spelling)));
    path::segments(&prompt).filter(|folder| path::segments(path::parent(&file)).any(|other| other == *folder)).count()
}

impl<'a> Inferrer<'a> {
    pub fn run(probe: &'a Probe<'a>, discovery: &'a Discovery, units: &mut [Configured]) -> Result<()> {
        let claimed = units.iter().flat_map(|configured| configured.unit.files().cloned()).collect();
        let mut inferrer = Self { probe, discovery, claimed };
        inferrer.place_code(units)?;
        for configured in units.iter_mut() {
            inferrer.place_test_and_example(configured)?;
            configured.unit.fingerprints = inferrer.fingerprints(configured);
        }
        inferrer.add_sibling_tests(units)
    }

    fn is_free(&self, unit: &Unit, file: &str) -> bool {
        !self.claimed.contains(file)
            && !is_in_skipped_folder(file)
            && !path::segments(unit.local(file)).any(|folder| matches!(folder, "vendor" | "third_party"))
            && self.discovery.project_of(file).is_some_and(|project| project.root == unit.root)
    }

    /// The free files named like one of `names` that share the most folders with the prompt.
    fn best_named(&self, configured: &Configured, names: &[String]) -> Vec<String> {
        let free = |name: &String| {
            self.probe.named(name).into_iter().filter(|file| self.is_free(&configured.unit, file)).collect()
        };
        let found: Vec<&str> = names.iter().map(free).find(|found: &Vec<_>| !found.is_empty()).unwrap_or_default();
        let best = found.iter().map(|file| shared_folders(configured, file)).max();
        found.into_iter().filter(|file| Some(shared_folders(configured, file)) == best).map(str::to_owned).collect()
    }

    fn code_candidates(&self, configured: &Configured) -> Result<Vec<String>> {
        let Unit { code, basename, language, .. } = &configured.unit;
        if code.rule == Rule::Mapping || self.probe.is_file(&code.path)? {
            return Ok(Vec::new());
        }
        let extension = language::extension(language).unwrap_or_default();
        let extensions = || [&extension].into_iter().chain(language::other_extensions(extension));
        let with_each_extension = |stem: &str| {
            extensions()
                .map(|extension| format!("{stem}.{extension}").trim_end_matches('.').to_owned())
                .collect::<Vec<_>>()
        };
        let close_by = configured.hint.iter().cloned().chain(with_each_extension(path::without_extension(&code.path)));
        if let Some(file) =
            close_by.filter_map(|file| self.probe.in_any_case(&file)).find(|file| !self.claimed.contains(*file))
        {
            return Ok(vec![file.to_owned()]);
        }
        let names = [vec![path::name(&code.path).to_owned()], with_each_extension(path::name(basename))].concat();
        // Prompts tend to be named in snake case even where the language prefers hyphens.
        let names: Vec<_> = names
            .iter()
            .cloned()
            .chain(names.iter().flat_map(|name| [name.replace('_', "-"), name.replace('-', "_")]))
            .collect();
        Ok(self.best_named(configured, &names))
    }

    fn place_code(&mut self, units: &mut [Configured]) -> Result<()> {
        let mut candidates =
            units.iter().map(|configured| self.code_candidates(configured)).collect::<Result<Vec<_>>>()?;
        // A file that several prompts fit goes to the one whose folders fit it best.
        let mut claims: FxHashMap<String, Vec<usize>> = FxHashMap::default();
        for (configured, files) in units.iter().zip(&candidates) {
            for file in files {
                claims.entry(file.clone()).or_default().push(shared_folders(configured, file));
            }
        }
        for (configured, files) in units.iter_mut().zip(&mut candidates) {
            let rivals = |file: &String, compare: fn(&usize, &usize) -> bool| {
                claims[file].iter().filter(|score| compare(score, &shared_folders(configured, file))).count()
            };
            files.retain(|file| rivals(file, usize::gt) == 0);
            let only = files.first().filter(|file| files.len() == 1 && rivals(file, usize::eq) == 1).cloned();
            let unit = &mut configured.unit;
            unit.inference =
                (!files.is_empty()).then(|| Inference { configured: unit.code.clone(), candidates: files.clone() });
            if let Some(file) = only {
                self.claimed.insert(file.clone());
                unit.code = Placed { path: file, rule: Rule::Inferred };
            }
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

    fn place_test_and_example(&mut self, configured: &mut Configured) -> Result<()> {
        let test = &configured.unit.test;
        if test.rule != Rule::Mapping
            && !(configured.test_is_pinned && self.probe.is_file(&test.path)?)
            && let [only] = &self.tests_beside(&configured.unit)?[..]
            && *only != test.path
        {
            configured.unit.test = Placed { path: only.clone(), rule: Rule::Beside };
        }
        let elsewhere = |placed: &Placed| -> Result<Placed> {
            let is_lost = placed.rule != Rule::Mapping
                && !self.probe.is_file(&placed.path)?
                && self.probe.is_file(&configured.unit.code.path)?;
            match &self.best_named(configured, &[path::name(&placed.path).to_owned()])[..] {
                [only] if is_lost => Ok(Placed { path: only.clone(), rule: Rule::Inferred }),
                _ => Ok(placed.clone()),
            }
        };
        (configured.unit.test, configured.unit.example) =
            (elsewhere(&configured.unit.test)?, elsewhere(&configured.unit.example)?);
        self.claimed.extend([configured.unit.test.path.clone(), configured.unit.example.path.clone()]);
        Ok(())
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

    /// pdd names the file after the text that the user typed, and puts it under the folder that it ran in.
    fn fingerprints(&self, Configured { unit, spellings, .. }: &Configured) -> Vec<String> {
        let file_name = |folder: &str| {
            format!("{}_{}.json", path::join(folder, path::name(&unit.basename)).replace('/', "_"), unit.language)
        };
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
