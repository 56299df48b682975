//! The words that people use for fields and headings.

use ingrain_text::fold;

use crate::value::without_remark;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Key {
    Name,
    Role,
    Purpose,
    Personality,
    Creator,
    Platform,
    Model,
    StartupHook,
    Timezone,
    AllowedTools,
    DeniedTools,
    ProtectedPaths,
    Confirmation,
    Constraints,
    Values,
}

const KEYS: [(Key, &str); 15] = [
    (Key::Name, "name|agentname|myname|名字|名称|姓名|名稱"),
    (Key::Role, "role|角色|职责|定位|角色定位"),
    (Key::Purpose, "purpose|mission|themission|目的|使命|存在使命|用途|目标"),
    (Key::Personality, "personality|vibe|性格|个性|性格特征|個性"),
    (Key::Creator, "creator|createdby|创建者|创造者|创建人|創建者"),
    (Key::Platform, "platform|平台|运行平台|運行平台"),
    (Key::Model, "model|defaultmodel|primarymodel|preferredmodel|模型|默认模型|主模型|預設模型"),
    (Key::StartupHook, "startuphook|启动钩子|启动hook|啟動鉤子"),
    (Key::Timezone, "timezone|tz|时区|時區"),
    (Key::AllowedTools, "allowedtools|toolsallowed|允许的工具|允许工具|允许使用的工具|可用工具"),
    (Key::DeniedTools, "deniedtools|disallowedtools|forbiddentools|禁用工具|禁用的工具|禁止的工具"),
    (
        Key::ProtectedPaths,
        "protectedpaths|protectedpath|protectedfiles|受保护路径|受保护的路径|保护路径|受保护文件|受保护的文件",
    ),
    (
        Key::Confirmation,
        "confirm|confirmation|confirmbefore|requireconfirmation|requiresconfirmation|needsconfirmation|\
         confirmationrequired|确认|需要确认|需确认|需要确认的操作",
    ),
    (
        Key::Constraints,
        "constraints|constraint|boundaries|limits|restrictions|rules|guardrails|redlines|\
         约束|约束条件|边界|限制|禁止事项|规则|红线|底线|約束|邊界",
    ),
    (Key::Values, "values|principles|价值观|原则|價值觀|原則"),
];

impl Key {
    pub fn of(label: &str) -> Option<Self> {
        let label = letters(label);
        KEYS.iter().find(|(_, names)| lists(names, &label)).map(|(key, _)| *key)
    }

    /// Headings are freer than labels: "My Principles", "Safety & Boundaries", "服务边界".
    pub fn of_heading(title: &str) -> Option<Self> {
        let folded = fold(title);
        let mentions = |name: &str| match name.is_ascii() {
            true => folded.split(|c: char| !c.is_ascii_alphabetic()).any(|word| word == name),
            false => folded.contains(name),
        };
        let mut of_lists = KEYS.iter().filter(|(key, _)| key.is_list_of_sentences());
        Self::of(title)
            .or_else(|| of_lists.find(|(_, names)| names.split('|').any(mentions)).map(|(key, _)| *key))
    }

    pub fn is_list_of_sentences(self) -> bool {
        matches!(self, Self::Constraints | Self::Values)
    }

    pub fn limits_tools(self) -> bool {
        matches!(self, Self::AllowedTools | Self::DeniedTools | Self::ProtectedPaths | Self::Confirmation)
    }
}

/// A heading under which a line that looks like a field is one, however it is worded.
pub fn is_technical(title: &str) -> bool {
    lists("technicalbindings|bindings|technical|技术绑定|技术配置|技術綁定", &letters(title))
}

/// A heading under which "Name:" is somebody else's.
pub fn is_about_owner(title: &str) -> bool {
    const TITLES: &str = "user|theuser|abouttheuser|userprofile|myhuman|yourhuman|aboutmyhuman|owner|myowner|\
                          用户|用户信息|关于用户|主人|我的主人";
    lists(TITLES, &letters(title))
}

/// Whether `word` is one of the `|`-separated `names`.
pub fn lists(names: &str, word: &str) -> bool {
    names.split('|').any(|name| name == word)
}

/// A label without its case, numbering, emphasis, emoji, spacing or bracketed remark.
pub fn letters(label: &str) -> String {
    fold(without_remark(label)).chars().filter(|c| c.is_alphabetic()).collect()
}
