use ingrain_awareness::Direction::{self, *};
use ingrain_awareness::{Method, Question};
use jiff::civil::date;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

fn question<'a>(context: &'a str, predicted: &'a str, actual: &'a str) -> Question<'a> {
    let (predicted_on, verified_on) = (date(2026, 5, 1), date(2026, 5, 3));
    Question { context, predicted, actual, tolerance: None, predicted_on, verified_on }
}

/// Each line is `predicted = actual` or `predicted ≠ actual`, perhaps after `context |`.
fn check(cases: &str, verdict: impl Fn(Question) -> Option<bool>) {
    let is_wrong = |case: &&str| {
        let (context, case) = case.split_once(" | ").unwrap_or(("", case));
        let (predicted, actual) = case.split_once(" = ").or(case.split_once(" ≠ ")).unwrap();
        verdict(question(context, predicted, actual)) != Some(case.contains(" = "))
    };
    let wrong: Vec<&str> = cases.lines().map(str::trim).filter(is_wrong).collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

fn by(method: Method) -> impl Fn(Question) -> Option<bool> {
    move |question| question.by_code().filter(|it| it.method == method).map(|it| it.is_match)
}

#[test]
fn numbers_are_read_as_people_write_them() {
    let cases = "1,200 = 1200
        １，２００ = 1200.0
        $1,200.50 = 1200.5
        1.2k = 1,200
        1.2 million = 1200000
        3万 = 30000
        三万五 = 35000
        一千二 = 1200
        一千零二 ≠ 1200
        两百人 = 200人
        two hundred and five = 205
        twelve apples = 12
        15% = 0.15
        0.15 = 15%
        百分之十五 = 15%
        15% ≠ 16%
        -5 ≠ 5
        12 ≠ 120
        0 = 0
        2 hours = 120 minutes
        2小时 ≠ 90分钟
        about 100 = 105
        about 100 ≠ 120
        100人左右 = 95人
        10-20 = 15
        between 10 and 20 ≠ 21
        3到5天 = 4天
        at least 10 = 10
        more than 10 ≠ 10
        no more than 10 = 7
        under 3 days = 2 days
        不超过5次 ≠ 6次
        3天以内 = 2天
        sales will be 1,200 units ≠ sold 1500 units";
    check(cases, by(Method::Number));
}

#[test]
fn dates_are_read_as_people_write_them() {
    let cases = "2026-05-02 = May 2, 2026
        2 may 2026 = 2026年5月2日
        五月二日 = 2026/5/2
        2026-05-02 = 2026-05-02T10:00:00Z
        2026-05-02 ≠ 2026-02-05
        2026-05-02 ≠ 2025-05-02
        tomorrow = 2026-05-02
        5月2日 = 昨天
        by May 5 = May 3
        before May 5 ≠ May 5
        5月5日之前 ≠ 5月6日";
    check(cases, by(Method::Date));
}

#[test]
fn yes_and_no_are_read_in_both_languages() {
    let cases = "true = Yes
        是 = true
        false = 否
        会 ≠ 没有
        yes ≠ No, it stayed dry.
        true = 1
        it will rain = true
        Will it rain? | it will not rain = no";
    check(cases, by(Method::Boolean));
}

#[test]
fn a_denial_or_an_opposite_turns_the_same_words_round() {
    let cases = "The build will pass = the build passed
        The build will pass ≠ the build did not pass
        The build will pass ≠ The build failed.
        The build won't fail = the build succeeded
        It will rain tomorrow ≠ It didn't rain
        the price will go up ≠ the price went down
        it will rise 5% ≠ it fell 5%
        it arrives before noon ≠ it arrived after noon
        no rain = it did not rain
        用户会喜欢这个方案 ≠ 用户不喜欢这个方案
        部署会成功 = 部署成功了
        部署会成功 ≠ 部署失败了
        明天不会下雨 = 没有下雨
        用户会满意 ≠ 用户不满意";
    check(cases, by(Method::Words));
}

#[test]
fn the_right_figure_said_of_something_else_is_not_settled_by_code() {
    for (predicted, actual) in [
        ("Alice wins 3 games", "Bob wins 3 games"),
        ("5 km", "5 miles"),
        ("he will win", "she won"),
        ("not 5", "6"),
        ("Alice beats Bob", "Bob beats Alice"),
    ] {
        assert_eq!(question("", predicted, actual).by_code(), None, "{predicted}");
    }
}

#[test]
fn words_alone_still_tell_most_sentences() {
    let cases = "the deploy will succeed = the deploy succeeded, with no errors
        the deploy will succeed ≠ sadly the deploy failed on the first host
        it will rain ≠ it was sunny all day
        He will paint the front door red ≠ He painted the front door blue
        He will choose the red one ≠ He chose the blue one
        Alice will win ≠ Bob won
        the meeting is on Monday ≠ the meeting was on Tuesday
        the user will accept the plan = accepted
        the user will accept the plan ≠ rejected
        Will it rain? | yes = it rained all day
        Will it rain? | no ≠ it rained all day
        Will it rain? | no = it did not rain at all
        用户想要简短的回答 ≠ 用户想要详细的解释
        航班会准时 ≠ 航班因为大雾延误了";
    check(cases, |question| Some(question.by_words(None).is_match));
}

#[test]
fn an_error_has_a_direction_and_a_size() {
    let error = |predicted, actual| -> (Direction, f64, Option<f64>) {
        let error = question("", predicted, actual).by_code().unwrap().error.unwrap();
        (error.direction, error.size, error.relative)
    };
    assert_eq!(error("1,200", "1500"), (TooLow, 300.0, Some(0.2)));
    assert_eq!(error("0.3", "0.1"), (TooHigh, 0.2, Some(2.0)));
    assert_eq!(error("5", "0"), (TooHigh, 5.0, None));
    assert_eq!(error("10-20", "25"), (TooLow, 5.0, Some(0.2)));
    assert_eq!(error("Dec 30, 2026", "Jan 2"), (TooEarly, 3.0, None));
    assert_eq!(error("2026年5月9日", "2026-05-02"), (TooLate, 7.0, None));
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 300, rng_seed: RngSeed::Fixed(5), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn whole_numbers_match_only_themselves(predicted in -99_999..99_999_i64, off_by in -2..3_i64) {
        let (one, other) = (predicted.to_string(), (predicted + off_by).to_string());
        let comparison = question("", &one, &other).by_code().unwrap();
        prop_assert_eq!(comparison.is_match, off_by == 0);
        prop_assert_eq!(comparison.error.map_or(0.0, |error| error.size), off_by.abs() as f64);
    }

    #[test]
    fn any_text_matches_itself_and_none_panics(
        texts in prop::array::uniform2("([0-9]{1,30}|not |不|§|May |月|日|万|亿|%|[-,./ ]|about |明天|\\PC){1,8}"),
    ) {
        let [one, other] = &texts;
        question(other, one, other).by_code();
        question(one, one, other).by_words(Some(0.9));
        prop_assert!(question("", one, one).by_code().unwrap().is_match);
    }
}
