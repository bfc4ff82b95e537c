"""The sections of the benchmark. Each measures its own peers, so that it can be run again alone."""

from collections.abc import Callable
from functools import partial

from ..collection import Figures
from ..product import Lab
from ..sizes import Sizes
from . import calls, classic, lattice, sets, wide

NEED_PYTHON = ("sets", "calls", "engines", "wide")


def sections(sizes: Sizes) -> dict[str, Callable[[Lab], Figures]]:
    return {
        "vault": lattice.vault,
        "gallery": lattice.gallery,
        "dgk": classic.dgk,
        "paillier": classic.paillier,
        "sets": sets.measure,
        "calls": calls.measure,
        "engines": classic.engines,
        "formats": wide.formats,
        **{f"wide-{rows}x{values}": partial(wide.commands, shape=(rows, values)) for rows, values in sizes.wide},
    }
