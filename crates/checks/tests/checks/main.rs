#![allow(clippy::unwrap_used)]

mod content;
mod grounds;
mod mend;
mod properties;
mod suggest;
mod syntax;
mod tool;
mod verify;
mod waiver;

use ingrain_checks::Check;
use ingrain_text::parse_yaml;

fn check(yaml: &str) -> Check {
    parse_yaml(yaml, 0).unwrap_or_else(|problem| panic!("{yaml}: {problem}"))
}

fn checks(yaml: &str) -> Vec<Check> {
    parse_yaml(&format!("[{yaml}]"), 0).unwrap_or_else(|problem| panic!("{yaml}: {problem}"))
}

/// Runs a whole table, so that one failure does not hide the next.
#[track_caller]
fn each<Row>(rows: &[Row], problem: impl Fn(&Row) -> Option<String>) {
    let problems: Vec<String> = rows.iter().filter_map(problem).collect();
    assert!(problems.is_empty(), "\n{}\n", problems.join("\n"));
}

/// The checks in the reference page's table, which has one of every kind.
fn documented() -> Vec<Check> {
    let rows = include_str!("../../../../docs/checks.md").lines().filter_map(|line| line.strip_prefix("| `"));
    rows.filter_map(|row| row.split('`').next()).filter(|code| code.contains(": ")).map(check).collect()
}
