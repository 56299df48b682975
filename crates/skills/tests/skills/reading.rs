use crate::fixture::Agent;

#[tokio::test]
async fn front_matter_is_read_as_its_author_meant_it() {
    let cases = [
        ("name: pdf\ndescription: Use when: a PDF is attached", "Use when: a PDF is attached"),
        ("description: Use when: one\n  or when: two\nname: pdf", "Use when: one or when: two"),
        ("description: \"PDF\" files, and forms", "\"PDF\" files, and forms"),
        ("description: [beta] Fill forms", "[beta] Fill forms"),
        ("description: `pdftk` recipes", "`pdftk` recipes"),
        ("description: |\n  Fill forms.\n  Merge: too.\nhint: [a] [b]", "Fill forms. Merge: too."),
        ("name：pdf\ndescription：处理 PDF: 合并、拆分", "处理 PDF: 合并、拆分"),
        ("Name: pdf\nDescription:Fill forms", "Fill forms"),
        ("# by: me\ndescription: 1.10", "1.10"),
        ("version: 1.0\nmetadata: {a: {bins: [x]}}\nallowed-tools:\n- Read\ndescription: Forms", "Forms"),
    ];
    let agent = Agent::new().await;
    for (front_matter, description) in cases {
        agent.write("skills/pdf/SKILL.md", format!("---\n{front_matter}\n---\nBody"));

        assert_eq!(agent.problems().await, [""; 0], "{front_matter}");
        let skill = agent.list().await.remove(0);
        assert_eq!((skill.name.as_str(), skill.description.as_str()), ("pdf", description));
    }
}

#[tokio::test]
async fn files_saved_on_windows_or_named_in_lower_case_are_skills() {
    let text = "\u{feff}\r\n--- \r\ndescription: 写周报\r\n---\r\n步骤";
    let agent = Agent::new().await;
    agent.write("skills/周报/SKILL.md", text);
    agent.write("skills/wide/skill.md", text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());

    assert_eq!(agent.names().await, ["wide", "周报"]);
    assert_eq!(agent.problems().await, [""; 0]);
}

#[tokio::test]
async fn an_unusable_skill_is_explained_and_costs_no_other() {
    let agent = Agent::new().await;
    agent.install("good", "Works");
    agent.write("skills/bare/SKILL.md", "# Only a body");
    agent.write("skills/broken/SKILL.md", "---\ndescription: a\ndescription: b\n---\n");
    agent.write("skills/huge/SKILL.md", format!("---\ndescription: a\n---\n{}", "x".repeat(300_000)));
    agent.write("skills/open/SKILL.md", "---\ndescription: a\n");
    agent.write("skills/empty/notes.txt", "");
    agent.write("skills/loose.md", "");
    agent.write("skills/README.md", "");

    let starts = [
        "skills/empty/: no SKILL.md",
        "skills/loose.md: a skill needs a folder",
        "skills/bare/SKILL.md: this skill is left out: it has no description",
        "skills/broken/SKILL.md, line 3: this skill is left out",
        "skills/huge/SKILL.md: this skill is left out: it is larger than 256 KiB",
        "skills/open/SKILL.md, line 1: this skill is left out: the front matter is never closed",
    ];
    let problems = agent.problems().await;
    assert_eq!(problems.len(), starts.len(), "{problems:#?}");
    for (problem, start) in problems.iter().zip(starts) {
        assert!(problem.starts_with(start), "{problem}");
    }
    assert_eq!(agent.names().await, ["good"]);
}

#[tokio::test]
async fn a_bad_name_or_a_long_description_warns_and_still_loads() {
    let agent = Agent::new().await;
    agent.write("skills/a/SKILL.md", "---\nname: My Skill\ndescription: a\n---\n");
    agent.write("skills/b/SKILL.md", "---\nname: 007\ndescription: b\n---\n");
    agent.install("long", &"字".repeat(1025));

    assert_eq!(agent.names().await, ["007", "My Skill", "long"]);
    assert_eq!(agent.list().await[2].description.chars().count(), 1024);
    assert_eq!(agent.problems().await.len(), 3);
}

#[tokio::test]
async fn a_copied_folder_does_not_take_the_name_of_its_original() {
    let agent = Agent::new().await;
    agent.install("pdf", "The original");
    agent.write("skills/copy/SKILL.md", "---\nname: pdf\ndescription: The copy\n---\n");

    assert_eq!(agent.names().await, ["copy", "pdf"]);
    assert!(agent.problems().await.concat().contains("another skill is called `pdf`"));
}

#[tokio::test]
async fn skills_may_be_grouped_but_a_template_within_one_is_no_skill() {
    let agent = Agent::new().await;
    agent.write("skills/office/pdf/SKILL.md", "---\ndescription: Forms\n---\n");
    agent.write("skills/office/pdf/template/SKILL.md", "---\ndescription: TODO\n---\n");

    assert_eq!(agent.names().await, ["pdf"]);
    assert!(agent.call(serde_json::json!({"name": "pdf"})).await.unwrap().text.contains("skills/office/pdf"));
    assert_eq!(agent.problems().await, [""; 0]);
}
