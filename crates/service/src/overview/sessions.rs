//! Signing a browser in. Only hashes are stored, and each is salted with the owner's token, so that
//! a new token ends every session and link at once.

use ingrain_store::State;
use ingrain_text::say;
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use crate::tokens::{hash, new_secret};
use crate::{ErrorKind, Service, ServiceError};

pub const SESSION_LIFE: SignedDuration = SignedDuration::from_hours(30 * 24);
const CODE_LIFE: SignedDuration = SignedDuration::from_mins(15);
const NO_AGENT: &str = "";

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Credential {
    /// From a sign-in link.
    Code(String),
    Token(String),
}

#[derive(Clone, Copy, Debug)]
enum Purpose {
    Code,
    Session,
}

#[derive(Serialize, Deserialize)]
struct Pass {
    expires: Timestamp,
    /// The hash of the issued token that opened it. Revoking that token ends it.
    opened_by: Option<String>,
}

impl State for Pass {
    const TOPIC: &'static str = "console_pass";
}

impl Service {
    /// Opens one session, within a quarter of an hour.
    pub async fn sign_in_code(&self) -> Result<String, ServiceError> {
        self.grant(Purpose::Code, CODE_LIFE, None).await
    }

    /// Returns the new session's secret.
    pub async fn sign_in(&self, credential: Credential) -> Result<String, ServiceError> {
        let opened_by = match credential {
            Credential::Code(code) => {
                self.take_pass(Purpose::Code, &code).await?.ok_or_else(|| self.spent_link())?;
                None
            }
            Credential::Token(token) => {
                self.authenticate(Some(&token)).await?.must_be_owner()?;
                let hashed = hash(token.trim());
                self.store().find_token(&hashed).await?.map(|_| hashed)
            }
        };
        self.grant(Purpose::Session, SESSION_LIFE, opened_by).await
    }

    pub async fn is_signed_in(&self, session: &str) -> Result<bool, ServiceError> {
        let pass: Option<Pass> =
            self.store().state(NO_AGENT, &self.pass_key(Purpose::Session, session)?).await?;
        Ok(match pass.filter(|pass| pass.expires > self.store().now()) {
            Some(Pass { opened_by: Some(token), .. }) => self.store().find_token(&token).await?.is_some(),
            pass => pass.is_some(),
        })
    }

    pub async fn sign_out(&self, session: &str) -> Result<(), ServiceError> {
        self.take_pass(Purpose::Session, session).await.map(drop)
    }

    fn spent_link(&self) -> ServiceError {
        let message = say!(
            self.language(),
            "This link has been used or has expired. `ingrain console` prints a new one.",
            "此链接已用过或已过期。运行 `ingrain console` 可获得新链接。"
        );
        ServiceError::new(ErrorKind::Unauthenticated, message)
    }

    fn pass_key(&self, purpose: Purpose, secret: &str) -> Result<String, ServiceError> {
        Ok(hash(&format!("{purpose:?}\n{}\n{secret}", self.owner_token()?)))
    }

    async fn grant(
        &self,
        purpose: Purpose,
        life: SignedDuration,
        opened_by: Option<String>,
    ) -> Result<String, ServiceError> {
        let (secret, now) = (new_secret()?, self.store().now());
        let (key, pass) = (self.pass_key(purpose, &secret)?, Pass { expires: now + life, opened_by });
        let saved = self.store().write(move |tx| {
            Box::pin(async move {
                for (key, old) in tx.states::<Pass>(NO_AGENT).await? {
                    if old.expires <= now {
                        tx.remove_state::<Pass>(NO_AGENT, &key).await?;
                    }
                }
                tx.put_state(NO_AGENT, &key, &pass).await
            })
        });
        saved.await?;
        Ok(secret)
    }

    async fn take_pass(&self, purpose: Purpose, secret: &str) -> Result<Option<Pass>, ServiceError> {
        let key = self.pass_key(purpose, secret)?;
        // A stranger's guess must not cost a write.
        if self.store().state::<Pass>(NO_AGENT, &key).await?.is_none() {
            return Ok(None);
        }
        let taken = self.store().write(move |tx| {
            Box::pin(async move {
                let pass: Option<Pass> = tx.state(NO_AGENT, &key).await?;
                tx.remove_state::<Pass>(NO_AGENT, &key).await?;
                Ok(pass)
            })
        });
        Ok(taken.await?.filter(|pass| pass.expires > self.store().now()))
    }
}
