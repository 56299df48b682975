//! Chat, on a thread that holds the model and its cached prompts.

mod banned;
mod call;
mod engine;
mod generate;
mod router;
mod sampler;
mod saved;
mod slots;
mod template;
mod transcript;

use std::sync::{Arc, OnceLock};

use async_trait::async_trait;
use ingrain_model::{ChatModel, Delta, DeltaSink, ModelError, ModelInfo, Reply, Request};
use tokio::sync::mpsc;

use self::call::{ChatJob, Event};
use self::engine::Engine;
use crate::backend;
use crate::failure::Failure;
use crate::header::Header;
use crate::prepare::Weights;
use crate::worker::Worker;

const DEFAULT_INFO: ModelInfo =
    ModelInfo { context: 8_192, embedded: true, small: true, reads_images: false };
/// Assumed of a model until its file is there to be read.
const CAUTIOUS_INFO: ModelInfo = ModelInfo { context: 4_096, ..DEFAULT_INFO };

pub(crate) struct LocalChat {
    weights: Arc<Weights>,
    info: OnceLock<ModelInfo>,
    worker: Worker<ChatJob>,
}

impl LocalChat {
    pub fn new(weights: Arc<Weights>) -> Self {
        let info = if weights.is_default { DEFAULT_INFO.into() } else { OnceLock::new() };
        Self { worker: Worker::new(weights.settings.idle), weights, info }
    }
}

#[async_trait]
impl ChatModel for LocalChat {
    fn info(&self) -> ModelInfo {
        let from_file = || {
            let info = Header::read(&self.weights.ready()?).ok()?.info();
            Some(self.info.get_or_init(|| info))
        };
        *self.info.get().or_else(from_file).unwrap_or(&CAUTIOUS_INFO)
    }

    async fn chat(&self, request: &Request, deltas: Option<DeltaSink<'_>>) -> Result<Reply, ModelError> {
        let path = self.weights.path().await?;
        let weights = Arc::clone(&self.weights);
        let (events, mut received) = mpsc::unbounded_channel();
        let job = ChatJob { model: weights.name.clone(), request: request.clone(), events };
        self.worker.submit(job, move |queue| {
            let header = Header::read(&path)?;
            if header.is_encoder() {
                return Err(Failure::WrongRole("a chat model"));
            }
            let model = backend::load(&path)?;
            let mut engine = Engine::new(&model, header.info(), &path, &weights.settings)?;
            while let Some(job) = queue.next() {
                job.run(&mut engine, queue);
            }
            Ok(())
        });
        while let Some(event) = received.recv().await {
            match event {
                Event::Text(text) => deltas.iter().for_each(|sink| sink(Delta::Text(&text))),
                Event::Done(outcome) => return *outcome,
            }
        }
        Err(Failure::engine("its thread ended").of(&self.weights.name))
    }
}
