//! A hosted model that says nothing may be slow or hung. It keeps its whole `timeout`, but the owner is told.

use ingrain_agent::{Agent, Notice, TurnEvent, TurnEvents, TurnReport, TurnRequest};
use ingrain_text::say;
use parking_lot::Mutex;
use tokio::time::{Instant, sleep};
use tokio_util::sync::CancellationToken;

use crate::{Service, ServiceError};

impl Service {
    pub(super) async fn turn_reporting_silence(
        &self,
        agent: &Agent,
        request: &TurnRequest,
        events: TurnEvents<'_>,
        cancel: &CancellationToken,
    ) -> Result<TurnReport, ServiceError> {
        let patience = self.0.options.patience;
        let silent_since = Mutex::new(None);
        let follow = |event: TurnEvent| {
            *silent_since.lock() =
                matches!(event, TurnEvent::Drafting { .. } | TurnEvent::Discard).then(Instant::now);
            events(event);
        };
        let is_overdue = || silent_since.lock().is_some_and(|since: Instant| since.elapsed() >= patience);
        let report_once = async {
            while !is_overdue() {
                sleep(patience / 10).await;
            }
            // Not the conversation's own choice of model: the turn holds that lock.
            if let Ok(persona) = agent.persona().await
                && self.0.foundation.gateway.info(&persona.model).is_ok_and(|info| !info.embedded)
            {
                self.report_silence(events);
            }
            std::future::pending().await
        };
        tokio::select! {
            biased;
            report = agent.turn(request, &follow, cancel) => Ok(report?),
            never = report_once => never,
        }
    }

    fn report_silence(&self, events: TurnEvents<'_>) {
        let (language, seconds) = (self.language(), self.0.options.patience.as_secs());
        events(TurnEvent::Notice(Notice::warning(say!(
            language,
            "The model has sent nothing for {seconds} s. Still waiting; `ingrain doctor` tests it.",
            "模型已有 {seconds} 秒没有回应，仍在等待。可用 `ingrain doctor` 检查。"
        ))));
        events(TurnEvent::Activity(say!(language, "No word from the model yet", "模型尚未回应")));
    }
}
