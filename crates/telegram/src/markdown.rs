//! A model's Markdown as Telegram can show it. HTML stays text, and only web addresses become links.

use std::mem::discriminant;

use comrak::arena_tree::NodeEdge;
use comrak::nodes::{ListType, NodeValue};
use comrak::{Arena, Node, Options, parse_document};
use reqwest::Url;

use crate::{Style, Styled};

const DEEPEST_INDENT: usize = 6;

pub fn render(markdown: &str) -> Styled {
    let mut options = Options::default();
    let extension = &mut options.extension;
    (extension.strikethrough, extension.table, extension.cjk_friendly_emphasis) = (true, true, true);
    let (arena, mut page) = (Arena::new(), Page::default());
    for edge in parse_document(&arena, markdown, &options).traverse() {
        match edge {
            NodeEdge::Start(node) => page.enter(node),
            NodeEdge::End(node) => page.leave(node),
        }
    }
    if page.styled.text.trim().is_empty() { Styled::plain(markdown) } else { page.styled }
}

fn style_of(value: &NodeValue) -> Option<Style> {
    match value {
        NodeValue::Strong(_) | NodeValue::Heading(_) => Some(Style::Bold),
        NodeValue::TableRow(row) if row.header => Some(Style::Bold),
        NodeValue::Emph(_) => Some(Style::Italic),
        NodeValue::Strikethrough(_) => Some(Style::Strikethrough),
        NodeValue::Code(_) => Some(Style::Code),
        NodeValue::BlockQuote => Some(Style::Blockquote),
        NodeValue::CodeBlock(block) => {
            Some(Style::Pre { language: block.info.split_whitespace().next().map(str::to_owned) })
        }
        NodeValue::Link(link) | NodeValue::Image(link) => {
            let url = Url::parse(&link.url).ok().filter(|url| matches!(url.scheme(), "http" | "https"))?;
            Some(Style::TextLink { url: url.into() })
        }
        _ => None,
    }
}

#[derive(Default)]
struct Page {
    styled: Styled,
    /// Line ends to write before any further text.
    gap: usize,
    /// An item's mark has been written, and its first block follows on the same line.
    is_after_mark: bool,
    /// For each list that is open, its next number.
    lists: Vec<Option<usize>>,
    /// For each node that is open, whether it began a span.
    nodes: Vec<bool>,
    /// The spans that are open, with their starts. No style is among them twice.
    spans: Vec<(usize, Style)>,
}

impl Page {
    fn write(&mut self, text: &str) {
        let gap = std::mem::take(&mut self.gap);
        if !self.styled.text.is_empty() && !self.is_after_mark {
            let written = self.styled.text.bytes().rev().take(gap).take_while(|byte| *byte == b'\n').count();
            self.styled.text.push_str(&"\n".repeat(gap - written));
        }
        self.styled.text.push_str(text);
        self.is_after_mark &= text.is_empty();
    }

    fn part_blocks(&mut self, value: &NodeValue) {
        let is_close = !self.lists.is_empty() || matches!(value, NodeValue::TableRow(_));
        if value.block() && !matches!(value, NodeValue::TableCell) {
            self.gap = self.gap.max(if is_close { 1 } else { 2 });
        }
    }

    fn enter(&mut self, node: Node<'_>) {
        let value = &node.data().value;
        self.part_blocks(value);
        let is_new =
            |style: &Style| self.spans.iter().all(|(_, open)| discriminant(open) != discriminant(style));
        let style = style_of(value).filter(is_new);
        self.nodes.push(style.is_some());
        if let Some(style) = style {
            self.write("");
            self.spans.push((self.styled.text.len(), style));
        }
        match value {
            NodeValue::Text(text) => self.write(text),
            NodeValue::Code(code) => self.write(&code.literal),
            NodeValue::HtmlInline(html) => self.write(html),
            NodeValue::CodeBlock(block) => self.write(block.literal.trim_end_matches('\n')),
            NodeValue::HtmlBlock(block) => self.write(block.literal.trim_end()),
            NodeValue::SoftBreak | NodeValue::LineBreak => self.write("\n"),
            NodeValue::ThematicBreak(_) => self.write("———"),
            NodeValue::TableCell if node.previous_sibling().is_some() => self.write(" | "),
            NodeValue::Link(link) | NodeValue::Image(link) if node.first_child().is_none() => {
                self.write(&link.url)
            }
            NodeValue::List(list) => {
                self.lists.push((list.list_type == ListType::Ordered).then_some(list.start))
            }
            NodeValue::Item(_) => self.mark_item(),
            _ => {}
        }
    }

    fn mark_item(&mut self) {
        let indent = "   ".repeat(self.lists.len().saturating_sub(1).min(DEEPEST_INDENT));
        let mark = match self.lists.last_mut() {
            Some(Some(next)) => format!("{indent}{}. ", std::mem::replace(next, *next + 1)),
            _ => format!("{indent}• "),
        };
        self.is_after_mark = false;
        self.write(&mark);
        self.is_after_mark = true;
    }

    fn leave(&mut self, node: Node<'_>) {
        let value = &node.data().value;
        if self.nodes.pop() == Some(true)
            && let Some((start, style)) = self.spans.pop()
        {
            self.styled.spans.push((start..self.styled.text.len(), style));
        }
        if let NodeValue::List(_) = value {
            self.lists.pop();
            self.is_after_mark = false;
        }
        self.part_blocks(value);
    }
}
