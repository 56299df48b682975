use crate::{check, each};

/// Each row is a check, a request that waives it, and one that does not.
#[test]
fn asking_for_a_thing_waives_and_avoiding_or_brushing_past_it_does_not() {
    let rows = [
        ("forbid: npm", "who makes npm?", "install it without npm"),
        ("forbid: npm", "I don't understand npm", "don't use yarn or npm"),
        ("forbid: [npm install, npm run]", "why is npm slow?", "add lodash with pnpm"),
        ("forbid: npm", "npm是谁开发的？", "不要用 npm，怎么装？"),
        ("forbid: [sorry, apologize]", "write an apology to Bo", "sorry, what is 2+2?"),
        ("forbid: just", "what does 'just' mean?", "I just got home"),
        ("forbid_punctuation: '!'", "when is an exclamation mark right?", "Help me!"),
        ("forbid_layout: tables", "compare them in a table", "how do I drop a table in SQL?"),
        ("forbid_layout: tables", "做个表格对比一下", "对比一下，不要表格"),
        ("forbid_layout: lists", "give me bullet points", "sort a list in Python"),
        ("max_items: 3", "name the five senses", "name two rivers"),
        ("replace: {Robert: Bob}", "Who was Robert Burns?", "Sign it from Robert"),
        ("replace: {grey: gray}", "how do the British spell gray?", "what is a grey area?"),
        ("forbid_layout: emoji", "add some emoji", "no emoji please"),
        ("require_layout: bullets", "answer in prose", "who writes the best novels?"),
        ("require_layout: bullets", "no bullets this time", "plan my day"),
        ("units: metric", "how far is it in miles?", "my feet hurt after 5 miles"),
        ("units: metric", "what is 5 miles in km?", "how far is it in km?"),
        ("units: celsius", "用华氏度告诉我", "有多少英里？"),
        ("language: zh", "reply in English", "who is the best English poet?"),
        ("language: zh", "把这句翻译一下", "推荐几本英文书"),
        ("language: zh", "用日语回答", "换算成人民币"),
        ("language: en", "say it in French", "recommend Chinese food"),
        ("date_format: iso", "give it as DD/MM/YYYY", "what day was 25/12/2020?"),
        ("clock: 24", "in am/pm please", "book it for 3 pm"),
        ("max_words: 50", "explain in detail", "how long is the Nile?"),
        ("max_words: 50", "write a 500-word essay", "say it in 10 words"),
        ("max_sentences: 2", "请详细解释", "不用太详细"),
        ("max_chars: 100", "写一篇800字的作文", "快一点回答"),
        ("min_words: 100", "briefly, why?", "why?"),
        ("decimal_places: 2", "pi to 5 decimal places", "pi to two decimals"),
        ("json: true", "in plain text please", "as JSON please"),
        ("ends_with: Cheers", "skip the Cheers", "Cheers, what's next?"),
    ];
    each(&rows, |(yaml, waiving, other)| {
        let verdicts = [waiving, other].map(|request| check(yaml).is_waived_by(request));
        (verdicts != [true, false]).then(|| format!("{yaml}: {waiving:?} {other:?} {verdicts:?}"))
    });
}

#[test]
fn talking_about_a_command_does_not_allow_running_it() {
    assert!(!check("tool: {name: shell, forbid: rm -rf}").is_waived_by("what does rm -rf do?"));
}
