use crate::{check, each};

fn assert_mends(rows: &[(&str, &str, &str)]) {
    each(rows, |(yaml, draft, expected)| {
        let mended = check(yaml).mend(draft);
        (mended.as_deref() != Some(expected)).then(|| format!("{yaml}: {draft:?} gave {mended:?}"))
    });
}

#[test]
fn dates_keep_their_day() {
    assert_mends(&[
        (
            "date_format: YYYY-MM-DD",
            "Due March 5th, 2024, not 25/12/2024.",
            "Due 2024-03-05, not 2024-12-25.",
        ),
        ("date_format: iso", "On the 4th of July, 1776 and Sept. 9 2001.", "On 1776-07-04 and 2001-09-09."),
        (
            "date_format: YYYY-MM-DD",
            "定于2024年1月2日或二〇二五年十二月三十一日。",
            "定于2024-01-02或2025-12-31。",
        ),
        ("date_format: D MMMM YYYY", "From Jan 2 until 2024-03-05.", "From 2 January until 5 March 2024."),
        ("date_format: MMMM Do, YYYY", "22 May 2024", "May 22nd, 2024"),
        ("date_format: YYYY年M月D日", "截止2024/01/02。", "截止2024年1月2日。"),
        ("date_format: dd.mm.yyyy", "2024-01-02", "02.01.2024"),
    ]);
}

#[test]
fn times_keep_their_half_of_the_day() {
    assert_mends(&[
        ("clock: 24", "At 12 AM, 12:15pm or 3:30 p.m. Then rest.", "At 00:00, 12:15 or 15:30. Then rest."),
        ("clock: 24", "Open 9-5 pm, and from 3 to 5 PM.", "Open 09:00-17:00, and from 15:00 to 17:00."),
        ("clock: 24", "Day 1 - 9 am", "Day 1 - 09:00"),
        (
            "clock: 24",
            "下午3点到5点开会，今晚八点半吃饭，凌晨1点20分睡。",
            "15:00到17:00开会，今晚20:30吃饭，01:20睡。",
        ),
        ("clock: 12", "From 11:00-14:30, and at 00:05.", "From 11:00 AM-2:30 PM, and at 12:05 AM."),
        ("clock: 12", "会议在15:00开始。", "会议在下午3:00开始。"),
    ]);
}

#[test]
fn measures_keep_their_quantity() {
    assert_mends(&[
        ("units: metric", "Run 26.2 miles at 70°F.", "Run 42.2 km at 21°C."),
        ("units: metric", "He is 5'10\" and 150 lbs.", "He is 178 cm and 68 kg."),
        ("units: metric", "It is 5 miles (about 8 km), or 180°C (350°F).", "It is 8 km, or 180°C."),
        ("units: metric", "Go 5-10 miles at 60 miles per hour.", "Go 8-16 km at 97 km/h."),
        ("units: metric", "Add 1 1/2 cups and 8 oz.", "Add 360 ml and 227 g."),
        ("units: metric", "93 million miles", "150 million km"),
        ("units: metric", "It rose by 9°F to -40 degrees Fahrenheit.", "It rose by 5°C to -40°C."),
        ("units: metric", "全程三英里，最高华氏86度。", "全程4.8公里，最高30°C。"),
        ("units: imperial", "About 1.6 km and 20°C.", "About 0.99 miles and 68°F."),
        ("units: celsius", "Drive 5 miles; bake at 350F.", "Drive 5 miles; bake at 177°C."),
    ]);
}

#[test]
fn numbers_keep_their_digits() {
    assert_mends(&[
        ("thousands_separator: comma", "In 2024, 1234567 paid $2000.", "In 2024, 1,234,567 paid $2,000."),
        ("thousands_separator: comma", "共12000元", "共12,000元"),
        ("thousands_separator: period", "1,234.5", "1.234,5"),
        ("thousands_separator: none", "1,234,567", "1234567"),
        ("decimal_places: 2", "3 cost $5, 2.675 or 9.999%.", "3 cost $5.00, 2.68 or 10.00%."),
    ]);
}

#[test]
fn marks_and_markup_go_and_the_words_stay() {
    assert_mends(&[
        ("forbid: '!'", "Hi!! Really?! 好！", "Hi. Really? 好。"),
        (
            "forbid_punctuation: '—'",
            "Tea — not coffee—wins, 3—5. 好——真好",
            "Tea, not coffee, wins, 3-5. 好，真好",
        ),
        ("forbid_punctuation: ';'", "It works; run `a;b`.", "It works. Run `a;b`."),
        (
            "forbid_punctuation: ['(', ')']",
            "Paris (the capital) is big (very).",
            "Paris, the capital, is big, very.",
        ),
        ("forbid_layout: emoji", "🎉 Done 👨‍👩‍👧 now 👍🏽!", "Done now!"),
        (
            "forbid_layout: markdown",
            "# Plan\n\n**Go** *now*, see [it](https://a.org).",
            "Plan\n\nGo now, see it (https://a.org).",
        ),
        ("forbid_layout: tables", "| A | B |\n|---|---|\n| 1 | `x|y` |", "A: 1, B: `x|y`."),
        (
            "forbid_layout: lists",
            "Pack:\n\n- a tent\n- Some water\n\nGo.",
            "Pack: a tent, some water.\n\nGo.",
        ),
        (
            "forbid_layout: lists",
            "1. Boil a full pot of water\n2. Add tea.",
            "Boil a full pot of water. Add tea.",
        ),
        ("forbid_layout: bullets", "需要：\n- 苹果\n- 香蕉", "需要：苹果、香蕉。"),
        ("require_layout: numbered", "- a\n   - x\n- b", "1. a\n   1. x\n2. b"),
        ("require_layout: bullets", "Sure! Boil water. Add tea.", "Sure!\n\n- Boil water.\n- Add tea."),
    ]);
}

#[test]
fn words_change_in_prose_only() {
    assert_mends(&[
        ("replace: {color: colour}", "Color is a color; see `color`.", "Colour is a colour; see `color`."),
        ("replace: {user: account holder}", "Ask a user.", "Ask an account holder."),
        ("replace: {Ann: Ann Lee}", "Ann met Ann Lee.", "Ann Lee met Ann Lee."),
        ("replace: {用户: 客户}", "联系用户。", "联系客户。"),
        ("exact_case: GitHub", "Github is at github.com.", "GitHub is at github.com."),
        ("case: lower", "Run `Make` NOW", "run `Make` now"),
        ("case: sentence", "yes. i think so. iOS is fine.", "Yes. I think so. iOS is fine."),
        ("case: title_headings", "# the art of war", "# The Art of War"),
        ("forbid: basically", "Basically, it is basically done.", "It is done."),
        ("forbid: sorry", "Sorry for the confusion. It is 4.", "It is 4."),
    ]);
}

#[test]
fn openings_and_endings_come_and_go() {
    assert_mends(&[
        ("starts_with: 'Answer:'", "Four.", "Answer: Four."),
        ("starts_with: Hi team", "Dear [Name],\n\nIt is done.", "Hi team,\n\nIt is done."),
        ("address_as: Captain", "The sea is calm.", "Captain, the sea is calm."),
        ("address_as: 老王", "明天有雨。", "老王，明天有雨。"),
        ("ends_with: Mia", "Done.\n\nBest regards,\n[Your Name]", "Done.\n\nBest regards,\nMia"),
        ("ends_with: 'Cheers, Mia'", "Done.\n\nSincerely,\n[Name]\n[Title]", "Done.\n\nCheers, Mia"),
        ("ends_with: 以上", "```\nls\n```", "```\nls\n```\n\n以上"),
        ("not_starts_with: [Sure, Great question]", "Sure! Great question. It is 4.", "It is 4."),
        ("not_starts_with: Certainly", "Certainly, the answer is 4.", "The answer is 4."),
        ("not_starts_with: 好的", "好的，答案是4。", "答案是4。"),
        ("not_ends_with: let me know", "It is 4. Let me know if you need more!", "It is 4."),
        ("not_ends_with: '?'", "答案是4。\n\n还有问题吗？", "答案是4。"),
    ]);
}

#[test]
fn a_cut_falls_between_sentences_and_spares_the_substance() {
    assert_mends(&[
        ("max_sentences: 1", "Sure! Paris is the capital. It is large.", "Paris is the capital."),
        ("max_words: 7", "Tea is good. Two reasons:\n- It is warm and cheap.", "Tea is good."),
        ("max_chars: 8", "今天有雨。记得带伞。", "今天有雨。"),
        ("max_items: 1", "Try:\n- a\n- b", "Try:\n- a"),
        ("max_paragraphs: 1", "One.\n\nTwo.", "One. Two."),
        ("json: true", "Here:\n```json\n{\"a\": 1}\n```\nEnjoy", "{\"a\": 1}"),
    ]);
}

#[test]
fn nothing_is_guessed_and_no_code_is_touched() {
    let rows = [
        ("date_format: YYYY-MM-DD", "March 5, 2024 or 01/02/2024"),
        ("date_format: YYYY-MM-DD", "5 to 7 March 2024"),
        ("date_format: YYYY-MM-DD", "12/25/24"),
        ("units: metric", "30 miles per gallon"),
        ("decimal_places: 2", "0.0004"),
        ("forbid: npm", "Use npm."),
        ("forbid: '!'", "Hi! `a != b`"),
        ("forbid: very", "It is not very good."),
        ("not_starts_with: I think", "I think Paris is the capital. Go."),
        ("ends_with: '?'", "Done."),
        ("max_words: 2", "This one sentence is too long."),
        ("max_sentences: 1", "Do this. Then this:\n```\nls\n```"),
        ("json: true", "See note [1] there."),
        ("clock: 24", "Already 15:00."),
    ];
    each(&rows, |(yaml, draft)| check(yaml).mend(draft).map(|mended| format!("{yaml}: {mended:?}")));
}

#[test]
fn a_rewrite_spares_code_and_never_feeds_on_itself() {
    assert_mends(&[("rewrite: {pattern: '(\\d) pc', to: '$1%'}", "5 pc of `5 pc`", "5% of `5 pc`")]);
    assert_eq!(check("rewrite: {pattern: a, to: aa}").mend("a cat"), None);
}
