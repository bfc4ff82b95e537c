"""Fills in template.md."""

from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

from ..data import LABEL_BYTES
from ..proxy import BITS_A_SECOND, ROUND_TRIP
from ..sizes import GALLERY_DIMENSIONS, KEY_BITS, VAULT_DIMENSIONS, K, Sizes
from . import charts
from .tables import tables
from .targets import targets
from .text import Results, in_f, seconds, shape, size


def _headline(results: Results, kind: str, rows: int, dimensions: int) -> str:
    took, f, traffic = (results(kind, rows, key) for key in ("seconds", "F", "bytes"))
    return f"{shape((rows, dimensions))} takes {seconds(took)} ({in_f(took / f)}) and {size(traffic)}"


def write(record: Mapping[str, Any], sizes: Sizes, docs: Path) -> Path:
    results = Results(record)
    fields = {
        **asdict(sizes),
        **tables(results, sizes),
        "targets": targets(results, sizes),
        "vault_headline": _headline(results, "vault", sizes.ladder[-1], VAULT_DIMENSIONS),
        "gallery_headline": _headline(results, "gallery", sizes.ladder[-1], GALLERY_DIMENSIONS),
        "vault_dimensions": VAULT_DIMENSIONS,
        "gallery_dimensions": GALLERY_DIMENSIONS,
        "k": K,
        "key_bits": KEY_BITS,
        "label_bytes": LABEL_BYTES,
        "network": f"{seconds(ROUND_TRIP)} a round trip and {BITS_A_SECOND / 1e6:.0f} Mbit/s each way",
        "queries": 2 * sizes.repeats - 1,
        "classic_shape": shape(sizes.classic),
        "tiny_shape": shape(sizes.wide[0]),
        "calls_shape": shape(sizes.calls),
        "compare": seconds(results("sets", "all compare")),
    }
    charts.draw(results, sizes, docs)
    path = docs / "performance.md"
    path.write_text(Path(__file__).with_name("template.md").read_text().format_map(fields))
    return path
