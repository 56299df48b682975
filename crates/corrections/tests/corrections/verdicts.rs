use ingrain_corrections::{Certainty, Exchange, Teaching, statement_of};

use crate::{EXCHANGE, follow_up, read};

#[test]
fn labelled_messages_are_read_as_labelled() {
    let (mut label, mut previous) = ("", None);
    let mut misread = Vec::new();
    for line in include_str!("messages.txt").lines().filter(|line| !line.is_empty() && !line.starts_with('#'))
    {
        if let Some(heading) = line.strip_prefix('[') {
            label = heading.trim_end_matches([']', '+']);
            previous = heading.contains('+').then_some(EXCHANGE);
            continue;
        }
        let got = match read(line, previous) {
            Some(reading) if reading.certainty == Certainty::Sure => format!("{:?}", reading.teaching),
            Some(_) => "Doubtful".to_owned(),
            None => "Nothing".to_owned(),
        };
        if got != label {
            misread.push(format!("{line}: {got}, not {label}"));
        }
    }
    assert_eq!(misread, [""; 0]);
}

#[test]
fn somebody_elses_text_teaches_nothing() {
    let wrappers = [
        "\"{}\"",
        "“{}”",
        "'{}'",
        "```\n{}\n```",
        "```\n{}",
        "> {}\nThoughts?",
        "Translate this: {}",
        "My landlord wrote: {}",
        "帮我翻译一下：{}",
        "{}\n\nTranslate the above.",
    ];
    for taught in ["From now on, don't use emojis.", "以后不要用表情。", "I live in Oslo."] {
        assert_eq!(follow_up(taught).certainty, Certainty::Sure);
        for wrapper in wrappers {
            let text = wrapper.replace("{}", taught);
            assert_eq!(read(&text, Some(EXCHANGE)), None, "{text}");
        }
    }
}

#[test]
fn a_rule_deep_in_a_pasted_document_teaches_nothing() {
    let filler = "The quarter went well. ".repeat(50);
    assert_eq!(read(&format!("{filler}From now on, use tables. {filler}"), None), None);
}

#[test]
fn a_word_of_style_may_be_about_one_piece_of_work() {
    let certainty = |text, ask, reply| read(text, Some(Exchange { ask, reply })).unwrap().certainty;
    assert_eq!(certainty("shorter", "What is TCP?", "A protocol."), Certainty::Sure);
    assert_eq!(certainty("shorter", "Write a toast for Ana", "To Ana!"), Certainty::Doubtful);
    assert_eq!(certainty("bullets please", "What is TCP?", "Bullets or prose?"), Certainty::Doubtful);
}

#[test]
fn a_complaint_needs_a_reply_to_be_about() {
    assert_eq!(read("Too long.", None), None);
    assert_eq!(read("不对，会议是周四", None), None);
}

#[test]
fn width_case_and_traditional_characters_do_not_matter() {
    for text in ["ＳＴＯＰ ＵＳＩＮＧ ＥＭＯＪＩＳ", "DON’T USE TABLES", "以後請用簡體"]
    {
        assert_eq!(follow_up(text).teaching, Teaching::Rule, "{text}");
    }
}

#[test]
fn a_certain_correction_is_only_sorted_and_trimmed() {
    for (text, teaching, statement) in [
        ("ugh, no emoji", Teaching::Rule, "no emoji"),
        ("pnpm", Teaching::Rule, "pnpm"),
        ("Write a test for every fix", Teaching::Rule, "Write a test for every fix"),
        ("no, use a map here", Teaching::Rule, "use a map here"),
        ("no, the meeting is on Thursday", Teaching::Fact, "the meeting is on Thursday"),
        ("不对，我住在杭州", Teaching::Fact, "我住在杭州"),
        ("Wrong!", Teaching::Rule, "Wrong!"),
    ] {
        let reading = statement_of(text);
        assert_eq!(
            (reading.teaching, &*reading.statement, reading.certainty),
            (teaching, statement, Certainty::Sure)
        );
    }
}

#[test]
fn the_same_words_correct_one_reply_and_not_another() {
    for (text, at_fault, harmless) in [
        ("My thermostat is in Celsius.", "Set it to 68°F.", "Set it low."),
        ("我的秤只显示公斤", "大约 4 磅。", "不太重。"),
        ("\"Reach out\" makes me cringe", "Reach out to them.", "Write to them."),
    ] {
        let is_a_rule = |reply| {
            read(text, Some(Exchange { ask: "What now?", reply })).is_some_and(|it| {
                (it.teaching, it.certainty, it.corrects_reply) == (Teaching::Rule, Certainty::Sure, true)
            })
        };
        assert_eq!((is_a_rule(at_fault), is_a_rule(harmless)), (true, false), "{text}");
    }
}

#[test]
fn asking_about_the_replys_words_corrects_nothing() {
    let previous = Some(Exchange { ask: "How far?", reply: "It is 9 miles, as the crow flies." });
    for text in [
        "What do you mean by \"as the crow flies\"?",
        "Why do the British still use miles?",
        "This time in km",
        "Which of us walks more miles? (Ann)",
    ] {
        assert_eq!(read(text, previous), None, "{text}");
    }
}

#[test]
fn an_everyday_want_is_no_rule() {
    for text in [
        "I always need a coffee in the morning",
        "For breakfast I just want toast",
        "I need this for every student in my class",
        "There's no point in telling me, I already sold it",
    ] {
        assert!(
            read(text, Some(EXCHANGE)).is_none_or(|reading| reading.teaching != Teaching::Rule),
            "{text}"
        );
    }
}
