//! A thread that holds one model: started by the first job, and ended by idleness.

use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::{self, JoinHandle, Thread};
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use crate::backend;
use crate::failure::Failure;

/// llama.cpp's grammars and pre-tokenizers recurse.
const STACK_BYTES: usize = 64 << 20;

static EXITING: AtomicBool = AtomicBool::new(false);
static THREADS: Mutex<Vec<JoinHandle<()>>> = Mutex::new(Vec::new());

pub(crate) trait Job: Send + Sized + 'static {
    /// Taken ahead of the jobs that are not.
    fn is_urgent(&self) -> bool;

    fn fail(self, failure: &Failure);
}

pub(crate) struct Worker<J>(Arc<Queue<J>>);

pub(crate) struct Queue<J> {
    state: Mutex<State<J>>,
    idle: Duration,
}

struct State<J> {
    jobs: VecDeque<J>,
    thread: Option<Thread>,
    closed: bool,
}

impl<J: Job> Worker<J> {
    pub fn new(idle: Duration) -> Self {
        let state = Mutex::new(State { jobs: VecDeque::new(), thread: None, closed: false });
        Self(Arc::new(Queue { state, idle }))
    }

    /// Queues `job`. If no thread is running, a new one runs `serve`, which loads the model and
    /// takes jobs for as long as [`Queue::next`] gives any.
    pub fn submit(&self, job: J, serve: impl Fn(&Queue<J>) -> Result<(), Failure> + Send + 'static) {
        let mut state = self.0.state.lock();
        if let Some(thread) = &state.thread {
            thread.unpark();
        } else {
            let queue = Arc::clone(&self.0);
            let builder = thread::Builder::new().name("model".into()).stack_size(STACK_BYTES);
            match builder.spawn(move || queue.run(serve)) {
                Ok(handle) => {
                    state.thread = Some(handle.thread().clone());
                    join_at_exit(handle);
                }
                Err(error) => return job.fail(&Failure::engine(error)),
            }
        }
        state.jobs.push_back(job);
    }
}

impl<J> Drop for Worker<J> {
    fn drop(&mut self) {
        let mut state = self.0.state.lock();
        state.closed = true;
        state.thread.iter().for_each(Thread::unpark);
    }
}

impl<J: Job> Queue<J> {
    /// Waits for a job. `None` says that the model should be unloaded.
    pub fn next(&self) -> Option<J> {
        let since = Instant::now();
        while !is_exiting() && !self.state.lock().closed {
            if let Some(job) = self.urgent().or_else(|| self.state.lock().jobs.pop_front()) {
                return Some(job);
            }
            backend::dismiss_helper_threads();
            thread::park_timeout(self.idle.checked_sub(since.elapsed())?);
        }
        None
    }

    pub fn urgent(&self) -> Option<J> {
        let jobs = &mut self.state.lock().jobs;
        jobs.remove(jobs.iter().position(J::is_urgent)?)
    }

    fn run(&self, serve: impl Fn(&Self) -> Result<(), Failure>) {
        loop {
            let outcome = catch_unwind(AssertUnwindSafe(|| serve(self)))
                .unwrap_or_else(|_| Err(Failure::engine("its thread panicked")));
            let mut state = self.state.lock();
            if let Err(failure) = outcome {
                state.jobs.drain(..).for_each(|job| job.fail(&failure));
            }
            // A job that came while the model was being unloaded has it loaded again.
            if state.jobs.is_empty() || state.closed || is_exiting() {
                state.thread = None;
                return;
            }
        }
    }
}

pub(crate) fn is_exiting() -> bool {
    EXITING.load(Ordering::Relaxed)
}

/// `exit` destroys llama.cpp's statics, so no thread may be inside it by then. It goes through its
/// handlers from the newest, so this must be called again once llama.cpp has made more statics.
#[allow(unsafe_code, reason = "only libc can run code at exit")]
pub(crate) fn stop_threads_first_at_exit() {
    extern "C" fn join_all() {
        EXITING.store(true, Ordering::Relaxed);
        for handle in std::mem::take(&mut *THREADS.lock()) {
            handle.thread().unpark();
            handle.join().ok();
        }
    }
    // SAFETY: `join_all` is a plain function that does not unwind.
    unsafe { libc::atexit(join_all) };
}

fn join_at_exit(handle: JoinHandle<()>) {
    stop_threads_first_at_exit();
    let mut threads = THREADS.lock();
    threads.retain(|thread| !thread.is_finished());
    threads.push(handle);
}
