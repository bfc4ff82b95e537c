"""Reports from long calls."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NamedTuple, TypeAlias

_PATIENCE = 1.0
"""Work that ends within this many seconds shows nothing."""

_REDRAW = 0.1


class Progress(NamedTuple):
    """How far one stage of a call has come."""

    stage: str
    """What is being done, such as "reading" or "storing"."""
    done: int
    """The rows, queries or elements done so far."""
    total: int | None
    """How many there are in all, if that is known."""


ShowProgress: TypeAlias = Callable[[Progress], object] | bool | None
Callback: TypeAlias = Callable[[str, int, int | None], object] | None


class _Line:
    """One line on standard error, drawn over itself."""

    def __init__(self) -> None:
        self._due = time.monotonic() + _PATIENCE
        self._width = 0

    def __call__(self, stage: str, done: int, total: int | None) -> None:
        if time.monotonic() >= self._due:
            self._due = time.monotonic() + _REDRAW
            self._draw(stage + (f" {done:,}" if done else "") + (f" of {total:,}" if done and total else ""))

    def clear(self) -> None:
        if self._width:
            self._draw("")

    def _draw(self, text: str) -> None:
        print(f"\r{text:<{self._width}}", end="" if text else "\r", file=sys.stderr, flush=True)
        self._width = len(text)


@contextmanager
def reporting(progress: ShowProgress) -> Iterator[Callback]:
    """The native callback for a call's `progress` argument."""
    if callable(progress):
        yield lambda stage, done, total: progress(Progress(stage, done, total))
    elif progress or (progress is None and _someone_watches()):
        line = _Line()
        try:
            yield line
        finally:
            line.clear()
    else:
        yield None


def _someone_watches() -> bool:
    return "ipykernel" in sys.modules or bool(getattr(sys.stderr, "isatty", bool)())
