//! Who owns a bot: those whom config.toml lists, and those paired since with a code.

use ingrain_store::{Entry, Event, State, StoreError, Tx};
use ingrain_text::{Origin, fold, preview, say};
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use super::answering::Answers;
use super::bot::Bot;
use super::settings::Profile;
use super::{Chat, Outgoing, Person, Update};
use crate::{ErrorKind, Service, ServiceError};

const CODE_LASTS: SignedDuration = SignedDuration::from_hours(1);
/// Further strangers get no answer until a code is used or runs out.
const MOST_CODES: usize = 20;
/// No two of these look alike.
const CODE_LETTERS: &[u8; 32] = b"ABCDEFGHJKLMNPQRSTUVWXYZ23456789";

#[derive(Serialize, Deserialize)]
struct Request {
    code: String,
    person: Person,
    until: Timestamp,
}

#[derive(Default, Serialize, Deserialize)]
pub(super) struct People {
    requests: Vec<Request>,
    pub paired: Vec<Person>,
    /// The ids of those who have yet to hear that they are paired.
    unwelcomed: Vec<String>,
}

impl State for People {
    const TOPIC: &'static str = "bot_people";
}

impl People {
    async fn of(tx: &mut Tx, bot: &str) -> Result<Self, StoreError> {
        Ok(tx.state(bot, "").await?.unwrap_or_default())
    }

    pub fn waiting(&self, now: Timestamp) -> Vec<Person> {
        self.requests
            .iter()
            .filter(|request| request.until > now)
            .map(|request| request.person.clone())
            .collect()
    }
}

#[derive(Serialize, Deserialize)]
pub(super) struct OwnerPaired {
    bot: String,
    person: String,
}

impl Event for OwnerPaired {
    const KIND: &'static str = "owner_paired";
}

#[derive(Debug, Serialize)]
pub struct Paired {
    pub bot: String,
    pub person: Person,
}

fn new_code() -> Result<String, ServiceError> {
    let mut bytes = [0; 8];
    getrandom::fill(&mut bytes).map_err(|error| ServiceError::new(ErrorKind::Internal, error))?;
    Ok(bytes.iter().map(|byte| char::from(CODE_LETTERS[usize::from(*byte) % CODE_LETTERS.len()])).collect())
}

impl Service {
    pub(super) async fn people(&self, bot: &Profile) -> Result<People, StoreError> {
        Ok(self.store().state(&bot.key(), "").await?.unwrap_or_default())
    }

    /// Makes whoever was given `code` an owner of the bot that gave it.
    pub async fn pair(&self, code: &str) -> Result<Paired, ServiceError> {
        let code = fold(code).to_uppercase().replace(|c: char| !c.is_alphanumeric(), "");
        for bot in self.bot_profiles() {
            let Ok(agent) = self.bot_agent(&bot).await else { continue };
            let (key, code) = (bot.key(), code.clone());
            let paired = self.store().write(move |tx| {
                Box::pin(async move {
                    let (mut people, now) = (People::of(tx, &key).await?, tx.now());
                    let found = people.requests.iter().position(|it| it.code == code && it.until > now);
                    let Some(Request { person, .. }) = found.map(|at| people.requests.remove(at)) else {
                        return Ok(None);
                    };
                    people.paired.push(person.clone());
                    people.unwelcomed.push(person.id.clone());
                    tx.put_state(&key, "", &people).await?;
                    let event = OwnerPaired { bot: key, person: person.id.clone() };
                    tx.append(vec![Entry::new(&agent, Origin::Owner, &event)]).await?;
                    Ok(Some(person))
                })
            });
            if let Some(person) = paired.await? {
                return Ok(Paired { bot: bot.name, person });
            }
        }
        let cure = "no one waits with that code; a code lasts an hour, and writing to the bot after that gives a new one";
        Err(ServiceError::new(ErrorKind::NotFound, cure))
    }

    /// From every bot, unless one is named.
    pub async fn unpair(&self, person: &str, named: Option<&str>) -> Result<Vec<Paired>, ServiceError> {
        let mut bots = self.bot_profiles();
        bots.retain(|bot| named.is_none_or(|name| name == bot.name));
        let is_listed = |bot: &&Profile| bot.settings.owners.iter().any(|owner| owner.to_string() == person);
        if let Some(Profile { channel, name, .. }) = bots.iter().find(is_listed) {
            let cure =
                format!("{person} is among the `owners` of [{channel}.{name}]; remove them from config.toml");
            return Err(ServiceError::new(ErrorKind::Conflict, cure));
        }
        let mut unpaired = Vec::new();
        for bot in bots {
            let (key, id) = (bot.key(), person.to_owned());
            let removed = self.store().write(move |tx| {
                Box::pin(async move {
                    let mut people = People::of(tx, &key).await?;
                    let removed = people.paired.extract_if(.., |person| person.id == id).last();
                    people.unwelcomed.retain(|person| *person != id);
                    tx.put_state(&key, "", &people).await?;
                    Ok(removed)
                })
            });
            unpaired.extend(removed.await?.map(|person| Paired { bot: bot.name, person }));
        }
        if unpaired.is_empty() {
            let cure =
                format!("`{}` is not paired; the bots' status gives each owner's id", preview(person, 80));
            return Err(ServiceError::new(ErrorKind::NotFound, cure));
        }
        Ok(unpaired)
    }
}

impl Bot {
    pub(super) async fn owners(&self) -> Result<Vec<String>, StoreError> {
        let paired = self.post.service.people(&self.post.profile).await?.paired;
        let listed = self.post.profile.settings.owners.iter().map(i64::to_string);
        let mut owners: Vec<String> = listed.chain(paired.into_iter().map(|person| person.id)).collect();
        owners.sort();
        owners.dedup();
        Ok(owners)
    }

    /// A stranger is answered once for each code.
    pub(super) async fn offer_pairing(&self, update: &Update) -> Answers {
        let (code, person, channel) = (new_code()?, update.from.clone(), self.post.profile.channel);
        let id = &person.id;
        let text = say!(
            self.language,
            "This bot is private. If it is yours, run this within an hour on the machine that serves it:\n\n`ingrain {channel} pair {code}`\n\nYour id is {id}.",
            "这是私人机器人。如果它属于你，请在一小时内到运行它的机器上执行：\n\n`ingrain {channel} pair {code}`\n\n你的 ID 是 {id}。"
        );
        let posted = self.post_if(vec![Outgoing::markdown(&update.chat, text)], move |tx, bot| {
            Box::pin(async move {
                let (mut people, now) = (People::of(tx, &bot).await?, tx.now());
                people.requests.retain(|request| request.until > now);
                let mut known = people.requests.iter().map(|request| &request.person).chain(&people.paired);
                if known.any(|known| known.id == person.id) || people.requests.len() >= MOST_CODES {
                    return Ok(false);
                }
                people.requests.push(Request { code, person, until: now + CODE_LASTS });
                tx.put_state(&bot, "", &people).await.map(|()| true)
            })
        });
        posted.await?;
        Ok(Vec::new())
    }

    pub(super) async fn welcome_new_owners(&self) -> Result<(), StoreError> {
        for owner in self.post.service.people(&self.post.profile).await?.unwelcomed {
            let text = say!(
                self.language,
                "You are paired. Write to me, or see /help.",
                "配对成功。直接给我发消息，或输入 /help。"
            );
            let posted = self.post_if(vec![Outgoing::plain(&Chat::with(&owner), text)], move |tx, bot| {
                Box::pin(async move {
                    let mut people = People::of(tx, &bot).await?;
                    people.unwelcomed.retain(|person| *person != owner);
                    tx.put_state(&bot, "", &people).await.map(|()| true)
                })
            });
            posted.await?;
        }
        Ok(())
    }
}
