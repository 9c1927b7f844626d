//! Model settings. They come from the environment or the user's own file, never from a repository.

use std::path::PathBuf;
use std::time::Duration;

use crate::environment::{is_on, variable};
use crate::error::{Error, Result};
use crate::http::Uri;
use crate::project::yaml;
use crate::{files, text};

const TEMPLATE: &str = include_str!("../../prompts/sync_analysis_LLM.prompt");
const KEYS: [&str; 10] = [
    "url",
    "model",
    "key",
    "api",
    "template",
    "in_hooks",
    "timeout_seconds",
    "max_requests",
    "max_tokens",
    "temperature",
];

/// Reasoning counts against the limit, so it is far above what the answer needs. Some hosted models allow no more.
const DEFAULT_MAX_TOKENS: f64 = 16_384.0;

/// A wire format.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Api {
    OpenAi,
    Anthropic,
}

pub struct Settings {
    /// As the user wrote it. Its query may hold a secret.
    pub url: String,
    /// The same in its parts.
    pub address: Uri,
    pub model: String,
    pub key: Option<String>,
    pub api: Api,
    pub template: String,
    pub in_hooks: bool,
    /// For all requests of one run together; likewise `max_requests`.
    pub timeout: Duration,
    pub max_requests: u32,
    /// For one answer.
    pub max_tokens: u32,
    pub temperature: Option<f64>,
}

fn user_file() -> Option<PathBuf> {
    let folder =
        variable("XDG_CONFIG_HOME").map(PathBuf::from).or_else(|| Some(std::env::home_dir()?.join(".config")))?;
    // A relative one would point into the repository.
    folder.is_absolute().then(|| folder.join("pdd-hook/config.yaml"))
}

/// The `llm` map of the user's file. An error never quotes the file, which may hold the key.
fn read_user_file() -> Result<serde_json::Map<String, serde_json::Value>> {
    let Some(file) = user_file() else { return Ok(Default::default()) };
    let invalid = |message: String| Error::new(message).about(&file.display().to_string());
    let content = files::read(&file)?.unwrap_or_default();
    let document = yaml::parse(&text::decode(&content))
        .map_err(|error| invalid(format!("not valid YAML at line {}", error.line.unwrap_or(1))))?;
    let map = document["llm"].as_object().cloned().unwrap_or_default();
    if !document.is_null() && map.is_empty() || map.keys().any(|key| !KEYS.contains(&key.as_str())) {
        return Err(invalid(format!("it needs an `llm` map with only these keys: {}", KEYS.join(", "))));
    }
    Ok(map)
}

fn web_address(url: &str) -> Option<Uri> {
    let address: Uri = url.parse().ok()?;
    let is_web = matches!(address.scheme_str(), Some("http" | "https"));
    (is_web && !host_of(&address).is_empty()).then_some(address)
}

pub(super) fn host_of(address: &Uri) -> String {
    address.host().unwrap_or_default().to_ascii_lowercase()
}

impl Settings {
    /// `None` until the user has set a model up.
    pub fn read() -> Result<Option<Self>> {
        let mut file = read_user_file()?;
        let from_environment = |key: &str| variable(&format!("PDD_HOOK_LLM_{}", key.to_uppercase()));
        // The file's key is for the file's server.
        if from_environment("url").is_some_and(|url| file.get("url").is_some_and(|own| *own != url)) {
            file.retain(|key, _| key != "key" && key != "api");
        }
        let from_file = |key: &str| {
            file.get(key)
                .filter(|value| !value.is_null())
                .map(|value| value.as_str().map_or_else(|| value.to_string(), str::to_owned))
        };
        let setting = |key: &str| from_environment(key).or_else(|| from_file(key));
        let invalid =
            |key: &str, expected: &str| Error::new(format!("PDD_HOOK_LLM_{} must be {expected}", key.to_uppercase()));
        let number = |key: &str| {
            let parse = |value: String| {
                value
                    .parse::<f64>()
                    .ok()
                    .filter(|number| (0.0..=1e6).contains(number))
                    .ok_or_else(|| invalid(key, "a number"))
            };
            setting(key).map(parse).transpose()
        };
        let (url, model) = match (setting("url"), setting("model")) {
            (None, None) => return Ok(None),
            (url, Some(model)) => (url.unwrap_or_default(), model),
            (_, None) => return Err(invalid("model", "set too")),
        };
        let address =
            web_address(&url).ok_or_else(|| invalid("url", "an address that starts with http:// or https://"))?;
        let api = match setting("api").map(|api| api.to_lowercase()).as_deref() {
            Some("anthropic") => Api::Anthropic,
            None if host_of(&address) == "api.anthropic.com" => Api::Anthropic,
            Some("openai") | None => Api::OpenAi,
            Some(_) => return Err(invalid("api", "openai or anthropic")),
        };
        let read_template = |file: String| match files::read(file.as_ref())? {
            Some(content) => Ok(text::decode(&content).into_owned()),
            None => Err(Error::new("the template is missing").about(&file)),
        };
        Ok(Some(Self {
            key: setting("key"),
            template: setting("template").map_or_else(|| Ok(TEMPLATE.to_owned()), read_template)?,
            in_hooks: setting("in_hooks").is_some_and(|value| is_on(&value)),
            timeout: Duration::from_secs_f64(number("timeout_seconds")?.unwrap_or(30.0)),
            max_requests: number("max_requests")?.unwrap_or(20.0) as u32,
            max_tokens: number("max_tokens")?.unwrap_or(DEFAULT_MAX_TOKENS) as u32,
            temperature: number("temperature")?,
            url,
            address,
            model,
            api,
        }))
    }
}
