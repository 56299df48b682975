use std::sync::Arc;

use ingrain_agent::Agent;
use ingrain_awareness::{
    Log, LogId, NewPrediction, Prediction, Predictions, Scoring, SelfModel, Verification,
};
use serde_json::Value;

use crate::{Caller, Service, ServiceError};

const MOST_LISTED: usize = 1000;

impl Service {
    pub async fn predict(
        &self,
        caller: &Caller,
        agent: &str,
        new: &NewPrediction,
    ) -> Result<LogId, ServiceError> {
        let agent = self.agent_for(caller, agent).await?;
        Ok(Predictions::of(&agent).record(new).await?)
    }

    /// The first verification stands: a later one returns it, and changes nothing.
    pub async fn verify_prediction(
        &self,
        caller: &Caller,
        id: &str,
        actual: &Value,
    ) -> Result<Verification, ServiceError> {
        let agent = self.agent_for(caller, &Log::new(self.store()).predictor(id).await?).await?;
        let verification = Predictions::of(&agent).verify(id, actual).await?;
        if !verification.comparison.is_match {
            self.0.lessons.outdate();
        }
        Ok(verification)
    }

    /// The newest first, with proposals in their own words.
    pub async fn predictions(&self, agent: &str, limit: usize) -> Result<Vec<Prediction>, ServiceError> {
        let agent = self.scored_agent(agent).await?;
        Ok(Predictions::of(&agent).latest(limit.min(MOST_LISTED)).await?)
    }

    pub async fn self_model(&self, agent: &str) -> Result<SelfModel, ServiceError> {
        let agent = self.scored_agent(agent).await?;
        Ok(Predictions::of(&agent).self_model().await?)
    }

    /// No server may have been running to score what has ended.
    async fn scored_agent(&self, name: &str) -> Result<Arc<Agent>, ServiceError> {
        let agent = self.agent(name).await?;
        self.store().run_job(agent.name.as_str(), &Scoring(agent.clone())).await?;
        Ok(agent)
    }
}
