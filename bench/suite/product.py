"""The ways to reach hushmatch: its command, its server and its libraries."""

import json
import os
import re
import subprocess
import sys
import urllib.request
from collections.abc import Mapping
from contextlib import ExitStack, closing
from dataclasses import replace
from pathlib import Path
from typing import Any

from .build import Build
from .data import Data
from .processes import Child, Outcome
from .sizes import Sizes

_HERE = Path(__file__).parent


def flags(options: Mapping[str, object]) -> list[str]:
    names = {name: "-k" if name == "k" else "--" + name.replace("_", "-") for name in options}
    return [word for name, value in options.items() if value is not None for word in (names[name], str(value))]


def parse(verb: str, output: str) -> Any:
    """What a command printed, as the library call returns it."""
    lines = [json.loads(line) for line in output.splitlines()]
    if verb == "search":
        return [line["matches"] for line in lines]
    return lines[0]["removed"] if verb == "remove" else lines[0]


class Command:
    """The `hushmatch` command: a whole process for each call."""

    def __init__(self, binary: Path, launcher: Child) -> None:
        self._binary, self._launcher = binary, launcher

    def line(self, *words: object, **options: object) -> list[str]:
        return [str(self._binary), *(str(word) for word in words if word is not None), *flags(options), "--json"]

    def run(self, *words: object, **options: object) -> Outcome:
        return self._launcher.ask(command=self.line(*words, **options))

    def ask(self, *, kind: str, verb: str, place: str, argument: object, **options: object) -> Outcome:
        outcome = self.run(kind, verb, place, argument, **options)
        return replace(outcome, result=parse(verb, outcome.result))


class Server:
    """A `hushmatch serve` process on loopback."""

    def __init__(self, binary: Path, store: Path, token: str) -> None:
        self._token = token
        with (store.parent / "server.log").open("a") as log:
            command: list[str | Path] = [binary, "serve", store, "--listen", "127.0.0.1:0"]
            self._process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=log, text=True)
        assert self._process.stdout
        self.pid = self._process.pid
        self.url = self._process.stdout.readline().split()[-1]
        self.port = int(self.url.rpartition(":")[2])

    def warm_bytes(self) -> int:
        """The size of the collections that it holds in memory."""
        request = urllib.request.Request(f"{self.url}/metrics", headers={"Authorization": f"Bearer {self._token}"})
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as reply:
            return int(re.findall(r"^hushmatch_warm_bytes (\d+)", reply.read().decode(), re.MULTILINE)[0])

    def close(self) -> None:
        self._process.terminate()
        if self._process.returncode is None:
            self._process.communicate()


class Lab(ExitStack):
    """What one section works with: an empty store, a key and a token. Its processes end with it."""

    def __init__(self, build: Build, sizes: Sizes, data: Data, folder: Path) -> None:
        super().__init__()
        self.build, self.sizes, self.data, self.folder = build, sizes, data, folder
        self.store = folder / "store"
        grant = flags({"allow": "search,manage,vault,sets", "rate": 1_000_000})
        token = subprocess.check_output([str(build.binary), "token", "add", str(self.store), "bench", *grant])
        self._token = token.decode().strip()
        self.environment = {**os.environ, "HUSHMATCH_HOME": str(folder / "home"), "HUSHMATCH_TOKEN": self._token}
        self.command = self.new_command()
        self.key = self.new_key("first")

    def new_command(self) -> Command:
        return Command(self.build.binary, self._child(sys.executable, "-IS", _HERE / "launcher.py"))

    def new_key(self, name: str) -> Path:
        path = self.folder / f"{name}.key"
        self.command.run("keygen", path)
        return path

    def server(self) -> Server:
        return self.enter_context(closing(Server(self.build.binary, self.store, self._token)))

    def python(self) -> Child:
        return self._child(self.build.python, "-I", _HERE / "worker.py")

    def rust(self) -> Child:
        return self._child(self.build.rust_calls)

    def _child(self, *command: str | Path) -> Child:
        child = Child(command, self.environment)
        self.callback(child.close)
        return child
