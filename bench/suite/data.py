"""Generated rows, queries, labels and sets, kept between runs, and brute force on them."""

import json
import os
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from pyarrow import csv, parquet

Array = NDArray[Any]

LABEL_BYTES = 16
QUERIES = 32
MAX_K = 100
FIRST_ELEMENT = 10**10
_CHUNK_VALUES = 1 << 20


def label(row: int, width: int = LABEL_BYTES) -> str:
    return f"r{row:0{width - 1}}"


def quantise(vectors: Array, scale: float) -> Array:
    """The integers that `cosine` searches, as floats, which hold them and their products exactly."""
    wide = vectors.astype(np.float64)
    wide *= scale / np.sqrt(np.einsum("ij,ij->i", wide, wide))[:, None]
    return np.rint(wide, out=wide)


@dataclass
class Rows:
    """A file of rows, the values that it holds, and the queries to ask of them."""

    path: Path
    values: Array
    queries: Array
    _nearest: dict[float, Array] = field(default_factory=dict)

    def nearest(self, scale: float, query: int, k: int) -> list[tuple[int, int]]:
        """Squared distance and row of the k nearest, ties to the earlier row."""
        if scale not in self._nearest:
            self._nearest[scale] = self._rank(scale)
        return [divmod(int(key), len(self.values)) for key in self._nearest[scale][query, :k]]

    def _rank(self, scale: float) -> Array:
        count, step = len(self.values), _CHUNK_VALUES // self.values.shape[1]
        queries = quantise(self.queries, scale)
        best = np.empty((len(queries), 0), np.int64)
        for start in range(0, count, step):
            rows = quantise(self.values[start : start + step], scale)
            squared = (queries**2).sum(1)[:, None] - 2 * queries @ rows.T + np.einsum("ij,ij->i", rows, rows)
            keys = squared.astype(np.int64) * count + np.arange(start, start + len(rows))
            best = np.sort(np.hstack([best, keys]))[:, :MAX_K]
        return best


class Data:
    """A folder of generated files."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        folder.mkdir(parents=True, exist_ok=True)

    def rows(self, count: int, dimensions: int) -> Rows:
        """Random unit vectors as float32."""

        def write(path: Path) -> None:
            out = np.lib.format.open_memmap(path, "w+", np.float32, (count, dimensions))
            random, step = np.random.default_rng(dimensions), _CHUNK_VALUES // dimensions
            for start in range(0, count, step):
                out[start : start + step] = _unit(random, min(step, count - start), dimensions)

        path = self._file(f"rows-{count}x{dimensions}.npy", write)
        return Rows(path, np.load(path, mmap_mode="r"), _queries(dimensions))

    def rows_as(self, ending: str, count: int, dimensions: int) -> Rows:
        """Rows in another format: six decimals in text, and spread over 0 to 255 in bytes."""
        rows = self.rows(count, dimensions)
        values = rows.values
        if ending == "npy":
            return rows
        if ending == "bvecs":
            values = np.clip(128 + 40 * dimensions**0.5 * values, 0, 255).astype(np.uint8)
        elif ending not in ("fvecs", "parquet"):
            values = values.astype(np.float64).round(6)
        path = self._file(f"rows-{count}x{dimensions}.{ending}", lambda path: _write(path, values))
        return Rows(path, values, rows.queries)

    def queries(self, which: range, dimensions: int) -> Path:
        name = f"queries-{which.start}-{which.stop}x{dimensions}.npy"
        return self._file(name, lambda path: np.save(path, _queries(dimensions)[which]))

    def labels(self, rows: range, width: int) -> Path:
        name = f"labels-{rows.start}-{rows.stop}x{width}.txt"
        return self._file(name, lambda path: path.write_text("".join(f"{label(row, width)}\n" for row in rows)))

    def elements(self, count: int) -> Path:
        """The numbers from FIRST_ELEMENT on, one a line. The count is a multiple of 10,000."""

        def write(path: Path) -> None:
            lines = b"".join(b"*%04d\n" % low for low in range(10_000))
            with path.open("wb") as file:
                for number in range(FIRST_ELEMENT, FIRST_ELEMENT + count, 10_000):
                    file.write(lines.replace(b"*", b"%d" % (number // 10_000)))

        return self._file(f"elements-{count}.txt", write)

    def _file(self, name: str, write: Callable[[Path], object]) -> Path:
        path, partial = self._folder / name, self._folder / f"partial-{name}"
        if not path.exists():
            write(partial)
            partial.rename(path)
            # So that the disk is not still busy with it while something is timed.
            with path.open("rb") as file:
                os.fsync(file)
        return path


def _unit(random: np.random.Generator, count: int, dimensions: int) -> Array:
    vectors: Array = random.standard_normal((count, dimensions), np.float32)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    return vectors


def _queries(dimensions: int) -> Array:
    return _unit(np.random.default_rng([dimensions, 1]), QUERIES, dimensions)


def _write(path: Path, values: Array) -> None:
    count, dimensions = values.shape
    match path.suffix:
        case ".csv" | ".tsv":
            table = pa.table({f"x{at}": column for at, column in enumerate(values.T)})
            csv.write_csv(table, path, csv.WriteOptions(delimiter="," if path.suffix == ".csv" else "\t"))
        case ".json":
            path.write_text(json.dumps(values.tolist()))
        case ".jsonl":
            path.write_text("".join(json.dumps({"embedding": row}) + "\n" for row in values.tolist()))
        case ".fvecs" | ".bvecs":
            lengths = np.full((count, 1), dimensions, "<i4")
            np.hstack([lengths.view(np.uint8), values.view(np.uint8)]).tofile(path)
        case ".parquet":
            lists = pa.FixedSizeListArray.from_arrays(values.ravel(), dimensions)
            parquet.write_table(pa.table({"embedding": lists}), path)
