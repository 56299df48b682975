#[derive(clap::Args)]
pub struct Hook {}

impl Hook {
    pub async fn run(self, _: &crate::context::Context) -> anyhow::Result<()> {
        Ok(())
    }
}
