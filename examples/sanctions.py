"""A bank screens its customers against a provider's list, and learns a name only for a close match.

The embeddings are synthetic: a face is a random vector, and a new photo of it is that vector with noise.
"""

from tempfile import TemporaryDirectory

import numpy as np

import hushmatch

random = np.random.default_rng(0)
listed = random.normal(size=(10_000, 512))
entries = [f"entry {row}" for row in range(len(listed))]
customers = {
    "a listed person": listed[4321] + random.normal(scale=0.5, size=512),
    "a stranger": random.normal(size=512),
}

with TemporaryDirectory() as store, hushmatch.Server(store) as server:
    # The provider owns the threshold. It is applied under encryption, so a near miss shows nothing.
    hushmatch.Gallery(f"{store}/list").add(listed, labels=entries, metric="cosine", threshold=0.3, max_k=3)
    token = server.tokens.add("bank", allow="search", only="list", rate=60)

    screening = hushmatch.Gallery(f"{server.url}/list", token=token)
    hits = {customer: screening.search(face, k=3) for customer, face in customers.items()}

print(hits)
assert hits == {"a listed person": [hushmatch.Match("entry 4321")], "a stranger": []}
