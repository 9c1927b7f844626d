//! What `sync` does not take: an answer that is cut off, or that takes away what callers rely on.

use crate::support::calc::CODE;
use crate::sync_fit::synced;
use crate::sync_names::{ADD_COUNT, AUDIT, COUNT, is_refused};
use crate::sync_statements::{merges, prepared, work};

/// Asserts that the user's file only gains `count`, although the answer is otherwise `spoiled`.
#[track_caller]
pub fn only_gains_count(own: &str, spoiled: &str) {
    let project = prepared([own, &format!("# Mine.\n{own}"), &format!("{spoiled}{COUNT}")], ADD_COUNT);
    project.syncs("calc");
    assert_eq!(project.read(CODE).replace(COUNT, ""), format!("# Mine.\n{own}"));
    assert!(project.read(CODE).contains(COUNT));
}

#[test]
fn a_function_that_stays_is_still_exported() {
    let code = |names: &str, functions: &str| format!("__all__ = [{names}]\n\n\n{}{functions}", work("return job"));
    let label = "\n\ndef label(job):\n    return job.name\n";
    let first = code("'work', 'label'", label);
    let (own, answer) = (format!("{first}# Done.\n"), code("'work', 'count'", COUNT));
    let versions = [&first, &own, &answer].map(String::as_str);
    merges(versions, ADD_COUNT, &(code("'work', 'label', 'count'", &format!("{label}{COUNT}")) + "# Done.\n"));
}

#[test]
fn callers_keep_their_way_of_calling() {
    let first = "def work(job, loud=False):\n    return job\n";
    let own = format!("# Mine.\n{first}");
    for broken in [first.replace("loud", "*, loud"), first.replace("loud", "fast=True, loud"), format!("async {first}")]
    {
        merges([first, &own, &format!("{broken}{COUNT}")], ADD_COUNT, &format!("{own}{COUNT}"));
    }
}

#[test]
fn a_caller_stays_with_the_signature_that_stays() {
    let code = |arguments: &str| {
        format!("def store({arguments}):\n    pass\n\n\n{}", work(&format!("name, size = job\nstore({arguments})")))
    };
    only_gains_count(&code("name, size"), &code("size, name"));
}

#[test]
fn a_placeholder_takes_no_code_away() {
    let own = work("check(job)\nsend(job)\nreturn job");
    only_gains_count(&own, &work("..."));
    only_gains_count(&own, &work("# ... existing code ...\nreturn job"));
    is_refused([&own, &format!("# Mine.\n{own}"), &work("...\naudit(job)")], AUDIT, "placeholder");
}

#[test]
fn a_script_keeps_its_entry_point_and_a_class_its_constants() {
    let function = work("return job");
    only_gains_count(&format!("{function}\n\nif __name__ == '__main__':\n    work(1)\n"), &function);
    only_gains_count(&format!("class Config:\n    limit = 100\n\n\n{function}"), &function);
}

#[test]
fn a_header_stays_when_the_import_below_it_goes() {
    let (header, function) = ("# Licensed to you.\n", work("return job"));
    let versions = [
        format!("import os\n\n\n{function}"),
        format!("{header}import os\n\n\n{function}"),
        format!("{function}{COUNT}"),
    ];
    merges(versions.each_ref().map(String::as_str), ADD_COUNT, &format!("{header}{function}{COUNT}"));
}

#[test]
fn an_answer_that_ends_before_a_body_is_cut_off() {
    let first = work("return job");
    for end in ["    \"\"\"How many.\"\"\"", "    size = len(job)\n    # Count the ite"] {
        let answer = format!("{first}\n\ndef count(job):\n{end}");
        is_refused([&first, &format!("# Mine.\n{first}"), &answer], ADD_COUNT, "parse");
    }
    let first = "export function work(job) {\n  send(job);\n}\n";
    let (own, answer) = (format!("// Mine.\n{first}"), format!("{first}export const count = (job) => job.len"));
    assert_eq!(synced("typescript", "calc.ts", [first, &own, &answer], ADD_COUNT), (false, own.clone()));
}

#[test]
fn an_answer_that_ends_in_the_midst_of_the_users_code_is_cut_off() {
    let own = format!("{}{COUNT}", work("check(job)\njob.size = job.sizes.get(1)\nreturn job"));
    for end in ["sizes.ge", "check(job)"] {
        let answer = &own[..own.find(end).unwrap() + end.len()];
        is_refused([&own, &format!("# Mine.\n{own}"), answer], AUDIT, "cut off");
    }
}

#[test]
fn a_command_may_have_its_options_in_another_order() {
    let command = |parameters: &str, body: &str| {
        format!("@click.option('--loud')\n@click.option('--fast')\ndef work({parameters}):\n    {body}\n")
    };
    let (first, answer) = (command("loud, fast", "send(loud, fast)"), command("fast, loud", "audit(loud, fast)"));
    merges([&first, &format!("# Mine.\n{first}"), &answer], AUDIT, &format!("# Mine.\n{answer}"));
}

#[test]
fn a_constant_may_become_an_import_although_a_member_has_its_name() {
    let function = work("return Spec(job) or ast.Spec");
    let (first, answer) = (format!("Spec = tuple\n\n\n{function}"), format!("from specs import Spec\n\n\n{function}"));
    let request = "Move `Spec` to the module `specs`, and import it from there.";
    merges([&first, &format!("{first}# Done.\n"), &answer], request, &format!("{answer}# Done.\n"));
}

#[test]
fn a_default_changes_if_a_request_gives_the_value_and_else_sync_says_that_it_stays() {
    let code =
        |wait: u32, tries: u32, body: &str| format!("def work(job, wait={wait}, tries={tries}):\n    {body}(job)\n");
    let own = format!("# Mine.\n{}", code(5, 1, "send"));
    let asked = code(30, 1, "send");
    merges([&code(5, 1, "send"), &own, &asked], "`work` gives up after 30 seconds.", &format!("# Mine.\n{asked}"));
    let project = prepared([&code(5, 1, "send"), &own, &code(5, 3, "audit")], AUDIT);
    project.syncs("calc").says("kept as you had it: the signature of work");
    assert_eq!(project.read(CODE), own.replace("send", "audit"));
}

#[test]
fn the_tests_inside_a_file_stay_unless_their_function_goes() {
    let work = "pub fn work() -> u32 {\n    1\n}\n";
    let tests =
        "\n#[cfg(test)]\nmod tests {\n    #[test]\n    fn works() {\n        assert_eq!(super::work(), 1);\n    }\n}\n";
    let (first, count) = (format!("{work}{tests}"), "\npub fn count() -> usize {\n    std::env::args().len()\n}\n");
    let own = format!("{first}// Done.\n");
    let sync = |answer: &str, request: &str| synced("rust", "src/calc.rs", [&first, &own, answer], request);
    assert_eq!(sync(&format!("{work}{count}"), "Add `count()`.\n"), (true, format!("{first}{count}// Done.\n")));
    let (is_synced, code) = sync(count, "Remove `work`. Add `count()`.\n");
    assert!(is_synced && !code.contains("work"), "{code}");
}
