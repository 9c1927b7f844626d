//! A loopback model that makes one tool call and then only says that it is done, in each agent's protocol.

use serde_json::{Value, json};

use crate::support::server::{Reply, Request, Server};

/// Whether a request is a step of the agent's work. Side requests, as for a title, offer no tools.
pub fn is_step(request: &Request) -> bool {
    request.body["tools"].as_array().is_some_and(|tools| !tools.is_empty()) && !request.path.contains("count")
}

pub fn calling(tool: &'static str, input: Value) -> Server {
    let mut call = Some((tool, input));
    Server::start(move |request| {
        let call = call.take_if(|_| is_step(request));
        let events = match request.path.split('?').next().unwrap() {
            "/v1/messages" => messages(call),
            "/v1/responses" => responses(call),
            "/v1/chat/completions" => completions(call),
            path if path.ends_with(":streamGenerateContent") => contents(call),
            _ => return Reply::new(404, "{}"),
        };
        Reply::new(200, events.iter().map(frame).collect::<String>()).with("content-type: text/event-stream")
    })
}

type Call = Option<(&'static str, Value)>;

fn frame(event: &Value) -> String {
    match (event.as_str(), event["type"].as_str()) {
        (Some(text), _) => format!("data: {text}\n\n"),
        (_, Some(kind)) => format!("event: {kind}\ndata: {event}\n\n"),
        _ => format!("data: {event}\n\n"),
    }
}

fn messages(call: Call) -> Vec<Value> {
    let (block, delta, reason) = match call {
        Some((name, input)) => (
            json!({"type": "tool_use", "id": "call_1", "name": name, "input": {}}),
            json!({"type": "input_json_delta", "partial_json": input.to_string()}),
            "tool_use",
        ),
        None => (json!({"type": "text", "text": ""}), json!({"type": "text_delta", "text": "Done."}), "end_turn"),
    };
    let usage = json!({"input_tokens": 1, "output_tokens": 1});
    let id = format!("message_{}", fastrand::u32(..));
    let message =
        json!({"id": id, "type": "message", "role": "assistant", "model": "mock", "content": [], "usage": usage});
    vec![
        json!({"type": "message_start", "message": message}),
        json!({"type": "content_block_start", "index": 0, "content_block": block}),
        json!({"type": "content_block_delta", "index": 0, "delta": delta}),
        json!({"type": "content_block_stop", "index": 0}),
        json!({"type": "message_delta", "delta": {"stop_reason": reason}, "usage": usage}),
        json!({"type": "message_stop"}),
    ]
}

fn responses(call: Call) -> Vec<Value> {
    let item = match call {
        Some((name, Value::String(input))) => {
            json!({"type": "custom_tool_call", "call_id": "call_1", "name": name, "input": input})
        }
        Some((name, input)) => {
            json!({"type": "function_call", "call_id": "call_1", "name": name, "arguments": input.to_string()})
        }
        None => json!({"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "Done."}]}),
    };
    vec![
        json!({"type": "response.output_item.done", "item": item}),
        json!({"type": "response.completed", "response": {"id": "response_1"}}),
    ]
}

fn completions(call: Call) -> Vec<Value> {
    let (delta, reason) = match call {
        Some((name, input)) => {
            let function = json!({"name": name, "arguments": input.to_string()});
            let call = json!({"index": 0, "id": "call_1", "type": "function", "function": function});
            (json!({"role": "assistant", "tool_calls": [call]}), "tool_calls")
        }
        None => (json!({"role": "assistant", "content": "Done."}), "stop"),
    };
    vec![json!({"choices": [{"index": 0, "delta": delta, "finish_reason": reason}]}), json!("[DONE]")]
}

fn contents(call: Call) -> Vec<Value> {
    let part =
        call.map_or(json!({"text": "Done."}), |(name, args)| json!({"functionCall": {"name": name, "args": args}}));
    vec![json!({"candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}]})]
}
