use ingrain_checks::suggest;

use crate::{checks, each};

/// Each row is a correction, the reply that it corrects (if any), and every check it should give.
fn assert_suggests(rows: &[(&str, &str, &str)]) {
    each(rows, |(words, rejected, expected)| {
        let found = suggest(words, Some(*rejected).filter(|reply| !reply.is_empty()));
        (found != checks(expected))
            .then(|| format!("{words:?} gave {}", serde_json::to_string(&found).unwrap()))
    });
}

#[test]
fn a_contrast_forbids_one_term_and_requires_the_other() {
    let pnpm = "forbid: npm, require: pnpm";
    let wordings = [
        "use pnpm, not npm",
        "No, pnpm instead of npm please",
        "dont use npm use pnpm",
        "I prefer pnpm over npm",
        "we switched from npm to pnpm",
        "Stop using npm instead of pnpm!",
        "you used npm, we use pnpm here",
        "instead of npm, always go with pnpm",
        "we use pnpm in this repo",
        "用pnpm不要用npm",
        "别用npm了，改用 pnpm",
        "以后把npm换成pnpm",
        "不是npm，是pnpm",
    ];
    assert_suggests(&wordings.map(|words| (words, "Run npm install.", pnpm)));
}

#[test]
fn wording_is_replaced_or_forbidden() {
    assert_suggests(&[
        (
            "say clients, not customers",
            "Our customers.",
            "replace: {customers: clients}, forbid: customers, require: clients",
        ),
        ("叫客户，不要叫用户", "用户很多", "replace: {用户: 客户}, forbid: 用户, require: 客户"),
        ("never say delve", "Delving in.", "forbid: [delve, delving]"),
        ("stop saying \"I hope this helps\"", "", "forbid: I hope this helps"),
        (
            "don't use the words 'synergy', 'robust' or 'leverage'",
            "",
            "forbid: synergy, forbid: robust, forbid: leverage",
        ),
        ("never mention rivals such as Zenith", "Zenith is", "forbid: Zenith"),
        ("stop giving me Windows commands", "On Windows, run dir.", "forbid: Windows"),
        (
            "refer to the product as Atlas, never Orion",
            "The product Orion.",
            "replace: {Orion: Atlas}, forbid: Orion, require: Atlas",
        ),
        ("把“登陆”写成“登录”", "请登陆", "replace: {登陆: 登录}, forbid: 登陆, require: 登录"),
        ("回答里不要出现“首先”“其次”", "", "forbid: 首先, forbid: 其次"),
        ("always add the ticket number, like ABC-123", "Fix it.", ""),
        ("quit saying basically", "", "forbid: basically"),
        ("don't ever recommend Comic Sans to me", "Try Comic Sans.", "forbid: Comic Sans"),
        ("别再说赋能了", "为你赋能", "forbid: 赋能"),
        ("“亲”这个词别用了", "亲，好", "forbid: 亲"),
        ("不要用您，用你", "您好", "replace: {您: 你}, forbid: 您, require: 你"),
        ("always mention \"batteries not included\"", "", "require: batteries not included"),
    ]);
}

#[test]
fn what_is_vague_or_no_preference_gives_nothing() {
    let rejected = "That is the thing: use big words, and do this for your people. 这样的东西很复杂。";
    let wordings = [
        "don't do that",
        "stop using big words",
        "no, that's wrong",
        "don't be so formal",
        "never make things up",
        "thanks, that helps",
        "the table is wrong",
        "the link doesn't work",
        "我不喜欢吃小米",
        "I love Chinese food",
        "it's on March 5, 2024, not March 6, 2024",
        "别这样",
        "不要说这么复杂的东西",
    ];
    assert_suggests(&wordings.map(|words| (words, rejected, "")));
}

#[test]
fn literals_go_where_they_were_asked_for() {
    assert_suggests(&[
        ("always start with 'Howdy' and end with 'Bye now'", "", "starts_with: Howdy, ends_with: Bye now"),
        ("sign my emails as Mia Chen", "", "ends_with: Mia Chen"),
        (
            "sign off with \"Cheers, Mia\", not \"Best regards\"",
            "",
            "ends_with: 'Cheers, Mia', not_ends_with: Best regards",
        ),
        ("don't open with Certainly", "Certainly! Yes.", "not_starts_with: Certainly"),
        ("call me Dr. Osei from now on", "", "address_as: Dr. Osei"),
        ("call me Sam, not Samuel", "Hi Samuel.", "address_as: Sam, replace: {Samuel: Sam}, forbid: Samuel"),
        ("stop calling me buddy", "Hi buddy.", "forbid: buddy"),
        ("stop ending with a question", "", "not_ends_with: '?'"),
        ("以后叫我老王就行", "", "address_as: 老王"),
        ("每次回答以“收到”开头，以“完毕”结尾", "", "starts_with: 收到, ends_with: 完毕"),
        ("Finish with the line: Stay curious.", "", "ends_with: Stay curious"),
        ("always put TL;DR at the top", "", "starts_with: 'TL;DR'"),
        ("每次回答前先说“报告”", "", "starts_with: 报告"),
        ("以后邮件结尾加上祝好", "", "ends_with: 祝好"),
        ("所以以收到开头", "", "starts_with: 收到"),
        ("结尾加上祝好", "", "ends_with: 祝好"),
        ("开头不要说好的", "好的，是4", "not_starts_with: 好的"),
    ]);
}

#[test]
fn layout_and_marks_keep_their_polarity() {
    assert_suggests(&[
        ("no emoji, tables or bold", "", "forbid_layout: emoji, forbid_layout: tables, forbid_layout: bold"),
        ("no tables, bullets please", "", "require_layout: bullets, forbid_layout: tables"),
        ("number the steps rather than bullet points", "", "require_layout: numbered"),
        ("why didn't you use a table?", "", "require_layout: tables"),
        ("why do you keep using emojis", "", "forbid_layout: emoji"),
        ("never skip the headings", "", "require_layout: headings"),
        ("don't forget the code block", "", "require_layout: code_blocks"),
        ("I don't like it when you use bullet points", "", "forbid_layout: bullets"),
        ("emojis are so annoying", "", "forbid_layout: emoji"),
        ("tables? no thanks", "", "forbid_layout: tables"),
        ("no emoji in headings", "", "forbid_layout: emoji"),
        ("when I ask for a list, number them", "", "require_layout: numbered"),
        ("too many exclamation marks!!", "", "forbid_punctuation: '!'"),
        ("ditch the em dashes", "", "forbid_punctuation: '—'"),
        ("stop using ~", "", "forbid_punctuation: '~'"),
        ("no semicolons", "`a();`", "forbid: ';'"),
        ("plain text only, no markdown", "", "forbid_layout: markdown"),
        ("I'd rather have a table than a list", "", "require_layout: tables, forbid_layout: lists"),
        ("bullets > paragraphs", "", "require_layout: bullets"),
        ("Headings look silly here. Don't use them.", "", "forbid_layout: headings"),
        ("those em dashes give you away", "a — b", "forbid_punctuation: '—'"),
        ("把步骤写成表格", "步骤如下", "require_layout: tables"),
        ("JSON with keys name and age", "", "json_schema: {type: object, required: [name, age]}"),
        ("nothing but JSON", "", "json"),
        ("不要在回答里用表情和感叹号", "", "forbid_layout: emoji, forbid_punctuation: '!'"),
        ("表情符号就别加了", "", "forbid_layout: emoji"),
        ("别忘了用表格", "", "require_layout: tables"),
        ("不要用列表用表格", "", "require_layout: tables, forbid_layout: lists"),
        ("怎么又加粗了", "", "forbid_layout: bold"),
    ]);
}

#[test]
fn length_comes_from_the_number_or_from_the_rejected_reply() {
    let long = "word ".repeat(80);
    assert_suggests(&[
        ("too wordy", &long, "max_words: 40"),
        ("way too long, keep it short", &long, "max_words: 40"),
        ("太长了", &long, "max_words: 40"),
        ("别那么啰嗦", &long, "max_words: 40"),
        ("that's too short", &long, "min_words: 120"),
        ("too long. keep it under 30 words", &long, "max_words: 30"),
        ("no more than three sentences", "", "max_sentences: 3"),
        ("2-3 sentences max", "", "max_sentences: 3"),
        ("a sentence or two is enough", "", "max_sentences: 2"),
        ("no more than 3 bullet points", "", "max_items: 3"),
        ("简短点，别超过50个字", &long, "max_chars: 50"),
        ("at least 200 words", "", "min_words: 200"),
        ("回答不要超过一百字", "", "max_chars: 100"),
        ("控制在三句话以内", "", "max_sentences: 3"),
    ]);
}

#[test]
fn formats_are_read_from_names_and_examples() {
    assert_suggests(&[
        ("dates as dd/mm/yyyy, never mm/dd/yyyy", "", "date_format: DD/MM/YYYY"),
        ("use ISO dates", "", "date_format: iso"),
        ("write dates like 5 March 2024", "", "date_format: D MMMM YYYY"),
        ("日期写成2024年1月2日这样", "", "date_format: YYYY年M月D日"),
        ("日期用YYYY年MM月DD日", "", "date_format: YYYY年MM月DD日"),
        ("24h time, not am/pm", "", "clock: 24"),
        ("15:00, not 3pm", "", "clock: 24"),
        ("I don't understand military time", "", "clock: 12"),
        ("时间用24小时制", "", "clock: 24"),
        ("metric please, no miles", "", "units: metric"),
        ("Celsius not Fahrenheit", "", "units: celsius"),
        ("别用英里", "", "units: km"),
        ("round to two decimal places", "", "decimal_places: 2"),
        ("保留一位小数", "", "decimal_places: 1"),
        ("write 12,000 not 12000", "", "thousands_separator: comma"),
        ("answer in Chinese even if I write in English", "", "language: zh"),
        ("别说英文", "", "language: zh"),
    ]);
}

#[test]
fn case_is_for_the_whole_reply_or_for_particular_words() {
    assert_suggests(&[
        ("all lowercase please", "Hello There", "case: lower"),
        ("stop using all caps", "NEVER", "case: no_all_caps"),
        ("it's GitHub, not Github", "See Github.", "exact_case: GitHub"),
        ("write npm in lowercase", "Use NPM.", "exact_case: npm"),
        ("capitalize the days of the week", "See you monday.", "exact_case: Monday"),
        ("API要大写", "这个api很好", "exact_case: API"),
    ]);
}

#[test]
fn a_reason_beside_a_wish_does_not_turn_it_around() {
    let demands = |words, rejected| serde_json::to_string(&suggest(words, Some(rejected))).unwrap();
    assert!(!demands("张口就是“亲”太肉麻了", "好的，马上处理。").contains("require"));
    assert!(!demands("我背不下，英文单词后面标上音标", "It means river.").contains("forbid"));
    assert!(!demands("Give prices in euros and nothing else", &"word ".repeat(40)).contains("max_words"));
}
