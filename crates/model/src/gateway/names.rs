use std::collections::BTreeMap;
use std::sync::Arc;

use ingrain_text::{complain, nearest, preview};

use crate::{ModelError, Provider};

/// What the names of models mean.
pub(super) struct Names {
    pub providers: BTreeMap<String, Arc<dyn Provider>>,
    pub aliases: BTreeMap<String, String>,
}

pub(super) struct Named<'a> {
    /// `provider/model`.
    pub canonical: &'a str,
    pub provider: &'a dyn Provider,
    pub model: &'a str,
}

impl Names {
    pub fn look_up<'a>(&'a self, name: &'a str) -> Result<Named<'a>, ModelError> {
        let canonical = self.follow_aliases(name)?;
        let Some((provider, model)) = canonical.split_once('/').filter(|(_, model)| !model.is_empty()) else {
            return Err(self.unknown_model(canonical));
        };
        match self.providers.get(provider) {
            Some(provider) => Ok(Named { canonical, provider: provider.as_ref(), model }),
            None => Err(ModelError::Setup(complain!(
                "The model `{}` names the unknown provider `{}`.{} Providers are the \
                 [providers.NAME] tables of config.toml.",
                "模型 `{}` 所属的服务 `{}` 不存在。{}每个服务都是 config.toml 中的一张 [providers.NAME] 表。",
                preview(canonical, 200),
                preview(provider, 200),
                suggestion(provider, self.providers.keys()),
            ))),
        }
    }

    fn follow_aliases<'a>(&'a self, name: &'a str) -> Result<&'a str, ModelError> {
        let mut current = name;
        for _ in 0..=self.aliases.len() {
            match self.aliases.get(current) {
                Some(target) if target != current => current = target,
                _ => return Ok(current),
            }
        }
        Err(ModelError::Setup(complain!(
            "The alias `{name}` leads round in a circle. Point it at a provider/model in config.toml.",
            "别名 `{name}` 形成了循环。请在 config.toml 中让它指向某个 provider/model。"
        )))
    }

    fn unknown_model(&self, name: &str) -> ModelError {
        let providers: Vec<_> = self.providers.keys().map(String::as_str).collect();
        ModelError::Setup(complain!(
            "Unknown model `{}`.{} Write provider/model (the providers are: {}), or add the name to \
             [aliases] in config.toml.",
            "没有模型 `{}`。{}请写成 provider/model（现有的服务：{}），或把这个名称加入 config.toml 的 [aliases]。",
            preview(name, 200),
            suggestion(name, self.aliases.keys()),
            providers.join(", "),
        ))
    }
}

fn suggestion<'a>(typed: &str, known: impl Iterator<Item = &'a String>) -> String {
    nearest(typed, known.map(String::as_str))
        .map(|name| complain!(" Did you mean `{name}`?", "是不是 `{name}`？"))
        .unwrap_or_default()
}
