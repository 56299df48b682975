//! Composing the mindstate from the journal. It is composed anew each time, so what has been
//! forgotten drops out of it.

use ingrain_intentions::Source;
use ingrain_text::{Origin, preview, say};
use jiff::Timestamp;

use super::Mindstate;
use super::forecast::HORIZON_HOURS;
use crate::facts::Exchange;
use crate::needs::{after_hours, hours_between};
use crate::{Drive, Levels, Result, Route};

const SHOWN: usize = 5;
const QUIET_HOURS: f64 = 0.5;
const LONGEST_FROZEN_HOURS: f64 = 6.0;
const TREND: f64 = 0.1;
/// The memory's event for a conversation that the owner has closed.
const LEFT: &str = "conversation_left";

impl Drive {
    pub(super) async fn compose_mindstate(&self) -> Result<Mindstate> {
        let (now, language, before) = (self.now(), self.language(), self.stored_mindstate().await?);
        let mut exchanges = self.exchanges().await?;
        exchanges.retain(|it| it.speaker == Origin::Owner);
        let frozen_at = match before.as_ref().map(|it| it.frozen_at) {
            Some(at)
                if hours_between(at, now) < LONGEST_FROZEN_HOURS
                    && !self.has_ended_since(at, &exchanges).await? =>
            {
                at
            }
            _ => now,
        };
        exchanges.retain(|it| it.at <= frozen_at);
        let intentions = self.pool.list(false).await?;
        let threads =
            intentions.iter().filter(|it| it.created_at <= frozen_at && it.what.source != Source::Schedule);
        let conclusions = self.conclusions().await?;
        let unfinished = conclusions.iter().filter(|it| {
            it.at <= frozen_at
                && hours_between(it.at, now) < 7.0 * 24.0
                && it.event.conclusion.route != Route::Concluded
        });
        let falling = self.falling_needs().await?.into_iter().map(|(need, at)| {
            say!(
                language,
                "{need} falls under 1.0 by {}",
                "{need} 将在 {} 前降到 1.0 以下",
                self.local_time(at)
            )
        });
        let follow_ups = intentions.iter().filter(|it| it.need().is_some()).filter_map(|it| {
            let due = self.local_time(it.due_at.filter(|&due| due <= after_hours(now, HORIZON_HOURS))?);
            Some(say!(
                language,
                "follow-up due at {due}: {}",
                "跟进事项 {due} 到期：{}",
                preview(&it.what.text, 120)
            ))
        });
        Ok(Mindstate {
            refreshed_at: now,
            spoken_at: exchanges.first().map(|it| it.at),
            reality: self.reality().await?,
            trajectory: (exchanges.iter().take(SHOWN).rev())
                .map(|it| {
                    format!(
                        "{} {} → {}",
                        self.local_time(it.at),
                        preview(&it.ask, 120),
                        preview(&it.reply, 120)
                    )
                })
                .collect(),
            open_threads: threads.take(SHOWN).map(|it| preview(&it.what.text, 120)).collect(),
            unfinished: unfinished
                .take(SHOWN)
                .map(|it| preview(it.event.conclusion.next_or_conclusion(), 120))
                .collect(),
            forecast: falling.chain(follow_ups.take(SHOWN)).collect(),
            predictions: before.map(|it| it.predictions).unwrap_or_default(),
            frozen_at,
        })
    }

    /// Whether the latest conversation went on after `frozen_at`, and has been left or gone quiet.
    async fn has_ended_since(&self, frozen_at: Timestamp, exchanges: &[Exchange]) -> Result<bool> {
        let Some(last) = exchanges.first().filter(|last| last.at > frozen_at) else { return Ok(false) };
        let left = self.events().conversation(&last.conversation).kinds(&[LEFT]).since(last.at);
        Ok(hours_between(last.at, self.now()) >= QUIET_HOURS || left.count().await? > 0)
    }

    async fn reality(&self) -> Result<Vec<String>> {
        let (now, language, status) = (self.now(), self.language(), self.status().await?);
        let past = self.events().newest_first().limit(30).fetch::<Levels>().await?;
        let earlier = past.iter().find(|it| hours_between(it.at, now) >= 1.0).or(past.last());
        let needs = status.needs.iter().map(|(name, need)| {
            let change =
                earlier.and_then(|it| it.event.needs.get(name)).map_or(0.0, |was| need.satisfaction - was);
            let trend = if change >= TREND {
                "↑"
            } else if change <= -TREND {
                "↓"
            } else {
                ""
            };
            format!("{name} {:.1}{trend}", need.satisfaction)
        });
        let needs = needs.collect::<Vec<_>>().join(", ");
        let mut lines =
            vec![say!(language, "needs at {}: {needs}", "{} 的需求：{needs}", self.local_time(now))];
        lines.extend(
            status.pending.iter().map(|it| {
                say!(language, "gate: {} ({})", "关卡：{}（{}）", it.title, it.stage.say(language))
            }),
        );
        if status.pending.is_empty() {
            lines.push(say!(language, "gate: clear", "关卡：畅通"));
        }
        let listing = self.on_disk(|drive| Ok(drive.list_workspace())).await?;
        let changed =
            listing.iter().take_while(|file| hours_between(file.changed_at, now) < 24.0).take(SHOWN);
        let changed = changed.map(|file| preview(&file.path, 80)).collect::<Vec<_>>().join(", ");
        lines.extend(
            (!changed.is_empty())
                .then(|| say!(language, "changed files: {changed}", "改动的文件：{changed}")),
        );
        lines.extend(self.free_disk_mib().map(|free| {
            say!(language, "disk: {:.1} GiB free", "磁盘：剩余 {:.1} GiB", free as f64 / 1024.0)
        }));
        Ok(lines)
    }
}
