//! Prose constraints that code can enforce. A form must match a whole sentence, so that one with a
//! condition or an exception is left to the prompt rather than enforced wrongly.

use crate::form::Form;
use crate::limits::built_in_tool;
use crate::value::{list, unwrapped};
use crate::{ReplyLimit, Soul, ToolLimits};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Constraint {
    pub text: String,
    /// Whether code enforces all of it; otherwise it rests on the prompt.
    pub enforced: bool,
}

static PROTECTED: Form = Form::new(
    "modif|edit|change|writ|touch|alter|read|改|编辑|写|覆盖|只读",
    &[
        "<never> (?:(?:delete|remove),? (?:or )?)?(?:modify|edit|change|overwrite|write to|touch|alter)\
         (?:,? (?:or )?(?:modify|edit|change|overwrite|delete|remove|move))* \
         (?:(?:any |the )?(?:files?|anything) (?:in|under) )?(?:the )?(?:file |folder )?(.+?)(?: files?| folder| directory)?",
        "(.+?) (?:(?:is|are) read[- ]only|must (?:not|never) be (?:modified|edited|changed))",
        "<禁止>(?:删除[或、和])?(?:修改|编辑|更改|改动|覆盖|写入)(?:[或、和](?:修改|删除|覆盖))* *(.+?) *(?:文件夹?|目录)?(?:下的文件)?",
        "(.+?) *(?:文件)?(?:[是为]?只读的?|<禁止>修改)",
    ],
);
static DELETIONS: Form = Form::new(
    "delet|删除",
    &[
        "<ask> before (?:any |you |i )?(?:deleting|deletions?|delete)(?: anything| (?:any |a )?files?)?",
        "(?:all |any |file )*(?:deletions?|deleting(?: files| anything)?) <needs>",
        "<never> delete(?: anything| (?:any |a )?files?)? without (?:asking(?: me)?(?: first)?|<consent>)",
        "在?(?:任何|所有)?删除(?:任何)?(?:文件|操作|东西)?(?:之?前)?<须确认>",
    ],
);
static EXTERNAL: Form = Form::new(
    "external|外",
    &[
        "(?:all |any |every )?external (?:actions?|operations?) <needs>",
        "<ask> (?:before|for) (?:taking )?(?:all |any )?(?:external (?:actions?|operations?)|acting externally)",
        "(?:nothing external|no external actions?|<never> take external actions?) without <consent>",
        "(?:执行)?(?:任何|所有)?(?:外部|对外)(?:操作|行动|动作|行为)(?:之?前)?<须确认>",
    ],
);
static NO_EXTERNAL: Form = Form::new(
    "external|外部",
    &[
        "(?:(?:(?:you|i) have )?no(?: access to)?|<never> (?:use|call|access)) (?:any )?external tools",
        "(?:<禁止>|无法|无权)(?:使用|访问|调用)(?:任何)?外部工具",
    ],
);
static DENIED_TOOL: Form = Form::new(
    "shell|bash|terminal|web_|_file|终端|命令行",
    &[
        "(?:<never> (?:use|run|call)|no access to) (?:the |any )?(.+?)(?: tool)?",
        "<禁止>(?:使用|调用|执行|运行) *(.+?) *(?:工具)?",
    ],
);

/// Applies each enforceable sentence of `text`. `None` if it has none, else whether all were.
pub fn enforce(text: &str, soul: &mut Soul) -> Option<bool> {
    const EXCEPTIONS: [&str; 6] = ["unless", "except", "otherwise", "除非", "除了", "除外"];
    let text =
        text.replace("**", "\u{1}").replace("/\u{1}", "/**").replace("\u{1}/", "**/").replace('\u{1}', "");
    let lower = text.to_ascii_lowercase();
    if EXCEPTIONS.iter().any(|word| lower.contains(word)) {
        return None;
    }
    // Quoted words may hold the marks that part sentences.
    if limit_replies(text.trim().trim_end_matches(['.', '。']), soul) {
        return Some(true);
    }
    let claims = without_brackets(&text);
    // What follows a dash explains the constraint.
    let sentences =
        claims.split(". ").flat_map(|part| part.split([';', '；', '。', '!', '！'])).map(|sentence| {
            [" — ", "——", " – ", " - "]
                .iter()
                .fold(sentence, |text, dash| text.split(dash).next().unwrap_or(text))
        });
    let sentences = sentences
        .map(|sentence| sentence.trim_matches(|c: char| c.is_whitespace() || "❌🚫⚠\u{FE0F}".contains(c)));
    let results: Vec<bool> = sentences
        .filter(|sentence| !sentence.is_empty())
        .map(|sentence| sentence.trim_end_matches('.'))
        .map(|sentence| limit_tools(sentence, &mut soul.limits) || limit_replies(sentence, soul))
        .collect();
    results.contains(&true).then(|| !results.contains(&false))
}

/// Leaves out remarks, but not the brackets of a name such as `app/(home)/` or `report (1).md`.
fn without_brackets(text: &str) -> String {
    let (mut kept, mut depth, mut before_remark) = (String::new(), 0, 0);
    for (at, c) in text.char_indices() {
        let opens = c == '（' || (c == '(' && (depth > 0 || kept.ends_with(' ')));
        if opens && depth == 0 {
            before_remark = kept.trim_end().len();
        }
        depth += usize::from(opens);
        kept.push(c);
        if depth > 0 && matches!(c, ')' | '）') {
            depth -= 1;
            let extension = text.split_at(at + c.len_utf8()).1.strip_prefix('.');
            if depth == 0 && !extension.is_some_and(|end| end.starts_with(char::is_alphabetic)) {
                kept.truncate(before_remark);
            }
        }
    }
    kept.truncate(if depth > 0 { before_remark } else { kept.len() });
    kept
}

fn limit_replies(sentence: &str, soul: &mut Soul) -> bool {
    ReplyLimit::read(sentence).map(|limit| soul.reply_limits.push(limit)).is_some()
}

fn limit_tools(sentence: &str, limits: &mut ToolLimits) -> bool {
    if DELETIONS.subject(sentence).is_some() {
        limits.confirm.deletions = true;
    } else if EXTERNAL.subject(sentence).is_some() {
        limits.confirm.external = true;
    } else if NO_EXTERNAL.subject(sentence).is_some() {
        limits.no_external = true;
        limits.denied.push("shell".into());
    } else if let Some(tool) = DENIED_TOOL.subject(sentence).and_then(built_in_tool) {
        limits.denied.push(tool.into());
    } else if let Some(paths) = protected_paths(sentence) {
        limits.protected.extend(paths);
    } else {
        return false;
    }
    true
}

fn protected_paths(sentence: &str) -> Option<Vec<String>> {
    let subject = Some(sentence)
        .filter(|text| text.contains(['.', '/', '`']))
        .and_then(|text| PROTECTED.subject(text))?;
    let paths: Option<Vec<String>> = list(subject).iter().map(|item| path(item)).collect();
    paths.filter(|paths| !paths.is_empty())
}

/// "MEMORY.md" and "docs/" are paths; "the subject" and "tone/style" are not.
fn path(item: &str) -> Option<String> {
    let path = unwrapped(item);
    let is_quoted = path.len() < item.len();
    let is_extension =
        |end: &str| end.starts_with(char::is_alphabetic) && end.chars().all(|c| c.is_ascii_alphanumeric());
    let has_extension = path.rsplit_once('.').is_some_and(|(_, end)| is_extension(end));
    let is_shaped = has_extension || path.starts_with(['/', '~', '.']) || path.ends_with(['/', '*']);
    let is_one_word = !path.contains(char::is_whitespace);
    ((is_shaped && (is_one_word || is_quoted)) || (item.starts_with('`') && is_quoted && is_one_word))
        .then(|| path.to_owned())
}
