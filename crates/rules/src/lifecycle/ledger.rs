//! All of an agent's courses, kept up with the journal. A checkpoint spares a new process the history.

use std::collections::HashSet;
use std::sync::Arc;

use ingrain_store::{Events, Store, StoreError};

use super::course::{KINDS, Step};
use super::{Course, Courses};

/// About the most events that a new process folds.
const CHECKPOINT_EVERY: usize = 200;
const PAGE: usize = 5_000;

#[derive(Default)]
pub(crate) struct Ledger {
    courses: Arc<Courses>,
    /// The last event folded.
    through: i64,
    unsaved: usize,
}

impl Ledger {
    pub async fn catch_up(&mut self, store: &Store, agent: &str) -> Result<Arc<Courses>, StoreError> {
        if self.through == 0 {
            self.load_if_newer(store, agent).await?;
        }
        loop {
            let steps = page(store.events().agent(agent).after(self.through)).await?;
            let is_last = steps.len() < PAGE;
            self.fold(steps, store, agent).await?;
            if is_last {
                return Ok(self.courses.clone());
            }
        }
    }

    async fn fold(&mut self, mut steps: Vec<Step>, store: &Store, agent: &str) -> Result<(), StoreError> {
        // Revising a turn takes its rule's whole history, and whoever recorded it has paid for that.
        if steps.iter().any(|step| step.revises().is_some()) {
            self.load_if_newer(store, agent).await?;
            steps.retain(|step| step.id > self.through);
        }
        let Some(last) = steps.last().map(|step| step.id) else { return Ok(()) };
        let revised: HashSet<&String> =
            steps.iter().filter(|step| step.revises().is_some()).map(|step| &step.rule).collect();
        let mut refolded = Courses::new();
        for &rule in &revised {
            let history = read_all(store.events().agent(agent).subject(rule).before(last + 1)).await?;
            refolded.insert(rule.clone(), Course::of(&history));
        }

        // Nothing is awaited between the first change and the cursor's, as a turn may be cancelled.
        let courses = Arc::make_mut(&mut self.courses);
        for step in steps.iter().filter(|step| !revised.contains(&step.rule)) {
            courses.entry(step.rule.clone()).or_default().take(step);
        }
        courses.extend(refolded);
        (self.through, self.unsaved) = (last, self.unsaved + steps.len());
        if self.unsaved >= CHECKPOINT_EVERY || !revised.is_empty() {
            self.unsaved = 0;
            if let Err(error) = self.save(store, agent).await {
                tracing::warn!(%error, "the rules' checkpoint was not saved");
            }
        }
        Ok(())
    }

    async fn load_if_newer(&mut self, store: &Store, agent: &str) -> Result<(), StoreError> {
        let find = sqlx::query_as::<_, (i64, String)>(
            "SELECT last_event, courses FROM gene_checkpoints WHERE agent = $1 AND last_event > $2",
        );
        let found = find.bind(agent).bind(self.through).fetch_optional(store.reader()).await?;
        // One that another version wrote is passed over: the journal holds everything.
        if let Some((through, Ok(courses))) = found.map(|(id, json)| (id, serde_json::from_str(&json))) {
            *self = Self { courses, through, unsaved: 0 };
        }
        Ok(())
    }

    async fn save(&self, store: &Store, agent: &str) -> Result<(), StoreError> {
        let (agent, through, courses) =
            (agent.to_owned(), self.through, serde_json::to_string(&self.courses)?);
        store
            .write(move |tx| {
                Box::pin(async move {
                    let save = sqlx::query(
                        "INSERT INTO gene_checkpoints (agent, last_event, courses) VALUES ($1, $2, $3)
                         ON CONFLICT (agent) DO UPDATE SET last_event = $2, courses = $3
                         WHERE gene_checkpoints.last_event <= $2",
                    );
                    save.bind(agent).bind(through).bind(courses).execute(tx.connection()).await?;
                    Ok(())
                })
            })
            .await
    }
}

async fn page(events: Events) -> Result<Vec<Step>, StoreError> {
    events.kinds(&KINDS).limit(PAGE).fetch_raw().await?.into_iter().map(Step::read).collect()
}

/// By pages, since a step is far smaller than its JSON.
async fn read_all(events: Events) -> Result<Vec<Step>, StoreError> {
    let mut steps: Vec<Step> = Vec::new();
    loop {
        let next = page(events.clone().after(steps.last().map_or(0, |step| step.id))).await?;
        let is_last = next.len() < PAGE;
        steps.extend(next);
        if is_last {
            return Ok(steps);
        }
    }
}
