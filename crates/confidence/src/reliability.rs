//! Whether a stated 80% is right 80% of the time.

use serde::Serialize;

const BINS: usize = 10;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Reliability {
    pub model: String,
    pub outcomes: usize,
    /// The expected calibration error, over ten bins of equal width.
    pub error: Option<f64>,
    /// Those that are not empty.
    pub bins: Vec<Bin>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Bin {
    /// The mean confidence.
    pub stated: f64,
    /// The share that was right.
    pub right: f64,
    pub count: usize,
}

impl Reliability {
    /// Each answer is its confidence, and whether it was right.
    pub fn of(model: &str, answers: &[(f64, bool)]) -> Self {
        let mut sums = [Bin::default(); BINS];
        for &(stated, right) in answers {
            let sum = &mut sums[((stated * BINS as f64) as usize).min(BINS - 1)];
            *sum = Bin {
                stated: sum.stated + stated,
                right: sum.right + f64::from(right),
                count: sum.count + 1,
            };
        }
        let gaps: f64 = sums.iter().map(|sum| (sum.stated - sum.right).abs()).sum();
        let mean = |sum: &Bin| Bin {
            stated: sum.stated / sum.count as f64,
            right: sum.right / sum.count as f64,
            ..*sum
        };
        Self {
            model: model.to_owned(),
            outcomes: answers.len(),
            error: (!answers.is_empty()).then(|| gaps / answers.len() as f64),
            bins: sums.iter().filter(|sum| sum.count > 0).map(mean).collect(),
        }
    }
}

/// The chance that a right answer scores above a wrong one. None unless there are both.
pub fn auroc(answers: &[(f64, bool)]) -> Option<f64> {
    let mut wrong: Vec<f64> = answers.iter().filter(|(_, right)| !right).map(|(score, _)| *score).collect();
    wrong.sort_by(f64::total_cmp);
    // A tie counts for half.
    let twice_beaten = |score: f64| {
        wrong.partition_point(|other| *other < score) + wrong.partition_point(|other| *other <= score)
    };
    let wins: usize = answers.iter().filter(|(_, right)| *right).map(|(score, _)| twice_beaten(*score)).sum();
    let pairs = wrong.len() * (answers.len() - wrong.len());
    (pairs > 0).then(|| wins as f64 / (2 * pairs) as f64)
}
