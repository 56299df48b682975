//! Going back to what was said before.

use super::line::Line;
use super::markdown;
use super::prompt::Prompt;
use super::request::{LastExchange, Recent, Request};
use super::screen::{print, tell, text_width};
use super::styled::{BOLD, DIM};

const OFFERED: usize = 9;

/// Lets the person pick among the recent conversations other than `current`.
pub async fn pick(line: &Line, current: Option<&str>, prompt: &Prompt) -> anyhow::Result<Option<String>> {
    let mut recent: Vec<Recent> = line.ask(Request::Recent { limit: OFFERED }).await?;
    recent.retain(|conversation| Some(conversation.id.as_str()) != current);
    if recent.is_empty() {
        tell(DIM, "", prompt.language.pick("\nThere is no earlier conversation.", "\n没有更早的对话。"));
        return Ok(None);
    }
    let options: Vec<String> = recent.iter().map(|it| it.label.clone()).collect();
    let question = prompt
        .language
        .pick("Which conversation? Ctrl-C stays in this one.", "回到哪次对话？按 Ctrl-C 留在当前对话。");
    Ok(prompt.choose(question, &options, 0).await.ok().map(|chosen| recent.swap_remove(chosen).id))
}

/// Shows where a conversation left off.
pub async fn recap(line: &Line, conversation: &str) -> anyhow::Result<()> {
    let LastExchange { ask, reply } =
        line.ask(Request::Recap { conversation: conversation.to_owned() }).await?;
    if let Some(ask) = ask {
        print(vec![String::new()]);
        tell(BOLD.dimmed(), "> ", &ask);
    }
    print(markdown::render(&reply, text_width()));
    Ok(())
}
