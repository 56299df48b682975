use ingrain_attach::{Made, Setting, Settings};
use ingrain_text::Language;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

fn our_hook() -> Value {
    json!({"hooks": [{"type": "command", "command": "ingrain hook", "timeout": 30}]})
}

fn attached(text: &str) -> (Settings, Vec<Made>) {
    let mut settings = Settings::parse(text.into(), Language::En).unwrap();
    let needs = [
        Setting::listed(&["hooks", "Stop"], our_hook()),
        Setting::listed(&["hooks", "PreToolUse"], our_hook()),
        Setting::assigned(&["plugins", "ingrain"], json!({"enabled": true})),
    ];
    let made = needs.into_iter().filter_map(|setting| settings.add(setting).unwrap()).collect();
    (settings, made)
}

fn detached(text: &str, made: &[Made]) -> String {
    let mut settings = Settings::parse(text.into(), Language::En).unwrap();
    settings.take_back(made).unwrap();
    settings.text().to_owned()
}

#[track_caller]
fn check_round_trip(text: &str) {
    let (settings, made) = attached(text);
    let value = settings.value();
    assert_eq!(value["hooks"]["Stop"].as_array().unwrap().last(), Some(&our_hook()), "{}", settings.text());
    assert_eq!(value["plugins"]["ingrain"]["enabled"], true);
    assert_eq!(attached(settings.text()), (settings.clone(), Vec::new()));
    assert_eq!(detached(settings.text(), &made), text);
}

#[test]
fn files_as_people_save_them_come_back_byte_for_byte() {
    for text in [
        "{}",
        "\u{feff}{\r\n\t\"model\": \"opus\"\r\n}\r\n",
        "{\r  // old Mac\r  a: 1\r}",
        r#"{"hooks":{"Stop":[{"hooks":[]}],"PreToolUse":[]},"名字":"小Z } ] \" //"}"#,
        "// 设置\n{\n  a: 'it\\'s', // why\n  hooks: { /* none yet */ },\n  b: 0x1F, /* } */\n}\n// end",
        "{\n  \"a\": 1 // no comma\n}",
        "{\n  plugins: { ingrain: {enabled: false /* off */} }\n}",
        r#"{"hooks": {"Stop": 1}, "hooks": {}}"#,
    ] {
        check_round_trip(text);
    }
}

#[test]
fn strict_json_stays_strict_in_its_own_indent_and_line_ends() {
    let (settings, _) = attached("{\r\n    \"model\": \"opus\"\r\n}\r\n");
    serde_json::from_str::<Value>(settings.text()).unwrap();
    assert!(
        settings.text().contains("\"opus\",\r\n    \"hooks\": {\r\n        \"Stop\": [\r\n"),
        "{}",
        settings.text()
    );
    assert!(!settings.text().replace("\r\n", "").contains('\n'));
}

#[test]
fn what_the_user_changed_in_between_survives_detaching() {
    let (settings, made) = attached("");
    let mut edited = settings.value();
    edited["hooks"]["Stop"][0]["hooks"][0]["timeout"] = json!(5);
    edited["hooks"]["Stop"].as_array_mut().unwrap().push(json!({"hooks": [{"command": "say done"}]}));
    edited["plugins"] = json!({});
    edited["theme"] = json!("dark");
    let left: Value = serde_json::from_str(&detached(&format!("{edited:#}"), &made)).unwrap();
    assert_eq!(left, json!({"hooks": {"Stop": [{"hooks": [{"command": "say done"}]}]}, "theme": "dark"}));
}

#[test]
fn a_comment_before_our_item_does_not_swallow_the_bracket() {
    let (_, made) = attached("{plugins: {}}");
    let left = detached("{plugins: { // mine\n ingrain: {enabled: true}}}", &made);
    assert_eq!(left, "{plugins: { // mine\n }}");
}

#[test]
fn a_bad_file_is_refused_with_its_line() {
    let refusal = |text: &str| Settings::parse(text.into(), Language::En).unwrap_err().to_string();
    assert!(refusal("{\n  \"a\": 1\n  \"b\": 2\n}").starts_with("line 3: this is not valid JSON"));
    assert!(refusal("{\n  \"a\"：1\n}").starts_with("line 2: "));
    assert!(refusal("\n[]").starts_with("line 2: the settings must be an object"));
    assert!(refusal(&"[".repeat(100_000)).contains("64 levels"));
    assert!(Settings::parse(vec![0xFF, 0xFE, b'{', 0], Language::En).unwrap_err().message.contains("UTF-8"));

    let mut settings = Settings::parse("{\n\"hooks\": {\n\"Stop\": {}}}".into(), Language::En).unwrap();
    let problem = settings.add(Setting::listed(&["hooks", "Stop"], our_hook())).unwrap_err();
    assert_eq!(problem.to_string(), "line 3: `hooks.Stop` must be a list, in [ ]");
}

fn object() -> impl Strategy<Value = String> {
    let gap = || prop::sample::select(vec!["", " ", "\n  ", "\r\n\t", " // } 注\n", "/* ] */ "]);
    let entry = prop::sample::select(vec![
        "a: 1",
        "'b': \"}\\\\\"",
        "\"c\": [1, {d: null},]",
        "hooks: {Stop: [{hooks: []}]}",
        "\"hooks\": {\n Other: [], // x\n}",
        "plugins: {}",
    ]);
    (prop::collection::vec((gap(), entry, gap()), 1..5), any::<bool>(), gap()).prop_map(
        |(entries, comma, end)| {
            let entries: Vec<String> =
                entries.into_iter().map(|(a, entry, b)| format!("{a}{entry}{b}")).collect();
            format!("{{{}{}{end}}}", entries.join(","), if comma { "," } else { "" })
        },
    )
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(8), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_layout_comes_back_byte_for_byte(text in object()) {
        check_round_trip(&text);
    }

    #[test]
    fn any_text_is_taken_or_refused_with_a_line(text in r#"[{}\[\],:'"/*\\\na1注 ]{0,24}"#) {
        if let Err(problem) = Settings::parse(text.into(), Language::En) {
            prop_assert!(problem.line.is_some());
        }
    }
}
