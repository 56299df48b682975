//! Documents and pictures.

use serde_json::{Value, json};

use crate::fake::refusal;
use crate::world::{GROUP, GUEST, OWNER, World, owner_says, said, texts, with, write};

fn document(message: Value, name: &str) -> Value {
    let caption = Some(message["message"]["text"].clone()).filter(|text| text != "");
    with(
        message,
        json!({"text": null, "caption": caption, "document": {"file_id": "doc", "file_name": name}}),
    )
}

#[tokio::test]
async fn a_document_lands_in_the_workspace_whatever_its_name_and_replaces_nothing() {
    let world = World::new().await;
    world.api.state().files.insert("doc".into(), b"figures".to_vec());
    let (long, cut) = (format!("{}.txt", "报".repeat(300)), format!("{}.txt", "报".repeat(48)));
    for (name, saved) in [
        ("../../SOUL.md", "SOUL.md"),
        ("SOUL.md", "SOUL-2.md"),
        ("-rf $(x)\n.sh", "rf___x__.sh"),
        ("..", "file"),
        (&long, &cut),
    ] {
        world.exchange(document(owner_says(""), name), "Received").await;
        assert_eq!(std::fs::read(world.path(&format!("workspace/received/{saved}"))).unwrap(), b"figures");
        assert!(world.last_prompt().contains(&format!("received/{saved}")));
    }
}

#[tokio::test]
async fn a_document_is_refused_from_a_guest_when_too_big_or_through_a_link() {
    let world = World::new().await;
    world.api.state().files.insert("doc".into(), b"figures".to_vec());
    world.api.state().members.push((GROUP, OWNER));
    let sent = world.exchange(document(said(GUEST, GROUP, "@bot1_bot Read it"), "a.txt"), "I cannot").await;
    assert!(sent[0].text.contains("from my owner alone") && world.api.calls("getFile").is_empty());

    std::os::unix::fs::symlink(world.path("rules"), world.path("workspace/received")).unwrap();
    assert!(world.deliver(document(owner_says(""), "a.md")).await[0].text.contains("not received"));
    assert!(!world.path("rules/a.md").exists());

    world.api.refuse(|method, _| (method == "getFile").then(|| refusal(400, "Bad Request: file is too big")));
    assert!(world.deliver(document(owner_says(""), "a.iso")).await[0].text.contains("20 MB"));
}

#[tokio::test]
async fn files_are_sent_from_the_workspace_alone() {
    let world = World::new().await;
    write(world.path("workspace/out/报告 1.txt"), "figures");
    let soul = world.path("SOUL.md");
    std::os::unix::fs::symlink(&soul, world.path("workspace/link")).unwrap();
    let reply = format!("[a](<out/报告 1.txt>) [b](../SOUL.md) [c](link) [d]({}) [e](out)", soul.display());
    let sent = world.exchange(owner_says("Send the report"), &reply).await;
    assert_eq!(texts(&sent), ["a b c d e", ""]);
    assert_eq!(sent[1].fields["document"], json!({"file_name": "报告 1.txt", "content": "figures"}));

    assert_eq!(world.deliver(said(OWNER, GROUP, "/file out/报告 1.txt")).await[0].chat, OWNER);
    for path in ["../SOUL.md", "link", soul.to_str().unwrap(), "missing"] {
        assert!(world.deliver(owner_says(&format!("/file {path}"))).await[0].text.contains("was not sent"));
    }
    assert_eq!(world.api.calls("sendDocument").len(), 2);
}

#[tokio::test]
async fn a_picture_goes_to_a_model_that_reads_them_and_otherwise_the_bot_says_so() {
    let world = World::new().await;
    world.api.state().files.insert("large".into(), b"JPEG".to_vec());
    let sizes = json!([{"file_id": "small", "width": 90}, {"file_id": "large", "width": 800}]);
    let photo = || with(owner_says(""), json!({"text": null, "photo": sizes}));
    assert_eq!(texts(&world.deliver(photo()).await), ["My present model cannot see pictures."]);
    world.deliver(owner_says("/model seeing/large")).await;
    assert_eq!(texts(&world.exchange(photo(), "A cat").await), ["A cat"]);
    assert!(world.last_prompt().contains("data:image/jpeg;base64,SlBFRw=="));
    world.model.assert_clean();
}
