//! Annotations, summary, comment, matrix and SARIF.

use serde_json::{Value, json};

use crate::output::troubled;
use crate::support::calc::CODE;
use crate::support::github::Job;
use crate::support::server::{Reply, Server};
use crate::support::{Project, Run, tool};

/// A pull request that adds these prompts.
fn adding(prompts: impl Iterator<Item = (String, String)> + Clone) -> Job {
    let remote = Project::calc();
    remote.on_branch("feature", |project| {
        prompts.clone().fold(project, |project, (name, text)| project.write(&format!("prompts/{name}_go.prompt"), text))
    });
    remote.pull_request("feature")
}

/// GitHub's comments API, with these comments on pull request 7. A fork's token may only read.
fn github(comments: Vec<Value>, is_fork: bool) -> Server {
    github_for("github-actions[bot]", comments, is_fork)
}

/// The same for a token of this person or app.
fn github_for(login: &'static str, mut comments: Vec<Value>, is_fork: bool) -> Server {
    Server::start(move |request| {
        let (path, body) = (request.path.strip_prefix("/repos/o/r/issues/").unwrap_or_default(), &request.body["body"]);
        match (request.method.as_str(), path.split_once("?per_page=100&page=")) {
            _ if request.header("authorization") != Some("Bearer token-123") => Reply::new(401, "{}"),
            _ if request.path == "/user" && !login.ends_with("[bot]") => Reply::new(200, json!({"login": login})),
            ("POST", _) if request.path == "/graphql" && request.body["query"] == "{ viewer { login } }" => {
                Reply::new(200, json!({"data": {"viewer": {"login": login}}}))
            }
            ("GET", Some(("7/comments", page))) => {
                let page: usize = page.parse().unwrap();
                let reply = Reply::new(200, json!(comments.chunks(100).nth(page - 1).unwrap_or_default()));
                if page * 100 < comments.len() { reply.with("link: <next>; rel=\"next\"") } else { reply }
            }
            (method, _) if is_fork || method == "GET" => {
                Reply::new(403, r#"{"message": "Resource not accessible by integration"}"#)
            }
            _ if body.as_str().unwrap().chars().count() > 65_536 => Reply::new(422, "{}"),
            ("POST", _) if path == "7/comments" => {
                comments.push(json!({"id": comments.len(), "user": {"login": login}, "body": body}));
                Reply::new(201, "{}")
            }
            _ => {
                comments[path.strip_prefix("comments/").unwrap().parse::<usize>().unwrap()]["body"] = body.clone();
                Reply::new(200, "{}")
            }
        }
    })
}

fn commenting(job: &Job, server: &Server) -> Job {
    job.with("GITHUB_API_URL", &server.url)
        .with("GITHUB_GRAPHQL_URL", &format!("{}/graphql", server.url))
        .with("GITHUB_REPOSITORY", "o/r")
        .with("INPUT_TOKEN", "token-123")
        .with("INPUT_COMMENT", "true")
}

fn writes(server: &Server) -> Vec<String> {
    server
        .requests()
        .iter()
        .filter(|request| request.method != "GET" && request.path != "/graphql")
        .map(|request| format!("{} {}", request.method, request.path))
        .collect()
}

#[test]
fn each_view_of_one_plan() {
    let project = troubled();
    for format in ["github", "markdown", "sarif"] {
        insta::assert_snapshot!(format, project.run(&format!("check --format {format}")).exits(1).all());
    }
}

#[test]
fn one_comment_is_kept_up_to_date_behind_pages_of_others() {
    let others = (0..230).map(|id| json!({"id": id, "user": {"login": "ann"}, "body": "<!-- pdd-hook -->\nQuoted"}));
    let server = github(others.collect(), false);
    let (clean, drifted) = (adding(std::iter::empty()), adding([("a".to_owned(), "Write.".to_owned())].into_iter()));
    commenting(&drifted, &server).with("INPUT_COMMENT", "false").run().exits(0);
    assert!(server.requests().is_empty());
    for job in [&clean, &drifted, &drifted, &clean] {
        commenting(job, &server).run().exits(0).omits("no comment").omits("token-123");
    }
    assert_eq!(writes(&server), ["POST /repos/o/r/issues/7/comments", "PATCH /repos/o/r/issues/comments/230"]);
    commenting(&drifted, &github(Vec::new(), true))
        .run()
        .exits(0)
        .says("::warning::no comment was posted")
        .says("fork");
}

#[test]
fn a_waived_wipe_out_gets_a_comment_and_a_summary_although_it_passes() {
    let (remote, server) = (Project::calc(), github(Vec::new(), false));
    remote.hotfix().commit("Survive zero");
    remote.git("checkout -q -b feature");
    remote
        .ask_for_validation()
        .implement_validation()
        .drop_hotfix()
        .run("accept calc --reason 'Zero must raise'")
        .exits(0);
    remote.commit("Validate");
    let job = commenting(&remote.pull_request("feature"), &server);
    job.run().exits(0);
    let comment = server.requests().pop().unwrap().body["body"].to_string();
    for view in [comment, job.summary()] {
        assert!(view.contains("Zero must raise") && view.contains("-    if b == 0:"), "{view}");
    }
}

#[test]
fn hundreds_of_dropped_edits_neither_overflow_the_comment_nor_crowd_out_the_waiver() {
    let (remote, server) = (Project::calc(), github(Vec::new(), false));
    let constants: String = (0..300).map(|at| format!("C{at} = '{at}{}'\n", "x".repeat(150))).collect();
    remote.append(CODE, &constants).commit("Add constants");
    remote.git("checkout -q -b feature");
    remote.replace(CODE, &constants, "").commit("Unused\n\nPDD-Sync: calc");
    commenting(&remote.pull_request("feature"), &server).run().exits(0).omits("no comment");
    let comment = server.requests().pop().unwrap().body["body"].to_string();
    assert!(comment.contains("| Unused |") && comment.contains("more edits did not fit"), "{comment}");
}

#[test]
fn an_apps_or_a_persons_token_keeps_one_comment_of_its_own() {
    let job = adding([("a".to_owned(), "Write.".to_owned())].into_iter());
    for login in ["helper[bot]", "ann"] {
        let marked = |author| json!({"id": 0, "user": {"login": author}, "body": "<!-- pdd-hook -->\nOther"});
        let server = github_for(login, vec![marked("github-actions[bot]"), marked("helper")], false);
        for _ in 0..3 {
            commenting(&job, &server).run().exits(0).omits("no comment");
        }
        assert_eq!(writes(&server), ["POST /repos/o/r/issues/7/comments"], "{login}");
    }
    // A token that cannot find its own comment would add one on every run.
    let (server, failing) = (github(Vec::new(), false), Server::always(Reply::new(200, r#"{"errors": []}"#)));
    commenting(&job, &server).with("GITHUB_GRAPHQL_URL", &failing.url).run().exits(0).says("no comment was posted");
    assert!(writes(&server).is_empty());
}

#[test]
fn sarif_has_what_github_requires_and_leaves_the_line_hash_to_the_upload() {
    let sarif = troubled().run("check --format sarif").omits("primaryLocationLineHash").json();
    let rules = sarif["runs"][0]["tool"]["driver"]["rules"].as_array().unwrap();
    for rule in rules {
        for field in ["shortDescription", "fullDescription", "help"] {
            assert!((1..=1000).contains(&rule[field]["text"].as_str().unwrap().len()), "{rule}");
        }
    }
    for result in sarif["runs"][0]["results"].as_array().unwrap() {
        assert!(rules.iter().any(|rule| rule["id"] == result["ruleId"]), "{result}");
    }
}

#[test]
fn five_hundred_findings_stay_within_every_cap() {
    let server = github(Vec::new(), false);
    let text = |at| if at % 5 == 0 { format!("<include>gone{at}.md</include>") } else { "Write.".to_owned() };
    let job = commenting(&adding((0..500).map(|at| (format!("{}{at}", "long".repeat(40)), text(at)))), &server);
    let run = job.run().exits(1).says("480 annotations left out").omits("no comment");
    let annotations = |kind| run.stdout.lines().filter(|line| line.starts_with(kind) && line.len() < 4096).count();
    assert_eq!((annotations("::error"), annotations("::warning"), writes(&server).len()), (10, 10, 1));
    assert!(job.summary().len() < 1 << 20 && job.summary().lines().count() > 500);
    assert_eq!(["conflicts", "drift", "groups"].map(|name| job.output(name)), ["100", "400", "256"]);
    assert_eq!(job.output("matrix").matches(".prompt").count(), 400);
}

#[test]
fn the_matrix_keeps_dependent_units_together_and_in_order() {
    let prompts = [("a", "<pdd-dependency>c_go.prompt</pdd-dependency>\n"), ("b", "Write."), ("c", "Write.")];
    let job = adding(prompts.map(|(name, text)| (name.to_owned(), text.to_owned())).into_iter());
    job.run().exits(0);
    let groups = json!([{"group": 1, "units": ["prompts/c_go.prompt", "prompts/a_go.prompt"]}, {"group": 2, "units": ["prompts/b_go.prompt"]}]);
    assert_eq!(job.output("matrix"), json!({"include": groups}).to_string());
}

const ODD_NAMES: [&str; 5] = ["a,b=c", "d\n::error::e", "f##[error]g", "h|`i`", "<img src=x>@ann%0A"];

#[test]
fn odd_names_stay_text() {
    let job = adding(ODD_NAMES.map(|name| (name.to_owned(), "Write.".to_owned())).into_iter());
    let run = job.run().exits(0).omits("##[").omits("\n::error");
    assert_eq!(job.checkout.read("../output").lines().count(), 8);
    assert!(!job.summary().contains("<img") && !job.summary().contains("@ann"));
    insta::assert_snapshot!(run.stdout + "\n" + &job.summary());
}

#[test]
#[ignore = "needs check-jsonschema"]
fn the_plan_and_the_sarif_fit_their_schemas() {
    let (project, checker) = (troubled(), tool("check-jsonschema"));
    ODD_NAMES
        .iter()
        .for_each(|name| _ = project.write(&format!("prompts/{name}_go.prompt"), "<include>gone.md</include>"));
    let sarif = checker.parent().unwrap().with_file_name("sarif-schema.json");
    for (format, schema) in
        [("json", concat!(env!("CARGO_MANIFEST_DIR"), "/docs/plan.schema.json").into()), ("sarif", sarif)]
    {
        let view = project.run(&format!("check --all --format {format}")).stdout;
        let validate =
            |view: &str| {
                Run::of(project.write("../view.json", view).command(
                    &checker,
                    &format!("--regex-variant python --schemafile {} ../view.json", schema.display()),
                ))
            };
        validate(&view).exits(0);
        validate(&view.replace("\"version\"", "\"edition\"")).exits(1);
    }
}
