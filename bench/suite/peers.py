"""The peers, each on one thread and in its best layout. Their answers are checked too."""

import time
from collections.abc import Callable
from statistics import median
from typing import Any, TypeVar

import faiss
import numpy as np
import rensa
import tenseal.sealapi as seal
from lightphe import LightPHE

from .collection import require
from .data import Rows, quantise
from .sizes import K

T = TypeVar("T")

# Coarser than our own scale, which shortens the peers' exponents and comparisons.
_SCALE = 100
_DISTANCE_BITS = 16
_SEAL_DEGREE = 8192


def _timed(work: Callable[[], T]) -> tuple[T, float]:
    start = time.process_time()
    return work(), time.process_time() - start


def _typical(work: Callable[[], object], times: int) -> float:
    return median(_timed(work)[1] for _ in range(times))


def _integers(rows: Rows, count: int) -> tuple[Any, Any]:
    return quantise(rows.queries[:1], _SCALE)[0].astype(int), quantise(rows.values[:count], _SCALE).astype(int)


def faiss_query(rows: Rows) -> float:
    """F: seconds for one query."""
    faiss.omp_set_num_threads(1)
    index = faiss.IndexFlatL2(rows.values.shape[1])
    index.add(rows.values)
    return _typical(lambda: index.search(rows.queries[:1], K), 11)


def seal_row(rows: Rows, values: int) -> float:
    """The server's seconds a row with both sides encrypted, scaled from the first `values` dimensions.

    A CKKS ciphertext holds one dimension of 4,096 rows, under one prime, and is never relinearised or rescaled.
    """
    slots = _SEAL_DEGREE // 2
    query, block = _integers(rows, slots)
    query, block = query[:values], np.resize(block[:, :values], (slots, values))
    parameters = seal.EncryptionParameters(seal.SCHEME_TYPE.CKKS)
    parameters.set_poly_modulus_degree(_SEAL_DEGREE)
    parameters.set_coeff_modulus(seal.CoeffModulus.Create(_SEAL_DEGREE, [60]))
    context = seal.SEALContext(parameters, True, seal.SEC_LEVEL_TYPE.TC128)
    secret, encoder = seal.KeyGenerator(context).secret_key(), seal.CKKSEncoder(context)
    encryptor, evaluator = seal.Encryptor(context, secret), seal.Evaluator(context)
    plain, total, term = seal.Plaintext(), seal.Ciphertext(), seal.Ciphertext()

    def encrypt(column: Any) -> Any:
        sealed = seal.Ciphertext()
        encoder.encode(column.astype(float).tolist(), 2.0**22, plain)
        encryptor.encrypt_symmetric(plain, sealed)
        return sealed

    pairs = [(encrypt(np.full(slots, value)), encrypt(column)) for value, column in zip(query, block.T, strict=True)]

    def scan() -> None:
        evaluator.multiply(*pairs[0], total)
        for pair in pairs[1:]:
            evaluator.multiply(*pair, term)
            evaluator.add_inplace(total, term)

    seconds = _typical(scan, 5)
    seal.Decryptor(context, secret).decrypt(total, plain)
    require(np.rint(encoder.decode_double(plain)).tolist(), (block @ query).tolist(), "SEAL's inner products")
    return float(seconds / slots * rows.values.shape[1] / values)


def lightphe_gallery_row(rows: Rows, count: int, bits: int) -> float:
    """Both sides' seconds a row for the nearest of `count` plain rows on DGK, without keys or query encryption."""
    query, gallery = _integers(rows, count)
    client = LightPHE("Damgard-Geisler-Kroigaard", key_size=bits)
    server = LightPHE("Damgard-Geisler-Kroigaard", keys={"public_key": client.cs.keys["public_key"]})
    # The first decryption builds a table.
    client.decrypt(client.encrypt(1))
    sealed = [client.encrypt(value) for value in query.tolist()]

    def score(row: Any) -> Any:
        # LightPHE finds a maximum, so this is a constant less the squared distance.
        offset = server.encrypt(int(2**_DISTANCE_BITS - 1 - row @ row - query @ query))
        return sum((value * factor for value, factor in zip(sealed, (2 * row).tolist(), strict=True)), offset)

    scores, scoring = _timed(lambda: [score(row) for row in gallery])
    best, comparing = _timed(lambda: server.evaluate_argmax(scores, _DISTANCE_BITS, client.answer_argmax))
    require(client.decrypt(best), int(((gallery - query) ** 2).sum(1).argmin()), "LightPHE's nearest row")
    return scoring / count + comparing / (count - 1)


def lightphe_vault_row(rows: Rows, values: int, bits: int) -> tuple[float, float]:
    """Seconds to add and to search a row on Paillier with Catalano-Fiore, scaled from its first `values` dimensions."""
    query, block = _integers(rows, 1)
    query, row = query[:values], block[0, :values]
    scheme = LightPHE("Paillier", key_size=bits, boost="Catalano-Fiore")
    sealed_query = [scheme.encrypt(value) for value in query.tolist()]
    sealed_row, adding = _timed(lambda: [scheme.encrypt(value) for value in row.tolist()])

    def search() -> Any:
        differences = [left - right for left, right in zip(sealed_query, sealed_row, strict=True)]
        first, *others = [difference * difference for difference in differences]
        return scheme.decrypt(sum(others, first))

    squared, searching = _timed(search)
    require(squared, int(((query - row) ** 2).sum()), "LightPHE's squared distance")
    whole = rows.values.shape[1] / values
    return adding * whole, searching * whole


def rensa_update(elements: list[str], slots: int, times: int) -> float:
    """Seconds to sketch the list."""
    return _typical(lambda: rensa.RMinHash(slots, 42).update(elements), times)
