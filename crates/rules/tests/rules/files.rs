use ingrain_rules::{Category, Context, Example, Rule, Tier};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

const CLEAN: &str = "---
when: the reply gives a build command   # the signal
context: project webshop
unless: the user asks about make itself
category: data
checks:
  - forbid: [\"make all\"]
---
Use just, never make.
";

fn parse(file: &str) -> Result<Rule, String> {
    Rule::parse("id", Tier::Experience, file).map_err(|problem| problem.to_string())
}

#[test]
fn every_documented_key_is_read() {
    let rule = parse(CLEAN).unwrap();
    assert_eq!(rule.text, "Use just, never make.");
    assert_eq!(rule.when.as_deref(), Some("the reply gives a build command"));
    assert_eq!(rule.context, Some(Context::Project("webshop".into())));
    assert_eq!(rule.unless.as_deref(), Some("the user asks about make itself"));
    assert_eq!((rule.category, rule.checks.len()), (Some(Category::Data), 1));
}

#[test]
fn keys_as_people_type_them_read_like_clean_ones() {
    for typed in [
        CLEAN.replace(": ", "："),
        CLEAN
            .replace("when: ", "When:")
            .replace("category: data", "CATEGORY: Data")
            .replace("forbid", "Forbid"),
        format!("\n\n{}\n\n", CLEAN.replace('\n', "  \n\n")),
    ] {
        assert_eq!(parse(&typed), parse(CLEAN), "{typed}");
    }
}

#[test]
fn front_matter_is_optional() {
    for file in [
        "Be brief.",
        "---\n---\nBe brief.",
        "---\n# nothing yet\n---\nBe brief.\n",
        "---\nwhen:\nchecks:\n---\nBe brief.",
    ] {
        assert_eq!(
            parse(file).unwrap(),
            Rule { id: "id".into(), text: "Be brief.".into(), ..Rule::default() }
        );
    }
}

#[test]
fn a_broken_file_is_told_with_its_line() {
    for (file, start, cause) in [
        (CLEAN.replace("unless", "unles"), "line 4:", "`unless`"),
        (CLEAN.replace("project webshop", "webshop"), "line 3:", "project NAME"),
        (CLEAN.replace("forbid", "forbit"), "line 7:", "`forbid`"),
        (CLEAN.replace("Use just, never make.", ""), "line 9:", "no text"),
        (CLEAN.replace("---\nUse", "Use"), "line 1:", "never closed"),
    ] {
        let problem = parse(&file).unwrap_err();
        assert!(problem.starts_with(start) && problem.contains(cause), "{problem}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    /// An owner's or a model's words stay text, however much they look like YAML.
    #[test]
    fn a_rule_survives_its_file(words in prop::array::uniform4("(---|\n|  |: |：|#|- |when|checks|'|\"|汉|a|\\||\t){0,12}")) {
        let [text, said, ask, reply] = words;
        let rule = Rule {
            id: "id".into(),
            text: format!("{text}.").trim().into(),
            said: Some(format!("x{said}x")),
            example: Some(Example { ask, reply, rejected: None }),
            ..parse(CLEAN).unwrap()
        };
        prop_assert_eq!(parse(&rule.to_file().unwrap()), Ok(rule));
    }

    #[test]
    fn no_file_panics(file in "(---\n|when|checks|:|：|\n|- | |\\[|汉|forbid){0,16}") {
        if let Ok(rule) = parse(&file) {
            prop_assert!(!rule.text.is_empty());
        }
    }
}

#[test]
fn a_colon_within_a_listed_term_is_no_key() {
    let rule =
        parse("---\nchecks:\n- starts_with:\n  - 结论：\n- forbid:\n  - http://old\n---\nDo so.").unwrap();
    let checks: Vec<String> = rule.checks.iter().map(ToString::to_string).collect();
    assert_eq!(checks, ["start with \"结论：\"", "do not use \"http://old\""]);
    assert_eq!(parse(&rule.to_file().unwrap()), Ok(rule));
}
