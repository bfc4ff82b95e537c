"""The ten schemes, with Python's operators."""

import pickle
from operator import add, mul
from pathlib import Path

import numpy as np
import pytest

import hushmatch
from hushmatch.additive import SCHEMES, Ciphertext, PublicKey, Quadratic, SecretKey, squared_distance

# Safe primes take minutes to find.
SAVED_KEYS = Path(__file__).parents[3] / "crates/additive/tests/keys"


def saved_key(scheme: str) -> SecretKey:
    return SecretKey.from_bytes((SAVED_KEYS / f"{scheme}.key").read_bytes())


@pytest.mark.parametrize("scheme", SCHEMES)
def test_arithmetic_matches_that_on_integers(scheme: str) -> None:
    secret = saved_key(scheme)
    public = PublicKey.from_bytes(secret.public_key.to_bytes())
    a, b = public.encrypt(20), secret.encrypt(-7)
    assert secret.decrypt(1 + 3 * a - b * 2 - 5) == 70
    x, y = public.encrypt_linear(6), public.encrypt_linear(-7)
    assert secret.decrypt(100 - (x * y + x) * 2) == 172


def test_a_fresh_key_wide_values_and_distances() -> None:
    secret = SecretKey.generate("paillier", bits=2048)
    public = secret.public_key
    assert secret.decrypt(np.int64(2) * public.encrypt(-(2**2000))) == -(2**2001)
    a, b = ([public.encrypt_linear(value) for value in row] for row in np.array([[13, -8], [12, -5]]))
    sent = squared_distance(a, b).to_bytes()
    assert secret.decrypt(Quadratic.from_bytes(sent, public)) == 10
    with pytest.raises(hushmatch.InputError, match="does not fit"):
        public.encrypt(public.plaintext_modulus)
    with pytest.raises(hushmatch.WrongKeyError):
        saved_key("paillier").decrypt(public.encrypt(1))


def test_what_leaves_the_process_holds_no_secret_and_never_repeats() -> None:
    secret = saved_key("paillier")
    public = pickle.loads(pickle.dumps(secret.public_key))
    with pytest.raises(hushmatch.InputError):
        SecretKey.from_bytes(public.to_bytes())
    value = public.encrypt(5)
    encodings = [each.to_bytes() for each in (value, public.encrypt(5), value + 0, value + 0)]
    assert len(set(encodings)) == 4
    assert {secret.decrypt(Ciphertext.from_bytes(data, public)) for data in encodings} == {5}
    assert repr(secret) == "SecretKey('paillier', bits=2048)"


def test_what_the_schemes_cannot_do_is_refused() -> None:
    public = saved_key("paillier").public_key
    plain, linear = public.encrypt(1), public.encrypt_linear(1)
    for operation, a, b in [(mul, plain, plain), (add, plain, linear), (mul, linear * linear, linear)]:
        with pytest.raises(TypeError, match="encrypt_linear"):
            operation(a, b)
    with pytest.raises(TypeError):
        public.encrypt(0.5)  # type: ignore[arg-type]
    for scheme, bits in [("rsa", 2048), ("paillier", 1024)]:
        with pytest.raises(hushmatch.UsageError):
            SecretKey.generate(scheme, bits)
