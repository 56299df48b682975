//! The kind of work that a request asks for. A correction of one email is about emails, though two
//! emails may have nothing else in common.

use ingrain_corrections::listed::{comparable, has_any};
use ingrain_text::truncate;

const MAKING: &str = "write|writing|draft|drafting|compose|composing|give me|generate|generating|create|make|suggest|i need|name a|\
    写|起草|拟|生成|来一|来个|起个|给我|帮我|编";

/// Things that are made.
const PIECES: [&str; 12] = [
    "email|emails|e-mail|letter|letters|note to|邮件|封信",
    "tweet|tweets|post|posts|caption|captions|朋友圈|微博|小红书|文案",
    "commit|commits|提交信息|提交说明",
    "announcement|announcements|notice|notices|通知|公告",
    "title|titles|headline|headlines|标题",
    "reminder|reminders|to-do|todo|备忘|提醒|待办",
    "recipe|recipes|菜谱|食谱",
    "poem|poems|haiku|诗",
    "report|reports|周报|日报|月报|汇报",
    "slogan|slogans|tagline|taglines|口号|宣传语",
    "script|scripts|脚本",
    "wishes|greeting|greetings|祝福|贺词",
];

/// Things that are done.
const DEEDS: [&str; 4] = [
    "translate|translating|translation|translations|翻译|译成",
    "summarise|summarize|summary|summaries|总结|概括|摘要",
    "compare|comparing|comparison|comparisons|difference between|vs|versus|对比|比较一下|区别|哪个好|哪个更",
    "recommend|recommendation|recommendations|推荐",
];

pub(crate) fn asks_to_make(text: &str) -> bool {
    has_any(&comparable(truncate(text, 200)), MAKING)
}

fn named_in(text: &str) -> Vec<&'static str> {
    let text = comparable(truncate(text, 200));
    PIECES.into_iter().chain(DEEDS).filter(|names| has_any(&text, names)).collect()
}

pub(crate) fn names_a_genre(text: &str) -> bool {
    !named_in(text).is_empty()
}

/// Whether `request` asks for work of the kind that the owner's `words` name, or else that the `corrected` request did.
pub(crate) fn is_of_the_genre(words: &str, corrected: &str, request: &str) -> bool {
    let meant =
        Some(named_in(words)).filter(|named| !named.is_empty()).unwrap_or_else(|| named_in(corrected));
    !meant.is_empty()
        && named_in(request)
            .iter()
            .any(|genre| meant.contains(genre) && (DEEDS.contains(genre) || asks_to_make(request)))
}
