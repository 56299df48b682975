//! Every finished turn is queued first and delivered from there, in order, so that none is lost.

use std::fs::{self, File};
use std::time::{Duration, Instant, SystemTime};

use ingrain_service::sidecar::OutsideTurn;
use ingrain_text::{Language, say};

use super::link::{Failure, Link};
use crate::attachment::Folder;
use crate::error::{Result, at};
use crate::{AttachError, disk};

const MOST_TURNS: usize = 5000;

#[derive(Default)]
pub struct Delivery {
    pub notices: Vec<String>,
    pub ran_out_of_time: bool,
}

pub fn push(folder: &Folder, turn: &OutsideTurn, language: Language) -> Result<()> {
    if disk::list(&folder.queue(), "json").len() >= MOST_TURNS {
        return Err(AttachError::Invalid(say!(
            language,
            "{MOST_TURNS} turns wait for the agent, and no more are queued",
            "已有 {MOST_TURNS} 轮对话在等待发送，之后的不再排队"
        )));
    }
    let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_nanos();
    disk::write_json(&folder.queue().join(format!("{now:024}-{}.json", std::process::id())), turn)
}

/// Does nothing while another process is at it.
pub async fn deliver(folder: &Folder, link: &mut Link<'_>, patience: Duration) -> Result<Delivery> {
    let (began, queue, mut delivery) = (Instant::now(), folder.queue(), Delivery::default());
    let Some(_lock) = File::open(&queue).ok().filter(|lock| lock.try_lock().is_ok()) else {
        return Ok(delivery);
    };
    for file in disk::list(&queue, "json") {
        let answer = match disk::read_json::<OutsideTurn>(&file) {
            Ok(Some(turn)) => link.ask(&turn, patience.saturating_sub(began.elapsed())).await,
            Ok(None) => continue,
            Err(error) => Err(Failure::Rejected(error.to_string())),
        };
        match answer {
            Ok(recorded) => {
                delivery.notices.extend(recorded.notices);
                disk::remove(&file)?;
            }
            // It would never pass, and must not hold up the rest.
            Err(Failure::Rejected(cause)) => {
                let aside = file.with_extension("rejected");
                fs::rename(&file, &aside).map_err(at(&file))?;
                delivery.notices.push(format!("{}: {cause}", aside.display()));
            }
            Err(failure) => {
                delivery.ran_out_of_time = matches!(failure, Failure::Slow);
                break;
            }
        }
    }
    Ok(delivery)
}
