//! Asking the person: a message, a line, a choice or a secret.

use std::io::{self, Write};
use std::sync::Arc;

use ingrain_text::{Language, complain, fold, say};
use parking_lot::Mutex;
use rustyline::error::ReadlineError;
use rustyline::history::MemHistory;
use rustyline::{ColorMode, CompletionType, Config, Editor};
use tokio::task::spawn_blocking;

use super::keyboard::Unechoed;
use super::screen::{has_colour, tell};
use super::slash::Suggestions;
use super::styled::{BOLD, CODE, DIM, PLAIN, WARNING, paint};
use crate::context::printable;

pub const HISTORY_LINES: usize = 500;

/// The person gave no answer.
#[derive(Debug, thiserror::Error)]
pub enum Left {
    #[error("stopped with Ctrl-C")]
    Interrupted,
    #[error("the input ended")]
    Ended,
    #[error("{}", complain!("the terminal cannot be read: {0}", "无法读取终端：{0}", .0))]
    Unreadable(String),
}

impl From<ReadlineError> for Left {
    fn from(error: ReadlineError) -> Self {
        match error {
            ReadlineError::Interrupted => Self::Interrupted,
            ReadlineError::Eof => Self::Ended,
            error => unreadable(error),
        }
    }
}

fn unreadable(error: impl ToString) -> Left {
    Left::Unreadable(error.to_string())
}

/// Reads on a blocking thread, so that the runtime can work meanwhile.
pub struct Prompt {
    pub language: Language,
    editor: Arc<Mutex<Editor<Suggestions, MemHistory>>>,
}

impl Prompt {
    pub fn new(language: Language) -> Result<Self, Left> {
        let colour = if has_colour() { ColorMode::Enabled } else { ColorMode::Disabled };
        let config = Config::builder()
            .max_history_size(HISTORY_LINES)?
            .completion_type(CompletionType::List)
            .color_mode(colour)
            .build();
        let mut editor = Editor::with_history(config.clone(), MemHistory::with_config(&config))?;
        editor.set_helper(Some(Suggestions(language)));
        Ok(Self { language, editor: Arc::new(Mutex::new(editor)) })
    }

    pub fn remember(&self, message: &str) {
        self.editor.lock().add_history_entry(printable(message)).ok();
    }

    async fn line(&self, label: &str, begun: &str) -> Result<String, Left> {
        let (editor, label, begun) =
            (self.editor.clone(), (printable(label), paint(BOLD, label)), begun.to_owned());
        Ok(spawn_blocking(move || editor.lock().readline_with_initial(&label, (&begun, "")))
            .await
            .map_err(unreadable)??)
    }

    /// A backslash at the end asks for another line.
    pub async fn message(&self, begun: &str) -> Result<String, Left> {
        let mut message = self.line("> ", begun).await?;
        while message.ends_with('\\') {
            message.pop();
            message.push('\n');
            message.push_str(&self.line("  ", "").await?);
        }
        Ok(message)
    }

    /// An empty answer takes `usual`, which may be empty too.
    pub async fn text(&self, question: &str, usual: &str) -> Result<String, Left> {
        let label =
            if usual.is_empty() { format!("{question} › ") } else { format!("{question} [{usual}] › ") };
        let answer = self.line(&label, "").await?;
        Ok(if answer.trim().is_empty() { usual } else { answer.trim() }.to_owned())
    }

    /// Asks until `read` accepts the answer; its error says what is wrong.
    pub async fn until<T>(
        &self,
        question: &str,
        usual: &str,
        read: impl Fn(&str) -> Result<T, String>,
    ) -> Result<T, Left> {
        loop {
            match read(&self.text(question, usual).await?) {
                Ok(answer) => return Ok(answer),
                Err(complaint) => tell(WARNING, "! ", &complaint),
            }
        }
    }

    /// The index of the option chosen. An option's lines after the first describe it.
    pub async fn choose(&self, question: &str, options: &[String], usual: usize) -> Result<usize, Left> {
        tell(BOLD, "", &format!("\n{question}"));
        for (option, number) in options.iter().zip(1..) {
            let (title, details) = option.split_once('\n').unwrap_or((option, ""));
            tell(if number == usual + 1 { CODE } else { PLAIN }, &format!("{number:>3}  "), title);
            details.lines().for_each(|detail| tell(DIM, "     ", detail));
        }
        let count = options.len();
        let read = |answer: &str| {
            let answer = fold(answer);
            let numbered = answer
                .parse()
                .ok()
                .filter(|number| (1..=count).contains(number))
                .map(|number: usize| number - 1);
            let named = || options.iter().position(|option| fold(option) == answer);
            numbered.or_else(named).ok_or_else(|| {
                say!(self.language, "Type a number from 1 to {count}.", "请输入 1 到 {count} 之间的数字。")
            })
        };
        self.until(self.language.pick("Number", "序号"), &(usual + 1).to_string(), read).await
    }

    pub async fn secret(&self, question: &str) -> Result<String, Left> {
        let _unechoed = Unechoed::by_line().map_err(unreadable)?;
        write!(anstream::stdout(), "{}", paint(BOLD, &format!("{question} › ")))
            .and_then(|()| io::stdout().flush())
            .map_err(unreadable)?;
        let answer = tokio::select! {
            line = spawn_blocking(|| io::stdin().lines().next()) => line.map_err(unreadable)?.ok_or(Left::Ended),
            _ = tokio::signal::ctrl_c() => Err(Left::Interrupted),
        };
        tell(PLAIN, "", "");
        Ok(answer?.map_err(unreadable)?.trim().to_owned())
    }
}
