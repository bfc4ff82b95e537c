"""A photo app keeps its search index in a cloud that can read neither the index nor a search.

The embeddings are real ones, from ResNet-18, of real photos.
"""

from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import ImageOps

import hushmatch
from models.photos import PHOTOS, photo
from models.resnet import embed

key = hushmatch.Key.generate()  # A real app calls key.save(path): without the key, the index is lost.
wanted = embed([ImageOps.mirror(photo("chelsea.png")).rotate(10)])[0]

with TemporaryDirectory() as store, hushmatch.Server(store) as cloud:
    token = cloud.tokens.add("app", allow="vault", only="photos")
    library = hushmatch.Vault(f"{cloud.url}/photos", key, token=token)
    library.add(embed(map(photo, PHOTOS)), labels=PHOTOS, metric="cosine")

    # The owner gets distances too, and every answer is verified.
    found = library.search(wanted, k=3)
    print(*found, sep="\n")
    assert found[0].label == "chelsea.png"

    library.remove(["chelsea.png"])
    assert library.search(wanted, k=2) == found[1:]

    stored = b"".join(path.read_bytes() for path in Path(store).rglob("*") if path.is_file())
    assert not any(name.encode() in stored for name in PHOTOS)
