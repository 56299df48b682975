use std::process::ExitCode;

use anyhow::ensure;
use ingrain_store::{Approval, Decision};
use ingrain_text::{complain, say};

use super::chat::{print_notice, print_reply, until_interrupted};
use crate::context::{Context, note, table};

#[derive(clap::Subcommand)]
pub enum Approvals {
    /// List the calls that wait, of every agent unless one is named
    List {
        /// Include those already answered
        #[arg(long)]
        all: bool,
    },
    /// Run the call, and print the reply that follows
    Allow {
        id: i64,
        /// Do not ask about this call again
        #[arg(long)]
        always: bool,
    },
    /// Refuse the call, and print the reply that follows
    Deny { id: i64 },
    /// List what is always allowed
    Grants,
    /// Ask again about a call that is always allowed
    Revoke {
        /// Its number in `approvals grants`
        number: usize,
    },
}

impl Approvals {
    pub async fn run(self, context: &Context) -> anyhow::Result<ExitCode> {
        let service = context.service().await?;
        let (store, language) = (service.store(), service.language());
        let decide = async |id, decision| {
            print_reply(
                context,
                &until_interrupted(async |cancel| service.decide(id, decision, &print_notice, cancel).await)
                    .await?,
            )
        };
        match self {
            Self::Allow { id, always } => {
                return decide(id, if always { Decision::AllowAlways } else { Decision::AllowOnce }).await;
            }
            Self::Deny { id } => return decide(id, Decision::Deny).await,
            Self::List { all } => {
                let approvals = store.approvals(context.globals.agent.as_deref(), !all).await?;
                let entry = |it: &Approval| {
                    let question = it.question.replace('\n', "\n    ");
                    format!(
                        "{}  {}  {}  {}\n    {question}",
                        it.id,
                        it.agent,
                        service.local_time(it.asked_at),
                        it.status
                    )
                };
                context.report(&approvals, || approvals.iter().map(entry).collect::<Vec<_>>().join("\n"))?;
                if approvals.is_empty() && !context.globals.json {
                    note(say!(language, "Nothing is waiting for you.", "没有等待批准的事项。"));
                }
            }
            Self::Grants => {
                let grants = store.grants(context.agent().await?.name.as_str()).await?;
                let rows = grants.iter().zip(1..).map(|(it, number): (_, usize)| {
                    [number.to_string(), service.local_time(it.granted_at), it.grant.replace('\n', " + ")]
                });
                context.report(&grants, || {
                    table(language.pick(["#", "SINCE", "ALLOWED"], ["#", "时间", "已允许"]), rows)
                })?;
            }
            Self::Revoke { number } => {
                let agent = context.agent().await?;
                let grants = store.grants(agent.name.as_str()).await?;
                ensure!(
                    (1..=grants.len()).contains(&number),
                    complain!(
                        "there is no grant {number}; `ingrain approvals grants` lists them",
                        "没有第 {number} 项授权；可用 `ingrain approvals grants` 查看"
                    )
                );
                let grant = &grants[number - 1];
                store.revoke_grant(agent.name.as_str(), &grant.grant).await?;
                context.report(grant, || say!(language, "Revoked: {}", "已收回：{}", grant.grant))?;
            }
        }
        Ok(ExitCode::SUCCESS)
    }
}
