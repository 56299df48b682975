//! Adding an item to an object or list in the text's own layout, and taking it out again.

use serde_json::Value;

use super::syntax::{LINE_ENDS, Node, is_space, part};

pub fn append(text: &mut String, container: &Node, key: Option<&str>, value: &Value) {
    let (close, last) = (container.span.end - 1, container.items.last());
    let at = end_of_words_before(text, close);
    let label = key.map(|key| format!("{}: ", Value::from(key))).unwrap_or_default();
    let mut addition = if last.is_some() && !part(text, container.span.clone()).contains(LINE_ENDS) {
        format!(" {label}{value}")
    } else {
        let line_end = ["\r\n", "\r"].into_iter().find(|end| text.contains(end)).unwrap_or("\n");
        let step = text.split(LINE_ENDS).map(indent_of).find(|indent| !indent.is_empty()).unwrap_or("  ");
        let outer =
            indent_of(part(text, 0..container.span.start).rsplit(LINE_ENDS).next().unwrap_or_default());
        let indented = |line: &str| {
            format!("{line_end}{outer}{}{}", step.repeat(1 + indent_of(line).len() / 2), line.trim_start())
        };
        let lines: String = format!("{label}{value:#}").lines().map(indented).collect();
        if last.is_none() && at == close { format!("{lines}{line_end}{outer}") } else { lines }
    };
    if last.is_some_and(|last| last.comma.is_some()) {
        addition.push(',');
    }
    text.insert_str(at, &addition);
    if let Some(last) = last.filter(|last| last.comma.is_none()) {
        text.insert(last.value.span.end, ',');
    }
}

pub fn remove(text: &mut String, container: &Node, index: usize) {
    let Some(item) = container.items.get(index) else { return };
    let inside = container.span.start + 1..container.span.end - 1;
    let comma_before = container.items[..index].last().and_then(|before| before.comma);
    let start = end_of_words_before(text, item.start);
    let end = item.comma.map_or(item.value.span.end, |comma| comma + 1);
    let after = part(text, end..inside.end);
    let comments = part(text, comma_before.map_or(inside.start, |comma| comma + 1)..start);
    let follows_comment = comments.rsplit(LINE_ENDS).next().is_some_and(|line| line.contains("//"));
    let span = if start == inside.start && after.chars().all(is_space) {
        inside
    } else if follows_comment && !after.trim_start_matches([' ', '\t']).starts_with(LINE_ENDS) {
        // The line end before the item is what ends that comment.
        item.start..end
    } else {
        start..end
    };
    text.replace_range(span, "");
    if let Some(comma) = comma_before.filter(|_| item.comma.is_none()) {
        text.remove(comma);
    }
}

fn end_of_words_before(text: &str, at: usize) -> usize {
    part(text, 0..at).trim_end_matches(is_space).len()
}

fn indent_of(line: &str) -> &str {
    part(line, 0..line.len() - line.trim_start_matches([' ', '\t']).len())
}
