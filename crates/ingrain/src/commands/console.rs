use ingrain_text::say;
use serde_json::json;

use crate::context::{Context, note};

#[derive(clap::Args)]
pub struct Console {
    /// Where your browser reaches `ingrain serve` [default: http:// and `server.listen`]
    #[arg(long)]
    url: Option<String>,
}

impl Console {
    pub async fn run(self, context: &Context) -> anyhow::Result<()> {
        let service = context.service().await?;
        let address = self.url.as_ref().unwrap_or(&service.config().server.listen);
        let base_url = if address.contains("://") { address.clone() } else { format!("http://{address}") };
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
