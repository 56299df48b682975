use ingrain_server::{Patience, Server};
use ingrain_text::say;
use serde_json::json;
use tokio::signal::unix::{SignalKind, signal};
use tokio_util::sync::CancellationToken;

use crate::context::{Context, note};

#[derive(clap::Args)]
pub struct Serve {
    /// Where to listen; port 0 takes a free one [default: `server.listen`, or 127.0.0.1:7779]
    #[arg(long, value_name = "ADDR")]
    listen: Option<String>,
}

impl Serve {
    pub async fn run(self, context: &Context) -> anyhow::Result<()> {
        let service = context.service().await?;
        let language = service.language();
        // Creates the token's file, for whoever starts the server and then reads it.
        service.owner_token()?;
        let (mut interrupt, mut terminate) =
            (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
        let server = Server::listen(self.listen.as_ref().unwrap_or(&service.config().server.listen)).await?;
        let server = server.hosting_terminals(crate::remote::host);
        let _found = service.home().publish_address(server.address())?;

        let url = format!("http://{}", server.address());
        context.report(&json!({"url": url}), || say!(language, "Listening on {url}", "正在监听 {url}"))?;
        note(say!(
            language,
            "Give an OpenAI client the base URL {url}/v1 and, as its key, what `ingrain token` prints.",
            "在 OpenAI 客户端中，基础 URL 填 {url}/v1 ，密钥填 `ingrain token` 的输出。"
        ));
        let link = ingrain_console::sign_in_link(service, &url).await?;
        note(say!(language, "Open the console: {link}", "打开控制台：{link}"));
        if !server.address().ip().to_canonical().is_loopback() {
            note(say!(
                language,
                "Warning: other machines can reach this address, and tokens travel in the clear. Put TLS or a private network in front.",
                "警告：其他机器可以访问这个地址，且令牌以明文传输。请在前面加上 TLS 或使用私有网络。"
            ));
        }

        let stop = CancellationToken::new();
        let told_to_stop = async {
            tokio::select! {
                _ = interrupt.recv() => {}
                _ = terminate.recv() => {}
                () = stop.cancelled() => {}
            }
            stop.cancel();
        };
        let bots = async {
            ingrain_telegram::run(service.clone(), stop.clone()).await.inspect_err(|_| stop.cancel())
        };
        let serving = tokio::spawn(server.run(service.clone(), Patience::default(), stop.clone()));
        let (served, polled, (), ()) =
            tokio::join!(serving, bots, service.run_background(stop.clone()), told_to_stop);
        polled?;
        Ok(served?)
    }
}
