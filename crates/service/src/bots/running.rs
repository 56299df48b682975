//! Starting the bots, each under its own lease.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use ingrain_store::new_id;
use tokio::task::JoinSet;
use tokio_util::sync::CancellationToken;

use super::bot::Bot;
use super::news::{Newsdesk, watch_for_news};
use super::settings::Profile;
use super::{BotSettings, Channel, Trouble};
use crate::{ErrorKind, Service, ServiceError};

#[derive(Clone, Copy, Debug)]
pub struct Pace {
    /// How long a bot stays with a process that has died.
    pub lease: Duration,
    /// The wait after a first failure. It doubles with each further one, up to 16 times this.
    pub backoff: Duration,
    /// Between two looks at the journal, which serve all the bots, unless a commit is heard of.
    pub news: Duration,
    /// Between two showings of a draft; thrice this in a group, where fewer messages are allowed.
    pub draft: Duration,
}

impl Default for Pace {
    fn default() -> Self {
        let second = Duration::from_secs(1);
        Self { lease: 12 * second, backoff: second, news: second, draft: second }
    }
}

impl Pace {
    pub(super) fn wait_after(self, trouble: &Trouble, earlier_failures: u32) -> Duration {
        match trouble {
            Trouble::Throttled(wait) => self.backoff.max(*wait),
            Trouble::TokenRefused(_) => 60 * self.backoff,
            Trouble::Blocked(_) => 3600 * self.backoff,
            _ => self.backoff * 2u32.pow(earlier_failures.min(4)),
        }
    }
}

/// What a bot keeps from one holding of its lease to the next.
#[derive(Clone)]
pub(super) struct Post {
    pub service: Service,
    pub profile: Profile,
    pub agent: String,
    pub channel: Arc<dyn Channel>,
    pub newsdesk: Arc<Newsdesk>,
    pub pace: Pace,
}

impl Post {
    async fn keep(self, stop: CancellationToken) {
        let mut told = None;
        while !stop.is_cancelled() {
            let problem = self.serve_if_free(&stop).await.err();
            if let Some(problem) = problem.as_ref().filter(|_| problem != told) {
                self.service.note_stopped_bot(&self.profile, problem).await;
            }
            told = problem;
            stop.run_until_cancelled(tokio::time::sleep(2 * self.pace.backoff)).await;
        }
    }

    /// Whatever an error interrupts is in the inbox or the outbox, for the next holder.
    async fn serve_if_free(&self, stop: &CancellationToken) -> Result<(), ServiceError> {
        let (store, key) = (self.service.store(), self.profile.key());
        if store.is_leased(&key).await? {
            return Ok(());
        }
        match store.lease(&key, &new_id("bot"), self.pace.lease).await? {
            Some(lease) => lease.hold(Box::pin(Bot::serve(self.clone(), lease.clone(), stop))).await?,
            None => Ok(()),
        }
    }
}

impl Service {
    /// Runs the bots of one channel until `stop`. `connect` is given each one's token, and must not
    /// wait. A bot that cannot start shows that in its status, and the others go on.
    pub async fn run_bots(
        &self,
        channel: &str,
        mut connect: impl FnMut(&BotSettings, String) -> Result<Arc<dyn Channel>, ServiceError>,
        pace: Pace,
        stop: CancellationToken,
    ) -> Result<(), ServiceError> {
        let mut profiles = self.bot_profiles();
        profiles.retain(|bot| bot.channel == channel && bot.settings.enabled);
        self.refuse_shared_tokens(&profiles)?;
        let mut newsdesks: HashMap<String, Arc<Newsdesk>> = HashMap::new();
        let mut bots = JoinSet::new();
        for profile in profiles {
            let connected = self.bot_token(&profile).and_then(|token| connect(&profile.settings, token));
            match (connected, self.bot_agent(&profile).await) {
                (Ok(channel), Ok(agent)) => {
                    let newsdesk = newsdesks.entry(agent.clone()).or_default().clone();
                    let post = Post { service: self.clone(), profile, agent, channel, newsdesk, pace };
                    bots.spawn(post.keep(stop.clone()));
                }
                (Err(problem), _) | (_, Err(problem)) => self.note_stopped_bot(&profile, &problem).await,
            }
        }
        if !bots.is_empty() {
            stop.run_until_cancelled(watch_for_news(self.store(), &newsdesks, pace.news)).await;
        }
        while bots.join_next().await.is_some() {}
        Ok(())
    }

    fn refuse_shared_tokens(&self, profiles: &[Profile]) -> Result<(), ServiceError> {
        let mut names = HashMap::new();
        for bot in profiles {
            if let Some(first) = self.bot_token(bot).ok().and_then(|token| names.insert(token, &bot.name)) {
                let (channel, second) = (bot.channel, &bot.name);
                let refusal = format!(
                    "[{channel}.{first}] and [{channel}.{second}] have the same token, and would take each \
                     other's messages; give each bot its own, or set `enabled = false` for one"
                );
                return Err(ServiceError::new(ErrorKind::Setup, refusal));
            }
        }
        Ok(())
    }
}
