//! Where a turn consults the agent's extensions.

use ingrain_model::Message;
use ingrain_search::Query;

use super::{Outcome, Turn};
use crate::{AgentError, Moment, Supplement};

impl Turn<'_> {
    fn moment<'m>(&'m self, message: &'m str) -> Moment<'m> {
        Moment {
            agent: self.agent,
            persona: &self.persona,
            opens_conversation: self.opens_conversation(),
            channel: &self.request.channel,
            speaker: self.request.audience(),
            language: self.language,
            small_model: self.info.small,
            message,
        }
    }

    pub(super) async fn gather_tools(&mut self) -> Result<(), AgentError> {
        let small = self.info.small;
        if let Some(delegator) = &self.request.delegator {
            let theirs = delegator.persona().await?;
            self.toolbox = self.agent.toolbox_within(&self.persona, delegator, &theirs)?;
            let mut bounds = theirs.toolbox.clone();
            let files = delegator.files.snapshot().await?;
            for extension in &delegator.extensions {
                bounds.extend(extension.tools(delegator, &files, small).await.0);
            }
            self.delegators_toolbox = Some(bounds);
        }
        for extension in &self.agent.extensions {
            let files = self.replay.as_ref().map_or(&self.snapshot, |replay| &replay.variant.snapshot);
            let (tools, warnings) = extension.tools(self.agent, files, small).await;
            self.toolbox.extend(tools);
            for warning in warnings {
                self.warn(warning).await?;
            }
        }
        Ok(())
    }

    /// Returns an outcome if an extension has answered the owner's message itself.
    pub(super) async fn let_extensions_hear(&mut self, text: &str) -> Result<Option<Outcome>, AgentError> {
        if !self.is_owners() || self.request.overheard {
            return Ok(None);
        }
        for extension in &self.agent.extensions {
            if let Some(reply) = extension.hear(self.moment(text)).await? {
                self.answer(Message::assistant(reply));
                return Ok(Some(Outcome::Completed));
            }
        }
        Ok(None)
    }

    pub(super) async fn supplement(&self, ask: &str, query: &Query) -> Result<Supplement, AgentError> {
        let mut all = Supplement::default();
        if !self.request.client.chore {
            for extension in &self.agent.extensions {
                let Supplement { standing, passing } = extension.context(self.moment(ask), query).await?;
                all.standing.extend(standing);
                all.passing.extend(passing);
            }
        }
        Ok(all)
    }
}
