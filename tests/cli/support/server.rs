//! A loopback HTTP server that keeps what it is sent.

use std::sync::{Arc, Mutex};

use serde_json::Value;

#[derive(Debug, Clone)]
pub struct Request {
    pub method: String,
    pub path: String,
    pub body: Value,
    headers: Vec<(String, String)>,
}

impl Request {
    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.iter().find(|(known, _)| known.eq_ignore_ascii_case(name)).map(|(_, value)| value.as_str())
    }
}

#[derive(Clone)]
pub struct Reply {
    status: u16,
    body: String,
    headers: Vec<String>,
}

impl Reply {
    pub fn new(status: u16, body: impl ToString) -> Self {
        Self { status, body: body.to_string(), headers: vec!["content-type: application/json".to_owned()] }
    }

    /// Keeps the connection open and sends nothing.
    pub fn never() -> Self {
        Self::new(0, "")
    }

    pub fn with(mut self, header: &str) -> Self {
        self.headers.push(header.to_owned());
        self
    }
}

pub struct Server {
    pub url: String,
    listener: Arc<tiny_http::Server>,
    requests: Arc<Mutex<Vec<Request>>>,
}

impl Server {
    pub fn start(mut answer: impl FnMut(&Request) -> Reply + Send + 'static) -> Self {
        let listener = Arc::new(tiny_http::Server::http("127.0.0.1:0").unwrap());
        let server = Self { url: format!("http://{}", listener.server_addr()), listener, requests: Arc::default() };
        let (listener, requests) = (server.listener.clone(), server.requests.clone());
        std::thread::spawn(move || {
            let mut hanging = Vec::new();
            for mut incoming in listener.incoming_requests() {
                let request = Request {
                    method: incoming.method().to_string(),
                    path: incoming.url().to_owned(),
                    headers: incoming
                        .headers()
                        .iter()
                        .map(|header| (header.field.to_string(), header.value.to_string()))
                        .collect(),
                    body: serde_json::from_reader(incoming.as_reader()).unwrap_or_default(),
                };
                requests.lock().unwrap().push(request.clone());
                let Reply { status, body, headers } = answer(&request);
                if status == 0 {
                    hanging.push(incoming);
                    continue;
                }
                let mut response = tiny_http::Response::from_string(body).with_status_code(status);
                headers.iter().for_each(|header| response.add_header(header.parse::<tiny_http::Header>().unwrap()));
                let _ = incoming.respond(response);
            }
        });
        server
    }

    pub fn always(reply: Reply) -> Self {
        Self::start(move |_| reply.clone())
    }

    pub fn requests(&self) -> Vec<Request> {
        self.requests.lock().unwrap().clone()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.listener.unblock();
    }
}

/// An OpenAI-compatible reply.
pub fn completion(content: &str, finish_reason: &str) -> Reply {
    let choice = serde_json::json!({"index": 0, "finish_reason": finish_reason, "message": {"role": "assistant", "content": content}});
    let usage = serde_json::json!({"prompt_tokens": 1000, "completion_tokens": 1000, "total_tokens": 2000});
    Reply::new(
        200,
        serde_json::json!({"id": "1", "object": "chat.completion", "created": 1, "model": "mock", "choices": [choice], "usage": usage}),
    )
}
