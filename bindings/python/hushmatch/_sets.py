"""Set similarity."""

from __future__ import annotations

import json
from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, Self, SupportsIndex, TypeAlias

from . import _elements, _native
from ._native import Key
from ._progress import ShowProgress, reporting
from ._rows import Path

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

Check: TypeAlias = Literal["proof", "consistency", "none"]
Element: TypeAlias = str | bytes | bytearray | SupportsIndex


@dataclass(frozen=True, slots=True)
class Similarity:
    """How alike two sets are."""

    jaccard: float
    """An unbiased estimate of the size of their intersection over that of their union. Two empty sets give 1."""
    low: float
    """The lower end of the 95% interval."""
    high: float
    """The upper end of the 95% interval."""
    slots: int
    check: Check
    """The check that the server's count passed."""


class Sketch:
    """A set, boiled down under a key to a fixed number of slots, to be compared with another party's.

    `1`, `"1"`, `b"1"` and the line `1` of a file are one element. Order, repeats and empty strings change
    nothing. Threads may add to one sketch at once, and a pickle of it holds its key.

    Args:
        key: The key that both parties share.
        room: The name under which they meet on the server.
        slots: From 1 to 1,048,576. The 95% interval is within about 1/sqrt(slots) of the estimate.
        fold: Whether elements that differ only in case or Unicode form are the same.
    """

    def __init__(self, key: Key, room: str, slots: int = 4096, *, fold: bool = False) -> None:
        self._key = key
        self._native = _native.Sketch(key, room, {"slots": slots, "fold": fold})

    @property
    def room(self) -> str:
        """The room that it is made for."""
        return self._native.settings()[0]

    @property
    def slots(self) -> int:
        """How many slots it has."""
        return self._native.settings()[1]

    @property
    def fold(self) -> bool:
        """Whether it ignores case and Unicode form."""
        return self._native.settings()[2]

    def add(self, element: Element) -> None:
        """Adds one element."""
        self._native.update([element])

    def update(self, elements: Iterable[Element] | ArrayLike) -> None:
        """Adds any iterable of text, bytes and integers, or a NumPy or Arrow array of them.

        Arrays are read in place, on all cores, and Arrow's nulls are skipped. As with `set.update`, elements
        before a bad one stay added.
        """
        _elements.feed(self._native, elements)

    def update_from_file(
        self, path: Path, column: str | None = None, *, progress: ShowProgress = None
    ) -> None:
        """Adds the lines of a text file, or one `column` of a CSV, TSV or Parquet file: all of them or none."""
        with reporting(progress) as callback:
            self._native.update_from_file(path, column, callback)

    def merge(self, other: Sketch) -> None:
        """Adds the set of `other`, which must have the same key, room and options."""
        self._native.merge(other._native)

    def compare(
        self,
        server: str,
        *,
        me: str,
        peer: str,
        token: str | None = None,
        check: Check = "proof",
        timeout: float | None = None,
        ca: Path | None = None,
    ) -> Similarity:
        """Waits at `server` for the other party, and compares the two sets.

        Neither party may run the server or collude with it.

        Args:
            server: The server's URL.
            me: This party's name.
            peer: The other party's name. It gives the same two names the other way round.
            token: What to show the server, instead of `HUSHMATCH_TOKEN`.
            check: How the server's count is checked; both parties must choose the same. "consistency" is
                weaker than "proof", and shows each party the size of the other's set.
            timeout: The seconds to wait for the other party, if less than the server allows.
            ca: A PEM file of certificates to trust, instead of `HUSHMATCH_CA` or the system's.
        """
        options = {"me": me, "peer": peer, "token": token, "check": check, "timeout": timeout, "ca": ca}
        return Similarity(**json.loads(self._native.compare(server, options)))

    def save(self, path: Path) -> None:
        """Writes the sketch, sealed under its key. It replaces an earlier sketch, and no other file."""
        self._native.save(path)

    @classmethod
    def load(cls, path: Path, key: Key) -> Self:
        """Reads a file that `save` or `hushmatch sets sketch` wrote."""
        return cls._wrap(_native.Sketch.load(path, key), key)

    def to_bytes(self) -> bytes:
        """What `save` would write."""
        return self._native.to_bytes()

    @classmethod
    def from_bytes(cls, data: bytes, key: Key) -> Self:
        """Reads what `to_bytes` returned."""
        return cls._wrap(_native.Sketch.from_bytes(data, key), key)

    @classmethod
    def _wrap(cls, native: _native.Sketch, key: Key) -> Self:
        sketch = cls.__new__(cls)
        sketch._native, sketch._key = native, key
        return sketch

    def __reduce__(self) -> tuple[object, ...]:
        return self.from_bytes, (self.to_bytes(), self._key)

    def __repr__(self) -> str:
        return f"Sketch(room={self.room!r}, slots={self.slots}, fold={self.fold})"
