use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use ingrain_model::*;
use ingrain_scripted::{Answer, ScriptedModel};
use parking_lot::Mutex;
use serde_json::json;
use tokio::time::Instant;

use crate::rig::*;

/// A model that takes a set time to do one thing, under tokio's paused clock.
#[derive(Clone)]
struct Fixed {
    outcome: Result<Reply, ModelError>,
    takes: Duration,
    embedded: bool,
    asked: Arc<Mutex<Vec<Instant>>>,
}

impl Fixed {
    fn saying(text: &str) -> Self {
        let outcome = Ok(Reply { text: text.into(), ..Reply::default() });
        Self { outcome, takes: Duration::ZERO, embedded: false, asked: Arc::default() }
    }

    fn down(seconds: u64, retry_after: Option<u64>) -> Self {
        let retry_after = retry_after.map(Duration::from_secs);
        let outcome =
            Err(ModelError::Unavailable { message: "Down.".into(), status: Some(503), retry_after });
        Self { outcome, takes: Duration::from_secs(seconds), ..Self::saying("") }
    }

    fn provider(&self) -> Arc<dyn Provider> {
        Arc::new(self.clone())
    }
}

#[async_trait]
impl ChatModel for Fixed {
    fn info(&self) -> ModelInfo {
        ModelInfo { context: 4096, embedded: self.embedded, small: true, reads_images: false }
    }

    async fn chat(&self, _: &Request, deltas: Option<DeltaSink<'_>>) -> Result<Reply, ModelError> {
        self.asked.lock().push(Instant::now());
        deltas.inspect(|sink| sink(Delta::Text("so")));
        tokio::time::sleep(self.takes).await;
        self.outcome.clone()
    }
}

impl Provider for Fixed {
    fn chat_model(&self, _: &str) -> Result<Arc<dyn ChatModel>, ModelError> {
        Ok(Arc::new(self.clone()))
    }

    fn embedder(&self, _: &str) -> Result<Arc<dyn Embedder>, ModelError> {
        Err(ModelError::Setup("It only chats.".into()))
    }
}

/// Admits nothing, and lists what it is told.
#[derive(Default)]
struct Spent(Mutex<Vec<(String, Priority, u64)>>);

#[async_trait]
impl Meter for Spent {
    async fn admit(&self, _: Call<'_>) -> Result<(), ModelError> {
        Err(ModelError::OverBudget("Spent.".into()))
    }

    fn record(&self, _: Call<'_>, answered_by: &str, priority: Priority, usage: Usage) {
        self.0.lock().push((answered_by.into(), priority, usage.total()));
    }
}

fn patient(model: &Fixed, spare: &Fixed, fallback: &[&str]) -> Gateway {
    let providers = [("work", model.provider()), ("spare", spare.provider())];
    gateway(providers, fallback, Arc::new(Unmetered)).with_retries(Retries::default())
}

#[test]
fn names_split_at_the_first_slash_and_mistakes_get_a_suggestion() {
    let gateway = gateway([("work", Fixed::saying("").provider())], &[], Arc::new(Unmetered));
    assert_eq!(gateway.resolve("sonnet").unwrap(), "work/some-model");
    assert_eq!(gateway.resolve("work/vendor/model").unwrap(), "work/vendor/model");
    for (typed, hint) in
        [("sonet", "`sonnet`"), ("wrok/m", "`work`"), ("work/", "provider/model"), ("", "work")]
    {
        assert!(
            matches!(gateway.resolve(typed), Err(ModelError::Setup(message)) if message.contains(hint)),
            "{typed}"
        );
    }
}

#[test]
fn aliases_in_a_circle_are_an_error() {
    let aliases = [("a", "b"), ("b", "a")].map(|(from, to)| (from.to_owned(), to.to_owned())).into();
    let gateway = Gateway::new(BTreeMap::new(), aliases, Vec::new(), Arc::new(Unmetered));
    assert!(gateway.resolve("a").unwrap_err().to_string().contains("circle"));
}

#[tokio::test]
async fn fallbacks_are_tried_in_order_past_broken_ones_and_the_owner_is_warned() {
    let (main, spare) = (ScriptedModel::start().await, ScriptedModel::start().await);
    main.respond_with(|_| Some(Answer::status(500)));
    spare.push(Answer::text("Here.").usage(10, 0, 2));
    let providers =
        [("work", provider("work", &main, json!({}))), ("spare", provider("spare", &spare, json!({})))];
    let meter = Arc::new(Spent::default());
    let gateway =
        gateway(providers, &["work/some-model", "gone/m", "spare/first", "spare/second"], meter.clone());
    let reply = gateway.chat(call("sonnet"), &hello(), None).await.unwrap();
    assert_eq!((reply.model.as_str(), main.requests().len()), ("spare/first", 4));
    assert!(reply.warnings[0].contains("work/some-model is unavailable"));
    assert_eq!(*meter.0.lock(), [("spare/first".into(), Priority::Interactive, 12)]);
}

#[tokio::test(start_paused = true)]
async fn a_picture_does_not_go_to_a_fallback_that_cannot_see_it() {
    let blind = Fixed::saying("A cat.");
    let picture = Image { media_type: "image/png".into(), base64: "AAAA".into() };
    let request = Request { images: vec![picture], ..hello() };
    let outcome =
        patient(&Fixed::down(0, None), &blind, &["spare/m"]).chat(call("work/m"), &request, None).await;
    assert!(matches!(outcome, Err(ModelError::Unavailable { .. })));
    assert!(blind.asked.lock().is_empty());
}

#[tokio::test]
async fn a_refusal_does_not_fall_back() {
    let refusing = Fixed { outcome: Err(ModelError::Overflow("Too long.".into())), ..Fixed::saying("") };
    let outcome =
        patient(&refusing, &Fixed::saying("ok"), &["spare/m"]).chat(call("work/m"), &hello(), None).await;
    assert_eq!(outcome, refusing.outcome);
}

#[tokio::test(start_paused = true)]
async fn failing_providers_are_given_up_within_fifteen_seconds_in_all() {
    for (seconds, retry_after) in [(0, None), (0, Some(5)), (0, Some(11)), (2, None), (3, Some(1)), (5, None)]
    {
        for fallback in [&[][..], &["spare/a"], &["spare/a", "spare/b", "spare/c", "spare/d"]] {
            let down = Fixed::down(seconds, retry_after);
            let began = Instant::now();
            let error =
                patient(&down, &down, fallback).chat(call("work/m"), &hello(), None).await.unwrap_err();
            assert!(matches!(error, ModelError::Unavailable { status: Some(503), .. }));
            assert!(began.elapsed() <= Duration::from_secs(15), "{seconds} {retry_after:?} {fallback:?}");
        }
    }
}

#[tokio::test(start_paused = true)]
async fn waits_grow_unless_the_provider_names_its_own() {
    for (retry_after, ranges) in
        [(None, [375..=501, 750..=1001, 1500..=2001]), (Some(3), [const { 3000..=3001 }; 3])]
    {
        let down = Fixed::down(0, retry_after);
        patient(&down, &down, &[]).chat(call("work/m"), &hello(), None).await.unwrap_err();
        let waits: Vec<_> =
            down.asked.lock().windows(2).map(|pair| (pair[1] - pair[0]).as_millis()).collect();
        assert!(
            waits.len() == 3 && waits.iter().zip(ranges).all(|(wait, range)| range.contains(wait)),
            "{waits:?}"
        );
    }
}

#[tokio::test(start_paused = true)]
async fn a_slow_fallback_answers_even_after_the_model_has_timed_out() {
    let slow = Fixed { takes: Duration::from_secs(60), ..Fixed::saying("ok") };
    let reply =
        patient(&Fixed::down(180, None), &slow, &["spare/m"]).chat(call("work/m"), &hello(), None).await;
    assert_eq!(reply.unwrap().text, "ok");
}

#[tokio::test(start_paused = true)]
async fn a_long_stream_that_breaks_gets_one_more_try() {
    let breaking = Fixed::down(40, None);
    patient(&breaking, &breaking, &[]).chat(call("work/m"), &hello(), Some(&|_| ())).await.unwrap_err();
    assert_eq!(breaking.asked.lock().len(), 2);
}

#[tokio::test]
async fn the_cap_stops_only_background_calls_to_hosted_models() {
    let (hosted, embedded) = (Fixed::saying("ok"), Fixed { embedded: true, ..Fixed::saying("ok") });
    let meter = Arc::new(Spent::default());
    let gateway = gateway([("work", hosted.provider()), ("local", embedded.provider())], &[], meter.clone());
    let background = Request { priority: Priority::Background, ..hello() };
    assert!(matches!(gateway.chat(call("work/m"), &background, None).await, Err(ModelError::OverBudget(_))));
    assert!(hosted.asked.lock().is_empty());
    gateway.chat(call("work/m"), &hello(), None).await.unwrap();
    gateway.chat(call("local/m"), &background, None).await.unwrap();
    let expected =
        [("work/m".into(), Priority::Interactive, 10), ("local/m".into(), Priority::Background, 10)];
    assert_eq!(*meter.0.lock(), expected);
}

#[tokio::test]
async fn an_embedded_model_is_not_asked_twice_for_json() {
    let embedded = Fixed { embedded: true, ..Fixed::saying("no") };
    let outcome = patient(&embedded, &embedded, &[]).structured::<u8>(call("work/m"), hello()).await;
    assert!(matches!(outcome, Err(ModelError::Malformed(_))));
    assert_eq!(embedded.asked.lock().len(), 1);
}
