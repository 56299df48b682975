//! What has yet to be read, conversation by conversation.

use ingrain_text::estimate_tokens;
use jiff::Timestamp;

use crate::Memory;
use crate::error::Result;
use crate::summary::{Reader, pieces};
use crate::transcript::{Line, SPOKEN};

const EVENTS_AT_ONCE: usize = 400;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    Distillation,
    Summary,
}

impl Stage {
    /// Alone it names the event before which all is done; with a conversation's id, how far that one is.
    pub fn cursor(self) -> &'static str {
        match self {
            Self::Distillation => "memory/distilled/",
            Self::Summary => "memory/summarised/",
        }
    }
}

#[derive(Clone, Debug)]
pub struct Backlog {
    pub conversation: String,
    pub upto: i64,
    pub last_at: Timestamp,
}

/// The tokens that may still be sent to a model.
pub struct Allowance(pub usize);

impl Memory {
    /// The conversations with unread messages from before `before`, the longest waiting first.
    pub(super) async fn backlog(&self, stage: Stage, before: Timestamp) -> Result<Vec<Backlog>> {
        let floor = self.cursor(stage.cursor()).await?;
        if !self.has_words_before(before, floor).await? {
            return Ok(Vec::new());
        }
        let newest = self.events().kinds(&SPOKEN).newest_first().limit(1).fetch_raw().await?;
        let newest = newest.first().map_or(floor, |event| event.id);
        // `|| ''` keeps SQLite off the index of conversations, all of which it would read.
        let unread = sqlx::query_as(
            "SELECT conversation || '', MIN(id), MAX(CASE WHEN at < $6 THEN id ELSE 0 END), MAX(at) FROM journal
             WHERE agent = $1 AND kind IN ($2, $3) AND id > $4 AND conversation || '' IS NOT NULL
               AND id > COALESCE((SELECT last_event FROM job_cursors WHERE agent = $1 AND job = $5 || conversation), 0)
             GROUP BY conversation || '' ORDER BY MIN(id)",
        );
        let unread =
            unread.bind(&self.agent).bind(SPOKEN[0]).bind(SPOKEN[1]).bind(floor).bind(stage.cursor());
        let unread: Vec<(String, i64, i64, i64)> =
            unread.bind(before.as_millisecond()).fetch_all(self.store.reader()).await?;
        let done = unread.first().map_or(newest, |(_, first, ..)| first - 1);
        if done > floor {
            self.move_cursor(stage.cursor(), done).await?;
        }
        let due = unread.into_iter().filter(|(_, _, upto, _)| *upto > 0);
        let time = |at| Timestamp::from_millisecond(at).unwrap_or_default();
        Ok(due.map(|(conversation, _, upto, at)| Backlog { conversation, upto, last_at: time(at) }).collect())
    }

    /// Whether a message after an event is older than `time`. The first few tell, even if a clock was wrong.
    pub(super) async fn has_words_before(&self, time: Timestamp, after: i64) -> Result<bool> {
        let oldest = self.events().kinds(&SPOKEN).after(after).limit(EVENTS_AT_ONCE).fetch_raw().await?;
        Ok(oldest.iter().any(|said| said.at < time))
    }

    /// Reads a backlog in pieces that fit the model, noting its progress after each. Returns what was stored.
    pub(super) async fn read_through(
        &self,
        stage: Stage,
        reader: Reader<'_>,
        backlog: &Backlog,
        allowance: &mut Allowance,
    ) -> Result<Vec<String>> {
        let cursor = format!("{}{}", stage.cursor(), backlog.conversation);
        let mut stored = Vec::new();
        while allowance.0 > 0 {
            let (mark, done) = (self.erasure_mark().await?, self.cursor(&cursor).await?);
            let events = self.events().conversation(&backlog.conversation).kinds(&SPOKEN).after(done);
            let events = events.before(backlog.upto + 1).limit(EVENTS_AT_ONCE).fetch_raw().await?;
            let Some(last) = events.last().map(|event| event.id) else { break };
            let lines: Vec<Line> = events.iter().filter_map(Line::read).collect();
            // A project's words must not end up in a note or summary that goes everywhere.
            let runs = lines.chunk_by(|earlier, later| earlier.project == later.project);
            let mut pieces = runs
                .flat_map(|run| pieces(run.to_vec(), reader.piece_tokens()))
                .collect::<Vec<_>>()
                .into_iter()
                .peekable();
            while let Some(piece) = pieces.next() {
                if !reader.info.small {
                    allowance.0 = allowance
                        .0
                        .saturating_sub(piece.iter().map(|line| estimate_tokens(&line.text)).sum());
                }
                let end = piece.last().map_or(last, |line| line.event);
                match stage {
                    Stage::Distillation => stored.extend(self.distil_piece(reader, &piece, mark).await?),
                    Stage::Summary => self.summarise_piece(reader, piece, mark).await?,
                }
                // Stopping within a message would start it again, and so never get past a long one.
                if pieces.peek().and_then(|next| next.first()).is_some_and(|next| next.event > end) {
                    self.move_cursor(&cursor, end).await?;
                    if allowance.0 == 0 {
                        return Ok(stored);
                    }
                }
            }
            self.move_cursor(&cursor, last).await?;
        }
        Ok(stored)
    }
}
