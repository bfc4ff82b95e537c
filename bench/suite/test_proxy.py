"""The proxy against conversations whose bytes and round trips are known."""

import os
import socket
import subprocess
import sys
import unittest
from collections.abc import Callable

from .proxy import BITS_A_SECOND, ROUND_TRIP, Lockstep, Network, Pace, Relayed, relay

ECHO = """
import socket, sys
peer, _ = socket.socket(fileno=int(sys.argv[1])).accept()
while piece := peer.recv(1 << 16):
    peer.sendall(piece)
"""

# Sends several pieces with work between them, and only then needs their echoes.
CLIENT = """
import socket, sys
port, turns, pieces, size = map(int, sys.argv[1:])
peer = socket.create_connection(("127.0.0.1", port))
for _ in range(turns):
    for _ in range(pieces):
        peer.sendall(bytes(size))
        sum(range(200_000))
    assert len(peer.recv(pieces * size, socket.MSG_WAITALL)) == pieces * size
"""


def converse(pace: Callable[[int], Pace], *shape: int) -> tuple[Pace, Relayed]:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        handle, port = listener.fileno(), listener.getsockname()[1]
        with subprocess.Popen([sys.executable, "-c", ECHO, str(handle)], pass_fds=[handle]) as server:
            paced = pace(server.pid)
            client = [sys.executable, "-c", CLIENT]
            return paced, relay(lambda near: [*client, *map(str, (near, *shape))], os.environ, port, paced)


class ProxyTest(unittest.TestCase):
    def test_streamed_pieces_share_a_round_trip(self) -> None:
        pace, relayed = converse(Lockstep, 7, 5, 300_000)
        assert isinstance(pace, Lockstep)
        self.assertEqual((pace.round_trips, relayed.bytes), (1 + 7, 2 * 7 * 5 * 300_000))

    def test_the_network_is_no_faster_than_stated(self) -> None:
        _, relayed = converse(lambda _: Network(), 3, 1, 1_000_000)
        self.assertGreater(relayed.seconds, (1 + 3) * ROUND_TRIP + 3 * 8e6 / BITS_A_SECOND)
