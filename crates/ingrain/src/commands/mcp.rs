#[derive(clap::Args)]
pub struct Mcp {}

impl Mcp {
    pub async fn run(self, _: &crate::context::Context) -> anyhow::Result<()> {
        Ok(())
    }
}
