//! From nothing to a model that answers: the choice, the test call and the downloads.

use ingrain_model::Retries;
use ingrain_service::{Config, ErrorKind, Finding, Health, Options, Service, ServiceError, Setup};
use ingrain_text::say;

use super::model_choice::{Embedded, choose_embeddings, choose_model, needs};
use super::prompt::{Left, Prompt};
use super::screen::tell;
use super::styled::{DIM, FAILURE, PLAIN, SUCCESS, WARNING};
use crate::context::Context;

/// Offers the choice of model on a first chat, and fetches what the first turn would wait for.
pub async fn welcome(context: &Context) -> anyhow::Result<()> {
    let service = Service::open(context.options.clone()).await?;
    let (language, downloads) = (service.language(), service.downloads(context.agent_name()).await);
    service.close().await;
    let has_model = downloads.as_ref().is_ok_and(|downloads| downloads.iter().all(|it| it.for_embeddings));
    let is_unset = downloads.as_ref().err().is_none_or(|error| error.kind == ErrorKind::Setup);
    if !has_model && is_unset && !context.options.home.config_file().exists() {
        tell(
            PLAIN,
            "",
            language.pick(
                "Welcome to Ingrain. `ingrain init` can change these choices later.",
                "欢迎使用 Ingrain。之后可随时用 `ingrain init` 更改这些选择。",
            ),
        );
        set_up(&Prompt::new(language)?, &context.options, Asking::Briefly).await?;
    } else if downloads?.is_empty() {
        return Ok(());
    }
    let service = Service::open(context.options.clone()).await?;
    let fetched = fetch_downloads(&service, context.agent_name()).await;
    service.close().await;
    tell(PLAIN, "", "");
    fetched
}

#[derive(PartialEq)]
pub enum Asking {
    /// Whoever takes the embedded model is not asked about a second, much smaller download.
    Briefly,
    /// The language has been asked for too, and is saved.
    Fully,
}

/// Asks for the models and saves them, again if the test call fails and the person
/// wants to. Returns whether the last test passed.
pub async fn set_up(prompt: &Prompt, options: &Options, asking: Asking) -> anyhow::Result<bool> {
    let (language, embedded) = (prompt.language, Embedded::survey().await?);
    let mut embeddings = None;
    loop {
        let config = Config::load(&options.home)?;
        let chosen = choose_model(prompt, options, &config, &embedded).await?;
        if embeddings.is_none() && (asking == Asking::Fully || chosen.provider.is_some()) {
            embeddings = Some(choose_embeddings(prompt, &config, &embedded).await?);
        }
        tell(PLAIN, "", "");
        let saved_language = (asking == Asking::Fully).then_some(language);
        let setup = Setup { embeddings: embeddings.clone(), language: saved_language, ..chosen };
        let outcome = match setup.apply(&options.home) {
            Ok(()) => interruptible(try_model(options)).await?,
            Err(error) => Err(error),
        };
        match outcome {
            Ok(Finding { health: Health::Failure, detail, .. })
            | Err(ServiceError { message: detail, .. }) => tell(FAILURE, "✗ ", &detail),
            Ok(Finding { health: Health::Warning, .. }) => return Ok(true),
            Ok(Finding { subject, detail, .. }) => {
                tell(SUCCESS, "✓ ", &format!("{subject}: {detail}"));
                return Ok(true);
            }
        }
        let ways = language
            .pick(["Change the answers", "Go on as it is"], ["重新填写", "先这样，继续"])
            .map(str::to_owned);
        if prompt.choose(language.pick("What now?", "接下来怎么办？"), &ways, 0).await? == 1 {
            return Ok(false);
        }
    }
}

/// One tiny call to the configured model, if it is hosted.
pub async fn try_model(options: &Options) -> Result<Finding, ServiceError> {
    let service =
        Service::open(Options { retries: Retries { attempts: 1, ..options.retries }, ..options.clone() })
            .await?;
    let finding = service.examine_model(&service.config().model).await;
    service.close().await;
    Ok(finding)
}

/// Without embeddings the agent still works, so only a chat model's failure is an error.
pub async fn fetch_downloads(service: &Service, agent: &str) -> anyhow::Result<()> {
    let language = service.language();
    for download in service.downloads(agent).await? {
        let what = if download.for_embeddings {
            language.pick("the search model", "搜索模型")
        } else {
            language.pick("the chat model", "对话模型")
        };
        let needs = needs(&download, language);
        tell(DIM, "", &say!(language, "Fetching {what}, once. {needs}", "正在获取{what}，只需一次。{needs}"));
        match interruptible(service.fetch(&download)).await? {
            Ok(()) => {}
            Err(error) if download.for_embeddings => {
                tell(
                    WARNING,
                    "! ",
                    &say!(
                        language,
                        "Search goes by words alone for now. {error}",
                        "暂时仅按词语搜索。{error}"
                    ),
                );
            }
            Err(error) => anyhow::bail!(say!(
                language,
                "{error}\n`ingrain init` chooses another model.",
                "{error}\n可用 `ingrain init` 改选其他模型。"
            )),
        }
    }
    Ok(())
}

async fn interruptible<T>(work: impl Future<Output = T>) -> Result<T, Left> {
    tokio::select! {
        outcome = work => Ok(outcome),
        _ = tokio::signal::ctrl_c() => Err(Left::Interrupted),
    }
}
