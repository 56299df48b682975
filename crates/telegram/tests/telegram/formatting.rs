//! Rendering Markdown, and splitting it into messages.

use ingrain_telegram::{Part, Style, Styled, render};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use serde_json::json;

use crate::fake::check_text;

fn covered(part: &Part) -> Vec<(Style, String)> {
    let units: Vec<u16> = part.text.encode_utf16().collect();
    let text = |offset, length| String::from_utf16(&units[offset..offset + length]).unwrap();
    part.entities.iter().map(|entity| (entity.style.clone(), text(entity.offset, entity.length))).collect()
}

#[test]
fn blocks_that_telegram_lacks_become_lines() {
    for (markdown, text) in [
        ("# Plan\nFirst\nsecond\n\n---\nEnd", "Plan\n\nFirst\nsecond\n\n———\n\nEnd"),
        ("To do:\n\n3. one\n   - inner\n4. **two**\n\nDone", "To do:\n\n3. one\n   • inner\n4. two\n\nDone"),
        ("Sums\n\n| a | b |\n|---|---|\n| 1 | 2 |\n\nEnd", "Sums\n\na | b\n1 | 2\n\nEnd"),
        ("<b>x</b> &lt; y\r\n\r\n<script>\r\n", "<b>x</b> < y\n\n<script>"),
        ("[only]: https://example.org", "[only]: https://example.org"),
        ("**注意：**请看", "注意：请看"),
    ] {
        assert_eq!(render(markdown).text, text);
    }
}

#[test]
fn styles_cover_their_words_and_only_web_addresses_are_links() {
    let part =
        render("😀 *a* ~~b~~ `c` [d](https://example.org) [e](tg://user?id=1) ![f](javascript:x)\n> > g")
            .split();
    let link = Style::TextLink { url: "https://example.org/".into() };
    let expected = [
        (Style::Italic, "a"),
        (Style::Strikethrough, "b"),
        (Style::Code, "c"),
        (link, "d"),
        (Style::Blockquote, "g"),
    ];
    assert_eq!(covered(&part[0]), expected.map(|(style, text)| (style, text.to_owned())));
}

#[test]
fn a_cut_falls_between_visible_characters_where_there_are_any() {
    let family = "👨‍👩‍👧";
    assert!(Styled::plain(&format!("x{}", family.repeat(1000))).split()[1].text.starts_with(family));
    assert_eq!(Styled::plain(&format!("e{}", "\u{301}".repeat(5000))).split().len(), 2);
    assert_eq!(Styled::plain(&"字".repeat(4096)).split().len(), 1);
}

#[test]
fn deep_nesting_overflows_nothing() {
    for opening in ["> ", "- ", "*a ", "["] {
        assert!(render(&format!("{}end", opening.repeat(20_000))).text.ends_with("end"));
    }
}

fn markdown() -> impl Strategy<Value = String> {
    const PIECES: &[&str] = &[
        "**",
        "*",
        "_",
        "~~",
        "`",
        "\n```\n",
        "\n",
        "\n\n",
        "\r\n",
        " ",
        "> ",
        "- ",
        "1. ",
        "# ",
        "|",
        "|-|\n",
        "[",
        "![",
        "](https://example.org)",
        "<b>",
        "<",
        "&amp;",
        "\\",
        "word ",
        "字",
        "😀",
        "👨‍👩‍👧",
        "e\u{301}",
        "\0",
    ];
    let run = (prop::sample::select(PIECES), prop_oneof![12 => Just(1usize), 1 => 1..1500usize]);
    prop::collection::vec(run, 0..60)
        .prop_map(|runs| runs.iter().map(|(piece, times)| piece.repeat(*times)).collect())
}

fn visible(text: &str) -> String {
    text.split_whitespace().collect()
}

proptest! {
    #![proptest_config(Config { cases: 200, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() })]

    #[test]
    fn every_part_is_one_that_telegram_accepts_and_nothing_is_lost(markdown in markdown()) {
        for styled in [render(&markdown), Styled::plain(&markdown)] {
            let parts = styled.split();
            for part in &parts {
                prop_assert_eq!(check_text(&json!({"text": part.text, "entities": part.entities})), Ok(()));
            }
            prop_assert_eq!(parts.iter().map(|part| visible(&part.text)).collect::<String>(), visible(&styled.text));
            prop_assert_eq!(parts.is_empty(), markdown.trim().is_empty());
        }
    }

    #[test]
    fn code_stays_code_to_the_letter_across_parts(code in "[a-z<>&*_😀字 \n]{1,9000}") {
        let parts = render(&format!("Run:\n```\nx{code}x\n```")).split();
        let in_code: String = parts.iter().flat_map(covered).map(|(_, text)| text).collect();
        prop_assert_eq!(in_code, format!("x{code}x"));
    }
}
