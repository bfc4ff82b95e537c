"""Measures hushmatch beside its peers, checks every answer, and writes docs/performance.md."""

import argparse
import json
import os
import sys
import tempfile
import time
import traceback
from pathlib import Path

from .build import ROOT, Build
from .data import Data
from .processes import on_cores
from .product import Lab
from .report import machine, page
from .sections import NEED_PYTHON, sections
from .sizes import FULL, SMALL


def _path(text: str) -> Path:
    # Not resolved: a virtual environment's interpreter is a link.
    return Path(text).absolute()


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="bench/run", description=__doc__)
    add = parser.add_argument
    add("--small", action="store_true", help="tiny sizes on a dev build; the page goes to the work folder")
    add("--only", metavar="NAME,...", help=f"run these and keep the other results: {', '.join(sections(FULL))}, wide")
    add("--render", action="store_true", help="measure nothing, and write the page from the last results")
    add("--work", type=_path, default=os.environ["HUSHMATCH_BENCH"], help="for data and stores (%(default)s)")
    add("--binary", type=_path, help="a hushmatch command that is already built")
    add("--python", type=_path, help="an interpreter that already has hushmatch and NumPy")
    return parser


def main() -> None:
    parser = _parser()
    options = parser.parse_args()
    sizes = SMALL if options.small else FULL
    available = sections(sizes)
    chosen = [] if options.render else list(available)
    if options.only:
        wanted = options.only.split(",")
        if unknown := set(wanted) - {*available, "wide"}:
            parser.error(f"no section is called {', '.join(sorted(unknown))}")
        chosen = [name for name in chosen if name in wanted or name.partition("-")[0] in wanted]

    docs = options.work / "small" if options.small else ROOT / "docs"
    record = docs / "results.json" if options.small else ROOT / "bench/results.json"
    docs.mkdir(parents=True, exist_ok=True)
    results = json.loads(record.read_text()) if record.exists() else {}
    build = Build("dev" if options.small else "release", options.binary, options.python)
    if chosen:
        print(f"command: {build.binary}")
    if any(name.startswith(NEED_PYTHON) for name in chosen):
        print(f"Python: {build.python}")
    if "calls" in chosen:
        print(f"Rust calls: {build.rust_calls}")

    data, failed = Data(options.work / "data"), []
    for name in chosen:
        start = time.monotonic()
        results.pop(name, None)
        try:
            with (
                on_cores(2),
                tempfile.TemporaryDirectory(dir=options.work) as folder,
                Lab(build, sizes, data, Path(folder)) as lab,
            ):
                figures = {key: float(f"{value:.6g}") for key, value in available[name](lab).items()}
                results[name] = {"setting": machine.describe(), "figures": figures}
        except Exception:  # noqa: BLE001 - the other sections still run
            traceback.print_exc()
            failed.append(name)
        record.write_text(json.dumps(results, indent=1) + "\n")
        print(f"{name}: {'FAILED' if name in failed else 'done'} in {time.monotonic() - start:.0f} s", flush=True)
    print(f"wrote {page.write(results, sizes, docs)}")
    if failed:
        sys.exit(f"failed: {','.join(failed)}")


if __name__ == "__main__":
    main()
