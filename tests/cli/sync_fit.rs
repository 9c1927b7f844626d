//! What `sync` keeps and what it takes must work together, and a fix that it puts back must have its effect.

use crate::support::Project;
use crate::support::calc::*;
use crate::sync_statements::{merges, prepared, stops, stops_on_bodies, work};

#[track_caller]
fn misfits(versions: [&str; 3], request: &str, name: &str) {
    let project = prepared(versions, request);
    project.run("sync calc").exits(1).says(&format!("bypasses {name}, which"));
    assert_eq!(project.read(CODE), versions[1]);
}

/// Syncs a unit in another language. Gives the exit code and the code afterwards.
pub fn synced(language: &str, file: &str, [first, fixed, answer]: [&str; 3], request: &str) -> (bool, String) {
    let (project, prompt) = (Project::repository(), format!("prompts/calc_{language}.prompt"));
    project.write(".pddrc", PDDRC).write(&prompt, "Write a calculator.\n").write(file, first).commit("Add");
    let project = project.with_stand_in();
    project.write(".pdd-hook.yaml", format!("run:\n  {language}: {{example: 'true', test: 'true'}}\n"));
    project.write(file, fixed).commit("Fix");
    project.append(&prompt, request).home().write("forgetful", answer);
    (project.run("sync calc").all().contains("1 of 1 unit synced"), project.read(file))
}

#[test]
fn a_fixed_constant_stays_in_use_when_the_model_renames_or_inlines_it() {
    let first = "_LIMIT = 10\n\n\ndef work(job):\n    return job.size > _LIMIT\n";
    let (fixed, new) = (first.replace("10", "50"), "\n\ndef double(x):\n    return 2 * x\n");
    for answer in [first.replace("_LIMIT", "_MOST_ITEMS"), work("return job.size > 10")] {
        merges([first, &fixed, &format!("{answer}{new}")], "Add `double(x)`.", &format!("{fixed}{new}"));
    }
    misfits([first, &fixed, &work("return job.weight > 10")], "`work` goes by the weight.", "_LIMIT");
}

#[test]
fn a_fix_is_not_put_back_onto_a_field_that_the_model_renamed() {
    let first = "class Store:\n    def __init__(self):\n        self.data = {}\n\n    def get(self, key):\n        return self.data[key]\n";
    let fixed =
        first.replace("        return", "        if key not in self.data:\n            return None\n        return");
    let answer = first.replace("self.data", "self._items") + "\n    def clear(self):\n        self._items = {}\n";
    misfits([first, &fixed, &answer], "`Store` has a `clear` method.", "data");

    let first = "pub struct Cart {\n    items: Vec<u32>,\n}\n\npub fn add(cart: &mut Cart, n: u32) {\n    cart.items.push(n);\n}\n";
    let fixed = first.replace("push(n)", "push(n.min(9))");
    let answer = first.replace("items", "lines") + "\npub fn one() -> u32 {\n    1\n}\n";
    assert_eq!(synced("rust", "src/calc.rs", [first, &fixed, &answer], "Add `one()`.\n"), (false, fixed));
}

#[test]
fn a_hand_written_caller_is_not_left_with_the_old_name_or_arguments() {
    let first = "def _clean(text):\n    return text.strip().lower()\n\n\ndef load(path):\n    rows = open(path)\n    return [_clean(row) for row in rows]\n";
    let fixed = format!("{first}\n\ndef load_all(paths):\n    return [load(_clean(path)) for path in paths]\n");
    misfits([first, &fixed, &first.replace("load", "read_rows")], "Rename `load` to `read_rows`.", "load");
    let answer =
        first.replace("(text)", "(text, mark)").replace("strip()", "strip(mark)").replace("(row)", "(row, ';')");
    misfits([first, &fixed, &answer], "`load` strips semicolons.", "_clean");
}

#[test]
fn a_new_caller_is_not_taken_without_the_signature_that_it_needs() {
    let first = "def total(prices):\n    return sum(prices)\n";
    let answer = "def total(prices, tax):\n    return sum(prices) * tax\n\n\ndef receipt(prices):\n    return str(total(prices, 1))\n";
    misfits([first, &format!("{first}# Net.\n"), answer], "Add `receipt(prices)`.", "total");
}

#[test]
fn a_group_of_constants_gets_the_fix_and_the_new_one() {
    let first = "package calc\n\nconst (\n\ttax = 2\n\tlimit = 10\n)\n\nfunc Label(s string) string {\n\treturn s\n}\n";
    let answer = first.replace("10\n", "10\n\twidth = 20\n").replace("return s", "return s[:width]");
    let [fixed, both] = [first, &answer].map(|code| code.replace("= 10", "= 50"));
    assert_eq!(synced("go", "src/calc.go", [first, &fixed, &answer], "`Label` cuts to 20 bytes.\n"), (true, both));
}

#[test]
fn a_public_function_stays_public_unless_a_request_says_otherwise() {
    let first = "export function one() {\n  return 1;\n}\n";
    let new = "\nexport function two() {\n  return 2;\n}\n";
    let (fixed, answer) = (format!("// Numbers.\n{first}"), first.replace("export ", "") + new);
    let result = |request| synced("typescript", "src/calc.ts", [first, &fixed, &answer], request);
    assert_eq!(result("Add `two()`.\n"), (true, format!("{fixed}{new}")));
    assert_eq!(result("Add `two()`, to be published.\n"), (true, format!("{fixed}{new}")));
    assert_eq!(result("Add `two()`. `one` is private.\n"), (true, format!("// Numbers.\n{answer}")));
}

#[test]
fn a_removed_call_does_not_come_back_inside_another_statement() {
    let first = "text = job.name.strip()\ntext = text.lower()\nreturn 'item ' + text";
    let fixed = "text = job.name.strip()\nreturn 'item ' + text";
    stops_on_bodies(
        [first, fixed, "text = job.name.strip().lower()\nreturn 'product ' + text"],
        "`work` says product.",
    );
}

#[test]
fn a_fix_is_not_put_back_where_nothing_reads_it() {
    let first = "amount = sum(job.prices)\nreturn amount";
    let fixed = "amount = sum(job.prices)\namount = max(amount, 0)\nreturn amount";
    let answer = "amount = sum(job.prices)\namount_due = amount * 1.2\nreturn round(amount_due, 2)";
    let project =
        prepared([first, fixed, answer].map(work).each_ref().map(String::as_str), "`work` adds tax and rounds.");
    project.run("sync calc");
    let code = project.read(CODE);
    let position = |text: &str| code.find(text).unwrap_or(code.len());
    assert!(position("max(amount, 0)") < position("amount * 1.2"), "{code}");
}

#[test]
fn an_answer_that_is_cut_off_in_a_name_is_not_taken() {
    let first = work("job.log.append(1)\nreturn len(job.log)");
    for end in ["job.log", "job.log.append(2)\nreturn le"] {
        let project = prepared([&first, &format!("{first}# Done.\n"), work(end).trim_end()], "`work` logs 2.");
        project.run("sync calc").exits(1).says("is cut off");
    }
}

#[test]
fn a_class_is_renamed_as_asked_and_its_fixes_go_along() {
    let first = "public class Account {\n    private long balance;\n\n    public void add(long amount) {\n        balance += amount;\n    }\n}\n";
    let fixed = first.replace("+= amount", "+= Math.abs(amount)");
    let [answer, both] = [first, &fixed].map(|code| code.replace("Account", "Wallet"));
    let result = synced("java", "src/calc.java", [first, &fixed, &answer], "Rename `Account` to `Wallet`.\n");
    assert_eq!(result, (true, both));

    let first = "class Job:\n    \"\"\"One job.\"\"\"\n\n    name: str\n\n    def is_urgent(self):\n        return self.rank > 2\n";
    let fixed = first.replace('>', ">=");
    merges([first, &fixed, &first.replace("Job", "Task")], "Rename `Job` to `Task`.", &fixed.replace("Job", "Task"));
}

#[test]
fn a_fix_is_not_given_up_with_a_function_that_a_request_replaces() {
    let (first, fixed) = (work("return KINDS[job]"), work("return KINDS[job.strip()]"));
    let successor =
        |lookup: &str| format!("class Kind:\n    def __init__(self, job):\n        self.kind = KINDS[{lookup}]\n");
    let request = "Replace `work` with a class `Kind`.";
    stops([&first, &fixed, &successor("job")], request);
    merges([&first, &fixed, &successor("job.strip()")], request, &successor("job.strip()"));
}

#[test]
fn a_function_is_removed_on_request_in_other_languages_too() {
    let (kept, gone) =
        ("def count(rows):\n    return len(rows)\n", "\n\ndef to_csv(rows):\n    return ','.join(rows)\n");
    let first = format!("{kept}{gone}");
    for request in ["Elimina `to_csv`.", "Entferne `to_csv`.", "删除 `to_csv`。"] {
        merges([&first, &format!("# Rows.\n\n{first}"), kept], request, &format!("# Rows.\n\n{kept}"));
    }
}

#[test]
fn a_hand_written_caller_is_not_left_without_await() {
    let first = work("return job.name");
    let fixed = format!("{first}\n\ndef report(job):\n    return 'job ' + work(job)\n");
    misfits([&first, &fixed, &format!("async {first}")], "`work` is async.", "work");
}

#[test]
fn a_request_about_the_delete_route_retires_no_fix_in_another() {
    let first = "router.get('/orders', (req, res) => {\n  res.json(all());\n});\n\nrouter.delete('/orders', (req, res) => {\n  clear();\n});\n";
    let fixed = first.replace("get('/orders', ", "get('/orders', auth, ");
    let [answer, both] = [first, &fixed].map(|code| code.replace("delete('/orders', ", "delete('/orders', auth, "));
    let result = synced("javascript", "src/calc.js", [first, &fixed, &answer], "DELETE /orders needs auth.\n");
    assert_eq!(result, (true, both));
}

#[test]
fn the_blank_lines_above_a_function_outlast_its_decorator() {
    let first = format!("import retry\n\n\n@retry.thrice\n{}", work("return retry.once(job)"));
    let answer = first.replace("@retry.thrice\n", "");
    merges([&first, &format!("{first}# End.\n"), &answer], "`work` runs only once.", &format!("{answer}# End.\n"));
}

#[test]
fn a_new_guard_goes_beside_a_fixed_one_also_in_braces() {
    let add =
        |guards: &str| format!("package calc\n\nfunc Work(t *Tally, word string) {{\n{guards}\tt.counts[word]++\n}}\n");
    let mine = "\tif t.counts == nil {\n\t\tt.counts = map[string]int{}\n\t}\n";
    let new = "\tif word == \"\" {\n\t\treturn\n\t}\n";
    let result = synced("go", "calc.go", [&add(""), &add(mine), &add(new)], "`Work` ignores an empty word.");
    assert_eq!(result, (true, add(&format!("{mine}{new}"))));
}
