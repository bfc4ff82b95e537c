"""A server inside this process, and the tokens of a store."""

import json
import os
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

from . import _native
from ._rows import Path


@dataclass(frozen=True, slots=True)
class Grant:
    """A token's name, rights and limits: everything but its secret."""

    name: str
    allow: list[str]
    only: list[str]
    rate: int
    storage: int


class Tokens:
    """The tokens of a folder or `s3://bucket/prefix`. A running server sees each change at once."""

    def __init__(self, store: Path) -> None:
        self._store = os.fspath(store)
        self._native = _native.Tokens(self._store)

    def add(
        self,
        name: str,
        allow: str | Iterable[str],
        *,
        only: str | Iterable[str] = (),
        rate: int | None = None,
        storage: int | None = None,
    ) -> str:
        """Makes a token. This is the only time that it is seen.

        Args:
            name: What the list and the logs call it.
            allow: Any of "search", "manage", "vault" and "sets".
            only: The collections and rooms that it reaches; all by default.
            rate: Its queries a minute, which is also its largest batch.
            storage: The bytes that it may keep in the store.
        """
        return self._native.add(name, _names(allow), _names(only), {"rate": rate, "storage": storage})

    def list(self) -> list[Grant]:
        """What each token allows, in order of name."""
        return [Grant(**fields) for fields in json.loads(self._native.list())]

    def revoke(self, name: str) -> None:
        """Withdraws the token with this name."""
        self._native.revoke(name)

    def __reduce__(self) -> tuple[object, ...]:
        return type(self), (self._store,)

    def __repr__(self) -> str:
        return f"Tokens({self._store!r})"


def _names(names: str | Iterable[str]) -> list[str]:
    return names.split(",") if isinstance(names, str) else list(names)


class Server:
    """Serves `store` from threads of this process, until `stop` or the end of a `with` block.

    It listens on a free loopback port unless `listen` says otherwise. The other arguments are the options of
    `hushmatch serve`, with `memory` in bytes and timeouts in seconds.
    """

    url: str
    """`http(s)://address:port`, with the port that it really has."""
    first_token: str | None
    """The token, with every right, that this start made because the store had never had one."""
    tokens: Tokens

    def __init__(
        self,
        store: Path,
        listen: str = "127.0.0.1:0",
        *,
        tls_cert: Path | None = None,
        tls_key: Path | None = None,
        behind_proxy: bool = False,
        memory: int | None = None,
        max_connections: int | None = None,
        max_calls: int | None = None,
        max_parties: int | None = None,
        queue_timeout: float | None = None,
        idle_timeout: float | None = None,
        stall_timeout: float | None = None,
        room_timeout: float | None = None,
        stop_timeout: float | None = None,
    ) -> None:
        options = {name: value for name, value in locals().items() if name != "self"}
        self._native = _native.Server(os.fspath(store), listen, options)
        self.url, self.first_token = self._native.url, self._native.first_token
        self.tokens = Tokens(store)

    def stop(self) -> None:
        """Stops accepting connections, and gives running calls `stop_timeout` to finish."""
        self._native.stop()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def __repr__(self) -> str:
        return f"Server({self.url!r})"
