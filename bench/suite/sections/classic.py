"""The classic engines: two beside LightPHE, and all of them beside each other."""

from .. import peers, proxy
from ..collection import Collection, Figures, repeat, typical
from ..product import Lab
from ..sizes import GALLERY_DIMENSIONS, KEY_BITS


def dgk(lab: Lab) -> Figures:
    figures: Figures = {}
    server, sizes = lab.server(), lab.sizes
    for count in sizes.dgk_ladder:
        rows = lab.data.rows(count, GALLERY_DIMENSIONS)
        gallery = Collection(lab, "gallery", f"dgk-{count}", rows, lab.command, server)
        gallery.create()
        gallery.call("set", serve_dgk="true")
        figures[f"{count} seconds"] = gallery.search(0, 1, 1, engine="dgk", key_bits=KEY_BITS).seconds
        traffic = gallery.traffic(1, engine="dgk", key_bits=KEY_BITS)
        figures |= {f"{count} {name}": value for name, value in traffic.items()}
    return figures | {"LightPHE": peers.lightphe_gallery_row(rows, sizes.lightphe_rows, sizes.lightphe_bits)}


def paillier(lab: Lab) -> Figures:
    sizes = lab.sizes
    vault = Collection(lab, "vault", "paillier", lab.data.rows(*sizes.classic), lab.command, lab.server())
    adding, searching = peers.lightphe_vault_row(vault.rows, sizes.lightphe_values, sizes.lightphe_bits)
    return {
        "add": vault.create(engine="paillier", key_bits=KEY_BITS).seconds,
        "search": typical(repeat(min(3, sizes.repeats), vault.search)),
        "LightPHE add": adding,
        "LightPHE search": searching,
    }


def engines(lab: Lab) -> Figures:
    figures: Figures = {}
    server, python = lab.server(), lab.python()
    for engine in ("lattice", *lab.sizes.schemes):
        options = {"engine": engine, "key_bits": None if engine == "lattice" else KEY_BITS}
        tiny = Collection(lab, "vault", f"{engine}-tiny", lab.data.rows(*lab.sizes.wide[0]), lab.command)
        larger = Collection(lab, "vault", engine, lab.data.rows(*lab.sizes.classic), lab.command, server)
        measured = {
            "tiny add": tiny.create(**options).seconds,
            "folder": tiny.search().seconds,
            "server": tiny.through(lab.command, server).search().seconds,
            "Python": tiny.through(python).search().seconds,
            "add": larger.create(**options).seconds,
            "stored": larger.stored_bytes(),
        }
        relayed = larger.relay(proxy.Direct())
        measured |= {"search": relayed.seconds, "bytes": relayed.bytes}
        figures |= {f"{engine} {name}": value for name, value in measured.items()}
    return figures
