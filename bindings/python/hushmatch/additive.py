"""Ten additively homomorphic schemes, and one multiplication by Catalano-Fiore on any of them.

    secret = SecretKey.generate("paillier")
    public = secret.public_key
    secret.decrypt(public.encrypt(20) * 2 + public.encrypt(2))              # 42
    secret.decrypt(public.encrypt_linear(6) * public.encrypt_linear(-7))    # -42

Values are signed integers, and results wrap around at the key's `plaintext_modulus`. Every scheme resists chosen
plaintexts only: whoever can have ciphertexts of their own decrypted may learn other plaintexts or the key.
"""

from __future__ import annotations

import operator
from collections.abc import Iterable
from typing import ClassVar, Self, SupportsIndex

from . import _native

__all__ = ["SCHEMES", "Ciphertext", "Linear", "PublicKey", "Quadratic", "SecretKey", "squared_distance"]

SCHEMES = tuple(_native.schemes())
"""The names of the schemes."""


class PublicKey:
    """What encrypts, and what ciphertexts are computed under."""

    def __init__(self, native: _native.PublicKey) -> None:
        self._native = native

    @property
    def scheme(self) -> str:
        """The scheme that it belongs to."""
        return self._native.scheme()

    @property
    def bits(self) -> int:
        """The size that it was made with."""
        return self._native.bits()

    @property
    def plaintext_modulus(self) -> int:
        """The modulus M of all arithmetic. Values run from -(M // 2) to (M - 1) // 2."""
        return self._native.plaintext_modulus()

    def encrypt(self, value: SupportsIndex) -> Ciphertext:
        """Encrypts an integer with fresh randomness."""
        return Ciphertext(self._native.encrypt(operator.index(value)), fresh=True)

    def encrypt_linear(self, value: SupportsIndex) -> Linear:
        """Encrypts an integer so that it can be multiplied by another, once."""
        return Linear(self._native.encrypt_linear(operator.index(value)), fresh=True)

    def to_bytes(self) -> bytes:
        """Its one encoding, which holds no secret."""
        return self._native.to_bytes()

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        """Reads what `to_bytes` returned."""
        return cls(_native.PublicKey.from_bytes(data))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, PublicKey) and self._native == other._native

    def __hash__(self) -> int:
        return hash(self.to_bytes())

    def __reduce__(self) -> tuple[object, ...]:
        return self.from_bytes, (self.to_bytes(),)

    def __repr__(self) -> str:
        return f"PublicKey({self.scheme!r}, bits={self.bits})"


class SecretKey:
    """What decrypts. A pickle of it holds the secret."""

    public_key: PublicKey
    """The part that may be shared."""

    def __init__(self, native: _native.SecretKey) -> None:
        self._native = native
        self.public_key = PublicKey(native.public_key())

    @classmethod
    def generate(cls, scheme: str = "paillier", bits: int = 3072) -> Self:
        """Makes a key for one of `SCHEMES`, as strong as an RSA modulus of 2,048 to 4,096 `bits`."""
        return cls(_native.SecretKey.generate({"scheme": scheme, "bits": bits}))

    def encrypt(self, value: SupportsIndex) -> Ciphertext:
        """As `PublicKey.encrypt`, but several times faster where the secret helps."""
        return Ciphertext(self._native.encrypt(operator.index(value)), fresh=True)

    def decrypt(self, ciphertext: Ciphertext) -> int:
        """The value inside any kind of ciphertext."""
        return self._native.decrypt(ciphertext._native)

    def expose_bytes(self) -> bytes:
        """The whole key, secret and all."""
        return self._native.expose_bytes()

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        """Reads what `expose_bytes` returned."""
        return cls(_native.SecretKey.from_bytes(data))

    def __reduce__(self) -> tuple[object, ...]:
        return self.from_bytes, (self.expose_bytes(),)

    def __repr__(self) -> str:
        return f"SecretKey({self.public_key.scheme!r}, bits={self.public_key.bits})"


class Ciphertext:
    """An encrypted integer. It takes `+` and `-` with another or with an integer, and `*` with an integer."""

    _DEGREE: ClassVar[int] = 0
    __array_priority__ = 1  # So that a NumPy integer on the left leaves the operation to this class.

    def __init__(self, native: _native.Encrypted, *, fresh: bool = False) -> None:
        self._native = native
        self._fresh = fresh

    @property
    def public_key(self) -> PublicKey:
        """The key that it is under."""
        return PublicKey(self._native.public_key())

    def rerandomise(self) -> Self:
        """A fresh encryption of the same value."""
        return type(self)(self._native.rerandomise(), fresh=True)

    def to_bytes(self) -> bytes:
        """Its encoding. A result of arithmetic is re-randomised first, or it could betray its operands."""
        if not self._fresh:
            self._native, self._fresh = self._native.rerandomise(), True
        return self._native.to_bytes()

    @classmethod
    def from_bytes(cls, data: bytes, key: PublicKey) -> Self:
        """Reads what `to_bytes` of the same class returned, refusing a ciphertext under another key."""
        return cls(key._native.decode(cls._DEGREE, data), fresh=True)

    def __add__(self, other: Ciphertext | SupportsIndex) -> Ciphertext:
        if isinstance(other, Ciphertext):
            return _wrap(self._native.add(other._native))
        return _wrap(self._native.add_constant(operator.index(other)))

    def __mul__(self, other: Ciphertext | SupportsIndex) -> Ciphertext:
        if isinstance(other, Ciphertext):
            return _wrap(self._native.mul(other._native))
        return _wrap(self._native.mul_constant(operator.index(other)))

    __radd__ = __add__
    __rmul__ = __mul__

    def __neg__(self) -> Ciphertext:
        return _wrap(self._native.neg())

    def __sub__(self, other: Ciphertext | SupportsIndex) -> Ciphertext:
        return self + -(other if isinstance(other, Ciphertext) else operator.index(other))

    def __rsub__(self, other: SupportsIndex) -> Ciphertext:
        return -self + other

    def __reduce__(self) -> tuple[object, ...]:
        return self.from_bytes, (self.to_bytes(), self.public_key)

    def __repr__(self) -> str:
        return f"<{type(self).__name__} under {self.public_key!r}>"


class Linear(Ciphertext):
    """A Catalano-Fiore ciphertext. `*` with another gives a `Quadratic`."""

    _DEGREE = 1


class Quadratic(Ciphertext):
    """An encrypted sum of products. It grows with each, and cannot be multiplied by a ciphertext again."""

    _DEGREE = 2


def _wrap(native: _native.Encrypted) -> Ciphertext:
    return (Ciphertext, Linear, Quadratic)[native.degree()](native)


def squared_distance(a: Iterable[Ciphertext], b: Iterable[Ciphertext]) -> Quadratic:
    """The squared Euclidean distance between two vectors of `Linear` values, on all cores."""
    return Quadratic(_native.Encrypted.squared_distance([x._native for x in a], [x._native for x in b]))
