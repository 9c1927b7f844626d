//! The invariants of the verdict, over seeded random histories.

use serde_json::Value;

use crate::support::calc::*;
use crate::support::{Project, Run};

const SEEDS: u64 = 12;
const STEPS: usize = 10;
const TOPICS: [&str; 6] =
    ["retry_limit", "cache_expiry", "unicode_names", "audit_trail", "rounding_mode", "timeout_budget"];

/// One or two edits of the kinds that people make.
pub fn edit(project: &Project, random: &mut fastrand::Rng) {
    for _ in 0..random.usize(1..=2) {
        let topic = format!("{}_{}", TOPICS[random.usize(..TOPICS.len())], random.u8(..));
        let (request, feature) =
            (format!("Support a {topic} setting.\n"), format!("{topic} = read_setting(\"{topic}\")\n"));
        match random.u8(..12) {
            0 | 1 => project.append(PROMPT, &request),
            2 | 3 => project.append(CODE, &feature),
            4 => project.append(PROMPT, &request).append(CODE, &feature),
            5 => project.append(PROMPT, &request).write(CODE, format!("{CODE_TEXT}{feature}")).stamp("generate"),
            6 => project.stamp(["example", "update"][random.usize(..2)]),
            7 => project.write(CODE, CODE_TEXT),
            8 => project.append("docs/style.md", &request),
            9 => project.append(TEST, &format!("# {topic}\n")).write(&format!("tests/test_calc_{topic}.py"), ""),
            10 => project.write(&format!("prompts/{topic}_go.prompt"), "<include>docs/style.md</include>\n"),
            _ => project.write(CODE, project.read(CODE).replace('\n', " \n")),
        };
    }
}

fn histories(mut check_staged_step: impl FnMut(&Project, &str)) {
    for seed in 0..SEEDS {
        let (project, mut random) = (Project::repository(), fastrand::Rng::with_seed(seed));
        project
            .write_calc()
            .write("docs/style.md", "Be brief.\n")
            .write(PROMPT, format!("<include>docs/style.md</include>\n{PROMPT_TEXT}"))
            .commit("Add");
        for step in 0..STEPS {
            if step > 1 && random.u8(..4) == 0 {
                project.git(&format!("checkout -q -b side{step} HEAD~{}", random.u8(..2)));
                edit(&project, &mut random);
                project.commit("Side");
                project.git("checkout -q main");
                project.git(&format!("merge -q -X theirs side{step}"));
            }
            edit(&project, &mut random);
            project.git("add -A");
            check_staged_step(&project, &format!("seed {seed}, step {step}"));
        }
    }
}

/// What must not depend on whether the change is committed yet.
fn verdicts(plan: &Value) -> Vec<Vec<Value>> {
    let fields =
        ["prompt", "status", "origin", "changed", "next_operation", "manual_edits", "confidence", "changed_includes"];
    plan["units"]
        .as_array()
        .unwrap()
        .iter()
        .map(|unit| fields.iter().map(|field| unit[field].clone()).collect())
        .collect()
}

#[test]
fn the_verdict_is_the_same_from_every_interface_with_a_warm_or_cold_cache() {
    histories(|project, step| {
        let (warm, hook) = (project.plan("--staged --all"), project.run("hook pre-commit").stdout);
        assert_eq!(project.plan("--all"), warm, "{step}");
        for unit in warm["units"].as_array().unwrap().iter().filter(|unit| unit["origin"] == "introduced") {
            let status = unit["status"].as_str().unwrap();
            assert!(
                matches!(status, "in_sync" | "co_edited") || hook.contains(status),
                "{step}: {status} is not in {hook}"
            );
        }
        let cache = project.root.join(".git/pdd-hook/cache/memo");
        let kept = std::fs::read(&cache).unwrap();
        std::fs::remove_file(&cache).unwrap();
        // Packed too, with either kind of delta.
        project.git(&format!("-c repack.useDeltaBaseOffset={} repack -adfq", kept.len() % 2));
        assert_eq!(project.plan("--staged --all"), warm, "{step}");
        std::fs::write(cache, kept).unwrap();
        project.commit("Step");
    });
}

#[test]
fn committing_hides_nothing() {
    let mut seen = std::collections::BTreeSet::new();
    histories(|project, step| {
        let (staged, statuses) = (project.plan("--staged"), project.status("--staged --all"));
        project.commit("Step");
        assert_eq!(verdicts(&project.plan("--base HEAD~1")), verdicts(&staged), "{step}");
        project.write("notes.txt", step).commit("Notes");
        assert_eq!(verdicts(&project.plan("--base HEAD~2")), verdicts(&staged), "{step}");
        if !statuses.contains("co_edited") && !statuses.contains("overwritten") {
            assert_eq!(project.status("--all"), statuses, "{step}");
        }
        seen.extend(statuses.split(' ').map(str::to_owned));
    });
    let expected =
        ["co_edited", "code_ahead", "context_changed", "diverged", "in_sync", "new", "overwritten", "prompt_ahead"];
    assert_eq!(seen.into_iter().collect::<Vec<_>>(), expected, "the histories should reach each of these");
}

#[test]
fn checking_is_read_only() {
    let everything = |project: &Project| {
        let listing = "find . -path ./.git/pdd-hook -prune -o -type f -exec cksum {} + | sort; ls -i .git/index";
        Run::of(project.command("sh", &format!("-c '{listing}'"))).exits(0).stdout
    };
    histories(|project, step| {
        project.append(EXAMPLE, "# unstaged\n");
        let before = everything(project);
        for command in ["check --all", "hook pre-commit", "explain calc"] {
            assert!(project.run(command).code < 2, "{step}");
        }
        assert_eq!(everything(project), before, "{step}");
        project.commit("Step");
    });
}
