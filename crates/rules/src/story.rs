use std::sync::Arc;

use ingrain_store::{Operation, Recorded};
use jiff::Timestamp;

use crate::events::Born;
use crate::{Gene, Report, Rule, RuleError, Rulebook};

const CHANGES: usize = 50;
const REPORTS: usize = 5;

/// Where a rule came from, and what it has done since.
pub struct Story {
    pub rule: Arc<Rule>,
    pub gene: Gene,
    pub path: String,
    /// Newest first.
    pub changes: Vec<Operation>,
    /// How many were held, repaired, broken and repeated.
    pub firings: [usize; 4],
    pub last_fired: Option<Timestamp>,
    /// The latest reports and replays, newest first.
    pub reports: Vec<Recorded<Report>>,
}

impl Rulebook {
    pub async fn story(&self, id: &str) -> Result<Story, RuleError> {
        let (set, courses) = self.with_courses(&*self.files.snapshot().await?).await?;
        let filed = set.find(id)?;
        let all = self.store.events().agent(&self.agent).subject(&filed.rule.id);
        let birth = all.clone().newest_first().limit(1).fetch::<Born>().await?.pop();
        let events = all.after(birth.map_or(0, |birth| birth.id));
        let course = courses.get(&filed.rule.id);
        Ok(Story {
            rule: filed.rule.clone(),
            gene: filed.gene(&courses, self.store.now()),
            path: filed.path.clone(),
            changes: self.files.log(Some(&filed.path), CHANGES).await?,
            firings: course.map_or([0; 4], |course| course.firings),
            last_fired: course.and_then(|course| course.last_fired),
            reports: events.newest_first().limit(REPORTS).fetch().await?,
        })
    }
}
