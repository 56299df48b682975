use ingrain_confidence::{Claim, without_flag};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

#[test]
fn figures_and_specialist_recent_and_private_facts_are_estimated() {
    for (question, reply) in [
        ("when was the treaty signed", "In 1648."),
        ("这座桥有多长？", "全长约三千米，建于一九五七年。"),
        ("Is ibuprofen safe to take with warfarin?", "Yes, that is fine."),
        ("Who is the current chair of the board?", "Maria Okoye."),
        ("What is my sister called?", "Anna."),
        ("我的车牌是什么", "是蓝色的那块。"),
    ] {
        assert!(Claim::worth_estimating(question, reply, false).is_some(), "{question}");
    }
}

#[test]
fn small_talk_writing_code_lists_and_refusals_are_not() {
    for (question, reply) in [
        ("hi", "Hello! I can do 3 things."),
        ("Good morning, how are you?", "At 100% today."),
        ("What's your name?", "I am R2."),
        ("Can you write a poem about 1969?", "In 1970 the moon was old."),
        ("How do I sleep in Python?", "Call `time.sleep(5)`."),
        ("How do I make tea?", "1. Boil water.\n2. Steep."),
        ("What is my sister called?", "I don't know; you haven't told me."),
        ("I ran 5 km today.", "Well done, that is 3 miles."),
        ("今天吃什么好？", "试试 2 个鸡蛋。"),
    ] {
        assert!(Claim::worth_estimating(question, reply, true).is_none(), "{question}");
    }
}

#[test]
fn a_plain_fact_is_estimated_only_on_request() {
    let estimated =
        |with_plain| Claim::worth_estimating("Who built the tower?", "Gustave Eiffel.", with_plain).is_some();
    assert_eq!((estimated(false), estimated(true)), (false, true));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::with_cases(128) })]

    #[test]
    fn any_text_is_read_and_loses_only_its_flag(question in "[a-c 0-9?？多少😀\n]{0,700}", reply in "[a-c0-9,.年😀][a-c 0-9,.年😀\n]{0,1600}") {
        Claim::worth_estimating(&question, &reply, true);
        prop_assert_eq!(without_flag(&reply), &reply);
        let flagged = format!("[🤔 不确定] {reply}");
        prop_assert_eq!(without_flag(&flagged), &reply);
    }
}
