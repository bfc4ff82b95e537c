"""The project's targets, each beside what was measured."""

import math
from collections.abc import Callable, Iterator
from functools import partial

from ..sizes import GALLERY_DIMENSIONS, SLOTS, VAULT_DIMENSIONS, Sizes
from .tables import CALLS
from .text import MISSING, Results, in_f, number, seconds, shape, size, table, times, whole

Line = list[str]
MB, GB = 1e6, 1e9


def _judged(value: float, show: Callable[[float], str], required: float, aim: float | None, higher: bool) -> Line:
    def meets(bound: float | None) -> bool:
        return bound is not None and (value >= bound if higher else value <= bound)

    verdict = "aim" if meets(aim) else "required" if meets(required) else MISSING if math.isnan(value) else "**no**"
    return [show(required), show(aim) if aim else "", verdict]


def _at_most(work: str, value: float, show: Callable[[float], str], required: float, aim: float | None = None) -> Line:
    return [work, show(value), "", "", *_judged(value, show, required, aim, higher=False)]


def _within(work: str, ours: float, f: float, required: float, aim: float) -> Line:
    judged = _judged(ours / f, in_f, required, aim, higher=False)
    return [work, seconds(ours), f"FAISS {seconds(f)}", in_f(ours / f), *judged]


def _faster(work: str, ours: float, peer: str, theirs: float, required: float, aim: float | None = None) -> Line:
    judged = _judged(theirs / ours, times, required, aim, higher=True)
    return [work, seconds(ours), f"{peer} {seconds(theirs)}", number(theirs / ours, "× as fast"), *judged]


def _larger(work: str, ours: float, plain: float, required: float, aim: float) -> Line:
    judged = _judged(ours / plain, times, required, aim, higher=False)
    return [work, size(ours), f"float32 {size(plain)}", times(ours / plain), *judged]


def _heading(text: str) -> Line:
    return [f"**{text}**", *[""] * 6]


def _vault(results: Results, sizes: Sizes) -> Iterator[Line]:
    *_, fewer, most = sizes.ladder
    at = partial(results, "vault", most)
    yield _heading(f"Vault, {shape((most, VAULT_DIMENSIONS))}")
    yield _within("A query", at("seconds"), at("F"), 4, 1.5)
    yield _at_most("Its traffic", at("bytes"), size, 30 * MB, 10 * MB)
    yield _faster("Server CPU a row", at("server cpu") / most, "SEAL", results("vault", "SEAL"), 15)
    yield _within(f"A query in a batch of {sizes.batch}", at("batched"), at("F"), 2.5, 1)
    yield _within("Building", at("build"), at("F"), 200, 60)
    yield _at_most("Its client memory", at("build memory"), size, GB)
    yield _within("Adding a row", at("add"), at("F"), 6, 1)
    yield _within("Removing a row", at("remove"), at("F"), 6, 1)
    yield _larger("Stored", at("stored"), at("float32"), 3.2, 2)
    yield _larger("Server memory", at("server memory"), at("float32"), 2.3, 2)
    at = partial(results, "vault", fewer)
    yield _heading(f"Vault, {shape((fewer, VAULT_DIMENSIONS))}")
    yield _within("A query", at("seconds"), at("F"), 8, 3)
    yield _at_most("Its traffic", at("bytes"), size, 10 * MB)


def _gallery(results: Results, sizes: Sizes) -> Iterator[Line]:
    fewest, (fewer, most) = sizes.ladder[0], sizes.ladder[-2:]
    at = partial(results, "gallery", most)
    yield _heading(f"Gallery, {shape((most, GALLERY_DIMENSIONS))}")
    yield _within("A query", at("seconds"), at("F"), 150, 40)
    yield _at_most("Its traffic", at("bytes"), size, 80 * MB, 46 * MB)
    yield _at_most("Its round trips", at("round trips"), whole, 150, 75)
    yield _at_most("Client memory", at("client memory"), size, GB)
    yield _at_most("Server working memory", at("server working memory"), size, GB)
    at = partial(results, "gallery", fewer)
    yield _heading(f"Gallery, {shape((fewer, GALLERY_DIMENSIONS))}")
    yield _within("A query", at("seconds"), at("F"), 300, 100)
    yield _at_most("Its traffic", at("bytes"), size, 20 * MB, 10 * MB)
    yield _at_most("Its round trips", at("round trips"), whole, 110)
    at = partial(results, "gallery", "k=1")
    yield _heading(f"Gallery, {shape((fewest, GALLERY_DIMENSIONS))}, k = 1")
    yield _faster("A query", at("seconds"), "LightPHE", fewest * results("gallery", "LightPHE"), 15_000, 50_000)
    yield _at_most("Its traffic", at("bytes"), size, 1.5 * MB, 0.5 * MB)
    yield _at_most("Its round trips", at("round trips"), whole, 60, 20)


def _classic(results: Results, sizes: Sizes) -> Iterator[Line]:
    fewest, most = sizes.dgk_ladder[0], sizes.dgk_ladder[-1]
    at = partial(results, "dgk")
    yield _heading(f"Gallery on `dgk`, {shape((most, GALLERY_DIMENSIONS))}, k = 1")
    yield _faster("A query, a row", at(most, "seconds") / most, "LightPHE", at("LightPHE"), 100, 500)
    logarithmic = at(fewest, "round trips") * math.log(most) / math.log(fewest)
    yield _at_most(f"Round trips, logarithmic from {fewest} rows", at(most, "round trips"), whole, logarithmic)
    at = partial(results, "paillier")
    yield _heading(f"Vault on `paillier`, {shape(sizes.classic)}")
    for work, key in (("Adding, a row", "add"), ("A query, a row", "search")):
        yield _faster(work, at(key) / sizes.classic[0], "LightPHE", at("LightPHE", key), 100, 1_000)


def _sets(results: Results, sizes: Sizes) -> Iterator[Line]:
    at = partial(results, "sets")
    yield _heading(f"Sets, a Python list of {sizes.listed:,} strings")
    for slots in SLOTS:
        yield _faster(f"{slots:,} slots", at("all list", slots), "rensa", at("rensa", slots), 1, 2)
    yield _heading(f"Sets, {sizes.streamed:,} elements")
    rensa = at("rensa", SLOTS[-1]) * sizes.streamed / sizes.listed
    yield _faster("A file", at("all file"), "rensa", rensa, 2, 4)
    yield _at_most("Its memory", at("all file memory"), size, 100 * MB)
    yield _faster("An array", at("all array"), "rensa", rensa, 2, 4)


def _python(results: Results, _: Sizes) -> Iterator[Line]:
    def excess(call: str) -> float:
        rust = results("calls", call, "Rust")
        return (results("calls", call, "Python") - rust) / max(rust / 10, 1e-3)

    worst = max(CALLS, key=excess)
    ours, rust = (results("calls", worst, language) for language in ("Python", "Rust"))
    verdict = _judged(excess(worst), number, 1, None, higher=False)[-1]
    ratio = number(ours / rust, "× as long")
    yield _heading("Python beside Rust")
    yield [
        f"The worst call, {CALLS[worst]}",
        seconds(ours),
        f"Rust {seconds(rust)}",
        ratio,
        "+10% or 1 ms",
        "",
        verdict,
    ]


def targets(results: Results, sizes: Sizes) -> str:
    lines = (line for part in (_vault, _gallery, _classic, _sets, _python) for line in part(results, sizes))
    return table(["Work", "hushmatch", "Peer", "Ratio", "Required", "Aim", "Met"], lines)
