use std::path::PathBuf;

use anyhow::ensure;
use ingrain_store::Location;
use ingrain_text::say;
use serde_json::json;

use crate::context::Context;

#[derive(clap::Args)]
pub struct Backup {
    /// [default: ingrain-DATE-TIME.tar.gz]
    file: Option<PathBuf>,
    /// Include secrets.env and the owner's token
    #[arg(long)]
    secrets: bool,
}

impl Backup {
    pub async fn run(self, context: &Context) -> anyhow::Result<()> {
        let service = context.service().await?;
        let dated = || service.store().now().strftime("ingrain-%Y%m%d-%H%M%S.tar.gz").to_string().into();
        let file = self.file.unwrap_or_else(dated);
        ensure!(!file.exists(), "{} already exists; name a new file", file.display());
        ingrain_store::backup(service.store(), service.home().path(), &file, self.secrets).await?;
        context.report(&json!({"file": file, "secrets": self.secrets}), || file.display())?;
        Ok(())
    }
}

#[derive(clap::Args)]
pub struct Restore {
    file: PathBuf,
}

impl Restore {
    pub async fn run(self, context: &Context) -> anyhow::Result<()> {
        let home = context.options.home.path();
        ingrain_store::restore(&self.file, home, context.options.database()).await?;
        let language = ingrain_service::Config::load(&context.options.home).unwrap_or_default().language();
        context.report(&json!({"home": home}), || {
            say!(language, "Restored into {}.", "已恢复到 {}。", home.display())
        })?;
        Ok(())
    }
}

#[derive(clap::Args)]
pub struct Migrate {
    /// An empty database, as postgres://USER:PASSWORD@HOST/DATABASE
    #[arg(long, value_name = "URL")]
    to: String,
}

impl Migrate {
    pub async fn run(self, context: &Context) -> anyhow::Result<()> {
        ensure!(
            context.options.database().is_sqlite(),
            "INGRAIN_DATABASE_URL is set, so this home is on PostgreSQL already; unset it to move the SQLite one"
        );
        let service = context.service().await?;
        ensure!(
            service.home().live_url().is_none(),
            "`ingrain serve` is running, and what it writes from now on would be left behind; stop it first"
        );
        // Other nodes get their files from the history, so edits made by hand must be in it.
        for name in service.agent_names().await? {
            service.agent(&name).await?.files.snapshot().await?;
        }
        let to = Location::Postgres(self.to);
        ingrain_store::migrate(service.store(), service.home().path(), to.clone()).await?;
        context.report(&json!({"database": to.to_string()}), || {
            say!(
                service.language(),
                "Copied to {to}. From now on, set INGRAIN_DATABASE_URL to that URL. ingrain.db is left as it was.",
                "已复制到 {to}。今后请将 INGRAIN_DATABASE_URL 设为该地址。ingrain.db 保持原样。"
            )
        })?;
        Ok(())
    }
}
