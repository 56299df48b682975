//! What the corrected reply shows of a correction that gives no order.

use ingrain_checks::{Grounds, Reply, grounds, suggest};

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
}
