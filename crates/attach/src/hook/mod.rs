//! One call of a hook. Whatever goes wrong, the host gets an answer in good time, and goes on.

mod events;
mod link;
mod offline;
mod payload;
mod places;
mod question;
mod queue;
mod session;

use std::time::Duration;

use ingrain_service::sidecar::Attached;
use ingrain_service::{Config, Options};
use ingrain_text::{Language, say};
use link::{Failure, Link};
use payload::Payload;
use question::Question;
use serde_json::Value;

use crate::attachment::Folder;
use crate::error::Result;
use crate::{AttachError, Attachment, Host, disk};

/// An agent that was too slow is not waited for again so soon.
const REST: Duration = Duration::from_secs(30);
const TOLD_AGAIN_AFTER: Duration = Duration::from_secs(60 * 60);
const DELIVERY_IN_A_HOOK: Duration = Duration::from_secs(3);
const DELIVERY_IN_THE_BACKGROUND: Duration = Duration::from_secs(600);

pub struct Hook<'a> {
    options: &'a Options,
    host: Host,
    attachment: &'a Attachment,
    folder: Folder,
    language: Language,
    link: Link<'a>,
    notices: Vec<String>,
    has_backlog: bool,
}

impl Attachment {
    /// For a hook that `attach` did not write, which acts with the owner's token.
    pub fn by_hand(options: &Options, agent: &str) -> Self {
        let filed = || std::fs::read_to_string(options.home.path().join("token")).ok();
        let relay_token =
            options.environment.get("INGRAIN_TOKEN").cloned().or_else(filed).unwrap_or_default();
        Self {
            agent: agent.to_owned(),
            tokens: Attached { relay_token, agent_token: None },
            ..Self::default()
        }
    }

    /// `INGRAIN_URL` leads a hook to another server, which never gets this one's token.
    pub fn redirected(mut self, options: &Options) -> Self {
        let url =
            options.environment.get("INGRAIN_URL").map(|url| url.trim().trim_end_matches('/').to_owned());
        if url.is_some() && self.url.is_none() {
            self.url = url;
            self.tokens.relay_token = options.environment.get("INGRAIN_TOKEN").cloned().unwrap_or_default();
        }
        self
    }
}

impl<'a> Hook<'a> {
    pub fn new(options: &'a Options, host: Host, attachment: &'a Attachment) -> Self {
        let (folder, config) = (Folder::of(&options.home, host), Config::load(&options.home));
        let language = config.clone().unwrap_or_default().language();
        let mut link = Link::new(options, attachment, language);
        if let (Err(error), None) = (config, &attachment.url) {
            link.cut(Failure::Down(error.message));
        } else if disk::was_written_within(&folder.slow_mark(), REST) {
            link.cut(Failure::Resting);
        }
        Self { options, host, attachment, folder, language, link, notices: Vec::new(), has_backlog: false }
    }

    /// What to print, if anything.
    pub async fn answer(&mut self, input: &[u8]) -> Result<Option<Value>> {
        let payload: Payload = serde_json::from_str(&ingrain_text::decode(input)?).map_err(|error| {
            AttachError::Invalid(say!(
                self.language,
                "a hook reads its host's JSON on standard input: {error}",
                "钩子需要从标准输入读取宿主的 JSON：{error}"
            ))
        })?;
        let answer = match self.handle(payload).await {
            Ok(answer) => answer,
            Err(error) => {
                self.tell_now_and_then(error.to_string());
                Default::default()
            }
        };
        Ok(answer.to_json(&self.notices))
    }

    /// Whether turns are left that take more time than a host should wait.
    pub fn has_backlog(&self) -> bool {
        self.has_backlog
    }

    pub async fn deliver_backlog(&mut self) -> Result<()> {
        queue::deliver(&self.folder, &mut self.link, DELIVERY_IN_THE_BACKGROUND).await.map(drop)
    }

    pub async fn close(self) {
        self.link.close().await;
    }

    async fn deliver(&mut self) -> Result<Vec<String>> {
        let delivery = queue::deliver(&self.folder, &mut self.link, DELIVERY_IN_A_HOOK).await?;
        self.has_backlog |= delivery.ran_out_of_time;
        Ok(delivery.notices)
    }

    async fn ask<Q: Question>(
        &mut self,
        question: &Q,
        patience: Duration,
    ) -> std::result::Result<Q::Answer, Failure> {
        let answer = self.link.ask(question, patience).await;
        if matches!(answer, Err(Failure::Slow)) {
            disk::write(&self.folder.slow_mark(), "").ok();
            self.link.cut(Failure::Resting);
        }
        answer
    }

    async fn ask_or_use_cache<Q: Question>(
        &mut self,
        question: &Q,
        patience: Duration,
    ) -> Result<Option<Q::Answer>> {
        match self.ask(question, patience).await {
            Ok(answer) => Ok(Some(answer)),
            Err(_) => offline::answer(&self.folder, question).await,
        }
    }

    fn tell_of(&mut self, failure: &Failure) {
        let cause = failure.cause(self.language);
        self.tell_now_and_then(say!(
            self.language,
            "The agent is out of reach ({cause}). Cached rules apply, and turns are queued.",
            "暂时联系不上智能体（{cause}）。已改用缓存的规则，对话会排队等待发送。"
        ));
    }

    fn tell_now_and_then(&mut self, trouble: String) {
        if !disk::was_written_within(&self.folder.told_mark(), TOLD_AGAIN_AFTER) {
            disk::write(&self.folder.told_mark(), "").ok();
            self.notices.push(trouble);
        }
    }
}
