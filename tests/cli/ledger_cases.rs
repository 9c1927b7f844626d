//! No way through history makes the ledger forget a fix.

use crate::support::Project;
use crate::support::calc::*;
use crate::support::shop::{self, REQUEST, in_each_language, in_each_language_from_nothing};

#[test]
fn a_waived_fix_is_still_protected() {
    in_each_language(|shop| {
        shop.fix().commit("Fix");
        shop.run("accept shop --reason fine").exits(0);
        shop.commit("Accept");
        shop.regenerate().commits_as("overwritten");
    });
    in_each_language(|shop| {
        shop.fix().commit("Fix\n\nPDD-Sync: shop");
        assert_eq!(shop.status("--all"), "in_sync");
        shop.regenerate().commits_as("overwritten");
    });
}

#[test]
fn a_merge_that_takes_its_own_file_overwrites_the_other_sides_fix() {
    in_each_language(|shop| {
        shop.git("checkout -q -b work");
        shop.regenerate().commit("Label");
        shop.git("checkout -q main");
        shop.fix().commit("Fix");
        shop.git("checkout -q work");
        shop.try_git("merge -q --no-commit main");
        shop.git(&format!("checkout HEAD -- {}", shop.code));
        assert_eq!(shop.status("--staged"), "overwritten");
        shop.commit("Merge");
        shop.run("check --base main").exits(1).says("overwritten").says("negative count");
    });
}

#[test]
fn a_fix_in_a_squashed_feature_is_reported_and_protected() {
    in_each_language(|shop| {
        shop.regenerate().fix().commits_as("code_ahead");
        shop.run("check --all").says("code_ahead").says("price in src/shop");
        shop.replace(&shop.code, shop.language.fix, "")
            .append(&shop.code, &shop.language.label.replace("label", "badge"));
        shop.append(&shop.prompt, "- badge(name) gives the text for a pin.\n").commits_as("overwritten");
    });
}

#[test]
fn a_fix_moves_with_its_function_into_another_unit() {
    in_each_language(|shop| {
        let language = shop.language;
        let [prompt, code] = [&shop.prompt, &shop.code].map(|file| file.replace("shop", "till"));
        shop.fix().commit("Fix");
        let line = "- price(cost, count) gives what to pay.\n";
        shop.write(&prompt, line).write(&code, shop.read(&shop.code).replace(language.stock, ""));
        shop.replace(&shop.prompt, line, "").write(&shop.code, [language.header, language.stock].concat());
        shop.commit("Split");
        shop.run("check --base HEAD~1").exits(0);
        shop.append(&prompt, REQUEST).write(&code, [language.header, language.price, language.label].concat());
        shop.commits_as("overwritten");
    });
}

#[test]
fn a_fix_of_a_few_characters_is_a_fix() {
    in_each_language(|shop| {
        for (before, after) in shop.language.subtle_fixes {
            shop.replace(&shop.code, before, after).commits_as("code_ahead");
            shop.regenerate().commits_as("overwritten");
            shop.git("reset -q --hard HEAD~2");
        }
    });
}

#[test]
fn a_fix_that_is_left_only_inside_a_string_is_lost() {
    in_each_language(|shop| {
        shop.fix().commit("Fix");
        shop.regenerate().append(&shop.code, &shop.language.quoting.replace("FIX", shop.language.fix));
        shop.commits_as("overwritten");
    });
}

#[test]
fn explain_shows_the_lines_of_a_fix_that_was_lost_earlier() {
    in_each_language(|shop| {
        shop.fix().commit("Refuse returns");
        shop.regenerate().commit("Label");
        shop.commit("Later");
        shop.run("explain shop").says("lost").says("Ann: Refuse returns").says("negative count");
    });
}

#[test]
fn sync_keeps_a_fix_that_is_older_than_the_prompt() {
    in_each_language_from_nothing(|shop| {
        shop.write(&shop.code, shop.first_code()).commit("Code");
        shop.fix().commit("Fix");
        shop.write(&shop.prompt, shop::PROMPT_TEXT).commit("Prompt");
        assert!(shop.sync_forgetfully().contains(shop.language.fix));
    });
}

#[test]
fn sync_keeps_a_fix_that_pdd_example_stamped() {
    for commits_first in [true, false] {
        in_each_language(|shop| {
            shop.fix();
            if commits_first {
                shop.commit("Fix");
            }
            shop.stamp("example");
            assert!(shop.sync_forgetfully().contains(shop.language.fix));
        });
    }
}

#[test]
fn sync_keeps_a_fix_across_a_deletion_that_was_reverted() {
    in_each_language(|shop| {
        shop.fix().commit("Fix");
        shop.remove(&shop.code).commit("Delete");
        shop.git("revert --no-edit HEAD");
        assert!(shop.sync_forgetfully().contains(shop.language.fix));
    });
}

#[test]
fn sync_keeps_the_fix_that_update_did_not_describe() {
    in_each_language(|shop| {
        shop.fix().fix_stock().commit("Two fixes");
        shop.replace(&shop.prompt, "to pay.\n", "to pay. A negative count is an error.\n");
        shop.stamp("update").commit("Update");
        assert_eq!(shop.each("/manual_edits/0/fate", "--all"), "recorded");
        assert_eq!(shop.each("/manual_edits/1/fate", "--all"), "waived");
        let code = shop.sync_forgetfully();
        assert!(code.contains(shop.language.fix) && code.contains(shop.language.other_fix), "{code}");
    });
}

#[test]
fn a_formatter_makes_no_hand_edit() {
    in_each_language(|shop| {
        let unit = shop.replace(&shop.code, shop.language.price, shop.language.formatted_price).commits_as("in_sync");
        assert_eq!(unit["manual_edits"], serde_json::json!([]));
    });
}

#[test]
fn moving_the_code_alone_names_the_new_path_and_the_mapping() {
    in_each_language(|shop| {
        let moved = shop.code.replace("shop", "checkout");
        shop.git(&format!("mv {} {moved}", shop.code));
        shop.run("check --staged").says(&format!("{{code: \"{moved}\"}}")).omits("deleted");
    });
}

#[test]
fn a_trailer_with_a_misspelt_unit_is_named() {
    let project = Project::calc();
    project.hotfix().commit("Fix\n\nPDD-Sync: clac");
    project.run("check --base HEAD~1").says("code_ahead").says("warning").says("clac");
}

#[test]
fn a_gate_whose_clone_ends_before_the_fix_says_how_to_deepen_it() {
    in_each_language(|shop| {
        shop.fix().commit("Fix");
        shop.commit("Later");
        shop.regenerate().commit("Label");
        let clone = shop.cloned("shallow", "--depth 2");
        clone.run("check --base HEAD~1").exits(2).says("git fetch --unshallow");
        clone.git("fetch -q --unshallow");
        clone.run("check --base HEAD~1").exits(1).says("overwritten");
    });
}

#[test]
fn the_plan_gives_each_edits_symbol_commit_and_fate() {
    let project = Project::calc();
    project.hotfix().commit("Fix");
    let edits = project.implement_validation().unit("")["manual_edits"].clone();
    let expected = serde_json::json!([
        {"path": CODE, "start_line": 8, "end_line": 9, "symbol": "divide", "commit": project.id("HEAD"), "fate": "open"},
        {"path": CODE, "start_line": 2, "end_line": 3, "symbol": "add", "commit": null, "fate": "open"},
    ]);
    assert_eq!(edits, expected);
}
