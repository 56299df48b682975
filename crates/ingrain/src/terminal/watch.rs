//! Running a turn in front of the person: frames, Ctrl-C, and keys typed meanwhile.

use std::time::Duration;

use ingrain_agent::TurnEvents;
use ingrain_model::Progress;
use ingrain_service::Response;
use ingrain_text::Language;
use parking_lot::Mutex;
use tokio::signal::unix::{SignalKind, signal};
use tokio::time::MissedTickBehavior;
use tokio_util::sync::CancellationToken;

use super::keyboard::Keyboard;
use super::slash::{self, Typed};
use super::turn_view::TurnView;

const FRAME: Duration = Duration::from_millis(40);

/// A download in the middle of a chat is told by the spinner, since a bar would draw over it.
#[derive(Default)]
pub struct Downloading(Mutex<Option<String>>);

impl Progress for Downloading {
    fn report(&self, task: &str, done: u64, total: u64) {
        *self.0.lock() = (done < total).then(|| format!("{task} {}%", done.saturating_mul(100) / total));
    }
}

/// Shows `turn` from start to end. What is typed meanwhile is added to `typed`.
pub async fn watch(
    language: Language,
    downloading: &Downloading,
    typed: &mut String,
    turn: impl AsyncFnOnce(TurnEvents<'_>, &CancellationToken) -> anyhow::Result<Response>,
) -> anyhow::Result<Response> {
    let mut interrupts = signal(SignalKind::interrupt())?;
    let mut keyboard = Keyboard::listen(typed)?;
    let view = Mutex::new(TurnView::new(language));
    let cancel = CancellationToken::new();
    let mut frames = tokio::time::interval_at(tokio::time::Instant::now() + FRAME, FRAME);
    frames.set_missed_tick_behavior(MissedTickBehavior::Delay);
    let response = {
        let events = |event| {
            // A download that failed never reports its end.
            downloading.0.lock().take();
            view.lock().take(event);
        };
        let mut turn = std::pin::pin!(turn(&events, &cancel));
        loop {
            let stop = tokio::select! {
                response = &mut turn => break response,
                _ = interrupts.recv() => true,
                _ = frames.tick() => {
                    let (typed, download) = (keyboard.typed(), downloading.0.lock().clone());
                    view.lock().frame(download, &typed);
                    typed.ends_with('\n') && typed.lines().last().is_some_and(|line| slash::read(line) == Typed::Stop)
                }
            };
            if stop {
                keyboard.clear();
                cancel.cancel();
            }
        }
    };
    *typed = keyboard.typed();
    match &response {
        Ok(Response::Turn(report)) => view.into_inner().end(report),
        _ => view.into_inner().keep_draft(),
    }
    response
}
