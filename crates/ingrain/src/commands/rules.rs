use std::io::Write;

use anyhow::{Context as _, bail, ensure};
use ingrain_rules::{Rule, Status, Tier};
use ingrain_service::RuleSummary;
use ingrain_text::{complain, decode, parse_yaml, preview, say};
use serde_json::json;

use super::health::{Health, Trigger};
use super::history::print_reverted;
use crate::context::{Context, note, table};

#[derive(clap::Subcommand)]
pub enum Rules {
    /// List the rules
    List,
    /// Print a rule's file
    Show { id: String },
    /// Write a rule yourself
    Add(Add),
    /// Open a rule in your editor
    Edit { id: String },
    /// Keep a rule, but stop applying it
    Disable { id: String },
    /// Apply a disabled rule again
    Enable { id: String },
    /// Delete a rule; `undo` brings it back
    Remove { id: String },
    /// Show where a rule came from, and what it has done
    Why { id: String },
    /// Take back the latest change to a rule
    Revert { id: String },
    /// Copy a rule to all other agents
    Share { id: String },
    /// Score the rules, and say which need attention
    Health(Health),
    /// Report that a rule fired, and how that went
    Trigger(Trigger),
}

#[derive(clap::Args)]
pub struct Add {
    text: String,
    /// The signal by which it applies [default: always]
    #[arg(long)]
    when: Option<String>,
    /// Where it stops applying
    #[arg(long)]
    unless: Option<String>,
    /// "project NAME", "channel NAME" or "tool NAME"
    #[arg(long, value_parser = ingrain_rules::Context::parse)]
    context: Option<ingrain_rules::Context>,
    /// Such as 'forbid: [npm]' or 'max_words: 50'; may be repeated
    #[arg(long = "check", value_name = "YAML")]
    checks: Vec<String>,
    /// Put it in the constitution: always in the prompt, and yours alone to change
    #[arg(long)]
    constitution: bool,
    /// [default: its first words]
    #[arg(long)]
    id: Option<String>,
}

impl Rules {
    pub async fn run(self, context: &Context) -> anyhow::Result<()> {
        let (service, agent) = (context.service().await?, context.agent().await?);
        let (name, language) = (agent.name.as_str(), service.language());
        let set_status = async |id: String, status: Status| {
            let (id, status) = (agent.rules.set_status(&id, status).await?, status.as_str());
            anyhow::Ok(context.report(&json!({"id": id, "status": status}), || format!("{id}: {status}"))?)
        };
        match self {
            Self::List => list(context).await?,
            Self::Health(health) => health.run(context).await?,
            Self::Trigger(trigger) => trigger.run(context).await?,
            Self::Show { id } => {
                let (id, file) = agent.rules.source(&id).await?;
                let rule = service.rules(name).await?.0.into_iter().find(|rule| rule.id == id);
                let mut value = rule.map_or(json!({"id": id}), |rule| json!(rule));
                value["file"] = json!(file);
                context.report(&value, || file.trim_end())?;
            }
            Self::Add(add) => {
                let (rule, _) = agent.rules.add(add.into_rule()?).await?;
                context.report(&RuleSummary::of(&rule, Status::default()), || {
                    say!(language, "Added {}.", "已添加 {}。", rule.id)
                })?;
            }
            Self::Edit { id } => edit(context, &id).await?,
            Self::Disable { id } => set_status(id, Status::Disabled).await?,
            Self::Enable { id } => set_status(id, Status::Active).await?,
            Self::Remove { id } => {
                let operation = agent.rules.remove(&id).await?;
                let path = operation.paths.join(", ");
                context.report(&operation, || {
                    say!(
                        language,
                        "Removed {path}. `ingrain undo` brings it back.",
                        "已删除 {path}。可用 `ingrain undo` 恢复。"
                    )
                })?;
            }
            Self::Why { id } => {
                let story = service.rule_story(name, &id).await?;
                context.report(&story, || service.tell(&story))?;
            }
            Self::Revert { id } => {
                print_reverted(context, &agent.files.revert(agent.rules.last_change(&id).await?.id).await?)
                    .await?
            }
            Self::Share { id } => {
                let agents = service.share_rule(name, &id).await?;
                context.report(&json!({"agents": agents}), || match agents.join(", ") {
                    none if none.is_empty() => {
                        say!(language, "No other agent lacks it.", "其他智能体都已有这条规则。")
                    }
                    agents => say!(language, "Shared with {agents}.", "已分享给 {agents}。"),
                })?;
            }
        }
        Ok(())
    }
}

impl Add {
    fn into_rule(self) -> anyhow::Result<Rule> {
        let check = |yaml: &String| {
            parse_yaml(yaml, 0).map_err(|problem| anyhow::anyhow!("--check '{yaml}': {}", problem.message))
        };
        ensure!(!self.text.trim().is_empty(), complain!("the rule has no text", "规则没有正文"));
        Ok(Rule {
            id: self.id.unwrap_or_default(),
            tier: if self.constitution { Tier::Constitution } else { Tier::Experience },
            checks: self.checks.iter().map(check).collect::<Result<_, _>>()?,
            text: self.text,
            when: self.when,
            unless: self.unless,
            context: self.context,
            ..Rule::default()
        })
    }
}

async fn list(context: &Context) -> anyhow::Result<()> {
    let service = context.service().await?;
    let language = service.language();
    let (rules, problems) = service.rules(context.agent_name()).await?;
    let genes = context.agent().await?.rules.genes().await?;
    let row = |rule: &RuleSummary| {
        let record = genes.get(&rule.id).map(|gene| format!("{}/{}", gene.successes, gene.triggered));
        let text = match rule.text.as_str() {
            "" => say!(language, "(no text yet)", "（尚无正文）"),
            text => preview(text, 70),
        };
        [rule.id.clone(), rule.tier.to_owned(), rule.status.to_owned(), record.unwrap_or_default(), text]
    };
    let header =
        language.pick(["ID", "TIER", "STATUS", "HELPED", "RULE"], ["ID", "层级", "状态", "起效", "规则"]);
    context.report(&rules, || {
        if rules.is_empty() { String::new() } else { table(header, rules.iter().map(row)) }
    })?;
    if rules.is_empty() && !context.globals.json {
        note(say!(
            language,
            "No rules yet. Correct a reply, or use `ingrain rules add`.",
            "还没有规则。纠正一条回复，或使用 `ingrain rules add`。"
        ));
    }
    problems.iter().for_each(note);
    Ok(())
}

/// The editor works on a copy, so that a turn never reads half an edit.
async fn edit(context: &Context, id: &str) -> anyhow::Result<()> {
    let (agent, language) = (context.agent().await?, context.service().await?.language());
    let (id, before) = agent.rules.source(id).await?;
    let mut copy = tempfile::Builder::new().prefix("ingrain-rule-").suffix(".md").tempfile()?;
    copy.write_all(before.as_bytes())?;
    let editor = ["VISUAL", "EDITOR"]
        .iter()
        .find_map(|name| context.options.environment.get(*name))
        .map_or("vi", String::as_str);
    let status = std::process::Command::new("sh")
        .args(["-c", &format!("{editor} \"$1\""), "sh"])
        .arg(copy.path())
        .status();
    ensure!(
        status.context(complain!("cannot start the editor", "无法启动编辑器"))?.success(),
        complain!(
            "`{editor}` failed, so nothing was changed; set EDITOR to your editor",
            "`{editor}` 运行失败，未做任何改动；请把 EDITOR 设为你的编辑器"
        )
    );
    let saved = async { anyhow::Ok(agent.rules.edit(&id, &decode(&std::fs::read(copy.path())?)?).await?) };
    match saved.await {
        Ok(operation) if operation.paths.is_empty() => note(say!(language, "Nothing changed.", "没有改动。")),
        Ok(operation) => context.report(&operation, || say!(language, "Saved {id}.", "已保存 {id}。"))?,
        Err(error) => {
            let kept = copy.keep()?.1.display().to_string();
            bail!(complain!(
                "{error}\nThe rule is unchanged, and your text is in {kept}",
                "{error}\n规则未改动，你写的内容保存在 {kept}"
            ))
        }
    }
    Ok(())
}
