use ingrain_scripted::Database;
use ingrain_search::Item;

use crate::fixture::{Process, Thesaurus, filler, filter, item, strings, within};

#[tokio::test]
async fn a_removed_item_leaves_no_row_vector_or_trace_in_a_pack() {
    for database in Database::all().await {
        let embedder = Thesaurus::named("test/a");
        let process = Process::start(&database, Some(&embedder)).await;
        let text = "my kitten is called Quillfeather";
        let secret = Item { speaker: Some("Quillfeather".into()), ..item("secret", text) };
        process.embeddings.vectors(&strings(&[text])).await.unwrap();
        process.add([secret].into_iter().chain(filler(300))).await;
        assert_eq!(process.find(text).await[0], "secret");
        let cached = process.count("SELECT COUNT(*) FROM search_vectors").await;

        assert_eq!(process.index.remove(&strings(&["secret", "secret", "unknown"])).await.unwrap(), 1);

        assert_eq!(process.count("SELECT COUNT(*) FROM search_vectors").await, cached - 1);
        embedder.take_asked();
        for process in [&process, &Process::start(&database, Some(&Thesaurus::named("test/a"))).await] {
            let hits = process.hits(text, &filter()).await;
            assert!(hits.len() == 10 && hits.iter().all(|hit| hit.overlap == 0.0));
        }
        assert_eq!(embedder.take_asked(), [text]);
        if database.url().is_none() {
            process.store.scrub().await.unwrap();
            process.store.close().await;
            let file = std::fs::read(database.sqlite_path()).unwrap();
            assert!(!String::from_utf8_lossy(&file).contains("Quillfeather"));
        }
    }
}

#[tokio::test]
async fn a_removed_source_can_be_added_again() {
    for database in Database::all().await {
        let process = Process::start(&database, None).await;
        let chat = [within("chat", "a", "tea"), within("chat", "b", "more tea")];
        process.add(chat.clone().into_iter().chain([item("kept", "tea")])).await;

        process.index.replace_source("chat", Vec::new()).await.unwrap();
        assert_eq!(process.find("tea").await, ["kept"]);
        assert_eq!(process.index.items_of("").await.unwrap(), []);

        process.add(chat).await;
        assert_eq!(process.find("tea").await.len(), 3);
    }
}
