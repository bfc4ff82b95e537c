"""One insurer asks another whether a claim's photo was used before, and neither shows its claims.

The embeddings are real ones, from ResNet-18, of real photos that stand in for pictures of damage.
"""

from io import BytesIO
from tempfile import TemporaryDirectory

from PIL import Image, ImageEnhance, ImageOps

import hushmatch
from models.photos import PHOTOS, photo
from models.resnet import embed


def disguise(image: Image.Image) -> Image.Image:
    """Crops, brightens and recompresses a photo, so that no hash of the file would match."""
    file = BytesIO()
    ImageEnhance.Brightness(ImageOps.crop(image, 15)).enhance(1.1).save(file, "JPEG", quality=70)
    return Image.open(file)


settled = {f"claim {number}": name for number, name in enumerate(PHOTOS[1:], 7001)}
new_claims = [disguise(photo(settled["claim 7004"])), photo(PHOTOS[0])]

with TemporaryDirectory() as store, hushmatch.Server(store) as server:
    # The first insurer. A threshold depends on the model: choose it on pairs whose answer you know.
    embeddings = embed(map(photo, settled.values()))
    hushmatch.Gallery(f"{store}/claims").add(embeddings, labels=list(settled), metric="cosine", threshold=0.2)
    token = server.tokens.add("second-insurer", allow="search", only="claims", rate=60)

    # The second insurer.
    reused, honest = hushmatch.Gallery(f"{server.url}/claims", token=token).search(embed(new_claims))

print(f"a reused photo: {reused}\na new photo: {honest}")
assert reused == [hushmatch.Match("claim 7004")]
assert honest == []
