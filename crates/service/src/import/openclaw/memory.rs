//! An agent's profile, facts and notes.

use std::path::Path;

use ingrain_text::{Problem, say};

use super::plan::{Arrival, NewFile, Plan};
use super::report::{Fate, Part};
use super::workspace::{MEMORY, Workspace};

impl Plan<'_> {
    pub fn take_memory(&mut self, workspace: &Workspace, arrival: &mut Arrival) -> Result<(), Problem> {
        let mut notes = Vec::new();
        for name in MEMORY {
            notes.extend(self.page(workspace, name, &arrival.name)?.map(|text| (name.to_owned(), text)));
        }
        if let Some(folder) = workspace.path("memory") {
            let listing = self.source.list(&folder)?;
            listing.refused.iter().for_each(|path| self.refuse(&arrival.name, &format!("memory/{path}")));
            for path in listing.files {
                if Path::new(&path).extension().is_none_or(|it| !it.eq_ignore_ascii_case("md")) {
                    let why = self.language.pick("not Markdown", "不是 Markdown");
                    self.tell(Fate::Left, Part::File, Some(&arrival.name), &format!("memory/{path}"), why);
                } else if let Some(text) = self.source.text(&folder.join(&path))? {
                    let is_twin = notes.iter().any(|(name, _)| name.eq_ignore_ascii_case(&path));
                    notes.push((
                        if is_twin { format!("notes/{path}") } else { path },
                        self.without_keys(&text),
                    ));
                }
            }
        }
        let fates: Vec<Fate> = notes.iter().map(|(path, text)| self.add_note(path, text, arrival)).collect();
        for fate in [Fate::Taken, Fate::Present] {
            let count = fates.iter().filter(|it| **it == fate).count();
            if count > 0 {
                self.tell(
                    fate,
                    Part::Memory,
                    Some(&arrival.name),
                    "memory",
                    say!(self.language, "files: {count}", "{count} 个文件"),
                );
            }
        }
        Ok(())
    }

    /// Where the owner has another file of that name, this one goes beside it.
    pub fn add_note(&mut self, name: &str, text: &str, arrival: &mut Arrival) -> Fate {
        let mut path = format!("memory/{name}");
        let own = std::fs::read(self.service.home().agent_folder(&arrival.name).join(&path)).ok();
        if !arrival.brought.add(&path) || own.as_deref() == Some(text.as_bytes()) {
            return Fate::Present;
        }
        if own.is_some() {
            path = format!("memory/openclaw/{name}");
            let why = say!(self.language, "beside the file that was here", "保存在已有的同名文件之外");
            self.tell(Fate::Taken, Part::Memory, Some(&arrival.name), &path, why);
        }
        arrival.files.push(NewFile { path, bytes: text.into(), is_program: false });
        Fate::Taken
    }
}
