use ingrain_text::is_han;

use crate::Check;
use crate::fault::{Span, just_after, just_before, keep_longest};
use crate::term::Folded;
use crate::words::{FOLLOWERS, TAILS, topics};

/// What follows 英文 where it is the language to speak, unlike in 英文名.
const AFTER_A_LANGUAGE: &str =
    "回答说写讲聊交沟跟和给来吧啊呀呢吗嘛了就即不太很我你看听都也还再解输版啦哦好行谢形";

/// A place where a message names something that can be checked.
#[derive(Debug, Default)]
pub(crate) struct Mention {
    pub span: Span,
    /// The checks to keep if it is wanted, and if it is not.
    pub wanted: Vec<Check>,
    pub unwanted: Vec<Check>,
    /// The words have other meanings too.
    pub is_doubtful: bool,
    /// Its word limits are only defaults.
    pub is_relative: bool,
    pub is_other_language: bool,
}

impl Mention {
    pub fn of(span: Span, wanted: Check) -> Self {
        Self { span, wanted: vec![wanted], ..Self::default() }
    }

    /// "20 euros" is a price, and asks for no currency.
    pub fn is_an_amount(&self, text: &str) -> bool {
        let is_digit = |c: char| c.is_ascii_digit();
        matches!(self.wanted[..], [_, Check::ForbidPattern(_)])
            && (just_before(text, self.span.start).trim_end().ends_with(is_digit)
                || just_after(text, self.span.end).starts_with(is_digit))
    }

    /// Whether a doubtful word only describes the next, as in "Chinese food".
    pub fn is_attribute(&self, text: &str) -> bool {
        let names_a_language =
            self.is_other_language || matches!(self.wanted.first(), Some(Check::Language(_)));
        if self.is_doubtful && names_a_language && just_after(text, self.span.end).starts_with(is_han) {
            return !just_after(text, self.span.end).starts_with(|next| AFTER_A_LANGUAGE.contains(next));
        }
        let rest = just_after(text, self.span.end).strip_prefix(' ').unwrap_or_default();
        let next = rest.split(|c: char| !c.is_ascii_alphabetic()).next().unwrap_or_default().to_lowercase();
        self.is_doubtful
            && !next.is_empty()
            && !FOLLOWERS.contains(&next.as_str())
            && !TAILS.contains(&next.as_str())
    }
}

pub(crate) fn topic_mentions(text: &Folded) -> Vec<Mention> {
    let mut found = Vec::new();
    for topic in topics() {
        for (terms, is_doubtful) in [(&topic.about, false), (&topic.maybe, true)] {
            found.extend(
                terms.iter().flat_map(|term| text.find(term.folded())).map(|span| (span, topic, is_doubtful)),
            );
        }
    }
    keep_longest(&mut found, |(span, ..)| span);
    found
        .into_iter()
        .map(|(span, topic, is_doubtful)| Mention {
            span,
            wanted: topic.wanted.clone(),
            unwanted: topic.unwanted.clone(),
            is_doubtful,
            is_relative: topic.relative,
            is_other_language: topic.other_language,
        })
        .collect()
}
