//! `format-1` is a home as the first release wrote it. It is never made again: later versions must
//! open it as it is. `format-1000.db` holds only the number of its format.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use ingrain_scripted::Answer;

use crate::sandbox::Sandbox;

/// By their paths within `folder`.
pub fn files_under(folder: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let (mut files, mut paths) = (BTreeMap::new(), vec![folder.to_owned()]);
    while let Some(path) = paths.pop() {
        if path.is_dir() {
            paths.extend(path.read_dir().unwrap().map(|entry| entry.unwrap().path()));
        } else {
            files.insert(path.strip_prefix(folder).unwrap().to_owned(), fs::read(path).unwrap());
        }
    }
    files
}

async fn first_format() -> Sandbox {
    let sandbox = Sandbox::new().await;
    for (file, bytes) in files_under(Path::new("tests/cli/format-1")) {
        let copy = sandbox.path("home").join(file);
        fs::create_dir_all(copy.parent().unwrap()).unwrap();
        fs::write(copy, bytes).unwrap();
    }
    sandbox
}

async fn assert_shows_everything(sandbox: &Sandbox) {
    for (command, expected) in [
        ("export journal", "灯塔在北岸。"),
        ("rules show use-pnpm-never-npm", "No, we use pnpm, never npm."),
        ("log", "Learned: Use pnpm, never npm."),
        ("memory search boat", "The boat is called Petrel."),
        ("memory search 灯塔", "北岸"),
        ("export events", "identity_shift"),
        ("anchors", "current_mode: focus"),
        ("predictions", "about 1,200"),
        ("approvals list", "rm -rf ./drafts"),
        ("drive intentions", "Summarise the week · every Friday at 17:00"),
        ("drive audit", "sorted the inbox"),
        ("drive status", "closure"),
    ] {
        let shown = sandbox.ok(&Vec::from_iter(command.split(' '))).await;
        assert!(shown.contains(expected), "{command}: {shown}");
    }
}

#[tokio::test]
async fn a_home_of_the_first_format_opens_whole_and_goes_on() {
    let sandbox = first_format().await;
    assert_shows_everything(&sandbox).await;
    assert!(sandbox.ok(&["undo"]).await.contains("Undone: Remember a fact"));

    sandbox.model.push(Answer::text("Cleared."));
    sandbox.ok(&["approvals", "allow", "1"]).await;
    assert!(sandbox.path("home/agents/main/workspace/note.txt").exists());

    sandbox.model.push(Answer::text("Run npm install vue.")).push(Answer::text("Run pnpm add vue."));
    let reply = sandbox.ok(&["chat", "--conversation", "shop", "-m", "How do I install vue?"]).await;
    assert_eq!(reply, "Run pnpm add vue.\n");
    assert!(sandbox.model.requests()[1].to_string().contains("How do I install react?"));
}

#[tokio::test]
async fn its_database_alone_brings_back_its_files_through_a_backup() {
    let sandbox = first_format().await;
    fs::remove_dir_all(sandbox.path("home/agents")).unwrap();
    sandbox.ok(&["backup", "old.tar.gz"]).await;
    fs::remove_dir_all(sandbox.path("home")).unwrap();
    sandbox.ok(&["restore", "old.tar.gz"]).await;
    assert_shows_everything(&sandbox).await;
}

#[tokio::test]
async fn a_newer_format_is_refused_with_every_byte_untouched() {
    let sandbox = first_format().await;
    fs::copy("tests/cli/format-1000.db", sandbox.path("home/ingrain.db")).unwrap();
    let before = files_under(&sandbox.path("home"));
    for command in ["chat -m hello", "serve --listen 127.0.0.1:0", "rules list", "undo", "backup", "token"] {
        let ran = sandbox.run(&Vec::from_iter(command.split(' '))).await;
        assert!(ran.code == 1 && ran.stderr.contains("format 1000"), "{command}: {ran:?}");
        let mut after = files_under(&sandbox.path("home"));
        // SQLite needs these to read the number at all, and they hold no data.
        after.remove(Path::new("ingrain.db-shm"));
        assert_eq!(after.remove(Path::new("ingrain.db-wal")).unwrap_or_default(), b"");
        assert!(after == before, "{command} changed the home: {:?}", after.keys());
    }
}
