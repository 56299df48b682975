#[derive(clap::Args)]
pub struct Telegram {}

impl Telegram {
    pub async fn run(self, _: &crate::context::Context) -> anyhow::Result<()> {
        Ok(())
    }
}
