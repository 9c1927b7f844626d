//! The same verdicts in every form of repository.

use crate::support::calc::*;
use crate::support::{Project, Run, sha256, tool};

/// A hotfix, then a request, through real commits in an installed repository that holds `calc`.
fn tells_the_story(project: &Project) {
    project.run("install").exits(0);
    project.run("check").says_nothing();
    project.append(CODE, "EPSILON = 1e-9\n").git("commit -qam Fix").says("code_ahead");
    project.append(PROMPT, "Validate inputs: raise TypeError unless the arguments are numeric.\n");
    assert_eq!(project.at("prompts").status(""), "diverged");
    project.at("prompts").git("commit -qam Ask").says("diverged");
    assert_eq!(project.status("--base HEAD~1"), "diverged");
}

fn created(init: &str, then: &[&str]) -> Option<Project> {
    let project = Project::folder();
    if project.try_git(&format!("init -q {init}")).code != 0 {
        return None;
    }
    project.write_calc().stamp("test").write("big/deep/file.txt", "x\n").commit("Add");
    then.iter().for_each(|command| _ = project.git(command));
    Some(project)
}

#[test]
fn index_formats_packs_and_sha256() {
    for then in [
        &["update-index --index-version 4"][..],
        &["update-index --split-index"],
        &["config index.skipHash true"],
        &["gc -q"],
    ] {
        tells_the_story(&created("", then).unwrap());
    }
    tells_the_story(&created("--object-format=sha256", &[]).unwrap());
}

#[test]
#[ignore = "needs git 2.45"]
fn reftable() {
    let project = created("--ref-format=reftable", &[]).expect("this git has no reftable");
    project.on_branch("docs", |project| project.write("README.md", "Hello\n"));
    tells_the_story(&project);
    project.git("merge -q docs").says_nothing();
}

#[test]
fn sparse_checkouts_do_not_look_like_deletions() {
    for index in ["--sparse-index", "--no-sparse-index"] {
        tells_the_story(&created("", &[&format!("sparse-checkout set {index} prompts src")]).unwrap());
        let project = created("", &[&format!("sparse-checkout set {index} prompts")]).unwrap();
        assert!(!project.has(CODE));
        assert_eq!(
            (project.status("--all"), project.ask_for_validation().status("")),
            ("in_sync".into(), "prompt_ahead".into())
        );
    }
}

#[test]
fn intent_to_add_is_absent_from_the_index() {
    let project = Project::calc();
    project.write("prompts/other_go.prompt", "Write.\n").git("add -N prompts");
    assert_eq!((project.status("--staged"), project.status("")), (String::new(), "new".into()));
}

#[test]
fn a_partial_clone_downloads_for_check_but_not_in_a_hook() {
    let project = Project::calc();
    project.hotfix().commit("Fix");
    let clone = project.cloned("partial", "--filter=blob:none");
    clone.ask_for_validation().git("add -A");
    clone.run("hook pre-commit").exits(0).says("prompt_ahead").says("a hook downloads nothing");
    clone.run("check --staged").exits(1).says("diverged");
    clone.run("hook pre-commit").says("diverged").omits("warning");
}

#[test]
fn autocrlf_keeps_fingerprints_valid_on_both_sides() {
    let windows = Project::calc().cloned("windows", "-c core.autocrlf=true");
    assert!(windows.read(CODE).contains('\r'));
    windows.append(CODE, "x = 1\r\n").stamp("fix").commits_as("in_sync");
    windows.append(CODE, "y = 1\r\n").run("accept calc --reason fine").exits(0);
    assert!(windows.read(FINGERPRINT).contains(&sha256(windows.read(PROMPT))));
    windows.commit("Accept");
    assert_eq!(windows.cloned("linux", "").status("--all"), "in_sync");
    tells_the_story(&windows);
}

#[test]
#[ignore = "needs git-lfs"]
fn lfs_pointers_match_fingerprints_and_lfs_hooks_keep_running() {
    let path = std::env::join_paths(
        [tool("git-lfs").parent().unwrap().to_owned()]
            .into_iter()
            .chain(std::env::split_paths(&std::env::var_os("PATH").unwrap())),
    );
    let project = Project::repository().with("PATH", path.unwrap());
    project.git("lfs install --local");
    project.git("lfs track '*.py'");
    project.write_calc().commit("Add");
    project.run("install").exits(0).says("post-merge: installed; the existing hook");
    project.write(CODE, CODE_TEXT).run("check").says_nothing();
    project.hotfix().commits_as("code_ahead");
    project.stamp("update").commits_as("in_sync");
}

#[test]
fn a_submodule_is_its_own_repository_and_can_be_included() {
    let (inner, outer) = (Project::calc(), Project::calc());
    outer.git(&format!("submodule add -q {} shared", inner.root.display()));
    outer.append(PROMPT, "<include>shared/src/calc.py</include>\n").commit("Include\n\nPDD-Sync: calc");
    assert_eq!(outer.status("--all"), "in_sync");
    tells_the_story(&outer.at("shared"));
    outer.git("add -A");
    assert_eq!(outer.status("--staged"), "context_changed");
}

/// Makes the index's record of a file's metadata out of date, so that its content decides.
fn touch(project: &Project, file: &str) {
    Run::of(project.command("touch", &format!("-d 2020-01-01 {file}"))).exits(0);
}

#[test]
fn a_file_that_git_converts_is_unchanged_while_git_calls_it_clean() {
    for attribute in [
        "ident",
        "eol=crlf",
        "filter=shout",
        "working-tree-encoding=UTF-16",
        "working-tree-encoding=UTF-16LE",
        "working-tree-encoding=UTF-16LE-BOM",
        "working-tree-encoding=UTF-32",
        "working-tree-encoding=ISO-8859-1",
        "working-tree-encoding=SHIFT-JIS",
    ] {
        let project = Project::repository();
        project.git("config filter.shout.smudge 'sed s/return/RETURN/'");
        project.git("config filter.shout.clean 'sed s/RETURN/return/'");
        project.write_calc().append(CODE, "VERSION = '$Id$ §'\n").commit("Add");
        project.write(".git/info/attributes", format!("{CODE} {attribute}\n"));
        let check_out = |revision: &str| {
            project.remove(CODE).git(&format!("checkout -q {revision} -- {CODE}"));
            project.git("reset -q");
            touch(&project, CODE);
        };
        check_out("HEAD");
        let stored = project.git(&format!("show HEAD:{CODE}")).stdout;
        assert_ne!(std::fs::read(project.root.join(CODE)).unwrap(), stored.as_bytes(), "{attribute}");
        project.git("--no-optional-locks status --short").says_nothing();
        assert_eq!((project.status(""), project.status("--all")), (String::new(), "in_sync".into()), "{attribute}");

        let other = project.cloned("other", "");
        other.hotfix().commit("Fix");
        project.git(&format!("fetch -q {}", other.root.display()));
        check_out("FETCH_HEAD");
        assert_eq!(project.status(""), "code_ahead", "{attribute}");
    }
}

#[test]
fn another_users_repository_is_read_exactly_when_git_reads_it() {
    let project = Project::calc();
    project.hotfix().git("add -A");
    // Only root can give files away.
    if Run::of(project.command("chown", "-R 54321 .")).code != 0 {
        return;
    }
    project.run("check --staged").exits(2).says("dubious ownership");
    let in_environment = |value: &str| {
        project
            .with("GIT_CONFIG_COUNT", "1")
            .with("GIT_CONFIG_KEY_0", "safe.directory")
            .with("GIT_CONFIG_VALUE_0", value)
    };
    in_environment("/elsewhere").run("check --staged").exits(2).says("dubious ownership");
    for value in ["*", project.root.to_str().unwrap()] {
        assert_eq!(in_environment(value).at("src").status("--staged"), "code_ahead");
    }
    in_environment("*").run("install").exits(0);
    project.git("-c safe.directory=* commit -qm Fix").says("code_ahead");
}
