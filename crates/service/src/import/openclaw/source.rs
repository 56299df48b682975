//! OpenClaw's folder and the workspaces that its settings name. Nothing else is read, wherever a link points.

use std::cell::Cell;
use std::fs;
use std::path::{Path, PathBuf};

use ingrain_text::{Language, Problem, decode};

use crate::home::with_home_expanded;

const MAX_FILE_BYTES: u64 = 8 * 1024 * 1024;
const MAX_BYTES: u64 = 256 * 1024 * 1024;
const MAX_ENTRIES: usize = 50_000;
const MAX_DEPTH: usize = 12;

pub struct Source {
    pub root: PathBuf,
    pub language: Language,
    workspaces: Vec<PathBuf>,
    bytes: Cell<u64>,
    entries: Cell<usize>,
}

/// What is under a folder, by relative path.
#[derive(Default)]
pub struct Listing {
    pub files: Vec<String>,
    /// Links that lead out or nowhere, special files, and what is too large or too deep.
    pub refused: Vec<String>,
}

fn failed(path: &Path) -> impl Fn(std::io::Error) -> Problem {
    move |error| Problem::new(error.to_string()).in_file(path.display())
}

impl Source {
    pub fn holding(settings: &Path, language: Language) -> Result<Self, Problem> {
        let missing = || {
            Problem::new(language.pick(
                "there is no such file; give the folder that holds openclaw.json, such as ~/.openclaw",
                "没有这个文件；请给出 openclaw.json 所在的文件夹，例如 ~/.openclaw",
            ))
            .in_file(settings.display())
        };
        let file = std::path::absolute(settings).ok().filter(|file| file.is_file()).ok_or_else(missing)?;
        let root = file.with_file_name("").canonicalize().map_err(failed(settings))?;
        Ok(Self { root, language, workspaces: Vec::new(), bytes: Cell::new(0), entries: Cell::new(0) })
    }

    fn too_much(&self, path: &Path) -> Problem {
        Problem::new(self.language.pick(
            "an import reads 50,000 files and 256 MiB at most; move some skills or notes aside",
            "一次导入最多读取 50000 个文件、256 MiB；请先移走一些技能或笔记",
        ))
        .in_file(path.display())
    }

    /// Where a path of the settings is now, since the folder may have been copied from another machine.
    pub fn locate(&self, written: &str) -> PathBuf {
        let written = Path::new(written);
        let mut parts = written.iter();
        let moved = parts.any(|part| part == ".openclaw").then(|| self.root.join(parts.as_path()));
        let as_written = self.root.join(with_home_expanded(written));
        let in_home = written.strip_prefix("~").ok();
        let beside = in_home.map(|rest| self.root.with_file_name(rest));
        let inside = in_home.or(written.file_name().map(Path::new)).map(|rest| self.root.join(rest));
        let places = match self.root.ends_with(".openclaw") {
            true => [moved, beside, Some(as_written.clone()), inside],
            false => [moved, Some(as_written.clone()), inside, beside],
        };
        places.into_iter().flatten().find(|place| place.exists()).unwrap_or(as_written)
    }

    /// Makes a workspace part of the source, unless it is a link out of OpenClaw's folder.
    pub fn admit(&mut self, workspace: &Path) -> Option<PathBuf> {
        let real = workspace.canonicalize().ok().filter(|real| real.is_dir())?;
        let seems_inside = workspace.starts_with(&self.root) && workspace.iter().all(|part| part != "..");
        if seems_inside && !real.starts_with(&self.root) {
            return None;
        }
        self.workspaces.push(real.clone());
        Some(real)
    }

    fn within(&self, path: &Path) -> Option<fs::Metadata> {
        let real = path.canonicalize().ok()?;
        self.workspaces.iter().chain([&self.root]).find(|folder| real.starts_with(folder))?;
        real.metadata().ok()
    }

    pub fn holds_file(&self, file: &Path) -> bool {
        self.within(file).is_some_and(|found| found.is_file())
    }

    /// `None` unless it is an ordinary file within the source.
    pub fn bytes(&self, file: &Path) -> Result<Option<Vec<u8>>, Problem> {
        let Some(found) = self.within(file).filter(fs::Metadata::is_file) else { return Ok(None) };
        if found.len() > MAX_FILE_BYTES {
            return Err(Problem::new(
                self.language.pick("a file may hold 8 MiB at most; split it", "单个文件最大为 8 MiB；请拆分"),
            )
            .in_file(file.display()));
        }
        self.bytes.set(self.bytes.get() + found.len());
        if self.bytes.get() > MAX_BYTES {
            return Err(self.too_much(file));
        }
        fs::read(file).map(Some).map_err(failed(file))
    }

    pub fn text(&self, file: &Path) -> Result<Option<String>, Problem> {
        let decoded = self.bytes(file)?.map(|bytes| decode(&bytes));
        decoded.transpose().map_err(|problem| problem.in_file(file.display()))
    }

    /// Sorted, without what is hidden or installed. A folder outside the source has none.
    pub fn names(&self, folder: &Path) -> Result<Vec<String>, Problem> {
        let mut names = Vec::new();
        if self.within(folder).is_some_and(|found| found.is_dir()) {
            for entry in fs::read_dir(folder).map_err(failed(folder))? {
                self.entries.set(self.entries.get() + 1);
                if self.entries.get() > MAX_ENTRIES {
                    return Err(self.too_much(folder));
                }
                names.push(entry.map_err(failed(folder))?.file_name().to_string_lossy().into_owned());
            }
        }
        names.retain(|name| {
            !name.starts_with('.') && !matches!(name.as_str(), "node_modules" | "__pycache__")
        });
        names.sort();
        Ok(names)
    }

    pub fn list(&self, folder: &Path) -> Result<Listing, Problem> {
        let mut listing = Listing::default();
        if folder.is_symlink() && self.within(folder).is_none() {
            listing.refused.push(String::new());
        }
        self.walk(folder, "", &mut Vec::new(), &mut listing)?;
        Ok(listing)
    }

    fn walk(
        &self,
        folder: &Path,
        prefix: &str,
        above: &mut Vec<PathBuf>,
        into: &mut Listing,
    ) -> Result<(), Problem> {
        above.push(folder.canonicalize().unwrap_or_default());
        for name in self.names(folder)? {
            let (path, relative) = (folder.join(&name), format!("{prefix}{name}"));
            let is_circle =
                || path.canonicalize().is_ok_and(|real| above.iter().any(|it| it.starts_with(&real)));
            match self.within(&path) {
                Some(found) if found.is_file() && found.len() <= MAX_FILE_BYTES => into.files.push(relative),
                Some(found) if found.is_dir() && above.len() < MAX_DEPTH && !is_circle() => {
                    self.walk(&path, &format!("{relative}/"), above, into)?;
                }
                _ => into.refused.push(relative),
            }
        }
        above.pop();
        Ok(())
    }
}
