use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use async_trait::async_trait;
use futures::future::join_all;
use ingrain_store::{AgentJob, Job, JobError, JobFailed, Lease, Recorded, Scheduler, Store, StoreError};
use serde_json::Value;
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;

use crate::fixture::{Fixture, Note, note, notes};

const MINUTE: Duration = Duration::from_secs(60);

#[derive(Default)]
struct Collector {
    seen: watch::Sender<Vec<String>>,
    failures_left: AtomicUsize,
    hangs: bool,
}

#[async_trait]
impl Job for Collector {
    fn name(&self) -> &str {
        "collect"
    }

    fn kinds(&self) -> &[&'static str] {
        &["note"]
    }

    async fn catch_up(&self, events: &[Recorded<Value>]) -> Result<(), JobError> {
        if self
            .failures_left
            .fetch_update(Ordering::SeqCst, Ordering::SeqCst, |left| left.checked_sub(1))
            .is_ok()
        {
            return Err("the model is down".into());
        }
        for event in events {
            let text = event.parse::<Note>()?.map(|note| note.text);
            self.seen.send_modify(|seen| seen.extend(text));
        }
        if self.hangs {
            std::future::pending::<()>().await;
        }
        Ok(())
    }
}

impl Collector {
    async fn has_seen(&self, events: usize) {
        let mut seen = self.seen.subscribe();
        tokio::time::timeout(MINUTE / 4, seen.wait_for(|seen| seen.len() >= events)).await.unwrap().unwrap();
    }
}

async fn fenced_note(store: &Store, lease: Lease) -> Result<(), StoreError> {
    let write = store.write(|tx| {
        Box::pin(async move {
            tx.append(vec![note("fenced")]).await?;
            tx.fence(&lease).await
        })
    });
    write.await
}

#[tokio::test]
async fn an_expired_lease_passes_on_and_fences_its_old_holder_out() {
    for Fixture { store, clock, .. } in &Fixture::all().await {
        let old = store.lease("bot", "a", MINUTE).await.unwrap().unwrap();
        clock.advance(MINUTE / 2);
        old.renew().await.unwrap();
        clock.advance(MINUTE * 3 / 4);
        assert!(store.lease("bot", "b", MINUTE).await.unwrap().is_none());
        clock.advance(MINUTE);
        let new = store.lease("bot", "b", MINUTE).await.unwrap().unwrap();

        assert_eq!(old.renew().await, Err(StoreError::LeaseLost("bot".into())));
        old.hold(async {}).await.unwrap();
        assert!(fenced_note(store, old).await.is_err());
        fenced_note(store, new.clone()).await.unwrap();
        assert_eq!(notes(store).await, ["fenced"]);
        new.hold(async {}).await.unwrap();
        assert!(store.lease("bot", "a", MINUTE).await.unwrap().is_some());
        assert!(fenced_note(store, new).await.is_err());
    }
}

#[tokio::test]
async fn work_stops_when_its_lease_is_lost() {
    for Fixture { store, clock, .. } in &Fixture::all().await {
        let lease = store.lease("bot", "a", Duration::from_millis(30)).await.unwrap().unwrap();
        clock.advance(MINUTE);
        store.lease("bot", "b", MINUTE).await.unwrap().unwrap();
        assert_eq!(lease.hold(std::future::pending::<()>()).await, Err(StoreError::LeaseLost("bot".into())));
    }
}

#[tokio::test]
async fn rival_processes_handle_each_event_once_and_all_wait_for_the_end() {
    for fixture in Fixture::all().await {
        let texts: Vec<String> = (0..450).map(|n| n.to_string()).collect();
        fixture.store.append(texts.iter().map(|text| note(text)).collect()).await.unwrap();
        let job = Collector::default();
        let rivals = (0..3).map(|_| async {
            fixture.other_process().await.run_job("main", &job).await.unwrap();
            assert_eq!(*job.seen.borrow(), texts);
        });
        join_all(rivals).await;

        let leases_taken =
            || sqlx::query_scalar::<_, i64>("SELECT fence FROM leases").fetch_all(fixture.store.reader());
        let before = leases_taken().await.unwrap();
        fixture.store.run_job("main", &job).await.unwrap();
        fixture.store.run_job("other", &job).await.unwrap();
        assert_eq!((leases_taken().await.unwrap(), job.seen.borrow().len()), (before, 450));
    }
}

#[tokio::test]
async fn a_failure_is_journalled_and_its_events_come_again() {
    for Fixture { store, .. } in &Fixture::all().await {
        store.append(vec![note("one")]).await.unwrap();
        let job = Collector { failures_left: 1.into(), ..Collector::default() };
        assert!(matches!(store.run_job("main", &job).await, Err(StoreError::JobFailed { .. })));
        assert_eq!(store.events().fetch::<JobFailed>().await.unwrap()[0].event.error, "the model is down");
        store.run_job("main", &job).await.unwrap();
        assert_eq!(*job.seen.borrow(), ["one"]);
    }
}

async fn schedule(
    scheduler: Scheduler,
    store: &Store,
    job: &Arc<Collector>,
    meanwhile: impl Future<Output = ()>,
) {
    let stop = CancellationToken::new();
    let jobs = || async { Vec::<AgentJob>::from([("main".to_owned(), job.clone() as Arc<dyn Job>)]) };
    tokio::join!(scheduler.run(store, jobs, stop.clone()), async {
        meanwhile.await;
        stop.cancel();
    });
}

#[tokio::test]
async fn the_scheduler_wakes_for_events_and_retries_failures_without_polling() {
    for Fixture { store, .. } in &Fixture::all().await {
        let job = Arc::new(Collector { failures_left: 2.into(), ..Collector::default() });
        let scheduler =
            Scheduler { debounce: Duration::ZERO, poll: MINUTE * 60, backoff: Duration::from_millis(5) };
        let meanwhile = async {
            for count in 1..=5 {
                store.append(vec![note("x")]).await.unwrap();
                job.has_seen(count).await;
            }
        };
        schedule(scheduler, store, &job, meanwhile).await;
        assert_eq!(store.events().fetch::<JobFailed>().await.unwrap().len(), 2);
    }
}

#[tokio::test]
async fn the_scheduler_finds_other_processes_events_and_frees_the_job_when_stopped() {
    for fixture in Fixture::all().await {
        let stuck = Arc::new(Collector { hangs: true, ..Collector::default() });
        let scheduler =
            Scheduler { debounce: Duration::ZERO, poll: Duration::from_millis(5), backoff: MINUTE };
        let meanwhile = async {
            fixture.other_process().await.append(vec![note("one")]).await.unwrap();
            stuck.has_seen(1).await;
        };
        schedule(scheduler, &fixture.store, &stuck, meanwhile).await;
        let job = Collector::default();
        fixture.store.run_job("main", &job).await.unwrap();
        assert_eq!(*job.seen.borrow(), ["one"]);
    }
}

#[tokio::test]
async fn a_waiter_gets_a_lease_that_another_process_gives_up_or_lets_run_out() {
    for fixture in Fixture::all().await {
        let (store, other) = (&fixture.store, fixture.other_process().await);
        let held = other.queue_for("turn", MINUTE).await.unwrap();
        let mut waiting = std::pin::pin!(store.wait_for_lease("turn", MINUTE));
        assert!(tokio::time::timeout(Duration::from_millis(50), &mut waiting).await.is_err());
        drop(held);
        let first = waiting.await.unwrap();
        fixture.clock.advance(MINUTE);
        other.wait_for_lease("turn", MINUTE).await.unwrap();
        assert!(fenced_note(store, first).await.is_err());
    }
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn a_job_wakes_for_another_nodes_events_without_polling_even_after_a_lost_connection() {
    let fixture = Fixture::all().await.into_iter().find(|it| !it.store.location().is_sqlite()).unwrap();
    let (job, other) = (Arc::new(Collector::default()), fixture.other_process().await);
    let scheduler = Scheduler { debounce: Duration::ZERO, poll: MINUTE * 60, backoff: MINUTE };
    // The test's own connections bear its schema's name, and the listener's last query is this one.
    let cut_off = "SELECT pg_terminate_backend(pid) FROM pg_stat_activity
                   WHERE application_name = current_schema() AND query LIKE 'SELECT COALESCE(MAX(id)%'";
    let meanwhile = async {
        for count in 1..=10 {
            while count == 5 && sqlx::query(cut_off).fetch_all(other.reader()).await.unwrap().is_empty() {
                tokio::time::sleep(Duration::from_millis(10)).await;
            }
            other.append(vec![note("x")]).await.unwrap();
            job.has_seen(count).await;
        }
    };
    schedule(scheduler, &fixture.store, &job, meanwhile).await;
}
