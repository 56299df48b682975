//! Letting time pass in a world whose clock starts on Monday 2030-03-04 at 12:00 UTC.

use std::time::Duration;

use ingrain_agent::Announcement;
use ingrain_intentions::{Intention, Status};
use ingrain_model::Retries;
use ingrain_service::intentions::NewTask;
use ingrain_service::{Options, Service};
use ingrain_store::Location;
use tokio_util::sync::CancellationToken;

use crate::world::World;

pub const HOUR: u64 = 60;
pub const DAY: u64 = 24 * HOUR;
pub const DRIVEN: &str = "[agents.main]\ndrive = 'heartbeat'\nlearning = false";

pub async fn attend(service: &Service) -> usize {
    service.run_due_intentions(&CancellationToken::new()).await.unwrap()
}

impl World {
    /// Moves the clock on, and attends once to what is then due.
    pub async fn after(&self, minutes: u64) -> usize {
        self.clock.advance(Duration::from_secs(minutes * 60));
        attend(&self.service).await
    }

    pub async fn announcements(&self) -> Vec<Announcement> {
        self.service.store().events().fetch().await.unwrap().into_iter().map(|told| told.event).collect()
    }

    pub async fn told(&self) -> Vec<String> {
        self.announcements().await.into_iter().map(|told| told.text).collect()
    }

    pub async fn task(&self, text: &str, when: &str) -> i64 {
        let task = NewTask { text: text.into(), when: Some(when.into()), ..NewTask::default() };
        self.service.add_task("main", task).await.unwrap().intention.id
    }

    pub async fn open(&self) -> Vec<Intention> {
        self.service.intentions("main", false).await.unwrap()
    }

    pub async fn status(&self, id: i64) -> Status {
        self.service.pool("main").await.unwrap().get(id).await.unwrap().status
    }

    /// Another process in the same home.
    pub async fn twin(&self) -> Service {
        let home = self.service.home().clone();
        let mut options =
            Options { clock: self.clock.clone(), retries: Retries::instant(), ..Options::new(home) };
        if let Location::Postgres(url) = self.service.store().location() {
            options.environment.insert("INGRAIN_DATABASE_URL".into(), url.clone());
        }
        Service::open(options).await.unwrap()
    }

    pub async fn until_model_is_asked(&self) {
        while self.model.requests().is_empty() {
            tokio::time::sleep(Duration::from_millis(10)).await;
        }
    }
}
