//! An agent's identity files and its model, as one SOUL.md.

use ingrain_identity::{AgentName, Soul, starter_soul};
use ingrain_text::{Document, Problem, say};

use super::plan::{Arrival, Plan};
use super::report::{Fate, Part};
use super::roster::Member;
use super::workspace::{IDENTITY, Workspace};

impl Plan<'_> {
    pub fn identity(
        &mut self,
        member: &Member,
        workspace: &Workspace,
        arrival: &mut Arrival,
    ) -> Result<String, Problem> {
        let called = member.settings.text_at("identity.name")?.or(member.settings.text_at("name")?);
        let starter = starter_soul(called.as_deref().unwrap_or(member.id.as_str()), self.language, None);
        let mut soul = self.page(workspace, "SOUL.md", &arrival.name)?.unwrap_or_default();
        let file = workspace.path("SOUL.md").unwrap_or_default();
        let limits = Soul::parse(&soul).map_err(|problem| problem.in_file(file.display()))?.limits;
        for name in IDENTITY {
            let Some(text) = self.page(workspace, name, &arrival.name)? else { continue };
            let body = Document::split(&text).map_or(text.as_str(), |document| document.body);
            let joined = format!("{}\n\n{}", soul.trim(), body.trim()).trim().to_owned();
            // These were not written as a SOUL.md, so a heading in them must not take the agent's tools away.
            if Soul::parse(&joined).is_ok_and(|joined| joined.limits.allowed == limits.allowed) {
                soul = joined;
            } else {
                let why = say!(
                    self.language,
                    "it does not fit into SOUL.md, and is kept as a note in memory/",
                    "无法并入 SOUL.md，已作为笔记保存在 memory/ 中"
                );
                self.tell(Fate::Left, Part::File, Some(&arrival.name), name, why);
                self.add_note(name, &text, arrival);
            }
        }
        Ok(if soul.is_empty() { starter } else { soul })
    }

    /// A model that SOUL.md names itself stays, and is made an alias if it means nothing here.
    pub fn with_model(
        &mut self,
        soul: String,
        theirs: Option<String>,
        name: &AgentName,
    ) -> Result<String, Problem> {
        let configured = theirs.map(|model| self.model(&model)).transpose()?.flatten();
        let mut soul = format!("{}\n", soul.trim());
        let mut model = configured.clone().unwrap_or(self.config()?.model);
        if let Some(named) = Soul::parse(&soul)?.model.map(|field| field.value) {
            let meant = self.model(&named)?;
            if meant.as_ref() != Some(&named) {
                self.add_alias(&named, meant.as_ref().unwrap_or(&model));
            }
            model = named;
        } else if configured.is_some() {
            soul +=
                &format!("\n## Technical Bindings\n\n- Model: {}\n", model.replace(char::is_control, " "));
        }
        self.tell(
            Fate::Taken,
            Part::Agent,
            None,
            name.as_str(),
            say!(self.language, "on {model}", "使用 {model}"),
        );
        Ok(soul)
    }
}
