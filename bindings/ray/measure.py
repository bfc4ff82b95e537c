"""Compares a vault's queries on a local Ray with those on the single server, and prints a table."""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from statistics import median

import numpy as np
import psutil

from hushmatch import Key, Tokens, Vault


@dataclass
class Served:
    process: psutil.Process
    url: str

    def family(self) -> list[psutil.Process]:
        return [self.process, *self.process.children(recursive=True)]

    def shards(self) -> list[psutil.Process]:
        return [process for process in self.family() if process.name().startswith("ray::Shard")]


@contextmanager
def serving(module: str, *arguments: str) -> Iterator[Served]:
    command = [sys.executable, "-m", module, "serve", *arguments, "--listen", "127.0.0.1:0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as process:
        try:
            assert process.stdout
            yield Served(psutil.Process(process.pid), process.stdout.readline().split()[-1])
        finally:
            process.terminate()


def cpu(processes: list[psutil.Process]) -> float:
    seconds = 0.0
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            seconds += sum(process.cpu_times()[:2])
    return seconds


def measure(store: str, rows: int, dimensions: int, shards: int, repeats: int) -> None:
    random, key = np.random.default_rng(0), Key.generate()
    stored = Vault(f"{store}/v", key)
    stored.add(random.standard_normal((rows, dimensions), np.float32), metric="cosine", precision="standard")
    queries = random.standard_normal((repeats + 1, dimensions), np.float32)
    token = Tokens(store).add("measure", "vault", rate=1_000_000)

    with ExitStack() as stack:
        servers = [
            stack.enter_context(serving("hushmatch", store)),
            stack.enter_context(serving("hushmatch.ray", store, "--shards", str(shards))),
        ]
        vaults = [Vault(f"{server.url}/v", key, token=token) for server in servers]
        times: list[list[float]] = [[], []]
        groups = [[[server.process], server.shards(), server.family()] for server in servers]
        for number, query in enumerate(queries):
            if number == 1:
                before = [[cpu(group) for group in each] for each in groups]
            answers = []
            # In turn, so that a busy moment slows both.
            for vault, taken in zip(vaults, times, strict=True):
                start = time.perf_counter()
                answers.append(vault.search(query, k=10))
                taken.append(time.perf_counter() - start)
            assert answers[0] == answers[1]

        columns = []
        for server, taken, each, earlier in zip(servers, times, groups, before, strict=True):
            spent = [
                (cpu(group) - seconds) / repeats * 1e3 for group, seconds in zip(each, earlier, strict=True)
            ]
            columns.append(
                {
                    "First query, ms": taken[0] * 1e3,
                    "Median query, ms": median(taken[1:]) * 1e3,
                    "CPU a query in the front, ms": spent[0],
                    "CPU a query in the shards, ms": spent[1],
                    "CPU a query in all its processes, ms": spent[2],
                    "Memory of the front, MB": server.process.memory_info().rss / 1e6,
                    "Memory of the shards, MB": sum(shard.memory_info().rss for shard in each[1]) / 1e6,
                }
            )
    print(f"| {rows:,} rows of {dimensions} | One server | {shards} shards |\n|---|---|---|")
    for name in columns[0]:
        print(f"| {name} | {columns[0][name]:,.1f} | {columns[1][name]:,.1f} |")
    print(f"\nRay takes {median(times[1][1:]) / median(times[0][1:]):.2f} times as long.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=500_000)
    parser.add_argument("--dimensions", type=int, default=512)
    parser.add_argument("--shards", type=int, default=2)
    parser.add_argument("--repeats", type=int, default=30)
    parser.add_argument("--store", help="an empty store; a temporary folder by default")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        os.environ.update(HUSHMATCH_HOME=f"{folder}/home", RAY_TMPDIR=folder)
        store = options.store or f"{folder}/store"
        measure(store, options.rows, options.dimensions, options.shards, options.repeats)


if __name__ == "__main__":
    main()
