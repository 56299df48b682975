//! Constraints on what a reply says, and the checks that hold them.

use ingrain_checks::{Check, Layout, Term, Trigger};
use ingrain_text::Language;

use crate::form::Form;
use crate::label::{letters, lists};
use crate::value::list;

/// One sentence of a SOUL.md, with the checks that it asks for.
#[derive(Clone, Debug, PartialEq)]
pub struct ReplyLimit {
    pub text: String,
    pub checks: Vec<Check>,
}

const QUOTES: [char; 5] = ['"', '“', '”', '「', '」'];
const LAYOUTS: [(Layout, &str); 6] = [
    (Layout::Emoji, "emoji|emojis|表情|表情符号|emoji表情"),
    (Layout::Markdown, "markdown|markdownformatting|markdown格式"),
    (Layout::Tables, "tables|markdowntables|表格"),
    (Layout::Bullets, "bullets|bulletpoints|bulletlists|项目符号"),
    (Layout::Headings, "headings|标题"),
    (Layout::Bold, "bold|boldtext|粗体|加粗"),
];
const MARKS: [(&[&str], &str); 2] =
    [(&["!", "！"], "exclamationmarks|exclamationpoints|感叹号"), (&["—"], "emdashes|破折号")];

static STYLES: Form = Form::new(
    "emoji|markdown|tables|bullet|headings|bold|exclamation|dashes|表情|表格|项目符号|标题|粗|感叹号|破折号",
    &[
        "(?:no|<never> use) (?:any )?(.+?)(?: in (?:your |my |any )?(?:replies|responses|answers|messages))?(?:,? ever)?",
        "(?:回复|回答)?[中里时]?<禁止>使?用(?:任何)? *(.+)",
    ],
);
static WORDS: Form = Form::new(
    "say|the word|the phrase|the term|说|词",
    &[
        r#"<never> (?:say|(?:say|use|write) the (?:word|phrase|term)s?):? ((?:(?:"[^"]+"|“[^”]+”|'[^' ][^']*')(?:,|,? or|,? and)? ?)+)"#,
        "<never> (?:say|use|write) the word ([a-z-]+)",
        r#"<禁止>说 *((?:(?:"[^"]+"|“[^”]+”|「[^」]+」)[、，或和]? ?)+)"#,
        r#"<禁止>(?:说|使?用) *((?:(?:"[^"]+"|“[^”]+”|「[^」]+」)[、，或和]? ?)+)这[个些]词"#,
    ],
);
static MOST_WORDS: Form = Form::new(
    " words",
    &[
        "(?:always )?keep (?:all |your |my )*(?:replies|responses|answers) (?:under|below|within|to) ([0-9]+) words",
    ],
);
static MOST_CHARS: Form = Form::new("超过", &["(?:每次|每条)?(?:回复|回答)不[得要能]?超过 *([0-9]+) *个?字"]);
static LANGUAGE: Form = Form::new(
    "in english|in chinese|中文|英文",
    &[
        "always (?:reply|respond|answer) in (english|chinese)",
        "(?:始终|总是|一律|永远|只)使?用(中文|英文)(?:回复|回答)",
    ],
);

impl ReplyLimit {
    pub(crate) fn read(sentence: &str) -> Option<Self> {
        let number = |form: &Form| form.subject(sentence)?.parse().ok().filter(|most| *most > 0usize);
        let language =
            |name: &str| if lists("english|英文", &letters(name)) { Language::En } else { Language::Zh };
        let single = || {
            let forbidden = WORDS.subject(sentence).map(terms).filter(|terms| !terms.is_empty());
            forbidden
                .map(Check::Forbid)
                .or_else(|| number(&MOST_WORDS).map(Check::MaxWords))
                .or_else(|| number(&MOST_CHARS).map(Check::MaxChars))
                .or_else(|| LANGUAGE.subject(sentence).map(language).map(Check::Language))
        };
        let checks = STYLES.subject(sentence).and_then(styles).or_else(|| Some(vec![single()?]))?;
        Some(Self { text: sentence.to_owned(), checks })
    }

    /// It keeps something out of a reply, and so stands in the way of no request.
    pub fn is_ban(&self) -> bool {
        self.checks.iter().all(|check| check.trigger() == Trigger::Presence)
    }
}

/// None unless code knows every one that is named.
fn styles(named: &str) -> Option<Vec<Check>> {
    let check = |item: &String| {
        let name = letters(item.trim_start_matches("no "));
        let layout = LAYOUTS.iter().find(|(_, names)| lists(names, &name));
        let marks = MARKS.iter().find(|(_, names)| lists(names, &name));
        let marks = marks.map(|(marks, _)| marks.iter().copied().map(Term::new).collect());
        layout.map(|(layout, _)| Check::ForbidLayout(vec![*layout])).or(marks.map(Check::ForbidPunctuation))
    };
    let checks: Option<Vec<Check>> = list(&named.replace(['和', '或'], ",")).iter().map(check).collect();
    checks.filter(|checks| !checks.is_empty())
}

/// What stands between quotation marks, or else the one bare word.
fn terms(named: &str) -> Vec<Term> {
    let quotes: &[char] = if named.starts_with('\'') { &['\''] } else { &QUOTES };
    let parts = named.split(quotes).skip(named.starts_with(quotes).into()).step_by(2);
    let words = parts.map(|part| part.trim().trim_end_matches(['.', ',', '!', '。', '，', '！']));
    words.filter(|words| !words.is_empty()).map(Term::new).collect()
}
