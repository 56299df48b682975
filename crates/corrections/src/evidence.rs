//! What the previous reply shows of a message whose own words leave it open. "My oven only shows
//! Celsius" is small talk, unless the reply gave Fahrenheit.

use ingrain_checks::{Grounds, grounds};
use ingrain_text::truncate;

use crate::{cue::Cue::*, part::Part, role::Role, verdict::Case};

const REPLY_CHARS: usize = 4_000;

impl Case<'_> {
    /// A short message that answers the reply, and neither asks for anything new nor tells of others.
    pub fn may_object(&self) -> bool {
        let (message, cues) = (&self.message, self.message.cues);
        let says = |part: &Part| !part.role.is_request() && part.role != Role::Aside;
        let has_reason = message.parts.iter().any(says);
        // A question that the owner goes on to answer wants no other answer.
        let answers = |later: &Part| says(later) && (later.words > 1 || later.cues.has(Stance));
        let is_answered = |part: &Part| {
            message.parts.iter().any(|later| answers(later) && later.span.start > part.span.start)
        };
        let is_rhetorical = |part: &Part| {
            part.cues.any(&[Polite, Reproach])
                || (has_reason && part.words <= 2)
                || (part.words <= 8 && is_answered(part))
        };
        let asks = |part: &Part| match part.role {
            Role::Inquiry => !is_rhetorical(part),
            Role::Errand => !has_reason && !part.cues.any(&[Polite, Stance, Contrast]),
            role => role.is_request(),
        };
        self.previous.is_some()
            && message.is_short()
            && !cues.any(&[Once, Elsewhere, Constraint, Unconcerned])
            && message.parts.iter().any(|part| part.role != Role::Aside)
            && !message.parts.iter().any(asks)
    }

    /// It finds fault, and says what to do instead, which may or may not be meant for good.
    pub fn complains(&self) -> bool {
        self.message.is_short()
            && !self.message.cues.any(&[Once, Pointer])
            && self.message.has(Role::Complaint)
    }

    pub fn grounds(&self) -> Option<Grounds> {
        let find = || {
            let reply = self.previous.filter(|_| self.may_object())?.reply;
            grounds(self.message.text, truncate(reply, REPLY_CHARS))
        };
        *self.grounds.get_or_init(find)
    }

    /// The weaker the grounds, the more plainly the message must take a side.
    pub fn is_grounded(&self) -> bool {
        let cues = self.message.cues;
        let lasts = cues.any(&[Standing, Always, Occasion, Norm, Convention, Preference, Grumble, Reproach]);
        let wants = lasts || cues.any(&[Stance, Excess, Prohibition, Halt]);
        let is_an_edit =
            self.message.parts.iter().any(|part| part.role == Role::Errand && part.cues.has(Pointer));
        // A bare "shorter" may be about this one piece of work.
        let is_a_nudge = cues.has(Fragment) && self.message.words() <= 3;
        !is_an_edit
            && !is_a_nudge
            && match self.grounds() {
                Some(Grounds::Words) => {
                    wants || cues.any(&[FirstPerson, Contrast]) || !cues.any(&[Pointer, Passing])
                }
                Some(Grounds::Form) => {
                    wants
                        || (cues.any(&[FirstPerson, Appeal, Manner])
                            && !cues.any(&[Passing, Polite])
                            && self.message.parts.last().is_some_and(|last| last.role != Role::Inquiry))
                }
                Some(Grounds::Lack) => wants && !cues.any(&[Pointer, Passing, Narrative]),
                None => false,
            }
    }

    /// Whether anything in it speaks of how replies should be.
    pub fn has_a_sign(&self) -> bool {
        let signs = [Manner, Norm, Convention, Preference, Grumble, Excess, Halt, Reproach, Standing, Always];
        let cues = self.message.cues;
        cues.any(&signs)
            || (cues.has(Stance) && cues.has(Appeal) && !cues.has(Passing))
            || self.grounds().is_some()
    }
}
