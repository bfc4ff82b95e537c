"""Galleries and vaults."""

from __future__ import annotations

import json
import os
from dataclasses import dataclass
from types import EllipsisType
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, TypeAlias

from . import _native
from ._native import Key
from ._progress import ShowProgress, reporting
from ._rows import Labels, Path, to_labels, to_rows

if TYPE_CHECKING:
    from numpy.typing import ArrayLike, NDArray

Metric: TypeAlias = Literal["euclidean", "cosine", "dot"]
Precision: TypeAlias = Literal["standard", "high"]


@dataclass(frozen=True, slots=True, repr=False)
class Match:
    """One row that a search found."""

    label: str
    distance: float | None = None
    """Its distance from the query, in the user's units. Only a vault gives it."""
    squared: int | None = None
    """The exact squared distance between the quantised vectors. Only a vault gives it, and not under `dot`."""

    def __repr__(self) -> str:
        fields = {"label": self.label, "distance": self.distance, "squared": self.squared}
        return (
            f"Match({', '.join(f'{name}={value!r}' for name, value in fields.items() if value is not None)})"
        )


class Added(NamedTuple):
    """What an add did."""

    added: int
    """How many rows it added: none, if an interrupted run of the same add had already done so."""
    rows: int
    """How many rows the collection now has."""


class _Collection:
    """What galleries and vaults share."""

    _native: _native.Collection

    def __init__(self, place: Path, **connection: object) -> None:
        self._place = os.fspath(place)
        self._connection = connection

    @property
    def place(self) -> str:
        """Where the collection is."""
        return self._place

    def remove(self, labels: Labels) -> int:
        """Removes every row that has one of `labels`, and says how many there were.

        An unknown label is refused, and then nothing changes.
        """
        return self._native.remove(to_labels(labels))

    def info(self) -> dict[str, Any]:
        """The collection's size and settings: `rows`, `dimensions`, `metric`, `scale` and more."""
        info: dict[str, Any] = json.loads(self._native.info())
        return info

    def _add(
        self,
        vectors: ArrayLike | Path,
        labels: Labels | Path | None,
        progress: ShowProgress,
        **options: object,
    ) -> Added:
        rows, _ = to_rows(vectors, labels)
        with reporting(progress) as callback:
            return Added(*self._native.add(rows, options, callback))

    def _search(self, query: ArrayLike | Path, progress: ShowProgress, **options: object) -> list[Any]:
        rows, one = to_rows(query)
        with reporting(progress) as callback:
            found = self._native.search(rows, options, callback)
        results = [[Match(*fields) for fields in matches] for matches in found]
        return results[0] if one else results

    def __getstate__(self) -> dict[str, object]:
        return {"place": self._place, **self._connection}

    def __setstate__(self, arguments: dict[str, Any]) -> None:
        type(self).__init__(self, **arguments)

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self._place!r})"


class Gallery(_Collection):
    """Plain rows that a client can search without showing its query, learning only the nearest labels.

    A handle may be shared between threads, inherited through a fork, or pickled along with its token.

    Args:
        place: `FOLDER/NAME`, `s3://bucket/prefix/NAME` or `http(s)://host:port/NAME`. It need not exist yet.
        token: What to show a server, instead of `HUSHMATCH_TOKEN`.
        ca: A PEM file of certificates to trust, instead of `HUSHMATCH_CA` or the system's.
        home: A folder for this client's own files, instead of `HUSHMATCH_HOME` or the platform's.
    """

    _native: _native.Gallery

    def __init__(
        self, place: Path, *, token: str | None = None, ca: Path | None = None, home: Path | None = None
    ) -> None:
        super().__init__(place, token=token, ca=ca, home=home)
        self._native = _native.Gallery(self._place, self._connection)

    def add(
        self,
        vectors: ArrayLike | Path,
        labels: Labels | Path | None = None,
        *,
        metric: Metric | None = None,
        scale: float | None = None,
        precision: Precision | None = None,
        threshold: float | None = None,
        max_k: int | None = None,
        progress: ShowProgress = None,
    ) -> Added:
        """Adds rows, creating the gallery if need be. Either all are added or none.

        Args:
            vectors: One vector, a table of them, or a file in any format that the command reads.
            labels: Text or integers, one for each row; for a file, a file. Without them, rows are numbered.
            metric: How nearness is measured; "euclidean" by default. The first add fixes it.
            scale: What values are multiplied by before they are rounded; chosen from the data by default.
            precision: The least precision.
            threshold: The greatest distance that matches.
            max_k: The most labels that one query may ask for: 10 at first, and at most 100.
            progress: A function to call with each `Progress`, or whether to show it on standard error.
        """
        return self._add(
            vectors,
            labels,
            progress,
            metric=metric,
            scale=scale,
            precision=precision,
            threshold=threshold,
            max_k=max_k,
        )

    def search(
        self,
        query: ArrayLike | Path,
        k: int = 1,
        *,
        engine: Literal["lattice", "dgk"] = "lattice",
        key_bits: int | None = None,
        progress: ShowProgress = None,
    ) -> list[Any]:
        """The labels of the `k` nearest rows that are within the gallery's threshold, nearest first.

        One vector gives a list of `Match`. A table or a file gives such a list for each query.
        `key_bits` is the size of the `dgk` engine's modulus.
        """
        return self._search(query, progress, k=k, engine=engine, key_bits=key_bits)

    def set(
        self,
        *,
        threshold: float | EllipsisType | None = ...,
        max_k: int | None = None,
        serve_dgk: bool | None = None,
    ) -> None:
        """Changes the settings that are given. `threshold=None` takes the threshold away.

        `serve_dgk` lets a server answer on the `dgk` engine, where a dishonest client can read rows.
        """
        changes = {} if threshold is ... else {"threshold": threshold}
        self._native.set({**changes, "max_k": max_k, "serve_dgk": serve_dgk})


class Vault(_Collection):
    """Rows encrypted under `key`, in a store or on a server that is not trusted. Every answer is verified.

    The other arguments are those of `Gallery`. A pickle of the handle holds its key and token.
    """

    _native: _native.Vault

    def __init__(
        self,
        place: Path,
        key: Key,
        *,
        token: str | None = None,
        ca: Path | None = None,
        home: Path | None = None,
    ) -> None:
        super().__init__(place, key=key, token=token, ca=ca, home=home)
        self._native = _native.Vault(self._place, key, self._connection)

    def add(
        self,
        vectors: ArrayLike | Path,
        labels: Labels | Path | None = None,
        *,
        engine: str | None = None,
        key_bits: int | None = None,
        metric: Metric | None = None,
        scale: float | None = None,
        precision: Precision | None = None,
        progress: ShowProgress = None,
    ) -> Added:
        """Encrypts and adds rows, creating the vault if need be. Either all are added or none.

        `engine` is "lattice", the default, or one of `hushmatch.additive.SCHEMES` with a modulus of `key_bits`.
        The first add fixes both. The other arguments are those of `Gallery.add`.
        """
        return self._add(
            vectors,
            labels,
            progress,
            engine=engine,
            key_bits=key_bits,
            metric=metric,
            scale=scale,
            precision=precision,
        )

    def search(
        self,
        query: ArrayLike | Path,
        k: int = 1,
        *,
        threshold: float | None = None,
        progress: ShowProgress = None,
    ) -> list[Any]:
        """The `k` nearest rows that are within `threshold`, nearest first, with their distances.

        One vector gives a list of `Match`. A table or a file gives such a list for each query.
        """
        return self._search(query, progress, k=k, threshold=threshold)

    def export(self, *, progress: ShowProgress = None) -> tuple[NDArray[Any], list[str]]:
        """The rows, with exactly their original values, and their labels."""
        import numpy as np

        values = bytearray()
        with reporting(progress) as callback:
            doubles, dimensions, labels = self._native.export(values, callback)
        return np.frombuffer(values, np.float64 if doubles else np.float32).reshape(-1, dimensions), labels

    def rekey(self, key: Key, *, progress: ShowProgress = None) -> Vault:
        """Encrypts every row again under `key`, which this handle uses from then on, and returns the handle."""
        with reporting(progress) as callback:
            self._native.rekey(key, callback)
        self.__setstate__({**self.__getstate__(), "key": key})
        return self

    def trust(self) -> None:
        """Accepts the vault as it is stored now, after a restore from a backup."""
        self._native.trust()
