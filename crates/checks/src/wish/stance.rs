//! Whether a correction wants a thing that it names, or wants rid of it.

use ingrain_text::is_han;

use super::{literals, word_before};
use crate::fault::{Span, after, keep_longest, overlap, part};
use crate::length::count_words;
use crate::pattern::regex;
use crate::term::Folded;
use crate::words::{CUES, Cue, GLUE, NOT_IMPERATIVE_AFTER};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Stance {
    Wanted,
    Unwanted,
    /// Named only to say where or why the wish applies.
    Aside,
}

/// A correction, with the words that steer it.
#[derive(Debug)]
pub(crate) struct Wish<'a> {
    pub text: &'a str,
    pub folded: Folded,
    pub quotations: Vec<Span>,
    pub cues: Vec<(Span, Cue)>,
}

/// What has been read of a clause so far.
#[derive(Clone, Copy, Default)]
struct Clause {
    /// The cue in force.
    governor: Option<Cue>,
    has_verb: bool,
    follows_and: bool,
}

impl Clause {
    fn under(cue: Cue) -> Self {
        Self { governor: Some(cue), ..Self::default() }
    }

    fn is_negative(self) -> bool {
        matches!(self.governor, Some(Cue::Forbid | Cue::Not | Cue::Omit | Cue::Complaint | Cue::Swap))
    }
}

impl<'a> Wish<'a> {
    pub fn read(text: &'a str) -> Self {
        let (folded, quotations) = (Folded::new(text), literals(text));
        let mut cues = Vec::new();
        for (cue, phrases) in CUES {
            cues.extend(phrases.iter().flat_map(|phrase| folded.find(phrase)).map(|span| (span, *cue)));
        }
        let marks = regex!(
            r"(?i)\be\.g\.|\btl;dr|\d,\d|(?<above> > )|(?<comma>[,，])|(?<stop>[.!?]+(?:\s|$)|;\s|[。！？；\n]|\s[-–—]+\s+\b|\b—\b)"
        );
        for found in marks.captures_iter(text) {
            cues.extend(found.name("above").map(|mark| (mark.range(), Cue::Not)));
            cues.extend(found.name("comma").map(|mark| (mark.range(), Cue::Comma)));
            cues.extend(found.name("stop").map(|mark| (mark.range(), Cue::Break)));
        }
        keep_longest(&mut cues, |(span, _)| span);
        let is_in_word = |span: &Span| {
            part(text, span).is_ascii()
                && part(text, span).starts_with(char::is_alphabetic)
                && (after(text, span.end).starts_with('-') || text.split_at(span.start).0.ends_with('-'))
        };
        cues.retain(|(span, cue)| {
            *cue != Cue::Inert && !is_in_word(span) && !quotations.iter().any(|quoted| overlap(quoted, span))
        });
        Self { text, folded, quotations, cues }
    }

    pub fn stance(&self, span: &Span) -> Stance {
        let clause = self.clause_at(span.start);
        let rest = after(self.text, span.end).trim_start_matches(['"', '\'', '”', '’', '`', '」']);
        let scope =
            regex!(r"^[^，。,不别用]{0,4}(?:的时候|时[，,不别要请用都]|[里中](?:[，,。面不别的要]|$))");
        match clause.governor {
            Some(Cue::Scope) => Stance::Aside,
            _ if scope.is_match(rest) => Stance::Aside,
            _ if clause.is_negative() => Stance::Unwanted,
            None if is_refused_afterwards(rest) => Stance::Unwanted,
            // "用表格太占地方" reports what was done.
            Some(Cue::Verb)
                if ["太", "不合适", "不好", "不太"].iter().any(|verdict| rest.starts_with(verdict)) =>
            {
                Stance::Unwanted
            }
            // "The table is wrong" finds fault with one table; "tables are not helpful", with all.
            None if is_faulted(rest) => match word_before(self.text, span.start).as_str() {
                "the" | "this" | "that" | "your" => Stance::Aside,
                _ => Stance::Unwanted,
            },
            _ => Stance::Wanted,
        }
    }

    /// Whether any word before `span` in its clause says what to do with it.
    pub fn is_governed(&self, span: &Span) -> bool {
        self.clause_at(span.start).governor.is_some()
    }

    /// Whether an order or a liking governs `span`. "Just" and "only" give neither.
    pub fn asks_for(&self, span: &Span) -> bool {
        let is_weak =
            |(cue, _): &(Span, Cue)| ["just", "only", "是", "but", "但"].contains(&part(self.text, cue));
        matches!(self.clause_at(span.start).governor, Some(Cue::Verb | Cue::Want | Cue::Prefer))
            && !self.cues.iter().rfind(|(cue, _)| cue.end <= span.start).is_some_and(is_weak)
    }

    /// The stretch between the punctuation on either side of `span`.
    pub fn clause_around(&self, span: &Span) -> Span {
        let stops = || {
            self.cues.iter().filter(|(_, cue)| matches!(cue, Cue::Comma | Cue::Break)).map(|(stop, _)| stop)
        };
        let start = stops().rfind(|stop| stop.end <= span.start).map_or(0, |stop| stop.end);
        start..stops().find(|stop| stop.start >= span.end).map_or(self.text.len(), |stop| stop.start)
    }

    fn clause_at(&self, at: usize) -> Clause {
        let mut clause = Clause::default();
        let mut last_end = 0;
        for (span, cue) in self.cues.iter().take_while(|(span, _)| span.end <= at) {
            let governor = clause.governor.filter(|_| !clause.follows_and);
            let phrase = part(self.text, span).to_lowercase();
            clause = match (*cue, governor) {
                (Cue::Comma, _) if clause.is_negative() && self.continues_list(span) => clause,
                (Cue::Comma | Cue::Break, _) => Clause::default(),
                (Cue::And, _) => Clause { follows_and: true, ..clause },
                (Cue::Not, Some(Cue::Complaint)) | (Cue::Omit, Some(Cue::Forbid | Cue::Complaint)) => {
                    Clause::under(Cue::Want)
                }
                // "别写成X" refuses X.
                (Cue::Want, Some(Cue::Forbid))
                    if phrase.ends_with(['成', '为']) && !self.has_object(last_end..span.start) =>
                {
                    clause
                }
                (Cue::Target, Some(Cue::Swap)) => Clause::under(Cue::Want),
                (Cue::Over, Some(Cue::Prefer)) => Clause::under(Cue::Not),
                (Cue::Target, Some(Cue::Prefer))
                    if phrase == "to" && self.has_object(last_end..span.start) =>
                {
                    Clause::under(Cue::Not)
                }
                (Cue::Over, Some(Cue::Verb | Cue::Want))
                    if phrase == "over"
                        && !after(self.text, span.end)
                            .trim_start()
                            .starts_with(|c: char| c.is_ascii_digit()) =>
                {
                    Clause::under(Cue::Not)
                }
                (Cue::Target | Cue::Over | Cue::Or, _) => continue,
                (Cue::Prefer | Cue::Swap, _) if clause.is_negative() && !clause.follows_and => clause,
                (Cue::Verb, _) => self.after_verb(clause, last_end..span.start),
                (cue, _) => {
                    Clause { has_verb: phrase.ends_with(['用', '说', '写']), ..Clause::under(cue) }
                }
            };
            last_end = span.end;
        }
        clause
    }

    /// A verb opens a new order once the last one has had its object: "don't use X use Y".
    fn after_verb(&self, clause: Clause, since_cue: Span) -> Clause {
        let is_chinese = after(self.text, since_cue.end).starts_with(is_han);
        let is_subordinate = NOT_IMPERATIVE_AFTER.contains(&word_before(self.text, since_cue.end).as_str());
        let follows_bare_no =
            clause.governor == Some(Cue::Not) && word_before(self.text, since_cue.end) == "no";
        let between = part(self.text, &since_cue);
        let had_object = self.has_object(since_cue)
            && (!is_chinese || clause.has_verb || between.is_ascii() || clause.governor == Some(Cue::Not));
        let is_new = !is_subordinate
            && (had_object || clause.follows_and || follows_bare_no)
            && !between.ends_with(['或', '、', '者']);
        let governor = match clause.governor {
            Some(governor) if !is_new => governor,
            _ => Cue::Verb,
        };
        Clause { governor: Some(governor), has_verb: true, follows_and: false }
    }

    fn has_object(&self, span: Span) -> bool {
        part(self.text, &span).split_whitespace().any(|word| !GLUE.contains(&word.to_lowercase().as_str()))
    }

    /// "No emoji, tables or bold" goes on refusing; "no emoji, plain text" does not.
    fn continues_list(&self, comma: &Span) -> bool {
        let mut items = 0;
        let mut start = comma.end;
        let end = (self.text.len()..self.text.len(), Cue::Break);
        let follows_item =
            self.cues.iter().rfind(|(span, _)| span.end <= comma.start).is_some_and(|(span, cue)| {
                *cue == Cue::Comma && count_words(part(self.text, &(span.end..comma.start))) <= 3
            });
        for (span, cue) in self.cues.iter().filter(|(span, _)| span.start >= comma.end).chain([&end]).take(8)
        {
            let item = part(self.text, &(start..span.start)).trim();
            let is_quoted = item.starts_with(['"', '\'', '“', '‘', '`']);
            match cue {
                _ if count_words(item) > 3 && !is_quoted => return items > 1,
                Cue::Or | Cue::And => return !item.is_empty() || items > 0 || follows_item,
                Cue::Comma if !item.is_empty() => items += 1,
                Cue::Break => return items > 0 || follows_item,
                _ => return items > 1,
            }
            start = span.end;
        }
        true
    }
}

/// "Emoji are annoying", "tables? no thanks", "表情就别加了".
fn is_refused_afterwards(rest: &str) -> bool {
    let english = regex!(
        r"(?ix) ^ (?:\x20(?:and|or)\x20[a-z]+)? (?:\x20(?:in|on)\x20(?:[a-z]+\x20)?[a-z]+)? (?:
            \x20 (?:is|are|was|were|looks?|sounds?|feels?|gets?|seems?) \x20 (?:(?:so|really|very|just|super|a\x20bit|kinda|way|getting)\x20)*
                (?:annoying|ugly|useless|unnecessary|pointless|distracting|irritating|unprofessional|childish|confusing|cringe|awful|terrible|banned|forbidden|deprecated|overkill)\b
          | \x20 (?:sucks?|annoys?|bugs?\x20me|confuses?|drives?\x20me|means?\x20nothing|(?:has|have|needs?)\x20to\x20(?:go|stop)|(?:should|must)\x20(?:not|never))\b
          | \x20 again \x20? [?!]
          | [^,.?!]* [,.?!]+ \x20 (?:so\x20|please\x20)? (?:(?:don't|do\x20not|never)\x20use|stop\x20using|get\x20rid\x20of|drop|lose|ditch) \x20 (?:it|them|those) \b
          | (?:\x20again)? [,.?!:\x20-]+ (?:please\x20)? (?:no\x20thanks|nope|never\x20again|no\x20more|stop(?:\x20(?:it|that))?|don't|(?:i\x20hate|drop|lose|skip|don't\x20use|stop\x20using)\x20(?:it|them|those|that)) (?:\x20please)? \x20* (?:[.,!]|$) )"
    );
    let chinese = regex!(
        r"(?x) ^ (?:[和、][^，。]{1,6}?)? (?:符号|这个词|这种词|这种话|这类词|什么的|之类的?)? [，,\x20]? (?:我|就|也|都|以后|一律|全部?|请|真的|实在)* (?:
            (?:不要|别|不用|不许|不准|不需要|少)再?(?:用|加|写|说|带|出现|放|发|提)?[了啦吧啊点]*(?:[，。！,.!\x20]|$)
          | 太|去掉|删掉|免了|看不懂|看不惯|不习惯|不喜欢|很烦|好烦|烦死|看着[累烦]|没必要|不合适|改成|换成|写成|改为|替换[成为] )"
    );
    english.is_match(rest) || chinese.is_match(rest)
}

fn is_faulted(rest: &str) -> bool {
    regex!(r"(?i)^ (?:(?:is|are) (?:so |really |way )?(?:wrong|bad|hard|too|not|out)|isn't|aren't|(?:don't|doesn't|do not|does not|won't) (?:work|render|help|show|display))\b").is_match(rest)
}
