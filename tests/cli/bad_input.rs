//! Bad input gets a quick refusal that names the file and the cause, or a right verdict.

use std::os::unix::ffi::OsStrExt;

use crate::support::calc::*;
use crate::support::{BINARY, Project, Run};

/// `check`, with 1 GiB of address space and 20 seconds of processor time.
fn capped(project: &Project) -> Run {
    Run::of(
        project
            .with("MALLOC_ARENA_MAX", "1")
            .with("RAYON_NUM_THREADS", "2")
            .command("sh", &format!("-c 'ulimit -v 1048576; ulimit -t 20; exec {BINARY} check'")),
    )
}

#[test]
fn bad_settings_point_at_the_line() {
    let project = Project::calc();
    insta::assert_snapshot!(
        project.write(".pdd-hook.yaml", "ignore: []\nfail_on:\n  hook: sometimes\n").run("check").exits(2).stderr
    );
    project
        .write(".pdd-hook.yaml", "\nllm_url: http://127.0.0.1\n")
        .run("check")
        .exits(2)
        .says("unknown field `llm_url`")
        .says(".pdd-hook.yaml:2");
    project.write(".pdd-hook.yaml", "ignore: ['a[']\n").run("check").exits(2).says("unclosed character class");
    project.write(".pdd-hook.yaml", "fail_on:\n\thook: drift\n").run("check").exits(2).says("line 2 has a tab");
    project.write(".pdd-hook.yaml", "# Nothing yet\n").run("check").says_nothing();
}

#[test]
fn bad_yaml_or_json_cannot_be_checked_and_mending_it_can() {
    for (file, content, cause) in [
        (".pddrc", "contexts:\n  default: [\n", ".pddrc: did not find expected node"),
        (".pddrc", "contexts: [a]\n", "needs a `contexts` map"),
        (
            ".pddrc",
            "contexts: {default: {defaults: {prompts_dir: [a]}}}",
            "`prompts_dir` of context `default` must be text",
        ),
        ("architecture.json", "[{\"filename\": 1,\n}]", "architecture.json: trailing comma at line 2"),
        ("architecture.json", "\"modules\"", "expected a list of modules"),
    ] {
        let project = Project::calc();
        project.write(file, content).run("check").exits(2).says(cause);
        project.commit("Break");
        project.remove(file).write(".pddrc", PDDRC).run("check").exits(0);
    }
}

#[test]
fn a_bad_nested_project_breaks_only_its_own_units() {
    let project = Project::calc();
    project.at("sub").write_calc().write(".pddrc", "contexts: [");
    assert_eq!(project.hotfix().status(""), "code_ahead broken");
}

#[test]
fn bombs_and_deep_nesting_are_refused() {
    let laughs: String =
        (1..12).map(|level| format!("a{level}: &a{level} [{}]\n", format!("*a{}, ", level - 1).repeat(9))).collect();
    let wide = format!("a: &a [{}]\nb: [{}]\n", "x, ".repeat(100_000), "*a, ".repeat(100_000));
    for (file, content, cause) in [
        (".pddrc", format!("a0: &a0 x\n{laughs}"), "repetition limit"),
        (".pdd-hook.yaml", wide, "aliases expand to too much"),
        (".pddrc", "[".repeat(900_000), "nested more than 64 deep"),
        (".pddrc", "- ".repeat(100_000), "nested more than 64 deep"),
        (".pddrc", "#".repeat(2 << 20), "larger than 1 MiB"),
        ("architecture.json", format!("[{{\"filename\": {}", "[".repeat(900_000)), "recursion limit"),
    ] {
        capped(Project::calc().write(file, content)).exits(2).says(file).says(cause);
    }
}

#[test]
fn include_cycles_depth_and_escapes_break_the_unit() {
    let broken = |target: &str, prepare: &dyn Fn(&Project), cause: &str| {
        let project = Project::calc();
        prepare(project.write("../secret", "secret\n").append(PROMPT, &format!("<include>{target}</include>\n")));
        capped(&project).exits(1).says("broken").says(cause);
    };
    broken(
        "a.md",
        &|project| _ = project.write("a.md", "<include>b.md</include>").write("b.md", "<include>a.md</include>"),
        "leads back",
    );
    broken(
        "0.md",
        &|project| {
            (0..70).for_each(|at| {
                _ = project.write(&format!("{at}.md"), format!("<include optional>{}.md</include>", at + 1))
            })
        },
        "more than 64 deep",
    );
    broken("../../secret", &|_| {}, "outside the repository");
    broken("/etc/hostname", &|_| {}, "outside the repository");
    broken(".git/config", &|_| {}, "outside the repository");
    broken("../link.md", &|project| _ = project.link("link.md", "../secret"), "outside the repository");
    broken("../loop.md", &|project| _ = project.link("loop.md", "loop.md"), "broken");
    broken("src", &|_| {}, "is a folder");
}

#[test]
fn outputs_cannot_leave_the_repository() {
    for folder in ["../out/", "/tmp/", "link/", ".git/hooks/"] {
        let project = Project::calc();
        project
            .link("link", "..")
            .replace(".pddrc", "src/", folder)
            .remove(CODE)
            .run("check")
            .exits(1)
            .says("outside the repository");
    }
}

#[test]
fn a_huge_file_or_a_fifo_breaks_its_unit_and_no_other() {
    let huge =
        |project: &Project, file| std::fs::File::create(project.root.join(file)).unwrap().set_len(1 << 30).unwrap();
    let project = Project::calc();
    huge(&project, "data.bin");
    project.append(PROMPT, "<include>data.bin</include>\n").write("prompts/other_go.prompt", "Write.\n");
    capped(&project).exits(0).says("context_changed");
    huge(&project, CODE);
    capped(&project).exits(1).says("src/calc.py: the file is larger than 16 MiB").says("new prompts/other_go.prompt");
    Run::of(project.remove(CODE).command("mkfifo", &format!("{CODE} pipe"))).exits(0);
    capped(&project).exits(1).says("src/calc.py: it is not a regular file");
}

#[test]
fn an_unreadable_file_is_named() {
    let project = Project::calc();
    project.hotfix();
    Run::of(project.command("chmod", &format!("0 {CODE}"))).exits(0);
    // Root reads anything, unless it gives that power up.
    let run = match std::fs::read(project.root.join(CODE)) {
        Ok(_) => Run::of(
            project.command("setpriv", &format!("--bounding-set=-dac_override,-dac_read_search {BINARY} check")),
        ),
        Err(_) => project.run("check"),
    };
    run.exits(1).says("src/calc.py").says("Permission denied");
}

#[test]
fn binary_minified_and_tag_ridden_files_get_a_verdict() {
    let mut random = fastrand::Rng::with_seed(1);
    let binary: Vec<u8> = (0..300_000).map(|_| random.u8(..)).collect();
    for content in [
        binary,
        "a=b('c');".repeat(50_000).into(),
        "<include ".repeat(50_000).into(),
        "`a ``b <pdd> '".repeat(25_000).into(),
    ] {
        let project = Project::calc();
        capped(project.write(CODE, &content)).exits(0).says("code_ahead");
        capped(project.write(PROMPT, &content)).omits("panicked").says("pdd-hook:");
    }
}

#[test]
fn names_that_are_not_utf8_or_hold_control_characters_stay_text() {
    let project = Project::calc();
    std::fs::write(project.root.join(std::ffi::OsStr::from_bytes(b"other\xff.txt")), "x").unwrap();
    project.commit("Odd").says_nothing();
    project.run("check").says_nothing();
    std::fs::write(project.root.join(std::ffi::OsStr::from_bytes(b"prompts/caf\xe9_go.prompt")), "x").unwrap();
    project
        .write("prompts/a\x1b[2J\n::error::$(x)_go.prompt", "x")
        .run("check")
        .exits(1)
        .says("the name is not UTF-8")
        .omits("\x1b")
        .omits("\n::error");
}
