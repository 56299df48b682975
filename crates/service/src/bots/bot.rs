//! A bot, for as long as this process holds its lease.

use std::sync::Arc;
use std::time::Duration;

use futures::future::BoxFuture;
use futures::{Stream, StreamExt, TryStreamExt, stream};
use ingrain_agent::Agent;
use ingrain_store::{Lease, Store, StoreError, Tx};
use ingrain_text::Language;
use sqlx::Any;
use sqlx::any::AnyArguments;
use sqlx::query::Query;
use tokio::sync::{Notify, RwLock, mpsc};
use tokio_util::sync::CancellationToken;

use super::commands::menu;
use super::guests::Groups;
use super::lanes::Lanes;
use super::outbox::Queued;
use super::running::Post;
use crate::ServiceError;

const SETTLING: Duration = Duration::from_secs(3);

pub(super) struct Bot {
    pub post: Post,
    pub key: String,
    pub language: Language,
    lease: Lease,
    pub outbox: mpsc::UnboundedSender<Queued>,
    pub lanes: Lanes,
    pub groups: Groups,
    /// Told of each new update.
    pub heard: Notify,
    /// Read-locked from the sending of a part until that is recorded.
    pub sending: RwLock<()>,
}

/// What the database already held, and then what is added.
fn queue<T>(
    stored: Vec<T>,
    mut added: mpsc::UnboundedReceiver<T>,
) -> impl Stream<Item = Result<T, ServiceError>> {
    stream::iter(stored).chain(stream::poll_fn(move |context| added.poll_recv(context))).map(Ok)
}

impl Bot {
    pub async fn serve(post: Post, lease: Lease, stop: &CancellationToken) -> Result<(), ServiceError> {
        let ((inbox, taken), (outbox, queued)) = (mpsc::unbounded_channel(), mpsc::unbounded_channel());
        let bot = Self {
            key: post.profile.key(),
            language: post.service.language(),
            post,
            lease,
            outbox,
            lanes: Lanes::default(),
            groups: Groups::default(),
            heard: Notify::new(),
            sending: RwLock::default(),
        };
        let (unanswered, unsent) = (bot.unanswered().await?, bot.unsent().await?);
        let deliveries = Lanes::default();
        let delivering = queue(unsent, queued).try_for_each_concurrent(None, |queued: Queued| {
            let place = deliveries.join(queued.message.chat.key());
            Box::pin(bot.deliver(queued, place))
        });
        let answering = async {
            // News goes out first, or a message that waited would bring the same news in its turn.
            let changes = bot.post.newsdesk.subscribe();
            let outlook = Box::pin(bot.bring_news(true)).await;
            let answers = queue(unanswered, taken).try_for_each_concurrent(None, |taken| bot.answer(taken));
            tokio::select! {
                ended = answers => ended,
                () = bot.follow_news(changes, outlook) => Ok(()),
            }
        };
        let stopping = async {
            let commands = menu(bot.language);
            stop.run_until_cancelled(bot.post.channel.offer_commands(&commands)).await;
            stop.cancelled().await;
            bot.settle().await;
        };
        tokio::select! {
            ended = bot.receive(inbox) => ended,
            ended = answering => ended,
            ended = delivering => ended,
            () = stopping => Ok(()),
        }
    }

    /// Gives the parts that are on their way a moment to arrive and be recorded.
    pub async fn settle(&self) {
        drop(tokio::time::timeout(SETTLING, self.sending.write()).await);
    }

    pub fn store(&self) -> &Store {
        self.post.service.store()
    }

    pub async fn agent(&self) -> Result<Arc<Agent>, ServiceError> {
        self.post.service.agent(&self.post.agent).await
    }

    /// A write that fails if the lease has passed to another. `work` is given the bot's key.
    pub async fn write<T, F>(&self, work: F) -> Result<T, StoreError>
    where
        T: Send + 'static,
        F: for<'t> FnOnce(&'t mut Tx, String) -> BoxFuture<'t, Result<T, StoreError>> + Send + 'static,
    {
        let (lease, key) = (self.lease.clone(), self.key.clone());
        let written = self.store().write(move |tx| {
            Box::pin(async move {
                tx.fence(&lease).await?;
                work(tx, key).await
            })
        });
        written.await
    }

    /// One statement as such a write.
    pub async fn execute(&self, statement: Query<'static, Any, AnyArguments>) -> Result<(), StoreError> {
        self.write(|tx, _| Box::pin(async move { Ok(statement.execute(tx.connection()).await.map(drop)?) }))
            .await
    }
}
