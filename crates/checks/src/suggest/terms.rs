//! Terms to forbid, require or replace.

use std::collections::BTreeMap;

use ingrain_text::is_han;

use super::Reading;
use super::phrase::{Frame, Phrase, phrases};
use crate::fault::{just_before, overlap, part};
use crate::format::dates;
use crate::layout::emoji;
use crate::length::count_words;
use crate::pattern::regex;
use crate::wish::Stance;
use crate::words::{Cue, FILLERS, INTERJECTIONS, RIVALS, is_common};
use crate::{Check, Term};

const MAX_TERM_WORDS: usize = 4;

impl Reading<'_> {
    pub(super) fn find_terms(&mut self) {
        // A date is a fact, whatever is said for or against it.
        self.explained.extend(dates(self.wish.text).into_iter().map(|date| date.span));
        let mut phrases = phrases(&self.wish);
        phrases.retain(|phrase| !self.is_explained(&phrase.span));
        self.settle_by_reply(&mut phrases);
        let with = |stance| phrases.iter().filter(move |phrase| phrase.stance == stance);
        let name = self
            .checks
            .iter()
            .find_map(|check| if let Check::AddressAs(name) = check { Some(name.clone()) } else { None });
        let has_alternative =
            name.is_some() || with(Stance::Wanted).any(|phrase| self.wanted_term(phrase, true).is_some());
        let unwanted: Vec<(Term, &Phrase)> = with(Stance::Unwanted)
            .filter_map(|phrase| Some((self.unwanted_term(phrase, has_alternative)?, phrase)))
            .collect();
        let mut wanted: Vec<(Term, &Phrase)> = with(Stance::Wanted)
            .filter_map(|phrase| Some((self.wanted_term(phrase, !unwanted.is_empty())?, phrase)))
            .collect();
        wanted.retain(|(term, _)| unwanted.iter().all(|(other, _)| other.folded() != term.folded()));
        // Beside a quoted or cited term, a bare word that stands in no contrast is a verdict on it: "it's grating".
        let is_a_verdict = unwanted.iter().any(|(_, phrase)| phrase.frame >= Frame::Said)
            && !self.wish.cues.iter().any(|(_, cue)| matches!(cue, Cue::Not | Cue::Swap | Cue::Prefer));
        if is_a_verdict || wanted.iter().any(|(_, phrase)| phrase.frame > Frame::Bare) {
            wanted.retain(|(_, phrase)| phrase.frame > Frame::Bare);
        }

        // Only wording can be swapped in place. One tool's name for another's would leave wrong advice.
        let is_wording = wanted
            .iter()
            .chain(&unwanted)
            .any(|(term, phrase)| phrase.frame >= Frame::Said || term.as_str().starts_with(['你', '您']))
            || regex!(r"(?i)\b(?:it's|its|they're|called|write|replace)\b|写成|改成")
                .is_match(self.wish.text);
        let substitute = match wanted.as_slice() {
            _ if matches!(&unwanted[..], [(term, _)] if term.as_str() == "您") => Some(Term::new("你")),
            [(term, _)] if is_wording && rivals_of(term).is_empty() => Some(term.clone()),
            [] => name,
            _ => None,
        };
        if let Some(to) = substitute.filter(|_| !unwanted.is_empty()) {
            let pairs = unwanted.iter().map(|(from, _)| (from.clone(), to.clone()));
            self.checks.push(Check::Replace(pairs.collect::<BTreeMap<_, _>>()));
        }
        // Forbidding "Ann" would forbid the wanted "Ann Lee".
        let is_in_wanted = |term: &Term| {
            wanted.iter().any(|(other, _)| crate::Reply::new(other.as_str()).folded().has(term))
        };
        for (term, _) in unwanted.iter().filter(|(term, _)| !is_in_wanted(term)) {
            let is_punctuation = term.is_mark() && term.as_str().chars().all(|c| !"$€£`".contains(c));
            self.checks.push(if is_punctuation {
                Check::ForbidPunctuation(vec![term.clone()])
            } else {
                Check::Forbid(self.with_inflections(term))
            });
        }
        // Chinese has no capitals to tell a term from a clause, so only a contrast that the reply bears out does.
        let is_borne_out =
            self.rejected.is_none() || unwanted.iter().any(|(term, _)| self.is_in_rejected(term));
        wanted.retain(|(term, phrase)| {
            is_borne_out || phrase.frame == Frame::Quoted || !term.as_str().contains(is_han)
        });
        for (term, _) in wanted {
            let rivals = rivals_of(&term)
                .into_iter()
                .filter(|_| unwanted.is_empty())
                .map(|rival| Check::Forbid(vec![rival]));
            let rivals: Vec<Check> = rivals.filter(|check| self.fails_rejected(check)).collect();
            self.checks.extend(rivals);
            self.checks.push(Check::Require(vec![term]));
        }
    }

    /// Where no cue marks the unwanted words, they are those that the reply has.
    fn settle_by_reply(&self, phrases: &mut Vec<Phrase>) {
        let text = self.wish.text;
        let is_found = |phrase: &Phrase| {
            phrase.stance == Stance::Unwanted
                && self.unwanted_term(phrase, true).is_some_and(|term| self.is_in_rejected(&term))
        };
        let is_marked = phrases.iter().any(is_found);
        for phrase in phrases.iter_mut().filter(|phrase| phrase.frame == Frame::Quoted) {
            phrase.stance = self.stance_on_words(&phrase.span);
        }
        if is_marked {
            return;
        }
        if !phrases.iter().any(is_found) && !self.checks.iter().any(|check| self.fails_rejected(check)) {
            let is_offered = |phrase: &Phrase| {
                phrase.stance == Stance::Wanted
                    && phrase.frame > Frame::Bare
                    && !self.reply_has(part(text, &phrase.span))
            };
            let tools = || RIVALS.iter().flat_map(|group| group.iter()).map(|tool| Term::new(tool));
            let outdone = tools().find(|tool| self.reply_has(tool.as_str()) && self.names_rival_of(tool));
            let outdone = outdone.and_then(|tool| self.wish.folded.find(tool.folded()).next());
            let outdone = outdone.filter(|span| self.stance_on_words(span) == Stance::Unwanted);
            let faulted =
                outdone.map_or_else(|| self.faulted_echoes(phrases.iter().any(is_offered)), |it| vec![it]);
            for span in &faulted {
                // What runs on from it was cut off by a cue within it, as 说 is in 总的来说.
                let is_apart =
                    |phrase: &Phrase| !overlap(&phrase.span, span) && phrase.span.start != span.end;
                phrases.retain(|phrase| phrase.stance == Stance::Wanted && is_apart(phrase));
            }
            phrases.extend(faulted.into_iter().map(|span| Phrase {
                span,
                frame: Frame::Quoted,
                stance: Stance::Unwanted,
                needs_substitute: false,
            }));
        }
        // In `"leverage" is just awful`, nothing is offered in its place.
        if phrases.iter().any(is_found) {
            phrases.retain(|phrase| phrase.frame > Frame::Bare);
        }
    }

    /// Whether the owner names a tool for the same job, which the reply does not.
    pub(super) fn names_rival_of(&self, tool: &Term) -> bool {
        rivals_of(tool).iter().any(|rival| self.wish.folded.has(rival) && !self.reply_has(rival.as_str()))
    }

    fn is_in_rejected(&self, term: &Term) -> bool {
        self.fails_rejected(&Check::Forbid(self.with_inflections(term)))
    }

    /// The term, with the other forms of it that the rejected reply has: "delve", "delving".
    fn with_inflections(&self, term: &Term) -> Vec<Term> {
        let word = term.as_str();
        let stem = word.trim_end_matches(['e', 's']);
        let forms = ["s", "es", "ed", "ing", "e", ""]
            .into_iter()
            .flat_map(|ending| [format!("{word}{ending}"), format!("{stem}{ending}")]);
        let mut terms = vec![term.clone()];
        for form in forms.filter(|_| stem.len() > 3).map(|form| Term::new(&form)) {
            if !terms.contains(&form) && self.rejected.as_ref().is_some_and(|reply| reply.folded().has(&form))
            {
                terms.push(form);
            }
        }
        terms
    }

    fn unwanted_term(&self, phrase: &Phrase, has_alternative: bool) -> Option<Term> {
        let text = part(self.wish.text, &phrase.span);
        // A call is unwanted whatever its arguments.
        let text = if text.len() > 2 && text.ends_with("()") { text.trim_end_matches(')') } else { text };
        let term = Term::new(if text.contains(char::is_alphanumeric) {
            text.trim_end_matches(['.', '…', ',', '!', '！', '，', '。'])
        } else {
            text
        });
        if phrase.needs_substitute && !has_alternative {
            return None;
        }
        if phrase.frame == Frame::Quoted || emoji().is_match(text) && term.is_mark() {
            return Some(term).filter(|term| !term.as_str().is_empty());
        }
        if term.is_mark() {
            return (phrase.frame > Frame::Bare && text.chars().count() <= 3).then_some(term);
        }
        let is_filler = FILLERS.contains(&term.folded()) || INTERJECTIONS.contains(&term.folded());
        let is_pronoun = ["你", "您"].contains(&text) && phrase.frame > Frame::Bare;
        let is_said_in_full = phrase.frame == Frame::Said
            && count_words(text) > 1
            && text.is_ascii()
            && self.is_in_rejected(&term);
        if is_pronoun || is_said_in_full || is_filler && phrase.frame > Frame::Bare {
            return Some(term);
        }
        let is_swapped_word =
            has_alternative && phrase.frame == Frame::Said && count_words(text) == 1 && text.len() > 3;
        let term = if is_swapped_word { term } else { concrete(text)? };
        // Of "Windows commands", the reply may have only the name.
        let names =
            term.as_str().split(' ').filter(|word| word.starts_with(char::is_uppercase) && !is_common(word));
        let name = names.map(Term::new).find(|name| !self.is_in_rejected(&term) && self.is_in_rejected(name));
        let term = name.unwrap_or(term);
        let is_evident = match self.rejected {
            Some(_) if self.is_in_rejected(&term) => true,
            _ => {
                has_alternative && phrase.frame > Frame::Bare
                    || phrase.frame == Frame::Said && count_words(text) <= 2
                    || self.is_name(&term, phrase)
                    || has_alternative && self.rejected.is_none()
            }
        };
        // In "don't mention prices" or "stop hallucinating", the word only describes what is unwanted.
        let is_activity = term.folded().ends_with("ing") && phrase.frame == Frame::Bare && !has_alternative;
        (is_evident && !is_activity).then_some(term)
    }

    fn wanted_term(&self, phrase: &Phrase, is_contrasted: bool) -> Option<Term> {
        let text = part(self.wish.text, &phrase.span);
        let lead = just_before(self.wish.text, phrase.span.start);
        if regex!(r#"(?i)(?:\blike|such as|e\.g\.,?|比如|例如) ?["'“‘`]?$"#).is_match(lead) {
            return None;
        }
        if phrase.frame == Frame::Quoted {
            return Some(Term::new(text)).filter(|term| !term.as_str().is_empty());
        }
        let is_said =
            is_contrasted && phrase.frame == Frame::Said && count_words(text) <= 2 && text.len() > 3;
        if is_said || ["你", "您"].contains(&text) && phrase.frame > Frame::Bare {
            return Some(Term::new(text));
        }
        let term = concrete(text).filter(|term| !term.is_mark() || emoji().is_match(text))?;
        (is_contrasted && (phrase.frame > Frame::Bare || count_words(text) <= 2)
            || phrase.frame > Frame::Bare && self.is_name(&term, phrase))
        .then_some(term)
    }

    /// A proper noun, an identifier or a known tool.
    fn is_name(&self, term: &Term, phrase: &Phrase) -> bool {
        let text = term.as_str();
        let opens_sentence = crate::sentence::is_at_start(just_before(self.wish.text, phrase.span.start));
        let is_shouted = !self.wish.text.contains(char::is_lowercase) && self.wish.text.is_ascii();
        let is_foreign = text.is_ascii() && self.wish.text.contains(is_han);
        text.contains(char::is_uppercase) && !opens_sentence && !is_shouted
            || text.contains(['.', '_', '(', '#', '@'])
            || text.starts_with("--")
            || is_foreign
            || emoji().is_match(text)
            || !rivals_of(term).is_empty()
    }
}

/// The term within `text`, unless that is vague: "npm commands" gives "npm", "long words" nothing.
fn concrete(text: &str) -> Option<Term> {
    if text.contains(is_han) {
        if let Some(latin) = regex!(r"[A-Za-z][ -~]*").find(text) {
            return concrete(latin.as_str());
        }
        let is_vague = is_common(text)
            || regex!(r"的|[那这]么|[很太多些]|具体|清楚|详细|明确").is_match(text)
            || !(2..=6).contains(&text.chars().count()) && text != "亲";
        return (!is_vague).then(|| Term::new(text));
    }
    let words: Vec<&str> = text.split_whitespace().collect();
    let is_specific = |word: &&str| {
        !is_common(word) && word.contains(|c: char| !c.is_ascii_digit() && !c.is_ascii_punctuation())
    };
    let is_proper = words.len() > 1 && words.iter().all(|word| word.starts_with(char::is_uppercase));
    let is_command = words.first().is_some_and(|first| !rivals_of(&Term::new(first)).is_empty())
        && words.get(1).is_some_and(|second| ["install", "run", "add"].contains(second));
    let core = if is_proper || is_command {
        &words
    } else {
        words.get(words.iter().position(is_specific)?..=words.iter().rposition(is_specific)?)?
    };
    (words.len() <= MAX_TERM_WORDS && words.iter().any(is_specific)).then(|| Term::new(&core.join(" ")))
}

fn rivals_of(term: &Term) -> Vec<Term> {
    let tool = term.folded().split(' ').next().unwrap_or_default();
    let group = RIVALS.iter().filter(|group| group.contains(&tool)).flat_map(|group| group.iter());
    group.filter(|rival| **rival != tool).map(|rival| Term::new(rival)).collect()
}
