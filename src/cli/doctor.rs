use std::collections::BTreeSet;
use std::fmt::Write;

use super::{Exit, working_tree};
use crate::engine::{self, Comparison, Detail, Question, Scope};
use crate::error::Result;
use crate::git::Repo;
use crate::install::{Agent, AgentSettings, Found, HOOKS, Hooks, Wiring, merge_driver};
use crate::project::settings;
use crate::report::text::{colour, setup};
use crate::sync::{lock, pdd};
use crate::text::{count, printable, shell_path};
use crate::verdict::plan::{Level, Status};
use crate::{report, terminal};

/// `Conflict` for a problem, `Drift` for a warning.
struct Item {
    level: Level,
    finding: String,
    fix: Option<String>,
}

fn item(level: Level, finding: String, fix: impl Into<Option<String>>) -> Item {
    Item { level, finding, fix: fix.into() }
}

pub fn run(repo: &mut Repo) -> Result<Exit> {
    let mut items = hooks(repo);
    items.extend(agents(repo));
    items.push(match pdd::locate(&repo.root) {
        Ok(program) => item(Level::Fine, format!("pdd is {}", program.display()), None),
        Err(error) => item(Level::Drift, format!("{error}; only `sync` needs it"), error.help),
    });
    match working_tree(repo).and_then(|comparison| project(&comparison)) {
        Ok(found) => items.extend(found),
        Err(error) => items.push(item(
            Level::Conflict,
            error.message,
            error.help.or(Some("`pdd-hook check` shows the place".to_owned())),
        )),
    }
    let mut view = String::new();
    for Item { level, finding, fix } in &items {
        let (style, label) = (colour(*level), ["ok", "note", "warning", "problem"][*level as usize]);
        let _ = writeln!(view, "{style}{label:<8}{style:#}{}", printable(finding));
        view.extend(fix.iter().map(|fix| format!("        fix: {}\n", printable(fix))));
    }
    terminal::print(&view)?;
    Ok(if items.iter().any(|item| item.level == Level::Conflict) { Exit::Findings } else { Exit::Passed })
}

fn hooks(repo: &Repo) -> Vec<Item> {
    let hooks = match Hooks::of(repo) {
        Ok(hooks) => hooks,
        Err(error) => {
            return vec![item(
                Level::Conflict,
                error.message,
                error.help.or(Some("hooks need a readable git repository".to_owned())),
            )];
        }
    };
    let is_managed = matches!(hooks.inspect(HOOKS[0]), Found::Manager { runs_us: true, .. });
    let inspect = |hook: &str| {
        let problem = |what: &str| item(Level::Conflict, format!("{hook} {what}"), "pdd-hook install".to_owned());
        match hooks.inspect(hook) {
            Found::Ours => item(Level::Fine, format!("{hook} is installed"), None),
            Found::Manager { name, runs_us: true } => item(Level::Fine, format!("{hook} runs through {name}"), None),
            Found::Manager { name, .. } => item(
                Level::Conflict,
                format!("{hook} belongs to {name}, which does not run pdd-hook"),
                "`pdd-hook install` prints what to add to its configuration".to_owned(),
            ),
            Found::Damaged(cause) => problem(&format!("cannot run: {cause}")),
            _ if is_managed => item(
                Level::Note,
                format!("{hook} is not installed; add `pdd-hook hook {hook}` to your hook manager"),
                None,
            ),
            Found::Other => problem("is another program's"),
            Found::Nothing => problem("is not installed"),
        }
    };
    let warnings = hooks.warnings().into_iter().map(|warning| item(Level::Drift, warning.finding, warning.fix));
    let driver = (!merge_driver::is_registered(repo) && hooks.inspect(HOOKS[0]) != Found::Nothing).then(|| {
        let finding = "no merge driver is registered, so fingerprints that two branches wrote will conflict";
        item(Level::Note, finding.to_owned(), "pdd-hook install".to_owned())
    });
    HOOKS.map(inspect).into_iter().chain(driver).chain(warnings).collect()
}

fn agents(repo: &Repo) -> Vec<Item> {
    let mut items = Vec::new();
    let mut is_used = false;
    for agent in Agent::ALL {
        let (name, file) = (agent.name(), agent.file());
        let wiring = match AgentSettings::read(repo, agent) {
            Ok(settings) => settings.wiring(),
            Err(error) => {
                items.push(item(Level::Drift, error.message, format!("correct it, so that {name} can read its hooks")));
                continue;
            }
        };
        is_used |= wiring != Wiring::Absent;
        let install = format!("pdd-hook install --agent {name}");
        items.push(match wiring {
            Wiring::Absent => continue,
            Wiring::Incomplete => item(Level::Conflict, format!("{file} lacks some of our hooks"), install),
            Wiring::Disabled => {
                item(Level::Conflict, format!("{file} turns all hooks off"), "remove `disableAllHooks`".to_owned())
            }
            Wiring::Complete => item(Level::Fine, format!("{name} runs pdd-hook, by {file}"), None),
        });
    }
    if is_used && which::which("pdd-hook").is_err() {
        items.push(item(Level::Conflict, setup::NOT_ON_PATH.to_owned(), "add its folder to PATH".to_owned()));
    }
    items
}

fn project(comparison: &Comparison<'_>) -> Result<Vec<Item>> {
    let plan = report::plan(&engine::answer(
        comparison,
        Question { scope: Scope::All, detail: Detail::Findings, model: None },
    )?);
    let mut items = vec![match plan.units.len() {
        0 => item(
            Level::Drift,
            "no units found".to_owned(),
            "name prompts like prompts/calc_python.prompt, or set prompts_dir in .pddrc".to_owned(),
        ),
        units => item(Level::Fine, format!("found {}", count(units, "unit")), None),
    }];
    for unit in &plan.units {
        let (prompt, code) = (&unit.prompt, &unit.paths.code);
        let mapping = |code: &str| report::faults::mapping(prompt, code);
        items.extend(match unit.status {
            Status::Broken => Some(item(
                if unit.adopted.is_some() { Level::Note } else { Level::Conflict },
                format!("{prompt} is broken: {}", unit.reason),
                "mend it, or list the unit under `ignore`".to_owned(),
            )),
            Status::New => Some(item(
                if unit.adopted.is_some() { Level::Note } else { Level::Drift },
                format!("{prompt} is unmapped: there is no {code}"),
                format!(
                    "run `pdd-hook sync {}`; or, if the code is elsewhere, {}",
                    shell_path(prompt),
                    mapping("PATH")
                ),
            )),
            _ => unit.paths.inferred.then(|| {
                item(
                    Level::Note,
                    format!("the code of {prompt} is inferred to be {code}"),
                    format!("to pin it, {}", mapping(code)),
                )
            }),
        });
    }
    for prompt in comparison.settings.mappings.keys() {
        if crate::engine::find_unit(comparison, prompt).is_err() {
            items.push(item(
                Level::Drift,
                format!("the mapping for {prompt} names no unit's prompt"),
                format!("correct or remove it in {}", settings::FILE),
            ));
        }
    }
    let projects: BTreeSet<_> = comparison.head.layout.units.iter().map(|unit| (&unit.root, unit.strict)).collect();
    for (root, strict) in projects {
        items.extend(strict.then(|| {
            item(Level::Note, format!("the project in ./{root} uses pdd's strict mode, so history alone decides"), None)
        }));
        for file in lock::stale_locks(&comparison.repo.root.join(root)) {
            let file = file.strip_prefix(&comparison.repo.root).unwrap_or(&file).to_string_lossy();
            items.push(item(Level::Drift, format!("the lock {file} is stale"), format!("rm {}", shell_path(&file))));
        }
    }
    items.extend(plan.warnings.into_iter().map(|warning| item(Level::Drift, warning, None)));
    Ok(items)
}
