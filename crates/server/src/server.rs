//! Listening, and stopping without losing a turn.

use std::io;
use std::net::SocketAddr;
use std::pin::pin;
use std::time::Duration;

use axum::Extension;
use axum::serve::ListenerExt;
use futures::future::LocalBoxFuture;
use ingrain_service::Service;
use ingrain_text::complain;
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use serde_json::Value;
use tokio::net::{TcpListener, TcpSocket, lookup_host};
use tokio::sync::mpsc::UnboundedSender;
use tokio::time::{sleep, timeout};
use tokio_util::sync::CancellationToken;

use crate::routes;
use crate::state::Api;

const BACKLOG: u32 = 4096;
/// A conversation takes two, and macOS grants no more than this.
const OPEN_FILES: u64 = 10_240;
/// For cancelled turns to be recorded, and their clients told.
const LAST_WORDS: Duration = Duration::from_secs(3);

/// How long the server waits.
#[derive(Clone, Copy, Debug)]
pub struct Patience {
    /// A stream's status is held back this long for its first words, which outlasts the retries of
    /// a provider that is down. From then on it is the time between keep-alive comments.
    pub silence: Duration,
    /// For running turns to finish, once the server is told to stop.
    pub stopping: Duration,
}

impl Default for Patience {
    fn default() -> Self {
        Self { silence: Duration::from_secs(15), stopping: Duration::from_secs(5) }
    }
}

#[derive(Debug, thiserror::Error)]
pub enum ListenError {
    #[error("{}", complain!("{0} is taken, perhaps by another `ingrain serve`; stop that, or choose another address with --listen", "{0} 已被占用，可能是另一个 `ingrain serve`；请先停止它，或用 --listen 换一个地址", .0))]
    Taken(String),
    #[error("{}", complain!("cannot listen on `{0}`: {1}; give --listen or `server.listen` an address such as 127.0.0.1:7779", "无法监听 `{0}`：{1}；请给 --listen 或 `server.listen` 一个地址，例如 127.0.0.1:7779", .0, .1))]
    Unusable(String, io::Error),
}

/// Answers one request of a terminal on another machine, with JSON events, until it is cancelled.
/// The commands live above this crate, so their owner passes it in.
pub type TerminalHost =
    fn(Service, Value, UnboundedSender<String>, CancellationToken) -> LocalBoxFuture<'static, ()>;

pub struct Server {
    listener: TcpListener,
    address: SocketAddr,
    terminal_host: Option<TerminalHost>,
}

impl Server {
    pub async fn listen(address: &str) -> Result<Self, ListenError> {
        allow_many_connections();
        Self::bind(address).await.map_err(|error| match error.kind() {
            io::ErrorKind::AddrInUse => ListenError::Taken(address.to_owned()),
            _ => ListenError::Unusable(address.to_owned(), error),
        })
    }

    async fn bind(address: &str) -> io::Result<Self> {
        let address = lookup_host(address).await?.min_by_key(SocketAddr::is_ipv6);
        let address = address.ok_or(io::ErrorKind::AddrNotAvailable)?;
        let socket = if address.is_ipv4() { TcpSocket::new_v4() } else { TcpSocket::new_v6() }?;
        socket.set_reuseaddr(true)?;
        socket.bind(address)?;
        let listener = socket.listen(BACKLOG)?;
        Ok(Self { address: listener.local_addr()?, listener, terminal_host: None })
    }

    pub fn hosting_terminals(self, host: TerminalHost) -> Self {
        Self { terminal_host: Some(host), ..self }
    }

    /// With the real port, if 0 was asked for.
    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// Serves until `stop`, and returns once the turns that were running are recorded.
    pub async fn run(self, service: Service, patience: Patience, stop: CancellationToken) {
        let api = Api::new(service, patience);
        // Without this, each streamed reply waits 40 ms for an acknowledgement.
        let listener = self.listener.tap_io(|connection| drop(connection.set_nodelay(true)));
        // As a service, the router is shared by the connections rather than rebuilt for each.
        let routes = routes::all(api.clone())
            .layer(Extension(self.terminal_host))
            .layer(Extension(stop.clone()))
            .into_make_service();
        let mut finished = pin!(async {
            axum::serve(listener, routes).with_graceful_shutdown(stop.clone().cancelled_owned()).await.ok();
            api.idle().await;
        });
        let overdue = async {
            stop.cancelled().await;
            sleep(patience.stopping).await;
        };
        tokio::select! {
            () = &mut finished => return,
            () = overdue => api.cancel_all(),
        }
        timeout(LAST_WORDS, finished).await.ok();
    }
}

fn allow_many_connections() {
    let limit = getrlimit(Resource::Nofile);
    let wanted = limit.maximum.map_or(OPEN_FILES, |most| most.min(OPEN_FILES));
    if limit.current.is_some_and(|current| current < wanted)
        && let Err(error) = setrlimit(Resource::Nofile, Rlimit { current: Some(wanted), ..limit })
    {
        tracing::warn!("few conversations can run at once ({error}); raise `ulimit -n`");
    }
}
