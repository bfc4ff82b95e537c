"""Figures as text. One that was not measured is NaN, which survives arithmetic and prints as a dash."""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from ..sizes import Shape

MISSING = "–"


class Results:
    """`results(section, "a", "b")` is the figure "a b" of that section."""

    def __init__(self, record: Mapping[str, Any]) -> None:
        self._record = record

    def __call__(self, section: str, *words: object) -> float:
        figures = self._record.get(section, {}).get("figures", {})
        return float(figures.get(" ".join(map(str, words)), math.nan))

    def settings(self) -> dict[str, list[str]]:
        """Each part of the setting with its values, of which there is one unless sections ran on different ones."""
        settings = [section["setting"] for section in self._record.values()]
        return {name: sorted({each[name] for each in settings}) for setting in settings for name in setting}


def number(value: float, unit: str = "") -> str:
    """Three significant digits."""
    if math.isnan(value):
        return MISSING
    value = float(f"{value:.3g}")
    return (f"{value:,.0f}" if value >= 100 else f"{value:g}") + unit


def _scaled(value: float, units: Sequence[tuple[float, str]]) -> str:
    step, unit = next((unit for unit in units if value >= 0.9995 * unit[0]), units[-1])
    return number(value / step, f" {unit}")


def seconds(value: float) -> str:
    return _scaled(value, [(1, "s"), (1e-3, "ms"), (1e-6, "µs")])


def size(value: float) -> str:
    return _scaled(value, [(1e9, "GB"), (1e6, "MB"), (1e3, "kB"), (1, "B")])


def times(value: float) -> str:
    return number(value, "×")


def in_f(value: float) -> str:
    return number(value, " F")


def whole(value: float) -> str:
    return MISSING if math.isnan(value) else f"{value:,.0f}"


def shape(of: Shape) -> str:
    return f"{of[0]:,} × {of[1]:,}"


def table(header: Sequence[str], rows: Iterable[Sequence[str]], left: int = 1) -> str:
    """Markdown, with all but the first `left` columns aligned right."""
    rule = ["---"] * left + ["--:"] * (len(header) - left)
    return "\n".join(f"| {' | '.join(cells)} |" for cells in (header, rule, *rows))
