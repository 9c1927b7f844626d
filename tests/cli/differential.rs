//! Against the real pdd-cli: the same paths, the same hashes, and fingerprints that it reads as in sync.

use serde_json::{Value, json};

use crate::support::calc::*;
use crate::support::{Project, Run, tool};

const LAYOUTS: u64 = 150;

/// A project with one unit, under a random configuration.
fn generate(project: &Project, random: &mut fastrand::Rng) -> String {
    let mut pick = |options: &[&'static str]| options[random.usize(..options.len())];
    let (language, extension) =
        pick(&["python:py", "Python:py", "TypeScript:ts", "go:go", "rust:rs", "bash:sh"]).split_once(':').unwrap();
    let (name, nested) = (pick(&["calc", "my_mod", "AssetCard"]), pick(&["", "", "core/", "core/api/"]));
    let folder = pick(&["prompts", "prompts", "prompts/backend", "specs"]);
    let mut defaults = json!({});
    if folder != "prompts" || pick(&["set", ""]) == "set" {
        defaults["prompts_dir"] = folder.into();
    }
    for (key, values) in [
        ("generate_output_path", ["", "src/", "lib/core/", "pkg"]),
        ("example_output_path", ["", "examples/", "context/", "pkg"]),
        ("test_output_path", ["", "tests/", "tests/unit/", "pkg"]),
    ] {
        let value = pick(&values);
        if !value.is_empty() {
            defaults[key] = value.into();
        }
    }
    let layer = pick(&["folders", "folders", "templates", "architecture"]);
    if layer == "templates" {
        defaults["outputs"] = json!({"code": {"path": pick(&["app/{category}/{name}.{ext}", "app/{dir_prefix}{name_snake}/{name_pascal}.{ext}"])}});
        if pick(&["set", ""]) == "set" {
            defaults["outputs"]["test"] = json!({"path": "spec/{language}/{name_kebab}.test.{ext}"});
        }
    }
    let file_name = format!("{nested}{name}_{language}.prompt");
    if layer == "architecture" {
        let modules =
            json!([{"filename": file_name, "filepath": format!("{}{nested}{name}.{extension}", pick(&["", "app/"]))}]);
        project.write(
            "architecture.json",
            if pick(&["bare", ""]) == "bare" { modules } else { json!({"modules": modules}) }.to_string(),
        );
    }
    let contexts = match pick(&["default", "named"]) {
        "named" => {
            json!({"default": {"defaults": {"generate_output_path": "other/"}}, "main": {"paths": [format!("{folder}/**")], "defaults": defaults}})
        }
        _ => json!({"default": {"defaults": defaults}}),
    };
    project.write(".pddrc", json!({"version": "1.0", "contexts": contexts}).to_string()).write("pkg/keep", "");
    let tags = [
        "",
        "<include>docs/b.md</include>\n<include>./docs/a.md</include> <include>docs/a.md</include>\n",
        "```<docs/a.md>```\n<include select=\"lines:1\"> docs/b.md </include>\r\n",
        "```\n<include>docs/b.md</include>\n```\n<include-many>docs/a.md</include-many>\n<include optional>gone.md</include>\n",
    ];
    project.write("docs/a.md", "A\n<include>docs/b.md</include>\n").write("docs/b.md", "B é\r\n");
    project.write(&format!("{folder}/{file_name}"), format!("Write it.\n{}", pick(&tags)));
    format!("{contexts} {layer} {folder}/{file_name}")
}

#[test]
#[ignore = "needs pdd-cli"]
fn generated_layouts_resolve_and_hash_as_pdd_sync_does() {
    let home = Project::folder().offline();
    let (mut questions, mut ours) = (Vec::new(), Vec::new());
    for seed in 0..LAYOUTS {
        let project = home.at(seed.to_string());
        let layout = generate(&project, &mut fastrand::Rng::with_seed(seed));
        project.git("init -q");
        let paths = project.unit("--all")["paths"].clone();
        for file in [&paths["code"], &paths["example"], &paths["tests"][0]] {
            project.write(file.as_str().unwrap(), format!("# {file}\n"));
        }
        let unit = project.unit("--all");
        project.run(&format!("accept {} --reason test", unit["prompt"])).exits(0);
        let (basename, language) = (unit["basename"].as_str().unwrap(), unit["language"].as_str().unwrap());
        let fingerprint: Value =
            serde_json::from_str(&project.read(&format!(".pdd/meta/{}_{language}.json", basename.replace('/', "_"))))
                .unwrap();
        questions.push(json!([project.root, basename, language]));
        ours.push((
            layout,
            json!({"code": paths["code"], "example": paths["example"], "test": paths["tests"][0]}),
            fingerprint,
        ));
    }
    home.write("questions.json", json!(questions).to_string());
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cli/support/pdd_resolver.py");
    let theirs = Run::of(home.command(tool("pdd").with_file_name("python"), &format!("{script} questions.json")))
        .exits(0)
        .json();
    let mut differences = Vec::new();
    for (seed, (layout, paths, fingerprint)) in ours.iter().enumerate() {
        let hashes = ["prompt_hash", "code_hash", "example_hash", "test_hash", "test_files", "include_deps"];
        if *paths != theirs[seed]["paths"] {
            differences.push(format!("{seed}: {layout}\n  ours {paths}\n  pdd  {}", theirs[seed]["paths"]));
        } else if let Some(hash) = hashes.iter().find(|hash| fingerprint[hash] != theirs[seed]["hashes"][hash]) {
            differences.push(format!(
                "{seed}: {layout}\n  {hash}: ours {}, pdd {}",
                fingerprint[hash], theirs[seed]["hashes"][hash]
            ));
        }
    }
    assert!(differences.is_empty(), "{} differ:\n{}", differences.len(), differences.join("\n"));
}

#[test]
#[ignore = "needs pdd-cli"]
fn pdd_reconcile_calls_accepted_units_in_sync() {
    let project = Project::calc().offline();
    project.hotfix().write("tests/test_calc_1.py", "# more\n").write("docs/a.md", "A\n").write("docs/b.md", "B\n");
    project
        .write("prompts/uses_python.prompt", "<include>docs/b.md</include>\n<include>docs/a.md</include>\n")
        .write("src/uses.py", "pass\n");
    project.write("examples/uses_example.py", "pass\n").write("tests/test_uses.py", "pass\n");
    project.run(&format!("accept {PROMPT} uses --reason fine")).exits(0);
    assert_eq!(project.reconciled(), ["IN_SYNC", "IN_SYNC"]);
}
