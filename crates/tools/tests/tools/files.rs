use std::fs;
use std::os::unix::fs::PermissionsExt;

use ingrain_text::Origin;
use serde_json::json;

use crate::fixture::{Site, WORKSPACE, done, refused};

#[tokio::test]
async fn what_is_written_is_listed_found_and_read_as_outside_text() {
    let site = Site::new();
    done(
        site.run(
            "write_file",
            json!({"path": "笔记/plan.md", "content": "one\nBudget: print(预算)\nthree\n"}),
        )
        .await,
    );
    site.put_work("node_modules/x.js", "budget");
    assert_eq!(done(site.run("list_files", json!({"path": "笔记"})).await), "plan.md (32 bytes)");
    for pattern in ["budget", "print(", "预.+"] {
        assert_eq!(
            done(site.run("search_files", json!({"pattern": pattern})).await),
            "笔记/plan.md:2: Budget: print(预算)"
        );
    }
    let read = site.run("read_file", json!({"path": "笔记/plan.md", "offset": "2", "limit": 1})).await;
    assert_eq!(
        (read.origin, read.text.as_str()),
        (Origin::Outside, "Budget: print(预算)\n[Lines 2-2 of 3. Go on with offset 3.]")
    );
}

#[tokio::test]
async fn an_edit_keeps_the_mark_the_line_ends_and_the_mode() {
    let site = Site::new();
    site.put_work("run.bat", "\u{feff}a\r\nb\r\nc\r\nunix\nend");
    let path = site.path(WORKSPACE).join("run.bat");
    fs::set_permissions(&path, fs::Permissions::from_mode(0o750)).unwrap();
    done(site.run("edit_file", json!({"path": "run.bat", "old": "b\nc", "new": "B\nC\nD"})).await);
    assert_eq!(site.work("run.bat"), "\u{feff}a\r\nB\r\nC\r\nD\r\nunix\nend");
    assert_eq!(fs::metadata(&path).unwrap().permissions().mode() & 0o777, 0o750);
    assert_eq!(fs::read_dir(site.path(WORKSPACE)).unwrap().count(), 1);
}

#[tokio::test]
async fn an_edit_that_is_not_certain_changes_nothing() {
    let site = Site::new();
    site.put_work("a", "xxx");
    for (old, cause) in [("xx", "more than once"), ("y", "not in the file"), ("", "empty")] {
        refused(site.run("edit_file", json!({"path": "a", "old": old, "new": "z"})).await, cause);
    }
    assert_eq!(site.work("a"), "xxx");
}

#[tokio::test]
async fn a_redacted_key_is_not_written_back_over_the_real_one() {
    let site = Site::new();
    for file in ["password=hunter42\n", "# Logs say [REDACTED]\npassword=hunter42\n"] {
        site.put_work(".env", file);
        let seen = done(site.run("read_file", json!({"path": ".env"})).await);
        refused(
            site.run("write_file", json!({"path": ".env", "content": seen + "\nDEBUG=1"})).await,
            "edit_file",
        );
        assert_eq!(site.work(".env"), file);
    }
}

#[tokio::test]
async fn a_garbled_file_is_called_so_and_is_not_written_back() {
    let site = Site::new();
    let gbk = encoding_rs::GBK.encode("预算,100").0;
    site.put_work("a.csv", &gbk);
    let seen = done(site.run("read_file", json!({"path": "a.csv"})).await);
    assert!(seen.contains("not all UTF-8"), "{seen}");
    refused(site.run("write_file", json!({"path": "a.csv", "content": seen})).await, "iconv");
    assert_eq!(fs::read(site.path(WORKSPACE).join("a.csv")).unwrap(), *gbk);
}

#[tokio::test]
async fn no_excerpt_shows_a_private_key() {
    let site = Site::new();
    let edge = |word| format!("-----{word} PRIVATE KEY-----");
    site.put_work("key", format!("{}\nbWFkZSt1cA\nbWFkZQ==\n{}\nafter\n", edge("BEGIN"), edge("END")));
    for (tool, arguments) in [
        ("read_file", json!({"path": "key"})),
        ("read_file", json!({"path": "key", "offset": 2})),
        ("search_files", json!({"pattern": "."})),
    ] {
        let seen = done(site.run(tool, arguments).await);
        assert!(!seen.contains("bWFk") && seen.ends_with("after"), "{seen}");
    }
}

#[tokio::test]
async fn fifos_binaries_and_huge_files_neither_hang_nor_flood() {
    let site = Site::new();
    done(site.shell("mkfifo pipe").await);
    fs::File::create(site.path(WORKSPACE).join("sparse")).unwrap().set_len(1 << 36).unwrap();
    refused(site.run("read_file", json!({"path": "pipe"})).await, "not a regular file");
    refused(site.run("write_file", json!({"path": "pipe", "content": ""})).await, "not a regular file");
    refused(site.run("read_file", json!({"path": "sparse"})).await, "binary");
    refused(site.run("edit_file", json!({"path": "sparse", "old": "a", "new": "b"})).await, "16 MiB");
    assert_eq!(done(site.run("search_files", json!({"pattern": "."})).await), "[No line matches.]");
}
