"""The page's tables of plain measurements."""

from collections.abc import Callable, Mapping

from ..sections.wide import OPERATIONS, WAYS, format_shape
from ..sizes import FORMATS, SLOTS, Shape, Sizes
from .text import Results, number, seconds, shape, size, table, whole

Columns = Mapping[str, tuple[str, Callable[[float], str]]]

KINDS = ("gallery", "vault")
_CALLS = {"add": "add", "search": "search", "info": "info", "add one": "add of one row", "remove": "remove"}
CALLS = {f"{kind} {call}": f"{kind} {name}" for kind in KINDS for call, name in _CALLS.items()}

_QUERY: Columns = {
    "FAISS": ("F", seconds),
    "A query": ("seconds", seconds),
    "Over the network": ("network", seconds),
    "Traffic": ("bytes", size),
    "Round trips": ("round trips", whole),
    "Server CPU": ("server cpu", seconds),
    "Client CPU": ("client cpu", seconds),
}
_KEEPING: Columns = {
    "Building": ("build", seconds),
    "First query": ("cold", seconds),
    "Stored": ("stored", size),
    "Server memory": ("server memory", size),
    "Of that, working": ("server working memory", size),
    "Client memory": ("client memory", size),
}
_DGK: Columns = {"A query": ("seconds", seconds), "Traffic": ("bytes", size), "Round trips": ("round trips", whole)}
_ENGINES: Columns = {
    "Add": ("add", seconds),
    "Search": ("search", seconds),
    "Its traffic": ("bytes", size),
    "Stored": ("stored", size),
    "Tiny add": ("tiny add", seconds),
    **{f"Tiny search, {way}": (way, seconds) for way in WAYS},
}


def _grid(results: Results, section: str, corner: str, rows: Mapping[str, object], columns: Columns) -> str:
    lines = (
        [name, *(show(results(section, row, key)) for key, show in columns.values())] for name, row in rows.items()
    )
    return table([corner, *columns], lines)


def _ladder(results: Results, section: str, counts: tuple[int, ...], columns: Columns) -> str:
    return _grid(results, section, "Rows", {f"{count:,}": count for count in counts}, columns)


def _sets(results: Results, sizes: Sizes) -> str:
    def rates(count: int, *keys: str) -> list[str]:
        return [number(count / results("sets", key) / 1e6) for key in keys]

    lines = [
        [f"A list, {slots:,} slots", *rates(sizes.listed, f"one list {slots}", f"all list {slots}", f"rensa {slots}")]
        for slots in SLOTS
    ]
    for name, key in (("A file", "file"), ("An array", "array")):
        lines.append([f"{name}, {SLOTS[-1]:,} slots", *rates(sizes.streamed, f"one {key}", f"all {key}"), ""])
    return table(["Million elements a second", "One core", "All cores", "rensa"], lines)


def _wide(results: Results, of: Shape) -> str:
    columns = [(kind, way) for kind in KINDS for way in WAYS]
    section = f"wide-{of[0]}x{of[1]}"
    lines = ([name, *(seconds(results(section, *column, name)) for column in columns)] for name in OPERATIONS)
    return table([shape(of), *(f"{kind.title()}, {way}" for kind, way in columns)], lines)


def _formats(results: Results, sizes: Sizes) -> str:
    shapes = [format_shape(of, sizes.format_values) for of in sizes.wide]
    lines = (
        [f"`.{ending}`", *(" / ".join(seconds(results("formats", d, ending, k)) for k in KINDS) for _, d in shapes)]
        for ending in FORMATS
    )
    return table(["Format", *map(shape, shapes)], lines)


def tables(results: Results, sizes: Sizes) -> dict[str, str]:
    languages: Columns = {language: (language, seconds) for language in ("Rust", "Python")}
    engines = {f"`{engine}`": engine for engine in ("lattice", *sizes.schemes)}
    setting = ([name, "; ".join(values)] for name, values in results.settings().items())
    return {
        **{f"{kind}_queries": _ladder(results, kind, sizes.ladder, _QUERY) for kind in KINDS},
        **{f"{kind}_keeping": _ladder(results, kind, sizes.ladder, _KEEPING) for kind in KINDS},
        "dgk": _ladder(results, "dgk", sizes.dgk_ladder, _DGK),
        "engines": _grid(results, "engines", "Engine", engines, _ENGINES),
        "sets": _sets(results, sizes),
        "calls": _grid(results, "calls", "Call", {name: call for call, name in CALLS.items()}, languages),
        "wide": "\n\n".join(_wide(results, of) for of in sizes.wide),
        "formats": _formats(results, sizes),
        "setting": table(["", "Measured on"], setting, left=2),
    }
