//! Files as editors save them and as git checks them out: encodings, spellings of names, and attributes.

use crate::support::Project;
use crate::support::calc::*;

const ENCODINGS: [fn(u16) -> [u8; 2]; 2] = [u16::to_le_bytes, u16::to_be_bytes];

fn utf16(text: &str, to_bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(to_bytes).collect()
}

#[test]
fn the_includes_of_a_utf16_prompt_are_seen() {
    for encoding in ENCODINGS {
        let project = Project::repository();
        project.write_calc().write(PROMPT, utf16(&format!("{PROMPT_TEXT}<include>a.md</include>\r\n"), encoding));
        project.write("a.md", utf16("<include>b.md</include>\n", encoding)).write("b.md", "Round.\n").commit("Add");
        project.append("b.md", "Never divide by zero.\n").commits_as("context_changed");
        project.remove("b.md").commits_as("broken");
    }
}

#[test]
fn utf16_configuration_is_read() {
    for encoding in ENCODINGS {
        let project = Project::calc();
        let architecture = r#"[{"filename": "b_go.prompt", "filepath": "pkg/b.go"}]"#;
        project.write(".pddrc", utf16(PDDRC, encoding)).write("architecture.json", utf16(architecture, encoding));
        project.write(".pdd-hook.yaml", utf16("fail_on:\r\n  check: drift\r\n", encoding));
        project.write("prompts/b_go.prompt", "Write.\n").run("check").exits(1);
        assert_eq!(project.each("/paths/code", "--all"), "pkg/b.go src/calc.py");
    }
}

#[test]
fn utf16_without_a_byte_order_mark_is_read_too() {
    for encoding in ENCODINGS {
        let project = Project::calc();
        project.write(".pddrc", &utf16(PDDRC, encoding)[2..]);
        project.write(PROMPT, &utf16(&format!("{PROMPT_TEXT}<include>gone.md</include>\n"), encoding)[2..]);
        project.run("check").says("the include gone.md is missing");
    }
}

#[test]
fn the_settings_are_read_under_either_ending_and_in_any_letter_case() {
    for file in [".pdd-hook.yml", ".PDD-hook.YAML"] {
        let project = Project::calc();
        project.run("install").exits(0);
        project.run("check").says_nothing();
        let mapping = format!("mappings:\n  {PROMPT}: {{code: {CODE}, test: t.py}}\n");
        project.write(file, format!("fail_on: {{hook: drift}}\n{mapping}")).commit("Gate");
        assert_eq!(project.each("/paths/tests/0", "calc"), "t.py");
        project.hotfix().try_git("commit -qam Fix").exits(1).says("the commit is stopped");
        project.write(".pdd-hook.yaml", "").run("check").exits(2).says("the settings are in both").says(file);
        project.remove(".pdd-hook.yaml").write(file, "fail_on: [").run("check").exits(2).says(file);
    }
}

#[test]
fn a_prompts_ending_and_a_mapping_may_be_in_any_letter_case() {
    let project = Project::calc();
    project.write("prompts/x_python.PROMPT", "Write x.\n").commits_as("new");
    project.write("lib/Impl.py", "x = 0\n");
    project.write(".pdd-hook.yaml", "mappings:\n  Prompts/X_python.prompt: {code: ./LIB/impl.py}\n").commit("Map");
    assert_eq!(project.append("lib/Impl.py", "y = 1\n").commits_as("code_ahead")["paths"]["code"], "lib/Impl.py");
}

/// The unit as git checks it out under these attributes. Its files have `$Id$` in a comment.
fn checked_out_with(attributes: &str) -> Project {
    let project = Project::calc();
    project.git("config filter.secret.clean 'sed s/opened/sealed/'");
    project.git("config filter.secret.smudge 'sed s/sealed/opened/'");
    project.append(CODE, "# $Id$ sealed\n").append(PROMPT, "<!-- $Id$ sealed -->\n").commit("Mark");
    project.write(".gitattributes", format!("*.py {attributes}\n*.prompt {attributes}\n")).git("add .gitattributes");
    project.git("commit -qm Attributes");
    project.remove(CODE).remove(PROMPT).git("checkout -q .");
    project
}

#[test]
fn a_fingerprint_of_the_checked_out_files_vouches_for_what_git_stores() {
    for attributes in ["ident", "filter=secret", "working-tree-encoding=UTF-16LE", "ident filter=secret eol=crlf"] {
        let project = checked_out_with(attributes);
        assert_eq!(project.status("--all"), "in_sync", "{attributes}");
        let code = std::fs::read(project.root.join(CODE)).unwrap();
        let fix = if attributes.contains("UTF") {
            utf16("x = 1\n", u16::to_le_bytes)[2..].to_vec()
        } else {
            b"x = 1\n".to_vec()
        };
        project.write(CODE, [code, fix].concat()).git("commit -qm Fix src");
        project.remove(CODE).git("checkout -q src");
        assert_eq!(project.status("calc"), "code_ahead", "{attributes}");
        project.run("accept calc --reason fine").exits(0);
        assert_eq!(project.status("calc"), "in_sync", "{attributes}");
        project.git("add .pdd");
        project.git("commit -qm Accept");
        assert_eq!(project.status("--base HEAD~2 calc"), "in_sync", "{attributes}");
    }
}

#[test]
fn an_edit_that_is_accepted_before_it_is_added_stays_accepted() {
    for attributes in ["ident", "filter=secret"] {
        let project = checked_out_with(attributes);
        project.hotfix().run("accept calc --reason fine").exits(0);
        project.commits_as("in_sync");
    }
}
