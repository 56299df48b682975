use std::fmt::Display;
use std::io;
use std::path::{Path, PathBuf};

use ingrain_model::ModelError;
use ingrain_text::complain;

/// Why a model cannot be prepared or run. The model's name is added on the way out.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Failure {
    #[error("{}", complain!("this is no model name. Use local/default, local/PATH with the path of a .gguf file, or \
         local/hf:OWNER/REPO[:FILE]", "这不是模型名称。请使用 local/default、local/PATH（.gguf 文件的路径）或 local/hf:OWNER/REPO[:FILE]"))]
    Name,
    #[error("{}", complain!("the file {} does not exist. Give the full path of a .gguf file", "文件 {} 不存在。请给出 .gguf 文件的完整路径", .0.display()))]
    Missing(PathBuf),
    #[error("{}", complain!("the download failed: {0}. Try again, which resumes it; set HF_ENDPOINT to a mirror; give the \
         path of a GGUF file; or choose a hosted model", "下载失败：{0}。可以重试（会接着下载）、把 HF_ENDPOINT 设为镜像站、给出 GGUF 文件的路径，或改用在线模型", .0))]
    Download(String),
    #[error("{}", complain!("the hub answered {0}: the repository is misspelt, gated or private. Check the name, set HF_TOKEN, \
         or set HF_ENDPOINT to a hub that has it", "模型仓库返回了 {0}：名称有误，或仓库需要授权。请检查名称、设置 HF_TOKEN，或把 HF_ENDPOINT 设为有此模型的镜像站", .0))]
    Denied(u16),
    #[error("{}", complain!("the repository has no GGUF file that matches {wanted}. It has: {offered}", "仓库中没有与 {wanted} 相符的 GGUF 文件。现有：{offered}"))]
    NoSuchFile { wanted: String, offered: String },
    #[error("it cannot be converted: {0}. Name a repository of GGUF files instead; most end in -GGUF")]
    Unsupported(String),
    #[error("{}", complain!("it needs {} of memory and this machine has {}. Choose a hosted model or a smaller GGUF file", "它需要 {} 内存，而本机只有 {}。请改用在线模型或更小的 GGUF 文件",
        gigabytes(*needed), gigabytes(*present)))]
    Memory { needed: u64, present: u64 },
    #[error("{}", complain!("it needs {} of disk in {} and {} is free. Free some space, set INGRAIN_CACHE to another disk, or \
         choose a hosted model", "它需要 {} 磁盘空间（位于 {}），而现在只剩 {}。请腾出空间、把 INGRAIN_CACHE 设到别的磁盘，或改用在线模型",
        gigabytes(*needed), cache.display(), gigabytes(*free)))]
    Disk { cache: PathBuf, needed: u64, free: u64 },
    #[error("{}", complain!("the model cache cannot be written: {0}. Free some space, set INGRAIN_CACHE to another folder, give \
         the path of a GGUF file, or choose a hosted model", "无法写入模型缓存：{0}。请腾出空间、把 INGRAIN_CACHE 设为别的文件夹、给出 GGUF 文件的路径，或改用在线模型", .0))]
    Cache(#[from] io::Error),
    #[error("{}", complain!("{} cannot be loaded: it is damaged, is no GGUF file, or is too large for the memory left. Replace \
         it, or delete its folder if it was downloaded", "无法加载 {}：文件已损坏、不是 GGUF 文件，或剩余内存不够。请更换文件；若是下载的，删除它所在的文件夹即可",
        .0.display()))]
    Unloadable(PathBuf),
    #[error("it is not {0}. Choose one that is, such as local/default")]
    WrongRole(&'static str),
    #[error("llama.cpp failed: {0}. Try again, or choose another model")]
    Engine(String),
}

impl Failure {
    pub fn engine(cause: impl Display) -> Self {
        Self::Engine(cause.to_string())
    }

    pub fn unsupported(cause: impl Display) -> Self {
        Self::Unsupported(cause.to_string())
    }

    pub fn unloadable(path: &Path) -> Self {
        Self::Unloadable(path.to_owned())
    }

    pub fn of(&self, model: &str) -> ModelError {
        ModelError::Setup(format!("{model}: {self}."))
    }
}

fn gigabytes(bytes: u64) -> String {
    format!("{:.1} GB", bytes as f64 / 1e9)
}
