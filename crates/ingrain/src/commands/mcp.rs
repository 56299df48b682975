use ingrain_mcp_server::{Backend, serve_stdio};

use crate::context::Context;
use crate::remote;

#[derive(clap::Args)]
pub struct Mcp {}

impl Mcp {
    pub async fn run(self, context: &Context) -> anyhow::Result<()> {
        let backend = match remote::server(context)? {
            Some(remote) => Backend::Remote { remote, agent: context.globals.agent.clone() },
            None => Backend::Local {
                agent: context.agent().await?.name.to_string(),
                service: context.service().await?.clone(),
            },
        };
        Ok(serve_stdio(backend).await?)
    }
}
