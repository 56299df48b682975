#[derive(clap::Args)]
pub struct Anchors {}

impl Anchors {
    pub async fn run(self, _: &crate::context::Context) -> anyhow::Result<()> {
        Ok(())
    }
}
