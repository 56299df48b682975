//! Checks and their violations in words.

use std::fmt;

use ingrain_text::{Language, preview, say};

use crate::case::capitalised;
use crate::{Check, Pattern, Term, ToolCondition};

const MAX_QUOTED_CHARS: usize = 120;

#[derive(Clone, Debug, PartialEq)]
pub struct Violation {
    /// The check, narrowed to the terms that the reply got wrong.
    pub check: Check,
    /// The offending text, the measured length, or why the reply is not the JSON asked for.
    pub found: Option<String>,
    /// What should stand in place of `found`, where code knows.
    pub wanted: Option<String>,
    /// The tool whose call broke the check.
    pub tool: Option<String>,
}

impl Violation {
    pub(crate) fn of(check: Check) -> Self {
        Self { check, found: None, wanted: None, tool: None }
    }

    pub(crate) fn finding(self, text: &str) -> Self {
        Self { found: Some(preview(text, MAX_QUOTED_CHARS)), ..self }
    }

    /// One plain sentence that tells a model or the owner what to change.
    pub fn instruction(&self, language: Language) -> String {
        let demand = self.check.describe(language);
        let sentence = match (&self.check, &self.found, &self.wanted) {
            (Check::Replace(_) | Check::Rewrite(_) | Check::ExactCase(_), Some(found), Some(wanted)) => {
                say!(language, "write \"{wanted}\" instead of \"{found}\"", "把“{found}”改成“{wanted}”")
            }
            (check, Some(found), Some(wanted)) if check.is_format() => {
                say!(
                    language,
                    "{demand}: \"{found}\" should be \"{wanted}\"",
                    "{demand}：“{found}”应写作“{wanted}”"
                )
            }
            (check, Some(found), _) if check.is_format() || matches!(check, Check::ForbidPattern(_)) => {
                say!(language, "{demand}: change \"{found}\"", "{demand}：请修改“{found}”")
            }
            (Check::JsonSchema(_), Some(found), _) => {
                say!(language, "{demand} ({found})", "{demand}（{found}）")
            }
            (check, Some(size), _) if check.is_upper_limit() || matches!(check, Check::MinWords(_)) => {
                say!(language, "{demand}; the reply has {size}", "{demand}，现在是 {size}")
            }
            _ => demand,
        };
        match &self.tool {
            Some(tool) if !matches!(self.check, Check::Tool(_)) => {
                say!(language, "In a call to {tool}, {sentence}.", "调用 {tool} 时，{sentence}。")
            }
            _ if sentence.ends_with(['?', '？']) => capitalised(&sentence),
            _ => capitalised(&sentence) + language.pick(".", "。"),
        }
    }
}

impl Check {
    /// What the check demands, as a short phrase. `Display` gives the English one.
    pub fn describe(&self, language: Language) -> String {
        let (or, and) = (language.pick(" or ", "或"), language.pick(" and ", "和"));
        let any = |terms: &[Term]| quoted(terms.iter().map(Term::as_str), or, language);
        let all = |terms: &[Term]| quoted(terms.iter().map(Term::as_str), and, language);
        let sources =
            |patterns: &[Pattern], joint| quoted(patterns.iter().map(Pattern::as_str), joint, language);
        let at_most = |limit: &usize, noun: &str, chinese: &str| match language {
            Language::En => format!("use at most {limit} {noun}{}", if *limit == 1 { "" } else { "s" }),
            Language::Zh => format!("不超过 {limit} {chinese}"),
        };
        match self {
            Self::Forbid(terms) | Self::ForbidPunctuation(terms) => {
                say!(language, "do not use {}", "不要使用{}", any(terms))
            }
            Self::Require(terms) => say!(language, "include {}", "要包含{}", all(terms)),
            Self::RequireAny(terms) => say!(language, "include {}", "要包含{}", any(terms)),
            Self::Replace(pairs) => {
                let (from, to) = (pairs.keys().map(Term::as_str), pairs.values().map(Term::as_str));
                let (from, to) = (quoted(from, and, language), quoted(to, and, language));
                say!(language, "write {to} instead of {from}", "把{from}写作{to}")
            }
            Self::ExactCase(terms) => {
                say!(language, "write {} in exactly this case", "按此大小写书写{}", all(terms))
            }
            Self::AddressAs(name) => say!(language, "address the user as \"{name}\"", "称呼用户为“{name}”"),
            Self::ForbidPattern(patterns) => {
                say!(language, "write nothing that matches {}", "不要出现匹配{}的内容", sources(patterns, or))
            }
            Self::RequirePattern(patterns) => {
                say!(language, "include text that matches {}", "要包含匹配{}的内容", sources(patterns, and))
            }
            Self::Rewrite(rewrites) => {
                let patterns = quoted(rewrites.iter().map(|rewrite| rewrite.pattern.as_str()), or, language);
                say!(language, "rewrite what matches {patterns}", "改写匹配{patterns}的内容")
            }
            Self::StartsWith(terms) => say!(language, "start with {}", "以{}开头", any(terms)),
            Self::EndsWith(terms) => say!(language, "end with {}", "以{}结尾", any(terms)),
            Self::NotStartsWith(terms) => say!(language, "do not start with {}", "不要以{}开头", any(terms)),
            Self::NotEndsWith(terms) => say!(language, "do not end with {}", "不要以{}结尾", any(terms)),
            Self::MaxWords(limit) => at_most(limit, "word", "个词"),
            Self::MinWords(limit) => say!(language, "use at least {limit} words", "不少于 {limit} 个词"),
            Self::MaxChars(limit) => at_most(limit, "character", "个字"),
            Self::MaxSentences(limit) => at_most(limit, "sentence", "句话"),
            Self::MaxLines(limit) => at_most(limit, "line", "行"),
            Self::MaxParagraphs(limit) => at_most(limit, "paragraph", "段"),
            Self::MaxItems(limit) => at_most(limit, "list item", "个列表项"),
            Self::ForbidLayout(layouts) | Self::RequireLayout(layouts) => {
                let names: Vec<_> = layouts.iter().map(|layout| layout.name(language)).collect();
                match self {
                    Self::ForbidLayout(_) => say!(language, "do not use {}", "不要使用{}", names.join(or)),
                    _ => say!(language, "use {}", "使用{}", names.join(and)),
                }
            }
            Self::Language(Language::En) => say!(language, "reply in English", "用英文回答"),
            Self::Language(Language::Zh) => say!(language, "reply in Chinese", "用中文回答"),
            Self::Case(case) => case.describe(language).to_owned(),
            Self::DateFormat(format) => say!(language, "write dates as {format}", "日期写成 {format}"),
            Self::Clock(clock) => say!(language, "use the {}-hour clock", "使用 {} 小时制", clock.hours()),
            Self::Units(units) => say!(language, "give measures in {}", "单位使用{}", units.name(language)),
            Self::ThousandsSeparator(separator) => separator.describe(language),
            Self::DecimalPlaces(places) => {
                say!(language, "give {places} decimal places", "保留 {places} 位小数")
            }
            Self::Json => say!(language, "reply with valid JSON and nothing else", "只输出合法的 JSON"),
            Self::JsonSchema(schema) => {
                say!(
                    language,
                    "reply only with JSON that fits {}",
                    "只输出符合 {} 的 JSON",
                    schema.as_value()
                )
            }
            Self::Tool(condition) => describe_condition(condition, language),
            Self::Judge(question) => say!(language, "judge: {question}", "判断：{question}"),
        }
    }
}

impl fmt::Display for Check {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.describe(Language::En))
    }
}

fn describe_condition(condition: &ToolCondition, language: Language) -> String {
    let or = language.pick(" or ", " 或 ");
    let mut tools = if condition.name.is_empty() {
        say!(language, "any tool", "任何工具")
    } else {
        condition.name.join(or)
    };
    if !condition.when.is_empty() {
        let terms = quoted(condition.when.iter().map(Term::as_str), or, language);
        tools = say!(language, "{tools} with {terms}", "带{terms}的 {tools}");
    }
    if condition.deny {
        return say!(language, "do not call {tools}", "不要调用 {tools}");
    }
    let demands: Vec<_> = condition.argument_checks().iter().map(|check| check.describe(language)).collect();
    say!(language, "in a call to {tools}, {}", "调用 {tools} 时，{}", demands.join(language.pick("; ", "；")))
}

fn quoted<'a>(texts: impl Iterator<Item = &'a str>, joint: &str, language: Language) -> String {
    texts.map(|text| say!(language, "\"{text}\"", "“{text}”")).collect::<Vec<_>>().join(joint)
}
