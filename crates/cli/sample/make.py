"""Make the demo's sample: WordNet's ailments and a few questions, embedded.

Needs numpy, onnxruntime, tokenizers 1.0 and huggingface_hub, and WordNet 3.0's
`data.noun` (Debian's wordnet-base has it in /usr/share/wordnet):

    python make.py /usr/share/wordnet/data.noun
"""

import sys
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import onnxruntime  # type: ignore[import-untyped]
from huggingface_hub import hf_hub_download
from numpy.typing import NDArray
from tokenizers import Tokenizer

MODEL = "Xenova/all-MiniLM-L6-v2"
HERE = Path(__file__).parent
ROOTS = {"ill health", "symptom", "disorder"}
STATES = 26  # WordNet's file noun.state
PASSAGES = 800
LONGEST = 96  # so that a passage fits a line of the demo


@dataclass
class Synset:
    """One meaning, and the offsets of its narrower meanings."""

    word: str
    gloss: str
    is_state: bool
    narrower: list[str]


def read_synsets(path: Path) -> dict[str, Synset]:
    """Parse a file in the format of wndb(5), by offset."""
    synsets = {}
    for line in path.read_text().splitlines():
        if line.startswith(" "):
            continue
        head, gloss = line.split(" | ", 1)
        fields = head.split()
        synsets[fields[0]] = Synset(
            word=fields[4].replace("_", " "),
            gloss=gloss.split(";")[0].strip(),
            is_state=int(fields[1]) == STATES,
            narrower=[fields[at + 1] for at, mark in enumerate(fields) if mark == "~"],
        )
    return synsets


def ailments(synsets: dict[str, Synset]) -> list[str]:
    """Return the most general ailments with short glosses, as `word: gloss`."""
    queue = [at for at, s in synsets.items() if s.is_state and s.word in ROOTS]
    for at in queue:
        queue += [below for below in synsets[at].narrower if below not in queue]
    passages = (f"{synsets[at].word}: {synsets[at].gloss}" for at in queue)
    short = [passage for passage in passages if len(passage) <= LONGEST]
    return sorted(short[:PASSAGES], key=str.lower)


def embed(texts: list[str]) -> NDArray[np.float16]:
    """Return each text's mean token embedding, with unit norm."""
    tokenizer = Tokenizer.from_file(hf_hub_download(MODEL, "tokenizer.json")).compile()
    model = onnxruntime.InferenceSession(hf_hub_download(MODEL, "onnx/model.onnx"))
    rows = []
    for text in texts:
        ids = np.array([tokenizer.encode(text, padding=None).ids], dtype=np.int64)
        inputs = {
            "input_ids": ids,
            "attention_mask": np.ones_like(ids),
            "token_type_ids": np.zeros_like(ids),
        }
        mean = model.run(None, inputs)[0][0].mean(axis=0)
        rows.append(mean / np.linalg.norm(mean))
    return np.array(rows, dtype=np.float16)


def main() -> None:
    """Write passages.txt, passages.npy and questions.npy."""
    passages = ailments(read_synsets(Path(sys.argv[1])))
    (HERE / "passages.txt").write_text("\n".join(passages) + "\n")
    np.save(HERE / "passages.npy", embed(passages))
    questions = (HERE / "questions.txt").read_text().splitlines()
    np.save(HERE / "questions.npy", embed(questions))


if __name__ == "__main__":
    main()
