//! Which of the relevant memories go into a prompt.

use ingrain_search::{Kind, Query};
use ingrain_text::truncate;

use super::Recalled;
use crate::reading::{bare, has_any, is_bare_request, is_small_talk, keywords, sentences};
use crate::transcript::Voice;

const ASKS_FOR_HISTORY: &str = "used to|previously|formerly|before|did i|以前|之前|原来|曾经";

const OF_ONESELF: &str = "i|i'm|i've|my|we|our|我";

struct Room {
    memories: usize,
    replies: usize,
    chars: usize,
}

const CAPABLE: Room = Room { memories: 6, replies: 2, chars: 1200 };
/// A small model parrots its old replies, errors included.
const SMALL: Room = Room { memories: 3, replies: 0, chars: 320 };

pub fn choose(mut found: Vec<Recalled>, query: &Query, small_model: bool) -> Vec<Recalled> {
    if found.is_empty() {
        return found;
    }
    let room = if small_model { SMALL } else { CAPABLE };
    let asked = bare(&query.text);
    let wants_history = !small_model && has_any(&asked, ASKS_FOR_HISTORY);
    let is_reply = |memory: &Recalled| memory.voice() == Some(Voice::Assistant);
    found.retain(|memory| wants_history || !memory.superseded);
    // The owner's words first: an old reply may break a rule that has been learned since.
    let best = found.iter().map(|memory| memory.score).fold(0.0, f32::max);
    found.sort_by(|left, right| {
        let order =
            |memory: &Recalled| (is_reply(memory), memory.kind != Kind::Fact || memory.score < best / 2.0);
        order(left).cmp(&order(right)).then(right.score.total_cmp(&left.score))
    });

    let (mut chosen, mut wordings): (Vec<Recalled>, Vec<String>) = Default::default();
    for mut memory in found {
        let wording = bare(&memory.text);
        let is_idle = || {
            memory.kind == Kind::Message
                && (wording == asked
                    || is_small_talk(&memory.text)
                    || (small_model && (is_bare_request(&memory.text) || !has_any(&wording, OF_ONESELF))))
        };
        let is_cited = |fact: &Recalled| {
            fact.kind == Kind::Fact
                && fact.turn.is_some()
                && fact.turn == memory.turn
                && memory.kind == Kind::Message
                && (is_reply(&memory) || memory.text.len() < 2 * fact.text.len() + 40)
        };
        let has_room =
            !is_reply(&memory) || chosen.iter().filter(|chosen| is_reply(chosen)).count() < room.replies;
        if has_room && !wordings.contains(&wording) && !chosen.iter().any(is_cited) && !is_idle() {
            if memory.kind != Kind::Fact {
                memory.text = excerpt(&memory.text, &query.text, room.chars).to_owned();
            }
            wordings.push(wording);
            chosen.push(memory);
        }
        if chosen.len() == room.memories {
            break;
        }
    }
    chosen
}

/// At most `chars` of `text`, from the sentence that has most to do with `query`.
fn excerpt<'a>(text: &'a str, query: &str, chars: usize) -> &'a str {
    if truncate(text, chars).len() == text.len() {
        return text;
    }
    let asked = keywords(query);
    let best = sentences(text)
        .into_iter()
        .rev()
        .max_by_key(|sentence| keywords(sentence).intersection(&asked).count());
    let start = best.and_then(|sentence| text.find(sentence)).unwrap_or(0);
    truncate(text.split_at(start).1, chars)
}
