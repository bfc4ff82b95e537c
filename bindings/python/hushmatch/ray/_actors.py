"""Ray places the shards, restarts them and carries their bytes. What the bytes mean is Rust's business."""

import logging
import math
import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, TypeAlias

import ray
from ray.exceptions import GetTimeoutError, RayError

from .. import _native
from ..errors import ConnectionFailedError
from ._local import NO_ACCELERATORS

Reference: TypeAlias = "ray.ObjectRef[bytes]"

# Enough to outlast Ray's wait for a silent node, yet an end to a job that kills its shard each time.
RETRIES = 20

# Jobs that a shard takes at once, so that loading one vault does not hold up searches of the others.
JOBS = 16

# A claim on cores that leaves room for a lost node's shards, but keeps off a head node that offers none.
TOKEN_CPUS = 0.001


class Shard:
    """The actor."""

    def __init__(self, store: str, memory: int, number: int, shards: int, threads: int) -> None:
        os.environ["RAYON_NUM_THREADS"] = str(threads)
        self._shard = _native.Shard(store, memory, number, shards)

    def run(self, job: bytes, queries: list[Reference]) -> bytes:
        # In a list, Ray leaves a reference alone, so only the first job of a pass fetches the queries.
        return self._shard.run(job, lambda: ray.get(queries[0]))


class Actors:
    """The server's cluster. Its actors end with this process."""

    def __init__(self, store: str, memory: int, shards: int, cpus: int | None, timeout: int) -> None:
        actor: Any = ray.remote(Shard).options(
            num_cpus=cpus or TOKEN_CPUS,
            scheduling_strategy="SPREAD",
            max_restarts=-1,
            max_task_retries=RETRIES,
            max_concurrency=JOBS,
        )
        threads = cpus or _share_of_cores(shards)
        self._timeout = timeout
        self._actors = [actor.remote(store, memory, number, shards, threads) for number in range(shards)]
        try:
            ray.get([actor.__ray_ready__.remote() for actor in self._actors], timeout=timeout)
        except GetTimeoutError:
            raise ConnectionFailedError(f"Ray found no room for {shards} shards in {timeout} s") from None

    def put(self, data: bytes) -> Reference:
        with self._reporting():
            return ray.put(data)

    def submit(self, shard: int, job: bytes, queries: "Reference | None") -> Reference:
        with self._reporting():
            reply: Reference = self._actors[shard].run.remote(job, [queries])
            return reply

    def get(self, reply: Reference) -> bytes:
        with self._reporting():
            return ray.get(reply, timeout=self._timeout)

    @contextmanager
    def _reporting(self) -> Iterator[None]:
        """Ray's own words name nodes and paths, so they go to the log and not to the client."""
        try:
            yield
        except GetTimeoutError:
            raise ConnectionFailedError(f"no answer in {self._timeout} s") from None
        except RayError as error:
            logging.getLogger(__name__).error("%s", error)
            raise ConnectionFailedError(f"Ray reported {type(error).__name__}") from None


@contextmanager
def connected(address: str | None) -> Iterator[None]:
    """Joins the cluster at `address`, or starts one."""
    local: dict[str, Any] = {} if address else {"include_dashboard": False, "resources": NO_ACCELERATORS}
    with ray.init(address or "local", logging_level=logging.ERROR, log_to_driver=False, **local):
        yield


def _share_of_cores(shards: int) -> int:
    """The threads that each shard can have before those on one node outnumber its cores."""
    nodes: list[dict[str, Any]] = ray.nodes()  # type: ignore[no-untyped-call]
    cores = [count for node in nodes if node["Alive"] and (count := node["Resources"].get("CPU"))] or [1]
    return max(1, int(min(cores)) // math.ceil(shards / len(cores)))
