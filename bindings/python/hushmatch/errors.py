"""What can go wrong, sorted by whose fault it is. No message holds a secret."""


class Error(Exception):
    """The base of all of hushmatch's exceptions."""


class UsageError(Error, ValueError):
    """The call makes no sense whatever the data, such as `k=0`."""


class InputError(Error, ValueError):
    """The data or the settings cannot be used."""


class NotFoundError(Error, LookupError):
    """There is no such collection or token."""


class WrongKeyError(Error):
    """The key is not the one that the vault, the ciphertext or the other party uses."""


class DeniedError(Error):
    """The token is missing, unknown or lacks the right."""


class LimitedError(Error):
    """The server's rate limit or load refused the call for now."""

    retry_after: float
    """The seconds to wait."""

    def __init__(self, message: str, retry_after: float = 0.0) -> None:
        super().__init__(message)
        self.retry_after = retry_after


class UnverifiedError(Error):
    """The server's data or answer failed its check."""


class ConnectionFailedError(Error, ConnectionError):
    """The other side is unreachable, hung up, never came, or does not speak this protocol."""


class StorageError(Error, OSError):
    """A file or the store could not be read or written."""
