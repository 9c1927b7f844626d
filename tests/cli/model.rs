//! A language model's opinion: what it may change, and that its failures cost no verdict.

use serde_json::{Value, json};

use crate::support::server::{Reply, Server, completion};
use crate::support::{Project, Run};

const KEY: &str = "sk-very-secret-0123456789";
const APIS: [&str; 2] = ["openai", "anthropic"];

pub fn opinion(operation: &str, confidence: f64) -> String {
    let notes = ["Dividing by zero gives infinity."];
    json!({
        "reason": "One validates, the other guards zero.", "next_operation": operation, "merge_strategy": "none",
        "preservation_notes": notes, "follow_up_operations": ["test"], "confidence": confidence,
    })
    .to_string()
}

fn message(text: &str, stop_reason: &str) -> Reply {
    Reply::new(
        200,
        json!({"content": [{"type": "thinking", "thinking": ""}, {"type": "text", "text": text}], "stop_reason": stop_reason}),
    )
}

fn answer(api: &str, text: &str) -> Reply {
    if api == "openai" { completion(text, "stop") } else { message(text, "end_turn") }
}

pub fn diverged() -> Project {
    let project = Project::calc();
    project.hotfix().commit("Fix");
    project.ask_for_validation().git("add -A");
    project
}

pub fn asking(project: &Project, url: &str, api: &str) -> Project {
    let settings = [("URL", url), ("MODEL", "judge"), ("KEY", KEY), ("API", api)];
    settings.iter().fold(project.clone(), |project, (name, value)| project.with(&format!("PDD_HOOK_LLM_{name}"), value))
}

#[track_caller]
fn keeps_the_key(project: &Project) {
    project.run("log --verbose").omits(KEY);
    Run::of(project.command("grep", &format!("-r {KEY} ."))).exits(1);
}

#[test]
fn an_opinion_goes_through_plan_cache_and_log_with_either_api() {
    for (api, path, header, value) in [
        ("openai", "/v1/chat/completions", "authorization", format!("Bearer {KEY}")),
        ("anthropic", "/v1/messages", "x-api-key", KEY.to_owned()),
    ] {
        let server = Server::always(answer(api, &opinion("Generate", 0.9)));
        let project = asking(&diverged(), &format!("{}/v1/", server.url), api);
        project.run("hook pre-commit").says("diverged").omits("model");
        assert!(server.requests().is_empty(), "a default hook asks nothing");
        let unit = project.unit("");
        assert_eq!((&unit["analysis_method"], &unit["confidence"]), (&json!("llm_analysis"), &json!(0.9)));
        insta::allow_duplicates!(insta::assert_snapshot!(project.run("hook pre-commit").all()));
        let [request] = &server.requests()[..] else { panic!("a second run asks nothing") };
        assert_eq!((request.path.as_str(), request.header(header)), (path, Some(value.as_str())));
        assert!(
            ["+    if b == 0:", "+Validate inputs", "json_schema"]
                .iter()
                .all(|text| request.body.to_string().contains(text))
        );
        project.run("log -v").says("llm_analysis, 0.90").says("model: One validates");
        keeps_the_key(&project);

        project.with("PDD_HOOK_LLM_MODEL", "other").run("check");
        project
            .write("../own.prompt", "Own words.")
            .with("PDD_HOOK_LLM_TEMPLATE", project.outside("own.prompt"))
            .run("check");
        assert!(server.requests()[2].body.to_string().contains("Own words."));
    }
}

fn failures_end_in_the_offline_verdict(api: &str) {
    let elsewhere = Server::always(answer(api, &opinion("generate", 0.9)));
    let error = |status, message: &str| Reply::new(status, json!({"error": {"message": message}}));
    let (cut_off, refused) = match api {
        "openai" => (completion("{\"rea", "length"), completion("", "content_filter")),
        _ => (message("{\"rea", "max_tokens"), message("", "refusal")),
    };
    let project = diverged();
    let offline = project.unit("");
    for (reply, cause, requests) in [
        (error(401, &format!("bad key {KEY}")), "401: bad key [hidden]", 1),
        (error(429, "slow down").with("retry-after: 0"), "429", 3),
        (error(429, "slow down").with("retry-after: 3600"), "429", 1),
        (error(429, "insufficient_quota"), "429", 1),
        (error(529, "overloaded").with("retry-after-ms: 1"), "529", 3),
        (Reply::new(500, "<html>").with("x-should-retry: false"), "500", 1),
        (Reply::never(), "no answer in time", 1),
        (Reply::new(307, "").with(&format!("location: {}", elsewhere.url)), "307", 1),
        (error(200, "no provider"), "an error: no provider", 1),
        (answer(api, "They look fine to me."), "not JSON", 1),
        (answer(api, &opinion("generate", 0.9)[..40]), "not JSON", 1),
        (answer(api, &format!("<think>Perhaps {}", opinion("generate", 0.9))), "not JSON", 1),
        (answer(api, &format!("<think>{}</think>Unsure.", opinion("generate", 0.9))), "not JSON", 1),
        (cut_off, "cut off; PDD_HOOK_LLM_MAX_TOKENS", 1),
        (refused, "refused", 1),
        (answer(api, &opinion("rm -rf", 0.9)), "no valid `next_operation`", 1),
        (answer(api, &opinion("generate", 7.0)), "no valid `confidence`", 1),
        (answer(api, &opinion("update", 0.3)), "only 0.30", 1),
        (answer(api, &" ".repeat(8 << 20)), "larger than 1024 KiB", 1),
    ] {
        let server = Server::always(reply);
        let run =
            asking(&project, &server.url, api).with("PDD_HOOK_LLM_TIMEOUT_SECONDS", "3").run("check --format json");
        let mut unit = run.exits(1).omits(KEY).says("the offline verdict stands").json()["units"][0].clone();
        let note = unit.as_object_mut().unwrap().remove("model_note").unwrap();
        assert!(note.as_str().unwrap().contains(cause), "{cause}: {note}");
        assert_eq!((unit, server.requests().len()), (offline.clone(), requests), "{cause}");
    }
    assert!(elsewhere.requests().is_empty());
    keeps_the_key(&project);
}

#[test]
fn openai_failures_end_in_the_offline_verdict() {
    failures_end_in_the_offline_verdict(APIS[0]);
}

#[test]
fn anthropic_failures_end_in_the_offline_verdict() {
    failures_end_in_the_offline_verdict(APIS[1]);
}

#[test]
fn the_route_goes_into_the_path_and_the_query_is_kept() {
    let project = diverged();
    for (api, written, requested) in [
        ("openai", "/deployments/a?api-version=1", "/deployments/a/chat/completions?api-version=1"),
        ("openai", "/v1/chat/completions/?next=/", "/v1/chat/completions?next=/"),
        ("openai", "?a=b#part", "/chat/completions?a=b"),
        ("anthropic", "/gateway/v1?a=b", "/gateway/v1/messages?a=b"),
    ] {
        let server = Server::always(answer(api, &opinion("generate", 0.9)));
        let url = server.url.replace("http", "HTTP") + written;
        assert_eq!(asking(&project, &url, api).unit("")["analysis_method"], "llm_analysis");
        assert_eq!(server.requests()[0].path, requested);
    }
    asking(&project, &format!("http://?key={KEY}"), "openai").run("check").says("must be an address").omits(KEY);
}

#[test]
fn the_token_limit_leaves_room_for_reasoning_and_can_be_set() {
    for api in APIS {
        let server = Server::always(Reply::new(400, ""));
        let project = asking(&diverged(), &server.url, api);
        project.run("check");
        project.with("PDD_HOOK_LLM_MAX_TOKENS", "50000").run("check");
        let limits: Vec<_> = server.requests().iter().map(|request| request.body["max_tokens"].clone()).collect();
        assert_eq!(limits, [16_384, 50_000]);
    }
}

#[test]
fn an_answer_is_found_in_a_fence_and_after_reasoning() {
    let (project, draft, last) = (diverged(), opinion("update", 0.7), opinion("generate", 0.9));
    for text in [
        format!("```json\n{last}\n```"),
        format!("<think>Perhaps {draft}, or {{</think>\n\n{last}"),
        format!("Perhaps {draft}.</think>```\n{last}\n```"),
        format!("Not {draft}. For f() {{ x }}, it is:\n```json\n{last}\n```\nUse {{}} there."),
        last.replace("One", "</think> ```"),
    ] {
        let server = Server::always(answer("openai", &text));
        assert_eq!(asking(&project, &server.url, "openai").unit("")["confidence"], 0.9, "{text}");
    }
}

#[test]
fn a_server_error_is_retried() {
    let mut replies = vec![answer("openai", &opinion("generate", 0.9)), Reply::new(503, "")];
    let server = Server::start(move |_| replies.pop().unwrap());
    assert_eq!(asking(&diverged(), &server.url, "openai").unit("")["analysis_method"], "llm_analysis");
}

#[test]
fn a_model_can_raise_a_finding_but_not_clear_one_or_write_a_command() {
    let verdict = |project: &Project, reply: String| {
        let server = Server::always(answer("openai", &reply));
        let project = asking(project, &server.url, "openai");
        project.run("check").exits(1).omits("\x1b").omits("\n::error").omits(KEY);
        keeps_the_key(&project);
        project.unit("")
    };
    let (project, kept) = (diverged(), |unit: &Value| {
        ["status", "next_operation", "manual_edits", "command"].map(|field| unit[field].clone())
    });
    let agreed = verdict(&project, opinion("verify", 1.0).replace("One", &format!("\\u001b[2J\\n::error::{KEY}")));
    assert_eq!(kept(&agreed), kept(&project.unit("")));
    assert!(agreed["model_note"].as_str().unwrap().contains("pdd-hook accept"));
    assert_eq!(verdict(&project, opinion("update", 1.0))["manual_edits"], agreed["manual_edits"]);

    let project = Project::calc();
    assert_eq!(project.ask_for_validation().implement_validation().status(""), "co_edited");
    let raised = verdict(&project, opinion("fail_and_request_manual_merge", 0.8));
    assert_eq!(
        (&raised["status"], &raised["next_operation"]),
        (&json!("diverged"), &json!("fail_and_request_manual_merge"))
    );
}

#[test]
fn only_changes_to_both_files_are_sent_and_only_where_the_user_says() {
    let (server, other) =
        (Server::always(answer("openai", &opinion("verify", 0.9))), Server::always(Reply::new(500, "")));
    let project = Project::calc();
    let file = format!("llm:\r\n  url: {}\r\n  model: judge\r\n  key: {KEY}\r\n", other.url);
    project.write(".config/pdd-hook/config.yaml", &file).write(".env", format!("PDD_HOOK_LLM_URL={}\n", other.url));
    asking(project.hotfix(), &server.url, "openai").run("check --all").exits(0).says("code_ahead");
    project.commit("Fix");
    project.ask_for_validation().git("add -A");
    project.with("XDG_CONFIG_HOME", ".config").run("check").exits(1).omits("model");
    assert!(server.requests().is_empty() && other.requests().is_empty());

    // The key in the user's file is for the server in that file.
    project.home().write(".config/pdd-hook/config.yaml", file + "  in_hooks: true\r\n");
    project.with("PDD_HOOK_LLM_URL", &server.url).run("hook pre-commit").says("model:");
    assert_eq!(server.requests()[0].header("authorization"), None);
    project.with("PDD_HOOK_LLM_URL", "ftp://x").run("check").exits(1).says("must be an address");
}

#[test]
fn requests_are_capped_and_long_diffs_are_cut() {
    let (server, project) = (Server::always(answer("openai", &opinion("verify", 0.9))), Project::repository());
    let write = |text: &str| {
        (0..6).for_each(|at| {
            _ = project.write(&format!("prompts/u{at}_go.prompt"), text).write(&format!("u{at}.go"), text)
        })
    };
    write("first\n");
    project.commit("Add");
    write(&(0..5000).map(|line| format!("setting {line}\n")).collect::<String>());
    asking(&project, &server.url, "openai")
        .with("PDD_HOOK_LLM_MAX_REQUESTS", "2")
        .run("check")
        .says("4 units")
        .says("cap of 2");
    let bodies: Vec<_> = server.requests().iter().map(|request| request.body.to_string()).collect();
    assert!(bodies.len() == 2 && bodies.iter().all(|body| body.len() < 16_000 && body.contains("[cut: ")));
}

/// `docs/development.md` says how to run this. Nothing is asserted about the opinion.
#[test]
#[ignore = "needs a llama.cpp server at PDD_HOOK_TEST_LLAMA_URL"]
fn a_real_llama_cpp_server_gives_a_valid_reply_that_is_cached_and_logged() {
    let url =
        std::env::var("PDD_HOOK_TEST_LLAMA_URL").expect("PDD_HOOK_TEST_LLAMA_URL is the server's address, with /v1");
    let project = asking(&diverged(), &url, "openai").with("PDD_HOOK_LLM_KEY", "test");
    // A very small model sometimes repeats itself until the time is up.
    let is_valid = |unit: &Value| {
        unit["analysis_method"] == "llm_analysis" || unit["model_note"].to_string().contains("its confidence is only")
    };
    let unit =
        (0..5).map(|_| project.unit("")).find(is_valid).unwrap_or_else(|| panic!("{}", project.run("log -v").all()));
    assert_eq!(unit["status"], "diverged");
    assert_eq!(project.with("PDD_HOOK_LLM_MAX_REQUESTS", "0").unit(""), unit);
    assert_eq!(
        project.run("log --format json").json().as_array().unwrap().last().unwrap()["explanation"],
        unit["model_note"]
    );
}
