//! What a working folder and a call's paths mean: the project, and whether our home is touched.

use std::path::{Component, Path, PathBuf};

use serde_json::Value;

use crate::disk::resolved;

const PATH_ARGUMENTS: [&str; 5] = ["file_path", "path", "notebook_path", "workdir", "cwd"];
/// Words of a command past these are the text of a script.
const WORDS_READ: usize = 1000;

/// The repository's name, which its worktrees share, or else the folder's. The user's home is no project.
pub fn project_of(folder: &Path, users_home: Option<&Path>) -> Option<String> {
    let is_project = |folder: &&Path| Some(*folder) != users_home;
    let repository = folder.ancestors().take_while(is_project).find(|folder| folder.join(".git").exists());
    let root = repository.or(Some(folder).filter(is_project))?;
    let link = std::fs::read_to_string(root.join(".git")).unwrap_or_default();
    let root = link.split_once("/.git/worktrees/").map_or(root, |(main, _)| Path::new(main));
    Some(root.file_name()?.to_string_lossy().into_owned())
}

/// Whether a call names a path within `home`, outside its `open` folder. This stops a mistake; it is no sandbox.
pub fn touches(
    home: &Path,
    open: &Path,
    arguments: &Value,
    folder: &Path,
    users_home: Option<&Path>,
) -> bool {
    let command = ["command", "cmd"].iter().find_map(|key| arguments[key].as_str()).unwrap_or_default();
    let words: Vec<String> = if command.starts_with("*** Begin Patch") {
        let files = command.lines().filter_map(|line| line.strip_prefix("*** ")?.split_once(": "));
        files.map(|(_, file)| file.to_owned()).collect()
    } else {
        shlex::split(command).unwrap_or_else(|| command.split_whitespace().map(str::to_owned).collect())
    };
    let named =
        words.iter().flat_map(|word| word.split([';', '|', '&', '<', '>', '=', '(', ')'])).take(WORDS_READ);
    let given = PATH_ARGUMENTS.iter().filter_map(|key| arguments[key].as_str());
    let (real_home, real_open) = (resolved(home), resolved(open));
    given.chain(named).filter(|word| !word.is_empty()).any(|word| {
        let path = expanded(word, home, users_home).unwrap_or_else(|| folder.join(word));
        let is_closed = |path: &Path| {
            (path.starts_with(home) || path.starts_with(&real_home))
                && !(path.starts_with(open) || path.starts_with(&real_open))
        };
        is_closed(&without_dots(&resolved(&path)))
    })
}

fn expanded(word: &str, home: &Path, users_home: Option<&Path>) -> Option<PathBuf> {
    let (first, rest) = word.split_once('/').unwrap_or((word, ""));
    match first {
        "~" | "$HOME" | "${HOME}" => Some(users_home?.join(rest)),
        "$INGRAIN_HOME" | "${INGRAIN_HOME}" => Some(home.join(rest)),
        _ => None,
    }
}

fn without_dots(path: &Path) -> PathBuf {
    path.components().fold(PathBuf::new(), |path, part| match part {
        Component::ParentDir => path.parent().unwrap_or(&path).to_owned(),
        part => path.join(part),
    })
}
