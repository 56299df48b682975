//! What becomes of old conversations: a summary, and deletion where the owner has set a period.

use ingrain_text::{Origin, estimate_tokens};
use jiff::{Timestamp, ToSpan};

use super::backlog::Stage;
use crate::error::Result;
use crate::indexing::item_of;
use crate::reading::is_small_talk;
use crate::summary::{Reader, Summary};
use crate::transcript::{Line, SPOKEN};
use crate::{Erased, Memory};

const VERBATIM_DAYS: u32 = 30;
/// Less than this is its own summary.
const WORTH_SUMMARISING_TOKENS: usize = 120;
const SUMMARY_TOKENS: usize = 300;

impl Memory {
    /// Messages from before this are due for a summary.
    pub(super) fn old_before(&self, retention_days: Option<u32>) -> Timestamp {
        self.days_ago(retention_days.map_or(VERBATIM_DAYS, |days| days.min(VERBATIM_DAYS)))
    }

    /// It moves once a day, so that a long conversation is not summarised a minute at a time.
    fn days_ago(&self, days: u32) -> Timestamp {
        let date = self.date_of(self.store.now()).checked_sub(days.min(36_500).cast_signed().days());
        date.map_or(Timestamp::UNIX_EPOCH, |date| self.start_of(date))
    }

    pub(super) async fn summarise_piece(
        &self,
        reader: Reader<'_>,
        piece: Vec<Line>,
        mark: i64,
    ) -> Result<()> {
        let (Some(first), Some(upto)) = (piece.first().cloned(), piece.last().map(|line| line.event)) else {
            return Ok(());
        };
        let size: usize = piece
            .iter()
            .filter(|line| !is_small_talk(&line.text))
            .map(|line| estimate_tokens(&line.text))
            .sum();
        if size < WORTH_SUMMARISING_TOKENS {
            return Ok(());
        }
        let text = self.summarise(reader, "", piece, SUMMARY_TOKENS).await?;
        let origin = self.least_trusted(&first.conversation, upto).await?;
        let summary = Summary { from: first.event, upto, began: first.at, project: first.project, text };
        self.check_unerased(mark).await?;
        self.store.append(vec![self.entry(origin, &summary).conversation(&first.conversation)]).await?;
        self.index_events().await
    }

    /// Deletes the messages that are older than `days` and have been both distilled and summarised.
    pub(super) async fn expire(&self, days: u32) -> Result<()> {
        let before = self.days_ago(days);
        if !self.has_words_before(before, 0).await? {
            return Ok(());
        }
        let expired = sqlx::query_as(
            "SELECT conversation, MAX(id) FROM journal WHERE agent = $1 AND kind IN ($2, $3) AND at < $4
               AND id <= (SELECT last_event FROM job_cursors WHERE agent = $1 AND job = $5 || conversation)
               AND id <= (SELECT last_event FROM job_cursors WHERE agent = $1 AND job = $6 || conversation)
             GROUP BY conversation",
        );
        let expired = expired.bind(&self.agent).bind(SPOKEN[0]).bind(SPOKEN[1]).bind(before.as_millisecond());
        let expired = expired.bind(Stage::Distillation.cursor()).bind(Stage::Summary.cursor());
        let expired: Vec<(String, i64)> = expired.fetch_all(self.store.reader()).await?;
        for (conversation, upto) in &expired {
            let mut said = self.events().conversation(conversation).kinds(&SPOKEN).before(upto + 1);
            while let Some(mut events) = said.next_page().await? {
                events.retain(|event| event.at < before);
                let items: Vec<_> = events.iter().filter_map(item_of).map(|item| item.key).collect();
                self.index.remove(&items).await?;
                let ids: Vec<i64> = events.iter().map(|event| event.id).collect();
                let erased = self.entry(Origin::Agent, &Erased {}).conversation(conversation);
                let deleted = self.store.write(|tx| {
                    Box::pin(async move {
                        tx.erase_events(&ids).await?;
                        tx.append(vec![erased]).await
                    })
                });
                deleted.await?;
            }
        }
        if !expired.is_empty() {
            self.store.scrub().await?;
        }
        Ok(())
    }
}
