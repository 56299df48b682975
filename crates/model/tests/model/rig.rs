//! A gateway whose one provider, `work`, is a scripted server.

use std::collections::BTreeMap;
use std::sync::Arc;

use ingrain_model::*;
use ingrain_scripted::ScriptedModel;
use parking_lot::Mutex;
use serde_json::{Value, json};

pub const KEY: &str = "plain-words-for-a-key";
pub const COMPATIBLE: ProviderKind = ProviderKind::OpenAiCompatible;
pub const KINDS: [ProviderKind; 4] =
    [COMPATIBLE, ProviderKind::OpenAi, ProviderKind::Anthropic, ProviderKind::Gemini];

pub struct Rig {
    pub server: ScriptedModel,
    pub gateway: Gateway,
    pub model: String,
}

/// What a watcher of the stream was shown, with `|` for a restart.
#[derive(Debug, Default, PartialEq)]
pub struct Shown {
    pub text: String,
    pub reasoning: String,
}

impl Rig {
    /// With a model of this kind that reasons, where its name tells.
    pub async fn of(kind: ProviderKind) -> Self {
        let model = match kind {
            ProviderKind::OpenAiCompatible => "some-model",
            ProviderKind::OpenAi => "gpt-6-luna",
            ProviderKind::Anthropic => "claude-sonnet-5-6",
            ProviderKind::Gemini => "gemini-3.8-flash",
        };
        Self::named(kind, model).await
    }

    pub async fn named(kind: ProviderKind, model: &str) -> Self {
        Self::with(json!({"kind": kind}), model).await
    }

    pub async fn with(settings: Value, model: &str) -> Self {
        let server = ScriptedModel::start().await;
        let gateway = gateway([("work", provider("work", &server, settings))], &[], Arc::new(Unmetered));
        Self { server, gateway, model: format!("work/{model}") }
    }

    pub async fn chat(&self, request: &Request) -> Result<Reply, ModelError> {
        self.gateway.chat(call(&self.model), request, None).await
    }

    pub async fn watch(&self, request: &Request) -> (Result<Reply, ModelError>, Shown) {
        let shown = Mutex::new(Shown::default());
        let sink = |delta: Delta<'_>| match delta {
            Delta::Text(text) => shown.lock().text.push_str(text),
            Delta::Reasoning(reasoning) => shown.lock().reasoning.push_str(reasoning),
            Delta::Restart => shown.lock().text.push('|'),
        };
        let reply = self.gateway.chat(call(&self.model), request, Some(&sink)).await;
        (reply, shown.into_inner())
    }

    /// The body of the latest request.
    pub fn sent(&self) -> Value {
        self.server.requests().pop().unwrap()
    }
}

pub fn provider(name: &str, server: &ScriptedModel, settings: Value) -> Arc<dyn Provider> {
    let mut settings: ProviderSettings = serde_json::from_value(settings).unwrap();
    settings.base_url = Some(server.base_url());
    Arc::new(Hosted::new(name, settings, Some(KEY.into())))
}

pub fn gateway<const N: usize>(
    providers: [(&str, Arc<dyn Provider>); N],
    fallback: &[&str],
    meter: Arc<dyn Meter>,
) -> Gateway {
    let providers = providers.map(|(name, provider)| (name.to_owned(), provider)).into();
    let aliases = BTreeMap::from([("sonnet".to_owned(), "work/some-model".to_owned())]);
    let fallback = fallback.iter().map(|name| name.to_string()).collect();
    Gateway::new(providers, aliases, fallback, meter).with_retries(Retries::instant())
}

pub fn call(model: &str) -> Call<'_> {
    Call { agent: "main", model, purpose: "turn" }
}

pub fn hello() -> Request {
    Request { system: "Be brief.".into(), messages: vec![Message::user("Hello")], ..Request::default() }
}

pub fn with_tools() -> Request {
    let tool = |name: &str| {
        ToolSpec::new(name, "A tool.", json!({"type": "object", "properties": {"q": {"type": "string"}}}))
    };
    Request { tools: vec![tool("read"), tool("web_search")], ..hello() }
}

/// `request` continued by `reply` and a result for each of its calls, after a trip through storage.
pub fn continued(request: &Request, reply: &Reply) -> Request {
    let stored = serde_json::to_string(&reply.to_message()).unwrap();
    let mut next = request.clone();
    next.messages.push(serde_json::from_str(&stored).unwrap());
    next.messages.extend(reply.calls.iter().map(|call| Message::result(call, "done", false)));
    if reply.calls.is_empty() {
        next.messages.push(Message::user("Go on"));
    }
    next
}

/// A chunk of a Chat Completions stream.
pub fn chunk(delta: Value, finish: Option<&str>) -> Value {
    json!({"choices": [{"delta": delta, "finish_reason": finish}]})
}
