//! What is taken from OpenClaw.

use serde_json::json;
use tempfile::TempDir;

use crate::world::World;

#[tokio::test]
async fn an_owners_phone_number_does_not_become_a_telegram_id() {
    let (world, source) = (World::new("").await, TempDir::new().unwrap());
    let settings = json!({
        "commands": {"ownerAllowFrom": ["+6591234567", "42"]},
        "channels": {"telegram": {"botToken": "1:a"}},
    });
    std::fs::write(source.path().join("openclaw.json"), settings.to_string()).unwrap();
    world.service.import_openclaw(source.path(), false).await.unwrap();
    let config = std::fs::read_to_string(world.service.home().config_file()).unwrap();
    assert!(config.contains("owners = [42]"), "{config}");
}
