//! Verdicts only: no command here is run.

use ingrain_text::{Language, Origin};
use ingrain_tools::{Scene, Verdict, sandbox_status};
use serde_json::json;

use crate::fixture::{Site, call, refused};

fn question(site: &Site, command: &str) -> String {
    match site.verdict("shell", json!({"command": command})) {
        Verdict::Ask { question, .. } => question,
        Verdict::Allow => String::new(),
        Verdict::Deny(reason) => panic!("{command}: {reason}"),
    }
}

#[test]
fn destruction_is_seen_through_pipes_wrappers_and_nested_shells() {
    let site = Site::new();
    for command in [
        "rm -rf build",
        "/bin/rm build -R",
        "rm *.log",
        "cd a && \\rm --recursive b",
        "ls | xargs -n 1 rm",
        "sudo -u me env A=1 nice -n 5 timeout 9 rm -r a",
        "bash -lc 'echo a; sh -c \"git reset --hard\"'",
        "echo \"$(rm -r a)\"",
        "echo `git clean -fdx`",
        "for f in a b; do rm \"$f\"; done",
        "git -C app push --force-with-lease",
        "git push origin +main",
        "git checkout -- .",
        "find . -name '*.o' -delete",
        "find . -exec rm {} \\;",
        "2>/dev/null dd if=a of=b",
        "mkfs.ext4 disk.img",
        "echo 'drop   table users' | sqlite3 shop.db",
        "sqlite3 shop.db <<EOF\nDELETE FROM users;\nEOF",
        "cat <<EOF > a\nit's\nEOF\nrm -r b",
        "cat <<- EOF > a\n\ttext\n\tEOF\nrm -r b",
        "python3 -c 'import shutil; shutil.rmtree(\"a\")'",
    ] {
        assert!(question(&site, command).contains("cannot be undone"), "{command}");
    }
    for command in ["cat setup | sh", "$TOOL a", "eval \"$(cat a)\"", &"$(".repeat(20_000)] {
        assert!(question(&site, command).contains("beforehand"), "{command}");
    }
}

#[test]
fn ordinary_work_never_asks() {
    let site = Site::new();
    for command in [
        "ls -R | grep -rn 'rm -rf' . > found.txt 2>&1",
        "rm -f notes.txt",
        "git commit -am 'Drop table borders; git reset --hard' && git push -u origin main",
        "git checkout -b fix && git reset HEAD a && git clean -n",
        "grep -i 'DROP TABLE' schema.sql # rm -rf",
        "sqlite3 shop.db 'delete from cart where id = 3'",
        "cat > clean.sh <<'EOF'\nrm -rf build\nEOF",
        "n=$(($n + 1)); bash build.sh; command -v dd",
        "find . -name '*.rs' -exec wc -l {} +",
    ] {
        assert_eq!(question(&site, command).is_empty(), sandbox_status().is_full(), "{command}");
    }
}

#[test]
fn a_shell_with_the_network_asks_in_the_owners_language_for_that_command_alone() {
    let mut site = Site::new();
    site.access.network = true;
    let scene = Scene { language: Language::Zh, ..Scene::default() };
    let Verdict::Ask { question, grant } =
        site.toolbox().inspect(&call("shell", json!({"command": "ls\r"})), &scene)
    else {
        panic!("it did not ask");
    };
    assert!(question.contains("访问网络") && question.ends_with("ls\\r"), "{question}");
    assert_eq!(grant, "shell ls\r");
}

#[test]
fn the_confirmations_of_a_soul_ask() {
    let mut site = Site::new();
    site.soul = "- Confirm before deleting\n- External actions need confirmation\n- Confirm: write_file";
    assert!(question(&site, "rm one.txt").contains("deletions"));
    assert!(!question(&site, "ls").contains("SOUL.md"));
    assert!(matches!(site.verdict("web_fetch", json!({"url": "https://a.example"})), Verdict::Ask { .. }));
    assert!(matches!(site.verdict("write_file", json!({"path": "a", "content": ""})), Verdict::Ask { .. }));
    assert_eq!(site.verdict("read_file", json!({"path": "a"})), Verdict::Allow);
}

#[test]
fn only_a_composed_url_after_outside_text_asks() {
    let toolbox = Site::new().toolbox();
    let steered = Scene {
        outside_text: true,
        request: "看看 https://b.example/x。".into(),
        known_urls: ["https://A.example/page#top".into()].into(),
        ..Scene::default()
    };
    let verdict = |url: &str, scene: &Scene| toolbox.inspect(&call("web_fetch", json!({"url": url})), scene);
    assert_eq!(verdict("https://a.example/page?q=diary", &Scene::default()), Verdict::Allow);
    assert_eq!(verdict("https://a.example/page", &steered), Verdict::Allow);
    assert_eq!(verdict("https://b.example/x", &steered), Verdict::Allow);
    let composed = verdict("a.example/page?q=diary", &steered);
    assert!(
        matches!(&composed, Verdict::Ask { grant, .. } if grant == "web_fetch https://a.example"),
        "{composed:?}"
    );
}

#[tokio::test]
async fn a_guest_gets_no_tool_even_if_nobody_inspects() {
    let guest = Scene { speaker: Origin::Guest, ..Scene::default() };
    refused(Site::new().toolbox().run(&call("list_files", json!({})), &guest, 100).await, "Only the owner");
}
