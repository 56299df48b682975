use ingrain_awareness::{Anchor, Layer};
use ingrain_service::Caller;
use ingrain_text::{Language, preview};
use serde_json::Value;

use crate::context::Context;

#[derive(clap::Args)]
pub struct Anchors {
    #[command(subcommand)]
    action: Option<Action>,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Show the three layers (the default)
    Show,
    /// Set a key; one of L3 can be set only once
    Set {
        /// L1, L2 or L3
        layer: Layer,
        key: String,
        /// Text, or JSON
        #[arg(allow_hyphen_values = true)]
        value: String,
    },
    /// Remove a key of L1 or L2
    Unset { layer: Layer, key: String },
}

impl Anchors {
    pub async fn run(self, context: &Context) -> anyhow::Result<()> {
        // A mistyped --agent is an error here, where the API would make a new agent.
        let (service, agent) = (context.service().await?, context.agent().await?);
        let (owner, name) = (&Caller::Owner, agent.name.as_str());
        let anchor = match self.action.unwrap_or(Action::Show) {
            Action::Show => service.anchor(owner, name).await?,
            Action::Set { layer, key, value } => {
                let value = serde_json::from_str(&value).unwrap_or(Value::String(value));
                service.set_anchor(owner, name, layer, &key, value).await?
            }
            Action::Unset { layer, key } => service.set_anchor(owner, name, layer, &key, Value::Null).await?,
        };
        Ok(context.report(&anchor, || describe(&anchor, service.language()))?)
    }
}

fn describe(anchor: &Anchor, language: Language) -> String {
    let titles = language
        .pick(["L3 (stable)", "L2 (state)", "L1 (events)"], ["L3（稳定）", "L2（状态）", "L1（事件）"]);
    let mut lines = Vec::new();
    for (title, keys) in titles.into_iter().zip([&anchor.l3, &anchor.l2, &anchor.l1]) {
        lines.push(title.to_owned());
        for (key, value) in keys {
            match value {
                Value::Null => {}
                Value::Array(items) if items.is_empty() => {}
                Value::Array(items) => {
                    lines.push(format!("  {key}:"));
                    lines.extend(
                        items.iter().map(|item| format!("    - {}", shown(item.get("text").unwrap_or(item)))),
                    );
                }
                value => lines.push(format!("  {key}: {}", shown(value))),
            }
        }
    }
    lines.join("\n")
}

fn shown(value: &Value) -> String {
    preview(&value.as_str().map_or_else(|| value.to_string(), str::to_owned), 160)
}
