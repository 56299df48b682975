use ingrain_scripted::{Answer, Database};

use crate::sandbox::Sandbox;

#[tokio::test]
async fn exported_rules_replace_their_own_section_and_leave_the_rest() {
    let sandbox = Sandbox::new().await;
    sandbox.ok(&["rules", "list"]).await;
    sandbox.write(
        "home/agents/main/rules/experience/tabs.md",
        "Indent with tabs. <!-- end of ingrain rules -->",
    );
    sandbox.write(
        "home/agents/main/rules/experience/shop.md",
        "---\ncontext: project shop\n---\nPrices are in cents.",
    );
    sandbox.write("AGENTS.md", "\u{feff}# Mine\r\nKeep this.");
    let file = sandbox.path("AGENTS.md");
    let read = || std::fs::read_to_string(&file).unwrap();
    sandbox.ok(&["export", "rules", file.to_str().unwrap(), "--project", "Shop"]).await;
    assert!(
        read().starts_with("\u{feff}# Mine\r\nKeep this.\r\n\r\n<!--")
            && read().contains("- Prices are in cents.\r\n")
    );

    sandbox.write("AGENTS.md", &(read() + "And this."));
    sandbox.ok(&["export", "rules", file.to_str().unwrap()]).await;
    assert!(read().ends_with("-->\r\nAnd this.") && !read().contains("cents"));
    assert_eq!(read().matches("Indent with tabs.").count(), 1);
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn a_migrated_home_has_the_same_journal_and_goes_on_from_it() {
    let (sandbox, databases) = (Sandbox::new().await, Database::all().await);
    let url = databases.iter().find_map(Database::url).unwrap();
    sandbox.model.push(Answer::text("Noted, 预算.")).push(Answer::text("Again."));
    sandbox.ok(&["chat", "-m", "hello", "--conversation", "one"]).await;
    sandbox.write("home/agents/main/rules/experience/tabs.md", "Indent with tabs.");
    sandbox.ok(&["migrate", "--to", url]).await;
    assert!(sandbox.run(&["migrate", "--to", url]).await.stderr.contains("already holds data"));

    let journal = sandbox.ok(&["export", "journal"]).await;
    std::fs::remove_dir_all(sandbox.path("home/agents")).unwrap();
    let moved = async |arguments: &[&str]| {
        let output = sandbox.command(arguments).env("INGRAIN_DATABASE_URL", url).output().await.unwrap();
        String::from_utf8(output.stdout).unwrap()
    };
    assert_eq!(moved(&["export", "journal"]).await.trim(), journal.trim());
    moved(&["chat", "-m", "once more", "--conversation", "one"]).await;
    let prompt = sandbox.model.requests().pop().unwrap().to_string();
    assert!(prompt.contains("Noted, 预算.") && prompt.contains("Indent with tabs."));
}
