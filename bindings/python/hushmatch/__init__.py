"""Private similarity search.

- A `Gallery` holds plain rows. A client learns the labels nearest to its query, and shows the owner nothing.
- A `Vault` holds encrypted rows somewhere untrusted. Its owner searches them, and verifies every answer.
- A `Sketch` gives two parties the Jaccard similarity of their sets, through a `Server` that cannot fake it.

`hushmatch.additive` has the classic homomorphic schemes.
"""

from . import additive
from ._collections import Added, Gallery, Match, Vault
from ._native import VERSION, Key
from ._progress import Progress
from ._server import Grant, Server, Tokens
from ._sets import Similarity, Sketch
from .errors import (
    ConnectionFailedError,
    DeniedError,
    Error,
    InputError,
    LimitedError,
    NotFoundError,
    StorageError,
    UnverifiedError,
    UsageError,
    WrongKeyError,
)

__version__ = VERSION

__all__ = [
    "Added",
    "ConnectionFailedError",
    "DeniedError",
    "Error",
    "Gallery",
    "Grant",
    "InputError",
    "Key",
    "LimitedError",
    "Match",
    "NotFoundError",
    "Progress",
    "Server",
    "Similarity",
    "Sketch",
    "StorageError",
    "Tokens",
    "UnverifiedError",
    "UsageError",
    "Vault",
    "WrongKeyError",
    "additive",
]
