//! A turn as it happens: one JSON object a line, and last of all `done` or `error`.

use std::convert::Infallible;
use std::sync::Arc;

use axum::body::Body;
use axum::response::{IntoResponse, Response};
use ingrain_agent::TurnEvent;
use ingrain_service::ServiceError;
use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio::sync::mpsc;
use tokio_util::sync::CancellationToken;

use crate::host::SharedHost;

/// The turns that this node runs for the console, by their conversations.
#[derive(Clone, Default)]
pub struct Running(Arc<Mutex<Vec<(String, CancellationToken)>>>);

/// Hands a turn's events to the browser, for as long as that listens.
#[derive(Clone)]
pub struct Watcher(mpsc::UnboundedSender<Value>);

impl Watcher {
    pub fn show(&self, event: TurnEvent) {
        self.send(match event {
            TurnEvent::Activity(text) => json!({"type": "activity", "text": text}),
            TurnEvent::Text(text) => json!({"type": "text", "text": text}),
            TurnEvent::Reasoning(text) => json!({"type": "reasoning", "text": text}),
            TurnEvent::Drafting { .. } | TurnEvent::Discard => json!({"type": "draft"}),
            TurnEvent::ToolStarted(call) => json!({"type": "tool", "call": call}),
            TurnEvent::ToolEnded { call, failed } => json!({"type": "tool", "call": call, "failed": failed}),
            // The report has them all.
            _ => return,
        });
    }

    fn send(&self, line: Value) {
        self.0.send(line).ok();
    }
}

impl Running {
    /// The turn goes on if the browser leaves; only `stop` and the server's end cancel it.
    pub fn start<F>(
        &self,
        host: &SharedHost,
        conversation: String,
        turn: impl FnOnce(Watcher, CancellationToken) -> F,
    ) -> Response
    where
        F: Future<Output = Result<ingrain_service::Response, ServiceError>> + Send + 'static,
    {
        let (lines, mut unread) = mpsc::unbounded_channel();
        let (watcher, cancel, running) = (Watcher(lines), host.turn_cancellation(), self.clone());
        watcher.send(json!({"type": "started", "conversation": conversation}));
        self.0.lock().push((conversation, cancel.clone()));
        let turn = turn(watcher.clone(), cancel.clone());
        host.see_through(Box::pin(async move {
            let ending = match turn.await {
                Ok(ingrain_service::Response::Text(text)) => json!({"type": "done", "text": text, "notices": []}),
                Ok(ingrain_service::Response::Turn(report)) => {
                    json!({"type": "done", "turn": report.turn, "text": report.reply, "notices": report.notices})
                }
                Err(error) => json!({"type": "error", "text": error.message}),
            };
            cancel.cancel();
            running.0.lock().retain(|(_, turn)| !turn.is_cancelled());
            watcher.send(ending);
        }));
        let lines = futures::stream::poll_fn(move |context| {
            unread.poll_recv(context).map(|line| line.map(|line| Ok::<_, Infallible>(format!("{line}\n"))))
        });
        // The second header keeps a proxy from holding the words back.
        ([("content-type", "application/x-ndjson"), ("x-accel-buffering", "no")], Body::from_stream(lines))
            .into_response()
    }

    pub fn stop(&self, conversation: &str) {
        self.0.lock().iter().filter(|(id, _)| id == conversation).for_each(|(_, turn)| turn.cancel());
    }

    pub fn is_busy(&self, conversation: &str) -> bool {
        self.0.lock().iter().any(|(id, _)| id == conversation)
    }
}
