//! One turn, from the message to the journal.

mod approval;
mod calls;
mod claims;
mod confidence;
mod examples;
mod extended;
mod gather;
pub mod outside;
mod prepare;
mod record;
mod replay;
mod reply;
mod request;
mod teach;
mod window;

use std::sync::Arc;
use std::time::Instant;

use ingrain_model::{Call, Message, ModelInfo};
use ingrain_rules::RuleSet;
use ingrain_store::{Entry, KeptLease, Snapshot, new_id};
use ingrain_text::{Language, Origin, complain};
use ingrain_tools::Toolbox;
use tokio::sync::OwnedMutexGuard;
use tokio_util::sync::CancellationToken;

pub use approval::Held;
pub use record::{Corrected, FailedCheck, Outcome, Step, Timing, TurnRecord, TurnReport};
pub use replay::{Case, Replayed, Variant};
pub use request::{Client, Input, MAX_MESSAGE_BYTES, TurnEvent, TurnEvents, TurnRequest};

use crate::conversation::Conversation;
use crate::history::{Round, rounds_of};
use crate::{Agent, AgentError, DueNews, Notice, NoticeKind, Persona, receipt};
use replay::Replay;

pub(crate) struct Turn<'a> {
    agent: &'a Agent,
    request: &'a TurnRequest,
    events: TurnEvents<'a>,
    began: Instant,
    snapshot: Arc<Snapshot>,
    persona: Arc<Persona>,
    rules: Arc<RuleSet>,
    toolbox: Toolbox,
    /// A call must be on offer, and allowed, here too.
    delegators_toolbox: Option<Toolbox>,
    /// Dropped before `conversation`, so that its release is queued ahead of the next turn.
    lease: Option<KeptLease>,
    conversation: OwnedMutexGuard<Conversation>,
    info: ModelInfo,
    language: Language,
    /// The round being answered, which is not in `conversation`.
    round: Round,
    /// What has been streamed of the present draft.
    draft: parking_lot::Mutex<String>,
    unsaved: Vec<Entry>,
    /// Saved unless the turn fails, and so shows its notices to nobody.
    news_given: Option<Entry>,
    replay: Option<Replay<'a>>,
    report: TurnReport,
}

impl Agent {
    /// Answers one input. By the time that this returns, all that it reports is durable; so is a
    /// failure.
    pub async fn turn(
        &self,
        request: &TurnRequest,
        events: TurnEvents<'_>,
        cancel: &CancellationToken,
    ) -> Result<TurnReport, AgentError> {
        request.check()?;
        let mut turn = Turn::begin(self, request, events, None).await?;
        let ended = cancel.run_until_cancelled(Box::pin(turn.run())).await;
        turn.record(ended.unwrap_or(Ok(Outcome::Cancelled))).await
    }
}

impl<'a> Turn<'a> {
    async fn begin(
        agent: &'a Agent,
        request: &'a TurnRequest,
        events: TurnEvents<'a>,
        replay: Option<Replay<'a>>,
    ) -> Result<Self, AgentError> {
        let began = Instant::now();
        let (mut conversation, lease) = match (&request.conversation, &request.client.history) {
            (id, None) => agent.conversation_for_turn(id).await?,
            (_, Some(history)) => {
                let mut conversation = Conversation::default();
                conversation.rounds = rounds_of(history, request.speaker);
                (Arc::new(tokio::sync::Mutex::new(conversation)).lock_owned().await, None)
            }
        };
        let snapshot = agent.files.snapshot().await?;
        let (persona, rules) = match &replay {
            Some(Replay { variant, .. }) => (variant.persona.clone(), variant.rules.clone()),
            None => (agent.persona_as_of(&snapshot)?, agent.rules.as_of(&snapshot).await?),
        };
        let model = conversation.choices.model.clone().unwrap_or_else(|| persona.model.clone());
        let info = agent.foundation.gateway.info(&model)?;
        let round = request.input.round(&mut conversation, request.speaker)?;
        let project = request.project.clone().or_else(|| conversation.choices.project.clone());
        let record = TurnRecord { model, project, channel: request.channel.clone(), ..TurnRecord::default() };
        Ok(Self {
            language: if Language::of(request.input.text()) == Language::Zh {
                Language::Zh
            } else {
                agent.settings.language
            },
            report: TurnReport {
                turn: round.turn.clone(),
                conversation: request.conversation.clone(),
                record,
                ..TurnReport::default()
            },
            toolbox: persona.toolbox.clone(),
            delegators_toolbox: None,
            draft: parking_lot::Mutex::default(),
            unsaved: Vec::new(),
            news_given: None,
            replay,
            agent,
            request,
            events,
            began,
            snapshot,
            persona,
            rules,
            lease,
            conversation,
            info,
            round,
        })
    }

    async fn run(&mut self) -> Result<Outcome, AgentError> {
        if self.opens_conversation() {
            self.confirm_identity();
        }
        self.give_news().await?;
        let problems = self.snapshot.problems.iter().chain(self.rules.problems());
        for problem in problems.map(ToString::to_string).collect::<Vec<_>>() {
            self.warn(problem).await?;
        }
        self.gather_tools().await?;
        match &self.request.input {
            Input::Correction(text) if text.trim().is_empty() => {
                let nothing = || {
                    AgentError::Invalid(complain!(
                        "say what to learn, as `/correct TEXT`",
                        "请用 `/correct TEXT` 说明要学什么"
                    ))
                };
                let last = self.conversation.rounds.last().filter(|round| round.speaker == Origin::Owner);
                let unsure = last.ok_or_else(nothing)?.ask().to_owned();
                self.hear(&unsure).await
            }
            Input::Message(text) | Input::Correction(text) => self.hear(text).await,
            Input::Feedback { text, .. } => Ok(self.learn_from(text).await?.unwrap_or_default()),
            Input::Results(results) => {
                results.iter().for_each(|result| self.say(result.clone(), Origin::Outside));
                self.reply(Vec::new()).await
            }
            Input::Decision(approval) => self.resume(approval).await,
        }
    }

    async fn hear(&mut self, text: &str) -> Result<Outcome, AgentError> {
        self.say(Message::user(text), self.request.speaker);
        if self.is_owners() && self.round.ask() != text {
            self.notify(receipt::credential_withheld(self.language));
        }
        if let Some(quoted) = &self.request.quoted {
            self.say(Message::user(quoted), Origin::Outside);
        }
        if matches!(self.request.input, Input::Message(_))
            && let Some(outcome) = self.let_extensions_hear(text).await?
        {
            return Ok(outcome);
        }
        let outcome = match self.learn_from(text).await? {
            Some(outcome) => outcome,
            None => self.reply(Vec::new()).await?,
        };
        if outcome == Outcome::Completed {
            self.tell_if_not_remembered(text);
        }
        Ok(outcome)
    }

    async fn give_news(&mut self) -> Result<(), AgentError> {
        self.agent.read_news().await?;
        if self.is_owners() && !self.request.overheard {
            let DueNews { notices, given } = self.agent.known_news(&self.persona).await?;
            notices.into_iter().for_each(|notice| self.notify(notice));
            self.news_given = given;
        }
        Ok(())
    }

    fn opens_conversation(&self) -> bool {
        self.conversation.rounds.is_empty() && self.conversation.digest.is_none()
    }

    fn call(&self, purpose: &'static str) -> Call<'_> {
        let purpose = if self.replay.is_some() { "trial" } else { purpose };
        Call { agent: self.agent.name.as_str(), model: &self.report.record.model, purpose }
    }

    /// For reflection and summaries.
    fn light_call(&self, purpose: &'static str) -> Call<'_> {
        let call = self.call(purpose);
        Call { model: self.agent.settings.light_model.as_deref().unwrap_or(call.model), ..call }
    }

    fn is_owners(&self) -> bool {
        self.request.speaker == Origin::Owner && !self.request.client.chore && self.replay.is_none()
    }

    fn notify(&mut self, notice: Notice) {
        (self.events)(TurnEvent::Notice(notice.clone()));
        self.report.notices.push(notice);
    }

    fn has_given_receipt(&self) -> bool {
        self.report.notices.iter().any(|notice| notice.kind == NoticeKind::Receipt)
    }

    /// Only a turn whose notices the owner reads uses up a warning.
    async fn warn(&mut self, text: String) -> Result<(), AgentError> {
        if self.is_owners()
            && let Some(notice) = self.agent.warn_once(text).await?
        {
            self.notify(notice);
        }
        Ok(())
    }
}

impl Input {
    /// The round that this input opens, or the one that it continues, taken out of the history.
    fn round(&self, conversation: &mut Conversation, speaker: Origin) -> Result<Round, AgentError> {
        let continued = match self {
            Self::Message(_) | Self::Correction(_) | Self::Feedback { .. } => {
                return Ok(Round::new(&new_id("turn"), speaker));
            }
            Self::Results(results) => {
                conversation.rounds.last().filter(|round| results.iter().any(|result| round.awaits(result)))
            }
            Self::Decision(approval) => {
                conversation.rounds.iter().find(|round| approval.detail["turn"] == *round.turn)
            }
        };
        let mut round = match (continued, self) {
            (Some(round), _) => round.clone(),
            (None, Self::Decision(approval)) => {
                Round::new(approval.detail["turn"].as_str().unwrap_or_default(), speaker)
            }
            (None, _) => {
                return Err(AgentError::Invalid(
                    "these tool results follow no call; send the call with them".into(),
                ));
            }
        };
        if round.turn.is_empty() {
            conversation.rounds.pop();
            round.turn = new_id("turn");
        }
        Ok(round)
    }
}
