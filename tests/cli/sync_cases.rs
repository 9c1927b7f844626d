//! What `sync` does with each kind of mistake in a model's answer, and with what happens around it.

use std::os::unix::fs::PermissionsExt;

use crate::support::calc::*;
use crate::support::{Project, Run};

const NEGATE: &str = "\n\ndef negate(a):\n    return -a\n";

impl Project {
    fn answers(&self, code: &str) -> &Self {
        self.home().write("forgetful", code);
        self
    }

    fn ask_for_negate(&self) -> &Self {
        self.append(PROMPT, "\nnegate(a) returns the negation.\n")
    }
}

fn calc() -> Project {
    Project::calc().with_stand_in()
}

/// A unit whose first version is this code.
fn starting_with(code: impl AsRef<[u8]>) -> Project {
    let project = Project::repository();
    project.write_calc().write(CODE, code);
    project.with_stand_in()
}

#[test]
fn a_function_with_a_dropped_fix_stays_although_the_model_rewrote_it() {
    let project = calc();
    project.hotfix().commit("Fix");
    let own = project.read(CODE);
    let rewritten = CODE_TEXT.replace("return a / b", "quotient = a / b\n    return quotient");
    project
        .ask_for_negate()
        .answers(&(rewritten + NEGATE))
        .syncs("calc")
        .says("put back 1 hand edit")
        .says("taken from the model: negate");
    assert_eq!(project.read(CODE), own + NEGATE);
}

#[test]
fn a_fix_is_merged_into_a_function_that_a_request_changes() {
    let project = calc();
    project.hotfix().commit("Fix");
    project.replace(PROMPT, "the quotient.", "the quotient, as an int.");
    project.answers("def add(a,b):\n  return a+b\ndef divide(a,b):\n  return int(a/b)\n").syncs("calc");
    assert_eq!(project.read(CODE), CODE_TEXT.replace("    return a / b", &format!("{HOTFIX}    return int(a/b)")));
}

#[test]
fn a_fix_comes_back_with_the_import_and_the_helper_that_it_needs() {
    let project = calc();
    let fixed = CODE_TEXT.replace("    return a / b", "    if b == 0:\n        return _limit(a)\n    return a / b");
    project.write(CODE, format!("import math\n\n\ndef _limit(a):\n    return math.copysign(math.inf, a)\n\n\n{fixed}"));
    project.commit("Fix");
    project.ask_for_negate().answers(&format!("{CODE_TEXT}{NEGATE}")).syncs("calc");
    let program = "-B -c 'import calc; print(calc.divide(calc.negate(1), 0))'";
    assert_eq!(Run::of(project.at("src").command("python3", program)).exits(0).stdout, "-inf\n");
}

#[test]
fn an_import_that_was_tidied_away_comes_back_when_the_answer_needs_it() {
    let project = starting_with(format!("import math\n\n\n{CODE_TEXT}"));
    project.write(CODE, CODE_TEXT).commit("Tidy");
    let answer = format!("import math\n\n\n{CODE_TEXT}{}", NEGATE.replace("-a", "math.copysign(a, -1)"));
    project.ask_for_negate().answers(&answer).syncs("calc");
    assert_eq!(project.read(CODE), answer);
}

#[test]
fn a_request_may_change_or_remove_what_a_co_edit_added() {
    let project = calc();
    project.ask_for_validation().implement_validation().commit("Validate");
    let changed = project.read(CODE).replace("TypeError", "ValueError");
    project.replace(PROMPT, "TypeError", "ValueError").answers(&changed).syncs("calc");
    assert_eq!(project.read(CODE), changed);
    project.write(PROMPT, PROMPT_TEXT).answers(CODE_TEXT).syncs("calc");
    assert_eq!(project.read(CODE), CODE_TEXT);
}

#[test]
fn a_request_can_retire_a_fix_and_sync_says_so() {
    let project = calc();
    project.hotfix().commit("Fix");
    project.replace(PROMPT, "the quotient.\n", "the quotient.\nIt no longer returns inf for zero.\n");
    project.answers(CODE_TEXT).syncs("calc").says("retired 1 hand edit, as asked: divide");
    assert_eq!(project.read(CODE), CODE_TEXT);
}

#[test]
fn comments_and_docstrings_outlive_an_answer_that_has_none() {
    let documented = "# Sums.\ndef add(a, b):\n    \"\"\"The sum.\"\"\"\n    return a + b  # exact\n\n\n\
                      def divide(a, b):\n    '''The quotient.'''\n    # True division.\n    return a / b\n";
    let project = starting_with(documented);
    let answer = CODE_TEXT.replace("    return a + b", &format!("{VALIDATION}    return a + b"));
    project.ask_for_validation().answers(&answer).syncs("calc");
    assert_eq!(project.read(CODE), documented.replace("    return a + b", &format!("{VALIDATION}    return a + b")));
}

#[test]
fn a_changed_signature_and_a_removed_function_are_not_taken_unasked() {
    for answer in [CODE_TEXT.replace("divide(a, b)", "divide(b, a)"), "def add(a, b):\n    return a + b\n".to_owned()] {
        let project = calc();
        project.ask_for_negate().answers(&(answer + NEGATE)).syncs("calc").says("kept as you had it: divide");
        assert_eq!(project.read(CODE), format!("{CODE_TEXT}{NEGATE}"));
    }
}

#[test]
fn an_unusable_answer_is_asked_for_again_and_never_written() {
    let declared = r#"<pdd-interface>{"type": "module", "module": {"functions": [{"name": "negate", "signature": "(a, twice)"}]}}</pdd-interface>"#;
    let answers =
        [(NEGATE, "the parameter twice of negate"), ("\n\ndef negate(a, twice):\n    return max(a,", "cut off")];
    for (answer, cause) in answers {
        let project = calc();
        project.ask_for_negate().append(PROMPT, declared).answers(&format!("{CODE_TEXT}{answer}"));
        project.home().write("before-generate", "cksum <\"$prompt\" >>\"$HOME/questions\"");
        project.run("sync calc").exits(1).says(cause);
        assert_eq!((project.calls().as_str(), project.read(CODE).as_str()), ("generate generate generate", CODE_TEXT));
        let questions = project.home().read("questions");
        assert_eq!(std::collections::HashSet::<&str>::from_iter(questions.lines()).len(), 3, "no cache can answer");
    }
}

#[test]
fn a_new_default_in_the_interface_is_a_request_unless_the_code_has_it() {
    let declared = |default: &str| {
        let function = format!(r#"{{"name": "divide", "signature": "(a, b={default})"}}"#);
        format!(r#"<pdd-interface>{{"type": "module", "module": {{"functions": [{function}]}}}}</pdd-interface>"#)
    };
    let code = |default: &str| CODE_TEXT.replace("divide(a, b)", &format!("divide(a, b={default})"));
    for (present, generates) in [("10", true), ("20", false)] {
        let project = calc();
        project.append(PROMPT, &declared("10")).write(CODE, code(present)).commit("Declare");
        project.write(PROMPT, project.read(PROMPT).replace(&declared("10"), &declared("20")));
        project.answers(&code("20")).run("sync calc").exits(0);
        assert_eq!((project.calls().contains("generate"), project.read(CODE)), (generates, code("20")));
    }
}

#[test]
fn a_new_feature_gets_tests_and_the_old_ones_stay() {
    let project = calc();
    let old = project.read(TEST);
    let new = "from calc import add, negate\n\n\ndef test_add():\n    pass\n\n\ndef test_negate():\n    assert negate(1) == -1\n";
    project.home().write("tests", new).write("after-test", "cp \"$HOME/tests\" \"$output\"");
    project.ask_for_negate().answers(&format!("{CODE_TEXT}{NEGATE}")).syncs("calc").says("test_negate");
    let tests = project.read(TEST);
    assert!(tests.contains(old.split_once("\n\n\n").unwrap().1), "{tests}");
    assert!(
        tests.contains("negate(1) == -1")
            && tests.lines().any(|line| line.starts_with("from") && line.contains("negate")),
        "{tests}"
    );
}

#[test]
fn a_new_test_brings_its_own_data_under_another_name() {
    let project = calc();
    let old = "ROWS = [1]\n\n\ndef test_add():\n    assert ROWS == [1]\n";
    project.write(TEST, old).commit("Test with data");
    let new = "ROWS = [2, 3]\n\n\ndef test_negate():\n    assert ROWS == [2, 3]\n";
    project.home().write("tests", new).write("after-test", "cp \"$HOME/tests\" \"$output\"");
    project.ask_for_negate().answers(&format!("{CODE_TEXT}{NEGATE}")).syncs("calc");
    let tests = project.read(TEST);
    for line in old.lines().map(str::to_owned).chain(new.lines().map(|line| line.replace("ROWS", "ROWS_2"))) {
        assert!(tests.lines().any(|other| other == line), "{tests}");
    }
}

#[test]
fn an_update_does_not_lift_a_limit() {
    let project = calc();
    project.append(PROMPT, "\nStandard library only.\n").commit("Limit").exits(0);
    project.run("accept calc --reason limited").exits(0);
    project.commit("Accept");
    project.hotfix().home().write("after-update", "sed -i 's/Standard library only/Any library/' \"$output\"");
    project.syncs("calc");
    assert!(project.read(PROMPT).contains("Standard library only."), "{}", project.read(PROMPT));
}

#[test]
fn the_remarks_around_an_update_stay_out_of_the_prompt() {
    let (project, updated) = (calc(), format!("{PROMPT_TEXT}If b is 0, divide returns inf.\n"));
    let reply = format!("Here is the new prompt:\n\n```markdown\n{updated}```\n\nAsk if you need more.\n");
    project.hotfix().home().write("reply", reply).write("after-update", "cp \"$HOME/reply\" \"$output\"");
    project.syncs("calc");
    assert_eq!(project.read(PROMPT), updated);
}

#[test]
fn an_update_of_one_line_does_not_replace_the_prompt() {
    for prompt in [PROMPT_TEXT, "Напишите калькулятор.\n\nСложение возвращает сумму.\n\nДеление возвращает частное.\n"]
    {
        let project = Project::repository();
        project.write_calc().write(PROMPT, prompt);
        let project = project.with_stand_in();
        project.hotfix().home().write("after-update", "echo 'Dividing by zero gives inf.' >\"$output\"");
        project.run("sync calc");
        assert!(project.read(PROMPT).starts_with(prompt), "{}", project.read(PROMPT));
    }
}

#[test]
fn syncing_one_of_two_prompts_keeps_the_others_functions() {
    let project = Project::repository();
    project.write_calc().append(CODE, "\n\ndef _power(a, b):\n    return a ** b\n");
    project.write("prompts/power_python.prompt", "_power(a, b) raises a to b.\n");
    let project = project.with_stand_in();
    project.append(".pdd-hook.yaml", "mappings: {prompts/power_python.prompt: {code: src/calc.py}}\n").commit("Map");
    project.ask_for_negate().answers(&format!("{CODE_TEXT}{NEGATE}")).run("sync calc").exits(0);
    assert!(project.read(CODE).contains("a ** b") && project.read(CODE).contains("def negate"));

    project.request("logging").append("prompts/power_python.prompt", "Support metrics.\n");
    project
        .home()
        .remove("forgetful")
        .write("before-generate", "mkdir \"$HOME/busy\"; sleep 0.3; rmdir \"$HOME/busy\"");
    project.run("sync --yes --jobs 2").exits(0);
    assert!(project.read(CODE).contains("logging") && project.read(CODE).contains("metrics"));
    project.run("check --all --fail-on drift").exits(0);
}

#[test]
fn one_crlf_stays_one_and_latin_1_is_never_mixed() {
    let mixed = CODE_TEXT.replace("a + b\n", "a + b\r\n");
    let project = starting_with(&mixed);
    project.ask_for_negate().answers(&format!("{CODE_TEXT}{NEGATE}")).syncs("calc");
    assert_eq!(project.read(CODE), mixed + NEGATE);

    let latin = [b"# coding: latin-1\n# Caf\xe9\n", CODE_TEXT.as_bytes()].concat();
    let project = starting_with(&latin);
    project.ask_for_negate().answers(&format!("{CODE_TEXT}{NEGATE}")).run("sync calc").exits(1).says("UTF-8");
    assert_eq!(std::fs::read(project.root.join(CODE)).unwrap(), latin);
}

#[test]
fn lines_that_end_in_cr_alone_stop_the_sync_before_any_call() {
    let project = starting_with(CODE_TEXT.replace('\n', "\r"));
    project.ask_for_negate().run("sync calc").exits(1).says("src/calc.py: its lines end in CR alone");
    assert_eq!(project.calls(), "");
}

#[test]
fn a_switch_of_branch_or_a_stash_stops_the_sync_and_keeps_the_answer() {
    for (leave, come_back) in [("checkout -q other", "checkout -q main"), ("stash -q", "stash pop -q")] {
        let project = calc();
        project.git("branch other");
        project.ask_for_negate().answers(&format!("{CODE_TEXT}{NEGATE}"));
        project.home().write("after-generate", format!("env -u GIT_INDEX_FILE git {leave}"));
        project.run("sync calc").exits(1);
        assert_eq!((project.read(CODE).as_str(), project.calls().as_str()), (CODE_TEXT, "generate"));
        project.git(come_back);
        project.syncs("calc");
        assert!(project.read(CODE).contains(NEGATE) && !project.calls().contains("generate"));
    }
}

#[test]
fn a_killed_sync_never_writes_its_fingerprint_over_a_newer_one() {
    for command in ["sync calc", "restore calc"] {
        let project = Project::stamped().with_stand_in();
        project.request("logging").home().write("after-generate", "rm \"$script\"; kill -9 $PPID");
        assert_ne!(project.run("sync calc").code, 0);
        project.append(CODE, "logging = True\n").stamp("generate").commit("Done elsewhere");
        let newer = project.read(FINGERPRINT);
        project.run(command);
        assert_eq!(project.read(FINGERPRINT), newer, "{command}");
    }
}

#[test]
fn restore_on_another_branch_says_so_and_keeps_the_undo() {
    let project = calc();
    project.git("branch other");
    project.request("logging").syncs("calc");
    project.git("checkout -q other");
    project.run("restore calc").exits(1).says("branch");
    project.git("checkout -q main");
    project.run("restore calc").exits(0);
    assert_eq!(project.read(CODE), CODE_TEXT);
}

#[test]
fn tests_outside_a_sparse_checkout_are_not_said_to_pass() {
    let project = calc();
    project.git("sparse-checkout set prompts src examples .pdd");
    project.request("logging").run("sync calc").exits(0).says("not run").omits("the tests passed");
    assert!(!project.has(TEST));
}

#[test]
fn a_runner_that_finds_no_test_is_not_said_to_pass() {
    for summary in ["# tests 0", "2 skipped in 0.01s"] {
        let project = calc();
        project.home().write("during-FAIL", format!("echo '{summary}'; exit 0"));
        project.request("logging").run("sync calc").exits(0).says("found no test").omits("the tests passed");
    }
}

/// The test file after a sync for `negate`, in which the model writes `new` where the user has `old`.
fn tests_after(old: &str, new: &str) -> String {
    let project = calc();
    project.write(TEST, old).commit("Test");
    project.home().write("tests", new).write("after-test", "cp \"$HOME/tests\" \"$output\"");
    project.ask_for_negate().answers(&format!("{CODE_TEXT}{NEGATE}")).syncs("calc");
    project.read(TEST)
}

#[test]
fn new_tests_neither_skip_the_old_ones_nor_lose_their_setup_or_their_assertions() {
    let (old, new) = ("def test_add():\n    assert add(1, 2)\n", "def test_negate():\n    assert negate(1)\n");
    assert!(!tests_after(old, &format!("pytestmark = pytest.mark.skip()\n\n\n{new}")).contains("skip"));

    let class = |value: &str, name: &str| {
        format!(
            "class TestCalc:\n    def setup_method(self):\n        self.{value} = 1\n\n    def test_{name}(self):\n        assert self.{value}\n"
        )
    };
    let (own, models) = (class("a", "add"), class("b", "negate"));
    assert_eq!(tests_after(&own, &models), format!("{own}\n{}", models.replace("TestCalc", "TestCalc_2")));

    let longer = tests_after(old, &format!("from calc import negate\n\n\n{old}    assert negate(1)\n"));
    assert!(longer.contains(old) && longer.contains("def test_add_2():") && longer.contains("negate(1)"), "{longer}");
}

#[test]
fn new_javascript_tests_come_with_their_names_and_without_the_old_ones() {
    let tests = |names: &str, cases: &[&str]| {
        let case = |name: &&str| format!("  it('{name}s', () => {{\n    check({name});\n  }});\n");
        let cases: String = cases.iter().map(case).collect();
        [
            format!("const {{ {names} }} = require('../src/calc');\n"),
            format!("\ndescribe('calc', () => {{\n{cases}}});\n"),
        ]
    };
    let (project, prompt, test) = (Project::repository(), "prompts/calc_javascript.prompt", "tests/test_calc.js");
    let (own, add) = (tests("add", &["add"]).concat(), "export function add() {}\n");
    project.write(".pddrc", PDDRC).write(prompt, "Write add().\n").write("src/calc.js", add).write(test, &own);
    let project = project.with_stand_in();
    project
        .write(".pdd-hook.yaml", "run:\n  javascript: {example: 'true', test: 'true'}\n")
        .append(prompt, "Add negate().\n");
    project.home().write("forgetful", format!("{add}export function negate() {{}}\n"));
    project.home().write("tests", tests("negate, add", &["add", "negate"]).concat());
    project.home().write("after-test", "cp \"$HOME/tests\" \"$output\"");
    project.run("sync calc").exits(0).says("added to tests/test_calc.js: negates");
    assert_eq!(project.read(test), own + "\n" + &tests("negate", &["negate"]).concat());
}

#[test]
fn a_clash_is_marked_by_statement_and_the_resolution_is_protected() {
    let project = Project::clashing();
    let own = project.read(CODE);
    project.run("sync calc").exits(1);
    insta::assert_snapshot!(project.read("src/calc.py.conflict"));
    project.run("sync --continue calc").exits(1).says("marker");
    project
        .write("src/calc.py.conflict", own.replace("or 1)", "or 1"))
        .run("sync --continue calc")
        .exits(1)
        .says("parse");
    assert_eq!(project.read(CODE), own);
    project.write("src/calc.py.conflict", own.replace(" / ", " // ")).syncs("--continue calc").omits("retired");
    assert!(!project.has("src/calc.py.conflict"));
    project.ask_for_negate().answers(&(CODE_TEXT.replace(" / ", " // ") + NEGATE)).syncs("calc");
    assert_eq!(project.read(CODE), own.replace(" / ", " // ") + NEGATE);
}

#[test]
fn a_fix_given_up_with_take_generated_does_not_come_back() {
    let project = Project::clashing();
    project.run("sync calc").exits(1);
    project.syncs("--take-generated calc");
    project.run("check --base HEAD~2").exits(0);
    let answer = project.read(CODE) + NEGATE;
    project.ask_for_negate().answers(&answer).syncs("calc").omits("put back");
    assert_eq!(project.read(CODE), answer);
}

#[test]
fn the_code_its_scratch_copy_and_its_backup_keep_private_permissions() {
    let project = calc();
    std::fs::set_permissions(project.root.join(CODE), PermissionsExt::from_mode(0o700)).unwrap();
    project.home().write("before-generate", "stat -c %a \"$output\" >\"$HOME/mode\"");
    project.request("logging").run("sync calc").exits(0);
    assert_eq!(project.home().read("mode"), "700\n");
    assert_eq!(project.root.join(CODE).metadata().unwrap().permissions().mode() & 0o777, 0o700);
    let readable = "-c 'grep -rl \"def divide\" .git/pdd-hook/backups | xargs -I{} find {} -perm /077'";
    assert_eq!(Run::of(project.command("sh", readable)).exits(0).stdout, "");
}

#[test]
fn the_usual_commands_come_from_the_projects_manifest() {
    let projects = [
        ("typescript", "ts", "package.json", r#"{"devDependencies": {"vitest": "1"}}"#, "vitest"),
        ("javascript", "js", "package.json", r#"{"devDependencies": {"jest": "1"}}"#, "jest"),
        ("javascript", "js", "package.json", r#"{"scripts": {"test": "node --test"}}"#, "--test tests/test_shop.js"),
        ("go", "go", "go.mod", "module shop\n", "go run examples/"),
        ("rust", "rs", "Cargo.toml", "[package]\nname = \"shop\"\n", "cargo test"),
    ];
    for (language, extension, manifest, content, command) in projects {
        let (project, prompt) = (Project::repository(), format!("prompts/shop_{language}.prompt"));
        project.write(".pddrc", PDDRC).write(manifest, content).write(&prompt, "Write a shop.\n");
        project
            .write(&format!("src/shop.{extension}"), "// Empty.\n")
            .write(&format!("tests/test_shop.{extension}"), "\n");
        let project = project.with_stand_in();
        project.append(&prompt, "Sell apples.\n").run("sync --dry-run shop").exits(0).says(command);
    }
}

#[test]
fn a_request_for_docstrings_keeps_the_comments_that_are_there() {
    let project = starting_with(CODE_TEXT.replace("    return a / b", "    # True division.\n    return (a / b)"));
    let documented = |code: &str| code.replace("divide(a, b):\n", "divide(a, b):\n    \"\"\"The quotient.\"\"\"\n");
    let expected = documented(&project.read(CODE));
    project.append(PROMPT, "\nGive each function a docstring.\n").answers(&documented(CODE_TEXT)).syncs("calc");
    assert_eq!(project.read(CODE), expected);
}

#[test]
fn a_request_about_the_comments_that_a_program_posts_strips_none_from_its_code() {
    let own = format!("{CODE_TEXT}\n\ndef report(text):\n    # Never twice.\n    post_comment(text)\n");
    let project = starting_with(&own);
    project.ask_for_negate().append(PROMPT, "\nDo not post empty comments.\n");
    project.answers(&(own.replace("    # Never twice.\n", "") + NEGATE)).syncs("calc");
    assert_eq!(project.read(CODE), own + NEGATE);
}

#[test]
fn a_corrected_statement_is_never_left_beside_its_replacement() {
    let project = calc();
    project.replace(CODE, "return a / b", "return a / max(b, 1)").commit("Fix");
    let own = project.read(CODE);
    project.replace(PROMPT, "the quotient.", "the quotient, as a Fraction.");
    let rewritten = CODE_TEXT
        .replace("return a / b", "import fractions\n    return fractions.Fraction(numerator=a).__truediv__(b)");
    project.answers(&rewritten).run("sync calc").exits(1).says("rewrites a hand edit to divide");
    assert_eq!(project.read(CODE), own);
}

#[test]
fn a_request_may_rework_a_lesser_part_of_a_large_accepted_edit() {
    let steps: String = (0..10).map(|step| format!("    audit_{step}(a, \"step{step}\")\n")).collect();
    let project = calc();
    project.replace(CODE, "    return a / b", &format!("{steps}    return a / b")).commit("Audit\n\nPDD-Sync: calc");
    project.replace(PROMPT, "the quotient.", "the quotient, as an int.");
    let answer = project.read(CODE).replace("    audit_3(a, \"step3\")\n", "").replace("a / b", "int(a / b)");
    project.answers(&answer).syncs("calc").says("took changes to a lesser part of 1 hand edit: divide");
    assert_eq!(project.read(CODE), answer);
    project.commit("Sync");
    project.run("check --base HEAD~1 --fail-on drift").exits(0);
}

#[test]
fn an_edit_that_was_taken_back_does_not_return() {
    let project = calc();
    project.hotfix().commit("Fix");
    let with_fix = project.read(CODE);
    project.drop_hotfix().commit("Think again");
    project.ask_for_negate().answers(&(with_fix + NEGATE)).syncs("calc");
    assert_eq!(project.read(CODE), format!("{CODE_TEXT}{NEGATE}"));
}
