"""Two shops learn how much their mailing lists overlap, and not who is on them.

The addresses are synthetic. In real use a third party runs the server, and each shop its own process.
"""

from concurrent.futures import ThreadPoolExecutor
from tempfile import TemporaryDirectory

import hushmatch

BOOKS = [f"customer{number}@example.org" for number in range(300_000)]
MUSIC = [f"Customer{number}@Example.org" for number in range(200_000, 400_000)]
TRUTH = 100_000 / 400_000

key = hushmatch.Key.generate()  # The shops share it, and keep it from the server.


def compare(addresses: list[str], me: str, peer: str, url: str, token: str) -> hushmatch.Similarity:
    """One shop's part. It waits at the server for the other."""
    sketch = hushmatch.Sketch(key, room="newsletters", slots=16_384, fold=True)
    sketch.update(addresses)
    return sketch.compare(url, me=me, peer=peer, token=token)


with TemporaryDirectory() as store, hushmatch.Server(store) as server, ThreadPoolExecutor() as shops:
    books = shops.submit(compare, BOOKS, "books", "music", server.url, server.tokens.add("books", "sets"))
    music = shops.submit(compare, MUSIC, "music", "books", server.url, server.tokens.add("music", "sets"))
    overlap = books.result()
    assert music.result() == overlap

print(f"Jaccard similarity {overlap.jaccard:.3f}, 95% within {overlap.low:.3f} to {overlap.high:.3f}")
# One key in twenty misses the interval itself, so allow three times its reach.
assert abs(overlap.jaccard - TRUTH) < 1.5 * (overlap.high - overlap.low)
