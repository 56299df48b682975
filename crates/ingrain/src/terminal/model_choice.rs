//! Which model, at which address, with which key: the questions that `init` and a first chat share.

use ingrain_model::{PRESETS, Preset, ProviderSettings};
use ingrain_service::{Config, DEFAULT_AGENT, Download, Home, Options, Service, Setup};
use ingrain_text::{Language, complain, say};

use super::prompt::{Left, Prompt};
use super::screen::tell;
use super::styled::DIM;

/// What the embedded models would need on this machine.
pub struct Embedded(Result<Vec<Download>, String>);

impl Embedded {
    pub const MODEL: &str = "local/default";

    /// Asks a scratch home, since the owner's may name other models, or not open at all.
    pub async fn survey() -> anyhow::Result<Self> {
        let scratch = tempfile::tempdir()?;
        let service = Service::open(Options::new(Home::at(scratch.path()))).await?;
        let downloads = service.downloads(DEFAULT_AGENT).await;
        service.close().await;
        Ok(Self(downloads.map_err(|error| error.message)))
    }

    /// `Ok(None)` if it is ready, and the obstacle if it cannot be.
    fn download(&self, for_embeddings: bool) -> Result<Option<&Download>, &str> {
        let download =
            self.0.as_ref().map_err(String::as_str)?.iter().find(|it| it.for_embeddings == for_embeddings);
        download.and_then(|it| it.obstacle.as_deref()).map_or(Ok(download), Err)
    }

    fn describe(&self, for_embeddings: bool, language: Language) -> String {
        match self.download(for_embeddings) {
            Ok(Some(download)) => needs(download, language),
            Ok(None) => say!(language, "Already downloaded.", "已下载。"),
            Err(obstacle) => obstacle.to_owned(),
        }
    }
}

pub fn needs(download: &Download, language: Language) -> String {
    let amount = |bytes: u64| match bytes {
        ..1_000_000_000 => format!("{} MB", bytes / 1_000_000),
        _ => format!("{:.1} GB", bytes as f64 / 1e9),
    };
    let figures = [
        download.size.map(amount).map(|size| say!(language, "{size} to download", "下载 {size}")),
        download.disk.map(amount).map(|disk| say!(language, "{disk} of disk", "磁盘 {disk}")),
        download.memory.map(amount).map(|memory| say!(language, "{memory} of memory", "内存 {memory}")),
    ];
    figures.into_iter().flatten().collect::<Vec<_>>().join(" · ")
}

/// A provider's table as it is to be written. One that the owner already has keeps their settings.
pub struct HostedChoice {
    pub name: String,
    pub settings: ProviderSettings,
    /// The model to offer, without the provider.
    pub model: Option<String>,
}

impl HostedChoice {
    pub fn preset(preset: &Preset, config: &Config) -> Self {
        let known = Self::named(preset.id, &preset.settings, config);
        Self { model: known.model.or_else(|| Some(preset.model.to_owned())), ..known }
    }

    /// A new address gets a new table, so that another server's key is never sent to it.
    pub fn at(url: &str, config: &Config) -> Self {
        let known = config.providers.iter().find(|(_, settings)| settings.base_url.as_deref() == Some(url));
        let mut names =
            std::iter::once("custom".to_owned()).chain((2..).map(|number| format!("custom{number}")));
        let name = known
            .map(|(name, _)| name.clone())
            .or_else(|| names.find(|name| !config.providers.contains_key(name)));
        let settings = ProviderSettings { base_url: Some(url.to_owned()), ..ProviderSettings::default() };
        Self::named(&name.unwrap_or_default(), &settings, config)
    }

    /// The provider of the configured model.
    pub fn current(config: &Config) -> Option<Self> {
        let (name, settings) = config.providers.get_key_value(config.model.split_once('/')?.0)?;
        Some(Self::named(name, settings, config))
    }

    fn named(name: &str, usual: &ProviderSettings, config: &Config) -> Self {
        let model = config
            .model
            .split_once('/')
            .filter(|(provider, _)| *provider == name)
            .map(|(_, model)| model.to_owned());
        Self { name: name.to_owned(), settings: config.providers.get(name).unwrap_or(usual).clone(), model }
    }

    pub fn read_url(url: &str) -> Result<String, String> {
        match url::Url::parse(url) {
            Ok(parsed) if matches!(parsed.scheme(), "http" | "https") => {
                Ok(url.trim_end_matches('/').trim_end_matches("/chat/completions").to_owned())
            }
            _ => Err(complain!(
                "write an address such as http://127.0.0.1:8080/v1",
                "请填写完整的地址，例如 http://127.0.0.1:8080/v1"
            )),
        }
    }

    pub fn into_setup(mut self, model: &str, key: Option<String>) -> Setup {
        if key.is_some() && self.settings.key_env().is_none() {
            let name = self.name.to_ascii_uppercase().replace(|c: char| !c.is_ascii_alphanumeric(), "_");
            self.settings.api_key_env = Some(format!("{name}_API_KEY"));
        }
        Setup {
            model: Some(format!("{}/{model}", self.name)),
            secret: self.settings.key_env().map(str::to_owned).zip(key),
            provider: Some((self.name, self.settings)),
            ..Setup::default()
        }
    }
}

/// Enter, at every question, keeps what is configured.
pub async fn choose_model(
    prompt: &Prompt,
    options: &Options,
    config: &Config,
    embedded: &Embedded,
) -> anyhow::Result<Setup> {
    let language = prompt.language;
    let built_in = say!(
        language,
        "The embedded model: private, free, no key\nAt 1.7B it shows how rules work, but it writes only English and often gets facts wrong.\n{}",
        "内置模型：本地运行、免费、无需密钥\n只有 1.7B，可用来体验规则如何生效，但它只会写英文，也常弄错事实。\n{}",
        embedded.describe(false, language)
    );
    let mut titles: Vec<String> =
        std::iter::once(built_in).chain(PRESETS.iter().map(|preset| preset.title.to_owned())).collect();
    let elsewhere = titles.len();
    titles.push(say!(language, "Another OpenAI-compatible server", "其他兼容 OpenAI 接口的服务"));
    let current = HostedChoice::current(config);
    let usual = match &current {
        Some(current) => {
            PRESETS.iter().position(|preset| preset.id == current.name).map_or(elsewhere, |index| index + 1)
        }
        None if config.model == Embedded::MODEL => usize::from(embedded.download(false).is_err()),
        None => {
            titles.push(say!(language, "Keep {}", "继续使用 {}", config.model));
            elsewhere + 1
        }
    };
    let hosted = match prompt
        .choose(language.pick("Which model should answer?", "用哪个模型来回答？"), &titles, usual)
        .await?
    {
        0 => return Ok(Setup { model: Some(Embedded::MODEL.to_owned()), ..Setup::default() }),
        chosen if chosen < elsewhere => HostedChoice::preset(&PRESETS[chosen - 1], config),
        chosen if chosen == elsewhere => {
            let current = current.filter(|_| usual == elsewhere);
            let (known, model) = current.map(|it| (it.settings.base_url, it.model)).unwrap_or_default();
            let question = language.pick("Base URL", "接口地址");
            let url = prompt.until(question, &known.unwrap_or_default(), HostedChoice::read_url).await?;
            // Whoever corrects the address need not type the model again.
            HostedChoice { model, ..HostedChoice::at(&url, config) }
        }
        _ => return Ok(Setup::default()),
    };
    let named = |name: &str| {
        if name.is_empty() {
            Err(say!(language, "Type the name that the server knows it by.", "请输入该服务使用的模型名称。"))
        } else {
            Ok(name.to_owned())
        }
    };
    let model = prompt
        .until(language.pick("Model", "模型名称"), hosted.model.as_deref().unwrap_or_default(), named)
        .await?;
    let key = ask_key(prompt, options, &hosted).await?;
    Ok(hosted.into_setup(&model, key))
}

/// `None` where there is no new key to store.
async fn ask_key(
    prompt: &Prompt,
    options: &Options,
    hosted: &HostedChoice,
) -> anyhow::Result<Option<String>> {
    let language = prompt.language;
    let on_enter = match hosted.settings.key_env() {
        Some(name) if options.environment.contains_key(name) => {
            tell(
                DIM,
                "",
                &say!(
                    language,
                    "The key is taken from {name} in your environment.",
                    "将使用环境变量 {name} 中的密钥。"
                ),
            );
            return Ok(None);
        }
        Some(name) if options.home.secrets()?.contains_key(name) => {
            language.pick("Enter keeps the saved one", "回车沿用已保存的")
        }
        Some(_) => language.pick("kept in secrets.env", "保存在 secrets.env"),
        None if PRESETS.iter().any(|preset| preset.id == hosted.name) => return Ok(None),
        None => language.pick("Enter for none", "没有则直接回车"),
    };
    let key = prompt
        .secret(&say!(language, "API key (not shown; {on_enter})", "API 密钥（输入不显示；{on_enter}）"))
        .await?;
    Ok(Some(key).filter(|key| !key.is_empty()))
}

pub async fn choose_embeddings(
    prompt: &Prompt,
    config: &Config,
    embedded: &Embedded,
) -> Result<String, Left> {
    let language = prompt.language;
    let needs = embedded.describe(true, language);
    let mut values = vec![Embedded::MODEL, "none"];
    let mut titles = vec![
        say!(
            language,
            "By meaning and by words, with a small embedded model\n{needs}",
            "按语义和词语（使用内置的小模型）\n{needs}"
        ),
        say!(language, "By words alone\nNothing to download.", "仅按词语\n无需下载。"),
    ];
    let usual = match values.iter().position(|value| *value == config.embeddings) {
        Some(0) if embedded.download(true).is_err() => 1,
        Some(known) => known,
        None => {
            values.push(&config.embeddings);
            titles.push(say!(language, "Keep {}", "继续使用 {}", config.embeddings));
            2
        }
    };
    let question = language.pick("How should rules and memories be searched?", "如何搜索规则和记忆？");
    Ok(values[prompt.choose(question, &titles, usual).await?].to_owned())
}
