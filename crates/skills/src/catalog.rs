//! Finds the skills among an agent's files, and gives each a name of its own.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use ingrain_store::Snapshot;
use ingrain_text::{Language, Problem, fold, say};

use crate::file::SkillFile;

pub const SKILLS: &str = "skills/";
const SKILL_FILE: &str = "SKILL.md";

#[derive(Debug)]
pub struct Skill {
    pub name: String,
    pub description: String,
    /// The absolute path of its SKILL.md.
    pub path: PathBuf,
    /// Its folder, from `skills/`.
    pub folder: String,
    pub body: String,
}

#[derive(Debug, Default)]
pub struct Catalog {
    /// In the order of their names.
    pub skills: Vec<Skill>,
    pub problems: Vec<Problem>,
}

impl Catalog {
    pub fn read(snapshot: &Snapshot, root: &Path, language: Language) -> Self {
        let files: BTreeMap<&str, &str> = snapshot
            .under(SKILLS)
            .filter_map(|(path, file)| Some((path.strip_prefix(SKILLS)?, &*file.text)))
            .collect();
        let folders = skill_folders(files.keys().copied());
        let mut catalog =
            Self { skills: Vec::new(), problems: strays(files.keys().copied(), &folders, language) };
        // Each folder's name is kept for it, so there is always one to fall back on.
        let mut taken: HashSet<String> = folders.keys().map(|folder| fold(folder)).collect();
        for (folder, path) in folders {
            let own_name = folder.rsplit('/').next().unwrap_or(folder);
            let (file, mut problems) = SkillFile::parse(files[path], own_name, language);
            if let Some(SkillFile { mut name, description, body }) = file {
                if fold(&name) != fold(folder) && !taken.insert(fold(&name)) {
                    problems.push(Problem::new(say!(
                        language,
                        "another skill is called `{name}`, so this one goes by `{folder}`; give it a name of its own",
                        "已有技能名为 `{name}`，因此这个技能改称 `{folder}`；请给它另起一个名字"
                    )));
                    name = folder.to_owned();
                }
                let (path, folder) = (root.join(path), folder.to_owned());
                catalog.skills.push(Skill { name, description, path, folder, body });
            }
            catalog
                .problems
                .extend(problems.into_iter().map(|problem| problem.in_file(format!("{SKILLS}{path}"))));
        }
        catalog.skills.sort_by(|left, right| left.name.cmp(&right.name));
        catalog
    }

    /// By its name, or else by its name or folder in any letter case.
    pub fn find(&self, name: &str) -> Option<&Skill> {
        let folded = fold(name);
        let is_alike = |skill: &&Skill| fold(&skill.name) == folded || fold(&skill.folder) == folded;
        self.skills.iter().find(|skill| skill.name == name).or_else(|| self.skills.iter().find(is_alike))
    }
}

/// Each skill's folder and its SKILL.md. One that lies within another skill is only a resource.
fn skill_folders<'a>(paths: impl Iterator<Item = &'a str>) -> BTreeMap<&'a str, &'a str> {
    let mut found = BTreeMap::new();
    for path in paths {
        if let Some((folder, name)) = path.rsplit_once('/')
            && name.eq_ignore_ascii_case(SKILL_FILE)
        {
            found.entry(folder).or_insert(path);
        }
    }
    let is_nested =
        |folder: &str| folder.match_indices('/').any(|(end, _)| found.contains_key(folder.split_at(end).0));
    found.iter().filter(|(folder, _)| !is_nested(folder)).map(|(folder, path)| (*folder, *path)).collect()
}

/// What looks meant as a skill, and is not laid out as one.
fn strays<'a>(
    paths: impl Iterator<Item = &'a str>,
    folders: &BTreeMap<&'a str, &'a str>,
    language: Language,
) -> Vec<Problem> {
    let top = |path: &'a str| path.split_inclusive('/').next().unwrap_or(path);
    let with_skills: HashSet<&str> = folders.values().copied().map(top).collect();
    let others: BTreeSet<&str> = paths.map(top).filter(|top| !with_skills.contains(top)).collect();
    let problem = |top: &str| {
        let message = match top.to_ascii_lowercase() {
            name if name.ends_with('/') => language.pick(
                "no SKILL.md could be read in this folder; add one, or remove the folder",
                "这个文件夹中没有可读的 SKILL.md；请添加一个，或删除该文件夹",
            ),
            name if name.ends_with(".md") && !name.starts_with("readme") => language.pick(
                "a skill needs a folder of its own; move this to skills/NAME/SKILL.md",
                "每个技能需要单独的文件夹；请把它移到 skills/名称/SKILL.md",
            ),
            _ => return None,
        };
        Some(Problem::new(message).in_file(format!("{SKILLS}{top}")))
    };
    others.into_iter().filter_map(problem).collect()
}
