"""A Ray of several nodes on loopback, and servers in processes of their own."""

import os
import signal
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from unittest.mock import patch

import pytest

from hushmatch import Key, Tokens, Vault
from hushmatch.ray._local import NO_ACCELERATORS, confined


@dataclass
class Front:
    """A running `python -m hushmatch.ray serve`."""

    process: subprocess.Popen[str]
    url: str
    token: str

    def vault(self, key: Key) -> Vault:
        return Vault(f"{self.url}/v", key, token=self.token)


class Nodes:
    """A head without cores, and workers with one each."""

    def __init__(self, cluster: Any) -> None:
        self._cluster = cluster
        self.add(cores=0)
        self.address: str = cluster.address

    def add(self, cores: int = 1) -> None:
        self._cluster.add_node(
            num_cpus=cores, node_ip_address="127.0.0.1", include_dashboard=False, resources=NO_ACCELERATORS
        )

    def remove(self, node_id: str) -> None:
        self._cluster.remove_node(
            next(node for node in self._cluster.worker_nodes if node.node_id == node_id)
        )

    def shards(self) -> dict[int, str]:
        """The node of each live actor, by its process."""
        actors = self._cluster.global_state.actor_table(None).values()
        return {actor["Pid"]: actor["Address"]["NodeID"] for actor in actors if actor["State"] == "ALIVE"}


@pytest.fixture(scope="session")
def nodes() -> Iterator[Nodes]:
    with confined():
        from ray.cluster_utils import Cluster

        cluster: Any = Cluster()
        try:
            nodes = Nodes(cluster)
            nodes.add()
            nodes.add()
            yield nodes
        finally:
            cluster.shutdown()


@pytest.fixture(scope="session", autouse=True)
def _own_folders() -> Iterator[None]:
    # Not under pytest's folder, whose path is too long for Ray's sockets.
    with (
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder,
        patch.dict(os.environ, RAY_TMPDIR=folder, HUSHMATCH_HOME=f"{folder}/home"),
    ):
        yield


@pytest.fixture
def key() -> Key:
    return Key.generate()


@pytest.fixture
def store(tmp_path: Path) -> str:
    """A prefix of the bucket that `.ci/s3` provides."""
    return f"s3://{os.environ['HUSHMATCH_TEST_BUCKET']}/{tmp_path.name}"


@pytest.fixture
def serve(store: str) -> Iterator[Callable[..., Front]]:
    with ExitStack() as stack:
        yield lambda *options: stack.enter_context(_serving(store, *options))


@contextmanager
def _serving(store: str, *options: str) -> Iterator[Front]:
    token = Tokens(store).add("tests", ["search", "manage", "vault", "sets"], rate=100_000)
    command = [sys.executable, "-m", "hushmatch.ray", "serve", store, "--listen", "127.0.0.1:0", *options]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            assert process.stdout
            line = process.stdout.readline()
            assert line.startswith("listening on http://127.0.0.1:")
            yield Front(process, line.split()[-1], token)
        finally:
            process.send_signal(signal.SIGTERM)
    assert process.returncode == 0
