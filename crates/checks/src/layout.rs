use ingrain_text::Language;
use regex::{Captures, Regex};
use serde::{Deserialize, Serialize};

use crate::fault::{Fault, Span, after, before, padded};
use crate::line::LineKind;
use crate::pattern::regex;
use crate::term::is_word_char;
use crate::{Reply, list};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Layout {
    /// Bulleted or numbered.
    #[serde(alias = "list")]
    Lists,
    Bullets,
    Numbered,
    #[serde(alias = "table")]
    Tables,
    #[serde(alias = "headers")]
    Headings,
    Bold,
    Italics,
    #[serde(alias = "emojis")]
    Emoji,
    #[serde(alias = "code_block")]
    CodeBlocks,
    Links,
    /// Any markup in prose: headings, emphasis, bullets, tables, dividers and bracketed links.
    Markdown,
}

impl Layout {
    pub(crate) fn name(self, language: Language) -> &'static str {
        match self {
            Self::Lists => language.pick("lists", "列表"),
            Self::Bullets => language.pick("bullet points", "项目符号列表"),
            Self::Numbered => language.pick("numbered lists", "编号列表"),
            Self::Tables => language.pick("tables", "表格"),
            Self::Headings => language.pick("headings", "标题"),
            Self::Bold => language.pick("bold text", "加粗"),
            Self::Italics => language.pick("italics", "斜体"),
            Self::Emoji => language.pick("emoji", "表情符号"),
            Self::CodeBlocks => language.pick("code blocks", "代码块"),
            Self::Links => language.pick("links", "链接"),
            Self::Markdown => language.pick("Markdown formatting", " Markdown 格式"),
        }
    }

    /// Each use of this layout, with what could stand there without it.
    pub(crate) fn faults(self, reply: &Reply) -> Vec<Fault> {
        let lines = |kind: LineKind| reply.lines().iter().filter(move |line| line.kind == kind);
        match self {
            Self::Lists => list::as_prose(reply, |line| line.is_item()),
            Self::Bullets => list::as_prose(reply, |line| line.kind == LineKind::Bullet),
            Self::Numbered => {
                lines(LineKind::Numbered).map(|line| Fault::fixed(line.marker(), "- ")).collect()
            }
            Self::Tables => list::tables_as_prose(reply),
            Self::Headings => lines(LineKind::Heading)
                .map(|line| Fault::fixed(line.span.clone(), reply.at(&line.content)))
                .collect(),
            // As one pattern, each `__` pair would have the search for an unclosed `**` run again.
            Self::Bold => [regex!(r"\*\*([^*\s](?:[^\n]*?[^\s])??)\*\*"), regex!(r"__([^_\n]+ [^_\n]+)__")]
                .into_iter()
                .flat_map(|pattern| emphasis(reply, pattern))
                .collect(),
            Self::Italics => {
                emphasis(reply, regex!(r"\*+([^*\s](?:[^*\n]*[^*\s])?)\*+|_+([^_\s](?:[^_\n]*[^_\s])?)_+"))
                    .into_iter()
                    .filter(|fault| {
                        fault.fix.as_ref().is_some_and(|inner| fault.span.len() - inner.len() != 4)
                    })
                    .collect()
            }
            Self::Emoji => {
                emoji().find_iter(reply.prose()).map(|found| drop_emoji(reply, &found.range())).collect()
            }
            Self::CodeBlocks => reply.parts().blocks.iter().cloned().map(Fault::unfixable).collect(),
            Self::Links => {
                let bare = reply.parts().urls.iter().cloned().map(Fault::unfixable);
                bracketed_links(reply, |label, _| label.to_owned()).into_iter().chain(bare).collect()
            }
            Self::Markdown => [Self::Headings, Self::Bold, Self::Italics, Self::Tables, Self::Bullets]
                .into_iter()
                .flat_map(|layout| layout.faults(reply))
                .chain(lines(LineKind::Divider).map(|line| Fault::fixed(line.span.clone(), "")))
                .chain(bracketed_links(reply, |label, target| format!("{label} ({target})")))
                .collect(),
        }
    }
}

/// A run of emoji. Signs such as © and → are text unless marked as emoji.
pub(crate) fn emoji() -> &'static Regex {
    regex!(
        r"(?x)(?:
            (?: [0-9\#*]\x{FE0F}?\x{20E3} | \p{Extended_Pictographic}\x{FE0F} | [\p{Emoji_Presentation}☺☹❤✔✌☀⚠] )
            [\x{FE0F}\x{200D}\x{E0020}-\x{E007F}]*
        )+"
    )
}

fn drop_emoji(reply: &Reply, span: &Span) -> Fault {
    let wide = padded(reply.prose(), span);
    let (lead, rest) = (before(reply.prose(), wide.start), after(reply.prose(), wide.end));
    let digit = reply.at(span).chars().next().filter(char::is_ascii_digit);
    if let Some(digit) = digit {
        return Fault::fixed(span.clone(), format!("{digit}."));
    }
    if lead.is_empty() || lead.ends_with('\n') {
        return Fault::fixed(span.start..wide.end, "");
    }
    let ends_phrase =
        rest.is_empty() || rest.starts_with(['\n', '\r', '.', ',', '!', '?', '。', '，', '！', '？']);
    let needs_space = wide != *span || lead.ends_with(is_word_char) && rest.starts_with(is_word_char);
    Fault::fixed(wide, if needs_space && !ends_phrase && !lead.ends_with("**") { " " } else { "" })
}

/// Marks within a word, as in `2*3*4` or `snake_case_name`, are no emphasis.
fn emphasis(reply: &Reply, pattern: &Regex) -> Vec<Fault> {
    let prose = reply.prose();
    let unmarked = |found: Captures| {
        let (whole, inner) = (found.get_match().range(), found.get(1).or(found.get(2))?.range());
        let is_in_word =
            before(prose, whole.start).ends_with(is_word_char) && !reply.at(&whole).starts_with("**");
        (!is_in_word).then(|| Fault::fixed(whole, reply.at(&inner)))
    };
    pattern.captures_iter(prose).filter_map(unmarked).collect()
}

fn bracketed_links(reply: &Reply, plain: fn(&str, &str) -> String) -> Vec<Fault> {
    let unlinked = |found: Captures| {
        let (label, target) = (reply.at(&found.get(1)?.range()), reply.at(&found.get(2)?.range()));
        Some(Fault::fixed(found.get_match().range(), plain(label, target)))
    };
    regex!(r"\[([^\[\]\n]+)\]\(([^()\s]+)\)").captures_iter(reply.prose()).filter_map(unlinked).collect()
}
