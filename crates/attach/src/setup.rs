//! Attaching and detaching. Each is planned first, with nothing written, so that it can be shown.

use std::path::{Path, PathBuf};

use ingrain_service::{Config, DEFAULT_AGENT, Options};
use ingrain_text::{Language, Problem, say};

use crate::attachment::Folder;
use crate::error::Result;
use crate::{AttachError, Attachment, Host, Made, Setting, Settings, disk, language, plugin};

/// What is not chosen stays as an earlier `attach` had it.
pub struct Choices {
    /// The binary that hooks run.
    pub program: PathBuf,
    pub agent: Option<String>,
    pub url: Option<String>,
    pub owners: Vec<String>,
    pub excluded: Vec<PathBuf>,
}

pub struct Plan {
    pub attachment: Attachment,
    host: Host,
    earlier: Option<Attachment>,
    before: Settings,
    after: Settings,
}

fn in_file(file: &Path) -> impl Fn(Problem) -> Problem {
    move |problem| problem.in_file(file.display())
}

fn read_settings(options: &Options, file: &Path) -> Result<Settings> {
    Ok(Settings::parse(disk::read(file)?.unwrap_or_default(), language(options)).map_err(in_file(file))?)
}

fn settings_of(made: &[Made]) -> impl Iterator<Item = &Setting> {
    made.iter().map(|made| &made.setting)
}

impl Plan {
    pub fn new(options: &Options, host: Host, choices: Choices) -> Result<Self> {
        let (file, earlier) = (host.settings_file(options)?, Attachment::of(&options.home, host)?);
        if let Some(earlier) = earlier.as_ref().filter(|earlier| earlier.settings_file != file) {
            let (name, there) = (host.name(), earlier.settings_file.display());
            return Err(AttachError::Invalid(say!(
                language(options),
                "{name} is attached through {there}; run `ingrain detach {name}` first",
                "{name} 已通过 {there} 接入；请先运行 `ingrain detach {name}`"
            )));
        }
        let before = read_settings(options, &file)?;
        let mut attachment = earlier.clone().unwrap_or_else(|| Attachment {
            agent: DEFAULT_AGENT.to_owned(),
            created_file: !file.exists(),
            settings_file: file.clone(),
            ..Attachment::default()
        });
        let present = before.value();
        let needs = host.needs(&choices.program, options.home.path(), &file, &present)?;
        let (kept, outdated): (Vec<Made>, Vec<Made>) =
            std::mem::take(&mut attachment.made).into_iter().partition(|made| needs.contains(&made.setting));
        let mut after = before.clone();
        attachment.made = kept;
        if !outdated.is_empty() {
            // Later settings stand in what earlier ones opened, so all go, and come again.
            after.take_back(earlier.as_ref().map_or(&[], |earlier| &earlier.made)).map_err(in_file(&file))?;
            attachment.made.clear();
        }
        for setting in needs {
            attachment.made.extend(after.add(setting).map_err(in_file(&file))?);
        }
        attachment.choose(choices, plugin::owners_in(&present), language(options))?;
        Ok(Self { attachment, host, earlier, before, after })
    }

    /// What the settings file lacks, and will get.
    pub fn added(&self) -> Vec<&Setting> {
        let is_new =
            |setting: &&Setting| !matches!(self.before.clone().add(Setting::clone(setting)), Ok(None));
        settings_of(&self.attachment.made).filter(is_new).collect()
    }

    /// What an earlier `attach` added, and is no longer needed.
    pub fn removed(&self) -> Vec<&Setting> {
        let earlier = self.earlier.iter().flat_map(|earlier| settings_of(&earlier.made));
        earlier.filter(|setting| !settings_of(&self.attachment.made).any(|kept| kept == *setting)).collect()
    }

    pub fn plugin_folder(&self) -> Option<PathBuf> {
        (self.host == Host::OpenClaw).then(|| plugin::folder(&self.attachment.settings_file))
    }

    pub async fn carry_out(mut self, options: &Options) -> Result<()> {
        let (config, plugin_folder) = (Config::load(&options.home)?, self.plugin_folder());
        let (new, folder) = (&mut self.attachment, Folder::of(&options.home, self.host));
        let is_same =
            |old: &Attachment| (&old.agent, &old.url, &old.owners) == (&new.agent, &new.url, &new.owners);
        if !(self.earlier.as_ref().is_some_and(is_same) && new.fetch_rules(options).await.is_ok()) {
            new.get_tokens(options, self.host).await?;
        }
        disk::write_json(&folder.cached_rules(), &new.fetch_rules(options).await?)?;
        if let Some(plugin_folder) = plugin_folder {
            let token = new.tokens.agent_token.as_deref();
            for (file, text) in plugin::files(
                &plugin_folder,
                &new.url.clone().unwrap_or_else(|| options.home.server_url(&config)),
                &new.agent,
                &new.workspace(&options.home),
                token,
            ) {
                disk::write(&file, &text)?;
            }
        }
        let file = &new.settings_file;
        if read_settings(options, file)? != self.before {
            let cure = config.language().pick(
                "it was edited just now; run `ingrain attach` again",
                "该文件刚刚被修改过；请重新运行 `ingrain attach`",
            );
            return Err(in_file(file)(Problem::new(cure)).into());
        }
        // First, so that whatever reaches the settings can be taken back.
        disk::write_json(&folder.attachment(), new)?;
        if self.after != self.before {
            disk::write(file, self.after.text())?;
        }
        if let Some(earlier) = self.earlier.filter(|earlier| earlier.tokens != new.tokens) {
            // Its server may be gone for good, and nobody holds those tokens any more.
            earlier.give_up_tokens(options).await.ok();
        }
        Ok(())
    }
}

impl Attachment {
    fn choose(&mut self, choices: Choices, hosts_owners: Vec<String>, language: Language) -> Result<()> {
        if let Some(agent) = choices.agent {
            self.agent = agent;
        }
        self.url = choices.url.map(|url| url.trim().trim_end_matches('/').to_owned()).or(self.url.take());
        if !choices.owners.is_empty() {
            self.owners = choices.owners;
        } else if !hosts_owners.is_empty() {
            self.owners = hosts_owners;
        }
        for folder in choices.excluded {
            // A misspelt folder would leave the one that was meant unprotected.
            let folder = folder.canonicalize().map_err(|cause| {
                let folder = folder.display();
                AttachError::Invalid(say!(
                    language,
                    "--exclude {folder}: {cause}; check its spelling, or create the folder first",
                    "--exclude {folder}：{cause}；请检查拼写，或先创建该文件夹"
                ))
            })?;
            if !self.excluded.contains(&folder) {
                self.excluded.push(folder);
            }
        }
        Ok(())
    }
}

pub struct Removal {
    pub attachment: Attachment,
    host: Host,
    restored: Settings,
}

impl Removal {
    /// `None` if the host is not attached.
    pub fn new(options: &Options, host: Host) -> Result<Option<Self>> {
        let Some(attachment) = Attachment::of(&options.home, host)? else { return Ok(None) };
        let mut restored = read_settings(options, &attachment.settings_file)?;
        restored.take_back(&attachment.made).map_err(in_file(&attachment.settings_file))?;
        Ok(Some(Self { attachment, host, restored }))
    }

    pub fn removed(&self) -> Vec<&Setting> {
        settings_of(&self.attachment.made).collect()
    }

    /// Returns what kept the tokens from being revoked, if anything did. Queued turns stay for a later `attach`.
    pub async fn carry_out(self, options: &Options) -> Result<Option<AttachError>> {
        let (file, folder) = (&self.attachment.settings_file, Folder::of(&options.home, self.host));
        if self.attachment.created_file && self.restored.is_empty() {
            disk::remove(file)?;
        } else if file.exists() {
            disk::write(file, self.restored.text())?;
        }
        if self.host == Host::OpenClaw {
            disk::remove(&plugin::folder(file))?;
        }
        let unrevoked = self.attachment.give_up_tokens(options).await.err();
        let has_queue = !disk::list(&folder.queue(), "json").is_empty();
        disk::remove(&if has_queue { folder.attachment() } else { folder.0 })?;
        Ok(unrevoked)
    }
}
