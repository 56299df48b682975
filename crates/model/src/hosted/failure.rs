//! What went wrong on the wire, and what it means for the caller.

use std::time::Duration;

use genai::webc;
use ingrain_text::{complain, preview, root_cause, truncate};
use reqwest::header::HeaderMap;
use serde_json::Value;

use super::account::Account;
use crate::ModelError;

/// No code is common to providers, so overflow is known by its wording.
const OVERFLOW: [&str; 16] = [
    "context_length",
    "context length",
    "context window",
    "context size",
    "context limit",
    "prompt is too long",
    "prompt too long",
    "input is too long",
    "input token count",
    "maximum prompt length",
    "range of input length",
    "exceeded model token limit",
    "reduce the length of the messages",
    "maximum model length",
    "prompt exceeds max length",
    "prompt 超长",
];
/// Not "exceeded your current quota", which Gemini also says of its limits for a minute.
const NO_CREDIT: [&str; 7] = [
    "insufficient_quota",
    "insufficient balance",
    "credit balance",
    "billing_hard_limit",
    "arrearage",
    "perday",
    "余额不足",
];

#[derive(Debug)]
pub enum Failure {
    /// The provider said no, with an HTTP status or in the middle of a reply.
    Rejected(Rejection),
    /// The connection failed, or the reply ended early or made no sense.
    Broken(String),
    /// A success that is not the API's, such as a web page.
    Foreign,
    Silent(Duration),
}

#[derive(Debug, Default)]
pub struct Rejection {
    status: Option<u16>,
    /// The provider's own sentence.
    message: String,
    /// The start of the whole body in lower case, since codes lie beside the sentence.
    complaint: String,
    retry_after: Option<Duration>,
    should_retry: Option<bool>,
}

impl Failure {
    /// An error that came under HTTP 200.
    pub fn within_reply(body: &Value) -> Self {
        let error = body.get("error").unwrap_or(body);
        let coded = error["code"].as_u64().and_then(|code| u16::try_from(code).ok());
        let invalid = (error["type"] == "invalid_request_error").then_some(400);
        let status = coded.filter(|code| (400..600).contains(code)).or(invalid);
        Self::Rejected(Rejection::new(status, &body.to_string(), &HeaderMap::new()))
    }

    /// The words of a refusal that a differently put request might avoid.
    pub fn complaint(&self) -> Option<&str> {
        let Self::Rejected(rejection) = self else { return None };
        (matches!(rejection.status, Some(400 | 422)) && !rejection.says(&OVERFLOW))
            .then_some(&rejection.complaint)
    }

    pub fn explain(self, account: &Account, model: &str) -> ModelError {
        let table = complain!("[providers.{}] in config.toml", "config.toml 的 [providers.{}]", account.name);
        let unavailable = |message| ModelError::Unavailable { message, status: None, retry_after: None };
        match self {
            Self::Rejected(rejection) => rejection.explain(account, model, &table),
            Self::Broken(cause) => unavailable(complain!(
                "{model} gave no whole reply ({}). Check that {} is up and within reach.",
                "{model} 没有给出完整的回复（{}）。请检查 {} 是否在运行、能否连通。",
                preview(&account.without_key(&cause), 300),
                account.origin()
            )),
            Self::Foreign => ModelError::Setup(complain!(
                "{model} answered with something other than JSON. Check `base_url` of {table}; it often ends in /v1.",
                "{model} 返回的不是 JSON。请检查 {table} 中的 `base_url`，它通常以 /v1 结尾。"
            )),
            Self::Silent(timeout) => unavailable(complain!(
                "{model} sent nothing for {timeout:?}. If it is only slow, raise `timeout` of {table}.",
                "{model} 在 {timeout:?} 内没有任何回应。如果只是慢，请调大 {table} 中的 `timeout`。"
            )),
        }
    }
}

impl Rejection {
    fn new(status: Option<u16>, body: &str, headers: &HeaderMap) -> Self {
        let json: Value = serde_json::from_str(body).unwrap_or_default();
        let places = ["/error/message", "/message", "/error", "/detail", "/0/error/message"];
        let message = places.iter().find_map(|place| json.pointer(place)?.as_str()).unwrap_or(body);
        let header = |name: &str| headers.get(name)?.to_str().ok();
        let mut details = json["error"]["details"].as_array().into_iter().flatten();
        let gemini_delay = details.find_map(|detail| detail["retryDelay"].as_str()?.strip_suffix('s'));
        let seconds = (header("retry-after-ms").and_then(|ms| Some(ms.parse::<f64>().ok()? / 1000.0)))
            .or_else(|| header("retry-after").or(gemini_delay)?.parse().ok());
        Self {
            status,
            message: truncate(message, 4000).to_owned(),
            complaint: truncate(body, 4000).to_lowercase() + &truncate(message, 4000).to_lowercase(),
            retry_after: seconds.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok()),
            should_retry: header("x-should-retry").and_then(|flag| flag.parse().ok()),
        }
    }

    fn says(&self, phrases: &[&str]) -> bool {
        phrases.iter().any(|phrase| self.complaint.contains(phrase))
    }

    fn explain(self, account: &Account, model: &str, table: &str) -> ModelError {
        let http = self.status.map(|status| format!("HTTP {status}: ")).unwrap_or_default();
        let said = format!("{http}{}", preview(&account.without_key(&self.message), 400));
        // An error in mid-reply has no status of its own: the provider behind the server failed.
        let status = self.status.unwrap_or(502);
        if status == 402 || self.says(&NO_CREDIT) && self.retry_after.is_none() || self.says(&["perday"]) {
            let message = complain!(
                "{model} has no credit or quota left ({said}). Top up, or choose another model.",
                "{model} 的余额或额度已用完（{said}）。请充值，或换一个模型。"
            );
            ModelError::Refused { message, status }
        } else if status == 413 || status != 429 && self.says(&OVERFLOW) {
            ModelError::Overflow(complain!(
                "The prompt does not fit {model} ({said}). If this recurs, lower `context` of {table}.",
                "提示词超出了 {model} 的窗口（{said}）。如果反复出现，请调小 {table} 中的 `context`。"
            ))
        } else if self.should_retry.unwrap_or(matches!(status, 408 | 409 | 429 | 500..)) {
            let message = complain!(
                "{model} is unavailable ({said}). Try again later.",
                "{model} 暂时不可用（{said}）。请稍后再试。"
            );
            ModelError::Unavailable { message, status: self.status, retry_after: self.retry_after }
        } else if matches!(status, 401 | 403) || self.says(&["api key not valid"]) {
            let cure = match account.key_variable() {
                Some(variable) => complain!(
                    "Check {variable} in the environment or in secrets.env.",
                    "请检查环境变量或 secrets.env 中的 {variable}。"
                ),
                None => complain!(
                    "Name the variable that holds its key as `api_key_env` of {table}.",
                    "请在 {table} 中用 `api_key_env` 指明存放密钥的变量。"
                ),
            };
            ModelError::Setup(complain!(
                "{model} denied access ({said}). {cure}",
                "{model} 拒绝访问（{said}）。{cure}"
            ))
        } else if matches!(status, 300..400 | 404 | 405) {
            ModelError::Setup(complain!(
                "{model} was not found ({said}). Check its name, and `base_url` of {table}; that often ends in /v1.",
                "找不到 {model}（{said}）。请检查模型名称，以及 {table} 中的 `base_url`，它通常以 /v1 结尾。"
            ))
        } else {
            ModelError::Refused {
                message: complain!("{model} refused the request ({said}).", "{model} 拒绝了请求（{said}）。"),
                status,
            }
        }
    }
}

impl From<genai::Error> for Failure {
    fn from(error: genai::Error) -> Self {
        use genai::Error::{ChatResponse, HttpError, StreamParse, WebModelCall, WebStream};
        match error {
            HttpError { status, body, headers, .. }
            | WebModelCall {
                webc_error: webc::Error::ResponseFailedStatus { status, body, headers }, ..
            } => Self::Rejected(Rejection::new(Some(status.as_u16()), &body, &headers)),
            ChatResponse { body, .. } => Self::within_reply(&body),
            WebStream { error, .. } => match error.downcast::<genai::Error>() {
                Ok(inner) => Self::from(*inner),
                Err(other) => Self::Broken(root_cause(other.as_ref())),
            },
            WebModelCall { webc_error: webc::Error::Reqwest(error), .. } => Self::Broken(root_cause(&error)),
            WebModelCall { webc_error: webc::Error::ResponseFailedNotJson { .. }, .. } => Self::Foreign,
            WebModelCall { .. } => Self::Broken("its JSON is cut off or invalid".into()),
            StreamParse { serde_error, .. } => Self::Broken(serde_error.to_string()),
            other => Self::Broken(other.to_string()),
        }
    }
}
