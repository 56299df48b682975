//! Logistic regression that stays near a prior until the data says otherwise.

const MOST_ROUNDS: usize = 200;
const SETTLED: f64 = 1e-5;

pub(crate) struct Observation {
    /// Led by a 1, for the intercept.
    pub values: Vec<f64>,
    pub right: bool,
    pub weight: f64,
}

pub(crate) fn probability(weights: &[f64], values: &[f64]) -> f64 {
    let odds: f64 = weights.iter().zip(values).map(|(weight, value)| weight * value).sum();
    1.0 / (1.0 + (-odds).exp())
}

/// The likeliest weights under a normal prior of this `precision`, one coordinate at a time.
pub(crate) fn fit(prior: &[f64], precision: f64, observations: &[Observation]) -> Vec<f64> {
    let mut weights = prior.to_vec();
    for _ in 0..MOST_ROUNDS {
        let mut largest_step: f64 = 0.0;
        for at in 0..weights.len() {
            let (mut slope, mut curvature) = (precision * (prior[at] - weights[at]), precision);
            for Observation { values, right, weight } in observations {
                let expected = probability(&weights, values);
                slope += weight * (f64::from(*right) - expected) * values[at];
                curvature += weight * expected * (1.0 - expected) * values[at] * values[at];
            }
            // Far from the optimum a whole Newton step overshoots.
            let step = (slope / curvature).clamp(-0.5, 0.5);
            weights[at] += step;
            largest_step = largest_step.max(step.abs());
        }
        if largest_step < SETTLED {
            break;
        }
    }
    weights
}
