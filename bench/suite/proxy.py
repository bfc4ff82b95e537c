"""A loopback proxy for one client, which counts its bytes and round trips or slows it to a network's pace."""

import os
import select
import socket
import subprocess
import time
from collections import deque
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Protocol

from .processes import cpu_seconds, is_busy

ROUND_TRIP = 0.040
BITS_A_SECOND = 100e6
_POLL = 0.001


@dataclass
class Flow:
    """One direction. Bytes are held, each piece with the time at which the network would deliver it, then ready."""

    source: socket.socket
    target: socket.socket
    free_at: float
    held: deque[tuple[float, bytes]] = field(default_factory=deque)
    ready: bytearray = field(default_factory=bytearray)
    total: int = 0
    ended: bool = False

    def read(self) -> None:
        piece = b""
        with suppress(ConnectionError):
            piece = self.source.recv(1 << 16)
        self.ended = not piece
        self.total += len(piece)
        if piece:
            self.free_at = max(self.free_at, time.perf_counter()) + 8 * len(piece) / BITS_A_SECOND
            self.held.append((self.free_at + ROUND_TRIP / 2, piece))

    def write(self) -> None:
        try:
            del self.ready[: self.target.send(self.ready)]
        except ConnectionError:
            self.ready.clear()

    def release(self, until: float = float("inf")) -> None:
        while self.held and self.held[0][0] <= until:
            self.ready += self.held.popleft()[1]


class Pace(Protocol):
    def advance(self, up: Flow, down: Flow, client: int, quiet: bool) -> float:
        """Releases what is due, and says how long to wait. `quiet` is whether the last wait saw no traffic."""


class Direct:
    """Delivers at once."""

    def advance(self, up: Flow, down: Flow, client: int, quiet: bool) -> float:
        up.release()
        down.release()
        return ROUND_TRIP


class Network:
    """Delivers at ROUND_TRIP and BITS_A_SECOND each way."""

    def advance(self, up: Flow, down: Flow, client: int, quiet: bool) -> float:
        now = time.perf_counter()
        up.release(now)
        down.release(now)
        return min((flow.held[0][0] - now for flow in (up, down) if flow.held), default=ROUND_TRIP)


class Lockstep:
    """Holds everything until neither side can go on, then delivers both ways at once.

    That is a network of endless latency, so its steps count the longest chain of messages that wait for each other,
    however the two sides interleave or stream.
    """

    def __init__(self, server: int) -> None:
        self._server = server
        self._cpu: list[float] = []
        self._up: Flow | None = None
        self._steps = 0
        self.round_trips = 0

    def advance(self, up: Flow, down: Flow, client: int, quiet: bool) -> float:
        if up is not self._up:
            # A new connection, after one round trip for TCP's handshake.
            self._up, self._steps = up, 2 * (self.round_trips + 1)
        sides = (client, self._server)
        before = self._cpu
        self._cpu = [cpu_seconds(side) for side in sides] if quiet and not any(map(is_busy, sides)) else []
        if before and before == self._cpu and (up.held or down.held) and not (up.ready or down.ready):
            self._steps += 1
            if down.held:
                self.round_trips = (self._steps + 1) // 2
            up.release()
            down.release()
        return _POLL


@dataclass(frozen=True)
class Relayed:
    output: str
    seconds: float
    bytes: int


def relay(
    command: Callable[[int], Sequence[str]], environment: Mapping[str, str], server_port: int, pace: Pace
) -> Relayed:
    """Runs the client that `command` gives for the proxy's port.

    Its connections must come one after another, and its output must fit a pipe's buffer.
    """
    with socket.create_server(("127.0.0.1", 0)) as listener:
        start, total = time.perf_counter(), 0
        arguments = command(listener.getsockname()[1])
        with (
            subprocess.Popen(arguments, env=environment, stdout=subprocess.PIPE, text=True) as client,
            open(os.pidfd_open(client.pid), "rb") as exited,
        ):
            while listener.fileno() in select.select([listener.fileno(), exited.fileno()], [], [])[0]:
                with listener.accept()[0] as near, socket.create_connection(("127.0.0.1", server_port)) as far:
                    total += _pump(near, far, client.pid, pace)
            output, _ = client.communicate()
    if client.returncode:
        raise subprocess.CalledProcessError(client.returncode, arguments)
    return Relayed(output, time.perf_counter() - start, total)


def _pump(near: socket.socket, far: socket.socket, client: int, pace: Pace) -> int:
    for end in (near, far):
        end.setblocking(False)
        end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    connected = time.perf_counter() + ROUND_TRIP
    up, down = flows = Flow(near, far, connected), Flow(far, near, connected)
    quiet = False
    while not up.ended:
        wait = pace.advance(up, down, client, quiet)
        if down.ended and not down.held and not down.ready:
            with suppress(OSError):
                near.shutdown(socket.SHUT_WR)
        sources = [flow.source for flow in flows if not flow.ended]
        readable, writable, _ = select.select(sources, [flow.target for flow in flows if flow.ready], [], wait)
        quiet = not readable and not writable
        for flow in flows:
            if flow.source in readable:
                flow.read()
            if flow.target in writable:
                flow.write()
    return up.total + down.total
