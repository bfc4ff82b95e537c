"""Child processes, and what Linux tells about them."""

import json
import os
import re
import subprocess
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any


@dataclass(frozen=True)
class Outcome:
    """What a call returned and cost. Only a whole process has CPU time and peak memory."""

    result: Any
    seconds: float
    cpu: float = 0
    memory: int = 0


class Child:
    """A process that answers each line of JSON with an Outcome."""

    def __init__(self, command: Sequence[str | Path], environment: Mapping[str, str]) -> None:
        pipe = subprocess.PIPE
        self._process = subprocess.Popen(command, stdin=pipe, stdout=pipe, env=environment, text=True)

    def ask(self, **request: object) -> Outcome:
        assert self._process.stdin and self._process.stdout
        print(json.dumps(request, default=str), file=self._process.stdin, flush=True)
        if not (reply := self._process.stdout.readline()):
            raise RuntimeError(f"no reply to {request}")
        return Outcome(**json.loads(reply))

    def close(self) -> None:
        if self._process.returncode is None:
            self._process.communicate()


def cpu_seconds(pid: int) -> float:
    """From the clock that clock_getcpuclockid(3) names, which is finer than /proc's ticks."""
    return time.clock_gettime(~pid << 3 | 2)


def is_busy(pid: int) -> bool:
    """Whether any thread is running, or waiting for a core or the disk."""
    for thread in os.listdir(f"/proc/{pid}/task"):
        with suppress(FileNotFoundError, ProcessLookupError):
            if Path(f"/proc/{pid}/task/{thread}/stat").read_text().rpartition(") ")[2][0] in "RD":
                return True
    return False


def peak_memory(pid: int) -> int:
    return int(re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[0]) * 1024


def reset_peak_memory(pid: int) -> None:
    Path(f"/proc/{pid}/clear_refs").write_text("5")


@contextmanager
def on_cores(count: int) -> Iterator[None]:
    """Confines this thread, and for good the processes that it starts meanwhile."""
    allowed = os.sched_getaffinity(0)
    os.sched_setaffinity(0, sorted(allowed)[:count])
    try:
        yield
    finally:
        os.sched_setaffinity(0, allowed)
