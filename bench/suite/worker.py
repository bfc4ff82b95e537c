"""Times Python calls on rows in memory: a request a line in, a reply a line out. Needs only hushmatch and NumPy."""

import json
import sys
import time
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import hushmatch
import numpy as np

Timed = tuple[Any, float]


def timed(call: Callable[..., Any], *arguments: object, **options: object) -> Timed:
    start = time.perf_counter()
    return call(*arguments, **options), time.perf_counter() - start


@cache
def opened(place: str, key: str | None) -> Any:
    return hushmatch.Vault(place, hushmatch.Key.load(key)) if key else hushmatch.Gallery(place)


@cache
def elements(form: str, first: int, count: int) -> Any:
    return np.arange(first, first + count) if form == "array" else list(map(str, range(first, first + count)))


def sketch(key: str, room: str, output: str, slots: int, **which: Any) -> Timed:
    made = hushmatch.Sketch(hushmatch.Key.load(key), room=room, slots=slots)
    _, seconds = timed(made.update, elements(**which))
    made.save(output)
    return None, seconds


def collection(verb: str, kind: str, place: str, key: str | None, argument: Any, **options: Any) -> Timed:
    handle, result = opened(place, key), None
    match verb:
        case "add":
            labels = Path(options.pop("labels")).read_text().splitlines()
            _, seconds = timed(handle.add, np.load(argument), labels=labels, **options)
        case "search":
            answers, seconds = timed(handle.search, np.load(argument), **options)
            return [[{"label": m.label, "squared": m.squared} for m in matches] for matches in answers], seconds
        case "remove":
            return timed(handle.remove, [argument])
        case "info":
            return timed(handle.info)
        case "rekey":
            _, seconds = timed(handle.rekey, hushmatch.Key.load(options["new_key"]))
        case "export":
            (vectors, labels), seconds = timed(handle.export)
            np.save(argument, vectors)
            Path(options["labels"]).write_text("".join(f"{label}\n" for label in labels))
    return result, seconds


for line in sys.stdin:
    request = json.loads(line)
    verb = request.pop("verb")
    result, seconds = sketch(**request) if verb == "sketch" else collection(verb, **request)
    print(json.dumps({"result": result, "seconds": seconds}), flush=True)
