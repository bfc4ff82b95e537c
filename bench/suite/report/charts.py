"""Time and traffic against rows."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import matplotlib
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, NullLocator

from ..proxy import BITS_A_SECOND, ROUND_TRIP
from ..sizes import GALLERY_DIMENSIONS, VAULT_DIMENSIONS, K, Sizes
from .text import Results, seconds, size

_OURS, _NETWORK, _PEER, _PLAIN = "#0b5cad", "#5fa8e0", "#c2571a", "#777777"
_PEERS = {"SEAL": "SEAL's scan alone, scaled", "LightPHE": "LightPHE at k = 1, scaled"}
_STYLE = {"svg.fonttype": "none", "svg.hashsalt": "hushmatch", "font.size": 9, "font.sans-serif": ["DejaVu Sans"]}


@dataclass(frozen=True)
class Series:
    name: str
    colour: str
    values: Sequence[float]
    measured: bool = True


def draw(results: Results, sizes: Sizes, docs: Path, ending: str = "svg") -> None:
    def along(kind: str, key: str) -> list[float]:
        return [results(kind, count, key) for count in sizes.ladder]

    network = f"hushmatch at {seconds(ROUND_TRIP)}, {BITS_A_SECOND / 1e6:.0f} Mbit/s"
    time, traffic = {}, {}
    for kind, dimensions, peer in (("vault", VAULT_DIMENSIONS, "SEAL"), ("gallery", GALLERY_DIMENSIONS, "LightPHE")):
        title = f"{kind.title()}, {dimensions} dimensions, k = {K}"
        time[title] = [
            Series(_PEERS[peer], _PEER, [count * results(kind, peer) for count in sizes.ladder], measured=False),
            Series(network, _NETWORK, along(kind, "network")),
            Series("hushmatch on loopback", _OURS, along(kind, "seconds")),
            Series("FAISS, no privacy", _PLAIN, along(kind, "F")),
        ]
        traffic[title] = [
            Series("All rows as float32", _PLAIN, along(kind, "float32"), measured=False),
            Series("hushmatch", _OURS, along(kind, "bytes")),
        ]
    with matplotlib.rc_context(_STYLE):  # type: ignore[arg-type]
        _chart(time, "Time for a query", seconds, sizes.ladder, docs / f"performance-time.{ending}")
        _chart(traffic, "Traffic for a query", size, sizes.ladder, docs / f"performance-traffic.{ending}")


def _chart(
    panels: dict[str, list[Series]], label: str, show: Callable[[float], str], rows: Sequence[int], path: Path
) -> None:
    figure = Figure(figsize=(8.8, 3.8), layout="constrained")
    figure.supylabel(label, fontsize="medium")
    for at, (title, lines) in enumerate(panels.items(), 1):
        axes = figure.add_subplot(1, len(panels), at)
        for line in lines:
            axes.plot(rows, line.values, "o-" if line.measured else "--", color=line.colour, label=line.name, ms=4)
        axes.set(title=title, xlabel="Rows", xscale="log", xlim=(rows[0] / 1.3, rows[-1] * 1.3))
        if any(value > 0 for line in lines for value in line.values):
            axes.set_yscale("log")
        axes.set_xticks(rows, [f"{count:,}" for count in rows])
        axes.yaxis.set_major_formatter(FuncFormatter(lambda value, _: show(value)))
        for axis in (axes.xaxis, axes.yaxis):
            axis.set_minor_locator(NullLocator())
        axes.grid(color="#e6e6e6")
        axes.spines[["top", "right"]].set_visible(False)
        axes.legend(loc="upper center", bbox_to_anchor=(0.5, -0.2), ncols=2, frameon=False, fontsize="small")
    figure.savefig(path, metadata={"Date": None})
