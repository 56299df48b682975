use std::fs;

use serde_json::json;

use crate::sandbox::{Ran, Sandbox};

const NEEDS: &str = "home/agents/main/needs.toml";

#[tokio::test]
async fn status_cycle_and_satisfy_work_by_hand_with_the_drive_off() {
    let sandbox = Sandbox::new().await;
    let status = sandbox.json(&["drive", "status"]).await;
    let closure = &status["needs"]["closure"];
    assert_eq!(
        json!([closure["satisfaction"], closure["tension"], closure["probability"], status["gate"]]),
        json!([2.0, 1.0, 51, "clear"])
    );

    sandbox.write(NEEDS, "levels.'1.5'.base = 100");
    assert!(sandbox.ok(&["drive", "cycle", "--seed", "1"]).await.contains("Back up the home"));
    assert!(sandbox.ok(&["drive", "cycle"]).await.starts_with("Gate: blocked"));
    assert!(sandbox.ok(&["drive", "gate", "run"]).await.contains("reads back whole"));
    assert_eq!(sandbox.ok(&["drive", "cycle"]).await, "HEARTBEAT_OK\n");
    assert!(sandbox.ok(&["chat", "-m", "/drive gate"]).await.contains("Execution rate 100%"));

    sandbox.ok(&["drive", "satisfy", "Closure", "0.5", "--reason", "wrote to ann@example.org"]).await;
    assert!(sandbox.ok(&["drive", "audit"]).await.contains("reason=\"wrote to [EMAIL]\""));
    for (arguments, cause) in [
        (["closure", "-1"], "from 0 to 3"),
        (["closure", "NaN"], "from 0 to 3"),
        (["closer", "1"], "closure"),
    ] {
        let ran = sandbox.run(&[&["drive", "satisfy"], &arguments[..]].concat()).await;
        assert!(ran.code == 1 && ran.stderr.contains(cause), "{ran:?}");
    }
    assert!(sandbox.model.requests().is_empty());
}

#[tokio::test]
async fn a_verifying_command_must_exit_with_0_and_in_time() {
    let sandbox = Sandbox::new().await;
    let config = fs::read_to_string(sandbox.path("home/config.toml")).unwrap();
    sandbox.write("home/config.toml", &(config + "[limits]\ntool_seconds = 2\n"));
    let action = "title = 'Build'\nneeds = ['closure']\nimpact = 1\nweight = 1\nwhen = 'always'\nwork = 'outside'\nverify = 'sh check.sh'";
    sandbox.write(
        NEEDS,
        &format!("levels.'2.0'.base = 100\nactions.backup.weight = 0\n[actions.build]\n{action}"),
    );
    sandbox.ok(&["drive", "cycle"]).await;
    for (script, code) in [("exit 3", 1), ("sleep 60", 1), ("exit 0", 0)] {
        sandbox.write("home/agents/main/workspace/check.sh", script);
        let ran = sandbox.run(&["drive", "gate", "done", "1"]).await;
        assert_eq!(ran.code, code, "{script}: {ran:?}");
    }
}

#[tokio::test]
async fn a_simulation_plots_and_changes_nothing() {
    let sandbox = Sandbox::new().await;
    assert!(
        sandbox.ok(&["drive", "simulate", "--days", "7", "--svg", "plot.svg"]).await.contains("336 cycles")
    );
    assert_eq!(fs::read_to_string(sandbox.path("plot.svg")).unwrap().matches("<polyline").count(), 10);
    assert_eq!(sandbox.json(&["drive", "audit"]).await, json!([]));
}

#[tokio::test]
async fn a_unit_is_written_and_removed_and_anothers_is_left_alone() {
    let sandbox = Sandbox::new().await;
    let units = [
        ("systemd", ".config/systemd/user/ingrain.service", "R&D 100%%\""),
        ("launchd", "Library/LaunchAgents/ingrain.plist", "R&amp;D 100%<"),
    ];
    for (init, file, home) in units {
        let run = async |verb| {
            let mut command = sandbox.command(&["service", verb, "--init", init]);
            command
                .env("HOME", sandbox.path("user"))
                .env("INGRAIN_HOME", sandbox.path("R&D 100%"))
                .env_remove("XDG_CONFIG_HOME");
            Ran::from(command.output().await.unwrap()).code
        };
        let file = format!("user/{file}");
        assert_eq!(run("install").await, 0);
        let unit = fs::read_to_string(sandbox.path(&file)).unwrap();
        assert!(unit.contains(env!("CARGO_BIN_EXE_ingrain")) && unit.contains(home), "{unit}");
        assert_eq!((run("uninstall").await, sandbox.path(&file).exists()), (0, false));
        sandbox.write(&file, "mine");
        assert_eq!((run("install").await, run("uninstall").await), (1, 1));
        assert_eq!(fs::read_to_string(sandbox.path(&file)).unwrap(), "mine");
    }
}
