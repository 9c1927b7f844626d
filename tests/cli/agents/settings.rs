//! `install --agent`, `uninstall --agent` and `doctor`.

use serde_json::{Value, json};

use super::with_binary_on_path;
use crate::support::{Project, Run};

const CLAUDE: &str = ".claude/settings.json";
const FILES: [&str; 5] =
    [CLAUDE, ".codex/hooks.json", ".gemini/settings.json", ".github/hooks/pdd-hook.json", ".cursor/hooks.json"];
const ALL: &str = "--agent claude,codex,gemini,copilot,cursor";

#[test]
fn each_agent_gets_a_file_to_commit_and_uninstall_leaves_nothing() {
    let project = with_binary_on_path(&Project::calc());
    let said = project.at("src").run(&format!("install {ALL}")).exits(0).all();
    insta::assert_snapshot!(FILES.iter().fold(said, |all, file| format!("{all}\n{file}\n{}", project.read(file))));
    assert!(!project.has(".git/hooks/pre-commit"));
    project.run("install --agent codex").exits(0).says("already installed");
    project.run(&format!("uninstall {ALL}")).exits(0).says("cursor: removed");
    project.git("status --porcelain").says_nothing();
    project.run("uninstall --agent claude").exits(0).says("no hook of pdd-hook");
}

#[test]
fn comments_line_endings_and_other_hooks_stay_byte_for_byte() {
    let theirs = "\u{feff}{\r\n\t// Ours.\r\n\t\"price\": 1.50,\r\n\t\"hooks\": {\r\n\t\t\"Stop\": [\r\n\
                  \t\t\t{\"hooks\": [{\"type\": \"command\", \"command\": \"say é\"}]}\r\n\t\t]\r\n\t}\r\n}";
    let project = Project::calc();
    project.write(CLAUDE, theirs).run("install --agent claude").exits(0);
    let installed = project.read(CLAUDE);
    assert!(installed.starts_with("\u{feff}{\r\n\t// Ours.\r\n\t\"price\": 1.50,") && installed.contains("say é"));
    assert_eq!(installed.matches('\n').count(), installed.matches("\r\n").count());
    assert_eq!(installed.matches("pdd-hook agent claude").count(), 4);
    project.run("uninstall --agent claude").exits(0);
    assert_eq!(project.read(CLAUDE), theirs);
}

#[test]
fn an_adjusted_entry_is_kept_and_its_neighbour_outlives_it() {
    let project = Project::calc();
    let [ours, theirs] = ["uvx pdd-hook agent claude stop || true", "make"].map(|command| json!({"command": command}));
    project.write(CLAUDE, json!({"hooks": {"Stop": [{"hooks": [ours, theirs]}]}}).to_string());
    project.run("install --agent claude").exits(0);
    assert_eq!(project.read(CLAUDE).matches("agent claude stop").count(), 1);
    project.run("uninstall --agent claude").exits(0);
    let left: Value = serde_json::from_str(&project.read(CLAUDE)).unwrap();
    assert_eq!(left, json!({"hooks": {"Stop": [{"hooks": [theirs]}]}}));
}

#[test]
fn a_file_that_cannot_be_understood_is_named_and_left_alone() {
    let project = Project::calc();
    let cases: [(&[u8], &str); 5] = [
        (b"{\n\"a\": 1\n\"b\": 2}", "it is not JSON"),
        (b"[]", "it is not a JSON object"),
        (b"{\"hooks\": []}", "`hooks` is not an object"),
        (b"{\"hooks\": {\"Stop\": 3}}", "`hooks.Stop` is not a list"),
        (b"\xff\xfe{\0}\0", "it is not UTF-8"),
    ];
    for (content, cause) in cases {
        project.write(CLAUDE, content).run("install --agent claude").exits(2).says(&format!("{CLAUDE}: {cause}"));
        assert_eq!(std::fs::read(project.root.join(CLAUDE)).unwrap(), content);
    }
}

#[test]
fn a_symlink_is_followed_inside_the_repository_only() {
    let project = Project::calc();
    project.write("shared.json", "{}\n").link(CLAUDE, "../shared.json").run("install --agent claude").exits(0);
    assert!(project.root.join(CLAUDE).is_symlink() && project.read("shared.json").contains("pdd-hook agent"));
    project.run("uninstall --agent claude").exits(0);
    assert_eq!(project.read(CLAUDE).trim(), "{}");
    project.write("../own.json", "{}").link(".codex/hooks.json", "../../own.json");
    project.run("install --agent codex").exits(2).says("leads outside the repository");
}

#[test]
fn doctor_finds_missing_entries_disabled_hooks_and_a_missing_binary() {
    let project = with_binary_on_path(&Project::calc());
    project.run("install").exits(0);
    project.run("install --agent claude").exits(0);
    project.run("doctor").exits(0).says("claude runs pdd-hook").omits("codex");
    project.with("PATH", "/usr/bin:/bin").run("doctor").exits(1).says("not on PATH");
    project.replace(CLAUDE, "\"Stop\"", "\"Other\"").run("doctor").exits(1).says("pdd-hook install --agent claude");
    project.run("install --agent claude").exits(0);
    project.replace(CLAUDE, "{", "{\"disableAllHooks\": true,").run("doctor").exits(1).says("turns all hooks off");
}

#[test]
fn the_installed_command_passes_when_the_binary_is_missing() {
    let project = Project::calc().with("PATH", "/usr/bin:/bin");
    project.run("install --agent gemini").exits(0).says("not on PATH");
    let settings: Value = serde_json::from_str(&project.read(".gemini/settings.json")).unwrap();
    let mut shell = project.command("sh", "-c");
    shell.arg(settings["hooks"]["AfterAgent"][0]["hooks"][0]["command"].as_str().unwrap());
    assert_eq!(Run::of(shell).exits(0).says("not found").stdout, "");
}
