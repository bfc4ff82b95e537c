"""A shop ranks its catalogue by the dot product with a customer's taste, without learning the taste.

The embeddings are synthetic: random 8-bit factors, like those of a quantised recommender.
"""

from tempfile import TemporaryDirectory

import numpy as np

import hushmatch

random = np.random.default_rng(0)
items = random.integers(-128, 128, size=(20_000, 64))
taste = random.integers(-128, 128, size=64)

with TemporaryDirectory() as store, hushmatch.Server(store) as server:
    # Without labels, rows are numbered from 0.
    hushmatch.Gallery(f"{store}/catalogue").add(items, metric="dot")
    token = server.tokens.add("customer", allow="search", only="catalogue")

    catalogue = hushmatch.Gallery(f"{server.url}/catalogue", token=token)
    recommended = [int(match.label) for match in catalogue.search(taste, k=5)]

print("recommended items:", recommended)
assert recommended == np.argsort(-(items @ taste), kind="stable")[:5].tolist()
