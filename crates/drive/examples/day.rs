//! One simulated day of the drive with the configured model, in a scratch home:
//!
//!     cargo run --release -p ingrain-drive --features ingrain-service/embedded --example day
//!
//! Prints the actions as they end, the tokens, the morning briefing and every note.

use std::collections::BTreeMap;
use std::error::Error;
use std::fs;
use std::sync::Arc;

use ingrain_drive::Tier;
use ingrain_service::{Home, Options, Service};
use ingrain_store::{Clock, ManualClock};
use ingrain_text::fill;
use jiff::{SignedDuration, Timestamp};

const WORKSPACE: &str = include_str!("day-workspace.txt");

#[tokio::main]
async fn main() -> Result<(), Box<dyn Error>> {
    let (scratch, began) = (tempfile::tempdir()?, Timestamp::now());
    let clock = Arc::new(ManualClock::new(began));
    let mut options = Service::open(Options::from_env()).await?.scratch_options(Home::at(scratch.path()));
    options.clock = clock.clone();
    options.config.get_or_insert_default().agents.entry("main".to_owned()).or_default().drive =
        Tier::Continuity;
    let service = Service::open(options).await?;
    let workspace = service.agent("main").await?.settings.access.workspace.clone();

    let day = |days: i64| (began + SignedDuration::from_hours(24 * days)).strftime("%F").to_string();
    let dates = [("past", &*day(-3)), ("soon", &*day(4)), ("later", &*day(11))];
    for (path, text) in fill(WORKSPACE, &dates).split("=== ").filter_map(|file| file.split_once('\n')) {
        let file = workspace.join(path);
        fs::create_dir_all(file.parent().unwrap_or(&workspace))?;
        fs::write(file, text)?;
    }

    for _ in 0..48 {
        for resolved in service.drive("main").await?.heartbeat().await? {
            println!("{} {}", service.local_time(clock.now()), resolved.say(service.language()));
        }
        clock.advance(SignedDuration::from_mins(30));
    }

    println!("\n{:?}", service.drive_gate("main").await?.tally);
    for line in service.usage(Some("main"), began).await? {
        println!("{}: {} calls, {} tokens", line.purpose, line.calls, line.usage.total());
    }
    clock.advance(SignedDuration::from_mins(-1));
    println!("\n{}", service.briefing("main").await?.text.unwrap_or_default());
    let notes = fs::read_dir(workspace.join("drive")).into_iter().flatten().flatten();
    for (name, note) in notes.map(|note| (note.file_name(), note.path())).collect::<BTreeMap<_, _>>() {
        println!("\n=== {}\n{}", name.display(), fs::read_to_string(note)?);
    }
    service.close().await;
    Ok(())
}
