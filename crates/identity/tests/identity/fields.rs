use ingrain_identity::{Field, Soul, starter_soul};
use ingrain_text::{Language, estimate_tokens};

use crate::soul;

#[test]
fn every_shape_gives_the_same_name_and_model() {
    for text in [
        "name: Luna\nmodel: sonnet",
        "---\nname: Luna\nmodel: \"sonnet\" # for now\n---\nHello.",
        "---\nname: Luna\n模型：sonnet\n---",
        "---\nidentity:\n  name: Luna\nbindings:\n  model: sonnet\n---",
        "## Core Identity\n- Name: Luna\n## Technical Bindings\n- Model: sonnet (default)",
        "**Name:** Luna\n**MODEL**: `sonnet`",
        "* __Name:__ **Luna**\n1. 🤖 **Model:** sonnet — fast enough",
        "- **名字：** Luna\n- 模型：sonnet（默认）",
        "名字 (Name)：Luna\n启动钩子：session_status(model=sonnet)",
        "NAME : Luna\nstartup_hook: session_status(model=\"sonnet\")",
        "Name: Luna\n- Startup Hook:\n  - `/model sonnet`",
        "## Name\nLuna\n\n## Startup Hook\n```\nsession_status(model='sonnet')\n```",
        "| Field | Value |\n|---|---|\n| Name | Luna |\n| Model | sonnet |",
        "    name: Luna\n\n    model: sonnet",
        "## My Human\n- Name: Bob\n## Anything\n- Name: Luna\n- Model: sonnet\n- Startup Hook: session_status(model=Sonnet)",
    ] {
        let soul = soul(text);
        assert_eq!(soul.name.as_deref(), Some("Luna"), "{text}");
        assert_eq!(soul.model.unwrap().value, "sonnet", "{text}");
        assert!(!soul.prompt.to_lowercase().contains("sonnet"), "{text}");
    }
}

#[test]
fn code_quotes_comments_prose_and_placeholders_are_not_fields() {
    for text in [
        "```yaml\nmodel: opus\nname: X\n```",
        "````\n```\nmodel: opus\n```\n````",
        "For example:\n\n    model: opus",
        "> Model: opus",
        "# model: opus",
        "<!--\nmodel: opus\n-->",
        "My role model: Ada\nThe name: a secret",
        "- Model: the behaviour that you want to see\n- Name: the problem before fixing it.",
        "## Name\nNames matter a great deal to me.",
        "startup_hook: rm -rf build",
    ] {
        let soul = soul(text);
        assert_eq!((soul.name, soul.model, soul.prompt.as_str()), (None, None, text));
    }
    for text in [
        "Name: [Agent Name]\nModel: <model>",
        "---\nname: [Agent Name]\nmodel: {{model}}\n---",
        "- **Name:**\n  _(pick one)_",
    ] {
        assert_eq!((soul(text).name, soul(text).model), (None, None), "{text}");
    }
}

#[test]
fn a_model_keeps_its_line_and_its_colons() {
    let field = |value: &str, line| Some(Field { value: value.into(), line });
    assert_eq!(soul("\n---\nname: a\nmodel: ollama/qwen3:8b\n---").model, field("ollama/qwen3:8b", 4));
    assert_eq!(soul("---\nname: a\n---\n\nModel: Claude Sonnet 4").model, field("Claude Sonnet 4", 5));
}

#[test]
fn mistakes_name_their_line() {
    for (text, line, cause) in [
        ("Model: sonnet\n\nStartup Hook: session_status(model=opus)", 3, "`sonnet` on line 1"),
        ("Hi\nTimezone: Mars/Olympus", 2, "not a time zone"),
        ("Timezone: UTC+8\n时区：UTC+9", 2, "differs"),
        ("---\nname: a\nmodel:\n  primary: b\n---", 3, "takes text"),
        ("Allowed tools: whatever seems useful", 1, "not a tool's name"),
        ("Allowed tools: Read, Bash(git:*)", 1, "only some calls"),
    ] {
        let problem = Soul::parse(text).unwrap_err();
        assert!(problem.line == Some(line) && problem.message.contains(cause), "{problem}");
    }
    assert!(Soul::parse(&"x".repeat(300_000)).unwrap_err().message.contains("256 KiB"));
}

#[test]
fn an_offset_east_of_greenwich_is_not_read_as_posix_west() {
    for (zone, minutes) in [
        ("UTC+8", 480),
        ("gmt +08:00", 480),
        ("ＵＴＣ＋８", 480),
        ("Asia/Shanghai (UTC+8)", 480),
        ("China Standard Time (UTC+8)", 480),
        ("北京时间", 480),
        ("UTC-0330", -210),
        ("UTC", 0),
    ] {
        let zone_read = soul(&format!("Timezone: {zone}")).timezone.unwrap();
        assert_eq!(zone_read.to_offset(jiff::Timestamp::UNIX_EPOCH).seconds(), minutes * 60, "{zone}");
    }
}

#[test]
fn the_prompt_loses_only_the_bindings() {
    let soul = soul(
        "---\npurpose: |\n  Keep the books\n  in order\nmodel: a/b\n---\n# Luna\n\n## Technical Bindings\n- Timezone: UTC+8\n\n\
         ## Core Values\n- Candour\n- Care, always\n",
    );
    assert_eq!(
        soul.prompt,
        "purpose: |\n  Keep the books\n  in order\n# Luna\n\n## Core Values\n- Candour\n- Care, always"
    );
    assert_eq!(soul.purpose.as_deref(), Some("Keep the books in order"));
    assert_eq!(soul.values, ["Candour", "Care, always"]);
}

#[test]
fn the_starter_is_short_and_reads_back() {
    for language in [Language::En, Language::Zh] {
        let text = starter_soul("小Z", language, Some("work/some-model"));
        assert!(estimate_tokens(&text) < 60, "{text}");
        let read = soul(&text);
        assert_eq!((read.name.unwrap(), read.model.unwrap().value), ("小Z".into(), "work/some-model".into()));
        assert_eq!(soul(&starter_soul("a\nmodel: b", language, None)).model, None);
    }
}

#[test]
fn a_footer_is_no_constraint_and_a_half_filled_template_no_purpose() {
    let soul = soul("Mission: help [Human Name]\n\nBoundaries\n----------\n- Be kind\n\n---\nVersion: 1");
    let constraints: Vec<String> = soul.constraints.into_iter().map(|constraint| constraint.text).collect();
    assert_eq!((soul.purpose, constraints), (None, vec!["Be kind".to_owned()]));
}
