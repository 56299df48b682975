//! A model's Markdown as HTML that runs nothing and loads nothing.

use std::sync::Arc;

use comrak::nodes::NodeValue;
use comrak::{Arena, Options, format_html, parse_document};

const SCHEMES: [&str; 3] = ["https://", "http://", "mailto:"];

fn safe_link(url: &str) -> String {
    let has = |scheme: &&str| url.get(..scheme.len()).is_some_and(|start| start.eq_ignore_ascii_case(scheme));
    if SCHEMES.iter().any(has) { url.to_owned() } else { String::new() }
}

pub fn to_html(markdown: &str) -> String {
    let mut options = Options::default();
    options.extension.autolink = true;
    options.extension.cjk_friendly_emphasis = true;
    options.extension.strikethrough = true;
    options.extension.table = true;
    options.extension.link_url_rewriter = Some(Arc::new(safe_link));
    options.render.escape = true;
    options.render.hardbreaks = true;
    let arena = Arena::new();
    let document = parse_document(&arena, markdown, &options);
    // An image's address can carry secrets out, so it is fetched only if the owner follows it.
    for node in document.descendants() {
        let mut data = node.data_mut();
        if let NodeValue::Image(link) = &data.value {
            data.value = NodeValue::Link(link.clone());
        }
    }
    let mut html = String::new();
    format_html(document, &options, &mut html).ok();
    html
}
