use std::io::{self, Read};
use std::process::ExitCode;

use anyhow::{Context as _, bail};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use ingrain_agent::Agent;
use ingrain_model::PRESETS;
use ingrain_service::{Config, Health, Setup};
use ingrain_text::{Language, complain, say};
use serde_json::json;

use crate::context::{Context, note};
use crate::terminal::{self, Asking, BOLD, DIM, Embedded, HostedChoice, Prompt, SUCCESS, WARNING, tell};

const EMBEDDED: &str = "embedded";
const LONGEST_KEY: u64 = 16 * 1024;

/// Each is a profile's field and its question, in English and in Chinese.
const INTERVIEW: [[(&str, &str); 2]; 4] = [
    [("Name", "What should I call you?"), ("称呼", "怎么称呼你？")],
    [("Location", "Where are you?"), ("所在地", "你在哪里？")],
    [("Work", "What do you do?"), ("工作", "你是做什么的？")],
    [("Notes", "Anything else I should know?"), ("备注", "还有什么想让我知道的？")],
];

/// With any flag, nothing is asked, and only what the flags name is changed.
#[derive(clap::Args, Default, PartialEq)]
pub struct Init {
    /// The embedded model, or a hosted provider
    #[arg(long, value_parser = PossibleValuesParser::new(std::iter::once(EMBEDDED).chain(PRESETS.iter().map(|preset| preset.id))))]
    preset: Option<String>,
    /// The model's name at its provider; without --preset or --base-url, also provider/model
    #[arg(long, value_name = "NAME")]
    model: Option<String>,
    /// The address of an OpenAI-compatible server, or another one for the preset
    #[arg(long, value_name = "URL", value_parser = HostedChoice::read_url)]
    base_url: Option<String>,
    /// The language of what you read
    #[arg(long, value_parser = PossibleValuesParser::new(["en", "zh"]).map(|code| Language::from_locale(&code)))]
    language: Option<Language>,
    /// `local`, `none`, or provider/model
    #[arg(long, value_name = "MODEL")]
    embeddings: Option<String>,
    /// Read the provider's key from standard input, into secrets.env
    #[arg(long)]
    key_stdin: bool,
}

impl Init {
    pub async fn run(self, context: &Context) -> anyhow::Result<ExitCode> {
        let works = if self != Self::default() {
            self.apply(context).await.map(|()| true)?
        } else if terminal::is_attended() && !context.globals.json {
            terminal::unless_left(guide(context).await)?.unwrap_or(false)
        } else {
            note(complain!(
                "error: there is no terminal to ask on; say what to set, as in `ingrain init --preset ollama`, and see `ingrain init --help`",
                "错误：没有可供提问的终端；请直接给出设置，例如 `ingrain init --preset ollama`，详见 `ingrain init --help`"
            ));
            return Ok(ExitCode::from(2));
        };
        Ok(if works { ExitCode::SUCCESS } else { ExitCode::FAILURE })
    }

    async fn apply(self, context: &Context) -> anyhow::Result<()> {
        let home = &context.options.home;
        let config = Config::load(home)?;
        let embeddings = self
            .embeddings
            .as_deref()
            .map(|name| if name == "local" { Embedded::MODEL } else { name }.to_owned());
        let setup = Setup { language: self.language, embeddings, ..self.model_setup(&config)? };
        let provider = setup.provider.as_ref().map(|(name, _)| name.as_str());
        if let Some(name) =
            setup.embeddings.as_deref().filter(|name| *name != "none" && !is_known(name, &config))
            && provider.is_none_or(|provider| !name.starts_with(&format!("{provider}/")))
        {
            bail!(complain!(
                "`{name}` names no provider; give --embeddings `local`, `none` or provider/model",
                "`{name}` 不属于任何模型服务；--embeddings 应为 `local`、`none` 或 provider/model"
            ));
        }
        setup.apply(home)?;
        if let Some((name, _)) =
            setup.secret.as_ref().filter(|(name, _)| context.options.environment.contains_key(name))
        {
            note(complain!(
                "{name} is also set in your environment, which comes before secrets.env.",
                "环境变量中也设置了 {name}，它优先于 secrets.env。"
            ));
        }
        let test = match setup.model {
            Some(_) => Some(terminal::try_model(&context.options).await?),
            None => None,
        };
        let (config, file) = (Config::load(home)?, home.config_file());
        let value = json!({"config": file, "model": config.model, "embeddings": config.embeddings, "language": config.language(), "test": test});
        let saved = say!(config.language(), "Saved {}", "已保存 {}", file.display());
        context.report(&value, || match test.as_ref().filter(|test| test.health != Health::Failure) {
            Some(test) => format!("{saved}\n{}: {}", test.subject, test.detail),
            None => saved,
        })?;
        test.filter(|test| test.health == Health::Failure).map_or(Ok(()), |failed| bail!(failed.detail))
    }

    fn model_setup(&self, config: &Config) -> anyhow::Result<Setup> {
        let only_model = |model: String| Ok(Setup { model: Some(model), ..Setup::default() });
        let preset = PRESETS.iter().find(|preset| self.preset.as_deref() == Some(preset.id));
        let mut hosted = match (preset, &self.base_url, &self.model) {
            (Some(preset), ..) => HostedChoice::preset(preset, config),
            _ if self.preset.is_some() && (self.base_url.is_some() || self.key_stdin) => {
                bail!(complain!("the embedded model takes no address and no key", "内置模型不需要地址和密钥"))
            }
            (.., model) if self.preset.is_some() => {
                return only_model(format!("local/{}", model.as_deref().unwrap_or("default")));
            }
            (_, Some(url), _) => HostedChoice::at(url, config),
            (.., Some(model)) if is_known(model, config) && !self.key_stdin => {
                return only_model(model.clone());
            }
            (.., None) if !self.key_stdin => return Ok(Setup::default()),
            _ => HostedChoice::current(config).context(complain!(
                "say whose model or key this is, with --preset or --base-url",
                "请用 --preset 或 --base-url 指明这是哪个服务的模型或密钥"
            ))?,
        };
        hosted.settings.base_url = self.base_url.clone().or(hosted.settings.base_url);
        let model = self.model.clone().or(hosted.model.take()).context(complain!(
            "say which of that server's models to use, with --model NAME",
            "请用 --model NAME 指明要用该服务的哪个模型"
        ))?;
        let key = self.key_stdin.then(|| io::read_to_string(io::stdin().take(LONGEST_KEY))).transpose()?;
        Ok(hosted.into_setup(&model, key))
    }
}

fn is_known(model: &str, config: &Config) -> bool {
    let has_provider =
        model.split_once('/').is_some_and(|(name, _)| name == "local" || config.providers.contains_key(name));
    has_provider || config.aliases.contains_key(model)
}

/// Returns whether the model answered.
async fn guide(context: &Context) -> anyhow::Result<bool> {
    let mut prompt = Prompt::new(Config::load(&context.options.home)?.language())?;
    tell(
        DIM,
        "",
        prompt.language.pick(
            "Enter takes the answer in brackets. Ctrl-C leaves.",
            "直接回车即采用方括号中的答案，按 Ctrl-C 退出。",
        ),
    );
    let chosen = prompt
        .choose("Language · 语言", &["English".to_owned(), "中文".to_owned()], prompt.language.pick(0, 1))
        .await?;
    let language = [Language::En, Language::Zh][chosen];
    prompt.language = language;
    let works = terminal::set_up(&prompt, &context.options, Asking::Fully).await?;

    let (service, agent) = (context.service().await?, context.agent().await?);
    if let Some(own) = &agent.persona().await?.soul.model {
        let (name, model) = (&agent.name, &own.value);
        tell(
            WARNING,
            "! ",
            &say!(
                language,
                "The SOUL.md of {name} names {model}, which comes first.",
                "{name} 的 SOUL.md 指定了 {model}，将优先使用它。"
            ),
        );
    }
    if agent.settings.memory {
        interview(&prompt, &agent).await?;
    }
    if works {
        terminal::fetch_downloads(service, context.agent_name()).await?;
        tell(
            SUCCESS,
            "",
            language.pick("\nAll set. Run `ingrain` to chat.", "\n设置完成。运行 `ingrain` 开始对话。"),
        );
    } else {
        tell(
            WARNING,
            "",
            language.pick(
                "\nThe model does not answer yet. `ingrain doctor` tries it again.",
                "\n模型还不能作答。可用 `ingrain doctor` 再次检查。",
            ),
        );
    }
    Ok(works)
}

async fn interview(prompt: &Prompt, agent: &Agent) -> anyhow::Result<()> {
    let language = prompt.language;
    tell(BOLD, "", language.pick("\nAbout you", "\n关于你"));
    tell(
        DIM,
        "",
        language.pick("Enter skips a question, and Ctrl-D the rest.", "回车跳过一题，Ctrl-D 跳过其余。"),
    );
    let profile = agent.memory.profile(&*agent.files.snapshot().await?);
    for [english, chinese] in INTERVIEW {
        let (field, question) = language.pick(english, chinese);
        // An answer given in the other language is replaced, not doubled.
        let entry = |field: &'static str| {
            profile.iter().find_map(|entry| Some((field, entry.strip_prefix(field)?.strip_prefix(": ")?)))
        };
        let (field, known) = entry(english.0).or_else(|| entry(chinese.0)).unwrap_or((field, ""));
        let Ok(answer) = prompt.text(question, known).await else { break };
        if answer != known
            && let Err(error) = agent.memory.set_profile(field, &answer).await
        {
            tell(WARNING, "! ", &error.to_string());
        }
    }
    Ok(())
}
