//! The log as JSON lines.

use std::collections::HashMap;
use std::ops::Range;

use ingrain_agent::RequestError;
use ingrain_store::{Entry, State, Store};
use ingrain_text::{Origin, Problem, complain, preview, redact_json};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::page::time_of;
use super::{ANCHOR_SUBJECT, EventType, Log, NewEvent, Selection, SharedEvent, plain};
use crate::Result;

/// The subject of an imported prediction, which is history: its miss is no news.
pub(crate) const IMPORT_SUBJECT: &str = "import";
const ROWS_AT_ONCE: usize = 4800;

/// One line of an import, checked and redacted.
#[derive(Clone, Debug)]
pub struct Line {
    pub agent: String,
    at: Timestamp,
    kind: EventType,
    /// As text, which takes a fraction of the memory.
    data: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Imported {
    pub imported: usize,
    pub already_present: usize,
}

impl Line {
    /// `agent_named` gives the proper form of an `agent_id`, or says what is wrong with it.
    pub fn read_all(
        text: &str,
        mut agent_named: impl FnMut(&str) -> Result<String, String>,
    ) -> Result<Vec<Self>, Problem> {
        let read = |(line, number): (&str, usize)| {
            let named = Self::read(line).and_then(|it| Ok(Self { agent: agent_named(&it.agent)?, ..it }));
            named.map_err(|cause| Problem::new(cause).at_line(number))
        };
        text.lines().zip(1..).filter(|(line, _)| !line.trim().is_empty()).map(read).collect()
    }

    fn read(line: &str) -> Result<Self, String> {
        const EXAMPLE: &str = r#"{"ts": 1746230400, "agent_id": "main", "type": "reaction", "data": {}}"#;
        let shape = || complain!("each line must be like {EXAMPLE}", "每行的格式应为 {EXAMPLE}");
        // Files that were joined keep each one's byte-order mark.
        let mut fields: serde_json::Map<String, Value> =
            serde_json::from_str(line.trim_start_matches('\u{FEFF}')).map_err(|error| {
                complain!(
                    "this is not one JSON object (see column {}); {}",
                    "这不是一个 JSON 对象（见第 {} 列）；{}",
                    error.column(),
                    shape()
                )
            })?;
        let data = fields.remove("data").unwrap_or_default();
        let field = |name: &str| {
            let text = fields.get(name).map(plain).filter(|text| !text.is_empty());
            text.ok_or_else(|| complain!("`{name}` is missing; {}", "缺少 `{name}`；{}", shape()))
        };
        let ts = field("ts")?;
        let at = time_of(&ts).filter(|at| *at >= Timestamp::UNIX_EPOCH).ok_or_else(|| {
            complain!(
                "`ts` is `{}`; give Unix seconds, or an RFC 3339 time with its offset",
                "`ts` 是 `{}`；请给出 Unix 秒数，或带时差的 RFC 3339 时间",
                preview(&ts, 60)
            )
        })?;
        let event = field("type")?.parse().and_then(|kind| NewEvent::new(kind, data));
        let NewEvent { kind, mut data } = event.map_err(|error| error.to_string())?;
        redact_json(&mut data);
        Ok(Self { agent: field("agent_id")?, at, kind, data: data.to_string() })
    }

    fn entry(&self) -> serde_json::Result<Entry> {
        let data: Value = serde_json::from_str(&self.data)?;
        let entry = self.kind.entry(&self.agent, Origin::Agent, &data).at(self.at);
        Ok(match self.kind {
            EventType::Prediction => entry.subject(IMPORT_SUBJECT),
            // An anchor's value stays its agent's own in the new home too.
            EventType::IdentityShift if data.get("layer").is_some() => entry.subject(ANCHOR_SUBJECT),
            _ => entry,
        })
    }
}

impl SharedEvent {
    /// What an import reads, with no line end.
    pub fn to_line(&self) -> String {
        json!({"ts": self.ts.as_second(), "agent_id": self.agent_id, "type": self.kind, "data": self.data})
            .to_string()
    }
}

fn fingerprint(at: Timestamp, agent: &str, kind: EventType, mut data: Value) -> [u8; 32] {
    data.sort_all_objects();
    Sha256::digest(json!([at.as_second(), agent, kind, data]).to_string()).into()
}

/// The ids at which imports begin and end. Between two of them, time rises with the id.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Seams(Vec<i64>);

impl State for Seams {
    const TOPIC: &'static str = "event_imports";
}

impl Seams {
    pub async fn of(store: &Store) -> Result<Self> {
        Ok(store.state("", "").await?.unwrap_or_default())
    }

    pub fn runs(self, ids: Range<i64>) -> Vec<Range<i64>> {
        let within = self.0.into_iter().filter(|seam| ids.contains(seam));
        let edges: Vec<i64> = [ids.start].into_iter().chain(within).chain([ids.end]).collect();
        edges.windows(2).map(|pair| pair[0]..pair[1]).filter(|run| !run.is_empty()).collect()
    }
}

impl Log {
    /// Adds the lines that the log lacks, all or none. A line that stands twice is two events.
    pub async fn import(&self, mut lines: Vec<Line>, dry_run: bool) -> Result<Imported> {
        let (total, seams) = (lines.len(), Seams::of(&self.store).await?);
        lines.sort_by_key(|line| line.at);
        self.drop_present(&mut lines).await?;
        let imported = Imported { imported: lines.len(), already_present: total - lines.len() };
        if dry_run || lines.is_empty() {
            return Ok(imported);
        }
        let written = self.store.write(|tx| {
            Box::pin(async move {
                if tx.state::<Seams>("", "").await?.unwrap_or_default() != seams {
                    return Ok(false);
                }
                let (mut seams, mut ids) = (seams, Vec::new());
                for chunk in lines.chunks(ROWS_AT_ONCE) {
                    let entries = chunk.iter().map(Line::entry).collect::<serde_json::Result<_>>()?;
                    ids.extend(tx.append(entries).await?);
                }
                seams.0.extend(ids.first().copied().into_iter().chain(ids.last().map(|last| last + 1)));
                tx.put_state("", "", &seams).await.map(|()| true)
            })
        });
        let overtaken = complain!(
            "another import ran meanwhile, so this one added nothing; run it again",
            "期间有另一次导入，本次未添加任何内容；请重新运行"
        );
        written.await?.then_some(imported).ok_or(RequestError::Refused(overtaken))
    }

    async fn drop_present(&self, lines: &mut Vec<Line>) -> Result<()> {
        let (Some(first), Some(last)) = (lines.first(), lines.last()) else { return Ok(()) };
        let (since, until) = (Timestamp::from_second(first.at.as_second()).ok(), last.at.as_second());
        let mut present: HashMap<[u8; 32], usize> = HashMap::new();
        let count = |event: SharedEvent| -> Result<()> {
            if event.ts.as_second() <= until {
                *present
                    .entry(fingerprint(event.ts, &event.agent_id, event.kind, event.data))
                    .or_default() += 1;
            }
            Ok(())
        };
        self.each(&Selection { since, ..Selection::default() }, count).await?;
        if !present.is_empty() {
            lines.retain(|line| {
                let data = serde_json::from_str(&line.data).unwrap_or_default();
                let copies = present.get_mut(&fingerprint(line.at, &line.agent, line.kind, data));
                copies.filter(|copies| **copies > 0).map(|copies| *copies -= 1).is_none()
            });
        }
        Ok(())
    }
}
