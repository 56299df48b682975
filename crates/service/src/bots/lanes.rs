//! Chats are served side by side, and each one in order.

use std::collections::HashMap;

use parking_lot::Mutex;
use tokio_util::sync::{CancellationToken, DropGuard};

#[derive(Default)]
pub(super) struct Lanes(Mutex<HashMap<String, Lane>>);

#[derive(Default)]
struct Lane {
    /// Cancelled when the last to join has left.
    last: Option<CancellationToken>,
    stop: CancellationToken,
}

impl Lane {
    fn is_busy(&self) -> bool {
        self.last.as_ref().is_some_and(|last| !last.is_cancelled())
    }
}

/// Dropping it lets the next in the lane go.
pub(super) struct Place {
    ahead: Option<CancellationToken>,
    pub stop: CancellationToken,
    _leaving: DropGuard,
}

impl Place {
    pub async fn wait(&self) {
        if let Some(ahead) = &self.ahead {
            ahead.cancelled().await;
        }
    }
}

impl Lanes {
    pub fn join(&self, chat: String) -> Place {
        let mut lanes = self.0.lock();
        lanes.retain(|_, lane| lane.is_busy());
        let (lane, left) = (lanes.entry(chat).or_default(), CancellationToken::new());
        Place { ahead: lane.last.replace(left.clone()), stop: lane.stop.clone(), _leaving: left.drop_guard() }
    }

    /// Stops all that has joined the lane so far.
    pub fn stop(&self, chat: &str) {
        if let Some(lane) = self.0.lock().get_mut(chat) {
            std::mem::take(&mut lane.stop).cancel();
        }
    }
}
