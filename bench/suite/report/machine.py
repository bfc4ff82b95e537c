"""What a section was measured on."""

import os
import platform
import subprocess
from importlib.metadata import version

from ..build import ROOT

_PEERS = {"FAISS": "faiss-cpu", "TenSEAL": "tenseal", "LightPHE": "lightphe", "rensa": "rensa"}


def _output(*command: str) -> str:
    return subprocess.check_output(command, cwd=ROOT, text=True, env={**os.environ, "LC_ALL": "C"})


def describe() -> dict[str, str]:
    cpu = {name.strip(): value.strip() for name, _, value in (x.partition(":") for x in _output("lscpu").splitlines())}
    features = [flag for flag in ("avx2", "avx512f", "asimd", "aes", "vaes") if flag in cpu["Flags"].split()]
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    return {
        "Processor": f"{len(os.sched_getaffinity(0))} cores of {cpu['Model name']} ({', '.join(features)})",
        "Memory": f"{memory / 2**30:.0f} GiB",
        "System": f"{platform.system()} on {platform.machine()}" + (", virtual" if "Hypervisor vendor" in cpu else ""),
        "Compilers": f"Rust {_output('rustc', '--version').split()[1]}, Python {platform.python_version()}",
        "Peers": ", ".join(f"{name} {version(package)}" for name, package in _PEERS.items()),
    }
