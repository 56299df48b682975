//! What the corrected reply shows of a correction that gives no order.

use ingrain_checks::{Check, Grounds, Reply, grounds, suggest};

use crate::{check, each};

#[test]
fn the_reply_shows_which_words_are_unwanted() {
    let rows = [
        ("\"Utilise\" is so pretentious.", "You can utilise a jar.", "forbid: Utilise"),
        ("jQuery is obsolete", "Call `jQuery.ajax(url)`.", "forbid: jQuery"),
        ("It's favourite, I'm Canadian", "My favorite is blue.", "My favourite is blue."),
        ("database is one word", "Open the data base.", "Open the database."),
        ("ticket -> case", "Two tickets and one ticket.", "Two cases and one case."),
        ("我们管顾客叫客人", "顾客来了。", "客人来了。"),
        ("“闭环”听着真别扭", "形成闭环。", "forbid: 闭环"),
        ("公告前面得有【重要】", "明天停水。", "【重要】明天停水。"),
        ("Could you put it in a numbered list?", "- a\n- b", "1. a\n2. b"),
        ("every ad has to include #sponsored", "Try our tea.", "Try our tea.\n\n#sponsored"),
    ];
    each(&rows, |(words, reply, expected)| {
        let found = suggest(words, Some(reply));
        let is_met = match expected.starts_with("forbid") {
            true => found.contains(&check(expected)),
            false => found.iter().any(|check| check.mend(reply).as_deref() == Some(*expected)),
        };
        (!is_met || grounds(words, reply).is_none()).then(|| format!("{words:?} gave {found:?}"))
    });
}

#[test]
fn a_dispute_of_fact_or_a_dislike_of_the_subject_is_no_grounds() {
    for (words, reply) in [
        ("No, it's Ottawa, not Toronto", "The capital is Toronto."),
        ("I hate Venice in summer", "Venice is lovely in June."),
        ("It's late. Sleep would help.", "Try to sleep."),
        ("杭州太挤了", "可以去杭州。"),
    ] {
        assert_eq!(grounds(words, reply), None, "{words}");
    }
    assert_eq!(grounds("my scale is in kilograms", "It weighs 4 pounds."), Some(Grounds::Form));
    assert_eq!(grounds("my scale is in kilograms", "It weighs 2 kg."), None);
}

#[test]
fn praise_of_what_the_reply_has_does_not_forbid_it() {
    let reply = "Done, **Sam** 🎉";
    for words in ["the emoji are great", "I like \"Done\"", "加粗挺好"] {
        let found = suggest(words, Some(reply));
        assert!(found.iter().all(|check| check.verify(&Reply::new(reply)).is_none()), "{words}: {found:?}");
    }
}

#[test]
fn a_verdict_on_a_word_does_not_take_its_place() {
    let found = suggest("lose the \"rest assured\", it's smarmy", Some("Rest assured, it works."));
    assert_eq!(found, [check("forbid: rest assured")]);
    assert_eq!(
        suggest("You say frankly a lot. It's smarmy.", Some("Frankly, yes.")),
        [check("forbid: frankly")]
    );
}

#[test]
fn what_is_read_from_one_reply_mends_the_next() {
    let rows = [
        ("no hashtags", "Open now #tea", "We love #tea here #shop #sale", "We love tea here"),
        ("标点要用全角", "好,走吧", "去吗? 好.", "去吗？好。"),
        ("老是您您的，太见外了", "您好", "请您坐", "请你坐"),
        ("they're guests, not clients", "Our clients.", "One client left.", "One guest left."),
        ("别写成蓝海公司，现在叫碧海公司", "蓝海公司很好。", "加入蓝海公司", "加入碧海公司"),
        ("don't start with \"Okay!\"", "Okay! Yes.", "Okay, it is red.", "It is red."),
        ("you say honestly a lot", "Honestly, yes.", "Honestly, no.", "No."),
    ];
    each(&rows, |(words, rejected, later, expected)| {
        let found = suggest(words, Some(rejected));
        let is_mended = found.iter().any(|check| check.mend(later).as_deref() == Some(*expected));
        (!is_mended).then(|| format!("{words:?} gave {found:?}"))
    });
}

#[test]
fn a_wish_catches_its_kind_and_spares_the_rest() {
    let rows = [
        ("prices in euros please", "About $40.", "It costs £12.", "It is priced in dollars."),
        ("I don't eat pork", "Try pork.", "Fry some bacon.", "Roast a chicken."),
        ("芹菜我吃不了", "炒个芹菜。", "放点芹菜。", "放点白菜。"),
        ("never use `eval()`", "`eval(a)`", "`eval(b)`", "`evaluate(b)`"),
        ("最多给两个", "- 甲\n- 乙\n- 丙", "- 一\n- 二\n- 三", "- 一\n- 二"),
        ("the asterisks are ugly", "**Yes**", "A **big** one", "2 * 3 is 6"),
        ("日期要贴到表格里，写成2021-03-25这样", "2021年3月25日", "2020年1月2日", "2020-01-02"),
        ("Headings in sentence case, not title case", "# The Big Dog", "# A Small Red Cat", "# A cat"),
    ];
    each(&rows, |(words, rejected, breaking, sound)| {
        let found = suggest(words, Some(rejected));
        let mut forbidding = found.iter().filter(|check| !check.to_string().starts_with("include"));
        let fails = |check: &Check, reply| check.verify(&Reply::new(reply)).is_some();
        let is_right =
            forbidding.clone().any(|it| fails(it, breaking)) && !forbidding.any(|it| fails(it, sound));
        (!is_right).then(|| format!("{words:?} gave {found:?}"))
    });
}

#[test]
fn an_allergy_or_a_price_paid_is_no_grounds() {
    assert_eq!(grounds("I'm allergic to penicillin", "Penicillin treats it."), None);
    assert_eq!(grounds("I paid 30 euros", "It costs about $40."), None);
}

#[test]
fn what_could_be_read_two_ways_does_not_become_the_wrong_check() {
    for (words, reply, wrong) in [
        ("ounces... I'm Danish", "Use 4 ounces.", "units: ounces"),
        ("叫我小姐不合适吧", "小姐你好。", "address_as: 小姐不合适"),
        ("叫我小姐不合适吧", "小姐你好。", "address_as: 小姐"),
        ("综上所述四个字去掉", "综上所述，可以。", "max_chars: 4"),
        ("一般来说四个字可以不要", "一般来说，可以。", "replace: {一般来说: 四个字可以}"),
    ] {
        assert!(!suggest(words, Some(reply)).contains(&check(wrong)), "{words}");
    }
}

#[test]
fn a_rewrite_leaves_addresses_colours_and_headings_as_they_are() {
    let rows = [
        ("no hashtags", "Open now #tea", "Add #include and set the border to #fff"),
        ("标点要用全角", "好,走吧", "看这里![图](a.png) 和 https://a.cn/分类:历史?a=1"),
        ("中英文之间加空格", "使用Python写", "打开 报告v2.docx，见 https://a.cn/北京2008年 和 [图](图片1)"),
        ("no horizontal rules", "One\n\n---\n\nTwo", "Title\n---\nText"),
    ];
    each(&rows, |(words, rejected, sound)| {
        let found = suggest(words, Some(rejected));
        let mends = |reply: &str| found.iter().any(|check| check.mend(reply).is_some());
        (!mends(rejected) || mends(sound)).then(|| format!("{words:?} gave {found:?}"))
    });
}

#[test]
fn dropping_a_hashtag_takes_no_part_of_the_sentence() {
    let found = suggest("no hashtags", Some("Open now #tea"));
    let rows = [
        ("Ask in #general", "Ask in general"),
        ("今天 #美食# 很好，明天 #周末，我们去爬山。", "今天 美食 很好，明天 周末，我们去爬山。"),
    ];
    each(&rows, |(draft, expected)| {
        let mended = found.iter().find_map(|check| check.mend(draft));
        (mended.as_deref() != Some(*expected)).then(|| format!("{draft:?} gave {mended:?}"))
    });
}

#[test]
fn a_food_that_is_only_partly_refused_does_not_ban_its_kind() {
    let rows = [
        "I don't eat enough meat",
        "I don't eat red meat",
        "I don't eat meat but fish is fine",
        "I don't eat any meat except chicken",
        "我吃素菜比较多",
        "我不吃肉不行",
    ];
    each(&rows, |words| {
        let found = suggest(words, Some("Try pork."));
        found
            .iter()
            .any(|check| check.to_string().contains("bacon"))
            .then(|| format!("{words:?} gave {found:?}"))
    });
}

#[test]
fn a_request_to_convert_an_amount_may_have_it_in_the_reply() {
    let found = suggest("prices in euros please", Some("About $40."));
    let dollars = found.iter().find(|check| matches!(check, Check::ForbidPattern(_))).unwrap();
    assert!(dollars.is_waived_by("Convert the price $100 to euros"));
    assert!(dollars.is_waived_by("Is the price of 100 dollars fair?"));
    assert!(!dollars.is_waived_by("What is the price of a bike?"));
}
