//! Cutting the owner's own words out of a message that teaches.

use std::ops::Range;

use ingrain_text::is_han;

use crate::{
    clause::Stop,
    cue::Cue::*,
    doubt::may_disclose,
    part::Part,
    reading::{Reading, Teaching},
    role::Role,
    verdict::{Case, Verdict},
};

impl Case<'_> {
    pub fn reading(&self, verdict: Verdict) -> Reading {
        let is_objection = verdict.teaching == Teaching::Rule && self.rests_on_the_reply();
        let kept = match is_objection {
            true => self.message.parts.iter().map(|part| part.role != Role::Aside).collect(),
            false => self.teaching_parts(verdict.teaching),
        };
        let parts = || self.message.parts.iter().zip(&kept);
        // A mere "in paragraphs" may belong to the reason; an occasion is surely the rule's.
        let conditional = parts().filter(|(part, kept)| **kept && part.condition.is_some());
        let condition = conditional
            .min_by_key(|(part, _)| !part.cues.has(Occasion))
            .and_then(|(part, _)| part.condition.clone());
        let asked: Vec<_> = parts().map(|(part, kept)| !kept && self.belongs_to_request(part)).collect();
        let request = parts().any(|(part, kept)| !kept && part.role.is_request()).then(|| self.quote(&asked));
        let mut statement = self.quote(&kept);
        if verdict.teaching == Teaching::Fact
            && let Some(fact) =
                parts().find(|(_, kept)| **kept).and_then(|(first, _)| self.after_lead(first, &statement))
        {
            statement = fact;
        }
        Reading {
            teaching: verdict.teaching,
            certainty: verdict.certainty,
            statement: if statement.is_empty() { self.message.text.trim().to_owned() } else { statement },
            condition: condition
                .filter(|_| verdict.teaching == Teaching::Rule)
                .map(|span| self.slice(span).to_owned()),
            corrects_reply: is_objection || self.corrects_reply(verdict.teaching, request.is_some()),
            standing_words: parts().any(|(part, kept)| *kept && part.sentence_cues.any(&[Standing, Always])),
            request,
        }
    }

    /// "Remember that" is no part of the fact, and would make all such facts look alike.
    fn after_lead(&self, first: &Part, statement: &str) -> Option<String> {
        let lead = self.slice(first.span.start..first.lead_end?).trim_start();
        let rest = statement.strip_prefix(lead)?.trim_start_matches([' ', '\n', ':', '：', ',', '，']);
        rest.contains(char::is_alphanumeric).then(|| rest.to_owned())
    }

    fn belongs_to_request(&self, part: &Part) -> bool {
        part.role.is_request() || matches!(part.role, Role::Remark | Role::Instruction)
    }

    /// A reason or a gloss beside a rule, as against venting.
    fn supports_rule(&self, part: &Part) -> bool {
        match part.role {
            Role::Remark if part.cues.any(&[Standing, Always]) => true,
            Role::Remark => {
                self.message.is_short()
                    && !part.cues.any(&[Passing, Digression])
                    && (!part.cues.has(Stance) || !part.cues.any(&[Myself, Objection]))
            }
            Role::Aside => part.cues.has(Halt),
            _ => true,
        }
    }

    /// For each part, whether it belongs in the statement.
    fn teaching_parts(&self, teaching: Teaching) -> Vec<bool> {
        let parts = &self.message.parts;
        let has_request = self.has_request || teaching == Teaching::Fact;
        // "Why do you keep adding emoji? Stop it." needs its question; "… No emoji." does not.
        let self_contained =
            parts.iter().any(|part| part.role == Role::Instruction && part.cues.any(&[Manner, Norm]));
        let rhetorical = |part: &Part| {
            self_contained
                && part.role == Role::Complaint
                && (part.stop == Stop::QuestionMark || part.cues.has(Question))
        };
        let empty = |part: &Part| part.role == Role::Aside && (self_contained || !part.cues.has(Halt));
        let teaches = |part: &Part| match teaching {
            Teaching::Fact => self.fact(part).is_some(),
            Teaching::Rule => self.rule(part).is_some() || (!has_request && self.supports_rule(part)),
        };
        let mut kept = Vec::with_capacity(parts.len());
        for sentence in parts.chunk_by(|a, b| a.sentence == b.sentence) {
            let taught = sentence.iter().any(|part| teaches(part) && !rhetorical(part));
            let mut requested = false;
            for part in sentence {
                requested = !teaches(part) && (requested || part.role.is_request());
                kept.push(taught && !requested && !empty(part) && !rhetorical(part));
            }
        }
        // The embeddings or the owner said that it teaches, and the words cannot say where.
        if !kept.contains(&true) {
            let discloses = teaching == Teaching::Fact && parts.iter().any(may_disclose);
            let asked = |part: &Part| discloses && part.role.is_request();
            return parts.iter().map(|part| part.role != Role::Aside && !asked(part)).collect();
        }
        kept
    }

    fn corrects_reply(&self, teaching: Teaching, has_request: bool) -> bool {
        let cues = self.message.cues;
        let moves_on = has_request || cues.has(Digression);
        let implied = match teaching {
            Teaching::Fact => cues.has(Contrast) && !cues.has(Remember),
            Teaching::Rule => {
                cues.any(&[Prohibition, Contrast]) || !cues.any(&[Standing, Always, Occasion, Remember])
            }
        };
        self.objects() || (self.previous.is_some() && implied && !moves_on)
    }

    /// The chosen parts as they were typed, each run of neighbours in one piece.
    pub fn quote(&self, chosen: &[bool]) -> String {
        let parts: Vec<_> = self.message.parts.iter().zip(chosen).collect();
        let mut quoted = String::new();
        for run in parts.chunk_by(|a, b| a.1 == b.1) {
            if let (Some((first, true)), Some((last, _))) = (run.first(), run.last()) {
                if !quoted.is_empty() && !quoted.ends_with(|c| is_han(c) || "，。；！？".contains(c)) {
                    quoted.push(' ');
                } else if quoted.ends_with(is_han) {
                    quoted.push('，');
                }
                quoted.push_str(self.slice(first.span.start..last.span.end).trim());
            }
        }
        quoted.trim_end_matches([',', '，', ';', '；', '—', '–', ' ']).trim_end_matches(" -").to_owned()
    }

    fn slice(&self, span: Range<usize>) -> &str {
        self.message.text.get(span).unwrap_or_default()
    }
}
