//! `/tasks`.

use ingrain_text::{Origin, fold, say, truncate};

use super::{NewTask, TaskAction};
use crate::{ErrorKind, Service, ServiceError};

const USAGE: &str =
    "/tasks [all | briefing | ID | add TEXT | cancel ID | pause ID | enable ID | done ID | answer ID TEXT]";

/// The number with which `text` opens, with or without `#`, and the words after it.
pub(super) fn numbered(text: &str) -> Option<(i64, &str)> {
    let text = text.trim().trim_start_matches(['#', '＃']);
    let (digits, words) = text.split_at(text.find(|c: char| !c.is_numeric()).unwrap_or(text.len()));
    let words = words.trim_start_matches([':', '：', ',', '，', ' ', '\u{3000}']).trim();
    Some((fold(truncate(digits, 30)).parse().ok()?, words))
}

impl Service {
    pub(crate) async fn tasks_command(&self, agent: &str, argument: &str) -> Result<String, ServiceError> {
        let (pool, language) = (self.pool(agent).await?, self.language());
        let (verb, rest) = argument.split_once(char::is_whitespace).unwrap_or((argument, ""));
        let usage =
            || ServiceError::new(ErrorKind::Invalid, say!(language, "write {USAGE}", "用法：{USAGE}"));
        let only_id =
            |text| numbered(text).filter(|(_, words)| words.is_empty()).map(|(id, _)| id).ok_or_else(usage);
        let action = match fold(truncate(verb, 30)).as_str() {
            "" | "list" => return Ok(pool.lines(&pool.list(false).await?)),
            "all" | "全部" => return Ok(pool.lines(&pool.list(true).await?)),
            "briefing" | "简报" => return Ok(self.briefing(agent).await?.text_or_none(language)),
            "add" | "添加" => {
                let task = NewTask { text: rest.to_owned(), ..NewTask::default() };
                return Ok(pool.receipt(&self.add_task(agent, task).await?));
            }
            "answer" | "回复" => {
                let (id, words) = numbered(rest).ok_or_else(usage)?;
                return Ok(pool.thanks(&self.answer_question(agent, id, words).await?));
            }
            "cancel" | "取消" => TaskAction::Cancel,
            "pause" | "暂停" => TaskAction::Pause,
            "enable" | "启用" => TaskAction::Enable,
            "done" | "完成" => TaskAction::Done,
            _ => return Ok(pool.story(&pool.get(only_id(argument)?).await?)),
        };
        Ok(pool.line(&self.steer_task(agent, only_id(rest)?, action, Origin::Owner).await?))
    }
}
