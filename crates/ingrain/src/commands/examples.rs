use std::sync::Arc;

use anyhow::Context as _;
use ingrain_examples::Example;
use ingrain_text::{complain, preview, say};

use crate::context::{Context, note, table};

#[derive(clap::Subcommand)]
pub enum Examples {
    /// List the expected answers that are in force
    List,
    /// Stop using these examples
    Remove {
        /// As `examples list` shows them
        #[arg(required_unless_present = "all")]
        ids: Vec<String>,
        /// Every example of this agent
        #[arg(long, conflicts_with = "ids")]
        all: bool,
    },
}

impl Examples {
    pub async fn run(self, context: &Context) -> anyhow::Result<()> {
        let (language, agent) = (context.service().await?.language(), context.agent().await?);
        let examples = agent.examples.list().await?;
        match self {
            Self::List if examples.is_empty() && !context.globals.json => note(say!(
                language,
                "No examples yet. Feedback with an `expected` answer becomes one.",
                "还没有示例。带有 `expected` 答案的反馈会成为示例。"
            )),
            Self::List => {
                let header =
                    language.pick(["ID", "PROJECT", "REQUEST", "ANSWER"], ["ID", "项目", "请求", "答案"]);
                let row = |it: &Arc<Example>| {
                    let project = it.project.clone().unwrap_or_default();
                    [it.id.clone(), project, preview(&it.request, 60), preview(&it.answer, 40)]
                };
                context.report(&examples, || table(header, examples.iter().map(row)))?;
            }
            Self::Remove { ids, all } => {
                let named = |id: &String| {
                    let found = examples.iter().find(|example| example.id == *id).cloned();
                    found.with_context(|| {
                        complain!(
                            "there is no example `{id}`; `ingrain examples list` shows them",
                            "没有示例 `{id}`；可用 `ingrain examples list` 查看"
                        )
                    })
                };
                let removed =
                    if all { examples.clone() } else { ids.iter().map(named).collect::<Result<_, _>>()? };
                agent.examples.remove(&removed).await?;
                context.report(&removed, || {
                    say!(language, "Examples removed: {}", "已移除示例：{}", removed.len())
                })?;
            }
        }
        Ok(())
    }
}
