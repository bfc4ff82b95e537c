"""Sentence embeddings from all-MiniLM-L6-v2 (sentence-transformers, Apache-2.0), in Xenova's ONNX export."""

from collections.abc import Iterable

import numpy as np
import onnxruntime  # type: ignore[import-untyped]
from huggingface_hub import hf_hub_download
from numpy.typing import NDArray
from tokenizers import Tokenizer

MODEL = "Xenova/all-MiniLM-L6-v2"
TOKENIZER = Tokenizer.from_file(hf_hub_download(MODEL, "tokenizer.json")).compile()
NETWORK = onnxruntime.InferenceSession(hf_hub_download(MODEL, "onnx/model.onnx"))


def embed(texts: Iterable[str]) -> NDArray[np.float32]:
    """384 values for each text: the mean of its tokens' embeddings."""
    rows = []
    for text in texts:
        ids = np.array([TOKENIZER.encode(text, padding=None).ids], dtype=np.int64)
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        rows.append(NETWORK.run(None, inputs)[0][0].mean(axis=0))
    return np.array(rows)
