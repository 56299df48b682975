//! What the words alone say that a message teaches.

use std::sync::OnceLock;

use ingrain_checks::Grounds;
use ingrain_text::truncate;

use crate::{
    clause::Stop,
    cue::Cue::*,
    message::Message,
    part::Part,
    reading::{
        Certainty::{self, Doubtful, Sure},
        Exchange, Teaching,
    },
    role::Role,
};

#[derive(Debug, Clone, Copy)]
pub struct Verdict {
    pub teaching: Teaching,
    pub certainty: Certainty,
}

/// A message in its conversation.
pub struct Case<'a> {
    pub message: Message<'a>,
    pub previous: Option<Exchange<'a>>,
    /// It sets a task, so its instructions are that task's own unless they say otherwise.
    sets_task: bool,
    pub has_request: bool,
    discloses: bool,
    pub(crate) grounds: OnceLock<Option<Grounds>>,
}

impl<'a> Case<'a> {
    pub fn new(text: &'a str, previous: Option<Exchange<'a>>) -> Self {
        let message = Message::parse(text);
        let opens_with_job =
            message.parts.iter().find(|part| part.role != Role::Aside).is_some_and(|first| {
                first.role == Role::Errand
                    && (first.cues.has(Pointer) || !first.cues.any(&[Manner, Personal]))
                    && first.words > 4
            });
        let sets_task = opens_with_job || message.has(Role::Work) || message.has(Role::Material);
        // After a reply, "Don't flatter me. Say what you think." holds no new request.
        let has_request =
            sets_task || message.has(Role::Inquiry) || (previous.is_none() && message.has(Role::Errand));
        let discloses = message.has(Role::Disclosure);
        Self { message, previous, sets_task, has_request, discloses, grounds: OnceLock::new() }
    }

    /// A sure fact goes before a doubtful rule; otherwise the rule, which carries the fact along.
    pub fn verdict(&self) -> Option<Verdict> {
        let parts = || self.message.parts.iter();
        let rule = if self.rests_on_the_reply() { Some(Sure) } else { self.stated_rule() };
        let fact = parts().filter_map(|part| self.fact(part)).max();
        let teaching = if fact > rule { Teaching::Fact } else { Teaching::Rule };
        rule.max(fact).map(|certainty| Verdict { teaching, certainty })
    }

    fn stated_rule(&self) -> Option<Certainty> {
        self.message.parts.iter().filter_map(|part| self.rule(part)).max()
    }

    /// It is a correction, though its words alone would not show it.
    pub fn rests_on_the_reply(&self) -> bool {
        self.stated_rule() != Some(Sure) && self.is_grounded()
    }

    pub fn rule(&self, part: &Part) -> Option<Certainty> {
        let sentence = part.sentence_cues;
        let standing = sentence.has(Standing) || (self.message.cues.has(Standing) && !self.has_request);
        if !standing && (self.message.cues.has(Once) || sentence.has(Elsewhere)) {
            return None;
        }
        match part.role {
            Role::Instruction | Role::Complaint if standing => Some(Sure),
            Role::Instruction => self.instruction(part),
            Role::Complaint => self.complaint(part),
            Role::Liking => self.liking(part),
            Role::Remark if sentence.has(Remember) && part.cues.has(Manner) => Some(Sure),
            Role::Remark | Role::Errand => self.implied(part),
            _ => None,
        }
    }

    /// No known form, but after a reply it speaks of manner and takes a side.
    fn implied(&self, part: &Part) -> Option<Certainty> {
        let (cues, all) = (part.cues, self.message.cues);
        if self.previous.is_none()
            || self.has_request
            || !self.message.is_short()
            || (part.sentence_cues.any(&[Pointer, Passing]) || cues.has(Narrative))
        {
            return None;
        }
        let takes_side = all.any(&[Stance, Contrast, Standing, Always, Objection, Prohibition, Halt]);
        match (cues.has(Manner), takes_side) {
            (true, true) => Some(Sure),
            (true, false) => {
                (part.role == Role::Errand).then_some(if self.discloses { Sure } else { Doubtful })
            }
            (false, _) => None,
        }
    }

    fn instruction(&self, part: &Part) -> Option<Certainty> {
        let (cues, sentence, all) = (part.cues, part.sentence_cues, self.message.cues);
        let about_conduct = cues.any(&[Manner, Deed, Norm]);
        let alone = self.message.is_short() && !self.has_request;
        if cues.has(Naming) {
            return Some(Sure);
        }
        if all.has(Constraint) {
            return None;
        }
        if sentence.any(&[Always, Occasion]) {
            return match self.sets_task && !self.objects() {
                true => about_conduct.then_some(Doubtful),
                false => (about_conduct || alone).then_some(Sure),
            };
        }
        if cues.has(Halt) && about_conduct && !cues.has(Pointer) {
            return Some(Sure);
        }
        let follows_from_fact = sentence.has(Personal) && cues.has(Prohibition) && !self.sets_task;
        if (self.has_request && !self.objects() && !follows_from_fact)
            || sentence.has(Pointer)
            || cues.has(Passing)
        {
            return None;
        }
        // "Trip plan, keep it short" names a job, and says how to do that one.
        let opens_with_subject =
            self.message.parts.first().is_some_and(|first| first.role == Role::Remark && first.words <= 4);
        if self.previous.is_none() && opens_with_subject && !cues.any(&[Prohibition, Halt, Norm]) {
            return None;
        }
        let sure = if cues.any(&[Prohibition, Halt]) {
            // A ban that points at nothing and comes with no task has nothing to be about but conduct.
            about_conduct || (alone && part.words > 2 && !all.has(Narrative))
        } else if cues.has(Fragment) && !cues.any(&[Order, Norm]) {
            let in_context = self.message.parts.len() > 1 || part.words > 4;
            if self.previous.is_some() {
                in_context || !self.is_about_previous_work()
            } else {
                self.discloses || sentence.has(Scope)
            }
        } else {
            let backed = self.discloses || all.any(&[Contrast, Remember, Convention, Prohibition]);
            cues.any(&[Manner, Norm]) || sentence.has(Scope) || (cues.has(Deed) && backed)
        };
        let plausible = self.previous.is_some()
            && part.stop != Stop::QuestionMark
            && cues.any(&[Deed, Fragment, Prohibition, Halt]);
        if sure { Some(Sure) } else { plausible.then_some(Doubtful) }
    }

    fn complaint(&self, part: &Part) -> Option<Certainty> {
        let cues = part.cues;
        if cues.has(Grumble) {
            return match cues.any(&[Manner, Deed, Excess]) {
                true => Some(Sure),
                false => (self.previous.is_some() && !cues.has(Question)).then_some(Doubtful),
            };
        }
        self.previous.map(|_| if cues.has(Pointer) { Doubtful } else { Sure })
    }

    fn liking(&self, part: &Part) -> Option<Certainty> {
        let cues = part.cues;
        if cues.has(Convention) {
            let corrects = self.previous.is_some() && !self.has_request;
            return (corrects
                || (cues.has(Manner) && !self.sets_task)
                || (part.sentence_cues.has(Contrast) && !self.has_request))
                .then_some(Sure);
        }
        let about_conduct = cues.any(&[Manner, Preference]);
        (about_conduct && !cues.has(Pointer) && !self.message.cues.has(Constraint)).then_some(Sure)
    }

    pub fn fact(&self, part: &Part) -> Option<Certainty> {
        let (cues, sentence) = (part.cues, part.sentence_cues);
        let told_to_remember = sentence.has(Remember) && !self.message.cues.has(Constraint);
        match part.role {
            Role::Disclosure | Role::Liking | Role::Remark if told_to_remember && part.words > 2 => {
                Some(Sure)
            }
            _ if sentence.has(Elsewhere) || cues.any(&[Passing, Once]) => None,
            Role::Disclosure => Some(Sure),
            Role::Liking => (!cues.has(Pointer)).then_some(Sure),
            Role::Remark => self.corrected_fact(part),
            _ => None,
        }
    }

    fn corrected_fact(&self, part: &Part) -> Option<Certainty> {
        let (cues, all) = (part.cues, self.message.cues);
        let contrasts = part.sentence_cues.has(Contrast);
        let denies = all.has(Objection) || (contrasts && cues.has(Assertion) && !self.has_request);
        if self.previous.is_none() || !denies || all.any(&[Passing, Once]) || part.sentence_cues.has(Pointer)
        {
            return None;
        }
        let signs = [all.has(Objection), contrasts, cues.has(Assertion), cues.has(Value)];
        match signs.iter().filter(|sign| **sign).count() {
            _ if !self.message.is_short() => None,
            3.. => Some(Sure),
            2 => Some(Doubtful),
            _ => None,
        }
    }

    /// It says in so many words that the previous reply was amiss.
    pub fn objects(&self) -> bool {
        self.previous.is_some() && self.message.cues.any(&[Objection, Grumble, Excess, Halt])
    }

    /// After "write a toast", or "Bullets or prose?", a word or two of style is about that alone.
    fn is_about_previous_work(&self) -> bool {
        self.previous.is_some_and(|Exchange { ask, reply }| {
            let last_sentence = reply.trim_end().rsplit(['.', '。', '\n']).next().unwrap_or_default();
            let offers_choice =
                last_sentence.ends_with(['?', '？']) && Message::parse(last_sentence).cues.has(Choice);
            offers_choice || Message::parse(truncate(ask, 200)).cues.has(Writing)
        })
    }
}
