//! Guesses at token counts, for where a provider reports none or cannot be believed.

use ingrain_text::estimate_tokens;

use crate::{Reply, Request, ToolCall, ToolSpec};

/// The marks that a chat template puts round each message.
const FRAMING: usize = 4;

impl Request {
    /// The size of the prompt: system text, tools and messages.
    pub fn estimated_tokens(&self) -> usize {
        let tools = self.tools.iter().map(ToolSpec::estimated_tokens);
        let messages = self.messages.iter().map(|message| FRAMING + said(message.text(), message.calls()));
        estimate_tokens(&self.system) + tools.chain(messages).sum::<usize>()
    }
}

impl Reply {
    pub(crate) fn estimated_tokens(&self) -> usize {
        let thought = self.reasoning.as_ref().map_or(0, |reasoning| estimate_tokens(&reasoning.text));
        thought + said(&self.text, &self.calls)
    }
}

fn said(text: &str, calls: &[ToolCall]) -> usize {
    let calls = calls.iter().map(|call| estimate_tokens(&call.name) + estimate_tokens(&call.arguments));
    estimate_tokens(text) + calls.sum::<usize>()
}
