//! Talking with a person at a terminal: the chat, and the questions of set-up.

mod conversations;
mod draft;
mod keyboard;
mod line;
mod markdown;
mod model_choice;
mod prompt;
mod request;
mod screen;
mod session;
mod slash;
mod styled;
mod turn_view;
mod watch;
mod welcome;

use std::io::{self, IsTerminal};

pub use line::{End, Line};
pub use model_choice::{Embedded, HostedChoice};
pub use prompt::Prompt;
pub use request::{Recent, Request};
pub use screen::tell;
pub use session::Session;
pub use styled::{BOLD, DIM, SUCCESS, WARNING};
pub use welcome::{Asking, fetch_downloads, set_up, try_model, welcome};

/// Leaving a question of set-up with Ctrl-C or Ctrl-D is no error to report.
pub fn unless_left<T>(outcome: anyhow::Result<T>) -> anyhow::Result<Option<T>> {
    match outcome {
        Err(error)
            if matches!(error.downcast_ref(), Some(prompt::Left::Interrupted | prompt::Left::Ended)) =>
        {
            Ok(None)
        }
        outcome => outcome.map(Some),
    }
}

/// Whether there is a person to ask.
pub fn is_attended() -> bool {
    io::stdin().is_terminal() && io::stdout().is_terminal()
}
