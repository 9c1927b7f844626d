//! What `sync` does so that the names in the user's code and in the model's mean the same things.

use crate::support::calc::CODE;
use crate::sync_fit::synced;
use crate::sync_statements::{merges, merges_bodies, prepared, work};

pub const AUDIT: &str = "`work` also audits.";
pub const COUNT: &str = "\n\ndef count(job):\n    return len(job)\n";
pub const ADD_COUNT: &str = "Add `count(job)`.";

#[track_caller]
pub fn is_refused(versions: [&str; 3], request: &str, reason: &str) {
    let project = prepared(versions, request);
    project.run("sync calc").exits(1).says(reason);
    assert_eq!(project.read(CODE), versions[1]);
}

#[test]
fn variables_keep_the_users_names_where_a_fix_is_put_back() {
    let first = "rows = load(job)\nsend(job.rows, rows=rows)\nreturn f'{rows}'";
    let fixed = first.replace("send(", "rows.sort()\nsend(");
    let answer = "records = load(job)\nsend(job.rows, rows=records)\naudit(records)\nreturn f'{records}'";
    let (plain, clamped) =
        ("amount = sum(job)\nreturn amount", "amount = sum(job)\namount = max(amount, 0)\nreturn amount");
    let rounded = clamped.replace("return amount", "return round(amount, 2)");
    merges_bodies([plain, clamped, "net = sum(job)\nreturn round(net, 2)"], "`work` rounds to two decimals.", &rounded);
    merges_bodies([first, &fixed, answer], AUDIT, &fixed.replace("return", "audit(rows)\nreturn"));
}

#[test]
fn a_new_statement_with_the_same_number_does_not_stand_for_a_fix() {
    let looped = |split: &str, more: &str| format!("for line in job:\n    key, text = line.split({split})\n{more}");
    let counted = "    job.count += 1\n";
    let versions = [looped("'='", ""), looped("'=', 1", ""), looped("'='", counted)];
    merges_bodies(versions.each_ref().map(String::as_str), "`work` counts.", &looped("'=', 1", counted));
}

#[test]
fn a_constructor_with_a_fix_gets_the_field_that_new_code_needs() {
    let class = |fields: &str, more: &str| {
        format!(
            "class Store:\n    def __init__(self):\n        self.notes = []\n{fields}\n    def put(self, note):\n        self.notes.append(note)\n{more}"
        )
    };
    let (lock, times, noted) =
        ("        self.lock = Lock()\n", "        self.times = []\n", "        self.times.append(now())\n");
    let request = "`Store.put` also notes when.";
    merges([&class("", ""), &class(lock, ""), &class(times, noted)], request, &class(&format!("{lock}{times}"), noted));
}

#[test]
fn a_renamed_function_takes_its_fix_along_to_its_callers() {
    let code = |name: &str, test: &str| {
        format!(
            "def {name}(amount):\n    if amount {test} 50:\n        return 0\n    return 5\n\n\ndef total(amount):\n    return amount + {name}(amount)\n"
        )
    };
    merges(
        [&code("fee", ">"), &code("fee", ">="), &code("postage", ">")],
        "Rename `fee` to `postage`.",
        &code("postage", ">="),
    );
}

#[test]
fn what_must_lead_a_file_stays_above_an_import_that_is_put_back() {
    let (first, fixed) = (work("return job.size"), format!("import math\n\n\n{}", work("return math.ceil(job.size)")));
    let future = "from __future__ import annotations\n";
    merges([&first, &fixed, &format!("{future}\n\n{first}{COUNT}")], ADD_COUNT, &format!("{future}{fixed}{COUNT}"));

    let (first, added) =
        ("export function work(job) {\n  send(job);\n}\n", "export const count = (job) => size(job);\n");
    let (fixed, import) = (format!("'use client';\n\n{first}"), "import { size } from './size';\n");
    let (is_synced, result) =
        synced("typescript", "calc.ts", [first, &fixed, &format!("{import}\n{first}{added}")], ADD_COUNT);
    assert!(is_synced && result.starts_with("'use client';\n") && result.contains(import), "{result}");
}

#[test]
fn one_name_is_not_used_for_a_module_and_for_its_member() {
    let first = work("return job");
    let fixed = format!("from datetime import datetime\n\n\n{}", work("job.time = datetime.now()\nreturn job"));
    let answer =
        format!("import datetime\n\n\n{first}{}", COUNT.replace("job)\n", "job) * datetime.date.today().day\n"));
    is_refused([&first, &fixed, &answer], ADD_COUNT, "bypasses datetime");
}

#[test]
fn two_parts_of_one_package_are_both_imported() {
    let fixed = format!("import urllib.parse\n\n\n{}", work("return urllib.parse.quote(job)"));
    let count = COUNT.replace("len(job)", "urllib.error.URLError(job)");
    let project = prepared(
        [&work("return job"), &fixed, &format!("import urllib.error\n\n\n{}{count}", work("return job"))],
        ADD_COUNT,
    );
    project.syncs("calc");
    assert!(project.read(CODE).starts_with("import urllib.parse\nimport urllib.error\n"), "{}", project.read(CODE));
}

#[test]
fn a_method_does_not_stand_for_the_module_of_its_name() {
    let class = |value: &str| format!("class Job:\n    def json(self):\n        return {value}\n");
    let fixed = format!("import json\n\n\n{}", class("json.dumps(self.rows)"));
    let first = format!("import json\n\n\n{}", class("str(self.rows)"));
    merges([&first, &fixed, &(class("str(self.rows)") + COUNT)], ADD_COUNT, &(fixed.clone() + COUNT));
}

#[test]
fn a_decorator_that_is_put_back_keeps_its_parameter() {
    let body = |name: &str, fix: &str, more: &str| {
        format!(
            "def outer({name}):\n{fix}    def inner():\n{more}        return {name}(job)\n    return inner\nreturn outer"
        )
    };
    let (fix, more) = ("    @wraps(action)\n", "        audit(job)\n");
    merges_bodies(
        [&body("action", "", ""), &body("action", fix, ""), &body("func", "", more)],
        AUDIT,
        &body("action", fix, more),
    );
}

#[test]
fn a_name_that_a_fix_corrected_is_put_back_in_every_role() {
    let body = |name: &str, more: &str| format!("{name} = list(job)\nsend(job, deep=True, {name}={name})\n{more}");
    merges_bodies(
        [&body("skip_keys", ""), &body("skip", ""), &body("skip_keys", "audit(job)")],
        AUDIT,
        &body("skip", "audit(job)"),
    );
}

#[test]
fn a_fix_follows_a_helper_that_is_renamed_as_asked() {
    let code =
        |name: &str, value: &str| format!("def {name}(text):\n    return text.strip().lower()\n\n\n{}", work(value));
    let fixed =
        |name: &str| code(name, &format!("if job.name and {name}(job.name) in BANNED:\n    return None\nreturn job"));
    let project =
        prepared([&code("clean", "return job"), &fixed("clean"), &fixed("tidy")], "Rename `clean` to `tidy`.");
    project.syncs("calc").omits("retired");
    assert_eq!(project.read(CODE), fixed("tidy"));
}

#[test]
fn a_helper_that_is_called_with_keywords_comes_back_with_its_call() {
    let first = work("send(job)");
    let fixed = format!("def _tidy(job, quiet):\n    job.clear()\n\n\n{}", work("send(job)\n_tidy(job, quiet=True)"));
    merges([&first, &fixed, &format!("{first}{COUNT}")], ADD_COUNT, &format!("{fixed}{COUNT}"));
}

#[test]
fn a_request_for_other_functions_brings_no_old_code_back() {
    let first = work(
        "formatted = job.text\nfor key in job.keys:\n    formatted = formatted.replace(key, job[key])\nsend(formatted)",
    );
    let fixed = work("formatted = substitute(job.text, job)\nsend(formatted)");
    let added = "\n\ndef format_key(key):\n    return str(key)\n";
    merges(
        [&first, &fixed, &format!("{first}{added}")],
        "Add `format_key(key)`, which formats the job's text.",
        &format!("{fixed}{added}"),
    );
}
