//! OpenAI's Chat Completions, with an agent in the place of the model.

mod chore;
mod completion;
mod messages;
mod notices;
mod release;
mod request;
mod stream;

use axum::extract::State;
use axum::http::HeaderMap;
use axum::response::{IntoResponse, Response};
use axum::{Extension, Json};
use ingrain_agent::{Input, TurnEvents, TurnReport, TurnRequest};
use ingrain_model::Format;
use ingrain_service::{Caller, DEFAULT_AGENT, Response as Sent, Service, ServiceError};
use ingrain_store::new_id;
use tokio_util::sync::CancellationToken;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use self::completion::{Completion, Presentation};
use self::notices::Placement;
use self::request::ChatRequest;
use crate::access::Namespace;
use crate::error::ApiError;
use crate::extract::{Body, header_text};
use crate::state::Api;
use crate::turn::unless_cancelled;

const CHANNEL: &str = "api";

pub fn routes() -> OpenApiRouter<Api> {
    OpenApiRouter::new().routes(routes!(complete))
}

/// Talk to an agent.
#[utoipa::path(
    post,
    path = "/v1/chat/completions",
    params(
        ("X-Conversation-Id" = Option<String>, Header,
            description = "The server keeps the history, and takes only the last user message or tool results"),
        ("X-Ingrain-Project" = Option<String>, Header, description = "Use this project's rules and memory"),
        ("X-Ingrain-Sender" = Option<String>, Header, description = "Whose words a relay passes on"),
        ("X-Ingrain-Notices" = Option<String>, Header, description = "`field` keeps notices out of the content"),
    ),
    request_body = ChatRequest,
    responses((
        status = OK,
        description = "The reply or, with `stream`, its chunks",
        content((Completion = "application/json"), (String = "text/event-stream"))
    ))
)]
async fn complete(
    State(api): State<Api>,
    Extension(caller): Extension<Caller>,
    headers: HeaderMap,
    Body(mut asked): Body<ChatRequest>,
) -> Result<Response, ApiError> {
    let agent = asked.model.take().unwrap_or_else(|| caller.agent().unwrap_or(DEFAULT_AGENT).to_owned());
    caller.may_use(&agent)?;
    let namespace = Namespace::of(&caller);
    let kept = header_text(&headers, "X-Conversation-Id")?;
    let conversation = namespace.stored(&kept.map_or_else(|| new_id("chat"), str::to_owned));
    let (streamed, streams_usage) = (asked.stream == Some(true), asked.wants_usage());
    let (input, images, client) = asked.into_turn(kept.is_some())?;
    if let Input::Message(text) = &input {
        caller.may_say(text)?;
    }
    let placement = Placement::named(header_text(&headers, "X-Ingrain-Notices")?)?;
    let presentation = Presentation {
        id: new_id("chatcmpl"),
        created: api.service.store().now().as_second(),
        model: agent.clone(),
        notices: if client.format == Format::Text { placement } else { Placement::Field },
        namespace,
        streams_usage,
    };
    let request = TurnRequest {
        speaker: caller.speaker(header_text(&headers, "X-Ingrain-Sender")?),
        project: header_text(&headers, "X-Ingrain-Project")?.map(str::to_owned),
        streamed,
        images,
        client,
        ..TurnRequest::new(CHANNEL, Some(&conversation), input)
    };
    let turn = Turn { service: api.service.clone(), agent, request, cancel: api.cancellation() };
    if streamed {
        return stream::respond(&api, turn, presentation).await;
    }
    let _while_awaited = turn.cancel.clone().drop_guard();
    let report = api.finish(turn.run(&|_| {})).await?;
    Ok(Json(presentation.whole(&report)).into_response())
}

/// A turn that is ready to run in a task of its own.
struct Turn {
    service: Service,
    agent: String,
    request: TurnRequest,
    cancel: CancellationToken,
}

impl Turn {
    async fn run(self, events: TurnEvents<'_>) -> Result<TurnReport, ServiceError> {
        let conversation = self.request.conversation.clone();
        // Boxed, since the future is large and would be copied on its way into the task.
        match Box::pin(self.service.send(&self.agent, self.request, events, &self.cancel)).await? {
            Sent::Turn(report) => unless_cancelled(*report),
            Sent::Text(reply) => Ok(TurnReport { reply, conversation, ..TurnReport::default() }),
        }
    }
}
