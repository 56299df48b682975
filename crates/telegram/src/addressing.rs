//! Whether a message is meant for the bot, and which of its words are the sender's own.

use ingrain_service::bots::is_command;
use serde::Deserialize;

/// In UTF-16 units.
#[derive(Deserialize)]
pub struct Marked {
    #[serde(rename = "type")]
    kind: String,
    offset: usize,
    length: usize,
}

/// The text outside quotation blocks, and those blocks.
pub fn part_quotes(text: &str, entities: &[Marked]) -> (String, Vec<String>) {
    let units: Vec<u16> = text.encode_utf16().collect();
    let (mut own, mut quotes, mut read) = (Vec::new(), Vec::new(), 0);
    for block in entities.iter().filter(|entity| entity.kind.ends_with("blockquote")) {
        let start = block.offset.clamp(read, units.len());
        let end = block.offset.saturating_add(block.length).clamp(start, units.len());
        own.extend_from_slice(&units[read..start]);
        quotes.push(String::from_utf16_lossy(&units[start..end]));
        read = end;
    }
    own.extend_from_slice(&units[read..]);
    (String::from_utf16_lossy(&own), quotes)
}

fn without_mention(text: &str, username: &str) -> Option<String> {
    let mention = format!("@{}", username.to_ascii_lowercase());
    let continues = |c: char| c.is_ascii_alphanumeric() || c == '_';
    text.to_ascii_lowercase().match_indices(&mention).find_map(|(at, _)| {
        let (before, after) = (text.get(..at)?, text.get(at + mention.len()..)?);
        let rest =
            if before.is_empty() { after.trim_start_matches([' ', ',', ':', '，', '：']) } else { after };
        (!before.ends_with(continues) && !after.starts_with(continues)).then(|| format!("{before}{rest}"))
    })
}

/// The text without the bot's name, if it is for the bot. `is_direct` says that it was sent in
/// private, or as a reply to the bot.
pub fn meant_for(username: Option<&str>, text: &str, is_direct: bool) -> Option<String> {
    let text = text.trim();
    let (word, rest) = text.split_at(text.find(char::is_whitespace).unwrap_or(text.len()));
    if let Some((command, bot)) = word.split_once('@').filter(|(command, _)| is_command(command)) {
        let is_ours = username.map_or(is_direct, |username| username.eq_ignore_ascii_case(bot));
        return is_ours.then(|| format!("{command}{rest}"));
    }
    match username.and_then(|username| without_mention(text, username)) {
        Some(rest) if !rest.trim().is_empty() => Some(rest),
        mentioned => (mentioned.is_some() || is_direct || is_command(word)).then(|| text.to_owned()),
    }
}
