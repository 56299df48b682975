//! What memories and tool results say of a claim. Costs no model call.

use std::collections::HashSet;

use ingrain_search::{content_terms, terms};
use ingrain_text::{fold, preview, truncate};

use crate::Claim;
use crate::claim::figures_in;

/// Of each text. A page's answer beyond this is estimated as any other.
const EVIDENCE_READ: usize = 40_000;
/// A longer text holds figures on other matters too, and so contradicts nothing.
const LONGEST_STATEMENT: usize = 300;

pub(crate) enum Finding {
    Supports,
    /// By this statement.
    Contradicts(String),
}

pub(crate) fn weigh(claim: &Claim, question: &str, evidence: &[String]) -> Option<Finding> {
    let asked = content_terms(question);
    let is_topic = |term: &String| {
        !term.starts_with(|c: char| c.is_ascii_digit())
            && (asked.contains(term) || claim.new_terms.contains(term))
    };
    // A statement on another matter may hold the same figure by chance.
    let bears = |text: &&String| {
        text.len() > LONGEST_STATEMENT
            || !text.contains(char::is_alphabetic)
            || terms(text).iter().any(is_topic)
    };
    let all = fold(
        &evidence
            .iter()
            .filter(bears)
            .map(|text| truncate(text, EVIDENCE_READ))
            .collect::<Vec<_>>()
            .join("\n"),
    );
    let is_supported = if claim.figures.is_empty() {
        let known: HashSet<String> = terms(&all).into_iter().collect();
        claim.new_terms.intersection(&known).count() * 2 > claim.new_terms.len()
    } else {
        let known: HashSet<String> = figures_in(&all).into_iter().collect();
        claim.figures.iter().all(|figure| known.contains(figure))
    };
    if is_supported {
        return Some(Finding::Supports);
    }
    let contradicts = |text: &&String| {
        let (said, figures) = (terms(text), figures_in(&fold(text)));
        let on_topic = asked.iter().filter(|term| said.contains(term)).count() * 4 >= asked.len().max(1) * 3;
        on_topic
            && figures.iter().any(|figure| !claim.asked_terms.contains(figure))
            && !claim.figures.iter().any(|figure| figures.contains(figure))
    };
    let mut statements =
        evidence.iter().filter(|text| !claim.figures.is_empty() && text.len() <= LONGEST_STATEMENT);
    statements.find(contradicts).map(|text| Finding::Contradicts(preview(text, LONGEST_STATEMENT)))
}
