//! What `sync` does when a fix and the model's change meet in one function, or in one statement.

use crate::support::Project;
use crate::support::calc::*;

/// Commits `first`, then `fixed`, asks for something, and has a model that knows no fix answer.
pub fn prepared([first, fixed, answer]: [&str; 3], request: &str) -> Project {
    let project = Project::repository();
    project.write_calc().write(PROMPT, "- `work` does the job.\n- `CODES` lists the codes.\n").write(CODE, first);
    project.commit("Add");
    let project = project.with_stand_in();
    project.write(CODE, fixed).commit("Fix");
    project.append(PROMPT, &format!("- {request}\n")).home().write("forgetful", answer);
    project
}

#[track_caller]
pub fn merges(versions: [&str; 3], request: &str, expected: &str) {
    let project = prepared(versions, request);
    project.syncs("calc");
    assert_eq!(project.read(CODE), expected);
}

#[track_caller]
pub fn stops(versions: [&str; 3], request: &str) {
    let project = prepared(versions, request);
    project.run("sync calc").exits(1).says("rewrites a hand edit");
    assert_eq!(project.read(CODE), versions[1]);
}

pub fn work(body: &str) -> String {
    body.lines().fold("def work(job):\n".to_owned(), |code, line| format!("{code}    {line}\n"))
}

#[track_caller]
pub fn merges_bodies(bodies: [&str; 3], request: &str, expected: &str) {
    merges(bodies.map(work).each_ref().map(String::as_str), request, &work(expected));
}

#[track_caller]
pub fn stops_on_bodies(bodies: [&str; 3], request: &str) {
    stops(bodies.map(work).each_ref().map(String::as_str), request);
}

#[test]
fn a_list_gets_both_new_items() {
    let fixed = "CODES = [\n    500,\n    503,  # maintenance\n]\n";
    let both = "CODES = [\n    500,\n    503,  # maintenance\n    504,\n]\n";
    merges(["CODES = [500]\n", fixed, "CODES = [500, 504]\n"], "Add 504 to `CODES`.", both);
}

#[test]
fn a_call_gets_both_changes_also_around_a_dictionary() {
    let bodies =
        ["send(job, {'a': 1}, wait=5)", "send(job, {'a': 1}, wait=30)", "send(job, {'a': 1, 'agent': 2}, wait=5)"];
    merges_bodies(bodies, "`work` also sends the agent.", "send(job, {'a': 1, 'agent': 2}, wait=30)");
}

#[test]
fn a_signature_gets_both_new_parameters() {
    let [first, fixed, answer, both] = ["", ", wait=5", ", label=None", ", wait=5, label=None"]
        .map(|more| format!("def work(job{more}):\n    send(job)\n"));
    merges([&first, &fixed, &answer], "`work` takes an optional label.", &both);
}

#[test]
fn a_request_that_is_answered_elsewhere_retires_no_fix() {
    let bodies = [
        "rows = get(job, wait=5)\nreturn rows",
        "rows = get(job, wait=30)\nreturn rows",
        "rows = get(job, wait=5)\nreturn rows[:5]",
    ];
    merges_bodies(bodies, "`work` returns only the first 5.", "rows = get(job, wait=30)\nreturn rows[:5]");
    let guard = "if job.price < 0:\n    return\n";
    let bodies = ["charge(job.price, tax)", &format!("{guard}charge(job.price, tax)"), "charge(job.price)"];
    merges_bodies(bodies, "`work` no longer adds tax to the price.", &format!("{guard}charge(job.price)"));
}

#[test]
fn a_new_guard_goes_beside_one_that_a_fix_added() {
    let (own, new) = ("if job is None:\n    return 0\n", "if job < 0:\n    raise ValueError(job)\n");
    let bodies = ["send(job)", &format!("{own}send(job)"), &format!("{new}send(job)")];
    merges_bodies(bodies, "`work` raises ValueError for a negative job.", &format!("{own}{new}send(job)"));
}

#[test]
fn a_block_that_a_fix_wrapped_takes_the_new_lines_inside() {
    let bodies = [
        "out = open(job)\nout.write('a')\nout.close()",
        "with open(job) as out:\n    out.write('a')",
        "out = open(job)\nout.write('a')\nout.write('END')\nout.close()",
    ];
    merges_bodies(
        bodies,
        "`work` ends the file with END.",
        "with open(job) as out:\n    out.write('a')\n    out.write('END')",
    );
}

#[test]
fn a_removed_line_stays_out_in_any_style() {
    let bodies = [
        "send(job)\nwait()\nprint('sent', job)",
        "send(job)\nwait()",
        "send(job, urgent=True)\nwait()\nprint(f'sent {job}')",
    ];
    merges_bodies(bodies, "`work` sends it as urgent.", "send(job, urgent=True)\nwait()");
}

#[test]
fn a_comment_stays_beside_a_statement_that_the_model_changes() {
    let bodies = ["return job.net", "return job.net  # in euros", "return round(job.net, 2)"];
    merges_bodies(bodies, "`work` rounds to two decimals.", "return round(job.net, 2)  # in euros");
}

#[test]
fn what_cannot_be_combined_stops_the_sync() {
    let rounds = "`work` rounds to two decimals.";
    stops_on_bodies(["return job.net", "return max(job.net, 0)", "return round(job.net, 2)"], rounds);
    let reordered =
        ["notify(job.owner)\ncommit()", "commit()\nnotify(job.owner)", "notify(job.owner, job.id)\ncommit()"];
    stops_on_bodies(reordered, "`work` puts the id in the notification.");
}

#[test]
fn a_request_that_shares_one_word_with_a_fix_is_still_generated() {
    let (first, fixed) = ("reply = get(job)\nreturn reply", "reply = get(job)\nreply.raise_for_status()\nreturn reply");
    let bodies = [first, fixed, "reply = get(job)\nreturn reply['rows']"];
    merges_bodies(bodies, "`work` returns the `rows` of the reply.", &format!("{fixed}['rows']"));
}

#[test]
fn a_new_argument_retires_no_fix_beside_it() {
    let bodies = ["retry(job, tries=3)", "retry(job, tries=5)", "retry(job, tries=3, delay=2)"];
    merges_bodies(bodies, "`work` has a delay of 2.", "retry(job, tries=5, delay=2)");
    let bodies = ["copy(job.old, spare)", "copy(spare, job.old)", "copy(job.old, spare, deep=True)"];
    merges_bodies(bodies, "`work` makes a deep copy.", "copy(spare, job.old, deep=True)");
}

#[test]
fn a_guard_for_another_parameter_does_not_stand_in_for_a_fix() {
    let guard = |name: &str| format!("    if {name} is None:\n        raise ValueError('no {name}')\n");
    let [first, fixed, answer, both] =
        [String::new(), guard("user"), guard("account"), guard("user") + &guard("account")]
            .map(|guards| format!("def work(user, account):\n{guards}    send(user, account)\n"));
    merges([&first, &fixed, &answer], "`work` raises ValueError when `account` is None.", &both);
}

#[test]
fn two_values_for_one_key_stop_the_sync() {
    let [first, fixed, answer] = [("", ""), ("    'wait': 5,\n", ""), ("", "    'wait': 30,\n")]
        .map(|(before, after)| format!("CODES = {{\n{before}    'ok': 200,\n    'gone': 410,\n{after}}}\n"));
    stops([&first, &fixed, &answer], "`CODES` has a longer pause.");
}

#[test]
fn statements_that_the_model_only_moves_keep_their_bytes_and_comments() {
    let own = "# Why it is named.\ndef name(row):\n    return row[\"name\"]  # never empty\n";
    let rest = "open(job)\nread(job)\ncheck(job)\n";
    let (first, fixed) = (format!("{rest}close(job)"), format!("{own}{rest}close(job)"));
    let answer = format!("{rest}def name(row):\n    return row['name']\nlog(name(job))\nclose(job)");
    let expected = format!("{rest}{own}log(name(job))\nclose(job)");
    merges_bodies([&first, &fixed, &answer], "`work` logs the name of the job.", &expected);
}

#[test]
fn statements_that_move_into_a_new_helper_keep_their_bytes_and_comments() {
    let moved =
        "    # The server wants it so.\n    body = {\n        'id': job.id,  # not the name\n    }\n    post( body )\n";
    let first = format!("def work(job):\n    check(job)\n\n{moved}    return job\n");
    let rest = "\n\ndef work(job):\n    check(job)\n    _send(job)\n    audit(job)\n    return job\n";
    let answer = format!("def _send(job):\n    body = {{\"id\": job.id}}\n    post(body)\n{rest}");
    let fixed = first.replace("check(job)", "check(job)  # first");
    let project = prepared([&first, &fixed, &answer], "`work` also audits the job.");
    project.syncs("calc");
    assert!(project.read(CODE).starts_with(&format!("def _send(job):\n{moved}")), "{}", project.read(CODE));
}

#[test]
fn a_request_about_one_number_does_not_give_up_what_a_fix_put_around_it() {
    let bodies = ["return 100 * job.tries", "return min(100 * job.tries, 5000)", "return 200 * job.tries"];
    let project = prepared(bodies.map(work).each_ref().map(String::as_str), "`work` takes 100 ms for each try.");
    project.run("accept calc --reason described").exits(0);
    project.replace(PROMPT, "100", "200").run("sync calc").omits("retired");
    assert!(project.read(CODE).contains("5000)"), "{}", project.read(CODE));
}

#[test]
fn a_request_that_forbids_what_a_fix_does_retires_it() {
    let (first, fixed) = ("return sum(job)", "if not job:\n    return 0\nreturn sum(job)");
    let raising = fixed.replace("return 0", "raise ValueError");
    for (request, answer) in [
        ("`work` must not return 0 for an empty job.", first),
        ("`work` returns None, not 0, for an empty job.", &fixed.replace('0', "None")),
        ("`work` raises ValueError for an empty job.", &raising),
        ("Remove the emptiness check from `work`.", first),
    ] {
        merges_bodies([first, fixed, answer], request, answer);
    }
}

#[test]
fn a_denial_that_describes_a_fix_does_not_retire_it() {
    let (first, fixed) = ("return int(job)", "try:\n    return int(job)\nexcept ValueError:\n    return 0");
    let project =
        prepared([first, fixed, first].map(work).each_ref().map(String::as_str), "`work` must not raise ValueError.");
    project.run("sync calc").omits("retired");
    assert_eq!(project.read(CODE), work(fixed));
}

#[test]
fn a_request_beside_an_uncommitted_fix_to_its_function_is_generated() {
    let [first, answer] = ["return job.name", "return job.name.replace(' ', '-')"].map(work);
    let guard = "    if not job:\n        return ''\n    return job";
    let project = prepared([&first, &format!("{first}\n"), &answer], "`work` has dashes for spaces.");
    project.replace(CODE, "    return job", guard).syncs("calc");
    assert_eq!(project.read(CODE).trim_end(), answer.replace("    return job", guard).trim_end());
}

#[test]
fn a_statement_that_spans_lines_is_never_left_without_its_brackets() {
    let first = "ok = (\n    job.a or  # first\n    job.b\n)\nsend(ok)";
    let answer = "ok = job.a or job.b or job.urgent\nsend(ok)";
    merges_bodies(
        [first, &format!("{first}  # now"), answer],
        "`work` also sends urgent jobs.",
        &format!("{answer}  # now"),
    );
}

#[test]
fn new_statements_line_up_with_a_block_that_is_oddly_indented() {
    let odd = "if job.due:\n     send(job)  # at once\n";
    let (first, answer) = (odd.replace("  # at once", ""), "if job.due:\n    audit(job)\n    send(job)");
    let expected = odd.replace("     send", "     audit(job)\n     send");
    merges_bodies([&first, odd, answer], "`work` also audits due jobs.", &expected);
    let nested = "if job.a:\n    pass\nelse:\n    if job.b:  # rare\n        send(job)";
    let answer = "if job.a:\n    pass\nelif job.b:\n    send(job)\n    audit(job)";
    let expected = format!("{nested}\n        audit(job)");
    merges_bodies([&nested.replace("  # rare", ""), nested, answer], "`work` also audits what it sends.", &expected);
}

#[test]
fn an_answer_that_python_would_refuse_for_its_indentation_is_not_taken() {
    for body in ["send(job)\n  audit(job)", "ok = job.a or\n    audit(job)", "if job:\n    send(job)\n  audit(job)"] {
        let fixed = work("send(job)  # now");
        let project = prepared([&work("send(job)"), &fixed, &work(body)], "`work` also audits the job.");
        project.run("sync calc").exits(1).says("does not parse");
        assert_eq!(project.read(CODE), fixed);
    }
}

#[test]
fn a_request_that_only_shares_a_parameter_with_a_fix_is_generated_also_once_committed() {
    let versions = ["send(job)", "send(job)\nabort(job.queue)", "audit(job)\nsend(job)"].map(work);
    for is_committed in [false, true] {
        let project = prepared(versions.each_ref().map(String::as_str), "`work` also audits the job.");
        if is_committed {
            project.commit("Ask");
        }
        project.syncs("calc");
        assert_eq!(project.read(CODE), work("audit(job)\nsend(job)\nabort(job.queue)"));
        project.run("sync calc").says("nothing to sync");
    }
}

#[test]
fn another_number_does_not_retire_the_comparison_beside_it() {
    let [first, fixed, answer, both] =
        ["> 50", ">= 50", "> 75", ">= 75"].map(|test| work(&format!("return job.size {test}")));
    let project = prepared([&first, &fixed, &answer], "`work` is true from 50.");
    project.commit("Describe").exits(0);
    project.replace(PROMPT, "from 50", "from 75").syncs("calc");
    assert_eq!(project.read(CODE), both);
}

#[test]
fn a_sentence_that_becomes_an_order_to_remove_its_function_removes_it() {
    let (rest, function) = ("CODES = [500]\n", work("return job"));
    let first = format!("{rest}\n\n{function}");
    let project = prepared([&first, &first.replace("return job", "return job or 0"), rest], "Keep `CODES`.");
    project.replace(PROMPT, "`work` does the job.", "Remove `work`.").syncs("calc");
    assert_eq!(project.read(CODE), rest);
}
