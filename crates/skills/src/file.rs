//! Reads one SKILL.md.

use ingrain_text::{Document, Language, MAX_FILE_BYTES, Problem, preview, say};

use crate::front_matter::FrontMatter;

const MAX_NAME_CHARS: usize = 64;
const MAX_DESCRIPTION_CHARS: usize = 1024;

pub struct SkillFile {
    pub name: String,
    /// On one line.
    pub description: String,
    pub body: String,
}

impl SkillFile {
    /// The skill, unless it cannot be used at all, and what its author should mend.
    pub fn parse(text: &str, folder: &str, language: Language) -> (Option<Self>, Vec<Problem>) {
        let mut problems = Vec::new();
        match Self::read(text, folder, language, &mut problems) {
            Ok(file) => (Some(file), problems),
            Err(problem) => {
                let message =
                    say!(language, "this skill is left out: {}", "这个技能未被加载：{}", problem.message);
                (None, vec![Problem { message, ..problem }])
            }
        }
    }

    fn read(
        text: &str,
        folder: &str,
        language: Language,
        problems: &mut Vec<Problem>,
    ) -> Result<Self, Problem> {
        if text.len() > MAX_FILE_BYTES {
            let limit = MAX_FILE_BYTES / 1024;
            return Err(Problem::new(say!(
                language,
                "it is larger than {limit} KiB; move the details to files beside it",
                "它超过了 {limit} KiB；请把细节移到旁边的文件中"
            )));
        }
        let document = Document::split(text)?;
        let fields = FrontMatter::parse(document.front_matter.unwrap_or_default(), document.lines_before)?;
        let description = preview(&fields.description.unwrap_or_default(), MAX_FILE_BYTES);
        if description.is_empty() {
            return Err(Problem::new(language.pick(
                "it has no description; start the file with `description: when to use it` between two lines of `---`",
                "它没有描述；请在文件开头的两行 `---` 之间写上 `description: 何时使用它`",
            )));
        }
        if description.chars().count() > MAX_DESCRIPTION_CHARS {
            problems.push(Problem::new(say!(
language,
                "the model sees only the first {MAX_DESCRIPTION_CHARS} characters of the description; shorten it",
"模型只能看到描述的前 {MAX_DESCRIPTION_CHARS} 个字符；请缩短"
            )));
        }
        let declared = fields.name.as_deref().map(str::trim).filter(|name| !name.is_empty());
        let written = declared.unwrap_or(folder);
        let name = preview(written, MAX_NAME_CHARS);
        if !is_well_formed(written) {
            problems.push(Problem::new(say!(
language,
                "other agents may refuse the name `{name}`; use up to {MAX_NAME_CHARS} lower-case letters, \
                 digits and single hyphens",
"其他智能体可能不接受 `{name}` 这个名称；请只用小写字母、数字和单个连字符，最多 {MAX_NAME_CHARS} 个字符"
            )));
        } else if written != folder {
            problems.push(Problem::new(say!(
                language,
                "the name `{name}` is not the folder's; make them the same",
                "名称 `{name}` 与文件夹名不同；请改成一致"
            )));
        }
        let description = preview(&description, MAX_DESCRIPTION_CHARS);
        Ok(Self { name, description, body: document.body.trim_start_matches('\n').trim_end().to_owned() })
    }
}

/// Letters of any script count, so that a skill can be named in Chinese.
fn is_well_formed(name: &str) -> bool {
    let is_word =
        |word: &str| !word.is_empty() && word.chars().all(|c| c.is_alphanumeric() && !c.is_uppercase());
    name.chars().count() <= MAX_NAME_CHARS && name.split('-').all(is_word)
}
