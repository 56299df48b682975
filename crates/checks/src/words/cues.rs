/// A word that steers whether what follows it is wanted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Cue {
    /// "Never X."
    Forbid,
    /// "Not X", which turns a complaint around: "you wrote X, not Y".
    Not,
    /// "Skip X", which a prohibition turns around: "never skip X".
    Omit,
    /// "You keep using X."
    Complaint,
    /// "Don't forget X."
    Want,
    /// "Use X", which may also stand within a prohibition.
    Verb,
    /// "Replace X…", until its `Target`.
    Swap,
    /// "…with Y", after a `Swap`.
    Target,
    /// "Prefer X…", until its `Over`.
    Prefer,
    Over,
    /// "When X", which says where the wish applies.
    Scope,
    And,
    Or,
    Comma,
    Break,
    /// Holds a cue's letters without being one.
    Inert,
}

/// Of phrases that overlap, the first and longest counts.
#[rustfmt::skip]
pub(crate) const CUES: &[(Cue, &[&str])] = &[
    (Cue::Forbid, &[
        "don't", "dont", "do not", "never", "stop", "quit", "avoid", "no more", "no longer", "no need", "shouldn't",
        "should not", "mustn't", "must not", "refrain from", "hate", "hate when", "dislike", "can't stand", "cant stand",
        "can't read", "can't use", "cannot", "sick of", "tired of", "fed up with", "enough with", "enough of", "ban",
        "lay off", "ease up on", "go easy on", "tone down", "cut back on", "cut down on", "knock off", "spare me",
        "stay away from", "steer clear of", "allergic to", "too", "fewer", "less", "zero", "rather not", "nix",
        "不要", "别", "不用", "不许", "不准", "不得", "不能", "不可以", "不必", "不需要", "不想", "不喜欢", "不爱", "不习惯",
        "不应该", "禁止", "禁用", "严禁", "避免", "勿", "甭", "无需", "没必要", "用不着", "讨厌", "受不了", "看不懂", "看不惯",
        "停止", "拒绝", "少用", "少说", "少点", "少来", "少加", "少写", "太", "过于",
    ]),
    (Cue::Not, &[
        "not", "no", "nor", "neither", "didn't", "didnt", "doesn't", "isn't", "aren't", "won't", "can't", "不", "不是", "没",
        "没有", "而不是", "better than", "而非",
    ]),
    (Cue::Omit, &[
        "without", "w/o", "skip", "skipping", "omit", "omitting", "drop", "dropping", "ditch", "lose", "cut", "cut out",
        "remove", "removing", "delete", "strip", "kill", "forget", "forgetting", "leave out", "leave off", "leaving out",
        "get rid of", "exclude", "instead of", "rather than", "in place of", "as opposed to", "other than", "去掉", "删掉",
        "去除", "省略", "省掉", "跳过", "漏掉", "代替", "替代", "取代",
    ]),
    (Cue::Complaint, &[
        "why", "what's with", "whats with", "you keep", "u keep", "you're still", "you still", "you used", "you wrote",
        "you said", "you gave", "you put", "you added", "you called", "you're using", "you are using", "you always",
        "you just used", "you say", "nobody says", "no one says", "do you have to", "must you", "哪来的", "谁让你", "you replied", "you answered", "you started", "you ended", "为什么", "为啥", "干嘛", "怎么又", "怎么还",
        "怎么老", "怎么总", "怎么用", "你又", "又用", "又是", "你老是", "你总是", "你用了", "你写了", "你写的是",
    ]),
    (Cue::Want, &[
        "don't forget", "dont forget", "do not forget", "never forget", "you forgot", "you didn't", "you didnt",
        "you did not", "you dropped", "read without", "follow without", "少了", "漏了", "别漏", "you left out", "you missed", "why not", "why don't you", "why can't you", "where's", "where is",
        "where are", "missing", "make sure", "remember to", "should be", "i want", "i'd like",  "don't mind",
        "don't be afraid to", "don't hesitate to", "can't you", "but", "instead", "别忘", "不要忘", "忘了", "不能少", "你没",
        "怎么没", "怎么不", "记得", "务必", "必须", "一定要", "应该", "而是", "而要", "但", "改用", "换用", "改成", "换成", "改为",
        "换为", "替换成", "写成", "替换为", "改叫", "能不能", "可不可以", "要用", "请用", "只用", "只要",
    ]),
    (Cue::Verb, &[
        "use", "write", "say", "give", "keep", "put", "call", "spell", "stick to", "stick with", "go with", "always",
        "only", "just", "it's", "its", "they're", "用", "使用", "说", "写", "叫", "是", "要", "直接", "统一",
    ]),
    (Cue::Swap, &["replace", "swap", "change", "convert", "switch from", "switched from", "moved from", "migrated from", "refer to"]),
    (Cue::Target, &["with", "to", "into", "for", "by", "as"]),
    (Cue::Prefer, &["prefer", "rather", "favor", "favour", "choose", "pick"]),
    (Cue::Over, &["over", "than"]),
    (Cue::Scope, &["when", "whenever", "if", "unless", "except", "because", "since", "如果", "除非", "除了", "因为"]),
    (Cue::And, &["and", "also", "&", "和", "跟", "与", "以及", "还有", "并且", "也"]),
    (Cue::Or, &["or", "、", "或", "或者"]),
    (Cue::Inert, &[
        "such as", "ask if", "asking if", "ask me if", "asking me if", "know if",
        "could you", "can you", "would you", "will you", "it when", "like when", "no matter", "not only", "full stop", "line break", "特别", "区别", "别的", "分别", "级别", "类别",
        "识别", "性别", "别人", "别名", "个别", "不错", "不过", "不然", "不管", "不论", "不同", "不少", "不好意思", "不了", "不住", "不到", "不下", "不香", "不对", "没问题",
        "没错", "用户", "费用", "应用", "引用", "作用", "用语", "说明", "小说", "大写", "小写", "缩写", "简写", "拼写", "重要", "摘要",
        "需要", "简要", "主要", "要点", "总是", "老是", "还是", "但是", "跟我", "和我", "太阳",
    ]),
];
