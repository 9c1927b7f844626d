//! What `sync` does when the model restructures the code around a fix.

use crate::support::Project;
use crate::support::calc::*;
use crate::sync_statements::{merges, merges_bodies, prepared, stops, stops_on_bodies, work};

const PROSE: &str = "`work` must also write an entry to the audit trail for each job that it handles, so that the people \
    who run the service can later tell what was done, and when, and on whose behalf.";

/// Commits a fix and accepts it. Then `request` is made, and the model gives `answer`.
fn with_accepted_fix([first, fixed, answer]: [&str; 3], request: &str) -> Project {
    let project = Project::repository();
    project.write_calc().write(PROMPT, "- `work` does the job.\n").write(CODE, first).commit("Add");
    let project = project.with_stand_in();
    project.write(CODE, fixed).commit("Fix\n\nPDD-Sync: calc");
    project.append(PROMPT, &format!("- {request}\n")).home().write("forgetful", answer);
    project
}

#[test]
fn a_fix_that_moves_into_a_new_variable_is_taken_as_it_is() {
    let answer = "limit = max(job.size, 0)\naudit(job)\nsend(job, limit)";
    merges_bodies(["send(job, job.size)", "send(job, max(job.size, 0))", answer], "`work` also audits.", answer);
}

#[test]
fn a_list_that_is_sorted_and_extended_still_has_the_fix() {
    let [first, fixed, answer] =
        ["{'a', 'z'}", "{'a', 'z', 'drift'}", "{'a', 'drift', 'gate', 'z'}"].map(|set| format!("send(job, {set})"));
    merges_bodies([&first, &fixed, &answer], "`work` also sends to gate.", &answer);
}

#[test]
fn a_line_that_a_fix_removed_stays_out_of_a_helper_that_takes_over_the_body() {
    let (first, fixed) = (work("check(job)\nprint(job.secret)\nsend(job)"), work("check(job)\nsend(job)"));
    let helper = |body: &str| body.replace("def work", "def _run") + "\n\n" + &work("_run(job)\naudit(job)");
    merges([&first, &fixed, &helper(&first)], "`work` also audits the job.", &helper(&fixed));
}

#[test]
fn a_fix_that_is_written_anew_beside_long_prose_is_taken_and_stays_protected() {
    let first = work("send(job)");
    let fixed = work("if job.quota_exceeded:\n    raise Refused('tenant over quota')\nsend(job)");
    let answer = work(
        "for reason in ['tenant over quota'] * job.quota_exceeded:\n    refuse(Refused, reason)\naudit(job)\nsend(job)",
    );
    let project = with_accepted_fix([&first, &fixed, &answer], PROSE);
    project.syncs("calc");
    assert_eq!(project.read(CODE), answer);
    project.commit("Audit");
    project
        .append(PROMPT, "- `work` also bills the job.\n")
        .home()
        .write("forgetful", work("audit(job)\nsend(job)\nbill(job)"));
    project.syncs("calc");
    assert_eq!(project.read(CODE), format!("{answer}    bill(job)\n"));
}

#[test]
fn a_fix_is_not_given_up_because_another_function_gains_the_same_lines() {
    let other = |ending: &str| format!("\n\ndef other(job):\n    done = rest(job)\n{ending}");
    let guard = "    if not done:\n        raise Exit(1)\n";
    let first = work("done = send(job)");
    let versions = [first.clone() + &other(""), first.clone() + guard + &other(""), first.clone() + &other(guard)];
    let request = PROSE.replace("`work` must also", "`other` must raise Exit when it is not done, and must");
    let project = with_accepted_fix(versions.each_ref().map(String::as_str), &request);
    project.run("sync calc").says("put back 1 hand edit");
    assert_eq!(project.read(CODE), first + guard + &other(guard));
}

#[test]
fn a_short_request_gives_up_no_accepted_fix_in_the_statement_that_it_changes() {
    let versions =
        ["total", "max(total, 0)", "total - loyalty_bonus(job.tier)"].map(|value| work(&format!("return {value}")));
    let request = "`work` takes off the loyalty bonus of the tier.";
    let project = with_accepted_fix(versions.each_ref().map(String::as_str), request);
    project.run("sync calc");
    assert!(project.read(CODE).contains("max("), "{}", project.read(CODE));
}

#[test]
fn a_fix_goes_with_the_feature_that_it_corrects() {
    let feature = |days: &str| {
        work(&format!("send(job)\nif job.coupon.age > {days}:\n    expire(job.coupon)\n    notify(job.customer)"))
    };
    let project = with_accepted_fix([&feature("30"), &feature("limits.grace()"), &work("send(job)")], "Unused.");
    let sentence = "- An old coupon must expire, and the customer is notified.\n";
    project.write(PROMPT, format!("- `work` does the job.\n{sentence}")).commit("Describe\n\nPDD-Sync: calc");
    project.write(PROMPT, "- `work` does the job.\n").syncs("calc");
    assert_eq!(project.read(CODE), work("send(job)"));
}

#[test]
fn a_local_import_that_moves_to_the_top_is_not_put_back() {
    let project =
        with_accepted_fix([&work("send(job)"), &work("send(job)  # now"), ""], "`work` logs the job as json.");
    project.write(CODE, work("import json\nsend(job)\nlog(json.dumps(job))")).commit("Log");
    let answer = format!("import json\n\n{}", work("send(job)\nlog(json.dumps(job))\naudit(job)"));
    project.append(PROMPT, "- `work` also audits the job.\n").home().write("forgetful", &answer);
    project.syncs("calc");
    assert_eq!(project.read(CODE).matches("import json").count(), 1);
}

#[test]
fn a_fix_is_never_put_back_without_the_condition_that_it_stood_under() {
    let first = "if job.failed:\n    report(job)\nsend(job)";
    let fixed = "if job.failed:\n    report(job)\n    abort(job.queue)\nsend(job)";
    stops_on_bodies([first, fixed, "send(job)\naudit(job)"], "`work` also audits the job.");
}

#[test]
fn a_fix_that_the_model_only_restructures_is_neither_doubled_nor_refused() {
    let guard = "if not job.name:\n    return\nsend(job.name)";
    let wait = "id = start(job)\nreturn lambda: cancel(id)";
    for [first, fixed, answer] in [
        ["send(job.name)", guard, "if job.name:\n    send(job.name)\n    audit(job)"],
        ["send(job)", "send(scaled(job))", "job = scaled(job)\nsend(job)\naudit(job)"],
        ["send(job, (A,))", "send(job, (A, Late))", "kinds = (A, Late)\nsend(job, kinds)\naudit(job)"],
        ["start(job)", wait, "timer = start(job)\naudit(job)\nreturn lambda: cancel(timer)"],
    ] {
        merges_bodies([first, fixed, answer], "`work` also audits.", answer);
    }
}

#[test]
fn a_fix_that_the_model_restructured_is_still_protected_in_the_next_round() {
    let answer = work("gross = job.total * (1 + TAX) + job.fee\nreturn round(gross, 2)");
    let versions = [&work("return job.total * (1 + TAX)"), &work("return round(job.total * (1 + TAX), 2)"), &answer];
    let project = prepared(versions.map(String::as_str), "`work` adds the fee.");
    project.syncs("calc");
    let forgetful = work("audit(job)\nreturn job.total * (1 + TAX) + job.fee");
    project.commit("Fee");
    project.append(PROMPT, "- `work` also audits.\n").home().write("forgetful", forgetful);
    project.run("sync calc");
    assert!(project.read(CODE).contains("round("), "{}", project.read(CODE));
}

#[test]
fn a_request_for_another_change_to_a_statement_gives_up_no_fix_in_it() {
    for (bodies, request) in [
        (
            ["route(job)", "route(login, job)", "route(rate_limit, job)"],
            PROSE.replace("an entry", "a `rate_limit` entry"),
        ),
        (
            ["ok = job == 'on'", "ok = job == 'on' or 'one'", "ok = job == 'on' or 'yes'"],
            "`work` accepts \"yes\".".into(),
        ),
    ] {
        let versions = bodies.map(work);
        let project = with_accepted_fix(versions.each_ref().map(String::as_str), &request);
        project.run("sync calc").exits(1).says("rewrites a hand edit");
        assert_eq!(project.read(CODE), versions[1]);
    }
    let bodies = ["return job * TAX", "return round(job * TAX, 2)", "return job"];
    merges_bodies(bodies, "`work` no longer adds tax.", "return round(job, 2)");
}

#[test]
fn a_new_parameter_must_default_to_the_fixed_value() {
    let (first, fixed) = (work("get(job, timeout=5)"), work("get(job, timeout=30)"));
    let answer = |default: u8| format!("def work(job, wait={default}):\n    get(job, timeout=wait)\n");
    merges([&first, &fixed, &answer(30)], "`work` takes an optional `wait`.", &answer(30));
    stops([&first, &fixed, &answer(5)], "`work` takes an optional `wait`.");
}

#[test]
fn a_sentence_that_denies_what_a_fix_removed_does_not_bring_it_back() {
    let versions = ["show(job.phone)\nsend(job)", "send(job)", "show(job.phone)\nsend(job)\naudit(job)"];
    let request = "`work` does not reveal the phone.\n- `work` audits the job.";
    merges_bodies(versions, request, "send(job)\naudit(job)");
}

#[test]
fn an_order_to_remove_something_is_met_by_an_answer_that_only_takes_the_fix_out() {
    let [first, fixed] = ["job.limit", "min(job.limit, 100)"].map(|limit| format!("fetch({limit})"));
    merges_bodies([&first, &fixed, &first], "Remove the cap on the limit.", &first);
}

#[test]
fn the_copies_of_a_fix_stay_protected_when_one_of_them_goes() {
    let body = |guard: &str, steps: &[&str]| {
        work(&steps.iter().map(|step| format!("{step}(job)\n{guard}")).collect::<String>())
    };
    let guard = "if job.capped:\n    job.verified = False\n";
    let (all, rest) = (["load", "check", "send"], ["load", "check"]);
    let project =
        prepared([&body("", &all), &body(guard, &all), &(body("", &rest) + "    audit(job)\n")], "`work` also audits.");
    project.git("stash");
    project.write(CODE, body(guard, &rest)).commit("Send nothing");
    project.git("stash pop");
    project.syncs("calc");
    assert_eq!(project.read(CODE), body(guard, &rest) + "    audit(job)\n");
}

#[test]
fn a_fix_in_a_new_place_does_not_stand_for_its_copies_in_the_old_ones() {
    let guard =
        "if job.scan_was_capped and verified:\n    verified = False\n    job.output += capped_note(job.files, LIMIT)\n";
    let body = |guard: &str| format!("load(job)\n{guard}check(job)\n{guard}send(job)\n");
    let added = format!("if job.audited:\n    audit(job)\n    {}", guard.trim_end().replace('\n', "\n    "));
    merges_bodies([&body(""), &body(guard), &(body("") + &added)], "`work` also audits.", &(body(guard) + &added));
}
