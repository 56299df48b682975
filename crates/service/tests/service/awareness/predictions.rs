use ingrain_awareness::EventType::{Prediction, PredictionError};
use ingrain_awareness::{Direction, Method, Selection, Status, Verification};
use ingrain_confidence::PredictionOutcome;
use ingrain_evolve::{Signal, Stage, Step, Tally};
use ingrain_scripted::Answer;
use ingrain_service::ErrorKind;
use ingrain_store::{Entry, Event};
use ingrain_text::Origin;
use serde_json::{Value, json};

use super::OWNER;
use crate::world::World;

impl World {
    pub async fn outcome(&self, prediction: Value, actual: Value) -> Verification {
        let id = self.post("main", Prediction, prediction).await;
        self.service.verify_prediction(OWNER, &id, &actual).await.unwrap()
    }

    async fn count<E: Event>(&self) -> usize {
        self.service.store().events().fetch::<E>().await.unwrap().len()
    }

    async fn statuses(&self) -> Vec<Status> {
        self.service.predictions("main", 10).await.unwrap().iter().rev().map(|it| it.status).collect()
    }
}

#[tokio::test]
async fn verifying_many_times_at_once_counts_once() {
    for world in World::on_each_database("").await {
        let id = world
            .post("main", Prediction, json!({"context": "orders", "predicted": 1200, "confidence": 0.9}))
            .await;
        let actuals: Vec<Value> = (1500..1508).map(Value::from).collect();
        let verifying = actuals.iter().map(|actual| world.service.verify_prediction(OWNER, &id, actual));
        let results = futures::future::try_join_all(verifying).await.unwrap();
        assert!(results.iter().all(|result| *result == results[0]));
        assert_eq!(world.service.verify_prediction(OWNER, &id, &json!(1200)).await.unwrap(), results[0]);

        let errors = world.logged(&[PredictionError]).await;
        assert_eq!(errors.iter().map(|error| &error.data["prediction_id"]).collect::<Vec<_>>(), [&json!(id)]);
        assert_eq!((world.count::<PredictionOutcome>().await, world.count::<Signal>().await), (1, 1));
        assert_eq!(world.service.self_model("main").await.unwrap().overall.verified, 1);
        assert!(world.model.requests().is_empty());
    }
}

#[tokio::test]
async fn one_agents_predictions_move_no_other_agents_confidence() {
    let world = World::new("").await;
    world.service.agent_for(OWNER, "other").await.unwrap();
    for _ in 0..40 {
        world.outcome(json!({"predicted": 1, "confidence": 0.9}), json!(2)).await;
    }
    assert_eq!(world.service.calibration("main").await.unwrap().outcomes, 40);
    assert_eq!(world.service.calibration("other").await.unwrap().outcomes, 0);
}

#[tokio::test]
async fn a_posted_error_is_a_signal_and_three_from_different_turns_call_on_the_architect() {
    for world in World::on_each_database("").await {
        let errors = [
            json!({"context": "Build time"}),
            json!({"context": "Build time", "turn": "turn_a"}),
            json!({"context": "rain", "turn": "turn_b"}),
            json!({"context": "build time", "turn": "turn_c"}),
            json!({"context": "build time", "turn": "turn_c"}),
            json!({"topic": "build time", "turn": "turn_d"}),
        ];
        for error in errors {
            world.post("main", PredictionError, error).await;
        }
        let signals = world.service.store().events().fetch::<Signal>().await.unwrap();
        let critical: Vec<bool> = signals.iter().map(|signal| signal.event.is_critical).collect();
        assert_eq!(critical, [false, false, false, false, false, true]);
        assert_eq!(signals[5].event.turns, ["turn_a", "turn_c", "turn_d"]);
    }
}

#[tokio::test]
async fn a_capable_model_judges_free_text_and_words_stand_in_when_it_fails() {
    let world = World::new("").await;
    let prediction = json!({"context": "the review", "predicted": "they will love the draft"});
    world.model.push(Answer::json(json!({"came_true": true})));
    let judged = world.outcome(prediction.clone(), json!("大家对初稿赞不绝口")).await.comparison;
    assert_eq!((judged.is_match, judged.method), (true, Method::Model));
    assert!(world.logged(&[PredictionError]).await.is_empty());

    world.model.respond_with(|_| Some(Answer::status(500)));
    let guessed = world.outcome(prediction, json!("sadly they did not love the draft")).await.comparison;
    assert_eq!((guessed.is_match, guessed.method), (false, Method::Words));
}

#[tokio::test]
async fn the_self_model_finds_a_bias_and_tells_the_model() {
    let world = World::new("").await;
    for actual in [2, 5, 6, 9] {
        world.outcome(json!({"topic": "Build time", "predicted": 2, "confidence": 0.9}), json!(actual)).await;
    }
    world.outcome(json!({"context": "rain", "predicted": true}), json!("是")).await;
    let model = world.service.self_model("main").await.unwrap();
    let records: Vec<_> = model.topics.iter().map(|it| (it.topic.as_str(), it.hit_rate, it.bias)).collect();
    assert_eq!(records, [("Build time", Some(0.25), Some(Direction::TooLow)), ("rain", Some(1.0), None)]);

    world.exchange("chat", "Hello", "Hi.").await;
    assert!(world.last_prompt().contains(r#""Build time": 1 of 4 right, usually too low, overconfident"#));
}

#[tokio::test]
async fn a_prediction_that_comes_with_its_outcome_is_scored_unasked() {
    let world = World::new("").await;
    for actual in [json!(3), json!(4), json!(null), json!("")] {
        world.post("main", Prediction, json!({"predicted": 3, "actual": actual})).await;
    }
    assert_eq!(world.statuses().await, [Status::Right, Status::Wrong, Status::Open, Status::Open]);
    assert_eq!(world.logged(&[PredictionError]).await.len(), 1);
}

#[derive(serde::Serialize, serde::Deserialize)]
struct ExpectedEffect(Value);

impl Event for ExpectedEffect {
    const KIND: &'static str = "prediction";
}

#[tokio::test]
async fn proposals_are_scored_by_their_ending_and_their_words_stay_out_of_the_log() {
    let world = World::new("").await;
    let endings = [Some(Stage::Verified), Some(Stage::Reverted), Some(Stage::Rejected), None];
    for (number, stage) in endings.into_iter().enumerate() {
        let expected =
            ExpectedEffect(json!({"context": "Mention the divorce", "predicted": "fewer divorce slips"}));
        let ending =
            stage.map(|stage| Step::Ended { stage, tally: Tally::default(), report: "the divorce".into() });
        let entries = [Entry::new("main", Origin::Agent, &expected)].into_iter();
        let entries = entries.chain(ending.map(|step| Entry::new("main", Origin::Agent, &step)));
        world
            .service
            .store()
            .append(entries.map(|it| it.subject(&format!("proposal_{number}"))).collect())
            .await
            .unwrap();
    }
    assert_eq!(world.statuses().await, [Status::Right, Status::Wrong, Status::Void, Status::Open]);
    let open = world.service.predictions("main", 1).await.unwrap().remove(0);
    assert_eq!(open.context, "Mention the divorce");
    let refusal =
        world.service.verify_prediction(OWNER, &open.id.to_string(), &json!(true)).await.unwrap_err();
    assert_eq!(refusal.kind, ErrorKind::Conflict);

    let mut log = Vec::new();
    assert_eq!(world.service.export_events(&Selection::default(), &mut log).await.unwrap().unwrap(), 5);
    assert!(!String::from_utf8(log).unwrap().contains("divorce"));
}
