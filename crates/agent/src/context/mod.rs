//! The context engine: what the model sees, within a budget, and an account of what it does not.

mod budget;
mod prompt;

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

pub(crate) use budget::{Budget, take_whole};
pub(crate) use prompt::{Brief, MEMORIES_NOTED, Prompt, digest_messages, system_prompt};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Section {
    Identity,
    Tools,
    Message,
    Rules,
    Examples,
    Task,
    Profile,
    Lessons,
    Memories,
    History,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct ContextReport {
    pub window: usize,
    pub sections: Vec<SectionReport>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SectionReport {
    pub section: Section,
    pub tokens: usize,
    pub items: usize,
    /// Items that were wanted, but had no room.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub left_out: usize,
}

fn is_zero(count: &usize) -> bool {
    *count == 0
}

/// How many of each model's tokens one estimated token is, learned from reported usage.
#[derive(Default)]
pub(crate) struct TokenScale(parking_lot::Mutex<HashMap<String, f32>>);

impl TokenScale {
    /// Below this size a prompt is mostly the provider's own wrapping.
    const TELLING_TOKENS: usize = 1000;

    pub fn of(&self, model: &str) -> f32 {
        self.0.lock().get(model).copied().unwrap_or(1.0)
    }

    pub fn observe(&self, model: &str, estimated: usize, reported: u64) {
        // Far fewer than estimated means that the server cut the prompt, or does not count.
        let ratio = reported as f32 / estimated as f32;
        if estimated >= Self::TELLING_TOKENS && ratio >= 0.5 {
            self.set(model, f32::midpoint(self.of(model), ratio));
        }
    }

    pub fn set(&self, model: &str, scale: f32) {
        self.0.lock().insert(model.to_owned(), scale.min(4.0));
    }
}
