"""The `python -m hushmatch.ray` command."""

import signal
import sys
from contextlib import ExitStack, redirect_stdout
from importlib.util import find_spec

from .. import _native
from ..errors import ConnectionFailedError
from ._local import confined


def main() -> int:
    # Ray prints its notices, and standard output is for the address alone.
    with redirect_stdout(sys.stderr), ExitStack() as stack:

        def start(
            store: str, memory: int, shards: int, address: str | None, cpus: int | None, timeout: int
        ) -> "_native.Cluster":
            if find_spec("ray") is None:
                raise ConnectionFailedError("Ray is not installed: pip install 'hushmatch[ray]'")
            if address is None:
                stack.enter_context(confined())
            from ._actors import Actors, connected

            stack.enter_context(connected(address))
            actors = Actors(store, memory, shards, cpus, timeout)
            # The server takes over, and lets its calls finish. These handlers would raise once it had.
            for stop in signal.SIGINT, signal.SIGTERM:
                signal.signal(stop, signal.SIG_DFL)
            return actors

        return _native.run_on_cluster(sys.argv, start)


if __name__ == "__main__":
    sys.exit(main())
