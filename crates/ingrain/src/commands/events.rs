use std::io::{self, Write};
use std::path::Path;

use ingrain_awareness::{EventType, Imported, Selection, SharedEvent};
use ingrain_service::{Caller, Service};
use ingrain_text::say;

use crate::context::{Context, note, printable, table};

#[derive(clap::Args)]
pub struct Events {
    #[command(subcommand)]
    action: Option<Action>,
    /// Only these types, with commas between
    #[arg(long = "type", global = true, value_delimiter = ',', value_name = "TYPE")]
    types: Vec<EventType>,
    /// Only events after this id, Unix time or RFC 3339 time
    #[arg(long, global = true)]
    after: Option<String>,
    /// How many to list, up to 1,000
    #[arg(long, global = true, default_value_t = 30)]
    limit: usize,
}

#[derive(clap::Subcommand)]
enum Action {
    /// List the latest events of all agents, or of --agent (the default)
    List,
    /// Print events as they are logged, until interrupted
    Follow,
}

impl Events {
    pub async fn run(self, context: &Context) -> anyhow::Result<()> {
        let service = context.service().await?;
        let agent = context.chosen_agent().await?;
        let mut selection = Selection { agent, types: self.types, limit: self.limit, ..Selection::default() };
        match &self.after {
            Some(after) => selection.start_after(after)?,
            None => selection.newest_first = true,
        }
        match self.action.unwrap_or(Action::List) {
            Action::List => list(context, service, &selection).await,
            Action::Follow => follow(context, service, &selection).await,
        }
    }
}

async fn list(context: &Context, service: &Service, selection: &Selection) -> anyhow::Result<()> {
    let (mut page, language) = (service.events(&Caller::Owner, selection).await?, service.language());
    page.events.sort_by_key(|event| event.log_id);
    if page.events.is_empty() && !context.globals.json {
        note(say!(language, "No events.", "没有事件。"));
        return Ok(());
    }
    let header =
        language.pick(["ID", "TIME", "AGENT", "TYPE", "DATA"], ["ID", "时间", "智能体", "类型", "内容"]);
    Ok(context.report(&page, || table(header, page.events.iter().map(|event| row(event, service))))?)
}

async fn follow(context: &Context, service: &Service, selection: &Selection) -> anyhow::Result<()> {
    let mut stream = service.follow_events(&Caller::Owner, selection).await?;
    loop {
        for event in stream.next().await? {
            let line = match context.globals.json {
                true => serde_json::to_string(&event)?,
                false => printable(&row(&event, service).join("  ")),
            };
            writeln!(io::stdout(), "{line}")?;
        }
    }
}

fn row(event: &SharedEvent, service: &Service) -> [String; 5] {
    let (time, kind) = (service.local_time(event.ts), event.kind.as_str().to_owned());
    [event.log_id.to_string(), time, event.agent_id.clone(), kind, event.gist(80)]
}

pub async fn import(context: &Context, path: &Path, dry_run: bool) -> anyhow::Result<()> {
    let service = context.service().await?;
    let (done, language) = (service.import_events(path, dry_run).await?, service.language());
    let (Imported { imported, already_present }, agents) = (done.events, done.new_agents.join(", "));
    let mut lines = vec![match dry_run {
        true => say!(language, "Events that would be imported: {imported}", "将导入 {imported} 条事件"),
        false => say!(language, "Events imported: {imported}", "已导入 {imported} 条事件"),
    }];
    if already_present > 0 {
        lines.push(say!(
            language,
            "Already in the log: {already_present}",
            "日志中已有 {already_present} 条"
        ));
    }
    if !agents.is_empty() {
        lines.push(say!(language, "New agents: {agents}", "新的智能体：{agents}"));
    }
    Ok(context.report(&done, || lines.join("\n"))?)
}
