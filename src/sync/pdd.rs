//! The `pdd` program: finding it, its command lines, and running one operation on copies of the files.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::SystemTime;

use super::lock::Lock;
use super::process::{self, Finished};
use crate::environment::flag;
use crate::error::{Error, Result};
use crate::git::Repo;
use crate::project::Unit;
use crate::text::{self, operand, shell_word};
use crate::verdict::plan::Operation;
use crate::{files, path};

/// `PDD_HOOK_PDD`, else PATH, else beside this binary, where pip puts both.
pub fn locate(root: &Path) -> Result<PathBuf> {
    let help = "install it with `uv tool install pdd-cli` or `pip install pdd-cli` (it needs Python 3.12), or set PDD_HOOK_PDD to its path";
    if let Some(program) = std::env::var_os("PDD_HOOK_PDD").filter(|program| !program.is_empty()) {
        let missing =
            || Error::new(format!("PDD_HOOK_PDD names {}, which is no program", program.display())).help(help);
        return which::which(&program).map_err(|_| missing());
    }
    let beside = || which::which_in("pdd", std::env::current_exe().ok()?.parent(), root).ok();
    which::which_global("pdd").ok().or_else(beside).ok_or_else(|| Error::new("pdd was not found").help(help))
}

/// These start the names of a copy that pdd writes, an earlier version, and a run's other files.
/// Each starts with `files::SCRATCH_PREFIX`.
pub const NEW_PREFIX: &str = ".pdd-hook-new.";
const OLD_PREFIX: &str = ".pdd-hook-old.";
const RUN_PREFIX: &str = ".pdd-hook-run.";

/// What an operation reads or writes in place of a user's file.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Slot {
    Prompt,
    Code,
    Example,
    Test,
    /// The prompt that the code was built from, or the code before its hand edits.
    Earlier,
    /// The output of a failed run.
    Errors,
    Results,
    Cost,
    Index,
}

const SLOTS: [Slot; 9] = [
    Slot::Prompt,
    Slot::Code,
    Slot::Example,
    Slot::Test,
    Slot::Earlier,
    Slot::Errors,
    Slot::Results,
    Slot::Cost,
    Slot::Index,
];

/// A slot's path. Each lies beside its original, because pdd derives imports from where a file is.
pub fn scratch(unit: &Unit, slot: Slot, operation: Operation) -> String {
    let beside = |file: &str, prefix: &str| path::join(path::parent(file), &format!("{prefix}{}", path::name(file)));
    let in_pdds_folder = |extension: &str| {
        let name = format!("{}_{}.{extension}", unit.basename.replace('/', "_"), unit.language);
        beside(&path::join(&unit.root, &format!(".pdd/{name}")), RUN_PREFIX)
    };
    match slot {
        Slot::Prompt => beside(&unit.prompt, NEW_PREFIX),
        Slot::Code => beside(&unit.code.path, NEW_PREFIX),
        Slot::Example => beside(&unit.example.path, NEW_PREFIX),
        Slot::Test => beside(&unit.test.path, NEW_PREFIX),
        Slot::Earlier => {
            beside(if operation == Operation::Generate { &unit.prompt } else { &unit.code.path }, OLD_PREFIX)
        }
        Slot::Errors => in_pdds_folder("errors.log"),
        Slot::Results => in_pdds_folder("results.log"),
        Slot::Cost => in_pdds_folder("cost.csv"),
        Slot::Index => in_pdds_folder("index"),
    }
}

pub fn remove_scratch(root: &Path, unit: &Unit) {
    let slots = SLOTS.map(|slot| scratch(unit, slot, Operation::Update));
    for file in slots.into_iter().chain([scratch(unit, Slot::Earlier, Operation::Generate)]) {
        let _ = files::inside(root, &file).map(std::fs::remove_file);
    }
}

/// One operation, with what must be in its slots beforehand.
pub struct Call<'a> {
    pub unit: &'a Unit,
    pub operation: Operation,
    pub inputs: Vec<(Slot, Vec<u8>)>,
    /// A test file that exists: for `fix`, the one that fails.
    pub test: Option<String>,
}

pub struct Outcome {
    pub finished: Finished,
    pub cost: f64,
    /// The slots that pdd wrote to.
    outputs: Vec<(Slot, String)>,
}

impl Outcome {
    /// pdd's own checks turned the model's answer down, so asking again may help.
    pub fn is_refused(&self) -> bool {
        let refusals = ["Language mismatch for", "Architecture conformance error for", "output extraction failure for"];
        !self.finished.succeeded() && refusals.iter().any(|refusal| self.finished.output.contains(refusal))
    }

    pub fn output(&self, slot: Slot) -> Option<&str> {
        self.outputs
            .iter()
            .find(|(written, content)| *written == slot && !content.trim().is_empty())
            .map(|(_, content)| content.as_str())
    }
}

impl Call<'_> {
    fn has_input(&self, wanted: Slot) -> bool {
        self.inputs.iter().any(|(slot, _)| *slot == wanted)
    }

    fn arguments(&self) -> Vec<String> {
        let unit = self.unit;
        let local = |file: &str| operand(unit.local(file));
        let slot = |slot| local(&scratch(unit, slot, self.operation));
        let is_incremental = self.has_input(Slot::Earlier);
        let template = match self.operation {
            Operation::AutoDeps => "auto-deps P EXAMPLES --output new-P --csv project_dependencies.csv",
            Operation::Generate if is_incremental => {
                "generate --incremental --original-prompt EARLIER P --output new-C"
            }
            Operation::Generate => "generate P --output new-C",
            Operation::Example => "example P C --output new-E",
            Operation::Crash => "crash P C E ERRORS --output new-C --output-program new-E",
            // verify edits its inputs as it goes, so it gets the copies.
            Operation::Verify => {
                "verify P new-C new-E --output-code new-C --output-program new-E --output-results RESULTS --max-attempts 1 --no-agentic-fallback"
            }
            Operation::Test if self.test.is_some() => "test --manual P C --existing-tests=T --output new-T",
            Operation::Test => "test --manual P C --output new-T",
            Operation::Fix => {
                "fix --manual P C T ERRORS --output-code new-C --output-test new-T --output-results RESULTS --no-agentic-fallback"
            }
            Operation::Update => "update --simple P C EARLIER --output new-P",
            Operation::Nothing | Operation::ManualMerge => "",
        };
        let fill = |word: &str| match word {
            "P" if self.has_input(Slot::Prompt) => slot(Slot::Prompt),
            "P" => local(&unit.declared_prompt),
            "C" => local(&unit.code.path),
            "E" => local(&unit.example.path),
            "T" => local(self.test.as_ref().unwrap_or(&unit.test.path)),
            "--existing-tests=T" => {
                format!("--existing-tests={}", local(self.test.as_ref().unwrap_or(&unit.test.path)))
            }
            "EXAMPLES" => format!("{}/", local(&path::join(path::parent(&unit.example.path), "."))).replace("/./", "/"),
            "new-P" => slot(Slot::Prompt),
            "new-C" => slot(Slot::Code),
            "new-E" => slot(Slot::Example),
            "new-T" => slot(Slot::Test),
            "EARLIER" => slot(Slot::Earlier),
            "ERRORS" => slot(Slot::Errors),
            "RESULTS" => slot(Slot::Results),
            "COST" => slot(Slot::Cost),
            _ => word.to_owned(),
        };
        let local_models = flag("PDD_FORCE_LOCAL").then_some("--local");
        let global = ["--force"].into_iter().chain(local_models).chain(["--no-core-dump", "--output-cost", "COST"]);
        // pdd looks for tests by the name of the output, which is a copy's.
        let shown_test = (self.operation == Operation::Generate && self.test.is_some()).then_some(["--unit-test", "T"]);
        global.chain(template.split(' ')).chain(shown_test.into_iter().flatten()).map(fill).collect()
    }

    /// As a user would type it in the project's folder.
    pub fn command_line(&self) -> String {
        self.arguments().iter().fold("pdd".to_owned(), |line, argument| format!("{line} {}", shell_word(argument)))
    }

    pub fn run(&self, program: &Path, repo: &Repo, lock: &mut Lock<'_>) -> Result<Outcome> {
        let place = |slot| files::inside(&repo.root, &scratch(self.unit, slot, self.operation));
        remove_scratch(&repo.root, self.unit);
        for (slot, content) in &self.inputs {
            files::write_private(&place(*slot)?, content)?;
            // A file that still has this time afterwards was not written.
            fs_err::File::options().write(true).open(place(*slot)?)?.set_modified(SystemTime::UNIX_EPOCH)?;
            let is_prompt = *slot == Slot::Prompt || *slot == Slot::Earlier && self.operation == Operation::Generate;
            let original = if is_prompt {
                &self.unit.prompt
            } else if *slot == Slot::Example {
                &self.unit.example.path
            } else {
                &self.unit.code.path
            };
            if repo.root.join(original).metadata().is_ok_and(|file| !file.permissions().readonly()) {
                files::copy_permissions(&repo.root.join(original), &place(*slot)?);
            }
        }
        let (mut command, arguments) = (Command::new(program), self.arguments());
        process::isolate(&mut command, &repo.root.join(&self.unit.root))
            .args(&arguments)
            .env("PDD_AUTO_UPDATE", "false")
            // Wiring would import the copy into the user's `__init__.py`.
            .env("PDD_SKIP_WIRING", "1")
            // pdd would refuse an answer that drops a function, which the merge simply keeps.
            .env("PDD_SKIP_PUBLIC_SURFACE_GATE", "1")
            // Its cache would give a rejected answer again, and leaves a file in the project.
            .env("LITELLM_CACHE_DISABLE", "1")
            .env("PYTHONIOENCODING", "utf-8")
            .stdin(lock.as_input()?);
        // pdd stages files, so it gets an index of its own.
        if let Some(index) = repo.index_file() {
            if index.exists() {
                fs_err::copy(index, place(Slot::Index)?)?;
            }
            command.env("GIT_INDEX_FILE", place(Slot::Index)?);
            if self.has_input(Slot::Prompt) {
                // pdd warns if it cannot stage the prompt, and goes on.
                let _ = repo.git().announce(&scratch(self.unit, Slot::Prompt, self.operation), &place(Slot::Index)?);
            }
        }
        for slot in SLOTS {
            let folder = place(slot)?.parent().map(Path::to_owned).filter(|_| {
                arguments.iter().any(|word| word.ends_with(self.unit.local(&scratch(self.unit, slot, self.operation))))
            });
            folder.map(fs_err::create_dir_all).transpose()?;
        }
        let finished = process::run(command, None, || _ = lock.renew())?;
        let mut outputs = Vec::new();
        for slot in [Slot::Prompt, Slot::Code, Slot::Example, Slot::Test] {
            if place(slot)?.metadata().and_then(|file| file.modified()).is_ok_and(|time| time != SystemTime::UNIX_EPOCH)
            {
                // The model is told the copy's name, and may quote it.
                outputs.extend(
                    files::read(&place(slot)?)?.map(|content| (slot, text::decode(&content).replace(NEW_PREFIX, ""))),
                );
            }
        }
        let cost = total_cost(&files::read(&place(Slot::Cost)?)?.unwrap_or_default());
        remove_scratch(&repo.root, self.unit);
        Ok(Outcome { finished, cost, outputs })
    }
}

fn total_cost(table: &[u8]) -> f64 {
    let mut reader = csv::ReaderBuilder::new().flexible(true).from_reader(table);
    let Some(column) = reader.headers().ok().and_then(|names| names.iter().position(|name| name == "cost")) else {
        return 0.0;
    };
    reader
        .records()
        .flatten()
        .filter_map(|row| row.get(column)?.trim().parse::<f64>().ok())
        .filter(|cost| cost.is_finite() && *cost > 0.0)
        .fold(0.0, |total, cost| total + cost)
}
