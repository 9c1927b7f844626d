//! How a project in each language usually runs an example and tests, going by its own manifest.

use std::path::Path;

use crate::project::Unit;
use crate::project::settings::RunCommands;
use crate::text::shell_path;
use crate::{files, path, text};

pub fn usual_commands(root: &Path, unit: &Unit) -> RunCommands {
    // The nearest manifest at or above the code, within the project, with its folder as the project sees it.
    let manifest = |name: &str| {
        let mut folders =
            path::ancestors(path::parent(&unit.code.path)).take_while(|folder| folder.len() >= unit.root.len());
        folders.find_map(|folder| {
            let content = files::read(&root.join(folder).join(name)).ok()??;
            Some((folder, text::decode(&content).into_owned()))
        })
    };
    let commands = match path::extension(&unit.code.path) {
        "py" => python(),
        "ts" | "tsx" | "mts" | "js" | "jsx" | "mjs" | "cjs" => {
            manifest("package.json").map(|(folder, content)| node(unit, folder, &content))
        }
        "go" => manifest("go.mod").map(|(folder, _)| go(unit, folder)),
        "rs" => manifest("Cargo.toml").map(|(folder, _)| cargo(unit, folder)),
        _ => None,
    };
    commands.unwrap_or_default()
}

fn python() -> Option<RunCommands> {
    let python = ["python3", "python"].into_iter().find(|name| which::which_global(name).is_ok())?;
    let test = format!("{python} -m pytest -q -p no:cacheprovider {{tests}}");
    Some(RunCommands { example: Some(format!("{python} {{example}}")), test: Some(test) })
}

/// Runs a command in the manifest's folder.
fn within(unit: &Unit, folder: &str, command: &str) -> String {
    if folder == unit.root { command.to_owned() } else { format!("cd {} && {command}", shell_path(unit.local(folder))) }
}

/// A file's path from the manifest's folder.
fn from(folder: &str, file: &str) -> String {
    let outside = || format!("{}{file}", "../".repeat(path::segments(folder).count()));
    path::below(file, folder).map_or_else(outside, str::to_owned)
}

/// Only what the project has installed is run. `--no` keeps npx from downloading anything.
fn node(unit: &Unit, folder: &str, manifest: &str) -> RunCommands {
    let manifest: serde_json::Value = serde_json::from_str(manifest).unwrap_or_default();
    let has =
        |package: &str| ["dependencies", "devDependencies"].iter().any(|list| manifest[list].get(package).is_some());
    let is_plain = matches!(path::extension(&unit.example.path), "js" | "mjs" | "cjs");
    let runner = if is_plain {
        Some("node".to_owned())
    } else {
        ["tsx", "ts-node"].into_iter().find(|package| has(package)).map(|package| format!("npx --no {package}"))
    };
    let script = manifest["scripts"]["test"].as_str().filter(|script| !script.contains("no test specified"));
    let tests: Vec<String> = unit.tests().map(|test| shell_path(&from(folder, test))).collect();
    let test = match () {
        () if has("vitest") => Some(format!("npx --no vitest run {}", tests.join(" "))),
        () if has("jest") => Some(format!("npx --no -- jest --runTestsByPath {}", tests.join(" "))),
        // By itself it would not find a file named as pdd names tests.
        () if script.is_some_and(|script| script.trim() == "node --test") => {
            Some(format!("node --test {}", tests.join(" ")))
        }
        () => script.map(|_| "CI=true npm test".to_owned()),
    };
    RunCommands {
        example: runner
            .map(|runner| within(unit, folder, &format!("{runner} {}", shell_path(&from(folder, &unit.example.path))))),
        test: test.map(|test| within(unit, folder, &test)),
    }
}

fn go(unit: &Unit, folder: &str) -> RunCommands {
    let package = shell_path(&format!("./{}", path::parent(&from(folder, &unit.test.path))));
    // Go runs only the files whose names end so. Any other would pass without having been run.
    let is_test = unit.test.path.ends_with("_test.go");
    RunCommands {
        example: Some(within(unit, folder, &format!("go run {}", shell_path(&from(folder, &unit.example.path))))),
        test: is_test.then(|| within(unit, folder, &format!("go test {package}"))),
    }
}

/// Cargo finds examples and tests by their folders.
fn cargo(unit: &Unit, folder: &str) -> RunCommands {
    let target =
        |file: &str, kind: &str| (path::parent(file) == path::join(folder, kind)).then(|| shell_path(path::stem(file)));
    RunCommands {
        example: target(&unit.example.path, "examples")
            .map(|name| within(unit, folder, &format!("cargo run --quiet --example {name}"))),
        test: target(&unit.test.path, "tests")
            .map(|name| within(unit, folder, &format!("cargo test --quiet --test {name}"))),
    }
}
