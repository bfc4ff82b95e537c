"""Photos that scikit-image ships. The examples' README credits them."""

from importlib.resources import files

from PIL import Image

PHOTOS = [
    "astronaut.png",
    "brick.png",
    "camera.png",
    "chelsea.png",
    "coffee.png",
    "grass.png",
    "hubble_deep_field.jpg",
    "rocket.jpg",
]


def photo(name: str) -> Image.Image:
    """One of `PHOTOS`."""
    with files("skimage").joinpath("data", name).open("rb") as file:
        return Image.open(file).convert("RGB")
