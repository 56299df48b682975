use ingrain_drive::{Band, Tuning, redact_personal};

use crate::world::World;

#[test]
fn each_need_of_each_preset_has_8_to_11_actions_over_all_bands() {
    for (preset, count) in [("default", 10), ("assistant", 5)] {
        let tuning = Tuning::parse(&format!("preset = '{preset}'")).unwrap();
        assert_eq!(tuning.needs.len(), count);
        for need in tuning.needs.keys() {
            let bands: Vec<Band> = tuning.actions_of(need).map(|(_, action)| action.band()).collect();
            assert!((8..=11).contains(&bands.len()), "{need}");
            assert!(Band::ALL.iter().all(|band| bands.contains(band)), "{need}");
        }
    }
}

#[test]
fn a_partial_file_changes_only_what_it_names() {
    let tuning = Tuning::parse(
        "[needs.closure]\ndecay_hours = 6\neffects.coherence = 0.5\n[actions.backup]\nweight = 0",
    )
    .unwrap();
    let closure = &tuning.needs["closure"];
    assert_eq!([closure.decay_hours.0, closure.importance.0], [6.0, 7.0]);
    assert_eq!([closure.effects["coherence"].0, closure.effects["autonomy"].0], [0.5, 0.1]);
    assert!(tuning.actions_of("security").all(|(id, _)| id != "backup"));
}

#[test]
fn each_fault_names_its_line_and_its_cure() {
    let faults = [
        ("\n[needs.closure]\ndecay_hour = 6", 3, "the nearest is `decay_hours`"),
        ("[needs.closure]\n\ndecay_hours = 0", 3, "from 0.01"),
        ("[needs.closure]\nimportance = nan", 2, "out of range"),
        ("\n\n[needs.clossure]\ndecay_hours = 6", 3, "a new one needs `importance`"),
        ("\n[needs.closure]\neffects.autonomi = 0.1", 2, "the nearest is `autonomy`"),
        ("[actions.backup]\nwhen = 'todo'", 2, "the nearest is `todos`"),
        ("\n[actions.backup]\nevidence = 'command'", 2, "`verify`"),
        ("\npreset = 'asistant'", 2, "`assistant`"),
        ("[night]\nfrom = '25:00'", 2, "hour"),
        ("\n[needs", 2, ""),
    ];
    for (text, line, cure) in faults {
        let problem = Tuning::parse(text).unwrap_err();
        assert!(problem.line == Some(line) && problem.message.contains(cure), "{text}: {problem}");
    }
}

#[tokio::test]
async fn a_file_saved_on_windows_reads_alike_and_a_broken_one_is_named() {
    let world =
        World::new("\u{feff}preset = 'assistant'\r\n\r\n[needs.accuracy]\r\nimportance = 3\r\n").await;
    assert_eq!(world.drive().await.tuning.needs["accuracy"].importance.0, 3.0);
    world.write("needs.toml", "\n[cycle]\nslot = 1\n");
    assert!(world.service.drive_status("main").await.unwrap_err().message.contains("needs.toml, line 3"));
}

#[test]
fn redaction_hides_what_is_personal_and_leaves_ordinary_text() {
    let personal = "ann@example.org paid 4111 1111 1111 1111 from 192.0.2.7 and 2001:db8::1, see /home/ann/notes.md, token=abc123xyz";
    assert_eq!(
        redact_personal(personal),
        "[EMAIL] paid [CARD] from [IP] and [IP], see ~/notes.md, token=[REDACTED]"
    );
    let ordinary = "the key insight is in site/home/a-very-long-file-name-about-the-quarterly-figures.md, \
                    at 2030-03-04T08:15:30Z or 08:15:30, order 1234567890123, version 1.2.3, Vec::new";
    assert_eq!(redact_personal(ordinary), ordinary);
}
