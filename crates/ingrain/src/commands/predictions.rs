#[derive(clap::Args)]
pub struct Predictions {}

impl Predictions {
    pub async fn run(self, _: &crate::context::Context) -> anyhow::Result<()> {
        Ok(())
    }
}
