//! What a hook asks, in the same form for a server and for the service in this process.

use ingrain_service::sidecar::{
    Inspect, Inspection, OutsideTurn, Preparation, Prepare, Review, TurnRecorded, Verdict,
};
use ingrain_service::{Caller, Service, ServiceError};
use serde::Serialize;
use serde::de::DeserializeOwned;

pub trait Question: Serialize + Clone {
    const ROUTE: &'static str;
    type Answer: DeserializeOwned;

    async fn put(self, to: &Service, caller: &Caller, agent: &str) -> Result<Self::Answer, ServiceError>;
}

macro_rules! question {
    ($question:ty => $answer:ty, $route:literal, $method:ident) => {
        impl Question for $question {
            const ROUTE: &'static str = $route;
            type Answer = $answer;

            async fn put(self, to: &Service, caller: &Caller, agent: &str) -> Result<$answer, ServiceError> {
                to.$method(caller, agent, self).await
            }
        }
    };
}

question!(Prepare => Preparation, "prepare", prepare);
question!(Inspect => Inspection, "inspect", inspect);
question!(Review => Verdict, "review", review);
question!(OutsideTurn => TurnRecorded, "turns", record_turn);
