use anyhow::ensure;
use ingrain_service::Caller;
use ingrain_service::sidecar::Relay;
use ingrain_text::{complain, say};
use serde_json::json;

use crate::context::{Context, note, table};

#[derive(clap::Args)]
pub struct Token {
    /// Without one, print the owner's token
    #[command(subcommand)]
    action: Option<Action>,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Issue a token that may act as one agent, and teaches nothing
    New {
        /// A name to revoke it by
        name: String,
        /// Give it all of the owner's rights instead
        #[arg(long)]
        owner: bool,
        /// Let it pass on people's words too; those with no sender count as yours
        #[arg(long, conflicts_with = "owner")]
        relay: bool,
        /// With --relay, only this sender's words count as yours; may be repeated
        #[arg(long = "sender", value_name = "ID", requires = "relay")]
        senders: Vec<String>,
    },
    /// List the issued tokens
    List,
    /// Shut an issued token out
    Revoke { name: String },
    /// Replace the owner's token
    Rotate,
}

impl Token {
    pub async fn run(self, context: &Context) -> anyhow::Result<()> {
        let service = context.service().await?;
        let language = service.language();
        let token = match self.action {
            None => {
                // Handing out the owner's token where an agent's was meant would be a leak.
                ensure!(
                    context.globals.agent.is_none(),
                    complain!(
                        "for an agent's token, use `ingrain token new NAME --agent AGENT`",
                        "智能体的令牌请用 `ingrain token new NAME --agent AGENT` 签发"
                    )
                );
                service.owner_token()?
            }
            Some(Action::Rotate) => service.rotate_owner_token()?,
            Some(Action::New { name, owner, relay, senders }) => {
                let agent = context.agent_name().to_owned();
                let caller = match (owner, relay) {
                    (true, _) => Caller::Owner,
                    (_, true) => {
                        Caller::Relay(Relay { agent, local_user: senders.is_empty(), owners: senders })
                    }
                    _ => Caller::Agent(agent),
                };
                let token = service.issue_token(&name, caller).await?;
                note(say!(language, "Keep it: it is not shown again.", "请妥善保存：它不会再次显示。"));
                token
            }
            Some(Action::List) => {
                let tokens = service.store().tokens().await?;
                let rows = tokens.iter().cloned().map(|it| {
                    [it.name, it.kind, it.agent.unwrap_or_default(), service.local_time(it.created_at)]
                });
                let header = language
                    .pick(["NAME", "KIND", "AGENT", "ISSUED"], ["名称", "类型", "智能体", "签发时间"]);
                return Ok(context.report(&tokens, || table(header, rows))?);
            }
            Some(Action::Revoke { name }) => {
                ensure!(
                    service.store().revoke_token(&name).await?,
                    complain!(
                        "there is no token `{name}`; `ingrain token list` shows them",
                        "没有令牌 `{name}`；可用 `ingrain token list` 查看"
                    )
                );
                return Ok(context.report(&json!({"revoked": name}), || {
                    say!(language, "Revoked {name}.", "已吊销 {name}。")
                })?);
            }
        };
        Ok(context.report(&json!({"token": token}), || &token)?)
    }
}
