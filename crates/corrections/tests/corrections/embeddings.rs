use std::sync::Mutex;

use async_trait::async_trait;
use futures::executor::block_on;
use ingrain_corrections::{Certainty, Detector, Teaching, Utterance};
use ingrain_model::{Embedder, ModelError};

use crate::EXCHANGE;

const OPEN: &str = "You could trim the sails a little";

/// Puts each example on the axis of its label, and every other text at `unknown`.
struct ByLabel {
    name: &'static str,
    unknown: Result<[f32; 3], ()>,
    batches: Mutex<Vec<usize>>,
}

impl ByLabel {
    fn new(name: &'static str, unknown: Result<[f32; 3], ()>) -> Self {
        Self { name, unknown, batches: Mutex::default() }
    }
}

#[async_trait]
impl Embedder for ByLabel {
    fn name(&self) -> &str {
        self.name
    }

    async fn embed(&self, texts: &[String]) -> Result<Vec<Vec<f32>>, ModelError> {
        self.batches.lock().unwrap().push(texts.len());
        let unknown = self.unknown.map_err(|()| ModelError::Setup("no model".into()))?;
        let sections: Vec<_> = include_str!("../../data/examples.txt").split("\n[").skip(1).collect();
        let vector = |text: &String| match sections
            .iter()
            .position(|section| section.lines().any(|line| line == text))
        {
            Some(label) => (0..3).map(|axis| f32::from(axis == label)).collect(),
            None => unknown.to_vec(),
        };
        Ok(texts.iter().map(vector).collect())
    }
}

fn verdict(detector: &Detector, text: &str, embedder: &ByLabel) -> Option<(Teaching, Certainty)> {
    let reading = block_on(detector.read(Utterance { text, previous: Some(EXCHANGE) }, Some(embedder)));
    reading.map(|reading| (reading.teaching, reading.certainty))
}

#[test]
fn the_nearest_examples_settle_what_words_leave_open() {
    let detector = Detector::new();
    let rule = ByLabel::new("rule", Ok([1.0, 0.0, 0.0]));
    let fact = ByLabel::new("fact", Ok([0.0, 1.0, 0.0]));
    let nothing = ByLabel::new("nothing", Ok([0.0, 0.0, 1.0]));
    assert_eq!(verdict(&detector, OPEN, &rule), Some((Teaching::Rule, Certainty::Sure)));
    assert_eq!(verdict(&detector, "I restore clocks", &fact), Some((Teaching::Fact, Certainty::Sure)));
    assert_eq!(verdict(&detector, OPEN, &nothing), None);
}

#[test]
fn what_words_settle_costs_no_embedding() {
    let embedder = ByLabel::new("rule", Ok([1.0, 0.0, 0.0]));
    for text in ["What is TCP?", "thanks!", "Write a poem. No commas.", "这次用英文", "Stop using emojis."]
    {
        verdict(&Detector::new(), text, &embedder);
    }
    assert_eq!(*embedder.batches.lock().unwrap(), [0; 0]);
}

#[test]
fn the_examples_are_embedded_once() {
    let (detector, embedder) = (Detector::new(), ByLabel::new("rule", Ok([1.0, 0.0, 0.0])));
    verdict(&detector, OPEN, &embedder);
    verdict(&detector, OPEN, &embedder);
    assert!(matches!(embedder.batches.lock().unwrap()[..], [_, 1, 1]));
}

#[test]
fn a_failing_or_senseless_embedder_leaves_the_verdict_to_words() {
    for unknown in [Err(()), Ok([f32::NAN; 3])] {
        let embedder = ByLabel::new("broken", unknown);
        assert_eq!(verdict(&Detector::new(), OPEN, &embedder), None);
        assert_eq!(
            verdict(&Detector::new(), "Use a deque", &embedder),
            Some((Teaching::Rule, Certainty::Doubtful))
        );
    }
}

#[test]
fn a_question_with_a_word_after_it_raises_no_suspicion() {
    let embedder = ByLabel::new("rule", Ok([1.0, 0.0, 0.0]));
    for text in [
        "Which of them is cheapest? (Oslo)",
        "And how long would that take? (a1)",
        "What could I add to it? 2",
    ] {
        let utterance = Utterance { text, previous: Some(EXCHANGE) };
        assert_eq!(block_on(Detector::new().read_or_suspect(utterance, Some(&embedder))), None, "{text}");
    }
    assert_eq!(*embedder.batches.lock().unwrap(), [0; 0]);
}
