use std::io;
use std::path::{Path, PathBuf};

use ingrain_remote::RemoteError;
use ingrain_service::ServiceError;
use ingrain_text::Problem;

#[derive(Debug, thiserror::Error)]
pub enum AttachError {
    #[error(transparent)]
    Settings(#[from] Problem),
    #[error("{}: {cause}", path.display())]
    File { path: PathBuf, cause: io::Error },
    #[error("{0}")]
    Invalid(String),
    #[error(transparent)]
    Remote(#[from] RemoteError),
    #[error(transparent)]
    Service(#[from] ServiceError),
}

pub(crate) type Result<T> = std::result::Result<T, AttachError>;

pub(crate) fn at(path: &Path) -> impl Fn(io::Error) -> AttachError {
    move |cause| AttachError::File { path: path.to_owned(), cause }
}
