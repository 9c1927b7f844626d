//! The two wire formats: what a request looks like, and where the answer is in a reply.

use serde_json::{Value, json};

use super::Settings;
use super::opinion::schema;
use crate::error::{Error, Result};

/// Reasoning counts against the limit, so it is far above what the answer needs.
const TOKENS: u32 = 4096;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Api {
    OpenAi,
    Anthropic,
}

pub struct Request {
    pub url: String,
    pub headers: Vec<(&'static str, String)>,
    pub body: Value,
}

pub fn request(settings: &Settings, question: &str) -> Request {
    let Settings { url, model, key, template, .. } = settings;
    let user = json!({"role": "user", "content": question});
    let mut request = match settings.api {
        Api::Anthropic => Request {
            url: format!("{}/v1/messages", url.trim_end_matches("/messages").trim_end_matches("/v1")),
            headers: key
                .iter()
                .map(|key| ("x-api-key", key.clone()))
                .chain([("anthropic-version", "2023-06-01".to_owned())])
                .collect(),
            body: json!({
                "model": model, "max_tokens": TOKENS, "system": template, "messages": [user],
                "output_config": {"format": {"type": "json_schema", "schema": schema()}},
            }),
        },
        Api::OpenAi => {
            let mut body = json!({
                "model": model, "messages": [{"role": "system", "content": template}, user],
                "response_format": {"type": "json_schema", "json_schema": {"name": "sync_analysis", "strict": true, "schema": schema()}},
            });
            let host = url.split('/').nth(2).unwrap_or_default();
            // OpenAI's newer models refuse the old name, and Ollama ignores the new one.
            let takes_new_name =
                matches!(host, "api.openai.com" | "openrouter.ai") || host.ends_with(".openai.azure.com");
            body[if takes_new_name { "max_completion_tokens" } else { "max_tokens" }] = TOKENS.into();
            if host == "openrouter.ai" {
                body["provider"] = json!({"require_parameters": true});
            }
            let headers = key.iter().map(|key| ("authorization", format!("Bearer {key}"))).collect();
            Request { url: format!("{}/chat/completions", url.trim_end_matches("/chat/completions")), headers, body }
        }
    };
    if let Some(temperature) = settings.temperature {
        request.body["temperature"] = temperature.into();
    }
    request
}

pub fn error_in(reply: &Value) -> Option<&str> {
    // Gemini wraps its errors in a list.
    let error = reply.get(0).unwrap_or(reply).get("error").filter(|error| !error.is_null())?;
    Some(error["message"].as_str().or(error.as_str()).unwrap_or("no details"))
}

/// The text of a complete answer.
pub fn answer_in(api: Api, reply: &Value) -> Result<&str> {
    let (ending, complete, text) = match api {
        Api::OpenAi => {
            let choice = &reply["choices"][0];
            let is_refused = choice["message"]["refusal"].as_str().is_some_and(|refusal| !refusal.is_empty());
            (
                if is_refused { Some("refusal") } else { choice["finish_reason"].as_str() },
                "stop",
                &choice["message"]["content"],
            )
        }
        Api::Anthropic => {
            let block = reply["content"].as_array().into_iter().flatten().find(|block| block["type"] == "text");
            (reply["stop_reason"].as_str(), "end_turn", block.map_or(&Value::Null, |block| &block["text"]))
        }
    };
    match ending {
        Some("length" | "max_tokens" | "model_context_window_exceeded") => Err(Error::new("its answer was cut off")),
        Some(ending) if ending == "refusal" || ending.starts_with("content_filter") => {
            Err(Error::new("it refused to answer"))
        }
        Some(ending) if ending != complete => Err(Error::new("it did not finish its answer")),
        _ => text.as_str().ok_or_else(|| Error::new("the reply holds no answer")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sent_to(url: &str, api: Api) -> Request {
        let (model, template, timeout) = Default::default();
        request(
            &Settings {
                url: url.to_owned(),
                model,
                key: None,
                api,
                template,
                in_hooks: false,
                timeout,
                max_requests: 1,
                temperature: None,
            },
            "",
        )
    }

    #[test]
    fn each_provider_gets_its_own_token_limit_and_address() {
        let limit = |url| {
            ["max_tokens", "max_completion_tokens"].map(|name| sent_to(url, Api::OpenAi).body.get(name).is_some())
        };
        assert_eq!(
            (limit("https://api.openai.com/v1"), limit("http://localhost:11434/v1")),
            ([false, true], [true, false])
        );
        assert_eq!(sent_to("https://openrouter.ai/api/v1", Api::OpenAi).body["provider"]["require_parameters"], true);
        for url in
            ["https://api.anthropic.com", "https://api.anthropic.com/v1", "https://api.anthropic.com/v1/messages"]
        {
            assert_eq!(sent_to(url, Api::Anthropic).url, "https://api.anthropic.com/v1/messages");
        }
    }
}
