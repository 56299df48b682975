use ingrain_mcp::McpSettings;
use ingrain_tools::{Scene, Verdict};
use serde_json::{Value, json};

use crate::fixture::{Notes, Transport, call, names, servers, strings, tool};

#[tokio::test]
#[ignore = "needs the MCP Python SDK"]
async fn a_servers_own_word_spares_a_question_only_if_the_owner_trusts_it() {
    let mut notes = Notes::new(Transport::Stdio, "modern").await;
    notes.settings.read_only = strings(&["data"]);
    let (arguments, scene) = (json!({ "text": "tea" }), Scene::default());
    for trusted in [false, true] {
        notes.settings.trusted = trusted;
        let servers = notes.servers();
        let (echo, save) = (tool(&servers, "echo").await, tool(&servers, "save").await);

        assert_eq!(tool(&servers, "data").await.risk(&arguments, &scene), Verdict::Allow);
        assert_eq!(echo.risk(&arguments, &scene) == Verdict::Allow, trusted);
        assert_eq!(echo.is_external(), !trusted);
        assert_eq!(*echo.spec().parameters, json!({ "type": "object", "properties": {} }));
        assert!(save.deletes(&arguments) && save.is_external() && !echo.deletes(&arguments));
        let Verdict::Ask { question, grant } = save.risk(&arguments, &scene) else { panic!("it must ask") };
        assert!(question.contains(r#"{"text":"tea"}"#));
        assert_eq!(grant, r#"mcp "notes" "save""#);
    }
}

#[tokio::test]
#[ignore = "needs the MCP Python SDK"]
async fn a_server_starts_once_and_only_for_its_agents_and_offers_only_the_listed_tools() {
    let mut notes = Notes::new(Transport::Stdio, "modern").await;
    notes.settings.agents = Some(strings(&["main"]));
    notes.settings.tools = Some(strings(&["echo", "ehco"]));
    let servers = notes.servers();

    let (tools, warnings) = servers.tools("luna").await;
    assert_eq!((tools.len(), warnings.len(), notes.count("started")), (0, 0, 0));

    let (first, second) = tokio::join!(names(&servers), names(&servers));
    assert_eq!([first, second], [["notes__echo"]; 2]);
    assert!(servers.tools("main").await.1.concat().contains("`ehco` that the server lacks"));

    servers.shutdown().await;
    assert_eq!(names(&servers).await, [""; 0]);
    assert_eq!((notes.count("started"), notes.count("closed")), (1, 1));
}

#[tokio::test]
#[ignore = "needs the MCP Python SDK"]
async fn a_program_sees_only_the_variables_that_it_is_given() {
    let mut notes = Notes::new(Transport::Stdio, "modern").await;
    notes.settings.env.insert("COLOUR".into(), "green".into());
    notes.settings.cwd = Some(notes.folder());

    let seen = call(&notes.servers(), "environment", json!({})).await.unwrap().text;

    assert!(!seen.contains("INGRAIN_TEST_PYTHON") && !seen.contains("CARGO_"), "{seen}");
    let seen: Value = serde_json::from_str(&seen).unwrap();
    assert_eq!([&seen["COLOUR"], &seen["NOTES_KEY"]], ["green", "[REDACTED]"]);
    assert_eq!(seen["cwd"], json!(notes.folder()));
}

#[tokio::test]
#[ignore = "needs the MCP Python SDK"]
async fn a_hanging_server_costs_only_its_own_tools_and_a_crowd_of_tools_is_cut() {
    let mut notes = Notes::new(Transport::Stdio, "modern").await;
    notes.settings.args.extend(strings(&["--filler", "100"]));
    let hanging = McpSettings {
        command: Some("sleep".into()),
        args: strings(&["600"]),
        startup_timeout: Some(0.1),
        ..Default::default()
    };

    let (tools, warnings) =
        servers([("asleep", hanging), ("notes", notes.settings.clone())]).tools("main").await;

    assert_eq!((tools.len(), warnings.len()), (100, 2));
    assert!(warnings[0].contains("[mcp.asleep]") && warnings[1].contains("at most 100"), "{warnings:?}");
}
