//! Why there is no compiled code. Each message is one line that a user can act on.

use hipze_system::install::NotFound;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Format(#[from] hipze_code_object::Error),
    /// The compiler refused the code, or crashed.
    #[error("cannot compile {what}: {cause}")]
    Compile { what: String, cause: String },
    /// A part of the installation is missing, or the system refused something.
    #[error("{0}")]
    System(String),
}

pub type Result<T, E = Error> = std::result::Result<T, E>;

impl From<NotFound> for Error {
    fn from(error: NotFound) -> Self {
        Self::System(error.to_string())
    }
}
