//! A reply that claims to have done something is held to the turn's receipts.

use ingrain_model::Message;

use super::Turn;

impl Turn<'_> {
    /// What to tell the model, once, if `draft` claims work for which there is no receipt.
    pub(super) fn challenge_claims(&self, _draft: &str) -> Option<Message> {
        None
    }

    /// Tells the owner which of the final reply's claims have no receipt.
    pub(super) fn mark_false_claims(&mut self) {}
}
