#[derive(clap::Args)]
pub struct Console {}

impl Console {
    pub async fn run(self, _: &crate::context::Context) -> anyhow::Result<()> {
        Ok(())
    }
}
