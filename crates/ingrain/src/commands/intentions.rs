#[derive(clap::Args)]
pub struct Intentions {}

impl Intentions {
    pub async fn run(self, _: &crate::context::Context) -> anyhow::Result<()> {
        Ok(())
    }
}

#[derive(clap::Args)]
pub struct Followup {}

impl Followup {
    pub async fn run(self, _: &crate::context::Context) -> anyhow::Result<()> {
        Ok(())
    }
}
