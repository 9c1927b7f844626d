//! One comment on the pull request, edited in place.

use std::time::Duration;

use serde_json::{Value, json};

use crate::environment::variable;
use crate::error::{Error, Result};
use crate::http::{self, Bounds, Reply};

const MARKER: &str = "<!-- pdd-hook -->\n";
/// GitHub refuses more than 65,536 characters.
pub const BODY_BYTES: usize = 65_000;
const PER_PAGE: usize = 100;
const PAGES: usize = 50;

fn required(name: &str) -> Result<String> {
    variable(name).ok_or_else(|| Error::new(format!("{name} is not set")))
}

struct Api {
    url: String,
    token: String,
}

impl Api {
    fn call(&self, method: &str, path: &str, body: Option<&Value>) -> Result<Reply> {
        self.send(method, &format!("{}{path}", self.url), body)
    }

    fn send(&self, method: &str, url: &str, body: Option<&Value>) -> Result<Reply> {
        let headers =
            [("authorization", format!("Bearer {}", self.token)), ("accept", "application/vnd.github+json".to_owned())];
        let bounds = Bounds { time: Duration::from_secs(20), body_bytes: 32 << 20 };
        let reply = http::send(method, url, &headers, body, bounds)?;
        match reply.status {
            _ if reply.is_success() => Ok(reply),
            403 => Err(Error::new(
                "GitHub answered 403: a fork's token is read-only, and any other needs `pull-requests: write`",
            )),
            status => Err(Error::new(format!("GitHub answered {status}"))),
        }
    }

    /// The name under which the token's comments appear.
    fn own_login(&self) -> Result<String> {
        // The REST API tells only a person. An app's token, which a workflow's own is too, must ask through GraphQL.
        let login = match self.call("GET", "/user", None) {
            Ok(user) => user.json["login"].clone(),
            Err(_) => {
                let query = json!({"query": "{ viewer { login } }"});
                let reply = self.send("POST", &required("GITHUB_GRAPHQL_URL")?, Some(&query))?;
                reply.json["data"]["viewer"]["login"].clone()
            }
        };
        login.as_str().map(str::to_owned).ok_or_else(|| Error::new("GitHub did not say whose the token is"))
    }

    /// Anyone can paste the marker, so the author must match too.
    fn own_comment(&self, comments: &str) -> Result<Option<Value>> {
        let author = self.own_login()?;
        for page in 1..=PAGES {
            let reply = self.call("GET", &format!("{comments}?per_page={PER_PAGE}&page={page}"), None)?;
            let is_ours = |comment: &&Value| {
                comment["user"]["login"] == author
                    && comment["body"].as_str().is_some_and(|body| body.starts_with(MARKER.trim_end()))
            };
            let found = reply.json.as_array().into_iter().flatten().find(is_ours);
            if found.is_some() || !reply.header("link").is_some_and(|links| links.contains("rel=\"next\"")) {
                return Ok(found.cloned());
            }
        }
        Err(Error::new(format!("the pull request has more than {} comments", PAGES * PER_PAGE)))
    }
}

/// A pull request with nothing to say gets no new comment, but an earlier one is brought up to date.
pub fn publish(number: u64, markdown: &str, has_findings: bool) -> Result<()> {
    let api =
        Api { url: required("GITHUB_API_URL")?.trim_end_matches('/').to_owned(), token: required("INPUT_TOKEN")? };
    let issues = format!("/repos/{}/issues", required("GITHUB_REPOSITORY")?);
    let (comments, body) = (format!("{issues}/{number}/comments"), json!({"body": format!("{MARKER}{markdown}")}));
    match api.own_comment(&comments)? {
        Some(comment) if comment["body"] == body["body"] => Ok(()),
        Some(comment) => api
            .call("PATCH", &format!("{issues}/comments/{}", comment["id"].as_u64().unwrap_or(0)), Some(&body))
            .map(drop),
        None if has_findings => api.call("POST", &comments, Some(&body)).map(drop),
        None => Ok(()),
    }
}
