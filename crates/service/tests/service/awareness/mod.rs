mod anchors;
mod log;
mod predictions;
mod prompts;

use ingrain_awareness::{EventType, NewEvent, Selection, SharedEvent};
use ingrain_service::Caller;
use ingrain_store::Store;
use serde_json::Value;

use crate::world::World;

const OWNER: &Caller = &Caller::Owner;

impl World {
    async fn post(&self, agent: &str, kind: EventType, data: Value) -> String {
        self.service
            .record_event(OWNER, agent, &NewEvent::new(kind, data).unwrap())
            .await
            .unwrap()
            .to_string()
    }

    async fn logged(&self, types: &[EventType]) -> Vec<SharedEvent> {
        let selection = Selection { types: types.to_vec(), ..Selection::default() };
        self.service.events(OWNER, &selection).await.unwrap().events
    }

    /// The database as another process has it.
    async fn elsewhere(&self) -> Store {
        Store::open(self.service.store().location().clone(), self.clock.clone()).await.unwrap()
    }
}
