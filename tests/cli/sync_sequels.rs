//! A sync that follows another whose result is not committed, and an `update` that cannot be trusted.

use crate::support::Project;
use crate::support::calc::*;
use crate::sync::diverged;

#[test]
fn a_request_and_a_fix_after_an_uncommitted_sync_are_both_taken_up() {
    let (new, existing) = (Project::repository().with_stand_in(), Project::calc().with_stand_in());
    new.write(".pddrc", PDDRC).write(PROMPT, "");
    for project in [new, existing] {
        project.request("audit_trail").request("retry_limit").run("sync calc").exits(0);
        project.request("metrics").append(CODE, "EPSILON = 1e-9\n");
        assert_ne!(project.status(""), "in_sync");
        project.syncs("--yes");
        assert!(project.read(CODE).contains("metrics = True") && project.read(PROMPT).contains("EPSILON"));
    }
}

#[test]
fn an_edit_after_a_stopped_sync_keeps_its_remaining_steps() {
    let project = Project::repository().with_stand_in();
    project
        .write(".pddrc", PDDRC)
        .write(PROMPT, "Support logging.\n")
        .home()
        .write("before-example", "rm \"$script\"; exit 1");
    project.run("sync calc").exits(1);
    project.append(CODE, "EPSILON = 1e-9\n").syncs("calc");
    assert_eq!(project.calls(), "generate example update example test");
}

#[test]
fn undoing_one_side_of_a_sync_is_not_stamped_over() {
    let project = Project::calc().with_stand_in();
    project.request("logging").run("sync calc").exits(0);
    project.write(PROMPT, PROMPT_TEXT).syncs("calc");
    assert!(project.read(PROMPT).contains("logging"));
    project.request("metrics").run("sync calc").exits(0);
    project.remove(CODE).syncs("calc");
    assert!(project.read(CODE).contains("metrics"));
}

#[test]
fn restore_drops_a_rejected_generation_so_that_it_can_be_tried_again() {
    let project = Project::clashing();
    project.run("sync calc").exits(1).says("pdd-hook restore");
    project.home().write("forgetful", CODE_TEXT.replace("a / b", "a // (b or 1)"));
    project.run("restore calc").exits(0).says("dropped");
    project.syncs("calc");
}

#[test]
fn an_update_that_says_nothing_of_the_fix_leaves_it_protected() {
    let project = Project::calc().with_stand_in();
    project
        .hotfix()
        .home()
        .write("after-update", "rm \"$script\"; sed 's/a calculator/an arithmetic/' \"$prompt\" >\"$output\"");
    project.syncs("calc").says("stay protected");
    project.request("logging").forgetful().syncs("calc");
    assert!(project.read(CODE).contains(HOTFIX));
}

#[test]
fn an_update_may_not_drop_a_request_a_tag_or_most_of_the_prompt() {
    let project = diverged();
    project.request("metrics").request("unicode").home().write("after-update", "sed -i /metrics/d \"$output\"");
    let run = project.run("sync calc");
    assert!(project.read(PROMPT).contains("Support metrics.") && run.code < 2, "{}", run.all());

    let many_words: String = (100..200).map(|code| format!("Handle status {code}.\n")).collect();
    for (addition, dropped) in [("<shell>date</shell>\n", "shell"), (&many_words, "status")] {
        let project = Project::calc().with_stand_in();
        project.append(PROMPT, addition).commit("More\n\nPDD-Sync: calc");
        project.hotfix().home().write("after-update", format!("sed -i /{dropped}/d \"$output\""));
        project.run("sync calc").exits(1).says("as you left it");
        assert!(project.read(PROMPT).ends_with(addition));
    }
}

#[test]
fn undoing_a_committed_sync_opens_its_request_and_its_fix_again() {
    type Undo = fn(&Project);
    let undoings: [Undo; 2] =
        [|project| _ = project.run("restore calc").exits(0), |project| _ = project.git("revert --no-edit HEAD")];
    let cases = [(undoings[0], true), (undoings[0], false), (undoings[1], true)];
    for ((undo, commits_first), ignored) in cases.into_iter().flat_map(|case| [(case, ""), (case, ".pdd/\n")]) {
        let project = Project::calc().write(".gitignore", ignored).with_stand_in();
        project.hotfix().request("logging").forgetful();
        if commits_first {
            project.commit("Fix, and ask");
        }
        let (prompt, status) = (project.read(PROMPT), project.status("--all"));
        project.run("sync calc").exits(0);
        project.commit("Sync");
        let code = project.read(CODE);
        undo(&project);
        assert_eq!((project.read(PROMPT), project.status("--all")), (prompt, status));
        project.syncs("calc").omits("retired");
        assert!(project.read(CODE) == code && code.contains(HOTFIX), "{}", project.read(CODE));
    }
}

#[test]
fn a_merge_by_hand_needs_the_function_that_was_asked_for_and_gets_tests() {
    let (project, negate) = (Project::clashing(), "\n\ndef negate(a):\n    return -a\n");
    project.append(PROMPT, "\nnegate(a) returns the negation.\n").home().append("forgetful", negate);
    project.run("sync calc").exits(1);
    project.replace(CODE, "a / (b or 1)", "int(a / (b or 1))").run("sync --continue calc").exits(1).says("lack negate");
    project.calls();
    project.append(CODE, negate).syncs("--continue calc").omits("retired");
    assert!(project.calls().contains("test"));
}

#[test]
fn a_resolution_waits_while_another_branch_is_checked_out() {
    let project = Project::clashing();
    project.run("sync calc").exits(1);
    let resolved = project.read(CODE).replace(" / ", " // ");
    project.write("src/calc.py.conflict", &resolved).git("stash -q");
    project.git("checkout -q -b other HEAD~1");
    project.run("sync --continue calc").exits(1).says("another branch");
    project.run("sync calc").exits(1).says("your resolution");
    project.git("checkout -q main");
    project.git("stash pop -q");
    project.syncs("--continue calc");
    assert_eq!(project.read(CODE), resolved);
}

#[test]
fn a_fix_to_what_an_uncommitted_sync_wrote_is_put_back() {
    let (project, negate) = (Project::calc().with_stand_in(), "\n\ndef negate(a):\n    return -a\n");
    project
        .append(PROMPT, "\nnegate(a) returns the negation.\n")
        .home()
        .write("forgetful", format!("{CODE_TEXT}{negate}"));
    project.run("sync calc").exits(0);
    project.replace(CODE, "return -a", "return -float(a)").request("logging").syncs("calc").says("put back");
    assert!(project.read(CODE).contains("-float(a)") && project.read(CODE).contains("logging"));
}

#[test]
fn a_merge_that_takes_one_sides_sentence_without_its_code_opens_the_request_again() {
    let project = Project::calc();
    project.on_branch("validation", |project| project.ask_for_validation().implement_validation());
    project.append(PROMPT, "\nnegate(a) returns the negation.\n").append(CODE, "\n\ndef negate(a):\n    return -a\n");
    project.commit("Negate");
    project.git("merge -q --no-commit validation");
    assert!(!project.status("--all").contains("prompt_ahead"));
    project.git("checkout -q HEAD -- src");
    assert_eq!(project.status("--all"), "prompt_ahead");
    project.commit("Merge");
    assert_eq!(project.status("--all"), "prompt_ahead");
}
