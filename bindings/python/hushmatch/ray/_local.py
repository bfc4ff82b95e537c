"""What keeps a Ray that starts on this machine to itself."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from unittest.mock import patch

# On a TPU host, Ray would ask the cloud's metadata service which kind it has.
NO_ACCELERATORS = {"TPU": 0}


@contextmanager
def confined() -> Iterator[None]:
    """Ray nodes that start in here listen on loopback, admit no other user, and call no other host.

    Ray reads its variables when it is imported, so this comes first.
    """
    variables = {
        # Despite its name, this works everywhere. Without it Ray swaps 127.0.0.1 for the public address.
        "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
        "RAY_USAGE_STATS_ENABLED": "0",
        "RAY_AUTH_MODE": "token",
        "RAY_AUTH_TOKEN": secrets.token_hex(32),
    }
    # Even with the dashboard and usage statistics off, the API server asks three clouds' metadata services
    # where it is running. Actors do not need it, and no setting leaves it out.
    with (
        patch.dict(os.environ, variables),
        patch("ray._private.services.start_api_server", return_value=("", None)),
    ):
        yield
