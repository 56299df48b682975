//! Conversations that took place elsewhere.

use std::collections::HashSet;

use ingrain_store::Entry;
use ingrain_text::Origin;

use crate::error::Result;
use crate::memory::name_of;
use crate::transcript::Voice;
use crate::{Episode, Memory, MemoryError};

const MAX_NAME_BYTES: usize = 250;
const MAX_TEXT_BYTES: usize = 1 << 20;

impl Memory {
    /// Stores the messages whose ids the conversation does not have yet, and returns how many those
    /// were. All are searchable on return.
    pub async fn add_episodes(
        &self,
        conversation: &str,
        episodes: Vec<Episode>,
        origin: Origin,
    ) -> Result<usize> {
        check_name("a conversation's id", conversation)?;
        let mut entries: Vec<(String, Entry)> = Vec::new();
        for episode in &episodes {
            check(episode)?;
            let origin = match Voice::of(&episode.speaker, origin) {
                Voice::Tool => Origin::Outside,
                Voice::Assistant => origin.min(Origin::Agent),
                Voice::Owner | Voice::Other => origin,
            };
            let subject = format!("episode_{}", name_of(&[conversation, &episode.id]));
            entries.push((
                subject.clone(),
                self.entry(origin, episode).conversation(conversation).subject(&subject),
            ));
        }
        let agent = self.agent.clone();
        let added = self.store.write(|tx| {
            Box::pin(async move {
                let (mut new, mut seen) = (Vec::new(), HashSet::new());
                for (subject, entry) in entries {
                    // `|| ''` keeps SQLite on the index of subjects.
                    let find = sqlx::query("SELECT id FROM journal WHERE subject = $1 AND agent || '' = $2");
                    let stored = find.bind(&subject).bind(&agent).fetch_optional(tx.connection()).await?;
                    new.extend((stored.is_none() && seen.insert(subject)).then_some(entry));
                }
                tx.append(new).await
            })
        });
        let added = added.await?.len();
        self.index_events().await?;
        self.index.embed_pending(usize::MAX).await?;
        Ok(added)
    }
}

fn check(episode: &Episode) -> Result<()> {
    check_name("a message's id", &episode.id)?;
    check_name("a speaker's name", &episode.speaker)?;
    if episode.text.len() > MAX_TEXT_BYTES {
        return Err(MemoryError::TooLarge(format!(
            "message `{}` is larger than 1 MiB; split it",
            episode.id
        )));
    }
    Ok(())
}

fn check_name(what: &str, name: &str) -> Result<()> {
    if name.is_empty() || name.len() > MAX_NAME_BYTES || name.contains('\0') {
        return Err(MemoryError::Invalid(format!("{what} must be 1 to {MAX_NAME_BYTES} bytes of text")));
    }
    Ok(())
}
