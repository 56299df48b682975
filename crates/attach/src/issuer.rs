//! Getting a host's tokens and giving them up, in this home or at a server.

use std::time::Duration;

use ingrain_remote::{Remote, RemoteError};
use ingrain_service::sidecar::{Attached, Attaching, RuleFiles};
use ingrain_service::{Caller, Options, Service};
use ingrain_text::say;
use serde_json::Value;

use crate::error::Result;
use crate::{AttachError, Attachment, Host, language};

const PATIENCE: Duration = Duration::from_secs(15);

impl Attachment {
    pub(crate) async fn get_tokens(&mut self, options: &Options, host: Host) -> Result<()> {
        let asked = Attaching {
            host: host.name().to_owned(),
            owners: self.owners.clone(),
            for_model: host == Host::OpenClaw,
        };
        self.owns_tokens = true;
        let Some(url) = &self.url else {
            self.tokens =
                here(options, async |service| Ok(service.attach(&Caller::Owner, &self.agent, asked).await?))
                    .await?;
            return Ok(());
        };
        let given = options
            .environment
            .get("INGRAIN_TOKEN")
            .cloned()
            .or(options.home.secrets()?.remove("INGRAIN_TOKEN"));
        let given = given.ok_or_else(|| {
            AttachError::Invalid(say!(
                language(options),
                "set INGRAIN_TOKEN to what `ingrain token` prints on the server at {url}",
                "请在 {url} 的服务器上运行 `ingrain token`，并把 INGRAIN_TOKEN 设为它的输出"
            ))
        })?;
        self.tokens = match Remote::new(url, &given, PATIENCE, language(options))?
            .post(&self.route("attach"), &asked)
            .await
        {
            // It is a lesser token than the owner's, and so the one to keep.
            Err(RemoteError::Refused { status: 403, .. }) => {
                self.owns_tokens = false;
                Attached { relay_token: given, agent_token: None }
            }
            issued => issued?,
        };
        Ok(())
    }

    /// Fails unless the token is good.
    pub(crate) async fn fetch_rules(&self, options: &Options) -> Result<RuleFiles> {
        let token = &self.tokens.relay_token;
        match &self.url {
            Some(url) => Ok(Remote::new(url, token, PATIENCE, language(options))?
                .get(&self.route("rule-files"))
                .await?),
            None => {
                here(options, async |service| {
                    service.authenticate(Some(token)).await?;
                    Ok(service.rule_files(&self.agent).await?)
                })
                .await
            }
        }
    }

    pub(crate) async fn give_up_tokens(&self, options: &Options) -> Result<()> {
        match &self.url {
            _ if !self.owns_tokens => Ok(()),
            Some(url) => {
                let remote = Remote::new(url, &self.tokens.relay_token, PATIENCE, language(options))?;
                match remote.post::<Value>(&self.route("detach"), &self.tokens).await {
                    Ok(_) | Err(RemoteError::Refused { status: 401, .. }) => Ok(()),
                    Err(error) => Err(error.into()),
                }
            }
            None => here(options, async |service| Ok(service.detach(&self.tokens).await?)).await,
        }
    }
}

async fn here<T>(options: &Options, work: impl AsyncFnOnce(&Service) -> Result<T>) -> Result<T> {
    let service = Service::open(options.clone()).await?;
    let outcome = work(&service).await;
    service.close().await;
    outcome
}
