//! Doing without a punctuation mark.

use ingrain_text::is_han;

use crate::case::capitalised;
use crate::fault::{Fault, Span, after, is_within, just_after, just_before, padded};
use crate::line::LineKind;
use crate::sentence::STOPS;
use crate::{Reply, Term};

pub(crate) fn faults(reply: &Reply, mark: &Term) -> Vec<Fault> {
    let markup: Vec<Span> = reply
        .lines()
        .iter()
        .map(|line| if line.kind == LineKind::TableRule { line.span.clone() } else { line.marker() })
        .filter(|span| !span.is_empty() && ["-", "--", ".", ":", ")"].contains(&mark.folded()))
        .collect();
    let mut runs: Vec<Span> = Vec::new();
    for span in reply.folded_prose().find(mark.folded()).filter(|span| !is_within(span, &markup)) {
        match runs.last_mut() {
            Some(run) if run.end >= span.start => run.end = span.end,
            _ => runs.push(span),
        }
    }
    runs.into_iter().filter_map(|run| fault(reply, mark.folded(), run)).collect()
}

fn fault(reply: &Reply, mark: &str, run: Span) -> Option<Fault> {
    let prose = reply.prose();
    let wide = padded(prose, &run);
    let previous = just_before(prose, wide.start).chars().next_back().unwrap_or('\n');
    let next = just_after(prose, wide.end).chars().next().unwrap_or('\n');
    let is_figure = wide == run && previous.is_ascii_digit() && next.is_ascii_digit();
    let is_chinese = is_han(previous) || is_han(next) || reply.at(&run).starts_with(['！', '；', '：', '，']);
    let (opens_line, ends_line) = (previous == '\n', matches!(next, '\n' | '\r'));
    let pick = |english, chinese| if is_chinese { chinese } else { english };
    let gap = if wide == run || opens_line || ends_line || STOPS.contains(&next) { "" } else { " " };
    Some(match mark {
        "," | "." | ":" | "-" | "/" if is_figure => return None,
        "!" if next == '[' && wide.end == run.end => return None,
        "!" if STOPS.contains(&previous) || STOPS.contains(&next) => Fault::fixed(run, ""),
        "!" if next != '=' => Fault::fixed(run, pick(".", "。")),
        "—" | "–" | "--" if is_figure => Fault::fixed(run, "-"),
        "--" if wide.start < run.start && wide.end == run.end => return None,
        "—" | "–" | "--" | "..." | ";" | ":" if opens_line => Fault::fixed(wide, ""),
        "—" | "–" | "--" | "..." | ";" | ":" if ends_line => Fault::fixed(wide, pick(".", "。")),
        "—" | "–" | "--" if STOPS.contains(&previous) => Fault::fixed(wide, pick(" ", "")),
        "..." if next.is_uppercase() => Fault::fixed(wide, ". "),
        "—" | "–" | "--" | "..." | ":" => Fault::fixed(wide, pick(", ", "，")),
        "-" if wide.start < run.start && wide.end > run.end && !previous.is_ascii_digit() => {
            Fault::fixed(wide, pick(", ", "，"))
        }
        "-" if previous.is_alphabetic() && next.is_alphabetic() => Fault::fixed(wide, " "),
        ";" if is_chinese => Fault::fixed(wide, "。"),
        ";" => {
            let word: String = after(prose, wide.end).chars().take_while(|c| c.is_alphabetic()).collect();
            let fix = if ["and", "or"].contains(&word.as_str()) {
                format!(", {word}")
            } else {
                format!(". {}", capitalised(&word))
            };
            Fault::fixed(wide.start..wide.end + word.len(), fix)
        }
        "(" if opens_line => Fault::fixed(run, ""),
        "(" if is_chinese || wide.start < run.start => Fault::fixed(wide, pick(", ", "，")),
        ")" if next.is_alphanumeric() && !STOPS.contains(&previous) => Fault::fixed(wide, pick(", ", "，")),
        ")" => Fault::fixed(run, ""),
        "&" if wide != run => Fault::fixed(wide, pick(" and ", "和")),
        "%" if previous.is_ascii_digit() && !is_chinese => Fault::fixed(wide.start..run.end, " percent"),
        "," | "、" => Fault::fixed(wide, if ends_line { "" } else { " " }),
        "." | "。" if ends_line => Fault::fixed(run, ""),
        "*" if previous.is_ascii_digit() && next.is_ascii_digit() => return None,
        "~" if next.is_ascii_digit() => Fault::unfixable(run),
        "\"" | "*" | "**" | "~" | "#" | "「" | "」" | "《" | "》" => Fault::fixed(run, ""),
        _ if crate::layout::emoji().is_match(mark) => Fault::fixed(wide, gap),
        _ => Fault::unfixable(run),
    })
}
