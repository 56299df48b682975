//! Checks for the things that a correction names: layout, marks, length, language, formats.

use std::mem::discriminant;

use super::Reading;
use crate::fault::{just_before, overlap};
use crate::format::Unit;
use crate::length::count_words;
use crate::pattern::regex;
use crate::wish::{Mention, Stance, examples, figures, lengths, topic_mentions, unit_mentions};
use crate::{Case, Check, Layout, Schema, Trigger, Units};

/// However long the rejected reply was, a short one has no more words than this.
const MOST_WORDS_IF_BRIEF: usize = 100;
const LEAST_WORDS_IF_BRIEF: usize = 15;

impl Reading<'_> {
    pub(super) fn find_named(&mut self) {
        let (mut wanted, mut implied) = (Vec::new(), Vec::new());
        let mentions = self.mentions();
        let has_stated_length = mentions.iter().any(|mention| {
            !mention.is_relative && mention.wanted.iter().chain(&mention.unwanted).any(Check::is_upper_limit)
        });
        let reasons: Vec<bool> =
            mentions.iter().map(|mention| self.is_only_a_reason(mention, &mentions)).collect();
        for (mention, is_reason) in mentions.into_iter().zip(reasons) {
            let (checks, into) = match self.stance_on(&mention) {
                _ if is_reason
                    || self.is_only_a_place(&mention)
                    || mention.is_relative && has_stated_length =>
                {
                    (Vec::new(), &mut wanted)
                }
                Stance::Wanted => (mention.wanted, &mut wanted),
                Stance::Unwanted => (mention.unwanted, &mut implied),
                Stance::Aside => (Vec::new(), &mut wanted),
            };
            into.extend(checks.into_iter().map(|check| self.fitted(check, mention.is_relative)));
            self.explained.push(mention.span);
        }
        // "Not Fahrenheit" implies Celsius only where no other unit was asked for.
        implied.retain(|check| !wanted.iter().any(|stated| settles(stated, check)));
        self.checks.extend(with_systems(wanted).into_iter().chain(implied));
    }

    /// Nobody brings up em dashes, of a reply that has them, except to be rid of them.
    fn stance_on(&self, mention: &Mention) -> Stance {
        let fails = |checks: &[Check]| checks.iter().any(|check| self.fails_rejected(check));
        // "Comments go above the line" says how it should be, and refuses nothing.
        let may_be_refused =
            !self.wish.is_a_subject(&mention.span) && (mention.wanted.is_empty() || self.wish.is_negative());
        let is_there_already = fails(&mention.unwanted) && !fails(&mention.wanted);
        match self.stance_given(&mention.span, may_be_refused && is_there_already) {
            // Of a reply in feet, a bare "feet" may mean either, and the wrong guess would convert every reply.
            Stance::Wanted
                if is_there_already
                    && mention.wanted.iter().any(Check::is_format)
                    && !self.wish.asks_for(&mention.span) =>
            {
                Stance::Aside
            }
            stance => stance,
        }
    }

    /// Beside a fault that the reply has, a size or a format that nothing asks for is part of the
    /// reason: "a heading on a one-line answer is silly".
    fn is_only_a_reason(&self, mention: &Mention, all: &[Mention]) -> bool {
        let is_found = |check: &Check| check.trigger() == Trigger::Presence && self.fails_rejected(check);
        let is_a_demand = |check: &Check| {
            matches!(check, Check::MaxLines(_) | Check::Json)
                || *check == Check::RequireLayout(vec![Layout::Tables])
        };
        !self.wish.is_governed(&mention.span)
            && mention.wanted.iter().any(is_a_demand)
            && !mention.unwanted.iter().any(is_found)
            && all.iter().any(|other| other.wanted.iter().chain(&other.unwanted).any(is_found))
    }

    fn mentions(&self) -> Vec<Mention> {
        let (text, folded) = (self.wish.text, &self.wish.folded);
        let mut mentions = figures(text);
        let is_new = |mention: &Mention, known: &[Mention]| {
            !known.iter().any(|other| overlap(&other.span, &mention.span))
        };
        let shown = examples(text);
        let mut named = topic_mentions(folded);
        named.extend(unit_mentions(text, folded));
        named.extend(self.elliptical());
        // A quoted phrase means its own words, unless it is nothing but the name of a thing.
        let is_quoted = |mention: &Mention| {
            self.wish
                .quotations
                .iter()
                .any(|quoted| overlap(quoted, &mention.span) && *quoted != mention.span)
        };
        named.retain(|mention| {
            let is_faulted = || {
                !mention.wanted.iter().any(|check| matches!(check, Check::Language(_)))
                    && mention.unwanted.iter().any(|check| self.fails_rejected(check))
                    && self.wish.disapproves()
            };
            is_new(mention, &mentions)
                && (!mention.is_attribute(text) || is_faulted())
                && !is_quoted(mention)
                && !mention.is_an_amount(text)
        });
        // An example beside "day first" is the more exact of the two.
        let is_date = |mention: &Mention| matches!(mention.wanted.first(), Some(Check::DateFormat(_)));
        let has_template = mentions.iter().any(is_date);
        let has_example =
            shown.iter().any(|mention| is_date(mention) && self.wish.stance(&mention.span) == Stance::Wanted);
        named.retain(|mention| !is_date(mention) || !has_template && !has_example);
        // "No more than three bullets" limits them; it does not forbid them.
        let lengths = lengths(text);
        named
            .iter_mut()
            .filter(|mention| !is_new(mention, &lengths))
            .for_each(|mention| mention.unwanted.clear());
        mentions.extend(
            named
                .into_iter()
                .chain(lengths)
                .chain(shown.into_iter().filter(|mention| !has_template || !is_date(mention))),
        );
        mentions.retain(|mention| !self.is_explained(&mention.span));
        mentions.sort_by_key(|mention| mention.span.start);
        mentions
    }

    /// 太长 and 太短, whose single characters would match far too much as topics.
    fn elliptical(&self) -> impl Iterator<Item = Mention> {
        regex!(r"(?:太|过于?|有点)(长|短)").captures_iter(self.wish.text).map(|found| {
            let check = if &found[1] == "长" { Check::MaxWords(60) } else { Check::MinWords(100) };
            Mention {
                unwanted: vec![check.clone()],
                is_relative: true,
                ..Mention::of(found.get_match().range(), check)
            }
        })
    }

    /// "No emoji in headings" and "title case for headings" say nothing for or against headings.
    fn is_only_a_place(&self, mention: &Mention) -> bool {
        let is_layout = matches!(mention.wanted.first(), Some(Check::RequireLayout(layouts)) if layouts != &[Layout::Emoji]);
        let lead = just_before(self.wish.text, mention.span.start).to_lowercase();
        let is_a_destination = regex!(
            r"\b(?:paste|pasting|copy|copying)\b.* (?:in)?to (?:an? |my |our )?$|(?:[贴粘]|复制|拷|导)[进到入]$"
        );
        if is_layout && is_a_destination.is_match(&lead) {
            return true;
        }
        let Some(found) =
            regex!(r"(?:^|([a-z']+) )(in|inside|within|for|from|of) (an? |the |your |my |this |that )?$")
                .captures(&lead)
        else {
            return false;
        };
        let (head, preposition) = (found.get(1).map_or("", |word| word.as_str()), &found[2]);
        let is_the_reply = regex!(r"^(?:answer|repl|respon|writ|it$|them|thing|everything|anything|text|not|never|instead|ask|need|rid|sick|tired|use|fan|form|lots?$|stuff)").is_match(head);
        let is_wanted_form = preposition == "in"
            && !head.is_empty()
            && self.wish.stance(&mention.span) == Stance::Wanted
            && found.get(3).is_none_or(|article| article.as_str().starts_with('a'))
            && !["case", "caps", "emoji", "emojis"].contains(&head);
        is_layout && !is_the_reply && !is_wanted_form
    }

    /// Fits a check to the reply that was corrected.
    fn fitted(&self, check: Check, is_relative: bool) -> Check {
        if let Some(schema) = (check == Check::Json).then(|| schema_of_named_keys(self.wish.text)).flatten() {
            return Check::JsonSchema(schema);
        }
        let Some(rejected) = &self.rejected else { return check };
        let words = || count_words(rejected.prose());
        match &check {
            Check::MaxWords(_) if is_relative => Check::MaxWords(
                (words() / 2).clamp(LEAST_WORDS_IF_BRIEF, MOST_WORDS_IF_BRIEF).min(words() * 3 / 4).max(1),
            ),
            Check::MinWords(_) if is_relative => Check::MinWords((words() * 3 / 2).max(words() + 20)),
            // The semicolons that the owner saw were in the code.
            Check::ForbidPunctuation(marks)
                if !self.fails_rejected(&check)
                    && marks.iter().any(|mark| mark.as_str() == ";" && rejected.folded().has(mark)) =>
            {
                Check::Forbid(marks.clone())
            }
            // "Bullets" is many people's word for any list.
            Check::ForbidLayout(layouts) if layouts == &[Layout::Bullets] && !self.fails_rejected(&check) => {
                Some(Check::ForbidLayout(vec![Layout::Lists]))
                    .filter(|lists| self.fails_rejected(lists))
                    .unwrap_or(check)
            }
            // One line of a chat can be a whole paragraph, which is not what was meant.
            Check::MaxLines(lines) if !self.fails_rejected(&check) => Some(Check::MaxSentences(*lines))
                .filter(|sentences| self.fails_rejected(sentences))
                .unwrap_or(check),
            _ => check,
        }
    }
}

/// "JSON with the keys name and age".
fn schema_of_named_keys(text: &str) -> Option<Schema> {
    let list = regex!(r#"(?:\b(?:keys|fields):? |字段[是为有:：]* ?)((?:["'`“]?[A-Za-z_]+["'`”]?(?:, and |, | and | ?[、和，] ?))+["'`“]?[A-Za-z_]+)"#).captures(text)?.get(1)?;
    let keys =
        regex!("[A-Za-z_]+").find_iter(list.as_str()).map(|key| key.as_str()).filter(|key| *key != "and");
    Schema::try_from(serde_json::json!({"type": "object", "required": keys.collect::<Vec<_>>()})).ok()
}

fn settles(stated: &Check, implied: &Check) -> bool {
    match (stated, implied) {
        (Check::Units(Units::Only(a)), Check::Units(Units::Only(b))) => a.dimension == b.dimension,
        (
            _,
            Check::Units(_) | Check::Language(_) | Check::Clock(_) | Check::Case(_) | Check::DecimalPlaces(_),
        ) => discriminant(stated) == discriminant(implied),
        (Check::Case(Case::TitleHeadings | Case::SentenceHeadings), Check::ForbidLayout(refused)) => {
            refused == &[Layout::Headings]
        }
        // Numbering takes the place of bullets.
        (Check::RequireLayout(wanted), Check::ForbidLayout(refused)) => {
            wanted == &[Layout::Numbered] && refused == &[Layout::Bullets]
        }
        // "Commas in numbers" and "ISO, no slashes" are about figures, not about prose.
        (Check::DateFormat(_) | Check::ThousandsSeparator(_), Check::ForbidPunctuation(_)) => true,
        // "Two sentences, not five paragraphs."
        _ => stated.is_upper_limit() && implied.is_upper_limit(),
    }
}

/// "Kilograms and grams" cannot both be the only unit: it asks for their system.
fn with_systems(checks: Vec<Check>) -> Vec<Check> {
    let only = |check: &Check| if let Check::Units(Units::Only(unit)) = check { Some(*unit) } else { None };
    let units: Vec<&Unit> = checks.iter().filter_map(only).collect();
    let has_system =
        checks.iter().any(|check| matches!(check, Check::Units(Units::Metric | Units::Imperial)));
    let widen = |check: Check| {
        let Some(unit) = only(&check) else { return Some(check) };
        let siblings = || units.iter().filter(|other| other.dimension == unit.dimension && **other != unit);
        let system = if Units::Metric.rejects(unit) { Units::Imperial } else { Units::Metric };
        match () {
            // "Both Celsius and Fahrenheit" rules out neither.
            () if siblings().any(|other| other.system != unit.system) => None,
            () if has_system || siblings().next().is_some() => Some(Check::Units(system)),
            () => Some(check),
        }
    };
    checks.into_iter().filter_map(widen).collect()
}
