//! Asks a model, with the retries of the providers' own libraries, under one deadline and one cap.

use std::sync::atomic::{AtomicU32, Ordering};
use std::time::{Duration, Instant, SystemTime};

use super::settings::Settings;
use super::{opinion, provider};
use crate::error::{Cause, Error, Result};
use crate::http::{self, Bounds, Reply};
use crate::text::{shorten, without_secrets};
use crate::verdict::Opinion;

const RETRIES: u32 = 2;
const REPLY_BYTES: u64 = 1 << 20;

pub struct Client<'a> {
    settings: &'a Settings,
    deadline: Instant,
    requests: AtomicU32,
}

fn is_worth_retrying(reply: &Reply) -> bool {
    let is_out_of_money = || {
        ["insufficient_quota", "enforced_spend_limit_reached"].iter().any(|code| reply.json.to_string().contains(code))
    };
    match reply.header("x-should-retry") {
        Some(answer) => answer == "true",
        None => matches!(reply.status, 408 | 409 | 429 | 500..) && !is_out_of_money(),
    }
}

fn requested_wait(reply: &Reply) -> Option<Duration> {
    let number =
        |name, unit: f64| Duration::try_from_secs_f64(reply.header(name)?.trim().parse::<f64>().ok()? * unit).ok();
    let date = || httpdate::parse_http_date(reply.header("retry-after")?).ok()?.duration_since(SystemTime::now()).ok();
    number("retry-after-ms", 0.001).or_else(|| number("retry-after", 1.0)).or_else(date)
}

impl<'a> Client<'a> {
    pub fn new(settings: &'a Settings) -> Self {
        Self { settings, deadline: Instant::now() + settings.timeout, requests: AtomicU32::new(0) }
    }

    fn time_left(&self) -> Duration {
        self.deadline.saturating_duration_since(Instant::now())
    }

    /// A server may echo the key, in an error or in an answer.
    fn hide_key(&self, text: &str) -> String {
        without_secrets(text, self.settings.key.as_deref())
    }

    pub fn ask(&self, question: &str) -> Result<Opinion> {
        let reply = self.send(&provider::request(self.settings, question))?;
        let said = provider::error_in(&reply.json).map(|said| format!(": {}", shorten(&self.hide_key(said), 200)));
        if !reply.is_success() || said.is_some() {
            let what = if reply.is_success() { "an error".to_owned() } else { reply.status.to_string() };
            return Err(Error::new(format!("the server answered {what}{}", said.unwrap_or_default())));
        }
        opinion::parse(provider::answer_in(self.settings.api, &reply.json)?, |text| self.hide_key(text))
    }

    fn send(&self, request: &provider::Request) -> Result<Reply> {
        let mut attempt = 0;
        loop {
            if self.time_left().is_zero() {
                return Err(Error::new("the time for all requests ran out"));
            } else if self.requests.fetch_add(1, Ordering::Relaxed) >= self.settings.max_requests {
                return Err(Error::new(format!("the cap of {} requests was reached", self.settings.max_requests)));
            }
            let bounds = Bounds { time: self.time_left(), body_bytes: REPLY_BYTES };
            let outcome = http::send("POST", &request.url, &request.headers, Some(&request.body), bounds);
            let backoff = Duration::from_millis(500 << attempt).mul_f64(1.0 - fastrand::f64() / 4.0);
            let wait = match &outcome {
                Ok(reply) => {
                    (!reply.is_success() && is_worth_retrying(reply)).then(|| requested_wait(reply).unwrap_or(backoff))
                }
                Err(error) => (error.cause == Cause::Unavailable).then_some(backoff),
            };
            match wait.filter(|wait| attempt < RETRIES && *wait < self.time_left()) {
                Some(wait) => std::thread::sleep(wait),
                None => return outcome,
            }
            attempt += 1;
        }
    }
}
