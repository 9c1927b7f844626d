//! Where the configuration puts a unit's files, by the rules of `pdd sync`.

use rustc_hash::FxHashMap;

use super::architecture::Module;
use super::discover::{Discovery, Found, Project};
use super::fault::{Fault, Obstacle, Problem};
use super::namesakes::{folders_of, shared};
use super::pddrc::{self, Context};
use super::placed::{Placed, Rule};
use super::probe::Probe;
use super::settings::Mapping;
use super::unit::Unit;
use super::{language, template};
use crate::error::Result;
use crate::git::Kind;
use crate::{path, text};

const CODE: usize = 0;
const EXAMPLE: usize = 1;
const TEST: usize = 2;

/// A unit with its configured paths, and what inference may use if the files are not there.
pub struct Configured {
    pub unit: Unit,
    pub spellings: Vec<String>,
    /// The path of an architecture entry that pdd would pass over.
    pub hint: Option<String>,
    pub test_is_pinned: bool,
    pub dependencies: Vec<String>,
}

struct Mapper<'a> {
    probe: &'a Probe<'a>,
    project: &'a Project,
    unit: &'a Unit,
    /// The basename without the prefix that its context claims.
    relative: &'a str,
    extension: &'static str,
    faults: Vec<Fault>,
}

/// Every unit of the discovery. An entry of `architecture.json` that fits several prompts goes to the one it fits best.
pub fn configure_all(
    probe: &Probe<'_>,
    discovery: &Discovery,
    mappings: &FxHashMap<&str, &Mapping>,
) -> Result<Vec<Configured>> {
    let mut entries: Vec<_> = discovery.found.iter().map(|found| entries_of(probe, discovery, found)).collect();
    let mut claimants: FxHashMap<*const Module, (&Module, Vec<usize>)> = FxHashMap::default();
    for (at, modules) in entries.iter().enumerate() {
        for &module in modules {
            claimants.entry(module).or_insert((module, Vec::new())).1.push(at);
        }
    }
    for (module, rivals) in claimants.into_values().filter(|(_, rivals)| rivals.len() > 1) {
        let fit_of = |at: &usize| fit(probe, discovery, &discovery.found[*at], module);
        let fits = rivals.iter().map(fit_of).collect::<Result<Vec<_>>>()?;
        let best = fits.iter().max();
        for (at, _) in rivals.iter().zip(&fits).filter(|(_, fit)| Some(*fit) != best) {
            entries[*at].retain(|other| !std::ptr::eq(*other, module));
        }
    }
    let configured = discovery.found.iter().zip(&entries).map(|(found, entries)| {
        configure(probe, discovery, found, entries, mappings.get(found.unit.prompt.as_str()).copied())
    });
    configured.collect()
}

fn entries_of<'d>(probe: &Probe<'_>, discovery: &'d Discovery, found: &Found) -> Vec<&'d Module> {
    let Some(folder) = &found.architecture else { return Vec::new() };
    let is_taken = |filename: &str| {
        let folders = discovery.projects[&found.unit.root].prompt_folders.iter();
        let mut prompts = folders.filter_map(|(_, real)| probe.in_any_case(&path::join(real, filename)));
        language::prompt_stem(filename).is_some() && prompts.any(|prompt| prompt != found.unit.prompt)
    };
    discovery.architectures[folder].entries_for(&found.spellings, is_taken)
}

/// How well an entry fits a prompt. The earlier fields weigh more.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Fit {
    folders_in_filename: usize,
    folders_in_filepath: usize,
    has_no_other_code: bool,
    is_spelled_in_full: bool,
}

fn fit(probe: &Probe<'_>, discovery: &Discovery, found: &Found, module: &Module) -> Result<Fit> {
    let folders = folders_of(found.unit.local(&found.unit.declared_prompt));
    let unlisted = configure(probe, discovery, found, &[], None)?.unit.code.path;
    let listed = path::join(found.architecture.as_deref().unwrap_or(""), &module.filepath);
    Ok(Fit {
        folders_in_filename: shared(&folders, &folders_of(&module.filename)),
        folders_in_filepath: shared(&folders, &folders_of(&module.filepath)),
        has_no_other_code: unlisted == listed || !probe.is_file(&unlisted)?,
        is_spelled_in_full: found.spellings.first() == Some(&module.filename),
    })
}

fn configure(
    probe: &Probe<'_>,
    discovery: &Discovery,
    found: &Found,
    entries: &[&Module],
    mapping: Option<&Mapping>,
) -> Result<Configured> {
    let (unit, no_context) = (&found.unit, Context::default());
    let project = &discovery.projects[&unit.root];
    let by_basename = project.pddrc.for_basename(&unit.basename);
    let context = project.pddrc.for_prompt(unit.local(&unit.declared_prompt)).unwrap_or(&no_context);
    let mut mapper = Mapper {
        probe,
        project,
        unit,
        relative: by_basename.map_or(&unit.basename, |found| found.1),
        extension: language::extension(&unit.language).unwrap_or_default(),
        faults: Vec::new(),
    };

    let architecture = found.architecture.as_deref().map(|folder| (folder, &discovery.architectures[folder]));
    let usable: Vec<_> = entries.iter().filter(|module| mapper.fits(module)).collect();
    let (mut placed, context) = match (architecture, &usable[..]) {
        (Some((folder, architecture)), [module]) => {
            let owns_prompt = context.name != "default" && context.own_prompts_folder().is_some();
            let context = by_basename.map(|found| found.0).or(owns_prompt.then_some(context));
            let context = context.or_else(|| project.pddrc.for_path(&module.filepath)).unwrap_or(&no_context);
            (mapper.by_architecture(folder, module, architecture.is_shared(&unit.prompt), context)?, context)
        }
        _ => ([CODE, EXAMPLE, TEST].map(|kind| mapper.by_context(kind, context)), context),
    };
    if usable.len() > 1 && mapping.is_none() {
        mapper.fault(Problem::SeveralEntries(usable.iter().map(|module| module.filepath.clone()).collect()));
    }
    if let Some(Mapping { code, example, test }) = mapping {
        for (kind, file) in [Some(code), example.as_ref(), test.as_ref()].into_iter().enumerate() {
            if let Some(file) = file {
                let file = file.replace('\\', "/");
                let respelled = path::normalize(&file).and_then(|file| probe.in_any_case(&file));
                placed[kind] = Placed { path: respelled.map_or(file, str::to_owned), rule: Rule::Mapping };
            }
        }
    }
    for placed in &mut placed {
        mapper.resolve(placed)?;
    }

    let [code, example, test] = placed;
    let hint = architecture
        .zip(entries.first())
        .and_then(|((folder, _), module)| path::normalize(&path::join(folder, &module.filepath)));
    Ok(Configured {
        test_is_pinned: test.rule == Rule::Mapping
            || context.templates[TEST].is_some()
            || folder_setting(TEST, context).is_some(),
        unit: Unit { code, example, test, faults: [unit.faults.clone(), mapper.faults].concat(), ..unit.clone() },
        spellings: found.spellings.clone(),
        hint,
        dependencies: entries.first().map(|module| module.dependencies.clone()).unwrap_or_default(),
    })
}

fn folder_setting(kind: usize, context: &Context) -> Option<(String, Rule)> {
    let from_variable =
        || crate::environment::variable(pddrc::VARIABLES[kind + 1]).map(|folder| (folder, Rule::Variable));
    context.folders[kind].clone().map(|folder| (folder, Rule::Folder)).or_else(from_variable)
}

/// `inner` without the leading segments that repeat the end or the start of `outer`.
fn without_overlap(outer: &str, inner: &str) -> String {
    let (outer, inner): (Vec<_>, Vec<_>) = (path::segments(outer).collect(), path::segments(inner).collect());
    let repeats = |length: &usize| outer.ends_with(&inner[..*length]) || outer.starts_with(&inner[..*length]);
    inner[(1..=inner.len()).rev().find(repeats).unwrap_or(0)..].join("/")
}

impl Mapper<'_> {
    fn fault(&mut self, problem: Problem) {
        self.faults.push(Fault::new(&self.unit.prompt, problem));
    }

    fn file_name(&self, kind: usize, stem: &str) -> String {
        let dot = if self.extension.is_empty() { "" } else { "." };
        let (before, after) = [("", ""), ("", "_example"), ("test_", "")][kind];
        format!("{before}{stem}{after}{dot}{}", self.extension)
    }

    fn in_folder(folder: &str, file: &str, rule: Rule) -> Placed {
        Placed { path: if path::is_absolute(file) { file.to_owned() } else { path::join(folder, file) }, rule }
    }

    /// pdd passes over an entry in another language, or one whose path does not end in a nested basename.
    fn fits(&self, module: &Module) -> bool {
        let extension = path::extension(&module.filepath);
        let code = format!("/{}", text::fold(path::without_extension(&module.filepath)));
        (extension.eq_ignore_ascii_case(self.extension)
            || language::other_extensions(self.extension).contains(&extension))
            && (!self.relative.contains('/') || code.ends_with(&format!("/{}", text::fold(self.relative))))
    }

    fn by_architecture(
        &mut self,
        folder: &str,
        module: &Module,
        is_shared: bool,
        context: &Context,
    ) -> Result<[Placed; 3]> {
        let code = match &context.folders[CODE] {
            Some(prefix) if !module.filepath.contains('/') => path::join(prefix, &module.filepath),
            _ => module.filepath.clone(),
        };
        let whole_path = path::without_extension(&module.filepath).replace('/', "_");
        let stem = if is_shared { &whole_path } else { path::stem(&module.filepath) };
        let mut derived = |kind: usize, default: &str| -> Result<Placed> {
            if context.templates[kind].is_some() {
                return Ok(self.by_context(kind, context));
            }
            let parent = context.folders[kind].as_deref().unwrap_or(default);
            let named = |stem: &str| {
                Self::in_folder(folder, &path::join(parent, &self.file_name(kind, stem)), Rule::Architecture)
            };
            let by_unit_name = named(path::name(self.relative));
            let exists = !is_shared && self.probe.is_file(&by_unit_name.path)?;
            Ok(if exists { by_unit_name } else { named(stem) })
        };
        Ok([Self::in_folder(folder, &code, Rule::Architecture), derived(EXAMPLE, "examples")?, derived(TEST, "tests")?])
    }

    fn by_context(&mut self, kind: usize, context: &Context) -> Placed {
        let root = &self.project.root;
        let file_name = self.file_name(kind, path::name(self.relative));
        if let Some(pattern) = &context.templates[kind] {
            match template::expand(pattern, self.relative, &self.unit.language, self.extension) {
                Ok(file) => return Self::in_folder(root, &file, Rule::Template),
                Err(placeholder) => self.fault(Problem::UnknownPlaceholder { template: pattern.clone(), placeholder }),
            }
        }
        if context.has_outputs && kind != CODE {
            return Self::in_folder(root, &path::join(["", "examples", "tests"][kind], &file_name), Rule::Default);
        }
        let (folder, rule) =
            folder_setting(kind, context).unwrap_or_else(|| (["", "examples", ""][kind].to_owned(), Rule::Default));
        let names_a_file =
            !folder.ends_with('/') && !self.extension.is_empty() && path::extension(&folder) == self.extension;
        if names_a_file {
            return Self::in_folder(root, &folder, rule);
        }
        let nested = path::join(&folder, &without_overlap(&folder, path::parent(self.relative)));
        Self::in_folder(root, &path::join(&nested, &file_name), rule)
    }

    /// Follows symlinks, and refuses a path that leaves the project or is no place for a file.
    fn resolve(&mut self, placed: &mut Placed) -> Result<()> {
        let obstacle = match self.probe.real_path("", &placed.path)? {
            Err(escape) => escape.into(),
            Ok(real) if path::below(&real, &self.project.root).is_none() => Obstacle::OutsideProject,
            Ok(real) => match self.probe.entry(&real)?.map(|entry| entry.kind) {
                Some(Kind::Folder) => Obstacle::Folder,
                Some(Kind::Submodule) => Obstacle::Submodule,
                _ => {
                    placed.path = real;
                    return Ok(());
                }
            },
        };
        self.fault(Problem::UnusableOutput { output: placed.clone(), obstacle });
        Ok(())
    }
}
