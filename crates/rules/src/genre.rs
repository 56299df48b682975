//! The kind of work that a request asks for. A correction of one email is about emails, though two
//! emails may have nothing else in common.

use ingrain_corrections::listed::{comparable, has_any, starts_with_any};
use ingrain_text::truncate;

const MAKING: &str = "write|writing|draft|drafting|compose|composing|give me|generate|generating|create|make|suggest|i need|name a|\
    reply to|写|起草|拟|回复|回一|生成|来一|来个|起个|给我|帮我|编";

/// Things that are made.
const PIECES: [&str; 13] = [
    "email|emails|e-mail|letter|letters|note to|邮件|封信",
    "tweet|tweets|post|posts|caption|captions|朋友圈|微博|小红书|文案",
    "commit|commits|提交信息|提交说明",
    "announcement|announcements|notice|notices|通知|公告",
    "title|titles|headline|headlines|标题",
    "reminder|reminders|to-do|todo|备忘|提醒|待办",
    "recipe|recipes|菜谱|食谱",
    "poem|poems|haiku|诗",
    "story|stories|tale|tales|故事|童话",
    "report|reports|周报|日报|月报|汇报",
    "slogan|slogans|tagline|taglines|口号|宣传语",
    "script|scripts|脚本",
    "wishes|greeting|greetings|祝福|贺词",
];

/// Things that are done.
const DEEDS: [&str; 5] = [
    "translate|translating|translation|translations|how do you say|翻译|译成|翻成|语怎么说|文怎么说",
    "summarise|summarize|summary|summaries|总结|概括|摘要",
    "compare|comparing|comparison|comparisons|difference between|differ|vs|versus|对比|比较一下|区别|哪个好|哪个更",
    "recommend|recommendation|recommendations|推荐",
    "ideas|name for|names for|should i call|起名|取名|个名字",
];

const DIET: &str = "vegetarian|vegan|meat|pork|seafood|alcohol|eat|drink|allergy|allergic|吃素|素食|不吃|不喝|吃不了|吃不惯|不能吃|过敏";

/// What the owner calls a kind of work, and how a request asks for it without that name.
const OCCASIONS: [(&str, &str); 3] = [
    ("steps|instructions|how to|步骤", "how do i|how can i|how should i|how to|steps|怎么|如何|步骤"),
    (
        "options|choices|suggestions|选项",
        "ideas|options|suggest|suggestions|recommend|name for|names for|推荐|建议|起名",
    ),
    (
        DIET,
        "cook|recipe|recipes|meal|meals|dish|dishes|breakfast|lunch|lunchbox|dinner|supper|snack|snacks|sandwich|pizza|salad|soup|\
        sauce|to eat|i eat|to drink|i drink|make with|吃什么|吃啥|喝什么|菜|饭|早餐|午餐|晚餐|夜宵|食谱|怎么做",
    ),
];

const QUESTION_WORDS: &str =
    "what|what's|which|who|why|how|when|where|is|are|was|does|do|什么|怎么|如何|哪|谁|吗|多少";

pub(crate) fn asks_to_make(text: &str) -> bool {
    has_any(&comparable(truncate(text, 200)), MAKING)
}

pub(crate) fn is_about_diet(words: &str) -> bool {
    has_any(&comparable(words), DIET)
}

/// "Recipe for soup" needs no verb.
fn opens_with(request: &str, piece: &str) -> bool {
    starts_with_any(request, piece) && !has_any(request, QUESTION_WORDS)
}

/// Whether `request` asks for what the owner's `words` call by a name of their own.
pub(crate) fn is_an_occasion_of(words: &str, request: &str) -> bool {
    // These ask for an opinion, a word and a cause.
    let request = ["怎么样", "怎么说", "怎么回事"]
        .iter()
        .fold(comparable(truncate(request, 200)), |text, it| text.replace(it, ""));
    let words = comparable(truncate(words, 200));
    OCCASIONS.iter().any(|(named, asked)| has_any(&words, named) && has_any(&request, asked))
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
        && named_in(request).iter().any(|genre| {
            meant.contains(genre)
                && (DEEDS.contains(genre)
                    || asks_to_make(request)
                    || opens_with(&comparable(truncate(request, 200)), genre))
        })
}
