use ingrain_drive::Satisfy;
use ingrain_evolve::{Signal, SignalClass};
use ingrain_intentions::NewIntention;
use ingrain_scripted::{Answer, Database};
use ingrain_service::Caller;
use ingrain_store::Entry;
use ingrain_text::Origin;
use serde_json::json;

use crate::world::{REPORT, World, only};

#[tokio::test(flavor = "multi_thread")]
async fn concurrent_cycles_and_marks_lose_no_update() {
    for database in Database::all().await {
        let needs = only(&[("write", "when = 'always'\nwork = 'outside'")])
            + "[needs.other]\nimportance = 1\ndecay_hours = 8";
        let world = World::on(database, "interactive", "", &needs).await;
        world.drive().await;
        let services = [world.service.clone(), world.another_process().await];
        let tasks = (0..32).map(|index| {
            let service = services[index % 2].clone();
            tokio::spawn(async move {
                let satisfy = Satisfy { need: "other".into(), impact: Some(0.02), reason: None };
                let (cycled, marked) = tokio::join!(
                    service.drive_cycle("main", None),
                    service.drive_satisfy(&Caller::Owner, "main", satisfy)
                );
                marked.unwrap();
                cycled.unwrap().actions.len()
            })
        });
        let proposed: usize = futures::future::try_join_all(tasks).await.unwrap().into_iter().sum();
        assert_eq!((proposed, world.level("other").await), (1, 2.64));
    }
}

#[tokio::test]
async fn a_seed_repeats_a_cycle_and_no_model_is_called() {
    let mut reports = Vec::new();
    for _ in 0..2 {
        let world = World::new("levels.'2.0'.base = 100").await;
        world.write(
            "workspace/todo.md",
            "- [ ] Pay by 2030-03-01\n- [ ] Renew by 2030-03-09\n[list](gone.md)",
        );
        reports.push(json!(world.drive().await.cycle(Some(7)).await.unwrap()));
        assert!(world.model.requests().is_empty());
    }
    assert_eq!(reports[0], reports[1]);
    assert_eq!(reports[0]["actions"].as_array().unwrap().len(), 3);
}

#[tokio::test]
async fn a_due_follow_up_and_a_new_fact_each_cost_their_need_once() {
    let world = World::new(&(only(&[]) + "[needs.work.senses]\noverdue = -0.2")).await;
    let pool = world.service.pool("main").await.unwrap();
    pool.add(NewIntention::followup("Ask again", "work", world.now(), Origin::Owner)).await.unwrap();
    world.write(
        "workspace/todo.md",
        "- [ ] Pay by 2030-03-01\n- [x] Paid by 2030-02-01\nunresolved, overdue, failed",
    );
    for due in [1, 0] {
        assert_eq!(world.drive().await.cycle(None).await.unwrap().follow_ups.len(), due);
        assert_eq!(world.level("work").await, 1.5);
    }
}

#[tokio::test]
async fn each_precondition_finds_its_material_and_nothing_else() {
    let world = World::new("").await;
    world.write("workspace/todo.md", "* [ ] Pay by 2030/3/1\r\n- [ ] 2030年3月9日续费\r\n- [X] Call by 2030-03-05\r\n- Which clay?\r\n```\n- [ ] quoted\n```\n[a](gone.md) [b](a.json#top) [c](https://example.org)");
    world.write("workspace/a.json", "{\"a\": 1,}");
    world.write("workspace/merged.py", "<<<<<<< ours\nx = 1\n>>>>>>> theirs\npassword = 'hunter42'");
    world.write("workspace/drive/own.md", "- [ ] The drive's own note, due 2030-03-02");
    world.write("beside.md", "- [ ] Outside the workspace, due 2030-03-02");
    std::os::unix::fs::symlink(world.path("beside.md"), world.path("workspace/link.md")).unwrap();
    for _ in 0..3 {
        world.chat(Origin::Owner, "talk", "What is the weather like in Leeds?").await;
    }
    world.chat(Origin::Guest, "visit", "Are you open on Sunday?").await;
    let expected = [
        ("overdue", "- Pay by 2030/3/1 (todo.md)"),
        ("deadlines", "- 2030年3月9日续费 (todo.md)"),
        ("ticked", "- Call by 2030-03-05 (todo.md)"),
        ("questions", "- Which clay? (todo.md)"),
        ("broken_links", "- todo.md → gone.md"),
        ("broken_json", "- a.json: key must be a string at line 1 column 9"),
        ("merge_conflicts", "- merged.py"),
        ("exposed_keys", "- merged.py"),
        ("repeated_requests", "- What is the weather like in Leeds?"),
        ("guest_requests", "- 2030-03-04: Are you open on Sunday?"),
        ("stale_todos", ""),
        ("scattered_todos", ""),
        ("daily_notes", ""),
    ];
    for (matter, material) in expected {
        world.write("needs.toml", &only(&[("probe", &format!("when = '{matter}'\nwork = 'outside'"))]));
        let found = world.drive().await.cycle(None).await.unwrap().actions.pop();
        assert_eq!(found.as_ref().map_or("", |it| &it.material), material, "{matter}");
        if let Some(found) = found {
            world.resolve(found.pending.id, json!({"outcome": "abandoned"})).await.unwrap();
            assert!(
                world.drive().await.cycle(None).await.unwrap().actions.is_empty(),
                "{matter} is worked on once"
            );
        }
    }
}

#[tokio::test]
async fn a_trigger_fires_on_a_change_and_then_cools_down() {
    let trigger = "[triggers.fixed]\non = 'keyword'\npath = 'log.md'\nkeyword = 'resolved'\nneeds = ['work']";
    let world = World::new(&(only(&[]) + trigger)).await;
    let (mut log, mut fired) = (String::new(), Vec::new());
    for (minutes, word) in
        [(0, "resolved "), (1, "unresolved "), (1, "Resolved "), (1, "resolved "), (360, "resolved ")]
    {
        world.pass(minutes);
        log += word;
        world.write("workspace/log.md", &log);
        world.drive().await.cycle(None).await.unwrap();
        fired.push(world.drive().await.audit(1).await.unwrap()[0].detail["triggers"] == json!(["fixed"]));
    }
    assert_eq!(fired, [false, false, true, false, true]);
}

#[tokio::test]
async fn thinking_recalls_earlier_conclusions_and_a_reframed_question_comes_back_once() {
    let think = |when: &str| format!("when = '{when}'\nwork = 'note'\nmode = 'deliberative'");
    let world = World::new(&only(&[("clay", &think("todos")), ("settle", &think("open_conclusions"))])).await;
    world.write("workspace/todo.md", "- [ ] Order clay");
    world.model.respond_with(|_| {
        Some(Answer::json(json!({
            "represent": "When to order", "relate": REPORT, "generate": "Now, or later", "evaluate": "Now is cheaper",
            "conclusion": "The clay supplier matters more", "confidence": 0.6, "route": "reframe", "next": "Which clay supplier?",
        })))
    });
    let done: Vec<_> = world.beat_for(3).await.into_iter().map(|it| it.action).collect();
    assert_eq!(done, ["clay", "settle"]);
    assert!(world.last_prompt().contains("- Do clay: The clay supplier matters more"));
    assert!(world.read("workspace/drive/2030-03-04-1-clay.md").contains("matters more (60% sure)"));
}

#[tokio::test]
async fn a_skill_gap_brings_the_request_that_could_not_be_served() {
    let world = World::new(&only(&[("skill", "when = 'skill_gaps'\nwork = 'outside'")])).await;
    world.chat(ingrain_text::Origin::Owner, "one", "Convert the glaze recipes to grams").await;
    let store = world.service.store();
    let turn = store.events().fetch::<ingrain_agent::TurnRecord>().await.unwrap().remove(0).subject;
    let gap = Signal {
        class: SignalClass::SkillGap,
        what: "the request could not be served".into(),
        turns: Vec::from_iter(turn),
        is_critical: false,
    };
    store.append(vec![Entry::new("main", ingrain_text::Origin::Agent, &gap)]).await.unwrap();
    let report = world.drive().await.cycle(Some(1)).await.unwrap();
    assert!(report.actions[0].material.contains("glaze recipes"));
}
