use std::path::{Path, PathBuf};

use anyhow::ensure;
use ingrain_memory::{Document, NewFact, Recalled};
use ingrain_service::Service;
use ingrain_text::{complain, redact, say};
use serde_json::json;

use crate::context::{Context, note};
use crate::remote::{has_keyboard, is_hosted, is_path};

/// How many of the doomed items are shown before the question.
const PREVIEWED: usize = 20;

#[derive(clap::Args)]
pub struct Memory {
    #[command(subcommand)]
    action: Action,
    /// In this project's memory, besides the owner's own
    #[arg(long, global = true, value_name = "NAME")]
    project: Option<String>,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Store a fact, or index a file or folder of Markdown, text and PDF
    Add {
        #[arg(value_name = "TEXT|PATH")]
        what: String,
    },
    /// Search facts, conversations, notes and documents
    Search {
        #[arg(required = true, allow_hyphen_values = false)]
        query: Vec<String>,
        #[arg(short = 'n', long, default_value_t = 10)]
        limit: usize,
    },
    /// List the facts and the documents
    List,
    /// Stop following a file or folder; the files stay
    Remove { path: PathBuf },
    /// Erase an item, or everything with these words, for good
    Forget {
        #[arg(value_name = "ID|WORDS")]
        what: String,
        /// Do not ask first
        #[arg(short, long)]
        yes: bool,
    },
}

impl Memory {
    pub async fn run(self, context: &Context) -> anyhow::Result<()> {
        let (service, agent) = (context.service().await?, context.agent().await?);
        let (memory, project, language) = (&agent.memory, self.project.as_deref(), service.language());
        match self.action {
            Action::Add { what } => {
                service.remembering_agent(context.agent_name()).await?;
                if !is_hosted() && is_path(&what) {
                    let documents = memory.add_documents(Path::new(&what), project).await?;
                    return Ok(context.report(&documents, || listing(&documents, service))?);
                }
                let text = redact(&what);
                let remembered =
                    memory.remember(NewFact { text: &text, said: &text, turn: None, project }).await?;
                context.report(&remembered, || ingrain_agent::remembered(&remembered, language))?;
            }
            Action::Search { query, limit } => {
                let found = memory.search(&query.join(" "), project, limit).await?;
                context.report(&found, || citations(&found, service))?;
                if found.is_empty() && !context.globals.json {
                    note(say!(language, "Nothing found.", "没有找到。"));
                }
            }
            Action::List => {
                let (facts, documents) = (memory.facts(project).await?, memory.documents().await?);
                let text = || {
                    format!("{}\n{}", citations(&facts, service), listing(&documents, service))
                        .trim()
                        .to_owned()
                };
                context.report(&json!({"facts": facts, "documents": documents}), text)?;
            }
            Action::Remove { path } => {
                memory.remove_documents(&path).await?;
                context.report(&json!({"removed": path}), || {
                    say!(language, "No longer following {}.", "不再跟踪 {}。", path.display())
                })?;
            }
            Action::Forget { what, yes } => forget(context, &what, yes).await?,
        }
        Ok(())
    }
}

fn citations(memories: &[Recalled], service: &Service) -> String {
    memories.iter().map(|memory| service.cite(memory)).collect::<Vec<_>>().join("\n")
}

fn listing(documents: &[Document], service: &Service) -> String {
    let line = |document: &Document| {
        let passages = say!(service.language(), "passages: {}", "{} 个段落", document.passages);
        format!("{}: {}", document.path.display(), document.problem.as_ref().unwrap_or(&passages))
    };
    documents.iter().map(line).collect::<Vec<_>>().join("\n")
}

async fn forget(context: &Context, what: &str, yes: bool) -> anyhow::Result<()> {
    let (service, agent) = (context.service().await?, context.agent().await?);
    let language = service.language();
    if !yes && has_keyboard() {
        let doomed = agent.memory.find_to_forget(what).await?;
        if !doomed.is_empty() {
            note(citations(&doomed[..doomed.len().min(PREVIEWED)], service));
            ensure!(
                !is_hosted(),
                say!(
                    language,
                    "nothing was erased; to erase these {} items for good, add --yes",
                    "尚未删除任何内容；要永久删除这 {} 项，请加上 --yes",
                    doomed.len()
                )
            );
            note(say!(
                language,
                "Erase these {} items for good? [y/N]",
                "永久删除这 {} 项吗？[y/N]",
                doomed.len()
            ));
            let answer = std::io::stdin().lines().next().transpose()?.unwrap_or_default();
            ensure!(
                matches!(answer.trim().to_lowercase().as_str(), "y" | "yes" | "是"),
                complain!("nothing was erased", "没有删除任何内容")
            );
        }
    }
    let forgotten = agent.forget(what).await?;
    let (facts, messages, derived) =
        (forgotten.facts, forgotten.messages, forgotten.notes + forgotten.summaries + forgotten.passages);
    context.report(&forgotten, || {
        say!(
            language,
            "Erased from the index, the files, their history and the journal. Facts: {facts}. Messages: {messages}. Notes, summaries and passages: {derived}.",
            "已从索引、文件、文件历史和日志中删除：事实 {facts} 条，消息 {messages} 条，笔记、摘要和段落 {derived} 条。"
        )
    })?;
    for place in &forgotten.still_quoted_in {
        note(say!(
            language,
            "Still quoted in {place}, which is yours to edit.",
            "{place} 中仍有引用，请自行修改。"
        ));
    }
    note(say!(language, "Backups made before now still hold it.", "此前的备份中仍然保留这些内容。"));
    Ok(())
}
