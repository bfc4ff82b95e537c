"""Python's side of the cross-language check.

`write KEY PLACE...` makes a key and vaults. `meet KEY SERVER` compares a set with another language's, and
prints what that language's peer must print.
"""

import sys

import hushmatch

ROWS = [[0.10, -0.05, 0.30, 0.04], [-0.40, 0.22, 0.01, 0.09], [0.13, -0.08, 0.35, 0.06]]
LABELS = ["a\0b", '"\\\n', "é🙂"]
NEAREST = [(LABELS[2], 7), (LABELS[0], 18), (LABELS[1], 4585)]

# The others give 1 and -2 as integers and "3" as text. Five of the seven elements are shared.
ELEMENTS: list[str | bytes | int] = ["1", b"-2", 3, "é\0🙂", b"\xff", "ours"]


def write(key_file: str, *places: str) -> None:
    """Save a new key, and write the worked example to each place."""
    key = hushmatch.Key.generate()
    key.save(key_file)
    for place in places:
        hushmatch.Vault(place, key).add(ROWS, labels=LABELS, scale=100)


def meet(key_file: str, server: str) -> None:
    """Print the nearest labels in hexadecimal, and how many slots the two sketches share."""
    sketch = hushmatch.Sketch(hushmatch.Key.load(key_file), room="interop")
    sketch.update(ELEMENTS)
    similarity = sketch.compare(server, me="python", peer="other", timeout=120)
    # Seven standard deviations. One element read differently would give 4/8.
    if abs(similarity.jaccard - 5 / 7) > 0.05:
        sys.exit(f"the languages disagree about an element: {similarity}")
    for label, squared in NEAREST:
        print(label.encode().hex(), squared)
    print(round(similarity.jaccard * similarity.slots))


if __name__ == "__main__":
    (write if sys.argv[1] == "write" else meet)(*sys.argv[2:])
