//! A prompt seldom uses the names of the code. What it still speaks of stays, and what a request ends goes.

use crate::support::Project;
use crate::support::calc::*;
use crate::sync_fit::synced;
use crate::sync_names::{COUNT, is_refused};
use crate::sync_offers::after_rewording;
use crate::sync_statements::{merges, merges_bodies, stops_on_bodies, work};

#[test]
fn generated_code_that_the_prompt_describes_is_not_forgotten() {
    let old = "`work` rounds the size to 2 places, and skips hidden jobs.\n";
    let (skip, rounded) = ("if job.hidden:\n    return None\n", "size = round(job.size, 2)\nreturn size");
    let first = work(&format!("{skip}{rounded}"));
    for forgetful in [work(&format!("{skip}size = job.size\nreturn size")), work(rounded)] {
        let result = after_rewording([old, &format!("{old}Add `count(job)`.\n")], [&first, &(forgetful + COUNT)]);
        assert_eq!(result, format!("{first}{COUNT}"));
    }
    let audited = [old, &format!("{old}`work` also calls `audit`.\n")];
    let with_audit = |code: &str| code.replace("    return size", "    audit(job)\n    return size");
    assert_eq!(after_rewording(audited, [&first, &with_audit(&work(rounded))]), with_audit(&first));
    let shown = [old, "`work` rounds the size to 2 places.\n"];
    assert_eq!(after_rewording(shown, [&first, &work(rounded)]), work(rounded));
}

#[test]
fn a_fix_to_a_new_function_outlives_a_squash() {
    let project = Project::calc().with_stand_in();
    let rounding = "\n\ndef half(a):\n    return round(a / 2, 3)\n";
    project
        .append(PROMPT, "\nhalf(a) returns half of a. half rounds to 3 places.\n")
        .append(CODE, rounding)
        .commit("Squash");
    project.append(PROMPT, "\nAdd `count(job)`.\n");
    project.home().write("forgetful", format!("{CODE_TEXT}\n\ndef half(a):\n    return a / 2\n{COUNT}"));
    project.syncs("calc").says("kept as you had it: half");
    assert_eq!(project.read(CODE), format!("{CODE_TEXT}{rounding}{COUNT}"));
}

#[test]
fn a_function_that_the_prompt_never_named_goes_with_its_sentence() {
    let timing = "\n\ndef wrap(reply):\n    reply.headers['X-Elapsed'] = now()\n";
    let (kept, first) = (work("return job"), work("return job") + timing);
    let prompts = ["`work` does the job.\n\nEach reply has an X-Elapsed header.\n", "`work` does the job.\n"];
    assert_eq!(after_rewording(prompts, [&first, &kept]), kept);
}

#[test]
fn a_getter_goes_with_its_field() {
    let code = |names: &[&str]| {
        let member = |name: &&str| {
            format!("    private String {};\n    public String get{name}() {{ return {0}; }}\n", name.to_lowercase())
        };
        format!("public class Calc {{\n{}}}\n", names.iter().map(member).collect::<String>())
    };
    let (first, answer) = (code(&["Isbn", "Branch"]), code(&["Isbn"]));
    let own = format!("{first}// Done.\n");
    let result = synced("java", "src/calc.java", [&first, &own, &answer], "Do not store the branch.\n");
    assert_eq!(result, (true, format!("{answer}// Done.\n")));
}

#[test]
fn a_class_takes_its_fixed_members_along_to_its_new_name() {
    let class = |name: &str, rooms: u32| format!("class {name}:\n    rooms: int = {rooms}\n    guest: str = ''\n");
    let renamed = class("Reservation", 2);
    merges([&class("Booking", 1), &class("Booking", 2), &renamed], "Booking is now called Reservation.", &renamed);
}

#[test]
fn a_request_about_all_functions_or_about_the_value_may_change_parameters() {
    let function = |parameters: &str| format!("def work({parameters}):\n    return Job({parameters})\n");
    let (first, own) = (function("user, ip"), format!("# Mine.\n{}", function("user, ip")));
    for (parameters, request) in
        [("ctx, user, ip", "Every function takes a context first."), ("user", "Do not store the IP.")]
    {
        merges([&first, &own, &function(parameters)], request, &format!("# Mine.\n{}", function(parameters)));
    }
}

#[test]
fn a_guard_goes_with_the_statement_that_a_request_ends() {
    let bodies = ["email(job)\nsms(job)", "email(job)\nif job.phone:\n    sms(job)", "email(job)"];
    merges_bodies(bodies, "Nobody is told by SMS anymore.", bodies[2]);
}

#[test]
fn a_request_may_name_the_error_that_replaces_a_fixed_result() {
    let guarded = |exit: &str| format!("if not job.rows:\n    {exit}\nreturn job.rows.pop()");
    let (fixed, answer) = (guarded("return None"), guarded("raise QueueEmpty()"));
    merges_bodies(["return job.rows.pop()", &fixed, &answer], "An idle one raises QueueEmpty.", &answer);
}

#[test]
fn a_corrected_value_counts_as_kept_in_another_syntax() {
    let table = |seats: u32| format!("CODES = {{\n    'team': {{'price': 49, 'seats': {seats}}},\n}}\n");
    let answer = "CODES = {\n    'team': Plan(price=49, seats=25),\n}\n";
    merges([&table(20), &table(25), answer], "Each of `CODES` is a `Plan`.", answer);
}

#[test]
fn a_method_that_a_fix_calls_is_not_moved_to_another_member() {
    let bodies = ["return job.title", "return job.title.lower()", "return job.due"];
    stops_on_bodies(bodies, "`work` gives the due date.");
}

#[test]
fn a_sentence_about_one_function_removes_nothing_that_the_prompt_still_names() {
    let parse = |guard: &str| format!("def parse(text):\n    rows = split(text)\n{guard}    return rows\n");
    let (first, asked) = (parse(""), parse("    rows = [row for row in rows if row.name]\n"));
    let others = [
        (
            "keys(config) lists them.",
            "def keys(config):\n    return list(config)\n",
            "parse no longer keeps empty keys.",
        ),
        (
            "purge(store) clears it.",
            "def purge(store):\n    store.clear()\n",
            "parse drops rows at once instead of waiting for purge.",
        ),
        (
            "POST /loan lends a row.",
            "@app.post('/loan')\ndef loan_row(row):\n    lend(row)\n",
            "GET /rows no longer lists rows on loan.",
        ),
        ("Row has a shelf.", "class Row:\n    shelf: str\n", "parse never resets the shelf of a row."),
    ];
    for (sentence, other, request) in others {
        let old = format!("parse(text) reads rows.\n\n{sentence}\n");
        let answer =
            if other.starts_with("class") { format!("{asked}\n\nclass Row:\n    pass\n") } else { asked.clone() };
        let result = after_rewording([&old, &format!("{old}\n{request}\n")], [&format!("{first}\n\n{other}"), &answer]);
        assert!(result.starts_with(&asked) && other.lines().all(|line| result.contains(line)), "{result}");
    }
}

#[test]
fn a_parameter_goes_only_if_a_request_plainly_says_so() {
    let (old, first) =
        ("pay(hours, bonus=0) gives the wage.\n", "def pay(hours, bonus=0):\n    return hours * 9 + bonus\n");
    let answer = "def pay(hours):\n    return hours * 9 if hours else 0\n";
    assert_eq!(after_rewording([old, &format!("{old}\npay no longer takes a bonus.\n")], [first, answer]), answer);

    let project = Project::repository();
    project.write_calc().write(PROMPT, old).write(CODE, first).commit("Add");
    let project = project.with_stand_in();
    project.append(PROMPT, "\nIn pay, the bonus is not paid when hours is 0.\n").home().write("forgetful", answer);
    project.run("sync calc").exits(1).says("parameters of pay");
    assert_eq!(project.read(CODE), first);
}

#[test]
fn a_word_such_as_not_elsewhere_in_a_list_of_fields_ends_none_of_them() {
    let class = |fields: &[&str]| {
        format!("class Line:\n{}", String::from_iter(fields.iter().map(|name| format!("    {name}: str\n"))))
    };
    let prompts = ["`Line` has sku and memo.\n", "`Line` has sku, memo and a weight that is not used yet.\n"];
    let result = after_rewording(prompts, [&class(&["sku", "memo"]), &class(&["sku", "weight"])]);
    assert_eq!(result, class(&["sku", "memo", "weight"]));
}

#[test]
fn a_denial_with_the_words_of_a_fix_is_generated_for() {
    let (fixed, answer) =
        ("return get(job, timeout=10)", "try:\n    return get(job, timeout=10)\nexcept Timeout:\n    return None");
    merges_bodies(["return get(job)", fixed, answer], "work does not raise on a timeout.", answer);
}

#[test]
fn a_call_that_is_denied_for_one_case_stays_for_the_others() {
    let guard = "if job.id < 1:\n    raise ValueError(job)\n";
    let bodies = ["db.save(job)", "db.save(job)\ndb.commit()", &format!("{guard}db.save(job)")];
    let request = "work does not commit anything for an id below 1; it raises ValueError.";
    merges_bodies(bodies, request, &format!("{guard}{}", bodies[1]));
}

#[test]
fn a_result_type_changes_if_a_sentence_says_so_in_passing() {
    let first = "def parse(text) -> Config:\n    return Config(text)\n";
    let answer =
        "def parse(text) -> tuple:\n    return Config(text), []\n\n\ndef report(problems):\n    print(problems)\n";
    let (old, request) = ("Reads settings.\n", "Add `report(problems)`, for what parse returns beside them.\n");
    assert_eq!(after_rewording([old, &format!("{old}\n{request}")], [first, answer]), answer);
}

#[test]
fn a_fixed_value_may_become_a_setting_with_the_default_that_a_request_gives() {
    let class = |parameter: &str, field: &str, argument: &str| {
        format!(
            "class Client:\n    def __init__(self{parameter}):\n        self.url = URL\n{field}\n    def send(self):\n        return get(self.url{argument})\n"
        )
    };
    let answer = class(", timeout=30", "        self.timeout = timeout\n", ", timeout=self.timeout");
    let request = "The timeout is configurable, 30 seconds by default.";
    merges([&class("", "", ""), &class("", "", ", timeout=10"), &answer], request, &answer);
}

/// Syncs after a committed fix and a rewording of the prompt. Gives what `sync` said, and the code afterwards.
fn fixed_and_reworded([old, new]: [&str; 2], [first, fixed, answer]: [&str; 3]) -> (String, String) {
    let project = Project::repository();
    project.write_calc().write(PROMPT, old).write(CODE, first).commit("Add");
    let project = project.with_stand_in();
    project.write(CODE, fixed).commit("Fix");
    project.write(PROMPT, new).home().write("forgetful", answer);
    (project.run("sync calc").all(), project.read(CODE))
}

#[test]
fn a_new_name_at_the_start_of_a_sentence_retires_no_fix() {
    let class =
        |name: &str, lock: &str| format!("class Cache:\n    def {name}(self):\n{lock}        return len(self.items)\n");
    let lock = "        self.lock.acquire(self.owner)\n        self.audit.note(self.owner)\n";
    let prompts = ["length gives the number of entries.\n", "size gives the number of entries.\n"];
    let (said, code) = fixed_and_reworded(prompts, [&class("length", ""), &class("length", lock), &class("size", "")]);
    assert!(code.contains(lock) && !said.contains("retired"), "{said}{code}");
}

#[test]
fn a_fix_goes_with_the_route_whose_sentence_is_turned_round() {
    let kept = work("return job");
    let code = |removal: &str| format!("{kept}\n\n@app.delete('/notes')\ndef delete_note(key):\n    {removal}\n");
    let prompts =
        ["`work` does it.\n\nDELETE /notes deletes a note.\n", "`work` does it.\n\nNotes can no longer be deleted.\n"];
    let (said, code) = fixed_and_reworded(prompts, [&code("del NOTES[key]"), &code("NOTES.pop(key, None)"), &kept]);
    assert!(code == kept && said.contains("retired"), "{said}{code}");
}

#[test]
fn a_new_function_needs_the_parameters_that_its_request_lists() {
    let (first, request) = (work("return job"), "logout(db, email) ends the session.");
    let (own, answer) = (format!("# Mine.\n{first}"), |parameters: &str| {
        format!("{first}\n\ndef logout({parameters}):\n    db.end()\n")
    });
    is_refused([&first, &own, &answer("db")], request, "the parameter email of logout");
    merges([&first, &own, &answer("db, address")], request, &format!("# Mine.\n{}", answer("db, address")));
}
