#[derive(clap::Args)]
pub struct Events {}

impl Events {
    pub async fn run(self, _: &crate::context::Context) -> anyhow::Result<()> {
        Ok(())
    }
}

pub async fn import(
    _: &crate::context::Context,
    _path: &std::path::Path,
    _dry_run: bool,
) -> anyhow::Result<()> {
    Ok(())
}
