"""Sketches, from every kind of collection."""

import pickle
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import hushmatch
from hushmatch import Key, Server, Similarity, Sketch

Compare = Callable[..., Similarity]

NUMBERS = [1, -20, 100]
TEXTS = ["1", "-20", "100"]


def sketch_of(key: Key, elements: Any, **options: Any) -> Sketch:
    sketch = Sketch(key, room="audit", **options)
    sketch.update(elements)
    return sketch


@pytest.mark.parametrize(
    "elements",
    [
        NUMBERS,
        [b"1", "-20", np.int8(100), "", np.str_("1"), bytearray(b"1")],
        set(TEXTS),
        iter(NUMBERS),
        *(np.array(NUMBERS, name) for name in ["int8", "int32", ">i8", "S5", "U5", ">U3", "O"]),
        np.array([1, 0, -20, 0, 100])[::2],
        np.ma.array([*NUMBERS, 7], mask=[False, False, False, True]),
        pa.array([*NUMBERS, None]),
        pa.array(["cut off", *TEXTS, None]).slice(1),
        pa.array(["cut off", *TEXTS], pa.large_binary()).slice(1),
        pa.array(TEXTS, pa.string_view()),
        pa.array(["cut off", *TEXTS, None]).dictionary_encode().slice(1),
        pa.chunked_array([TEXTS[:1], [], [""], TEXTS[1:]]),
    ],
    ids=lambda elements: type(elements).__name__,
)
def test_every_collection_gives_the_same_set(key: Key, compare: Compare, elements: Any) -> None:
    assert compare(sketch_of(key, elements), sketch_of(key, TEXTS)).jaccard == 1


def test_files_columns_and_single_elements(key: Key, compare: Compare, tmp_path: Path) -> None:
    (tmp_path / "lines").write_bytes(f"\ufeff1\r\ncafé\r\n{2**70}\r\n{2**64 - 1}".encode())
    pq.write_table(pa.table({"id": pa.array([1, 2**64 - 1], pa.uint64())}), tmp_path / "table.parquet")
    lines, mixed = Sketch(key, "audit"), sketch_of(key, np.array(["café"]))
    lines.update_from_file(tmp_path / "lines")
    mixed.update_from_file(tmp_path / "table.parquet", column="id")
    mixed.add(2**70)
    assert compare(lines, mixed).jaccard == 1


@pytest.mark.parametrize(
    "elements", ["abc", b"abc", 1, [1.0], [None], [True], np.ones(2), np.ones((2, 2), int), pa.array([1.5])]
)
def test_what_is_no_set_of_elements_is_a_type_error(key: Key, elements: Any) -> None:
    with pytest.raises(TypeError):
        sketch_of(key, elements)


def test_an_open_file_is_not_taken_for_its_lines(key: Key) -> None:
    with open(__file__) as lines, pytest.raises(TypeError, match="update_from_file"):
        sketch_of(key, lines)


def test_a_long_list_equals_its_array(key: Key, compare: Compare) -> None:
    texts: list[str | int] = list(map(str, range(2**20 + 9)))
    texts[2**20 - 1] = 2**20 - 1
    assert compare(sketch_of(key, texts), sketch_of(key, np.arange(len(texts), dtype="uint32"))).jaccard == 1


def test_tiny_empty_and_large_sets(key: Key, compare: Compare) -> None:
    tiny = compare(sketch_of(key, {1, 2, 4}), sketch_of(key, {2, 4, 8, 9}))
    assert tiny.jaccard == pytest.approx(0.4, abs=0.04)
    assert (tiny.slots, tiny.check) == (4096, "proof")
    assert tiny.low < tiny.jaccard < tiny.high
    assert compare(sketch_of(key, []), sketch_of(key, [1]), check="none").jaccard == 0
    assert compare(sketch_of(key, np.array([])), sketch_of(key, [])).jaccard == 1
    low, high = np.arange(20_000_000).reshape(2, -1)
    assert compare(sketch_of(key, low), sketch_of(key, high)).jaccard == 0


def test_sketches_that_do_not_belong_together(key: Key, compare: Compare, server: Server) -> None:
    with pytest.raises(hushmatch.WrongKeyError):
        compare(sketch_of(key, [1]), sketch_of(Key.generate(), [1]))
    with pytest.raises(hushmatch.InputError, match="128"):
        compare(sketch_of(key, [1]), sketch_of(key, [1], slots=128))
    with pytest.raises(hushmatch.UsageError, match="slots"):
        Sketch(key, "audit", slots=0)
    with pytest.raises(hushmatch.ConnectionFailedError, match="timed out"):
        Sketch(key, "audit").compare(server.url, me="a", peer="b", token=server.first_token, timeout=0.01)


def test_saving_pickling_merging_and_folding(key: Key, compare: Compare, tmp_path: Path) -> None:
    sketch_of(key, ["ADA"], slots=64, fold=True).save(tmp_path / "saved")
    merged = Sketch.load(tmp_path / "saved", key)
    merged.merge(pickle.loads(pickle.dumps(sketch_of(key, ["Grace"], slots=64, fold=True))))
    assert repr(merged) == "Sketch(room='audit', slots=64, fold=True)"
    assert compare(merged, sketch_of(key, ["ada", "grace"], slots=64, fold=True)).jaccard == 1
