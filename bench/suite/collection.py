"""A gallery or vault under test. Every answer is checked against brute force before its time is used."""

import shutil
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np

from . import proxy
from .data import LABEL_BYTES, Rows, label
from .processes import Child, Outcome
from .product import Command, Lab, Server, parse
from .sizes import K

Figures = dict[str, float]

_PATIENCE = 8.0


def require(found: object, expected: object, what: str) -> None:
    if found != expected:
        raise AssertionError(f"{what}: expected {expected}, found {found}")


def repeat(times: int, call: Callable[[int], Outcome]) -> list[Outcome]:
    """Makes the call several times, but stops at three, or at one very slow one, once they have taken long."""
    outcomes: list[Outcome] = []
    for at in range(times):
        outcomes.append(call(at))
        if sum(outcome.seconds for outcome in outcomes) > _PATIENCE and (at >= 2 or outcomes[0].seconds > _PATIENCE):
            break
    return outcomes


def typical(outcomes: list[Outcome]) -> float:
    return median(outcome.seconds for outcome in outcomes)


@dataclass
class Collection:
    lab: Lab
    kind: str
    name: str
    rows: Rows
    caller: Command | Child
    server: Server | None = None
    label_bytes: int = LABEL_BYTES
    key: Path | None = None
    scale: float = field(default=0, repr=False)

    def through(self, caller: Command | Child, server: Server | None = None) -> "Collection":
        return replace(self, caller=caller, server=server)

    def call(self, verb: str, argument: object = None, **options: object) -> Outcome:
        place = f"{self.server.url if self.server else self.lab.store}/{self.name}"
        return self.caller.ask(kind=self.kind, verb=verb, place=place, argument=argument, key=self.key, **options)

    def create(self, **options: object) -> Outcome:
        self.key = self.lab.key if self.kind == "vault" else None
        labels = self.lab.data.labels(range(len(self.rows.values)), self.label_bytes)
        outcome = self.call("add", self.rows.path, labels=labels, metric="cosine", **options)
        self.scale = self.info().result["scale"]
        return outcome

    def info(self) -> Outcome:
        outcome = self.call("info")
        require((outcome.result["rows"], outcome.result["dimensions"]), self.rows.values.shape, "the shape")
        return outcome

    def search(self, first: int = 0, count: int = 1, k: int = K, **options: object) -> Outcome:
        which = range(first, first + count)
        outcome = self.call("search", self._queries(which), k=k, **options)
        self._check(outcome.result, which, k)
        return outcome

    def relay(self, pace: proxy.Pace, k: int = K, **options: object) -> proxy.Relayed:
        """One search through the proxy."""
        assert self.server
        queries = self._queries(range(1))

        def command(port: int) -> list[str]:
            place = f"http://127.0.0.1:{port}/{self.name}"
            return self.lab.command.line(self.kind, "search", place, queries, key=self.key, k=k, **options)

        relayed = proxy.relay(command, self.lab.environment, self.server.port, pace)
        self._check(parse("search", relayed.output), range(1), k)
        return relayed

    def traffic(self, k: int = K, **options: object) -> Figures:
        assert self.server
        lockstep = proxy.Lockstep(self.server.pid)
        return {"bytes": self.relay(lockstep, k, **options).bytes, "round trips": lockstep.round_trips}

    def add_and_remove(self, query: int = 0, look: bool = False) -> tuple[Outcome, Outcome]:
        """Adds a query as one more row and removes it again. With `look`, a search must find it in between."""
        row, vector = len(self.rows.values) + query, self._queries(range(query, query + 1))
        added = self.call("add", vector, labels=self.lab.data.labels(range(row, row + 1), self.label_bytes))
        name = label(row, self.label_bytes)
        if look:
            require(self.call("search", vector, k=1).result[0][0]["label"], name, "the added row")
        removed = self.call("remove", name)
        require(removed.result, 1, "rows removed")
        return added, removed

    def export(self) -> Outcome:
        vectors, labels = self.lab.folder / "export.npy", self.lab.folder / "export.txt"
        outcome = self.call("export", vectors, labels=labels)
        require(np.array_equal(np.load(vectors, mmap_mode="r"), self.rows.values), True, "exported rows are equal")
        expected = self.lab.data.labels(range(len(self.rows.values)), self.label_bytes)
        require(labels.read_bytes() == expected.read_bytes(), True, "exported labels are equal")
        vectors.unlink()
        return outcome

    def rekey(self) -> Outcome:
        key = self.lab.new_key(self.name)
        outcome = self.call("rekey", new_key=key)
        self.key = key
        return outcome

    def stored_bytes(self) -> int:
        return sum(path.stat().st_size for path in (self.lab.store / self.name).rglob("*") if path.is_file())

    def delete(self) -> None:
        shutil.rmtree(self.lab.store / self.name)

    def _queries(self, which: range) -> Path:
        return self.lab.data.queries(which, self.rows.values.shape[1])

    def _check(self, answers: list[list[dict[str, Any]]], which: range, k: int) -> None:
        for query, matches in zip(which, answers, strict=True):
            expected = [
                (label(row, self.label_bytes), squared if self.kind == "vault" else None)
                for squared, row in self.rows.nearest(self.scale, query, k)
            ]
            found = [(match["label"], match.get("squared")) for match in matches]
            require(found, expected, f"query {query} of {self.name}")
