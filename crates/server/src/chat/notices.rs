//! Stock clients show only the content, so notices follow it as a marked quotation. Such a client
//! sends them back with the history, where they must not pass for the model's words.

use ingrain_agent::{Notice, NoticeKind, TurnReport};
use ingrain_confidence::without_flag;

use crate::error::ApiError;

const MARK: &str = "> ※ ";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Placement {
    /// After the content, and in the `ingrain` field.
    Content,
    Field,
}

impl Placement {
    pub fn named(name: Option<&str>) -> Result<Self, ApiError> {
        match name.map(str::to_ascii_lowercase).as_deref() {
            None | Some("content") => Ok(Self::Content),
            Some("field") => Ok(Self::Field),
            Some(_) => Err(ApiError::invalid("X-Ingrain-Notices must be `field` or `content`")),
        }
    }

    /// The content of a reply that is not streamed, which its flag can lead.
    pub fn whole(self, report: &TurnReport) -> String {
        let mut notices = report.notices.clone();
        for notice in notices.iter_mut().filter(|notice| notice.kind == NoticeKind::Confidence) {
            notice.text = without_flag(&notice.text).to_owned();
        }
        let reply = if self == Self::Field { report.reply.clone() } else { report.flagged_reply() };
        reply + &self.ending(&notices, !report.reply.is_empty())
    }

    /// What is to be added to the content, if anything.
    pub fn ending(self, notices: &[Notice], follows_text: bool) -> String {
        if self == Self::Field || notices.is_empty() {
            return String::new();
        }
        let quoted =
            notices.iter().map(|notice| format!("{MARK}{}", notice.text.trim().replace('\n', "\n> ")));
        format!("{}{}", if follows_text { "\n\n" } else { "" }, quoted.collect::<Vec<_>>().join("\n>\n"))
    }
}

/// `content` without the flag that led it and the notices that ended it.
pub fn without(content: &str) -> &str {
    let content = without_flag(content);
    let mut rest = content.trim_end();
    let mut reply = content;
    while !rest.is_empty() {
        let (before, line) = rest.rsplit_once('\n').unwrap_or(("", rest));
        if line.starts_with(MARK) {
            reply = before.strip_suffix('\n').unwrap_or(before);
        } else if !line.starts_with('>') {
            break;
        }
        rest = before;
    }
    reply
}
