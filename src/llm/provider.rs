//! The two wire formats: what a request looks like, and where the answer is in a reply.

use serde_json::{Value, json};

use super::opinion::schema;
use super::settings::{Api, Settings, host_of};
use crate::error::{Error, Result};
use crate::http::Uri;

pub struct Request {
    pub url: String,
    pub headers: Vec<(&'static str, String)>,
    pub body: Value,
}

pub fn request(settings: &Settings, question: &str) -> Request {
    let user = json!({"role": "user", "content": question});
    let mut request = match settings.api {
        Api::Anthropic => anthropic_request(settings, user),
        Api::OpenAi => openai_request(settings, user),
    };
    if let Some(temperature) = settings.temperature {
        request.body["temperature"] = temperature.into();
    }
    request
}

fn anthropic_request(settings: &Settings, user: Value) -> Request {
    let mut headers = vec![("anthropic-version", "2023-06-01".to_owned())];
    headers.extend(settings.key.iter().map(|key| ("x-api-key", key.clone())));
    let body = json!({
        "model": settings.model, "max_tokens": settings.max_tokens, "system": settings.template, "messages": [user],
        "output_config": {"format": {"type": "json_schema", "schema": schema()}},
    });
    Request { url: endpoint(&settings.address, &["/v1", "/messages"]), headers, body }
}

fn openai_request(settings: &Settings, user: Value) -> Request {
    let mut body = json!({
        "model": settings.model, "messages": [{"role": "system", "content": settings.template}, user],
        "response_format": {"type": "json_schema", "json_schema": {"name": "sync_analysis", "strict": true, "schema": schema()}},
    });
    let host = host_of(&settings.address);
    // OpenAI's newer models refuse the old name. Ollama ignores the new one, and most of OpenRouter's providers lack it.
    let is_openai =
        host == "api.openai.com" || host.ends_with(".api.openai.com") || host.ends_with(".openai.azure.com");
    let limit_name = if is_openai { "max_completion_tokens" } else { "max_tokens" };
    body[limit_name] = settings.max_tokens.into();
    if host == "openrouter.ai" {
        // Only providers that honour the schema.
        body["provider"] = json!({"require_parameters": true});
    }
    let headers = settings.key.iter().map(|key| ("authorization", format!("Bearer {key}"))).collect();
    Request { url: endpoint(&settings.address, &["/chat", "/completions"]), headers, body }
}

/// The address with a path that ends in `route`, of which the user may have written the start or all.
fn endpoint(address: &Uri, route: &[&str]) -> String {
    let mut base = address.path().trim_end_matches('/');
    for segment in route.iter().rev() {
        base = base.strip_suffix(segment).unwrap_or(base);
    }
    let scheme = address.scheme_str().unwrap_or_default();
    let authority = address.authority().map_or("", |authority| authority.as_str());
    let query = address.query().map(|query| format!("?{query}")).unwrap_or_default();
    format!("{scheme}://{authority}{base}{}{query}", route.concat())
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
        Some("length" | "max_tokens") => {
            Err(Error::new("its answer was cut off; PDD_HOOK_LLM_MAX_TOKENS sets the limit"))
        }
        Some("model_context_window_exceeded") => Err(Error::new("its answer was cut off, as its context is full")),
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
                address: url.parse().unwrap(),
                max_tokens: 1,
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
        for url in ["https://api.openai.com/v1", "https://API.openai.com:443/v1", "https://a.openai.azure.com?a=b"] {
            assert_eq!(limit(url), [false, true], "{url}");
        }
        for url in ["http://localhost:11434/v1", "https://openrouter.ai/api/v1"] {
            assert_eq!(limit(url), [true, false], "{url}");
        }
        assert_eq!(sent_to("https://openrouter.ai/api/v1", Api::OpenAi).body["provider"]["require_parameters"], true);
        for url in
            ["https://api.anthropic.com", "https://api.anthropic.com/v1", "https://api.anthropic.com/v1/messages"]
        {
            assert_eq!(sent_to(url, Api::Anthropic).url, "https://api.anthropic.com/v1/messages");
        }
    }
}
