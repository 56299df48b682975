//! What every route shares, and the work that outlives a request.

use std::sync::Arc;

use axum::response::{IntoResponse, Response};
use axum::{Extension, Json, Router};
use futures::future::BoxFuture;
use ingrain_service::{ErrorKind, Service, ServiceError};
use tokio::sync::watch;
use tokio::task::JoinHandle;
use tokio_util::sync::CancellationToken;

use crate::Patience;
use crate::error::{Answer, ApiError};

#[derive(Clone)]
pub struct Api {
    pub service: Service,
    pub patience: Patience,
    work: Arc<Work>,
}

struct Work {
    cancel: CancellationToken,
    /// Each task holds a receiver for as long as it runs.
    running: watch::Sender<()>,
}

impl Api {
    pub fn new(service: Service, patience: Patience) -> Self {
        let work = Work { cancel: CancellationToken::new(), running: watch::Sender::new(()) };
        Self { service, patience, work: Arc::new(work) }
    }

    /// For one turn. It is cancelled too if the server can wait for it no longer.
    pub fn cancellation(&self) -> CancellationToken {
        self.work.cancel.child_token()
    }

    /// A request's future is dropped when its client goes away, so what writes runs in a task.
    pub fn spawn<T: Send + 'static>(&self, work: impl Future<Output = T> + Send + 'static) -> JoinHandle<T> {
        let running = self.work.running.subscribe();
        tokio::spawn(async move {
            let _running = running;
            work.await
        })
    }

    /// Waits for `work`, which reaches its end even if nobody waits any more.
    pub async fn finish<T: Send + 'static>(
        &self,
        work: impl Future<Output = Result<T, ServiceError>> + Send + 'static,
    ) -> Result<T, ApiError> {
        Ok(self.spawn(work).await.map_err(|error| ApiError::new(ErrorKind::Internal, error))??)
    }

    /// Answers with what `work` returns, and sees it through as [`Self::finish`] does.
    pub async fn answer<T: Send + 'static, F>(&self, work: impl FnOnce(Service) -> F) -> Answer<T>
    where
        F: Future<Output = Result<T, ServiceError>> + Send + 'static,
    {
        self.finish(work(self.service.clone())).await.map(Json)
    }

    /// The console's routes, with this server as their host.
    pub fn console(&self) -> Router {
        let host: Arc<dyn ingrain_console::Host> = Arc::new(self.clone());
        ingrain_console::routes(self.service.clone()).layer(Extension(host))
    }

    pub fn cancel_all(&self) {
        self.work.cancel.cancel();
    }

    pub async fn idle(&self) {
        self.work.running.closed().await;
    }
}

impl ingrain_console::Host for Api {
    fn see_through(&self, work: BoxFuture<'static, ()>) {
        self.spawn(work);
    }

    fn turn_cancellation(&self) -> CancellationToken {
        self.cancellation()
    }

    fn refuse(&self, error: ServiceError) -> Response {
        ApiError::from(error).into_response()
    }
}
