use ingrain_checks::lost_content;

use crate::{checks, each};

fn assert_loses(rows: &[(&str, &str, &str, &[&str])]) {
    each(rows, |(yaml, draft, repaired, expected)| {
        let lost = lost_content(draft, repaired, &checks(yaml).iter().collect::<Vec<_>>());
        (lost != *expected).then(|| format!("{yaml}: {draft:?} to {repaired:?} lost {lost:?}"))
    });
}

#[test]
fn a_new_format_must_state_the_same_thing() {
    assert_loses(&[
        ("date_format: iso", "Due March 5, 2024.", "Due 2024-03-05.", &[]),
        ("date_format: iso", "Due March 5, 2024.", "Due 2024-05-03.", &["March 5, 2024"]),
        ("date_format: DD/MM/YYYY", "2024年3月5日", "03/05/2024", &["2024年3月5日"]),
        ("date_format: DD/MM/YYYY", "2024年3月5日", "05/03/2024", &[]),
        ("clock: 24", "下午3点见", "15:00见", &[]),
        ("clock: 24", "At 3 PM.", "At 03:00.", &["3 PM"]),
        ("units: metric", "5 miles at 350°F", "8 km at 180°C", &[]),
        ("units: metric", "Go 5 miles.", "Go 5 km.", &["5 miles"]),
        ("units: metric", "Go 100 km.", "Go 101 km.", &["100 km"]),
        ("thousands_separator: comma", "12500 and 7", "12,500 and seven", &[]),
        ("decimal_places: 2", "3.14159 and 2.5", "3.14 and 2.60", &["2.5"]),
    ]);
}

#[test]
fn names_and_code_survive_unless_a_check_is_about_them() {
    assert_loses(&[
        ("forbid_layout: lists", "1. Ask Maria.\n2. Pay 40.", "Ask Mario, then pay 40.", &["Maria"]),
        ("forbid: Acme", "Ask Acme or Zenith.", "Ask Zenith.", &[]),
        ("case: lower", "We met Maria.", "we met maria.", &[]),
        ("forbid: 亲", "亲，请读《红楼梦》。", "请读《西游记》。", &["《红楼梦》"]),
        ("language: zh", "It is in Paris, 12 stops on.", "在巴黎，还有13站。", &["12"]),
        ("forbid: npm", "```sh\nnpm install lodash\ncd app\n```", "```sh\npnpm add lodash\ncd app\n```", &[]),
        ("forbid: npm", "```sh\nnpm install lodash\ncd app\n```", "`pnpm add react`", &["lodash", "cd app"]),
        ("forbid: sorry", "Sorry, see https://a.org/x.", "See https://a.org/y.", &["https://a.org/x"]),
    ]);
}

#[test]
fn a_shortened_reply_may_drop_but_not_invent() {
    assert_loses(&[
        ("max_words: 5", "We met Maria in 2019. She paid 40.", "We met Maria.", &[]),
        ("max_words: 5", "We met Maria in 2019. She paid 40.", "We met Marta in 2018.", &["Marta", "2018"]),
        ("max_words: 50", "We met Maria in 2019.", "We met Maria.", &["2019"]),
    ]);
}

#[test]
fn a_price_may_change_along_with_its_currency() {
    let dollars = checks(r"forbid_pattern: '\$[0-9]'");
    assert_eq!(lost_content("It is $800 for 2.", "It is €740 for 3.", &[&dollars[0]]), ["2"]);
}
