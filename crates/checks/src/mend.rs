use crate::fault::apply;
use crate::{Check, Layout, Reply, edges, json, length, list};

/// One fix can uncover another, as when a second pleasantry follows the first.
const MAX_PASSES: usize = 6;

impl Check {
    /// The reply repaired by code so that it passes. `None` if it passes already, or if any part of
    /// the repair would be a guess or would touch code.
    pub fn mend(&self, reply: &str) -> Option<String> {
        let draft = Reply::new(reply);
        self.verify(&draft)?;
        let mut text = self.edit(&draft)?;
        for _ in 0..MAX_PASSES {
            let mended = Reply::new(&text);
            if self.verify(&mended).is_none() {
                return (!text.trim().is_empty() && self.spares_code(&draft, &mended)).then_some(text);
            }
            text = self.edit(&mended).filter(|next| *next != text)?;
        }
        None
    }

    fn edit(&self, reply: &Reply) -> Option<String> {
        match self {
            Self::StartsWith(terms) => edges::add_opening(reply, terms.first()?),
            Self::EndsWith(terms) => edges::add_ending(reply, terms.first()?),
            Self::Require(terms) => edges::add_notices(reply, terms),
            Self::AddressAs(name) => Some(edges::address(reply, name)),
            Self::RequireLayout(layouts) => layouts.iter().find_map(|layout| list::make(reply, *layout)),
            Self::Json | Self::JsonSchema(_) => json::unwrap(reply),
            _ if self.is_upper_limit() => length::shorten(self, reply),
            _ => Some(apply(reply.text(), self.faults(reply))),
        }
    }

    /// Whether `reply` has the part that this check would reshape: a list, a greeting or a sign-off.
    pub fn has_its_place_in(&self, reply: &Reply) -> bool {
        match self {
            Self::RequireLayout(layouts) => {
                layouts.iter().all(|layout| matches!(layout, Layout::Bullets | Layout::Numbered))
                    && !Layout::Lists.faults(reply).is_empty()
            }
            Self::StartsWith(terms) => terms.iter().any(|term| edges::would_regreet(reply, term)),
            Self::EndsWith(_) => edges::sign_off(reply).is_some(),
            _ => false,
        }
    }

    pub(crate) fn is_upper_limit(&self) -> bool {
        matches!(
            self,
            Self::MaxWords(_)
                | Self::MaxChars(_)
                | Self::MaxSentences(_)
                | Self::MaxLines(_)
                | Self::MaxParagraphs(_)
                | Self::MaxItems(_)
        )
    }

    fn spares_code(&self, draft: &Reply, mended: &Reply) -> bool {
        let (old, new) = (draft.parts().code(draft.text()), mended.parts().code(mended.text()));
        let is_among = |few: &[&str], all: &[&str]| {
            let mut all = all.iter();
            few.iter().all(|piece| all.any(|other| other == piece))
        };
        match self {
            Self::Json | Self::JsonSchema(_) => true,
            _ if self.is_upper_limit() => is_among(&new, &old),
            _ => is_among(&old, &new),
        }
    }
}
