//! Finding units and their files.

use serde_json::json;

use crate::support::Project;
use crate::support::calc::*;

fn with_files(files: &str) -> Project {
    let project = Project::repository();
    files.split(' ').for_each(|file| _ = project.write(file, format!("{file}\n")));
    project
}

#[test]
fn s25_namesakes_subprojects_and_templates() {
    let project = with_files(
        "prompts/a/calc_python.prompt prompts/b/calc_Python.prompt prompts/fix_LLM.prompt prompts/shared_preamble.prompt prompts/.old/x_go.prompt",
    );
    project.write(".pddrc", PDDRC).at("services/api").write_calc();
    assert_eq!(project.each("/paths/code", "--all"), "src/a/calc.py src/b/calc.py services/api/src/calc.py");
    assert_eq!(
        project.at("services/api/src").each("/basename", "calc.py ../../../prompts/a/calc_python.prompt"),
        "calc a/calc"
    );
    assert_eq!(with_files("app/prompts/calc_go.prompt app/calc.go").each("/paths/code", "--all"), "app/calc.go");
}

#[test]
fn a_symlinked_prompts_folder_is_resolved() {
    let project = with_files("lib/prompts/calc_python.prompt src/calc.py context/base.md");
    project
        .write(".pddrc", PDDRC)
        .link("prompts", "lib/prompts")
        .append(PROMPT, "<include>../context/base.md</include>\n")
        .commit("Add");
    assert_eq!(
        project.append(PROMPT, "More.\n").commits_as("prompt_ahead")["prompt"],
        "lib/prompts/calc_python.prompt"
    );
    assert_eq!(project.status(PROMPT), "prompt_ahead");
}

#[test]
fn s26_code_elsewhere_is_inferred_but_deleted_code_is_not_replaced_by_a_namesake() {
    let project = with_files("prompts/calc_python.prompt lib/calc.py lib/test_calc.py .pdd/backups/calc.py");
    project.write(".pddrc", PDDRC).commit("Add");
    let unit = project.append("lib/calc.py", "x = 1\n").commits_as("code_ahead");
    assert_eq!(
        unit["paths"],
        json!({"code": "lib/calc.py", "example": EXAMPLE, "tests": ["lib/test_calc.py"], "inferred": true})
    );

    let project = Project::calc();
    project.write("vendor/calc.py", "other\n").commit("Vendor");
    assert_eq!(project.remove(CODE).commits_as("prompt_ahead")["paths"]["code"], CODE);

    let project = Project::calc();
    project.hotfix().commit("Fix");
    project.write("lib/calc.py", project.read(CODE)).remove(CODE).commits_as("code_ahead");
}

#[test]
fn the_prompts_folders_choose_among_namesakes_else_a_mapping_is_asked_for() {
    let project =
        with_files("prompts/api/util_python.prompt prompts/web/util_python.prompt x/api/util.py x/cli/util.py");
    project.write(".pddrc", PDDRC);
    assert_eq!(project.each("/paths/code", "--all"), "x/api/util.py x/cli/util.py");
    project.write("x/gui/util.py", "").run("check").exits(1).says("add a mapping to .pdd-hook.yaml");
    project.write(".pdd-hook.yaml", "mappings:\n  prompts/web/util_python.prompt: {code: x/gui/util.py, test: t.py}\n");
    assert_eq!(project.each("/paths/code", "--all"), "x/api/util.py x/gui/util.py");
}

#[test]
fn a_mapping_makes_a_unit_of_a_prompt_anywhere() {
    let project = with_files("src/adapter_python.prompt src/impl.py");
    project.run("check --all").exits(0).says("no units found");
    project.write(".pdd-hook.yaml", "mappings:\n  src/adapter_python.prompt: {code: src/impl.py}\n").commit("Add");
    project.append("src/impl.py", "x = 1\n").commits_as("code_ahead");
}

#[test]
fn sibling_tests_belong_to_the_unit_with_the_longest_name() {
    let project = Project::calc();
    ["prompts/calculator_python.prompt", "src/calculator.py", "tests/test_calculator_2.py", "tests/test_calc_1.py"]
        .iter()
        .for_each(|file| _ = project.write(file, "x\n"));
    assert_eq!(project.unit("calc")["paths"]["tests"], json!([TEST, "tests/test_calc_1.py"]));
}

#[test]
fn a_fingerprint_in_an_odd_folder_or_under_the_leaf_name_vouches() {
    for file in ["prompts/.pdd/meta/calc_python.json", "src/.pdd/meta/calc_python.json"] {
        let project = Project::calc();
        project.hotfix().stamp("fix").write(file, project.read(FINGERPRINT)).remove(FINGERPRINT).commits_as("in_sync");
    }
    let project = Project::calc();
    project.write("prompts/math/calc_python.prompt", PROMPT_TEXT).write("src/math/calc.py", CODE_TEXT).commit("Nest");
    project
        .hotfix()
        .stamp("fix")
        .write("src/math/calc.py", project.read(CODE))
        .remove(PROMPT)
        .remove(CODE)
        .commits_as("in_sync");
}

#[test]
fn prompts_that_only_mention_tags_are_not_broken() {
    let prose = "Expand tags such as <include>docs/file.md</include>.\n```\n<include>a.md</include>\n```\nOr `<include>b.md</include>`.\n\
                 An <include> ends with </include>.\n<include>${NAME}.md</include>\n";
    Project::calc().append(PROMPT, prose).commits_as("prompt_ahead");
}

#[test]
fn units_come_after_what_they_include_or_depend_on() {
    let project = Project::repository();
    project
        .write("prompts/a_python.prompt", "<pdd-dependency>b_python.prompt</pdd-dependency>\n")
        .write("prompts/b_python.prompt", "<include>c.py</include>\n");
    project
        .write("prompts/c_python.prompt", "C\n")
        .write("c.py", "c\n")
        .write("prompts/d_python.prompt", "<pdd-dependency>a</pdd-dependency>\n");
    project
        .write(
            "architecture.json",
            r#"[{"filename": "c_python.prompt", "filepath": "c.py", "dependencies": ["e_python.prompt"]}]"#,
        )
        .write("prompts/e_python.prompt", "E\n");
    assert_eq!(project.each("/basename", "--all"), "e c b a d");
}

#[test]
fn ignored_units_are_left_out_and_a_branch_cannot_excuse_itself() {
    for pattern in ["calc", "prompts/", "'**/CALC_*.prompt'"] {
        let project = Project::calc();
        project
            .ask_for_validation()
            .hotfix()
            .write(".pdd-hook.yaml", format!("ignore: [{pattern}]\nfail_on: {{check: never}}\n"))
            .run("check")
            .says_nothing();
        project.commit("Excuse");
        project.run("check --base HEAD~1").exits(1).says("diverged");
    }
}

#[test]
fn files_that_git_ignores_count_in_the_working_tree() {
    let project = Project::repository();
    project
        .write_calc()
        .write(".gitignore", "src/\nlocal/\n")
        .write("local/a.md", "A\n")
        .append(PROMPT, "<include>local/a.md</include>\n")
        .commit("Add");
    assert_eq!(project.status("--all"), "in_sync");
}

#[test]
fn configuration_as_people_save_it_gives_the_clean_result() {
    let project = with_files("prompts/café_PYTHON.prompt lib/cafe\u{301}.py prompts/b_go.prompt pkg/b.go");
    let pddrc = "base: &base\n  generate_output_path: \"lib\\\\\"  \n\ncontexts:\n  default: {}\n  default:\n    defaults:\n      <<: *base\n";
    project.write(".pddrc", format!("\u{feff}{}", pddrc.replace('\n', "\r\n")));
    project.write(
        "architecture.json",
        "\u{feff}\r\n{\"modules\": [{\"filename\": \"B_Go.prompt\", \"filepath\": \"pkg\\\\b.go\"}]}\r\n",
    );
    project.write(".pdd-hook.yaml", "\u{feff}# Ours\r\nfail_on:\r\n  check: Drift \r\n\r\n");
    assert_eq!(project.each("/paths/code", "--all"), "pkg/b.go lib/cafe\u{301}.py");
    project.write("prompts/c_go.prompt", "C\n").run("check").exits(1);
}

#[test]
fn a_pddrc_without_contexts_means_the_defaults_as_it_does_to_pdd() {
    let project = Project::calc();
    project.write(".pddrc", "version: 1\n").commit("Configure");
    project.run("check").says_nothing();
    project.hotfix().run("check").exits(0).says("code_ahead").says(".pddrc has no `contexts` map");
}

#[test]
fn a_prompt_beside_its_code_is_a_unit_if_the_architecture_lists_it() {
    let project = Project::repository();
    project.write("architecture.json", r#"[{"filename": "lib/a/api_python.prompt", "filepath": "lib/a/client.py"}]"#);
    project.write("lib/a/api_python.prompt", "Write.\n").write("lib/b/api_python.prompt", "Not listed.\n");
    assert_eq!(project.write("lib/a/client.py", "pass\n").each("/paths/code", "--all"), "lib/a/client.py");
}

#[test]
fn a_new_prompt_that_adopts_an_old_file_says_so_and_never_takes_a_vendored_one() {
    let project = Project::calc();
    project.write("lib/utils.py", "pass\n").write("vendor/x/six.py", "pass\n").commit("Old");
    project
        .write("prompts/utils_python.prompt", "Write lib/utils.py.\n")
        .write("prompts/six_python.prompt", "Write vendor/x/six.py.\n")
        .git("add -A");
    project
        .run("hook pre-commit")
        .says("if lib/utils.py is not this prompt's code")
        .says("new prompts/six_python.prompt");
}

const LIB: &str = "contexts:\n  default:\n    defaults:\n      generate_output_path: lib/\n";

fn with_a_hand_written_report() -> Project {
    let project = Project::repository();
    project.write(".pddrc", LIB).write("scripts/report.py", "def tally_votes():\n    pass\n");
    project.write("scripts/test_report.py", "pass\n").commit("Script");
    project
}

#[test]
fn a_namesake_without_evidence_is_only_a_hint_and_its_edits_are_nobodys() {
    let project = with_a_hand_written_report();
    project
        .write("prompts/report_python.prompt", "Print the sales.\n")
        .run("check")
        .says("if scripts/report.py is its");
    let paths = &project.commits_as("new")["paths"];
    assert_eq!(paths["code"], "lib/report.py");
    assert!(!paths.to_string().contains("scripts/"), "{paths}");
    project.append("scripts/report.py", "x = 1\n").run("check").says_nothing();
}

#[test]
fn a_namesake_is_the_code_if_the_prompt_names_its_symbols_or_its_path() {
    for prompt in ["Write `tally_votes()`.\n", "The module is ./scripts/report.py.\n"] {
        let project = with_a_hand_written_report();
        project.write("prompts/report_python.prompt", prompt).commit("Describe");
        project.append("scripts/report.py", "x = 1\n").commits_as("code_ahead");
    }
    for prompt in ["<include>scripts/report.py</include>\n", "Unlike old/scripts/report.py.\n"] {
        with_a_hand_written_report().write("prompts/report_python.prompt", prompt).commits_as("new");
    }
}

#[test]
fn evidence_chooses_among_namesakes_and_edits_to_the_chosen_one_are_seen() {
    let project = with_a_hand_written_report();
    project.write("tools/report.py", "def other():\n    pass\n").commit("Tool");
    project.write("prompts/report_python.prompt", "Write `tally_votes()`.\n").commit("Describe");
    project.append("tools/report.py", "x = 1\n").run("check").says_nothing();
    project.append("scripts/report.py", "x = 1\n").commits_as("code_ahead");
    assert_eq!(project.status("scripts/report.py"), "code_ahead");
}

#[test]
fn a_file_with_part_of_the_name_needs_a_reference() {
    let project = with_files("app/page.tsx app/task/page.tsx app/other/page.tsx lib/user.ts");
    project
        .write("prompts/home_page_TypeScriptReact.prompt", "It goes in app/page.tsx.\n")
        .write("prompts/task_page_TypeScriptReact.prompt", "It goes in `app/task/page.tsx`.\n")
        .write("prompts/url-policy-check_typescript.prompt", "Admit URLs.\n")
        .write("lib/url-policy.ts", "// From prompts/url-policy-check_typescript.prompt\n")
        .write("prompts/user_service_typescript.prompt", "Use lib/user.ts.\n")
        .commit("Add");
    assert_eq!(
        project.each("/paths/code", "--all"),
        "app/page.tsx app/task/page.tsx lib/url-policy.ts user_service.ts"
    );
    project.run("check --all").omits("lib/user.ts");
    project.append("lib/url-policy.ts", "let x = 1;\n").commits_as("code_ahead");
}

#[test]
fn a_prompt_in_no_known_language_is_a_unit_only_on_evidence() {
    let project = with_files("style.py src/upload.css");
    project.commit("Old");
    for file in "prompts/file_list_react.prompt src/FileList.jsx prompts/upload.prompt src/upload.ts prompts/style.prompt \
                 prompts/fix_LLM.prompt fix_LLM.py fix.py prompts/a_preprocessed.prompt a_preprocessed.py prompts/ask.prompt \
                 prompts/calc.prompt prompts/calc_python.prompt calc.py prompts/lone_react.prompt"
        .split_whitespace()
    {
        project.write(file, "Text.\n");
    }
    project.write("ask.py", "template = open('prompts/ask.prompt').read()\n").commit("Add");
    assert_eq!(project.each("/paths/code", "--all"), "calc.py src/FileList.jsx src/upload.ts");
    assert_eq!(project.each("/language", "--all"), "python javascriptreact typescript");
    project.append("src/FileList.jsx", "let x = 1;\n").commits_as("code_ahead");
    project.run("accept file_list --reason fine").says(".pdd/meta/file_list_react.json");
    project.commit("Accept");
    project.run("explain style").exits(2).says("no unit is called style");
    project.append("style.py", "x = 1\n").run("check").says_nothing();
    project.remove("prompts/style.prompt").git("checkout style.py");
    project.run("check").says_nothing();
}

#[test]
fn a_mapping_or_an_entry_is_evidence_enough() {
    let project = with_files("prompts/one.prompt prompts/two_react.prompt context/style.prompt");
    project.write(".pdd-hook.yaml", "mappings:\n  prompts/one.prompt: {code: lib/first.go}\n");
    let fragment = json!({"filename": "context/style.prompt", "filepath": "context/style.prompt"});
    let component = json!({"filename": "two_react.prompt", "filepath": "ui/Second.tsx"});
    project.write("architecture.json", json!([fragment, component]).to_string());
    assert_eq!(project.each("/paths/code", "--all"), "lib/first.go ui/Second.tsx");
    assert_eq!(project.each("/language", "--all"), "go typescriptreact");
}

#[test]
fn an_entry_of_the_architecture_goes_to_one_of_two_namesakes() {
    let context = |name: &str| {
        format!("  {name}:\n    defaults:\n      prompts_dir: prompts/{name}\n      generate_output_path: {name}/\n")
    };
    for (filename, filepath) in
        [("web/util_python.prompt", "x/y.py"), ("util_python.prompt", "x/web/y.py"), ("util_python.prompt", "x/y.py")]
    {
        let project = with_files("prompts/api/util_python.prompt prompts/web/util_python.prompt api/util.py");
        project.write("architecture.json", json!([{"filename": filename, "filepath": filepath}]).to_string());
        project.write(filepath, "pass\n");
        assert_eq!(project.each("/paths/code", "--all"), format!("api/util.py {filepath}"));
        project.write(".pddrc", format!("contexts:\n{}{}", context("api"), context("web")));
        assert_eq!(project.each("/paths/code", "--all"), format!("api/util.py {filepath}"));
    }
}

#[test]
fn a_list_of_files_may_hold_files_of_no_unit() {
    let project = Project::calc();
    project.write("README.md", "Hello\n").write("docs/calc.py", "pass\n").write("old.md", "Old\n").commit("Docs");
    project.hotfix().remove("old.md");
    assert_eq!(project.status(&format!("README.md old.md {CODE} {PROMPT}")), "code_ahead");
    assert_eq!(project.status("README.md docs/calc.py"), "");
    project.run("check README.md").exits(0);
    project.run("check README.md missing.py").exits(2).says("no unit is called missing.py");
    project.run("accept README.md --reason fine").exits(2).says("no unit is called README.md");
}

#[test]
fn among_very_many_namesakes_the_folders_tell() {
    let project = Project::repository();
    (0..40).for_each(|route| _ = project.write(&format!("web/r{route}/page.tsx"), format!("// {route}\n")));
    project.write("prompts/r7/page_tsx.prompt", "Write.\n").write("prompts/page_tsx.prompt", "Write.\n");
    project.write("prompts/r9_page_tsx.prompt", "Write web/r9/page.tsx.\n").commit("Add");
    assert_eq!(project.each("/paths/code", "--all"), "page.tsx web/r7/page.tsx web/r9/page.tsx");
}

#[test]
fn a_unit_without_a_language_in_its_name_can_be_synced() {
    let project = Project::repository().with_stand_in();
    project.write_calc().remove(PROMPT).write("prompts/calc.PROMPT", PROMPT_TEXT).commit("Add");
    assert_eq!(project.hotfix().status("calc"), "code_ahead");
    project.run("sync calc").exits(0);
    assert_eq!(project.status("calc"), "in_sync");
    assert!(project.read(CODE).contains(HOTFIX) && !project.has(PROMPT));
}

#[test]
fn a_cached_layout_follows_an_edit_to_the_architecture() {
    let project = Project::calc();
    let listing = |file: &str, reason: &str| {
        json!([{"filename": "calc_python.prompt", "filepath": file, "reason": reason}]).to_string()
    };
    project.write("lib/other.py", CODE_TEXT).write("architecture.json", listing(CODE, "One.")).commit("List");
    assert_eq!(project.each("/paths/code", "--all"), CODE);
    assert_eq!(project.write("architecture.json", listing(CODE, "Two.")).each("/paths/code", "--all"), CODE);
    assert_eq!(
        project.write("architecture.json", listing("lib/other.py", "Two.")).each("/paths/code", "--all"),
        "lib/other.py"
    );
}

#[test]
fn code_may_go_by_the_name_of_its_folder() {
    for (language, file) in
        [("typescript", "index.ts"), ("rust", "mod.rs"), ("python", "__init__.py"), ("go", "main.go")]
    {
        let project = with_files(&format!("prompts/cart_{language}.prompt src/cart/{file} src/user/{file}"));
        project.commit("Add");
        assert_eq!(project.each("/paths/code", "--all"), format!("src/cart/{file}"));
    }
}
