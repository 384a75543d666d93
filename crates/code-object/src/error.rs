//! Why device code cannot be read. Each message is one line that a user can act on.

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// The bytes are not what they claim to be.
    #[error("the device code is damaged: {0}")]
    Damaged(String),
    /// The bytes are sound, but hold nothing that this release runs.
    #[error("no usable device code: {0}")]
    NoUsableCode(String),
}

pub type Result<T, E = Error> = std::result::Result<T, E>;

pub(crate) fn damaged(cause: impl Into<String>) -> Error {
    Error::Damaged(cause.into())
}
