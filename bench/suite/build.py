"""The programs under test, each built when it is first needed."""

import json
import os
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


@dataclass
class Build:
    profile: str
    given_binary: Path | None
    given_python: Path | None

    @cached_property
    def binary(self) -> Path:
        return self.given_binary or self._executables["hushmatch"]

    @cached_property
    def rust_calls(self) -> Path:
        return self._executables["hushmatch-bench"]

    @cached_property
    def python(self) -> Path:
        """An interpreter that has the package."""
        if self.given_python:
            return self.given_python
        tools = Path(sys.executable).parent
        with tempfile.TemporaryDirectory() as wheels:
            maturin = [tools / "maturin", "build", "--quiet", "--profile", self.profile, "--out", wheels]
            subprocess.run(list(map(str, maturin)), cwd=ROOT, check=True)
            wheel = next(Path(wheels).iterdir())
            subprocess.run([tools / "pip", "install", "--quiet", "--no-deps", "--force-reinstall", wheel], check=True)
        return Path(sys.executable)

    @cached_property
    def _executables(self) -> dict[str, Path]:
        if self.profile == "release" and "target-cpu" in os.environ.get("RUSTFLAGS", ""):
            sys.exit("the page describes a plain build: take target-cpu out of RUSTFLAGS")
        cargo = ["cargo", "build", "--profile", self.profile, "--message-format", "json-render-diagnostics"]
        messages = subprocess.check_output([*cargo, "-p", "hushmatch-cli", "-p", "hushmatch-bench"], cwd=ROOT)
        paths = (json.loads(message).get("executable") for message in messages.splitlines())
        return {Path(path).name: Path(path) for path in paths if path}
