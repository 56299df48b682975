#[derive(clap::Args)]
pub struct Attach {}

impl Attach {
    pub async fn run(self, _: &crate::context::Context) -> anyhow::Result<()> {
        Ok(())
    }
}

#[derive(clap::Args)]
pub struct Detach {}

impl Detach {
    pub async fn run(self, _: &crate::context::Context) -> anyhow::Result<()> {
        Ok(())
    }
}
