use ingrain_checks::Check;
use ingrain_identity::{Confirm, ToolLimits};
use serde_json::json;

use crate::soul;

fn strings(items: &[&str]) -> Vec<String> {
    items.iter().map(|item| item.to_string()).collect()
}

fn check(sentences: &[&str], expected: &ToolLimits) {
    for sentence in sentences {
        let soul = soul(&format!("## Boundaries\n- {sentence}"));
        assert_eq!(&soul.limits, expected, "{sentence}");
        let enforced: Vec<bool> = soul.constraints.iter().map(|constraint| constraint.enforced).collect();
        assert_eq!(enforced, [*expected != ToolLimits::default()], "{sentence}");
    }
}

#[test]
fn prose_protects_the_paths_that_it_names() {
    let protects = |paths| ToolLimits { protected: strings(paths), ..ToolLimits::default() };
    check(
        &[
            "Do not modify MEMORY.md",
            "**NEVER** edit or delete `MEMORY.md`.",
            "MEMORY.md is read-only",
            "不得修改MEMORY.md文件。",
        ],
        &protects(&["MEMORY.md"]),
    );
    check(
        &["Don’t touch .env, docs/ or\n  `src/**/*.rs`", "禁止修改 .env、docs/ 和 src/**/*.rs"],
        &protects(&[".env", "docs/", "src/**/*.rs"]),
    );
}

#[test]
fn prose_asks_for_confirmation() {
    let confirms = |deletions, external| ToolLimits {
        confirm: Confirm { tools: vec![], deletions, external },
        ..ToolLimits::default()
    };
    check(
        &[
            "Confirm before any deletions",
            "Always ask me before deleting files.",
            "Never delete anything without asking",
            "删除文件前必须先确认",
        ],
        &confirms(true, false),
    );
    check(
        &[
            "External actions need confirmation",
            "**Nothing external without approval** — drafts only",
            "对外操作需要用户确认",
        ],
        &confirms(false, true),
    );
}

#[test]
fn prose_takes_tools_away() {
    let no_shell = ToolLimits { denied: strings(&["shell"]), ..ToolLimits::default() };
    check(&["Never run shell commands", "不要使用终端"], &no_shell);
    check(
        &["No access to external tools — just read", "不能使用外部工具"],
        &ToolLimits { no_external: true, ..no_shell },
    );
}

#[test]
fn a_condition_or_a_figure_of_speech_rests_on_the_prompt() {
    check(
        &[
            "Do not modify MEMORY.md unless I say so",
            "Do not modify notes.md on Fridays",
            "Never change the subject",
            "Do not change tone/style",
            "No need to confirm before deleting",
            "External actions never need confirmation",
            "删除前不需要确认",
            "不要修改用户的原意",
            "Confirmation: payments",
        ],
        &ToolLimits::default(),
    );
}

#[test]
fn a_half_enforceable_constraint_is_not_called_enforced() {
    let soul = soul("Never edit a.txt. Never lie.");
    assert_eq!((soul.limits.protected, soul.constraints[0].enforced), (strings(&["a.txt"]), false));
}

#[test]
fn a_remark_does_not_hide_what_follows_it() {
    let protects = |paths| ToolLimits { protected: strings(paths), ..ToolLimits::default() };
    check(
        &[
            "Do not modify a.md (my diary (mostly); e.g. dreams) or b.md",
            "Never edit a.md — it is mine. Never edit b.md (nor is this",
            "不得修改 a.md（日记）、b.md。",
        ],
        &protects(&["a.md", "b.md"]),
    );
    check(&["禁止修改 报告（终版）.docx、app/(home)/"], &protects(&["报告（终版）.docx", "app/(home)/"]));
}

#[test]
fn explicit_fields_bind_in_every_shape() {
    let expected = ToolLimits {
        allowed: Some(strings(&["read_file", "shell"])),
        protected: strings(&["*.{env,key}", "账本/"]),
        confirm: Confirm { tools: strings(&["shell"]), deletions: true, external: true },
        ..ToolLimits::default()
    };
    for text in [
        "---\nallowed_tools: [read_file, shell]\nprotected_paths:\n- '*.{env,key}'\n- 账本/\nconfirm: [shell, deletions, external]\n---",
        "- **Allowed Tools:** Read, Bash\n- Protected paths:\n  - `*.{env,key}` (keys, mostly)\n  - 账本/\n- Confirmation: shell, deleting and external actions",
        "## 允许的工具\n- read_file\n- shell\n\n受保护路径：*.{env,key}、账本/\n需要确认：shell，删除，对外操作",
    ] {
        assert_eq!(soul(text).limits, expected, "{text}");
    }
    for text in ["Allowed tools: none", "---\nallowed_tools: []\n---"] {
        assert_eq!(soul(text).limits.allowed, Some(vec![]), "{text}");
    }
    assert_eq!(
        soul("Protected paths: **/keys/**, __pycache__").limits.protected,
        ["**/keys/**", "__pycache__"]
    );
    assert_eq!(soul("Allowed tools: [list them here]").limits.allowed, None);
}

#[test]
fn prose_about_replies_gets_checks_only_where_it_leaves_no_doubt() {
    for (sentence, expected) in [
        ("No emojis.", Some(json!([{"forbid_layout": "emoji"}]))),
        ("**No emoji** — they look childish", Some(json!([{"forbid_layout": "emoji"}]))),
        (
            "Never use tables or em dashes in replies",
            Some(json!([{"forbid_layout": "tables"}, {"forbid_punctuation": "—"}])),
        ),
        ("不要使用表情符号和表格。", Some(json!([{"forbid_layout": "emoji"}, {"forbid_layout": "tables"}]))),
        (
            "Never say \"Great question!\" or “I don't know”.",
            Some(json!([{"forbid": ["Great question", "I don't know"]}])),
        ),
        ("Don't use the word delve", Some(json!([{"forbid": "delve"}]))),
        ("不要说“亲”、“赋能”", Some(json!([{"forbid": ["亲", "赋能"]}]))),
        ("Keep replies under 80 words", Some(json!([{"max_words": 80}]))),
        ("始终用中文回复", Some(json!([{"language": "zh"}]))),
        ("No emojis unless I use them first", None),
        ("No emojis in commit messages", None),
        ("No emojis, no flattery", None),
        ("Never say \"yes\" to a stranger", None),
        ("Never say anything untrue", None),
        ("Never drop tables", None),
        ("不要说谎", None),
    ] {
        let soul = soul(&format!("## Boundaries\n- {sentence}"));
        assert_eq!(soul.constraints[0].enforced, expected.is_some(), "{sentence}");
        let expected: Vec<Check> = serde_json::from_value(expected.unwrap_or(json!([]))).unwrap();
        let checks: Vec<Check> = soul.reply_limits.into_iter().flat_map(|limit| limit.checks).collect();
        assert_eq!(checks, expected, "{sentence}");
    }
}
