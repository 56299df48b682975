//! The three anchors: who the agent is, what state it is in, and what has just happened.

mod posted;
mod recent;

use std::str::FromStr;

use ingrain_agent::{Agent, Persona, RequestError};
use ingrain_store::{Entry, StoreError, Tx};
use ingrain_text::{Origin, complain, fold, preview, redact, redact_json};
use serde::Serialize;
use serde_json::{Map, Value, json};

use posted::Pointer;
pub(crate) use posted::{AnchorSet, Posted};

use crate::log::ANCHOR_SUBJECT;
use crate::{EventType, Result};

const MAX_KEYS: usize = 200;
const MAX_KEY_CHARS: usize = 100;
const MAX_VALUE_BYTES: usize = 16 * 1024;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub enum Layer {
    /// Events.
    L1,
    /// State.
    L2,
    /// What never changes.
    L3,
}

impl FromStr for Layer {
    type Err = RequestError;

    fn from_str(typed: &str) -> Result<Self> {
        match fold(typed.trim()).trim_start_matches('l') {
            "1" => Ok(Self::L1),
            "2" => Ok(Self::L2),
            "3" => Ok(Self::L3),
            _ => Err(RequestError::Invalid(complain!(
                "`{}` is not a layer; use L1, L2 or L3",
                "`{}` 不是有效的层；请用 L1、L2 或 L3",
                preview(typed, 60)
            ))),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "UPPERCASE")]
pub struct Anchor {
    pub l3: Map<String, Value>,
    pub l2: Map<String, Value>,
    pub l1: Map<String, Value>,
}

/// One agent's anchors.
#[derive(Clone, Copy)]
pub struct Anchors<'a> {
    agent: &'a Agent,
}

/// What SOUL.md says of the stable layer.
pub(crate) fn declared(persona: &Persona) -> impl Iterator<Item = (&'static str, Value)> {
    let soul = &persona.soul;
    let fields = [("name", &soul.name), ("creator", &soul.creator), ("platform", &soul.platform)];
    fields.into_iter().filter_map(|(key, value)| Some((key, json!(value.as_ref()?))))
}

impl<'a> Anchors<'a> {
    pub fn of(agent: &'a Agent) -> Self {
        Self { agent }
    }

    pub async fn get(&self) -> Result<Anchor> {
        let (posted, persona) = (self.posted().await?, self.agent.persona().await?);
        let layer = |layer, defaults: Value| {
            let mut keys = defaults.as_object().cloned().unwrap_or_default();
            keys.extend(posted.layer(layer).into_iter().map(|(key, value)| (key.to_owned(), value.clone())));
            keys
        };
        let mut l3 = layer(
            Layer::L3,
            json!({"name": self.agent.name.as_str(), "creator": null, "platform": "Ingrain"}),
        );
        l3.extend(declared(&persona).map(|(key, value)| (key.to_owned(), value)));
        Ok(Anchor {
            l3,
            l2: layer(Layer::L2, json!({"current_mode": "normal"})),
            l1: layer(Layer::L1, self.recent().await?),
        })
    }

    pub(crate) async fn posted(&self) -> Result<Posted> {
        let store = &self.agent.foundation.store;
        Ok(Posted::read(store.reader(), store.states(self.agent.name.as_str()).await?).await?)
    }

    /// A null value removes the key. Setting the value that a key has changes nothing.
    pub async fn set(&self, layer: Layer, key: &str, mut value: Value) -> Result<()> {
        let key = key.trim();
        if !(1..=MAX_KEY_CHARS).contains(&key.chars().count()) || key.contains(char::is_control) {
            return Err(RequestError::Invalid(complain!(
                "`key` must be one line of 1 to {MAX_KEY_CHARS} characters",
                "`key` 须为一行，1 到 {MAX_KEY_CHARS} 个字符"
            )));
        }
        if value.to_string().len() > MAX_VALUE_BYTES {
            return Err(RequestError::TooLarge(complain!(
                "an anchor's value may hold 16 KiB at most; send less",
                "锚点的值最多 16 KiB，请缩短"
            )));
        }
        redact_json(&mut value);
        let key = if layer == Layer::L3 { fold(&redact(key)) } else { redact(key).into_owned() };
        let persona = self.agent.persona().await?;
        let in_soul =
            declared(&persona).find(|(known, _)| layer == Layer::L3 && *known == key).map(|(_, it)| it);
        let change = Change { agent: self.agent.name.to_string(), layer, key, value, in_soul };
        let refusal = self.agent.foundation.store.write(|tx| Box::pin(change.make(tx))).await?;
        refusal.map_or(Ok(()), |refusal| Err(RequestError::Refused(refusal)))
    }
}

struct Change {
    agent: String,
    layer: Layer,
    key: String,
    value: Value,
    in_soul: Option<Value>,
}

impl Change {
    /// Returns why it cannot be made, if it cannot.
    async fn make(self, tx: &mut Tx) -> Result<Option<String>, StoreError> {
        let Self { agent, layer, key, value, in_soul } = self;
        let pointers = tx.states(&agent).await?;
        let posted = Posted::read(tx.connection(), pointers).await?;
        let keys = posted.layer(layer);
        let own = keys.iter().find(|(known, _)| *known == key).map(|(_, value)| (*value).clone());
        let previous = in_soul.or(own).unwrap_or_default();
        if previous == value {
            return Ok(None);
        }
        if layer == Layer::L3 && !previous.is_null() {
            let previous = preview(&previous.to_string(), 80);
            return Ok(Some(complain!(
                "L3 `{key}` is {previous}, and is set only once; keep what changes in L2, or have the owner edit SOUL.md",
                "L3 的 `{key}` 已是 {previous}，且只能设置一次；会变的内容请放在 L2，或由主人修改 SOUL.md"
            )));
        }
        if previous.is_null() && keys.len() >= MAX_KEYS {
            match keys.first().filter(|_| layer == Layer::L1) {
                Some((oldest, _)) => {
                    tx.remove_state::<Pointer>(&agent, &Posted::place(layer, oldest)).await?
                }
                None => {
                    return Ok(Some(complain!(
                        "{layer:?} holds {MAX_KEYS} keys at most; in L2, null removes one",
                        "{layer:?} 最多 {MAX_KEYS} 个键；在 L2 中可用 null 删除"
                    )));
                }
            }
        }
        let mut entries = vec![Entry::new(&agent, Origin::Agent, &AnchorSet { value: value.clone() })];
        if layer == Layer::L2 {
            let shift = json!({"layer": layer, "key": key, "value": value, "previous": previous});
            entries
                .push(EventType::IdentityShift.entry(&agent, Origin::Agent, &shift).subject(ANCHOR_SUBJECT));
        }
        let place = Posted::place(layer, &key);
        match tx.append(entries).await?.first().filter(|_| !value.is_null()) {
            Some(&event) => tx.put_state(&agent, &place, &Pointer { event }).await?,
            None => tx.remove_state::<Pointer>(&agent, &place).await?,
        }
        Ok(None)
    }
}
