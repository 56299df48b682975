//! What `init` writes. The rest of config.toml and secrets.env stays as the owner left it.

use ingrain_model::ProviderSettings;
use ingrain_text::{Language, Problem, complain};
use toml_edit::{DocumentMut, Item, Table, value};

use crate::config::is_variable_name;
use crate::home::{IfPresent, read_text, write_private};
use crate::{Config, ErrorKind, Home, ServiceError};

#[derive(Default)]
pub struct Setup {
    pub model: Option<String>,
    pub embeddings: Option<String>,
    pub language: Option<Language>,
    /// A `[providers.NAME]` table; keys that it leaves out are kept.
    pub provider: Option<(String, ProviderSettings)>,
    /// A variable and its value, for secrets.env.
    pub secret: Option<(String, String)>,
}

impl Setup {
    pub fn apply(&self, home: &Home) -> Result<(), ServiceError> {
        home.create()?;
        let file = home.config_file();
        let in_config = |problem: Problem| problem.in_file(file.display());
        let written = read_text(&file)?.unwrap_or_default();
        Config::parse(&written).map_err(in_config)?;
        let config = self.edit(&written).map_err(|error| in_config(Problem::new(error.to_string())))?;
        Config::parse(&config).map_err(in_config)?;
        if let Some((name, key)) = &self.secret {
            store_secret(home, name, key.trim())?;
        }
        write_private(&file, &config, IfPresent::Replace)
    }

    fn edit(&self, written: &str) -> Result<String, Box<dyn std::error::Error>> {
        let mut config: DocumentMut = written.parse()?;
        let language = self.language.map(|language| language.pick("en", "zh"));
        for (key, chosen) in [
            ("model", self.model.as_deref()),
            ("embeddings", self.embeddings.as_deref()),
            ("language", language),
        ] {
            if let Some(chosen) = chosen {
                config[key] = value(chosen);
            }
        }
        if let Some((name, settings)) = &self.provider {
            let mut unnamed = Table::new();
            unnamed.set_implicit(true);
            let providers = config.entry("providers").or_insert(Item::Table(unnamed));
            let provider = providers[name].or_insert(Item::Table(Table::new()));
            for (key, item) in toml::to_string(settings)?.parse::<DocumentMut>()?.iter() {
                provider[key] = item.clone();
            }
        }
        Ok(config.to_string())
    }
}

/// Whether secrets.env can hold it.
pub(crate) fn is_key(key: &str) -> bool {
    !key.is_empty() && key.chars().all(|c| c.is_ascii_graphic() && c != '\'')
}

pub(crate) fn store_secret(home: &Home, name: &str, key: &str) -> Result<(), ServiceError> {
    if !is_variable_name(name) || !is_key(key) {
        return Err(ServiceError::new(
            ErrorKind::Invalid,
            complain!(
                "that is not a key: it has spaces, quotes or other odd characters; paste it again",
                "这不像密钥：其中有空格、引号或其他特殊字符；请重新粘贴"
            ),
        ));
    }
    let file = home.secrets_file();
    let written = read_text(&file)?.unwrap_or_default();
    let sets_it = |line: &&str| {
        line.split_once('=').is_some_and(|(left, _)| left.split_whitespace().last() == Some(name))
    };
    let others: String =
        written.lines().filter(|line| !sets_it(line)).flat_map(|line| [line, "\n"]).collect();
    write_private(&file, &format!("{others}{name}='{key}'\n"), IfPresent::Replace)
}
