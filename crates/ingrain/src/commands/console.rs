use ingrain_text::say;
use serde_json::json;

use crate::context::{Context, note};

#[derive(clap::Args)]
pub struct Console {
    /// Where your browser reaches `ingrain serve` [default: where it listens]
    #[arg(long)]
    url: Option<String>,
}

impl Console {
    pub async fn run(self, context: &Context) -> anyhow::Result<()> {
        let service = context.service().await?;
        let address = self.url.unwrap_or_else(|| service.home().server_url(service.config()));
        let base_url = if address.contains("://") { address } else { format!("http://{address}") };
        let link = ingrain_console::sign_in_link(service, &base_url).await?;
        context.report(&json!({"link": link}), || &link)?;
        note(say!(
            service.language(),
            "It works once, within 15 minutes, while `ingrain serve` is running.",
            "此链接只能使用一次，15 分钟内有效，且 `ingrain serve` 须在运行。"
        ));
        Ok(())
    }
}
