"""Every command, every way, at sizes that nothing was tuned to. Each is timed once."""

from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace

from ..collection import Collection, Figures
from ..data import MAX_K
from ..product import Lab
from ..sizes import FORMATS, Shape

WAYS = ("folder", "server", "Python")
OPERATIONS = (
    *("add", "first search", "search", "batch", "k = 100", "info", "add one", "remove one", "search after changes"),
    *("rekey", "export", "add, high precision", "search, high precision"),
    *("add, 256-byte labels", "search, 256-byte labels"),
)

# With more values than this, the variants go through the server alone.
_EVERY_WAY_VALUES = 10_000_000


def commands(lab: Lab, shape: Shape) -> Figures:
    figures: Figures = {}
    rows = lab.data.rows(*shape)
    for kind in ("gallery", "vault"):
        for way in WAYS:
            with _reach(Collection(lab, kind, f"{kind}-{way}", rows, lab.command), way) as collection:
                measured = _life(collection)
                if way == "server" or rows.values.size <= _EVERY_WAY_VALUES:
                    measured |= _variant(collection, "high precision", precision="high")
                    measured |= _variant(replace(collection, label_bytes=256), "256-byte labels")
            figures |= {f"{kind} {way} {name}": value for name, value in measured.items()}
    return figures


def format_shape(shape: Shape, values: int) -> Shape:
    return min(shape[0], values // shape[1]), shape[1]


def formats(lab: Lab) -> Figures:
    figures: Figures = {}
    server = lab.server()
    for count, dimensions in (format_shape(shape, lab.sizes.format_values) for shape in lab.sizes.wide):
        for ending in FORMATS:
            rows = lab.data.rows_as(ending, count, dimensions)
            for kind, where in (("gallery", server), ("vault", None)):
                collection = Collection(lab, kind, f"{kind}-{dimensions}-{ending}", rows, lab.command, where)
                figures[f"{dimensions} {ending} {kind}"] = collection.create().seconds
                collection.search()
                collection.delete()
    return figures


@contextmanager
def _reach(collection: Collection, way: str) -> Iterator[Collection]:
    lab = collection.lab
    with ExitStack() as stack:
        caller = stack.enter_context(closing(lab.python())) if way == "Python" else lab.command
        yield collection.through(caller, stack.enter_context(closing(lab.server())) if way == "server" else None)


def _life(collection: Collection) -> Figures:
    is_vault = collection.kind == "vault"
    outcomes = {
        "add": collection.create() if is_vault else collection.create(max_k=MAX_K),
        "first search": collection.search(),
        "search": collection.search(1),
        "batch": collection.search(0, collection.lab.sizes.wide_batch),
        "k = 100": collection.search(k=MAX_K),
        "info": collection.info(),
    }
    outcomes["add one"], outcomes["remove one"] = collection.add_and_remove()
    outcomes["search after changes"] = collection.search()
    if is_vault:
        outcomes |= {"rekey": collection.rekey(), "export": collection.export()}
    collection.delete()
    return {name: outcome.seconds for name, outcome in outcomes.items()}


def _variant(like: Collection, name: str, **options: object) -> Figures:
    collection = replace(like, name=f"{like.name} {name}")
    added = collection.create(**options)
    collection.search()
    searched = collection.search(1)
    collection.delete()
    return {f"add, {name}": added.seconds, f"search, {name}": searched.seconds}
