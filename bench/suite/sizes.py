"""How much work each section does."""

from dataclasses import dataclass

Shape = tuple[int, int]

K = 10
KEY_BITS = 2048
GALLERY_DIMENSIONS = 128
VAULT_DIMENSIONS = 512
SLOTS = (128, 1024, 4096)
FORMATS = ("npy", "csv", "tsv", "json", "jsonl", "fvecs", "bvecs", "parquet")
SCHEMES = (
    "paillier",
    "damgard-jurik",
    "dgk",
    "benaloh",
    "naccache-stern",
    "joye-libert",
    "bresson-catalano-pointcheval",
    "camenisch-shoup",
    "castagnos-laguillaumie",
    "elliptic-curve-paillier",
)


@dataclass(frozen=True)
class Sizes:
    """The sizes of one form of the benchmark."""

    ladder: tuple[int, ...]
    repeats: int
    batch: int
    dgk_ladder: tuple[int, ...]
    classic: Shape
    schemes: tuple[str, ...]
    lightphe_bits: int
    lightphe_rows: int
    lightphe_values: int
    seal_values: int
    listed: int
    streamed: int
    calls: Shape
    wide: tuple[Shape, ...]
    wide_batch: int
    format_values: int


FULL = Sizes(
    ladder=(1_000, 10_000, 100_000, 1_000_000),
    repeats=5,
    batch=32,
    dgk_ladder=(10, 100, 1_000),
    classic=(100, 128),
    schemes=SCHEMES,
    lightphe_bits=KEY_BITS,
    lightphe_rows=4,
    lightphe_values=8,
    seal_values=VAULT_DIMENSIONS,
    listed=1_000_000,
    streamed=100_000_000,
    calls=(5_000, 128),
    wide=((37, 3), (5_000, 384), (250_000, 768), (20_000, 4_096)),
    wide_batch=4,
    format_values=1_000_000,
)

SMALL = Sizes(
    ladder=(30, 300),
    repeats=1,
    batch=2,
    dgk_ladder=(2, 5),
    classic=(5, 8),
    schemes=("paillier", "joye-libert"),
    lightphe_bits=1024,
    lightphe_rows=2,
    lightphe_values=2,
    seal_values=16,
    listed=10_000,
    streamed=100_000,
    calls=(50, 16),
    wide=((37, 3),),
    wide_batch=2,
    format_values=1_000,
)
