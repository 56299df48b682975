//! Showing a reply while it is written.

use std::time::Duration;

use ingrain_agent::{Notice, NoticeKind, TurnEvent};
use parking_lot::Mutex;
use tokio::time::sleep;

use super::Chat;
use super::bot::Bot;

/// The sign that the bot is typing lasts five seconds.
const TYPING: Duration = Duration::from_secs(4);

#[derive(Default)]
pub(super) struct Draft(Mutex<Progress>);

#[derive(Default)]
struct Progress {
    text: String,
    /// A rule's check may yet replace it, so nobody sees it.
    is_withheld: bool,
    /// Stands in for the text until there is some, as when a provider is silent.
    warning: String,
}

impl Draft {
    pub fn follow(&self, event: TurnEvent) {
        let mut progress = self.0.lock();
        match event {
            TurnEvent::Drafting { checked } => {
                (progress.text, progress.is_withheld) = (String::new(), checked)
            }
            TurnEvent::Notice(Notice { kind: NoticeKind::Warning, text }) => progress.warning = text,
            TurnEvent::Text(text) if !progress.is_withheld => progress.text.push_str(&text),
            TurnEvent::Discard => progress.text.clear(),
            _ => {}
        }
    }

    pub fn is_withheld(&self) -> bool {
        self.0.lock().is_withheld
    }

    fn text_for(&self, chat: &Chat) -> String {
        let Progress { text, warning, .. } = &*self.0.lock();
        if text.is_empty() && chat.is_private { warning.clone() } else { text.clone() }
    }
}

impl Bot {
    /// Runs `turn`, and returns its result with the id of the message that shows its draft, if one does.
    pub(super) async fn showing<T>(
        &self,
        chat: &Chat,
        id: i64,
        draft: &Draft,
        turn: impl Future<Output = T>,
    ) -> (T, Option<String>) {
        let channel = &self.post.channel;
        let shown = tokio::sync::Mutex::new(None::<String>);
        let typing = async {
            loop {
                tokio::join!(channel.show_typing(chat), sleep(TYPING));
            }
        };
        let drafting = async {
            let mut last = String::new();
            loop {
                sleep(self.post.pace.draft * if chat.is_private { 1 } else { 3 }).await;
                let text = draft.text_for(chat);
                if text == last || text.trim().is_empty() {
                    continue;
                }
                let mut known = shown.lock().await;
                if chat.is_private || known.is_some() {
                    let message = known.clone();
                    drop(known);
                    channel.show_draft(chat, id, &text, message.as_deref()).await;
                } else {
                    // The reply must wait for this message's id, or the draft would stay beside it.
                    *known = channel.show_draft(chat, id, &text, None).await;
                }
                last = text;
            }
        };
        let ended = async {
            let result = turn.await;
            (result, shown.lock().await.clone())
        };
        tokio::select! {
            ended = ended => ended,
            never = typing => never,
            never = drafting => never,
        }
    }
}
