use ingrain_embedded::Role;
use ingrain_model::{ModelInfo, Provider};

use crate::hub::{Hub, MODEL};
use crate::models::{ask, assert_setup};

#[tokio::test]
async fn looking_a_model_up_touches_neither_the_hub_nor_the_disk() {
    let hub = Hub::with(&[]).await;
    let local = hub.local();
    assert_eq!(
        local.chat_model("default").unwrap().info(),
        ModelInfo { context: 8192, embedded: true, small: true, reads_images: false }
    );
    assert!(local.chat_model(MODEL).unwrap().info().small);
    assert_eq!(local.embedder("default").unwrap().name(), "local/default");
    assert_eq!(local.embedder(MODEL).unwrap().embed(&[]).await, Ok(Vec::new()));

    let default = local.status("default", Role::Chat).unwrap();
    assert!(!default.ready && default.disk > default.download && default.memory.is_some());
    assert_eq!(local.status(MODEL, Role::Chat).unwrap().download, None);

    assert_eq!(hub.repository.lock().listings, 0);
    assert_eq!(std::fs::read_dir(&hub.settings.cache).unwrap().count(), 0);
}

#[tokio::test]
async fn a_name_cannot_leave_the_cache_or_change_the_url() {
    let local = Hub::with(&[]).await.local();
    for name in
        ["", "llama3", "hf:", "hf:acme", "hf:../up", "hf:a/b/c", "hf:a/b:../c.gguf", "hf:a/b?c", "hf:a/b:"]
    {
        assert_setup(local.chat_model(name), &["local/hf:OWNER/REPO"]);
    }
}

#[tokio::test]
async fn a_missing_file_is_named() {
    let hub = Hub::with(&[]).await;
    let path = hub.settings.cache.join("absent.gguf").display().to_string();
    assert!(hub.local().status(&path, Role::Chat).unwrap().obstacle.unwrap().contains("does not exist"));
    assert_setup(
        hub.local().chat_model(&path).unwrap().chat(&ask("Hi"), None).await,
        &[&path, "does not exist"],
    );
}
