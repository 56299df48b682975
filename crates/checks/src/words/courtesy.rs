/// Words that a sentence means the same without.
#[rustfmt::skip]
pub(crate) const FILLERS: &[&str] = &[
    "actually", "basically", "essentially", "honestly", "frankly", "literally", "obviously", "really", "simply",
    "totally", "truly", "very", "definitely", "absolutely", "certainly", "please", "kindly", "unfortunately",
    "其实", "非常",
    "说实话", "老实说", "显然",
];

/// Words that open a sentence, before a comma, and add nothing to it.
#[rustfmt::skip]
pub(crate) const INTERJECTIONS: &[&str] = &[
    "sure", "sure thing", "certainly", "of course", "absolutely", "okay", "ok", "alright", "well", "great",
    "awesome", "oh", "ah", "wow", "got it", "no problem", "no worries", "sorry", "i'm sorry", "i apologize",
    "i apologise", "apologies", "unfortunately", "indeed", "furthermore", "moreover", "additionally", "overall",
    "in conclusion", "in summary", "to summarize", "to sum up", "in short", "ultimately", "as an ai",
    "as an ai language model", "as a language model", "好的", "当然", "当然可以", "当然了", "没问题", "嗯", "亲",
    "收到", "明白", "抱歉", "很抱歉", "非常抱歉", "对不起", "不好意思", "总之", "总而言之", "总的来说", "综上所述", "此外",
    "首先", "其次", "firstly", "secondly", "值得注意的是", "作为ai", "作为一个ai", "作为人工智能",
];

/// Phrases that mark a clause as courtesy rather than content.
#[rustfmt::skip]
pub(crate) const PLEASANTRIES: &[&str] = &[
    "great question", "good question", "excellent question", "interesting question", "happy to help",
    "glad to help", "happy to assist", "i can help", "glad you asked", "thanks for asking", "thank you for asking",
    "thank you for your question", "hope this helps", "hope that helps", "hope it helps", "finds you well",
    "let me know", "feel free to ask", "feel free to reach out", "hesitate to", "anything else", "any other questions",
    "any questions", "more questions", "further questions", "further assistance", "would you like me to",
    "do you want me to", "good luck", "happy coding", "have a great day", "have a nice day", "for the confusion",
    "for any confusion", "for the inconvenience", "for any inconvenience", "for the mistake", "for the error",
    "sorry about that", "sorry to hear", "my apologies", "you're right", "you're absolutely right", "好问题",
    "很好的问题", "问得好", "很高兴为", "乐意为", "感谢您的提问", "感谢你的提问", "有所帮助", "对你有帮助", "对您有帮助",
    "能帮到", "其他问题", "任何问题", "任何疑问", "随时告诉我", "随时问", "随时联系", "请告诉我", "还有什么", "如有需要",
    "需要我", "祝你", "祝您", "带来不便", "带来的不便",
];

#[rustfmt::skip]
pub(crate) const GREETINGS: &[&str] = &[
    "hi", "hello", "hey", "hi there", "hello there", "hey there", "dear", "greetings", "good morning",
    "good afternoon", "good evening", "你好", "您好", "大家好", "嗨", "尊敬的", "亲爱的",
];

#[rustfmt::skip]
pub(crate) const SIGN_OFFS: &[&str] = &[
    "best", "best regards", "kind regards", "warm regards", "warmest regards", "regards", "sincerely",
    "yours sincerely", "sincerely yours", "yours truly", "yours faithfully", "yours", "cheers", "thanks",
    "many thanks", "thank you", "best wishes", "all the best", "warmly", "take care", "respectfully", "此致",
    "敬礼", "祝好", "谢谢", "顺祝商祺",
];
