//! Looking for what would go wrong, before it does.

use std::collections::BTreeSet;
use std::os::unix::fs::PermissionsExt;
use std::time::{Duration, Instant};

use futures::future::join_all;
use ingrain_model::{Call, Message, Request};
use ingrain_store::JobFailed;
use ingrain_text::say;
use ingrain_tools::sandbox_status;
use jiff::SignedDuration;
use serde::Serialize;

use crate::bots::BotState;
use crate::{AgentSummary, DEFAULT_AGENT, Service, ServiceError};

const MODEL_PATIENCE: Duration = Duration::from_secs(30);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Health {
    Ok,
    Warning,
    Failure,
}

#[derive(Clone, Debug, Serialize)]
pub struct Finding {
    pub health: Health,
    pub subject: String,
    /// For a warning or a failure, with the cure.
    pub detail: String,
}

fn finding(health: Health, subject: impl ToString, detail: impl ToString) -> Finding {
    Finding { health, subject: subject.to_string(), detail: detail.to_string() }
}

impl Service {
    /// Sends one tiny request to each hosted model in use, and downloads nothing.
    pub async fn doctor(&self) -> Result<Vec<Finding>, ServiceError> {
        let mut findings = self.examine_home();
        let config = self.config();
        let mut models: BTreeSet<String> =
            config.fallback.iter().chain(&config.light_model).cloned().collect();
        let agents = self.agents().await?;
        for agent in &agents {
            findings.extend(self.examine_agent(agent).await?);
            models.extend(agent.model.clone());
        }
        for name in config.agents.keys().filter(|name| !agents.iter().any(|agent| agent.name == **name)) {
            let detail = say!(
                self.language(),
                "config.toml names it, but it does not exist",
                "config.toml 提到了它，但它并不存在"
            );
            findings.push(finding(Health::Warning, self.agent_subject(name), detail));
        }
        findings.extend(join_all(models.iter().map(|model| self.examine_model(model))).await);
        findings.push(self.examine_embeddings().await);
        findings.extend(self.examine_connections().await?);
        Ok(findings)
    }

    fn examine_home(&self) -> Vec<Finding> {
        let (language, sandbox) = (self.language(), sandbox_status());
        let confinement = if sandbox.is_full() { Health::Ok } else { Health::Warning };
        let mut findings = vec![
            finding(Health::Ok, language.pick("home", "主目录"), self.home().path().display()),
            finding(Health::Ok, language.pick("database", "数据库"), self.store().location()),
            finding(confinement, language.pick("sandbox", "沙箱"), sandbox.describe(language)),
        ];
        for file in [self.home().token_file(), self.home().secrets_file()] {
            if file.metadata().is_ok_and(|metadata| metadata.permissions().mode() & 0o077 != 0) {
                let file = file.display();
                let detail = say!(
                    self.language(),
                    "others may read it; run `chmod 600 {file}`",
                    "其他用户可以读取；请运行 `chmod 600 {file}`"
                );
                findings.push(finding(Health::Warning, &file, detail));
            }
        }
        findings
    }

    /// The bots and the MCP servers.
    async fn examine_connections(&self) -> Result<Vec<Finding>, ServiceError> {
        let mut findings = Vec::new();
        for bot in self.bots().await?.into_iter().filter(|bot| bot.state != BotState::Disabled) {
            let subject = format!("{} {}", bot.channel, bot.name);
            findings.push(match (bot.problem, bot.state) {
                (Some(problem), _) => finding(Health::Failure, subject, problem),
                (None, BotState::Running) => finding(Health::Ok, subject, bot.handle.unwrap_or_default()),
                (None, _) => finding(
                    Health::Warning,
                    subject,
                    say!(
                        self.language(),
                        "not running; start `ingrain serve`",
                        "未运行；请启动 `ingrain serve`"
                    ),
                ),
            });
        }
        for server in self.0.mcp.status().await {
            let (subject, tools) = (format!("mcp {}", server.name), server.tools.len());
            let trouble = server.warnings.into_iter().chain(server.detail).collect::<Vec<_>>().join(" ");
            findings.push(match (server.protocol, trouble.is_empty()) {
                (None, _) => finding(Health::Failure, subject, trouble),
                (_, false) => finding(Health::Warning, subject, trouble),
                (_, true) => {
                    finding(Health::Ok, subject, say!(self.language(), "tools: {tools}", "{tools} 个工具"))
                }
            });
        }
        Ok(findings)
    }

    fn agent_subject(&self, name: &str) -> String {
        say!(self.language(), "agent {name}", "智能体 {name}")
    }

    async fn examine_agent(&self, agent: &AgentSummary) -> Result<Vec<Finding>, ServiceError> {
        let (language, subject, rules) = (self.language(), self.agent_subject(&agent.name), agent.rules);
        let mut findings = vec![match &agent.problem {
            Some(problem) => finding(Health::Failure, &subject, problem),
            None => finding(
                Health::Ok,
                &subject,
                say!(
                    language,
                    "{}, rules: {rules}",
                    "{}，{rules} 条规则",
                    agent.model.as_deref().unwrap_or_default()
                ),
            ),
        }];
        findings.extend(
            self.rules(&agent.name)
                .await?
                .1
                .iter()
                .map(|problem| finding(Health::Failure, &subject, problem)),
        );
        let loaded = self.agent(&agent.name).await?;
        let missing_folders = loaded.settings.access.folders.iter().filter(|folder| !folder.is_dir());
        let mut warnings: Vec<String> = missing_folders
            .map(|folder| {
                say!(
                    language,
                    "the granted folder {} does not exist",
                    "授权的文件夹 {} 不存在",
                    folder.display()
                )
            })
            .collect();
        let unset =
            self.config().agent(&loaded.name).secrets.into_iter().filter(|name| self.secret(name).is_none());
        warnings.extend(unset.map(|name| {
            say!(
                language,
                "the granted secret {name} is not set; add it to secrets.env",
                "授权的密钥 {name} 未设置；请加入 secrets.env"
            )
        }));
        let yesterday = self.store().now() - SignedDuration::from_hours(24);
        let failed = self
            .store()
            .events()
            .agent(&agent.name)
            .since(yesterday)
            .newest_first()
            .limit(1)
            .fetch::<JobFailed>()
            .await?;
        warnings.extend(failed.iter().map(|failed| {
            format!("{} {}: {}", self.local_time(failed.at), failed.event.job, failed.event.error)
        }));
        findings.extend(warnings.into_iter().map(|warning| finding(Health::Warning, &subject, warning)));
        Ok(findings)
    }

    /// One tiny request, unless the model is embedded.
    pub async fn examine_model(&self, model: &str) -> Finding {
        let subject = say!(self.language(), "model {model}", "模型 {model}");
        let gateway = self.0.foundation.gateway.clone().without_fallback();
        if let Some(finding) = self.examine_embedded(&subject, model, false) {
            return finding;
        }
        let request =
            Request { messages: vec![Message::user("Say OK.")], max_tokens: Some(16), ..Request::default() };
        let began = Instant::now();
        let call = Call { agent: DEFAULT_AGENT, model, purpose: "doctor" };
        match tokio::time::timeout(MODEL_PATIENCE, gateway.chat(call, &request, None)).await {
            Ok(Ok(_)) => finding(
                Health::Ok,
                subject,
                say!(self.language(), "answered in {} ms", "{} 毫秒内作答", began.elapsed().as_millis()),
            ),
            Ok(Err(error)) => finding(Health::Failure, subject, error),
            Err(_) => finding(
                Health::Failure,
                subject,
                say!(
                    self.language(),
                    "no answer in 30 s; check its base_url",
                    "30 秒内没有回应；请检查 base_url"
                ),
            ),
        }
    }

    pub async fn examine_embeddings(&self) -> Finding {
        let (subject, name) = (self.language().pick("embeddings", "向量模型"), &self.config().embeddings);
        if let Some(finding) = self.examine_embedded(subject, name, true) {
            return finding;
        }
        match self.0.models.embedder(self.config()) {
            Ok(Some(embedder)) => match embedder.embed(&["OK".to_owned()]).await {
                Ok(_) => finding(Health::Ok, subject, name),
                Err(error) => finding(Health::Failure, subject, error),
            },
            Ok(None) => finding(
                Health::Ok,
                subject,
                say!(self.language(), "none: search goes by words alone", "无：仅按词语搜索"),
            ),
            Err(error) => finding(Health::Failure, subject, error),
        }
    }

    /// `None` for a model that is not embedded.
    fn examine_embedded(&self, subject: &str, model: &str, for_embeddings: bool) -> Option<Finding> {
        let language = self.language();
        Some(match self.0.models.missing(model, for_embeddings)? {
            Ok(None) => {
                finding(Health::Ok, subject, say!(language, "embedded, and ready", "内置模型，已就绪"))
            }
            Ok(Some(download)) => match download.obstacle {
                Some(obstacle) => finding(Health::Failure, subject, obstacle),
                None => finding(
                    Health::Warning,
                    subject,
                    say!(language, "will be downloaded on first use", "将在首次使用时下载"),
                ),
            },
            Err(error) => finding(Health::Failure, subject, error),
        })
    }
}
