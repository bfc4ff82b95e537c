"""Users' sets, handed to the native sketch without a Python loop."""

from __future__ import annotations

import io
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from ._rows import raw

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from ._native import Sketch

_STEP_BYTES = 32 << 20
"""How much of an array is taken at a time. This bounds any copy, and the wait for Ctrl-C."""

_STEP_STRINGS = 4 << 20


def feed(sketch: Sketch, elements: Any) -> None:
    if type(elements) is list:
        sketch.update(elements)
    elif isinstance(elements, str | bytes | bytearray):
        name = type(elements).__name__
        raise TypeError(f"give a collection of elements, not one {name}: use add(element) or [element]")
    elif isinstance(elements, io.IOBase):
        raise TypeError("an open file's lines end in line breaks: use update_from_file(path)")
    elif (column := _as_arrow(elements)) is not None:
        for chunk in column.chunks:
            for start in range(0, len(chunk), _STEP_STRINGS):
                _feed_arrow(sketch, chunk.slice(start, _STEP_STRINGS))
    elif hasattr(elements, "__array__"):
        import numpy as np

        _feed_numpy(sketch, elements.compressed() if np.ma.isMaskedArray(elements) else np.asarray(elements))
    else:
        sketch.update(elements)


def _as_arrow(elements: Any) -> Any:
    if hasattr(elements, "__arrow_c_array__") or hasattr(elements, "__arrow_c_stream__"):
        # Without pyarrow, or with mixed types, a pandas or Polars column still has `__array__`.
        with suppress(ImportError, TypeError, ValueError, OverflowError):
            import pyarrow as pa

            return pa.chunked_array(
                elements if hasattr(elements, "__arrow_c_stream__") else [pa.array(elements)]
            )
    return None


def _feed_arrow(sketch: Sketch, array: Any) -> None:
    import pyarrow as pa

    if pa.types.is_dictionary(array.type):
        array = array.dictionary.take(array.indices.unique())
    if str(array.type).startswith(("string_view", "binary_view", "fixed_size_binary")):
        array = array.cast(pa.large_binary())
    array = array.drop_null()
    large = array.type in (pa.large_string(), pa.large_binary())
    if len(array) == 0:
        return
    if large or array.type in (pa.string(), pa.binary()):
        _, offsets, data = (memoryview(buffer or b"").cast("B") for buffer in array.buffers())
        size = 8 if large else 4
        sketch.update_arrow(offsets[size * array.offset :][: size * (len(array) + 1)], large, data)
    elif pa.types.is_integer(array.type):
        _feed_numpy(sketch, array.to_numpy())
    else:
        raise TypeError(f"elements must be text, bytes or integers, not {array.type}")


def _feed_numpy(sketch: Sketch, array: NDArray[Any]) -> None:
    kind = array.dtype.kind
    if array.ndim != 1:
        raise TypeError(f"give the elements in one dimension, not in the shape {array.shape}")
    if kind not in "iuSUOT" and array.size:
        raise TypeError(f"elements must be text, bytes or integers, not {array.dtype}")
    step = _STEP_BYTES // max(array.itemsize, 8) + 1
    for start in range(0, len(array), step):
        part = array[start : start + step]
        if kind in "OT":
            sketch.update(part.tolist())
        else:
            part = part.astype("int32") if kind in "iu" and part.itemsize < 4 else part
            sketch.update_numpy(raw(part), part.dtype.kind, part.itemsize)
