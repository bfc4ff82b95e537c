from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import pytest

from hushmatch import Gallery, Key, Server, Similarity, Sketch, Vault


@pytest.fixture(autouse=True)
def _own_home(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setenv("HUSHMATCH_HOME", str(tmp_path / "home"))
    monkeypatch.delenv("HUSHMATCH_TOKEN", raising=False)


@pytest.fixture
def key() -> Key:
    return Key.generate()


@pytest.fixture
def server(tmp_path: Path) -> Iterator[Server]:
    with Server(tmp_path / "served", room_timeout=60) as server:
        yield server


@pytest.fixture(params=["gallery", "vault"])
def collection(request: pytest.FixtureRequest, tmp_path: Path, key: Key) -> Gallery | Vault:
    return Gallery(tmp_path / "rows") if request.param == "gallery" else Vault(tmp_path / "rows", key)


@pytest.fixture
def compare(server: Server) -> Callable[..., Similarity]:
    """Runs both parties on threads, which can only meet if waiting releases the GIL."""
    token = server.tokens.add("parties", "sets", rate=1000)

    def run(alice: Sketch, bob: Sketch, **options: Any) -> Similarity:
        with ThreadPoolExecutor() as pool:
            theirs = pool.submit(bob.compare, server.url, me="bob", peer="alice", token=token, **options)
            ours = alice.compare(server.url, me="alice", peer="bob", token=token, **options)
        assert ours == theirs.result()
        return ours

    return run
