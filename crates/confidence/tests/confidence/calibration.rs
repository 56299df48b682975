use ingrain_confidence::{Author, Calibration, Outcome, Reliability, Signal, Signals, auroc};

fn stating(calibration: &Calibration, confidence: f64) -> f64 {
    calibration.estimate(Author::Own, &Outcome::stated("m", confidence, true).signals).probability
}

#[test]
fn an_overconfident_model_comes_to_state_what_happens() {
    // It is right as often as the square of what it states.
    let mut random = fastrand::Rng::with_seed(7);
    let mut draw = || {
        let stated = 0.3 + 0.69 * random.f64();
        (stated, random.f64() < stated * stated)
    };
    let calibration = Calibration::new(
        "m",
        (0..1000).map(|_| draw()).map(|(stated, right)| Outcome::stated("m", stated, right)).collect(),
    );
    let fresh: Vec<(f64, bool)> = (0..4000).map(|_| draw()).collect();
    let calibrated: Vec<_> =
        fresh.iter().map(|&(stated, right)| (stating(&calibration, stated), right)).collect();
    assert!(Reliability::of("m", &fresh).error.unwrap() > 0.15);
    assert!(Reliability::of("m", &calibrated).error.unwrap() < 0.05);
}

#[test]
fn an_owner_who_only_corrects_does_not_get_a_flag_on_everything() {
    let complaints = |count| vec![Outcome { volunteered: true, ..Outcome::stated("m", 0.9, false) }; count];
    let (few, many) = (Calibration::new("m", complaints(1)), Calibration::new("m", complaints(500)));
    assert!(stating(&few, 0.9) < 0.9);
    assert!(stating(&many, 0.9) > 0.5);
}

#[test]
fn only_the_default_model_is_calibrated_from_the_start() {
    let signals = Signals(
        [Signal::Tokens, Signal::PTrue, Signal::Repeat, Signal::Sureness].map(|signal| (signal, 1.0)).into(),
    );
    let is_calibrated =
        |model| Calibration::new(model, Vec::new()).estimate(Author::Own, &signals).calibrated;
    assert_eq!((is_calibrated("local/default"), is_calibrated("work/other")), (true, false));
}

#[test]
fn the_area_counts_a_tie_as_half_and_needs_both_kinds() {
    assert_eq!(auroc(&[(0.9, true), (0.5, true), (0.5, false), (0.1, false)]), Some(0.875));
    assert_eq!(auroc(&[(0.9, true)]), None);
}
