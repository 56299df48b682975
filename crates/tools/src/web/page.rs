//! A response's body as text that a model can read.

use std::sync::LazyLock;

use dom_smoothie::{Config, Readability, TextMode};
use encoding_rs::{Encoding, UTF_8};
use ingrain_text::pattern;
use regex::{Captures, Regex};
use url::Url;

use crate::ToolError;

/// Reading HTML takes more than linear time, and stack, in its depth.
const MAX_DEPTH: usize = 200;
/// Where a page must have declared its encoding.
const HEAD_BYTES: usize = 1024;
/// Elements that need no end tag, and so do not pile up.
const UNCLOSED: [&str; 25] = [
    "area", "base", "br", "col", "embed", "hr", "img", "input", "link", "meta", "param", "source", "track",
    "wbr", "p", "li", "dt", "dd", "option", "tr", "td", "th", "a", "path", "use",
];

pub fn readable(body: &[u8], content_type: &str, url: &Url) -> Result<String, ToolError> {
    let content_type = content_type.to_ascii_lowercase();
    let head = String::from_utf8_lossy(body.get(..HEAD_BYTES).unwrap_or(body)).to_ascii_lowercase();
    let is_html = content_type.contains("html") || (content_type.is_empty() && head.contains("<html"));
    let encoding = charset(&content_type).or(charset(&head).filter(|_| is_html)).unwrap_or(UTF_8);
    let text = encoding.decode(body).0;
    if text.contains('\0') || head.starts_with("%pdf") {
        return Err(ToolError::failed("This is a binary file, not a page that can be read as text."));
    }
    let text = if is_html { markdown(&text, url)? } else { text.into_owned() };
    Ok(if text.trim().is_empty() { "[The page has no text; it may need JavaScript.]".into() } else { text })
}

fn charset(declaration: &str) -> Option<&'static Encoding> {
    let label = declaration.split_once("charset=")?.1.trim_start_matches(['"', '\'']);
    Encoding::for_label(label.split(['"', '\'', ';', ' ', '>', '/']).next()?.as_bytes())
}

fn markdown(html: &str, url: &Url) -> Result<String, ToolError> {
    let too_deep = || {
        ToolError::Failed(format!(
            "The page's HTML is nested more than {MAX_DEPTH} deep, and cannot be read."
        ))
    };
    if looks_too_deep(html) {
        return Err(too_deep());
    }
    let config = Config { text_mode: TextMode::Markdown, ..Config::default() };
    let mut page = Readability::new(html, Some(url.as_str()), Some(config)).map_err(ToolError::failed)?;
    let mut level = vec![page.doc.root()];
    for _ in 0..MAX_DEPTH {
        level = level.iter().flat_map(|node| node.children()).collect();
    }
    if !level.is_empty() {
        return Err(too_deep());
    }
    let Ok(article) = page.parse() else { return Ok(with_plain_underscores(&page.doc.md(None))) };
    let title = if article.title.is_empty() { String::new() } else { format!("# {}\n\n", article.title) };
    Ok(title + &with_plain_underscores(article.text_content.trim()))
}

/// The converter escapes them in prose, which spoils names and URLs. In code, a backslash is the page's own.
fn with_plain_underscores(markdown: &str) -> String {
    static CODE_OR_ESCAPE: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?s)```.*?```|`[^`\n]*`|\\."));
    let plain = |found: &Captures| if &found[0] == r"\_" { "_" } else { &found[0] }.to_owned();
    CODE_OR_ESCAPE.replace_all(markdown, plain).into_owned()
}

/// A guess from the tags alone, made before the parser can spend minutes on them.
fn looks_too_deep(html: &str) -> bool {
    let html = html.to_ascii_lowercase();
    let mut open: Vec<&str> = Vec::new();
    for tag in html.split('<').skip(1) {
        let name = tag
            .trim_start_matches('/')
            .split(|c: char| !c.is_ascii_alphanumeric())
            .next()
            .unwrap_or_default();
        let is_in_code = matches!(open.last(), Some(&"script" | &"style"));
        if tag.starts_with('/') {
            let closed =
                open.iter().rposition(|open| *open == name).filter(|&at| !is_in_code || at + 1 == open.len());
            open.truncate(closed.unwrap_or(open.len()));
        } else if !is_in_code && name.starts_with(char::is_alphabetic) && !UNCLOSED.contains(&name) {
            open.push(name);
        }
        if open.len() > 10 * MAX_DEPTH {
            return true;
        }
    }
    false
}
