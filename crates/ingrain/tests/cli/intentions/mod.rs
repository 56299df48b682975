use ingrain_scripted::Answer;

use crate::sandbox::Sandbox;

#[tokio::test]
async fn tasks_are_set_run_and_steered_from_the_command_line() {
    let sandbox = Sandbox::new().await;
    let intentions = async |words: &[&str]| sandbox.ok(&[&["drive", "intentions"], words].concat()).await;
    assert!(sandbox.ok(&["chat", "-m", "remind me in 2 hours to stretch"]).await.contains("ingrain serve"));
    assert!(intentions(&["add", "Say", "hello", "--paused"]).await.starts_with("Task #2 · paused"));
    intentions(&["enable", "2"]).await;
    sandbox.model.push(Answer::text("Hello there."));
    intentions(&["run"]).await;
    assert!(intentions(&["show", "2"]).await.ends_with("Hello there.\n"));
    assert!(intentions(&["briefing"]).await.contains("Say hello"));
    intentions(&["cancel", "1"]).await;
    assert!(intentions(&[]).await.starts_with("No tasks"));

    let follow = async |need| {
        sandbox.run(&["drive", "followup", "add", "Ask Ann", "--in", "4h", "--need", need]).await
    };
    assert!(follow("closur").await.stderr.contains("closure"));
    assert_eq!(follow("closure").await.code, 0);
    assert_eq!(sandbox.json(&["drive", "followup"]).await[0]["need"], "closure");
}
