"""The default engine, from the fewest rows to the most."""

from statistics import median

from .. import peers, proxy
from ..collection import Collection, Figures, repeat, typical
from ..processes import cpu_seconds, peak_memory, reset_peak_memory
from ..product import Lab
from ..sizes import GALLERY_DIMENSIONS, VAULT_DIMENSIONS, K


def vault(lab: Lab) -> Figures:
    figures: Figures = {}
    for count in lab.sizes.ladder:
        collection, rung = _rung(lab, "vault", count, VAULT_DIMENSIONS)
        if count == lab.sizes.ladder[-1]:
            rung |= _batch(collection) | _changes(collection)
            figures["SEAL"] = peers.seal_row(collection.rows, lab.sizes.seal_values)
        figures |= _finish(collection, rung)
    return figures


def gallery(lab: Lab) -> Figures:
    figures: Figures = {}
    for count in lab.sizes.ladder:
        collection, rung = _rung(lab, "gallery", count, GALLERY_DIMENSIONS)
        if count == lab.sizes.ladder[0]:
            figures |= _nearest_only(collection)
        figures |= _finish(collection, rung)
    return figures


def _rung(lab: Lab, kind: str, count: int, dimensions: int) -> tuple[Collection, Figures]:
    rows = lab.data.rows(count, dimensions)
    figures = {"F": peers.faiss_query(rows), "float32": rows.values.nbytes}
    builder = lab.server()
    collection = Collection(lab, kind, f"{kind}-{count}", rows, lab.command, builder)
    built = collection.create()
    builder.close()
    figures |= {"build": built.seconds, "build memory": built.memory, "stored": collection.stored_bytes()}

    server = collection.server = lab.server()
    figures["cold"] = collection.search().seconds
    reset_peak_memory(server.pid)
    cpu = cpu_seconds(server.pid)
    searches = repeat(2 * lab.sizes.repeats - 1, collection.search)
    figures |= {
        "seconds": typical(searches),
        "server cpu": (cpu_seconds(server.pid) - cpu) / len(searches),
        "client cpu": median(search.cpu for search in searches),
        "client memory": max(search.memory for search in searches),
        "server memory": peak_memory(server.pid),
        "server working memory": peak_memory(server.pid) - server.warm_bytes(),
    }
    return collection, figures | _on_the_wire(collection, K)


def _on_the_wire(collection: Collection, k: int) -> Figures:
    return collection.traffic(k) | {"network": collection.relay(proxy.Network(), k).seconds}


def _batch(collection: Collection) -> Figures:
    batch = collection.lab.sizes.batch
    return {"batched": typical(repeat(3, lambda _: collection.search(0, batch))) / batch}


def _changes(collection: Collection) -> Figures:
    changes = [collection.add_and_remove(at, look=at == 0) for at in range(collection.lab.sizes.repeats)]
    collection.search()
    return {"add": typical([added for added, _ in changes]), "remove": typical([removed for _, removed in changes])}


def _nearest_only(collection: Collection) -> Figures:
    sizes = collection.lab.sizes
    seconds = typical(repeat(4 * sizes.repeats - 1, lambda at: collection.search(at, k=1)))
    figures = {f"k=1 {name}": value for name, value in ({"seconds": seconds} | _on_the_wire(collection, 1)).items()}
    return figures | {"LightPHE": peers.lightphe_gallery_row(collection.rows, sizes.lightphe_rows, sizes.lightphe_bits)}


def _finish(collection: Collection, rung: Figures) -> Figures:
    assert collection.server
    collection.server.close()
    collection.delete()
    return {f"{len(collection.rows.values)} {name}": value for name, value in rung.items()}
