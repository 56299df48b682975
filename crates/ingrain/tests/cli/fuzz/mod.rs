//! No text makes one of our own parsers panic or run away. See docs/faults.md for longer runs.

mod mutation;

use std::fs;
use std::path::Path;

use ingrain_checks::{Check, Reply, grounds, lost_content, suggest};
use ingrain_drive::{Needs, Tuning, simulate};
use ingrain_identity::Soul;
use ingrain_intentions::{read_request, read_time};
use ingrain_rules::{Rule, Tier};
use ingrain_service::{Home, Options, Service};
use ingrain_text::Language;
use jiff::tz::TimeZone;
use jiff::{Timestamp, ZonedDateTime};
use mutation::fuzz;
use tempfile::TempDir;
use tokio::runtime::Runtime;

const BETWEEN_SAMPLES: &str = "\n=====\n";

fn read(name: &str) -> String {
    fs::read_to_string(format!("tests/cli/fuzz/samples/{name}.txt")).unwrap()
}

fn fuzz_samples(name: &str, parse: impl FnMut(&str) -> bool + Send + 'static) {
    fuzz(&Vec::from_iter(read(name).split(BETWEEN_SAMPLES)), parse);
}

/// The night before the clocks go forward.
fn now() -> ZonedDateTime {
    let at: Timestamp = "2030-03-09T23:30:00Z".parse().unwrap();
    at.to_zoned_datetime(TimeZone::get("America/New_York").unwrap())
}

fn rule(text: &str) -> Option<Rule> {
    Rule::parse("fuzzed", Tier::Experience, text).ok()
}

fn apply(check: &Check, reply: &str) {
    check.is_waived_by(reply);
    if check.verify(&Reply::new(reply)).is_some()
        && let Some(mended) = check.mend(reply)
    {
        assert!(check.verify(&Reply::new(&mended)).is_none(), "the repair fails {check:?}");
    }
}

#[test]
fn soul() {
    fuzz_samples("souls", |text| Soul::parse(text).is_ok());
}

#[test]
fn rules() {
    let replies = read("replies");
    fuzz_samples("rules", move |text| {
        let Some(rule) = rule(text) else { return false };
        let reply = replies.split(BETWEEN_SAMPLES).cycle().nth(text.len() % 16).unwrap();
        rule.checks.iter().take(20).for_each(|check| apply(check, reply));
        rule.to_file().is_ok()
    });
}

#[test]
fn checks_on_replies() {
    let rules: Vec<Rule> = read("rules").split(BETWEEN_SAMPLES).filter_map(rule).collect();
    fuzz_samples("replies", move |reply| {
        rules[reply.len() % rules.len()].checks.iter().for_each(|check| apply(check, reply));
        lost_content(reply, "It was 5 km on 2024-03-05.", &[]);
        true
    });
}

#[test]
fn corrections() {
    let replies = read("replies");
    fuzz_samples("corrections", move |words| {
        let rejected = replies.split(BETWEEN_SAMPLES).cycle().nth(words.len() % 16).unwrap();
        ingrain_corrections::statement_of(words);
        grounds(words, rejected);
        !suggest(words, Some(rejected)).is_empty() || !suggest(words, None).is_empty()
    });
}

#[test]
fn reply_splitting() {
    let (replies, long) = (read("replies"), read("replies").repeat(8));
    fuzz(&Vec::from_iter(replies.split(BETWEEN_SAMPLES).chain([long.as_str()])), |reply| {
        let styled = ingrain_telegram::render(reply);
        let parts = styled.split();
        for part in &parts {
            let units = part.text.encode_utf16().count();
            assert!(units <= 4096 && part.entities.iter().all(|it| it.offset + it.length <= units));
        }
        let visible = |text: &str| text.split_whitespace().collect::<String>();
        assert_eq!(parts.iter().map(|part| visible(&part.text)).collect::<String>(), visible(&styled.text));
        true
    });
}

#[test]
fn time_phrases() {
    let now = now();
    fuzz(&Vec::from_iter(read("times").lines()), move |text| {
        let is_request = read_request(text, &now, Language::default()).is_some_and(|read| read.is_ok());
        let Ok(schedule) = read_time(text, &now, Language::default()) else { return is_request };
        schedule.rhythm(Language::default());
        if let Some(first) = schedule.first(now.timestamp(), now.time_zone()) {
            assert!(schedule.next_after(first, now.time_zone()).is_none_or(|next| next > first));
        }
        true
    });
}

#[test]
fn needs() {
    let now = now();
    fuzz_samples("needs", move |text| {
        let Ok(tuning) = Tuning::parse(text) else { return false };
        simulate(&tuning, Needs::default(), now.time_zone(), now.timestamp(), 1, 1);
        true
    });
}

/// A sample is a folder: each of its files follows a line of `@@ NAME`. Only the sample's own names
/// are written, so no damage leads out of the folder.
fn fuzz_importer(name: &str, import: impl AsyncFn(&Service, &Path) -> bool + Send + 'static) {
    let (folder, runtime, sample) = (TempDir::new().unwrap(), Runtime::new().unwrap(), read(name));
    let mut options = Options::new(Home::at(folder.path().join("home")));
    options.config = Some(ingrain_service::Config::default());
    let service = runtime.block_on(Service::open(options)).unwrap();
    fuzz_samples(name, move |text| {
        let source = folder.path().join("source");
        for heading in sample.lines().filter(|line| line.starts_with("@@ ")) {
            let file = source.join(heading.trim_start_matches("@@ "));
            let rest = text.split_once(&format!("{heading}\n")).unwrap_or_default().1;
            fs::create_dir_all(file.parent().unwrap()).unwrap();
            fs::write(file, rest.split("@@ ").next().unwrap()).unwrap();
        }
        runtime.block_on(import(&service, &source))
    });
}

#[test]
fn import_openclaw() {
    fuzz_importer("openclaw", async |service, from| service.import_openclaw(from, true).await.is_ok());
}

#[test]
fn import_genes() {
    fuzz_importer("genes", async |service, from| service.import_genes("main", from, true).await.is_ok());
}

#[test]
fn import_needs() {
    fuzz_importer("pyramid", async |service, from| service.import_needs("main", from, true).await.is_ok());
}

#[test]
fn import_events() {
    fuzz_importer("events", async |service, from| {
        service.import_events(&from.join("events.jsonl"), true).await.is_ok()
    });
}
