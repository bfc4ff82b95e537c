/// Why a protocol stopped, and whose fault it is.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// The data or the settings cannot be used. The text names the cause.
    #[error("{0}")]
    Input(String),
    /// The key is not the one that the data or the other party uses.
    #[error("{0}")]
    WrongKey(&'static str),
    /// The server's data or answer failed its check.
    #[error("{0}")]
    Unverified(&'static str),
    /// The conversation broke off.
    #[error(transparent)]
    Channel(#[from] hushmatch_twoparty::Error),
}

impl From<hushmatch_additive::Error> for Error {
    fn from(error: hushmatch_additive::Error) -> Self {
        match error {
            hushmatch_additive::Error::Cancelled => hushmatch_twoparty::Error::Cancelled.into(),
            other => Self::Input(other.to_string()),
        }
    }
}

/// The result of a protocol.
pub type Result<T> = std::result::Result<T, Error>;
