//! Receipts are worded by code, from what was really stored.

use ingrain_examples::{Keeping, MAX_EXAMPLE_BYTES};
use ingrain_memory::Remembered;
use ingrain_rules::{Adoption, Rule};
use ingrain_text::{Language, REDACTED, preview, say};

use crate::{Notice, NoticeKind};

const QUOTED_CHARS: usize = 200;
const UNDO: &str = " /undo";

fn receipt(text: String, operation: Option<i64>) -> Notice {
    let text = if operation.is_some() { format!("{text}{UNDO}") } else { text };
    Notice { kind: NoticeKind::Receipt, text }
}

pub(crate) fn tells_of_change(receipt: &str) -> bool {
    receipt.ends_with(UNDO)
}

fn sentence(text: &str) -> String {
    let quoted = preview(text, QUOTED_CHARS);
    let stop = if quoted.ends_with(char::is_alphanumeric) { Language::of(text).pick(".", "。") } else { "" };
    format!("{quoted}{stop}")
}

fn replacing(old: Option<&str>, language: Language) -> String {
    old.map(|old| say!(language, " (Replaces: {})", "（取代：{}）", sentence(old))).unwrap_or_default()
}

pub(crate) fn adopted(adoption: &Adoption, language: Language) -> Notice {
    let rule = sentence(&adoption.rule.text);
    let replaced = replacing(adoption.replaced.as_ref().map(|old| old.text.as_str()), language);
    let text = if adoption.repeated {
        say!(
            language,
            "You had to repeat this, so it now counts for more: {rule}",
            "你重申了这条规则，已加强：{rule}"
        )
    } else {
        say!(language, "Learned: {rule}{replaced}", "已学会：{rule}{replaced}")
    };
    receipt(text, adoption.operation.as_ref().map(|operation| operation.id))
}

/// What became of a fact, in the owner's language.
pub fn remembered(remembered: &Remembered, language: Language) -> String {
    let (fact, replaced) =
        (sentence(&remembered.text), replacing(remembered.superseded.as_deref(), language));
    match remembered.operation {
        Some(_) => say!(language, "Remembered: {fact}{replaced}", "已记住：{fact}{replaced}"),
        None => say!(language, "Already known: {fact}", "早已记住：{fact}"),
    }
}

pub(crate) fn of_fact(fact: &Remembered, language: Language) -> Notice {
    receipt(remembered(fact, language), fact.operation)
}

pub(crate) fn of_example(keeping: &Keeping, request: &str, answer: &str, language: Language) -> Notice {
    let example = format!("{} → {}", preview(request, QUOTED_CHARS), preview(answer, QUOTED_CHARS));
    let text = match keeping {
        Keeping::Kept { replaced } => {
            let replaced = replacing(replaced.as_ref().map(|old| old.answer.as_str()), language);
            say!(language, "Kept as an example: {example}{replaced}", "已存为示例：{example}{replaced}")
        }
        Keeping::AlreadyKept => say!(language, "Already an example: {example}", "已有此示例：{example}"),
        Keeping::TooLarge => {
            return Notice::warning(say!(
                language,
                "Not kept: a request and its answer may hold {} KiB together.",
                "未保存：请求和答案合计最多 {} KiB。",
                MAX_EXAMPLE_BYTES / 1024
            ));
        }
    };
    receipt(text, None)
}

pub(crate) fn no_request(language: Language) -> Notice {
    Notice::warning(say!(
        language,
        "Not kept: that turn's request is not stored.",
        "未保存：该轮的请求没有存档。"
    ))
}

pub(crate) fn overruled(rule: &Rule, language: Language) -> Notice {
    let (id, text) = (&rule.id, sentence(&rule.text));
    Notice::warning(say!(
        language,
        "Not learned: the constitution says “{text}” To change that: ingrain rules edit {id}",
        "未学习：宪章规定“{text}”如需修改：ingrain rules edit {id}"
    ))
}

pub(crate) fn doubt(language: Language) -> Notice {
    let text = language.pick(
        "Should that hold from now on? If so, type /correct.",
        "以后都要这样吗？是的话请输入 /correct。",
    );
    Notice { kind: NoticeKind::Question, text: text.to_owned() }
}

pub(crate) fn not_remembered(language: Language) -> Notice {
    Notice::warning(language.pick(
        "No fact was stored. To store one, say it as a whole sentence: “Remember that …”",
        "没有存下任何事实。如需保存，请说完整的句子：“记住：……”",
    ))
}

pub(crate) fn switched_off(switch: &str, language: Language) -> Notice {
    Notice::warning(say!(
        language,
        "Not stored: this agent has `{switch} = false` in config.toml.",
        "未保存：config.toml 中此智能体设置了 `{switch} = false`。"
    ))
}

pub(crate) fn credential_withheld(language: Language) -> Notice {
    Notice::warning(say!(
        language,
        "What looks like a key or password was replaced by {REDACTED}, for the model too. For the shell to use one, \
         put it in secrets.env and name it in the agent's `secrets` in config.toml.",
        "消息中疑似密钥或密码的内容已替换为 {REDACTED}，模型也看不到。如需让 shell 使用，请写入 secrets.env，\
         并在 config.toml 中该智能体的 `secrets` 里列出它的名字。"
    ))
}
