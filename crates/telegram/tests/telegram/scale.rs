use ingrain_scripted::{Answer, Database};

use crate::world::{World, bot, owner_says};

#[tokio::test(flavor = "multi_thread")]
async fn a_hundred_bots_in_one_process_are_each_answered_by_their_own_agents_model() {
    let numbers = || 1..=100;
    let soul =
        |number| (format!("agent{number}"), format!("---\nmodel: work/model{number}\n---\nA helpful agent."));
    let tables: String =
        numbers().map(|n| bot(&format!("bot{n}"), n, &format!("agent = 'agent{n}'"))).collect();
    let world = World::with(Database::sqlite(), 100, &numbers().map(soul).collect::<Vec<_>>(), &tables).await;
    world.model.respond_with(|request| Some(Answer::text(request["model"].as_str()?)));
    for number in numbers() {
        world.api.push(number, owner_says("Hello"));
    }
    world.settle().await;
    let mut answers: Vec<_> = world.sent().into_iter().map(|sent| (sent.bot, sent.text)).collect();
    answers.sort();
    assert_eq!(answers, numbers().map(|number| (number, format!("model{number}"))).collect::<Vec<_>>());
    assert_eq!(world.model.requests().len(), 100);
}
