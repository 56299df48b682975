use serde::de::DeserializeOwned;

use crate::Problem;

const MAX_DEPTH: usize = 64;
/// With aliases expanded, by which a few lines can stand for gigabytes.
const MAX_NODES: usize = 50_000;
const MAX_TEXT_BYTES: usize = 1024 * 1024;

/// A Markdown file, parted into its optional front matter and its body.
#[derive(Debug, PartialEq, Eq)]
pub struct Document<'a> {
    pub front_matter: Option<&'a str>,
    /// The number of lines in the file before the front matter's first.
    pub lines_before: usize,
    pub body: &'a str,
}

impl<'a> Document<'a> {
    pub fn split(text: &'a str) -> Result<Self, Problem> {
        let is_fence = |line: &str| line.trim().len() >= 3 && line.trim().bytes().all(|byte| byte == b'-');
        let start = text.trim_start();
        let (first, rest) = start.split_once('\n').unwrap_or((start, ""));
        if !is_fence(first) {
            return Ok(Self { front_matter: None, lines_before: 0, body: text });
        }
        let lines_before = text.split_at(text.len() - start.len()).0.matches('\n').count() + 1;
        let mut offset = 0;
        for line in rest.split_inclusive('\n') {
            // An indented rule belongs to a block of text within the front matter.
            if is_fence(line) && line.starts_with('-') {
                let body = rest.split_at(offset + line.len()).1;
                return Ok(Self { front_matter: Some(rest.split_at(offset).0), lines_before, body });
            }
            offset += line.len();
        }
        Err(Problem::new("the front matter is never closed; end it with a line of `---`")
            .at_line(lines_before))
    }
}

/// Parses YAML that starts after `lines_before` lines of its file, so that a problem names the
/// file's own line.
pub fn parse_yaml<T: DeserializeOwned>(yaml: &str, lines_before: usize) -> Result<T, Problem> {
    let options = serde_saphyr::options! {
        budget: serde_saphyr::budget! {
            max_depth: MAX_DEPTH,
            max_nodes: MAX_NODES,
            max_total_scalar_bytes: MAX_TEXT_BYTES,
        },
        with_snippet: false,
        strict_booleans: true,
    };
    serde_saphyr::from_str_with_options(yaml, options).map_err(|error| {
        let message = error.to_string();
        let cause = message.rsplit_once(" at line ").map_or(message.as_str(), |(cause, _)| cause);
        let line = error.location().map_or(1, |location| location.line() as usize);
        Problem::new(cause).at_line(lines_before + line)
    })
}
