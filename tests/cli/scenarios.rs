//! What one change does to a unit in sync. The numbers are those of `docs/statuses.md`.

use serde_json::json;

use crate::support::calc::*;
use crate::support::{Project, Run, sha256};

fn including(project: &Project, tag: &str) {
    project.write("docs/outer.md", "Outer.\n<include>docs/inner.md</include>\n").write("docs/inner.md", "Inner.\n");
    project.append(PROMPT, &format!("{tag}\n")).commit("Include\n\nPDD-Sync: calc");
}

fn uncommitted_hotfix(line: u32) -> serde_json::Value {
    json!({"path": CODE, "start_line": line, "end_line": line + 1, "symbol": "divide", "commit": null, "fate": "open"})
}

#[test]
fn s01_other_files_list_and_print_nothing() {
    both(|project| {
        project.write("README.md", "Hello\n").run("check").says_nothing();
        project.commits_as("");
    });
}

#[test]
fn s02_a_prompt_without_code_is_new() {
    both(|project| {
        let unit = project.write("prompts/other_python.prompt", "Write other.\n").commits_as("new");
        assert_eq!((&unit["next_operation"], &unit["paths"]["code"]), (&json!("auto-deps"), &json!("src/other.py")));
    });
}

#[test]
fn s03_a_prompt_edit_is_ahead_with_or_without_a_test() {
    both(|project| {
        let unit = project.ask_for_validation().commits_as("prompt_ahead");
        assert_eq!((&unit["next_operation"], &unit["manual_edits"]), (&json!("generate"), &json!([])));
        let unit = project.append(PROMPT, "Round results.\n").append(TEST, "# mine\n").commits_as("prompt_ahead");
        assert_eq!((&unit["changed"], &unit["origin"]), (&json!(["prompt", "test"]), &json!("introduced")));
    });
}

#[test]
fn s04_a_code_edit_is_ahead_and_fails_only_at_drift() {
    both(|project| {
        project.hotfix().append(TEST, "# mine\n").run("check").exits(0);
        project.run("check --fail-on drift").exits(1);
        assert_eq!(project.commits_as("code_ahead")["next_operation"], "update");
        assert_eq!(project.drop_hotfix().commits_as("in_sync")["origin"], "fixed");
    });
}

#[test]
fn s05_tests_and_example_alone_stay_in_sync() {
    both(|project| {
        project.append(TEST, "# mine\n").append(EXAMPLE, "print(2)\n").run("check").says_nothing();
        assert_eq!(project.commits_as("in_sync")["changed"], json!(["example", "test"]));
    });
}

#[test]
fn s06_one_story_is_co_edited_in_any_order() {
    both(|project| {
        assert_eq!(
            project.ask_for_validation().implement_validation().commits_as("co_edited")["next_operation"],
            "verify"
        );
        assert_eq!(project.status("--all"), "in_sync");
    });
    both(|project| {
        project.ask_for_validation().commits_as("prompt_ahead");
        assert_eq!(project.implement_validation().commits_as("co_edited")["origin"], "fixed");
    });
    both(|project| {
        project.implement_validation().commits_as("code_ahead");
        project.ask_for_validation().commits_as("co_edited");
    });
}

#[test]
fn s07_unrelated_edits_diverge() {
    both(|project| {
        project.ask_for_validation().hotfix().append(TEST, "def test_zero(): ...\n").run("check").exits(1);
        let unit = project.commits_as("diverged");
        assert_eq!(
            (&unit["next_operation"], &unit["merge_strategy"]),
            (&json!("generate"), &json!("preserve_manual_fixes"))
        );
        assert_eq!(unit["manual_edits"], json!([uncommitted_hotfix(6)]));
    });
}

#[test]
fn s07_holds_when_both_edits_use_common_words_or_name_one_function() {
    let requests = [
        "Add input validation: raise ValueError for non-numeric arguments.",
        "divide must validate its inputs and raise TypeError if they are not numbers.",
        "All functions should check that a and b are numbers.",
        "Valida las entradas y rechaza los argumentos que no sean numéricos.",
    ];
    let fixes = [
        "    if b == 0:\n        raise ValueError(\"division by zero\")\n",
        "    if not b:\n        return 0\n",
        "    b = b or 1e-9  # edge case\n",
    ];
    let (project, mut missed) = (Project::calc(), Vec::new());
    for (request, fix) in requests.iter().flat_map(|request| fixes.map(|fix| (request, fix))) {
        project
            .write(PROMPT, format!("{PROMPT_TEXT}{request}\n"))
            .write(CODE, CODE_TEXT.replace("    return a / b", &format!("{fix}    return a / b")));
        let unit = project.unit("");
        missed.extend((unit["status"] != "diverged").then(|| format!("{request} / {fix}: {}", unit["confidence"])));
    }
    assert!(missed.is_empty(), "{missed:#?}");
}

#[test]
fn s08_an_old_hotfix_diverges_and_is_named() {
    both(|project| {
        project.hotfix().commit("Survive zero");
        let fix = project.id("HEAD");
        (0..3).for_each(|number| _ = project.write("notes.txt", number.to_string()).commit("Notes"));
        let unit = project.ask_for_validation().commits_as("diverged");
        assert!(unit["reason"].as_str().unwrap().contains(&fix[..9]), "{unit}");
        assert_eq!(unit["manual_edits"][0]["start_line"], 6);
    });
}

#[test]
fn s11_a_full_sync_is_in_sync_whether_its_fingerprint_is_tracked_or_ignored() {
    both(|project| {
        let unit =
            project.ask_for_validation().write(CODE, "def rewritten(): ...\n").stamp("test").commits_as("in_sync");
        assert_eq!((&unit["sync_point"]["kind"], &unit["advice"]), (&json!("fingerprint"), &json!([])));
    });
    let project = Project::calc();
    project.write(".gitignore", ".pdd/\n").commit("Ignore");
    project
        .ask_for_validation()
        .write(CODE, "def rewritten(): ...\n")
        .stamp("test")
        .run("check")
        .exits(0)
        .says("PDD-Sync: calc");
    project.commits_as("in_sync");
    project.append(CODE, "x = 1\n").commits_as("code_ahead");
}

#[test]
fn s12_a_half_staged_sync_is_told_to_stage_the_rest() {
    both(|project| {
        project.ask_for_validation().implement_validation().stamp("test").git(&format!("add {PROMPT}"));
        let unit = project.unit("--staged");
        assert_eq!(
            (&unit["status"], &unit["command"]),
            (&json!("prompt_ahead"), &json!(format!("git add {CODE} {FINGERPRINT}")))
        );
    });
}

#[test]
fn s13_staged_reads_the_index_alone() {
    both(|project| {
        project.hotfix().run("check --staged").says_nothing();
        project.git("add -A");
        project.drop_hotfix().write(".pddrc", "not: [valid");
        assert_eq!(project.status("--staged"), "code_ahead");
    });
}

#[test]
fn s14_an_include_changes_context_by_any_form_at_any_depth() {
    for tag in [
        "<include>docs/outer.md</include>",
        "<include path=\"docs/outer.md\"/>",
        "<include mode=\"interface\">\n./docs/outer.md\n</include>",
        "<include-many>docs/outer.md, docs/inner.md</include-many>",
        "```<docs/outer.md>```",
        "<include>../docs/OUTER.md</include>",
    ] {
        both(|project| {
            including(project, tag);
            let unit = project.append("docs/inner.md", "More.\n").commits_as("context_changed");
            assert_eq!(unit["changed_includes"], json!(["docs/inner.md"]), "{tag}");
            assert_eq!(project.status("--all"), "context_changed");
        });
    }
}

#[test]
fn s15_an_edit_outranks_a_changed_include() {
    for (edit, status) in
        [(Project::hotfix as fn(&Project) -> &Project, "code_ahead"), (Project::ask_for_validation, "prompt_ahead")]
    {
        both(|project| {
            including(project, "<include>docs/outer.md</include>");
            edit(project).append("docs/outer.md", "More.\n").commits_as(status);
        });
    }
}

#[test]
fn s16_a_deleted_include_breaks_the_unit_unless_optional() {
    for (tag, file, place) in [
        (
            "<include>docs/outer.md</include>",
            "docs/outer.md",
            "prompts/calc_python.prompt:6: the include docs/outer.md is missing",
        ),
        ("<include>docs/outer.md</include>", "docs/inner.md", "docs/outer.md:2: the include docs/inner.md is missing"),
        (
            "Write it like <include>docs/outer.md</include> does.",
            "docs/outer.md",
            "prompts/calc_python.prompt:6: the include docs/outer.md is missing",
        ),
    ] {
        both(|project| {
            including(project, tag);
            assert_eq!(project.remove(file).commits_as("broken")["reason"], place);
        });
    }
    both(|project| {
        including(project, "<include optional>docs/inner.md</include>");
        project.remove("docs/inner.md").commits_as("context_changed");
    });
}

#[test]
fn s17_deleting_parts_of_a_unit() {
    both(|project| {
        project.remove(CODE).commits_as("prompt_ahead");
        project.append(PROMPT, "More.\n").commits_as("prompt_ahead");
    });
    both(|project| {
        assert_eq!(project.remove(PROMPT).commits_as("orphaned")["command"], "git rm src/calc.py");
        project.commit("Keep it\n\nPDD-Sync: calc");
        assert_eq!(project.status("--base HEAD~2"), "");
    });
    both(|project| _ = project.remove(PROMPT).remove(CODE).remove(EXAMPLE).remove(TEST).commits_as(""));
}

#[test]
fn s17_a_moved_unit_keeps_its_status() {
    both(|project| {
        project.hotfix().commit("Fix");
        project.write("prompts/math/arith_python.prompt", PROMPT_TEXT).write("src/math/arith.py", project.read(CODE));
        let unit = project.remove(PROMPT).remove(CODE).commits_as("code_ahead");
        assert_eq!((&unit["origin"], &unit["manual_edits"][0]["start_line"]), (&json!("inherited"), &json!(6)));
        project
            .append("prompts/math/arith_python.prompt", "Validate inputs: raise TypeError unless numeric.\n")
            .commits_as("diverged");
    });
}

#[test]
fn s18_line_endings_blanks_and_a_bom_are_no_edit() {
    both(|project| {
        project
            .write(PROMPT, format!("\u{feff}{}", PROMPT_TEXT.replace('\n', "\r\n")))
            .write(CODE, CODE_TEXT.replace('\n', "  \n") + "\n\n");
        assert_eq!(project.commits_as("in_sync")["changed"], json!([]));
        project.replace(CODE, "a / b", "a // b").commits_as("code_ahead");
    });
}

#[test]
fn s19_a_sync_that_stopped_after_generate_is_unfinished() {
    let unit = Project::calc().remove(EXAMPLE).remove(TEST).stamp("generate").commits_as("unfinished");
    assert_eq!((&unit["next_operation"], &unit["follow_up_operations"]), (&json!("example"), &json!(["test"])));
}

#[test]
fn s20_a_current_report_of_failing_tests_is_unfinished() {
    both(|project| {
        let report = json!({"timestamp": "t", "exit_code": 1, "tests_passed": 1, "tests_failed": 2, "coverage": 50, "test_hash": sha256(project.read(TEST))});
        assert_eq!(
            project.write(".pdd/meta/calc_python_run.json", report.to_string()).commits_as("unfinished")["next_operation"],
            "fix"
        );
        project.append(TEST, "# mended\n").commits_as("in_sync");
    });
}

#[test]
fn s21_a_unit_that_never_had_tests_is_in_sync() {
    let project = Project::repository();
    project.write_calc().remove(EXAMPLE).remove(TEST).commit("Add");
    assert_eq!(project.status("--all"), "in_sync");
}

#[test]
fn s22_example_and_auto_deps_do_not_vouch_for_a_changed_prompt() {
    both(|project| _ = project.ask_for_validation().stamp("example").commits_as("prompt_ahead"));
    both(|project| {
        project.ask_for_validation().commit("Ask");
        project.stamp("auto-deps").commits_as("prompt_ahead");
        project.implement_validation().stamp("example").commits_as("in_sync");
    });
}

#[test]
fn s23_history_decides_when_the_fingerprint_is_useless() {
    let record = |hash| {
        json!({"pdd_version": "1", "timestamp": "t", "command": "test", "prompt_hash": hash, "code_hash": hash})
            .to_string()
    };
    for content in ["null".to_owned(), "{\"pdd_ver".to_owned(), record(json!(null)), record(json!(sha256("other")))] {
        let project = Project::stamped();
        project.write(FINGERPRINT, content).commits_as("in_sync");
        project.hotfix().commits_as("code_ahead");
    }
}

#[test]
fn s24_old_drift_passes_and_is_listed_as_inherited() {
    both(|project| {
        project.ask_for_validation().hotfix().commit("Diverge");
        project.write("README.md", "Hello\n").run("check").says_nothing();
        assert_eq!(
            (project.status("--all"), project.each("/origin", "--all")),
            ("diverged".into(), "inherited".into())
        );
        project.run("check --all").exits(1);
        project.append(TEST, "# mine\n").run("check").says_nothing();
    });
}

#[test]
fn s30_a_co_edit_over_a_hotfix_still_lists_the_hotfix() {
    both(|project| {
        project.hotfix().commit("Fix");
        let unit = project.ask_for_validation().implement_validation().commits_as("co_edited");
        let fix = json!({"path": CODE, "start_line": 8, "end_line": 9, "symbol": "divide", "commit": project.id("HEAD~1"), "fate": "waived"});
        assert_eq!(unit["manual_edits"], json!([fix]));
        project
            .append(PROMPT, "Add negate(a).\n")
            .drop_hotfix()
            .append(CODE, "def negate(a):\n    return -a\n")
            .commits_as("overwritten");
    });
}

#[test]
fn s31_regenerating_over_a_hotfix_is_overwritten_until_it_is_put_back() {
    for stamps in [false, true] {
        both(|project| {
            project.hotfix().commit("Survive zero");
            let fix = project.id("HEAD");
            project.ask_for_validation().drop_hotfix().implement_validation();
            if stamps {
                project.stamp("generate");
            }
            let lost = &project.commits_as("overwritten")["lost_edits"][0];
            assert_eq!(
                (&lost["commit"]["id"], &lost["lines"]),
                (&json!(fix), &json!(HOTFIX.lines().collect::<Vec<_>>()))
            );
            project.write("README.md", "Hello\n").commit("Later");
            assert_eq!(
                (project.status("--base HEAD~2"), project.status("--all")),
                ("overwritten".into(), "in_sync".into())
            );
            Run::of(project.command("sh", &format!("-c {}", project.unit("--base HEAD~2")["command"]))).exits(0);
            project.commit("Put it back");
            assert_eq!(project.status("--base HEAD~3"), "code_ahead");
        });
    }
}

#[test]
fn s31_also_covers_a_changed_line_a_removed_line_and_a_later_regeneration() {
    for (old, new) in [("a / b", "a // b"), ("def add(a, b):\n", "def add(a, b=0):\n")] {
        let project = Project::calc();
        project.replace(CODE, old, new).commit("Fix");
        project.ask_for_validation().replace(CODE, new, old).implement_validation().commits_as("overwritten");
    }
    let project = Project::calc();
    project.hotfix().commit("Base\n\nPDD-Sync: calc");
    project.drop_hotfix().commit("Remove the guard");
    assert_eq!(
        project.ask_for_validation().hotfix().implement_validation().commits_as("overwritten")["lost_edits"][0]["was_removal"],
        true
    );
    both(|project| {
        project.hotfix().commit("Fix");
        project.ask_for_validation().commits_as("diverged");
        project.drop_hotfix().implement_validation().commits_as("overwritten");
    });
}

#[test]
fn reworking_recording_or_undoing_a_hotfix_is_not_overwriting_it() {
    let after_hotfix = || {
        let project = Project::calc();
        project.hotfix().commit("Fix");
        project
    };
    after_hotfix()
        .ask_for_validation()
        .implement_validation()
        .replace(CODE, HOTFIX, "    if b == 0.0:\n        return float('inf')  # limit\n")
        .commits_as("code_ahead");
    after_hotfix()
        .append(PROMPT, "If b is zero, divide returns inf.\n")
        .replace(CODE, HOTFIX, "    from math import inf\n    if not b: return inf\n")
        .stamp("test")
        .commits_as("in_sync");
    let project = after_hotfix();
    project.ask_for_validation().commit("Ask");
    project.drop_hotfix().commits_as("prompt_ahead");
}

#[test]
fn s32_a_tweak_after_a_sync_is_code_ahead() {
    both(|project| {
        let unit = project.ask_for_validation().implement_validation().stamp("test").hotfix().commits_as("code_ahead");
        assert_eq!(unit["manual_edits"], json!([uncommitted_hotfix(8)]));
    });
}

#[test]
fn a_prompt_edit_after_an_uncommitted_sync_is_prompt_ahead() {
    both(|project| {
        _ = project
            .ask_for_validation()
            .implement_validation()
            .stamp("test")
            .append(PROMPT, "Round results.\n")
            .commits_as("prompt_ahead")
    });
}

#[test]
fn s34_adding_the_feature_leaves_the_fix_reported() {
    both(|project| {
        project.hotfix().commit("Fix");
        project.ask_for_validation().commits_as("diverged");
        project.implement_validation().commits_as("code_ahead");
        project.append(PROMPT, "If b is zero, divide returns inf.\n").commits_as("co_edited");
    });
}

#[test]
fn comments_formatting_and_upkeep_make_no_conflict() {
    both(|project| {
        project
            .ask_for_validation()
            .replace(CODE, "    return a / b", "    # True division.\n    return a/b")
            .commits_as("prompt_ahead");
    });
    both(|project| {
        project.hotfix().commit("Fix");
        project
            .write(
                PROMPT,
                format!("<pdd-reason>Arithmetic.</pdd-reason>\n{}", PROMPT_TEXT.replace("returns the", "returns\nthe")),
            )
            .commits_as("code_ahead");
    });
}

#[test]
fn s18_another_encoding_of_an_accent_is_no_edit() {
    let project = Project::calc();
    project.append(PROMPT, "For the caf\u{e9}.\n").commit("Name it\n\nPDD-Sync: calc");
    project.replace(PROMPT, "\u{e9}", "e\u{301}").commits_as("in_sync");
}

#[test]
fn s07_holds_when_a_new_function_shares_only_a_parameter_with_the_fix() {
    let project = Project::repository();
    project
        .write(PROMPT, "mean(xs) returns the average.\n")
        .write("calc.py", "def mean(xs):\n    return sum(xs) / len(xs)\n")
        .commit("Add");
    project
        .append(PROMPT, "largest(xs) returns the maximum.\n")
        .replace("calc.py", ":\n", ":\n    if not xs:\n        return None\n")
        .commits_as("diverged");
}

#[test]
fn an_interface_block_for_existing_code_is_no_request() {
    let project = Project::calc();
    let code = "\n\ndef parse_amount(raw_text, currency):\n    return Decimal(raw_text)\n";
    project.append(CODE, code).commit("Parse\n\nPDD-Sync: calc");
    let block = r#"{"module": {"functions": [{"name": "parse_amount", "signature": "(raw_text, currency)", "sideEffects": []}]}}"#;
    project.append(PROMPT, &format!("<pdd-interface>\n{block}\n</pdd-interface>\n")).commit("Describe");
    project.hotfix().commits_as("code_ahead");
}
