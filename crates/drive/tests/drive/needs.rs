use fastrand::Rng;
use ingrain_drive::{Band, Needs, Prospects, Tuning, simulate, tension};
use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

fn morning() -> Timestamp {
    "2030-03-04T08:00:00Z".parse().unwrap()
}

fn after(hours: i64) -> Timestamp {
    morning() + SignedDuration::from_hours(hours)
}

fn needs_at(tuning: &Tuning, level: f64) -> Needs {
    let mut needs = Needs::default();
    needs.decay(tuning, &TimeZone::UTC, morning());
    needs.each.values_mut().for_each(|state| state.satisfaction = level);
    needs
}

fn everything(tuning: &Tuning) -> Prospects {
    Prospects { eligible: tuning.actions.keys().cloned().collect(), ..Prospects::default() }
}

#[test]
fn tension_and_probability_match_all_52_vectors() {
    let tuning = Tuning::parse("").unwrap();
    let rows: Vec<Vec<&str>> =
        include_str!("data/tension.csv").lines().skip(1).map(|row| row.split(',').collect()).collect();
    assert_eq!(rows.len(), 52);
    for row in rows {
        let [importance, satisfaction, expected, percent] =
            [1, 2, 3, 4].map(|at| row[at].parse::<f64>().unwrap());
        assert_eq!(tuning.needs[row[0]].importance.0, importance);
        assert!((tension(importance, satisfaction) - expected).abs() < 1e-9, "{row:?}");
        assert_eq!(f64::from(tuning.probability(importance, satisfaction)), percent, "{row:?}");
    }
}

#[test]
fn nights_count_half_and_follow_the_clocks_change() {
    let (tuning, zone) = (Tuning::parse("").unwrap(), TimeZone::get("America/New_York").unwrap());
    // From noon to noon, over a night of seven hours.
    let (mut needs, noons) = (Needs::default(), ["2030-03-09T12:00-05:00", "2030-03-10T12:00-04:00"]);
    noons.iter().for_each(|noon| needs.decay(&tuning, &zone, noon.parse().unwrap()));
    assert!((needs.each["autonomy"].satisfaction - (2.0 - (16.0 + 3.5) / 36.0)).abs() < 1e-9);
    needs.decay(&tuning, &zone, Timestamp::MAX);
    assert!(needs.each.values().all(|state| state.satisfaction == 0.5));
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 48, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn the_state_does_not_depend_on_how_often_it_is_read(steps in prop::collection::vec(0..900_i64, 1..40)) {
        let (tuning, zone) = (Tuning::parse("").unwrap(), TimeZone::get("America/New_York").unwrap());
        let (mut often, mut once, mut now) = (needs_at(&tuning, 3.0), needs_at(&tuning, 3.0), morning());
        for minutes in steps {
            now += SignedDuration::from_mins(minutes);
            often.decay(&tuning, &zone, now);
        }
        once.decay(&tuning, &zone, now);
        for (name, state) in &once.each {
            prop_assert!((state.satisfaction - often.each[name].satisfaction).abs() < 1e-9, "{name}");
        }
    }
}

#[test]
fn over_90_days_no_need_starves_and_none_takes_over() {
    for preset in ["default", "assistant"] {
        let tuning = Tuning::parse(&format!("preset = '{preset}'")).unwrap();
        for (seed, start) in [(1, 2.0), (2, 0.5), (3, 3.0)] {
            let run = simulate(&tuning, needs_at(&tuning, start), &TimeZone::UTC, morning(), 90, seed);
            for (name, course) in &run.needs {
                let share = f64::from(course.actions) / f64::from(run.actions);
                assert!(
                    course.longest_starved_hours < 48.0 && course.mean > 1.5,
                    "{preset} {name}: {}",
                    course.mean
                );
                // Understanding decays fastest and nothing else feeds it, which comes to about a third.
                assert!(share < 0.35, "{preset} {name}: {share}");
            }
        }
    }
}

#[test]
fn needs_that_decay_alike_take_equal_turns_whatever_their_importance() {
    let mut tuning = Tuning::parse("").unwrap();
    let decay_hours = tuning.needs["closure"].decay_hours;
    for need in tuning.needs.values_mut() {
        need.decay_hours = decay_hours;
        need.effects.clear();
    }
    let run = simulate(&tuning, needs_at(&tuning, 2.0), &TimeZone::UTC, morning(), 90, 1);
    for (name, course) in &run.needs {
        let share = f64::from(course.actions) / f64::from(run.actions);
        assert!((0.085..0.115).contains(&share), "{name}: {share}");
    }
}

#[test]
fn effects_go_one_hop_and_only_with_an_impact() {
    let tuning = Tuning::parse("").unwrap();
    let mut needs = needs_at(&tuning, 1.5);
    needs.satisfy(&tuning, "closure", 0.0, morning());
    assert_eq!(needs, needs_at(&tuning, 1.5));
    needs.satisfy(&tuning, "closure", 3.0, morning());
    let moved: Vec<_> = needs.levels().into_iter().filter(|(_, level)| *level != 1.5).collect();
    let expected = [("autonomy", 1.6), ("closure", 3.0), ("coherence", 1.7), ("competence", 1.65)];
    assert_eq!(moved, expected.map(|(need, level)| (need.to_owned(), level)));
}

#[test]
fn a_deprived_need_drags_once_in_four_hours() {
    let tuning = Tuning::parse("").unwrap();
    let mut needs = needs_at(&tuning, 2.0);
    needs.shift("security", -1.0);
    let levels = [0, 3, 4].map(|hours| {
        needs.drag(&tuning, after(hours));
        needs.levels()["autonomy"]
    });
    assert_eq!(levels, [1.8, 1.8, 1.6]);
}

#[test]
fn one_starving_need_comes_before_those_of_more_tension() {
    let tuning = Tuning::parse("").unwrap();
    let mut needs = needs_at(&tuning, 0.5);
    needs.each.get_mut("expression").unwrap().served_at = after(-60);
    needs.each.get_mut("recognition").unwrap().served_at = after(-50);
    let chosen = needs.choose(&tuning, &everything(&tuning), morning(), &mut Rng::with_seed(1));
    let slots: Vec<_> = chosen.iter().map(|it| (it.need.as_str(), it.is_starving)).collect();
    assert_eq!(slots, [("expression", true), ("security", false), ("integrity", false)]);
    assert!(chosen.iter().all(|it| tuning.actions[&it.action].band() == Band::High));
}

#[test]
fn above_two_a_tie_goes_to_the_longest_unserved_and_a_recent_action_is_avoided() {
    let tuning = Tuning::parse("cycle.slots = 1\nlevels.'2.5'.base = 100").unwrap();
    let (mut needs, mut dice) = (needs_at(&tuning, 2.5), Rng::with_seed(1));
    needs.each.get_mut("expression").unwrap().served_at = after(-5);
    let mut chosen: Vec<_> =
        (0..8).flat_map(|_| needs.choose(&tuning, &everything(&tuning), morning(), &mut dice)).collect();
    assert!(chosen.iter().all(|it| it.need == "expression"));
    chosen.sort_by_key(|it| it.action.clone());
    chosen.dedup();
    assert_eq!(chosen.len(), 8);
}

#[test]
fn surplus_gathers_only_while_every_need_is_met_and_buys_high_actions() {
    let tuning = Tuning::parse("cycle.slots = 0").unwrap();
    let (mut needs, mut dice) = (needs_at(&tuning, 2.5), Rng::with_seed(1));
    let mut surplus_after = |needs: &mut Needs, hours| {
        needs.choose(&tuning, &Prospects::default(), after(hours), &mut dice);
        needs.each["expression"].surplus
    };
    assert_eq!([0, 10, 100].map(|hours| surplus_after(&mut needs, hours)), [0.0, 10.0, 48.0]);
    let mut deprived = needs_at(&tuning, 2.5);
    deprived.shift("security", -1.6);
    assert_eq!([0, 10].map(|hours| surplus_after(&mut deprived, hours)), [0.0, 0.0]);

    let tuning = Tuning::parse("cycle.slots = 10\nlevels.'2.5'.base = 100").unwrap();
    let mut spontaneous = 0;
    for seed in 0..200 {
        let mut needs = needs.clone();
        let chosen = needs.choose(&tuning, &everything(&tuning), after(100), &mut Rng::with_seed(seed));
        let is_high = chosen.iter().any(|it| it.need == "expression" && it.is_spontaneous);
        let spend = (48.0 - needs.each["expression"].surplus) / if is_high { 1.0 } else { 0.3 };
        assert!((6.0..=38.4).contains(&spend), "{spend}");
        assert_eq!(needs.each["security"].surplus, 48.0);
        spontaneous += usize::from(is_high);
    }
    // 15% without surplus, and about 40% with it.
    assert!((60..105).contains(&spontaneous), "{spontaneous}");
}

#[test]
fn boredom_echo_and_triggers_add_up_to_a_cap() {
    let tuning = Tuning::parse("").unwrap();
    let mut state = needs_at(&tuning, 2.0).each["closure"].clone();
    let bored = [
        state.lift(&tuning, 0.0, after(24)),
        state.lift(&tuning, 0.0, after(240)),
        state.lift(&tuning, 0.04, after(240)),
    ];
    state.spontaneous_at = Some(morning());
    let lifts = [bored[0], bored[1], bored[2], state.lift(&tuning, 0.0, after(12))];
    assert_eq!(lifts.map(|lift| (lift * 1000.0).round()), [30.0, 90.0, 120.0, 55.0]);
}
