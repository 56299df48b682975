use ingrain_store::{Change, Edit, Files, StoreError};

use crate::fixture::{Fixture, change, learn, on_disk, operations, put};

#[tokio::test]
async fn the_log_tells_who_changed_what_and_why() {
    for fixture in Fixture::all().await {
        let files = fixture.agent().await;
        let first = learn(&files, "rules/a.md", "one\n").await;
        let edits = vec![Edit::write("rules/a.md", "two\n"), Edit::write("needs.toml", "x\n")];
        let second = files.apply(Change { turn: Some("turn_1".into()), ..change(edits) }).await.unwrap();
        assert!(learn(&files, "rules/a.md", "two\n").await.paths.is_empty());

        assert_eq!(files.log(Some("rules/a.md"), 10).await.unwrap(), [second.clone(), first]);
        assert_eq!(files.log(None, 1).await.unwrap(), [files.operation(second.id).await.unwrap()]);
        let diff = "--- /dev/null\n+++ b/needs.toml\n@@ -0,0 +1 @@\n+x\n\
                    --- a/rules/a.md\n+++ b/rules/a.md\n@@ -1 +1 @@\n-one\n+two\n";
        assert_eq!(files.diff(second.id).await.unwrap(), diff);
        let versions = files.versions("rules/a.md", 10).await.unwrap();
        assert_eq!(versions.iter().map(|version| &version.text).collect::<Vec<_>>(), ["two\n", "one\n"]);
    }
}

#[tokio::test]
async fn repeated_undo_walks_back_and_stops_before_deleting_the_agent() {
    for fixture in Fixture::all().await {
        let files = fixture.agent().await;
        learn(&files, "rules/a.md", "one").await;
        let second = learn(&files, "rules/a.md", "two").await;
        put(&files, "rules/a.md", "by hand");
        files.undo().await.unwrap();
        let undone = files.undo().await.unwrap();
        assert_eq!((undone.operation.reverts, undone.taken_back), (Some(second.id), second));
        assert_eq!(on_disk(&files, "rules/a.md").unwrap(), "one");
        files.undo().await.unwrap();
        assert_eq!(files.undo().await, Err(StoreError::NothingToUndo));
        assert_eq!((on_disk(&files, "rules/a.md"), operations(&files).await), (None, 7));

        let created = Files::new(fixture.store.clone(), "new", fixture.folder("new"));
        let creation = learn(&created, "SOUL.md", "# New").await;
        assert_eq!(created.undo().await, Err(StoreError::NothingToUndo));
        assert_eq!(created.revert(creation.id).await, Err(StoreError::WouldDeleteAgent(creation.id)));
    }
}

#[tokio::test]
async fn a_revert_can_be_undone_but_not_repeated() {
    for fixture in Fixture::all().await {
        let files = fixture.agent().await;
        let learned = learn(&files, "rules/a.md", "one").await;
        files.revert(learned.id).await.unwrap();
        assert_eq!(files.revert(learned.id).await, Err(StoreError::AlreadyReverted(learned.id)));
        files.undo().await.unwrap();
        assert_eq!(on_disk(&files, "rules/a.md").unwrap(), "one");
        assert_eq!(files.undo().await.unwrap().taken_back, learned);
    }
}

#[tokio::test]
async fn a_revert_keeps_later_edits_or_changes_nothing() {
    // Before the operation, after it, later on, and without it.
    let cases = [
        ("a\n", "a\nb\n", "a\nb\nc\n", Some("a\nc\n")),
        ("a", "a\nb", "a\nb\nc", Some("a\nc")),
        ("a\nb\n", "a\nB\n", "A\nB\nc\n", Some("A\nb\nc\n")),
        ("a\nb\n", "a\n", "a\nc\n", Some("a\nb\nc\n")),
        ("a\n", "a\nb\nc\n", "a\nc\n", Some("a\n")),
        ("", "喝茶\n", "喝茶\n养猫\n", Some("养猫\n")),
        ("a\n", "a\nb\n", "a\nb, mostly\n", None),
    ];
    for fixture in Fixture::all().await {
        let files = fixture.agent().await;
        for (before, after, later, without) in cases {
            learn(&files, "memory/a.md", before).await;
            let operation = learn(&files, "memory/a.md", after).await.id;
            put(&files, "memory/a.md", later);
            let conflict =
                without.is_none().then(|| StoreError::Conflict { operation, path: "memory/a.md".into() });
            assert_eq!(files.revert(operation).await.err(), conflict);
            assert_eq!(on_disk(&files, "memory/a.md").unwrap(), without.unwrap_or(later));
        }
    }
}

#[tokio::test]
async fn reverting_a_files_creation_keeps_later_facts_but_leaves_no_half_of_a_rule() {
    for fixture in Fixture::all().await {
        let files = fixture.agent().await;
        for (path, left) in [("memory/a.md", "two\n"), ("rules/a.md", "one\ntwo\n")] {
            let creation = learn(&files, path, "one\n").await;
            learn(&files, path, "one\ntwo\n").await;
            assert_eq!(files.revert(creation.id).await.is_ok(), path.starts_with("memory/"));
            assert_eq!(on_disk(&files, path).unwrap(), left);
        }
    }
}

#[tokio::test]
async fn the_files_first_seen_in_a_folder_are_not_deleted_by_taking_that_back() {
    for fixture in Fixture::all().await {
        let files = Files::new(fixture.store.clone(), "main", fixture.folder("main"));
        put(&files, "rules/a.md", "mine");
        let first = files.log(None, 1).await.unwrap().remove(0).id;
        assert_eq!(files.revert(first).await, Err(StoreError::WouldDeleteAgent(first)));
        assert_eq!(files.undo().await, Err(StoreError::NothingToUndo));
        assert_eq!(on_disk(&files, "rules/a.md").unwrap(), "mine");
    }
}
