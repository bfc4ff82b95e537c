/// Why a conversation stopped. No message holds anything that either party computed.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// The peer hung up.
    #[error("the other side closed the connection")]
    Closed,
    /// The peer stayed silent for too long.
    #[error("the other side did not answer in time")]
    TimedOut,
    /// This side's caller gave up.
    #[error("cancelled")]
    Cancelled,
    /// The peer sent something that the protocol does not allow.
    #[error("the other side broke the protocol: {0}")]
    Violation(&'static str),
}

/// The result of a step in a conversation.
pub type Result<T> = std::result::Result<T, Error>;
