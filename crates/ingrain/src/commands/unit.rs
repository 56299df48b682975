#[derive(clap::Args)]
pub struct Unit {}

impl Unit {
    pub async fn run(self, _: &crate::context::Context) -> anyhow::Result<()> {
        Ok(())
    }
}
