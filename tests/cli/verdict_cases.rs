//! Each request and each symbol is judged by itself.

use crate::support::Project;
use crate::support::calc::*;

fn interface(signature: &str) -> String {
    let functions = format!(r#"[{{"name": "divide", "signature": "{signature}"}}]"#);
    format!("<pdd-interface>\n{{\"type\": \"module\", \"module\": {{\"functions\": {functions}}}}}\n</pdd-interface>\n")
}

#[test]
fn metadata_wrapping_markup_and_spelling_ask_nothing() {
    let edits = [
        ("Write", "<pdd-reason>Does arithmetic.</pdd-reason>\nWrite"),
        ("Write", "<pdd-dependency>other_python.prompt</pdd-dependency>\nWrite"),
        ("returns the sum", "returns\nthe sum"),
        ("add(a, b)", "**`add(a, b)`**"),
        ("calculator", "calcluator"),
    ];
    for (before, after) in edits {
        Project::calc().replace(PROMPT, before, after).commits_as("in_sync");
    }
}

#[test]
fn a_change_of_meaning_is_a_request_however_short() {
    for (before, after) in [("below 10", "below 11"), ("is ", "is not "), ("a < b", "a <= b"), ("odd", "old")] {
        let project = Project::repository();
        project.write_calc().append(PROMPT, "The result is odd and below 10 if a < b.\n").commit("Add");
        project.replace(PROMPT, before, after).commits_as("prompt_ahead");
    }
}

#[test]
fn a_new_include_tag_changes_the_context() {
    let project = Project::calc();
    project.write("docs/style.md", "Be brief.\n").commit("Style");
    project.append(PROMPT, "<include>docs/style.md</include>\n").commits_as("context_changed");
}

#[test]
fn a_line_that_describes_present_code_makes_no_conflict() {
    let project = Project::repository();
    project.write_calc().implement_validation().commit("Add");
    project.hotfix().commit("Fix");
    project.ask_for_validation().run("check").exits(0).omits("diverged");
}

#[test]
fn a_fix_that_a_branch_makes_and_drops_is_a_note() {
    let project = Project::calc();
    project.git("checkout -q -b work");
    project.hotfix().commit("Fix");
    project.drop_hotfix().ask_for_validation().implement_validation().commit("Regenerate");
    project.run("check --base main --fail-on drift").exits(0).says("co_edited").says("divide");
}

#[test]
fn a_fix_beside_a_met_request_is_named() {
    let project = Project::calc();
    let unit = project.ask_for_validation().implement_validation().hotfix().commits_as("code_ahead");
    assert!(unit["reason"].as_str().unwrap().starts_with("divide in src/calc.py"), "{unit}");
}

#[test]
fn a_reason_names_the_commit_that_made_the_edit() {
    let project = Project::calc();
    project.hotfix().commit("Survive zero");
    project.append(CODE, "# A remark.\n").commit("Remark");
    project.ask_for_validation().run("check").exits(1).says("Survive zero").omits("Remark");
}

#[test]
fn a_line_under_an_item_concerns_its_function_in_any_script() {
    for line in ["Drop the fraction.", "Отбросьте дробную часть.", "小数点以下は切り捨てます。"]
    {
        for (edited, status) in [(["a / b", "a // b"], "co_edited"), (["a + b", "b + a"], "diverged")] {
            let project = Project::repository();
            project.write_calc().write(PROMPT, "- add(a, b)\n- divide(a, b)\n").commit("Add");
            project.append(PROMPT, &format!("  {line}\n")).replace(CODE, edited[0], edited[1]).commits_as(status);
        }
    }
}

#[test]
fn a_declared_parameter_that_a_co_edit_omits_is_an_open_request() {
    let project = Project::repository();
    project.write_calc().write(PROMPT, interface("(a, b)") + PROMPT_TEXT).commit("Add");
    project.write(PROMPT, interface("(a, b, places=2)") + PROMPT_TEXT).ask_for_validation().implement_validation();
    let unit = project.commits_as("prompt_ahead");
    assert!(unit["reason"].as_str().unwrap().contains("places"), "{unit}");
    project.replace(CODE, "divide(a, b)", "divide(a, b, places=2)").run("check --fail-on drift").exits(0);
}

#[test]
fn only_the_selected_part_of_an_include_is_context() {
    let project = Project::repository();
    project.write("lib/tax.py", "def rate():\n    return 1\n\n\ndef name():\n    return 'a'\n");
    project.write_calc().append(PROMPT, "<include select=\"def:rate\">lib/tax.py</include>\n").commit("Add");
    assert_eq!(project.replace("lib/tax.py", "'a'", "'b'").status("--all"), "in_sync");
    assert_eq!(project.replace("lib/tax.py", "1", "2").status("--all"), "context_changed");
}

#[test]
fn a_new_unit_may_include_the_example_of_another_new_one() {
    let project = Project::calc();
    project.write("prompts/bank_python.prompt", "Write a bank.\n");
    project.write("prompts/loan_python.prompt", "<include>examples/bank_example.py</include>\nWrite loans.\n");
    project.commits_as("new new");
}

#[test]
fn an_include_that_has_long_been_missing_hides_no_fix() {
    let project = Project::repository();
    project.write_calc().append(PROMPT, "<include>gone.md</include>\n").commit("Add");
    assert_eq!(project.hotfix().commits_as("code_ahead")["origin"], "introduced");
    project.run("check --base HEAD~1").exits(0).says("warning").says("gone.md");
}

#[test]
fn a_second_prompt_for_one_file_names_the_first() {
    let project = Project::calc();
    project.write(".pdd-hook.yaml", "mappings: {prompts/power_python.prompt: {code: src/calc.py}}\n");
    project.write("prompts/power_python.prompt", "power(a, b) raises a to b.\n");
    project.run("check").says("prompt_ahead prompts/power_python.prompt").says(PROMPT);
}

#[test]
fn check_all_opens_with_counts_and_keeps_the_rest_behind_a_flag() {
    let project = Project::calc();
    for number in 0..60 {
        project.write(&format!("prompts/part{number}_go.prompt"), "Write.\n");
    }
    project.hotfix().ask_for_validation().commit("Many");
    let short = project.run("check --all").says("diverged").says("--verbose").stdout;
    assert!(short.starts_with("pdd-hook: 1 conflict, 60 drifted") && short.lines().count() < 60, "{short}");
    let long = project.run("check --all --verbose").stdout;
    assert!((0..60).all(|number| long.contains(&format!("part{number}_go"))), "{long}");
}

const LONG_PROSE: &str = "\nThe callers of this module pass along whatever their own users typed, and so every function \
    should be ready for odd input and should raise TypeError unless the arguments are numeric.\n";

#[test]
fn reverting_a_commit_that_edited_both_files_loses_nothing() {
    let project = Project::calc();
    project.ask_for_validation().implement_validation().hotfix().commit("Validate, and survive zero");
    project.git("revert --no-commit HEAD");
    project.run("check --staged --fail-on drift").exits(0);
    project.git("revert --continue --no-edit");
    project.run("check --base HEAD~1 --fail-on drift").exits(0);
}

#[test]
fn putting_a_wiped_out_fix_back_in_a_co_edit_wipes_nothing_out() {
    let project = Project::calc();
    project.hotfix().commit("Fix\n\nPDD-Sync: calc");
    project.ask_for_validation().implement_validation().drop_hotfix().commits_as("overwritten");
    project.append(PROMPT, "\nnegate(a) returns the negation.\n").append(CODE, "\n\ndef negate(a):\n    return -a\n");
    project.hotfix().run("check").exits(0);
}

#[test]
fn a_fix_stays_protected_when_the_condition_above_it_changes() {
    let project = Project::repository();
    project.write_calc().replace(CODE, "    return a / b", "    if b:\n        return a / b").commit("Add");
    project.replace(CODE, "a / b", "a // b").commit("Round down");
    project.replace(CODE, "if b:", "if b != 0:").commit("Be plain");
    project.ask_for_validation().implement_validation().replace(CODE, "a // b", "a / b").commits_as("overwritten");
}

#[test]
fn an_edit_beside_long_prose_makes_drift_but_no_conflict() {
    let project = Project::calc();
    project.ask_for_validation().append(PROMPT, LONG_PROSE).implement_validation().hotfix().commits_as("code_ahead");
    project.append(PROMPT, "\nnegate(a) returns the negation.\n").run("check").exits(0).says("code_ahead");
}

#[test]
fn an_item_that_introduces_present_code_makes_no_conflict() {
    for (name, status) in [("max_digits", "code_ahead"), ("min_digits", "diverged")] {
        let project = Project::repository();
        project.write_calc().append(CODE, "\n\nmax_digits = 9\n").commit("Add");
        project.hotfix().commit("Fix");
        project
            .append(PROMPT, &format!("\n- max_digits: the width of the display. It follows `{name}` in old_models.\n"));
        project.replace(PROMPT, "- max_digits", &format!("- {name}"));
        assert_eq!(project.status("--all"), status);
    }
}

#[test]
fn a_declaration_that_may_misname_a_parameter_makes_no_conflict() {
    for (signature, status) in [("(a, divisor)", "code_ahead"), ("(a, b, places)", "diverged")] {
        let project = Project::calc();
        project.replace(CODE, "a + b", "b + a").commit("Fix");
        project.write(PROMPT, interface(signature) + PROMPT_TEXT);
        assert_eq!(project.status("--all"), status);
    }
}

#[test]
fn a_fingerprint_matches_through_the_includes_that_it_lists() {
    let project = Project::calc();
    project.write("notes/style.md", "Be brief.\n").append(PROMPT, "<include optional>../../notes/style.md</include>\n");
    project.hotfix().append(PROMPT, "\nnegate(a) returns the negation.\n").stamp("generate");
    let mut fingerprint: serde_json::Value = serde_json::from_str(&project.read(FINGERPRINT)).unwrap();
    fingerprint["prompt_hash"] = crate::support::sha256(project.read(PROMPT) + "Be brief.\n").into();
    fingerprint["include_deps"]["notes/style.md"] = crate::support::sha256("Be brief.\n").into();
    project.write(FINGERPRINT, fingerprint.to_string()).commit("Generate");
    assert_eq!(project.unit("--all")["sync_point"]["commit"], project.id("HEAD"));
    project.run("check --all").omits("negate").omits("prompt_ahead");
}

const CART_PROMPT: &str = "# Cart\n\n- `total` adds up the prices.\n- `names` gives the customers.\n";
const CART: &str = "class Cart:\n    def total(self):\n        amount = 0\n        for price in self.prices:\n            \
    amount += price\n        return amount\n\n    def names(self):\n        return list(self.people)\n";
const GUARD: &str = "            if price < 0:\n                continue\n";

impl Project {
    fn cart() -> Self {
        let project = Self::repository();
        project.write_calc().write(PROMPT, CART_PROMPT).write(CODE, CART).commit("Add");
        project
    }

    fn guard_total(&self) -> &Self {
        self.replace(CODE, "            amount +=", &format!("{GUARD}            amount +="))
    }

    fn say_of_total(&self, line: &str) -> &Self {
        self.replace(PROMPT, "- `names`", &format!("  - {line}\n- `names`"))
    }

    fn sort_names(&self) -> &Self {
        self.append(PROMPT, "  - Alphabetically.\n").replace(CODE, "list(", "sorted(")
    }
}

#[test]
fn a_line_under_one_method_does_not_concern_the_rest_of_its_class() {
    Project::cart().sort_names().commits_as("co_edited");
    Project::cart().sort_names().guard_total().commits_as("code_ahead");
}

#[test]
fn a_word_that_the_function_still_has_retires_no_fix() {
    let edits: [&dyn Fn(&Project) -> &Project; 2] =
        [&|project| project.replace(PROMPT, "the prices", "the cost").sort_names(), &|project| {
            project.say_of_total("Drop duplicate prices.").replace(CODE, "self.prices", "set(self.prices)")
        }];
    for edit in edits {
        let project = Project::cart();
        project.guard_total().commit("Fix");
        edit(&project).replace(CODE, GUARD, "").commits_as("overwritten");
    }
}

#[test]
fn a_request_that_denies_a_fix_retires_it() {
    for line in ["Do not skip negative prices.", "No longer skip negative prices."] {
        let project = Project::cart();
        project.guard_total().commit("Fix");
        project.say_of_total(line).replace(CODE, GUARD, "").run("check").exits(0);
    }
}

#[test]
fn a_line_that_may_describe_the_fix_or_quotes_the_code_makes_no_conflict() {
    for (line, exit_code) in [("Skip negative prices.", 0), ("An empty cart gives 0.", 0), ("Round to 2 decimals.", 1)]
    {
        let project = Project::cart();
        project.guard_total().commit("Fix");
        project.say_of_total(line).run("check").exits(exit_code);
    }
}

#[test]
fn declaring_a_function_records_no_fix_to_its_body() {
    let project = Project::calc();
    project.hotfix().commit("Fix");
    project.write(PROMPT, interface("(a, b: float = 0)") + PROMPT_TEXT);
    assert_eq!(project.status("--all"), "code_ahead");
}

#[test]
fn small_slips_and_the_line_before_an_include_ask_nothing() {
    for (before, after) in [("smal ", "small "), ("givs", "gives"), ("on-line", "online"), ("the the", "the")] {
        let project = Project::repository();
        project.write_calc().append(PROMPT, "It givs the the smal on-line sum.\n").commit("Add");
        project.replace(PROMPT, before, after).commits_as("in_sync");
    }
    let project = Project::calc();
    project
        .write("style.md", "Be brief.\n")
        .append(PROMPT, "\n% Here is the style guide:\n<include>style.md</include>\n");
    project.commits_as("context_changed");
}

#[test]
fn a_line_that_moves_to_another_function_is_a_request() {
    let project = Project::cart();
    project.say_of_total("Return None for empty input.").commit("Ask\n\nPDD-Sync: calc");
    project.write(PROMPT, format!("{CART_PROMPT}  - Return None for empty input.\n")).commits_as("prompt_ahead");
}

#[test]
fn a_request_about_every_function_concerns_each() {
    let project = Project::calc();
    project
        .append(PROMPT, "\nUse type hints on all functions.\n")
        .write(CODE, CODE_TEXT.replace("(a, b)", "(a: int, b: int)"));
    project.commits_as("co_edited");
}

fn with_prompt(prompt: &str, code: &str) -> Project {
    let project = Project::repository();
    project.write_calc().write(PROMPT, prompt).write(CODE, code).commit("Add");
    project
}

const NAMES: &str = "def count(rows):\n    return len(rows)\n\n\ndef user_names(rows):\n    return list(rows)\n";

#[test]
fn a_request_has_its_place_however_the_prompt_names_the_function() {
    let plain = NAMES.replace("user_names", "names");
    for (lead, code) in [
        ("- The function names gives them.\n  ", &*plain),
        ("- names는 이름을 반환한다.\n  - ", &plain),
        ("<function name=\"names\">\n", &plain),
        ("**names**\n\n", &plain),
        ("## User names\n", NAMES),
    ] {
        let project = with_prompt(&format!("Write a module.\n\n{lead}Gives all.\n"), code);
        project.replace(PROMPT, "Gives all.", "Gives all. From A to Z.").replace(CODE, "list(", "sorted(");
        project.commits_as("co_edited");
    }
}

#[test]
fn a_bullet_that_comes_under_the_opposite_title_is_a_request() {
    let prompt = "## Do\n- Cache results.\n- Log.\n\n## Avoid\n- Globals.\n";
    with_prompt(prompt, NAMES).replace(PROMPT, "## Do", "## Do not").commits_as("prompt_ahead");
    with_prompt(prompt, NAMES).replace(PROMPT, "- Log.\n", "").append(PROMPT, "- Log.\n").commits_as("prompt_ahead");
    with_prompt(prompt, NAMES).replace(PROMPT, "## Avoid", "## Never use").commits_as("in_sync");
    with_prompt("Do not log.\n", NAMES).replace(PROMPT, "Do not", "Don't").commits_as("in_sync");
}

#[test]
fn an_order_that_leads_up_to_an_include_is_a_request() {
    let project = Project::calc();
    project.write("docs/tax.md", "A fifth.\n").commit("Rules");
    project.append(PROMPT, "\nAdd `tax(amount)` by these rules:\n<include>docs/tax.md</include>\n");
    project.commits_as("prompt_ahead");
}

#[test]
fn a_new_number_is_not_met_by_another_change_to_its_function() {
    for (before, after) in [(">", ">="), ("15", "16")] {
        let project = with_prompt("`fee` is 15 for heavy ones.\n", "def fee(kg):\n    return 15 if kg > 20 else 5\n");
        project.replace(PROMPT, "15", "18").replace(CODE, before, after).commits_as("diverged");
    }
}

#[test]
fn a_new_function_does_not_excuse_a_fix_to_one_that_it_mentions() {
    let project = with_prompt("- `count(rows)` counts.\n", NAMES);
    project.append(PROMPT, "- `half(rows)` is half of `count`.\n").replace(CODE, "len(rows)", "len(set(rows))");
    project.append(CODE, "\n\ndef half(rows):\n    return count(rows) / 2\n").commits_as("code_ahead");
}

#[test]
fn a_sentence_that_forbids_a_fix_does_not_record_it() {
    let project = with_prompt("- `user_names(rows)` lists them.\n", NAMES);
    project.replace(CODE, "list(rows)", "[row.strip() for row in rows]").commit("Fix");
    project.replace(PROMPT, "them.", "them. Do not strip the rows.").commits_as("diverged");
}

#[test]
fn a_request_for_a_statement_does_not_excuse_wiping_out_the_fix_in_it() {
    let project = with_prompt("- `wait(n)` is 100 for each try.\n", "def wait(n):\n    return 100 * n\n");
    project.replace(CODE, "100 * n", "min(100 * n, 5000)").commit("Fix");
    project.replace(PROMPT, "100", "200").replace(CODE, "min(100 * n, 5000)", "200 * n").commits_as("overwritten");
}

#[test]
fn a_request_about_a_class_is_met_by_the_same_change_to_its_methods() {
    let code = "class Store:\n    def get(self):\n        return self.a\n\n    def pop(self):\n        return self.b\n";
    let project = with_prompt("Write the class Store.\n", code);
    project.append(PROMPT, "\nThe store is safe for concurrent use.\n");
    project.write(CODE, code.replace("    def ", "    @locked\n    def ")).commits_as("co_edited");
}

#[test]
fn the_change_that_makes_an_interface_unreadable_is_told() {
    let project = Project::calc();
    project.write(PROMPT, interface("(a, b)").replace("}]", "},]") + PROMPT_TEXT);
    project.run("check").exits(0).says("calc_python.prompt:2: <pdd-interface> is not valid JSON");
    project.commit("Declare");
    project.ask_for_validation().run("check").omits("JSON");
}
