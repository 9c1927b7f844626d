//! What `sync` does to keep blocks and literals whole, when their lines come from both sides.

use crate::support::calc::CODE;
use crate::sync_fit::synced;
use crate::sync_statements::{merges_bodies, prepared, stops, stops_on_bodies, work};

const AUDIT: &str = "`work` also audits.";

#[test]
fn an_entry_that_is_put_back_gets_the_comma_that_it_needs() {
    let table = |entries: &str| format!("send({{\n    {entries}\n}})\n");
    let (first, fixed) = (table("'id': job.id"), table("'id': job.id,  # key\n    'late': job.late"));
    let answer = table("'id': job.id,\n    'owner': job.owner");
    let both = table("'id': job.id,  # key\n    'late': job.late,\n    'owner': job.owner");
    merges_bodies([&first, &fixed, &answer], "`work` also sends the owner.", &both);
}

#[test]
fn a_block_that_a_fix_moved_is_never_lost_from_both_places() {
    let clear = |indent: &str| {
        format!("{indent}if job.force and exists(job.cache):\n{indent}    remove(job.cache, quiet=True)\n")
    };
    let first = format!("{}prepare(job)\ncheck(job)\nwith lock(job):\n    read(job)\n    send(job)\n", clear(""));
    let fixed = format!("prepare(job)\ncheck(job)\nwith lock(job):\n{}    read(job)\n    send(job)\n", clear("    "));
    merges_bodies([&first, &fixed, &format!("{first}audit(job)")], AUDIT, &format!("{fixed}audit(job)"));
}

#[test]
fn a_new_statement_never_comes_without_the_condition_that_it_was_put_under() {
    let first = "send(job)\nif job.debug:\n    dump(job.secrets)";
    stops_on_bodies([first, "send(job)", &format!("{first}\n    audit(job)")], AUDIT);
}

#[test]
fn a_removed_block_stays_out_beside_one_that_starts_alike() {
    let optional = |name: &str| format!("try:\n    import {name}\nexcept ImportError:\n    {name} = None\n");
    let (old, kept) = (optional("ujson"), optional("rich"));
    let file = |top: &str, body: &str| format!("{top}\n\n{}", work(body));
    let both = format!("{old}{kept}");
    let versions = [file(&both, "send(job)"), file(&kept, "send(job)"), file(&both, "send(job)\naudit(job)")];
    let project = prepared(versions.each_ref().map(String::as_str), AUDIT);
    project.run("sync calc").says("put back 1 hand edit");
    assert_eq!(project.read(CODE), file(&kept, "send(job)\naudit(job)"));
}

#[test]
fn a_new_branch_lines_up_with_an_if_inside_an_else() {
    let nested = "if job.a:\n    pass\nelse:\n    if job.b:  # rare\n        send(job)";
    let answer = "if job.a:\n    pass\nelif job.b:\n    send(job)\nelif job.c:\n    audit(job)";
    let expected = format!("{nested}\n    elif job.c:\n        audit(job)");
    merges_bodies([&nested.replace("  # rare", ""), nested, answer], AUDIT, &expected);
}

#[test]
fn a_fix_that_awaits_is_not_put_back_into_a_plain_function() {
    let first = format!("async {}", work("send(job)\nreturn job"));
    let fixed = format!("async {}", work("send(job)\nawait flush(job.log)\nreturn job"));
    stops([&first, &fixed, &work("send(job)\nreturn job")], "`work` is a plain function, and no coroutine.");
}

#[test]
fn a_new_branch_goes_beside_the_one_that_a_fix_added() {
    let chain =
        |branches: &[&str]| format!("if job.kind == 'txt':\n    name = 'text'\n{}send(name)", branches.concat());
    let (jpeg, film) =
        ("elif job.kind == 'jpeg':\n    name = 'image'\n", "elif job.kind == 'mp4':\n    name = 'film'\n");
    let (other, request) = ("else:\n    name = 'file'\n", "`work` calls mp4 a film.");
    merges_bodies([&chain(&[]), &chain(&[jpeg]), &chain(&[film])], request, &chain(&[jpeg, film]));
    merges_bodies([&chain(&[]), &chain(&[other]), &chain(&[film])], request, &chain(&[film, other]));
    let tried = |clauses: &[&str]| format!("try:\n    send(job)\nexcept KeyError:\n    pass\n{}", clauses.concat());
    let (slow, denied) =
        ("except TimeoutError:\n    return 'slow'\n", "except PermissionError:\n    return 'denied'\n");
    let request = "`work` returns \"denied\" on PermissionError.";
    merges_bodies([&tried(&[]), &tried(&[slow]), &tried(&[denied])], request, &tried(&[slow, denied]));
}

#[test]
fn a_new_branch_with_the_same_line_does_not_stand_for_a_fix() {
    let branch = |mark: &str, count: &str| format!("if job == '{mark}':\n{count}    return\n");
    let (bare, counted) = (branch("!", ""), |mark| branch(mark, "    skipped.add(job)\n"));
    let answer = bare.clone() + &counted(";");
    merges_bodies([&bare, &counted("!"), &answer], "`work` ignores semicolons.", &(counted("!") + &counted(";")));
}

#[test]
fn a_new_branch_above_a_fixed_one_is_not_its_new_version() {
    let (first, fixed) = ("if job.score > 50:\n    return 'pass'", "if job.score >= 50:\n    return 'pass'");
    let merit = "if job.score >= 80:\n    return 'merit'\n";
    merges_bodies(
        [first, fixed, &format!("{merit}{first}")],
        "`work` gives merit from 80.",
        &format!("{merit}{fixed}"),
    );
}

#[test]
fn a_fix_goes_into_the_block_that_the_model_puts_around_its_neighbours() {
    let body = |indent: &str, fix: &str| format!("{indent}to = job.email\n{fix}{indent}send(to)\n");
    let wrapped = |fix: &str| format!("if job.subscribed:\n{}", body("    ", fix));
    let versions = [body("", ""), body("", "to = to.strip()\n"), wrapped("")];
    merges_bodies(
        versions.each_ref().map(String::as_str),
        "`work` needs a subscription.",
        &wrapped("    to = to.strip()\n"),
    );
}

#[test]
fn an_order_that_a_fix_set_changes_only_for_a_request_that_says_so() {
    let (first, fixed) = ("job.notify()\njob.write()\n", "job.write()\njob.notify()\n");
    for request in ["`work` notifies before it writes.", "`work` writes after it notifies."] {
        merges_bodies([first, fixed, first], request, first);
    }
    let versions = [first, fixed, &format!("{first}job.close()")].map(work);
    let project = prepared(versions.each_ref().map(String::as_str), "`work` closes the job after the write.");
    project.run("sync calc");
    assert!(project.read(CODE).starts_with(&versions[1]), "{}", project.read(CODE));
}

#[test]
fn a_sentence_about_what_a_class_drops_or_stops_removes_no_method() {
    let class = |members: &str| format!("class Poller:\n    def tick(self):\n        return 1\n{members}");
    let (stop, count) =
        ("\n    def halt(self):\n        self.on = False\n", "\n    def count(self):\n        return 2\n");
    let versions = [class(""), class(stop), class(count)];
    let project = prepared(versions.each_ref().map(String::as_str), "`Poller` drops late ticks, and has a count.");
    project.syncs("calc");
    assert_eq!(project.read(CODE), class(&format!("{stop}{count}")));
}

#[test]
fn clauses_in_braces_are_put_back_whole() {
    let function = |body: String| format!("export function work(job) {{\n{body}}}\n");
    let tried = |more: &str, last: &str| {
        function(format!("  try {{\n    send(job);\n  }} catch (error) {{\n    fail(job);\n{more}{last}  }}\n"))
    };
    let (report, finally) = ("    report(error);\n", "  } finally {\n    release(job.lock);\n");
    let result = synced(
        "typescript",
        "calc.ts",
        [&tried("", ""), &tried("", finally), &tried(report, "")],
        "`work` reports errors.",
    );
    assert_eq!(result, (true, tried(report, finally)));

    let switch = |end: &str, other: &str| {
        function(format!(
            "  switch (job) {{\n    case 1:\n      add();\n{end}{other}    default:\n      skip();\n  }}\n"
        ))
    };
    let (end, two) = ("      break;\n", "    case 2:\n      return double();\n");
    let result =
        synced("typescript", "calc.ts", [&switch("", ""), &switch(end, ""), &switch("", two)], "`work` doubles for 2.");
    assert_eq!(result, (true, switch(end, two)));
}

#[test]
fn the_markers_take_in_a_variable_that_the_model_renamed() {
    // In a format string the name cannot be taken back.
    let first = "rows = load(job)\nlog(job)\nsend('{rows}', rows)\nreturn job";
    let fixed = first.replace("send(", "if not rows:\n    return None\nsend(");
    let answer = first.replace("rows", "records").replace("return", "audit(records)\nreturn");
    let versions = [first, &fixed, &answer].map(work);
    let project = prepared(versions.each_ref().map(String::as_str), AUDIT);
    project.run("sync calc").exits(1);
    let marked = project.read("src/calc.py.conflict");
    assert_eq!(marked.matches("    log(job)\n").count(), 1, "{marked}");
    for (left_out_from, expected) in [("=======", &versions[1]), ("<<<<<<< yours", &versions[2])] {
        let (mut chosen, mut is_left_out) = (String::new(), false);
        for line in marked.split_inclusive('\n') {
            if line.starts_with(['<', '=', '>']) {
                is_left_out = line.starts_with(left_out_from);
            } else if !is_left_out {
                chosen.push_str(line);
            }
        }
        assert_eq!(&chosen, expected);
    }
}

#[test]
fn two_guards_that_leave_in_the_same_way_both_stay() {
    let looped = |guards: &[&str]| format!("for item in job:\n{}    send(item)", guards.concat());
    let (negative, gift) = ("    if item.count < 0:\n        continue\n", "    if item.gift:\n        continue\n");
    merges_bodies(
        [&looped(&[]), &looped(&[negative]), &looped(&[gift])],
        "`work` leaves gifts out.",
        &looped(&[negative, gift]),
    );

    let function = |guards: &[&str]| format!("export function work(job) {{\n{}  send(job);\n}}\n", guards.concat());
    let (negative, gift) = ("  if (job.count < 0) {\n    return;\n  }\n", "  if (job.gift) {\n    return;\n  }\n");
    let versions = [function(&[]), function(&[negative]), function(&[gift])];
    let result = synced("typescript", "calc.ts", versions.each_ref().map(String::as_str), "`work` leaves gifts out.");
    assert_eq!(result, (true, function(&[negative, gift])));
}

#[test]
fn a_new_statement_is_not_left_outside_the_scope_of_its_variable() {
    let function = |body: &str| format!("export function work(job) {{\n{body}}}\n");
    let fixed = function("  try {\n    return read(job.path);\n  } catch (error) {\n    return null;\n  }\n");
    let answer = function("  const text = read(job.path);\n  return text.trim() + stamp(new Date());\n");
    let first = function("  return read(job.path);\n");
    let versions = [&first, &fixed, &answer].map(String::as_str);
    assert_eq!(synced("typescript", "calc.ts", versions, "`work` appends a stamp."), (false, fixed.clone()));
}

#[test]
fn a_guard_with_the_same_exit_and_variable_is_another_guard() {
    let looped = |guards: &[&str]| format!("for line in job:\n{}    send(line)", guards.concat());
    let blank = "    if not line.strip():\n        continue\n";
    let remark = "    if line.startswith('#'):\n        continue\n";
    let (request, both) = ("`work` ignores lines that start with \"#\".", looped(&[blank, remark]));
    merges_bodies([&looped(&[]), &looped(&[blank]), &looped(&[remark])], request, &both);

    let versions = [looped(&[]), looped(&["    # Soon.\n"]), looped(&[remark])].map(|body| work(&body));
    let project = prepared(versions.each_ref().map(String::as_str), request);
    project.write(CODE, work(&looped(&[blank]))).syncs("calc");
    assert_eq!(project.read(CODE), work(&both), "the fix was not committed");

    let (nameless, empty) = ("if not job.name:\n    return\n", "if size == 0:\n    return\n");
    let bodies = ["", nameless, empty, &format!("{nameless}{empty}")].map(|guards| format!("{guards}send(job)"));
    merges_bodies([&bodies[0], &bodies[1], &bodies[2]], "`work` ignores a size of zero.", &bodies[3]);
}

#[test]
fn a_new_guard_with_the_same_exit_goes_above_a_fixed_one() {
    let function = |new: &str, test: &str| {
        format!(
            "export function work(job) {{\n{new}  if (size(job) {test} LIMIT) {{\n    return false;\n  }}\n  return true;\n}}\n"
        )
    };
    let blank = "  if (job.title.isBlank()) {\n    return false;\n  }\n";
    let versions = [function("", ">"), function("", ">="), function(blank, ">")];
    let result =
        synced("typescript", "calc.ts", versions.each_ref().map(String::as_str), "`work` refuses a blank title.");
    assert_eq!(result, (true, function(blank, ">=")));
}

#[test]
fn what_the_model_adds_to_the_statement_above_a_fix_stays_there() {
    let body = |more: &str, fix: &str| format!("if job.ready:\n    send(job)\n{more}{fix}return job");
    let fix = "if job.lock:\n    release(job.lock)\n";
    for more in ["    audit(job)\n", "else:\n    audit(job)\n"] {
        merges_bodies([&body("", ""), &body("", fix), &body(more, "")], AUDIT, &body(more, fix));
    }

    let function = |options: &str, fix: &str| {
        format!("export function work(url) {{\n  const reply = get(url{options});\n{fix}  return reply.body;\n}}\n")
    };
    let (options, fix) = (", { audit }", "  if (!reply.ok) {\n    throw new Error(url);\n  }\n");
    let result =
        synced("typescript", "calc.ts", [&function("", ""), &function("", fix), &function(options, "")], AUDIT);
    assert_eq!(result, (true, function(options, fix)));
}

#[test]
fn a_new_arm_goes_beside_the_one_that_a_fix_added() {
    let function = |arms: &[&str]| {
        format!(
            "pub fn work(job: Job) {{\n    match job {{\n        Job::Old => say(\"old\"),\n{}    }}\n}}\n",
            arms.concat()
        )
    };
    let (zero, frozen) = ("        Job::Zero => say(\"zero\"),\n", "        Job::Frozen => say(\"frozen\"),\n");
    let versions = [function(&[]), function(&[zero]), function(&[frozen])];
    let result =
        synced("rust", "calc.rs", versions.each_ref().map(String::as_str), "`work` also handles `Job::Frozen`.");
    assert_eq!(result, (true, function(&[zero, frozen])));
}

#[test]
fn a_guard_is_not_lost_to_one_that_differs_in_a_single_word() {
    let looped = |guards: &[&str]| format!("for url in job:\n{}    send(url)", guards.concat());
    for (own, new, request) in [
        ("not url", "url in seen", "`work` skips what it has seen."),
        ("url.status == 404", "url.status == 403", "`work` skips a status of 403."),
    ] {
        let [own, new] = [own, new].map(|test| format!("    if {test}:\n        log(url)\n        continue\n"));
        merges_bodies([&looped(&[]), &looped(&[&own]), &looped(&[&new])], request, &looped(&[&own, &new]));
    }
}

#[test]
fn a_guard_keeps_its_own_exit_above_a_fix_with_the_same_one() {
    let body = |more: &str, fix: &str| {
        format!("for item in job:\n    if item.count == 0:\n{more}        continue\n{fix}    send(item)")
    };
    let (more, fix) = ("        audit(item)\n", "    if item.price is None:\n        continue\n");
    merges_bodies([&body("", ""), &body("", fix), &body(more, "")], AUDIT, &body(more, fix));
}

#[test]
fn a_fixed_condition_takes_the_models_addition() {
    for more in [" or len(job.errors) >= 10", " and job.customer.get('domestic', True)"] {
        let [first, fixed, answer, both] = [(">", ""), (">=", ""), (">", more), (">=", more)]
            .map(|(test, more)| format!("if size {test} limit{more}:\n    stop(job)"));
        merges_bodies([&first, &fixed, &answer], "`work` looks at errors and at domestic customers.", &both);
    }
    let tried = |kinds: &str, wait: &str| format!("try:\n    send(job)\nexcept {kinds}:\n    sleep({wait})");
    let (one, two) = ("ConnectionError", "(ConnectionError, TimeoutError)");
    let request = "`work` scales the wait after a connection error by the backoff.";
    merges_bodies(
        [&tried(one, "2"), &tried(two, "2"), &tried(one, "backoff * 2")],
        request,
        &tried(two, "backoff * 2"),
    );
}

#[test]
fn a_request_that_resembles_a_fix_and_names_other_code_is_generated() {
    let body = |tax: &str, total: &str| format!("tax = {tax}\ntotal = {total}\nreturn total");
    let (tax, rounded) = ("job.net * RATE", "round(job.net * RATE, 2)");
    let bodies = [body(tax, "job.net + tax"), body(rounded, "job.net + tax"), body(tax, "round(job.net + tax, 2)")];
    let both = body(rounded, "round(job.net + tax, 2)");
    merges_bodies(bodies.each_ref().map(String::as_str), "`work` rounds the total to 2 decimals.", &both);
}

#[test]
fn an_old_assignment_is_not_put_back_before_the_models_new_one() {
    let body = |value: &str| format!("send(job)\n{value}return place");
    let (fix, new) = ("place = env.get('HOME') or env.get('ROOT') or env.get('BASE')\n", "place = audited()\n");
    stops_on_bodies([&body(""), &body(fix), &body(new)], AUDIT);
}
