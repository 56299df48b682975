use ingrain_text::{complain, fold, preview};

use crate::label::{Key, letters, lists};
use crate::value::{bare, is_placeholder, list};

/// What a SOUL.md binds the tool layer to. A tool's name may hold `*`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ToolLimits {
    /// When present, no other tool is offered.
    pub allowed: Option<Vec<String>>,
    pub denied: Vec<String>,
    /// No tool that reaches beyond this machine is offered.
    pub no_external: bool,
    /// Paths or globs that may be read but not changed.
    pub protected: Vec<String>,
    pub confirm: Confirm,
}

/// What the owner wants to be asked about.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Confirm {
    pub tools: Vec<String>,
    pub deletions: bool,
    pub external: bool,
}

/// What people, and other agents' files, call the built-in tools.
const TOOL_NAMES: [(&str, &str); 8] = [
    ("read_file", "read|readfile|readfiles|读文件|读取文件"),
    ("write_file", "write|writefile|writefiles|写文件|写入文件"),
    ("edit_file", "edit|editfile|editfiles|编辑文件"),
    ("list_files", "ls|glob|listfiles|列出文件"),
    ("search_files", "grep|searchfiles|搜索文件"),
    ("shell", "shell|bash|exec|terminal|commands|shellcommands|终端|命令行|执行命令|shell命令"),
    ("web_fetch", "fetch|webfetch|抓取网页|网页抓取"),
    ("web_search", "websearch|网页搜索|网络搜索|联网搜索"),
];
const NONE: &str = "none|no|false|never|无|否|没有|不需要";
const ALL: &str = "all|any|alltools|always|everything|true|yes|required|全部|所有|所有工具|所有操作|是";
const DELETIONS: &str = "delete|deletes|deleting|deletion|deletions|deletingfiles|删除|删除文件|删除操作";
const EXTERNAL: &str = "external|externalaction|externalactions|外部|外部操作|对外操作|外部行动|外部动作";

pub fn built_in_tool(name: &str) -> Option<&'static str> {
    let name = letters(name);
    TOOL_NAMES.iter().find(|(_, names)| lists(names, &name)).map(|(tool, _)| *tool)
}

fn tool_name(typed: &str) -> Option<String> {
    let is_identifier = typed.chars().all(|c| c.is_ascii_alphanumeric() || "_-.*".contains(c));
    let built_in = built_in_tool(typed).filter(|_| !typed.contains('*'));
    built_in.map(str::to_owned).or_else(|| is_identifier.then(|| fold(typed)))
}

impl ToolLimits {
    /// Applies an explicit field, and says whether all of it could be enforced.
    pub(crate) fn bind(&mut self, key: Key, values: &[String]) -> Result<bool, String> {
        let values = values.iter().filter(|value| !value.ends_with([':', '：']));
        let items: Vec<String> = values.flat_map(|value| list(value)).collect();
        // Dropping the pattern as a remark would allow the whole tool.
        if let Some(item) = items.iter().find(|item| key == Key::AllowedTools && has_call_pattern(item)) {
            return Err(complain!(
                "`{}` allows only some calls, which cannot be enforced; name the whole tool, or leave it out",
                "`{}` 只允许部分调用，这无法执行；请写整个工具的名字，或将它删去",
                preview(item, 60)
            ));
        }
        let items = items.iter().map(|item| bare(item).trim_end_matches('.'));
        let is_blank =
            |item: &str| item.is_empty() || (item.starts_with(['[', '<', '【']) && is_placeholder(item));
        let items: Vec<&str> = items.filter(|item| !is_blank(item) && !lists(NONE, &fold(item))).collect();
        match key {
            Key::AllowedTools => self.allowed.get_or_insert_default().extend(tool_names(&items)?),
            Key::DeniedTools => self.denied.extend(tool_names(&items)?),
            Key::ProtectedPaths => self.protected.extend(items.into_iter().map(str::to_owned)),
            _ => return Ok(items.iter().filter(|item| !self.confirm.add(item)).count() == 0),
        }
        Ok(true)
    }
}

/// As in Claude Code's `Bash(git:*)`.
fn has_call_pattern(item: &str) -> bool {
    item.split_once('(').is_some_and(|(name, _)| name.ends_with(|c: char| c.is_ascii_alphanumeric()))
}

fn tool_names(items: &[&str]) -> Result<Vec<String>, String> {
    let name = |item: &&str| match lists(ALL, &letters(item)) {
        true => Ok("*".to_owned()),
        false => tool_name(item).ok_or_else(|| {
            format!(
                "`{}` is not a tool's name; list names such as `read_file, shell`, or `none`",
                preview(item, 60)
            )
        }),
    };
    items.iter().map(name).collect()
}

impl Confirm {
    fn add(&mut self, item: &str) -> bool {
        let folded = fold(item);
        let fillers = ["required ", "for ", "before ", "any "];
        let subject = fillers.iter().fold(folded.as_str(), |rest, filler| rest.trim_start_matches(filler));
        let word = letters(subject.trim_end_matches('前'));
        if lists(DELETIONS, &word) {
            self.deletions = true;
        } else if lists(EXTERNAL, &word) {
            self.external = true;
        } else if lists(ALL, &word) {
            self.tools.push("*".into());
        } else {
            // A plain word such as "payments" names no tool, so nothing would enforce it.
            let Some(tool) = tool_name(subject).filter(|tool| tool == "shell" || tool.contains(['_', '*']))
            else {
                return false;
            };
            self.tools.push(tool);
        }
        true
    }
}
