"""Image embeddings from timm's resnet18.a1_in1k (Apache-2.0), run in NumPy to spare installing PyTorch."""

from collections.abc import Iterable

import numpy as np
from huggingface_hub import hf_hub_download
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from PIL import Image, ImageOps
from safetensors.numpy import load_file

Array = NDArray[np.floating]

WEIGHTS: dict[str, Array] = load_file(hf_hub_download("timm/resnet18.a1_in1k", "model.safetensors"))
MEAN = np.array([0.485, 0.456, 0.406], dtype=np.float32)
DEVIATION = np.array([0.229, 0.224, 0.225], dtype=np.float32)


def windows(x: Array, size: int, stride: int) -> Array:
    """The zero-padded patches of a height x width x channel array."""
    edge = (size // 2, size // 2)
    return sliding_window_view(np.pad(x, (edge, edge, (0, 0))), (size, size), axis=(0, 1))[::stride, ::stride]


def layer(x: Array, convolution: str, norm: str, stride: int = 1) -> Array:
    """A convolution and its batch normalisation."""
    kernel = WEIGHTS[f"{convolution}.weight"]
    x = np.tensordot(windows(x, kernel.shape[-1], stride), kernel, axes=([2, 3, 4], [1, 2, 3]))
    x = (x - WEIGHTS[f"{norm}.running_mean"]) / np.sqrt(WEIGHTS[f"{norm}.running_var"] + 1e-5)
    return np.asarray(x * WEIGHTS[f"{norm}.weight"] + WEIGHTS[f"{norm}.bias"])


def block(x: Array, name: str) -> Array:
    """A residual block."""
    halves = f"{name}.downsample.0.weight" in WEIGHTS
    shortcut = layer(x, f"{name}.downsample.0", f"{name}.downsample.1", stride=2) if halves else x
    x = layer(x, f"{name}.conv1", f"{name}.bn1", stride=2 if halves else 1).clip(min=0)
    return (layer(x, f"{name}.conv2", f"{name}.bn2") + shortcut).clip(min=0)


def embed(images: Iterable[Image.Image]) -> Array:
    """512 values for each RGB image: the pooled features that the classifier would see."""
    rows = []
    for image in images:
        pixels = np.asarray(ImageOps.fit(image, (224, 224)), dtype=np.float32) / 255
        x = layer((pixels - MEAN) / DEVIATION, "conv1", "bn1", stride=2).clip(min=0)
        x = windows(x, 3, stride=2).max(axis=(3, 4))
        for stage in range(1, 5):
            x = block(block(x, f"layer{stage}.0"), f"layer{stage}.1")
        rows.append(x.mean(axis=(0, 1)))
    return np.array(rows)
