use ingrain_service::intentions::{Added, NewFollowup, NewTask, Priority, TaskAction, TaskKind};
use ingrain_text::{Origin, say};
use serde_json::json;

use super::chat::until_interrupted;
use crate::context::{Context, note};

#[derive(clap::Args)]
pub struct Intentions {
    #[command(subcommand)]
    verb: Option<Verb>,
}

#[derive(clap::Subcommand)]
enum Verb {
    /// List what is open (the default)
    List {
        /// Include the latest closed ones
        #[arg(long)]
        all: bool,
    },
    /// Show one, with how its latest run ended
    Show { id: i64 },
    /// Set a task or a reminder
    Add(Add),
    /// Drop one, and stop it if it is running
    Cancel { id: i64 },
    /// Keep one from running until it is enabled
    Pause { id: i64 },
    /// Let a paused one run, or try a failed one again
    Enable { id: i64 },
    /// Mark one as done
    Done { id: i64 },
    /// Answer a question, with an option's letter or in words
    Answer {
        id: i64,
        #[arg(required = true)]
        words: Vec<String>,
    },
    /// Show what was done, learned and is waiting since the last briefing
    Briefing,
    /// Do all that is due now, for every agent, without `serve`
    Run,
}

#[derive(clap::Args)]
struct Add {
    /// What to do, or a whole request such as "remind me at 5 to call Ann"
    #[arg(required = true)]
    text: Vec<String>,
    /// In words ("every weekday at 8"), a length (20m), ISO 8601, or a cron pattern [default: now]
    #[arg(long)]
    when: Option<String>,
    /// Only tell me, with no model call
    #[arg(long, group = "kind", requires = "when")]
    remind: bool,
    /// I will do it myself; keep it listed until it is done
    #[arg(long, group = "kind")]
    todo: bool,
    /// Read up on it, keep a note, and track it
    #[arg(long, group = "kind")]
    research: bool,
    /// Put it before my others
    #[arg(long)]
    urgent: bool,
    /// Do not run it until it is enabled
    #[arg(long)]
    paused: bool,
}

impl From<Add> for NewTask {
    fn from(add: Add) -> Self {
        let kinds = [
            (add.remind, TaskKind::Reminder),
            (add.todo, TaskKind::Todo),
            (add.research, TaskKind::Research),
        ];
        Self {
            text: add.text.join(" "),
            when: add.when,
            kind: kinds.into_iter().find_map(|(is_chosen, kind)| is_chosen.then_some(kind)),
            priority: if add.urgent { Priority::High } else { Priority::Normal },
            paused: add.paused,
            key: None,
        }
    }
}

impl Intentions {
    pub async fn run(self, context: &Context) -> anyhow::Result<()> {
        let (service, agent) = (context.service().await?, context.agent_name());
        let (pool, language) = (service.pool(agent).await?, service.language());
        match self.verb.unwrap_or(Verb::List { all: false }) {
            Verb::List { all } => {
                let intentions = pool.list(all).await?;
                context.report(&intentions, || pool.lines(&intentions))?;
            }
            Verb::Show { id } => {
                let intention = pool.get(id).await?;
                context.report(&intention, || pool.story(&intention))?;
            }
            Verb::Add(add) => confirm(context, service.add_task(agent, add.into()).await?).await?,
            Verb::Cancel { id } => steer(context, id, TaskAction::Cancel).await?,
            Verb::Pause { id } => steer(context, id, TaskAction::Pause).await?,
            Verb::Enable { id } => steer(context, id, TaskAction::Enable).await?,
            Verb::Done { id } => steer(context, id, TaskAction::Done).await?,
            Verb::Answer { id, words } => {
                let answered = service.answer_question(agent, id, &words.join(" ")).await?;
                context.report(&answered, || pool.thanks(&answered))?;
            }
            Verb::Briefing => {
                let briefing = service.briefing(agent).await?;
                context.report(&briefing, || briefing.text_or_none(language))?;
            }
            Verb::Run => {
                let due = until_interrupted(async |cancel| service.run_due_intentions(cancel).await).await?;
                let text = || say!(language, "Attended to {due} due.", "已处理 {due} 项到期事项。");
                context.report(&json!({"due": due}), text)?;
            }
        }
        Ok(())
    }
}

#[derive(clap::Args)]
pub struct Followup {
    #[command(subcommand)]
    verb: Option<FollowupVerb>,
}

#[derive(clap::Subcommand)]
enum FollowupVerb {
    /// List the open follow-ups (the default)
    List,
    /// Set something to come back to
    Add {
        #[arg(required = true)]
        text: Vec<String>,
        /// A length such as 4h or 2d, or a time
        #[arg(long = "in", visible_alias = "when", value_name = "TIME")]
        when: String,
        /// The need that it weighs on once it is due
        #[arg(long)]
        need: String,
    },
    /// Mark one as done
    #[command(visible_alias = "resolve")]
    Done { id: i64 },
    /// Drop one
    Cancel { id: i64 },
}

impl Followup {
    pub async fn run(self, context: &Context) -> anyhow::Result<()> {
        let (service, agent) = (context.service().await?, context.agent_name());
        match self.verb.unwrap_or(FollowupVerb::List) {
            FollowupVerb::List => {
                let pool = service.pool(agent).await?;
                let mut open = pool.list(false).await?;
                open.retain(|intention| intention.need().is_some());
                let none = || say!(service.language(), "No follow-ups.", "没有待跟进的事项。");
                Ok(context.report(&open, || if open.is_empty() { none() } else { pool.lines(&open) })?)
            }
            FollowupVerb::Add { text, when, need } => {
                let followup = NewFollowup { text: text.join(" "), need, when };
                confirm(context, service.add_followup(agent, followup, Origin::Owner).await?).await
            }
            FollowupVerb::Done { id } => steer(context, id, TaskAction::Done).await,
            FollowupVerb::Cancel { id } => steer(context, id, TaskAction::Cancel).await,
        }
    }
}

async fn confirm(context: &Context, added: Added) -> anyhow::Result<()> {
    let pool = context.service().await?.pool(context.agent_name()).await?;
    context.report(&added, || pool.line(&added.intention))?;
    if added.intention.due_at.is_some() && !context.globals.json {
        note(pool.what_it_takes());
    }
    Ok(())
}

async fn steer(context: &Context, id: i64, action: TaskAction) -> anyhow::Result<()> {
    let (service, agent) = (context.service().await?, context.agent_name());
    let (intention, pool) =
        (service.steer_task(agent, id, action, Origin::Owner).await?, service.pool(agent).await?);
    Ok(context.report(&intention, || pool.line(&intention))?)
}
