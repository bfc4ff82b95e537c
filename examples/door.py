"""A visitor's phone asks a building's server who its owner is, without showing the face.

The embeddings are made up, and short enough to check by eye.
"""

from tempfile import TemporaryDirectory

import hushmatch

STAFF = {
    101: [0.10, -0.05, 0.30, 0.04],
    102: [-0.40, 0.22, 0.01, 0.09],
    103: [0.13, -0.08, 0.35, 0.06],
}
VISITOR = [0.12, -0.07, 0.33, 0.05]

with TemporaryDirectory() as store, hushmatch.Server(store) as server:
    # The building enrols its staff, and gives the phone a token that can only search.
    hushmatch.Gallery(f"{store}/staff").add(list(STAFF.values()), labels=list(STAFF))
    token = server.tokens.add("phone", allow="search", only="staff")

    # The phone learns two labels and no distance. The server learns neither the face nor the answer, so a
    # phone's claim that it matched is no reason to unlock anything.
    staff = hushmatch.Gallery(f"{server.url}/staff", token=token)
    nearest = staff.search(VISITOR, k=2)

print(nearest)
assert nearest == [hushmatch.Match("103"), hushmatch.Match("101")]
