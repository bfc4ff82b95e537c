//! Natural numbers that may be secret.

use std::ops::{Add, Div, Mul, Rem, Sub};

use crypto_bigint::{BoxedUint, ConcatenatingMul, Limb, NonZero, Odd, Resize};
use dashu_int::UBig;
use hushmatch_base::Prg;
use zeroize::{Zeroize, Zeroizing};

/// A natural number, wiped on drop. Arithmetic takes a time that depends only on how many limbs its operands have,
/// and widens its result so that nothing overflows.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Nat(BoxedUint);

impl Nat {
    pub fn from_limbs(limbs: &[u64]) -> Self {
        Self(BoxedUint::from_words(limbs.iter().copied().chain(limbs.is_empty().then_some(0))))
    }

    pub fn limbs(&self) -> &[u64] {
        self.0.as_words()
    }

    /// Reads little-endian bytes.
    pub fn from_bytes(bytes: &[u8]) -> Self {
        Self(BoxedUint::from_le_slice_truncated(bytes, 8 * bytes.len().max(1) as u32))
    }

    /// The lowest `len` bytes, little-endian.
    pub fn to_bytes(&self, len: usize) -> Zeroizing<Vec<u8>> {
        let mut bytes = Zeroizing::new(vec![0; len]);
        let ours = self.limbs().iter().flat_map(|limb| limb.to_le_bytes());
        bytes.iter_mut().zip(ours).for_each(|(byte, ours)| *byte = ours);
        bytes
    }

    pub fn power_of_two(exponent: u32) -> Self {
        Self(BoxedUint::one_with_precision(exponent + 1).shl(exponent))
    }

    /// A uniform number below 2^`bits`.
    pub fn random(bits: u32, prg: &mut Prg) -> Self {
        let mut number = BoxedUint::zero_with_precision(bits);
        prg.fill(number.as_mut_words());
        number.wrapping_shr_assign_vartime(number.bits_precision() - bits);
        Self(number)
    }

    /// A number below `bound`, within 2^-128 of uniform.
    pub fn random_below(bound: &Self, prg: &mut Prg) -> Self {
        &Self::random(bound.bits() + 128, prg) % bound
    }

    /// The length in bits. Only for numbers whose length is public.
    pub fn bits(&self) -> u32 {
        self.0.bit_width_vartime()
    }

    /// The same number without leading zero limbs. Only for numbers whose length is public.
    pub fn trimmed(&self) -> Self {
        self.resized(self.bits().div_ceil(64).max(1) as usize)
    }

    /// This number modulo 2^(64·`limbs`), in exactly that many limbs.
    pub fn resized(&self, limbs: usize) -> Self {
        Self((&self.0).resize_unchecked(64 * limbs as u32))
    }

    pub fn is_zero(&self) -> bool {
        self.0.is_zero().into()
    }

    pub fn is_odd(&self) -> bool {
        self.limbs()[0] & 1 == 1
    }

    pub fn half(&self) -> Self {
        Self(self.0.wrapping_shr_vartime(1))
    }

    pub fn pow(&self, exponent: u32) -> Self {
        (0..exponent).fold(Self::from(1), |power, _| (&power * self).trimmed())
    }

    /// The quotient and the remainder. `divisor` is never zero.
    pub fn div_rem(&self, divisor: &Self) -> (Self, Self) {
        let divisor = Zeroizing::new(NonZero::new(divisor.0.clone()).expect("a divisor is not zero"));
        let (quotient, remainder) = self.0.div_rem(&divisor);
        (Self(quotient), Self(remainder))
    }

    /// The remainder by a `divisor` that is never zero.
    pub fn rem_small(&self, divisor: u64) -> u64 {
        self.0.rem_limb(NonZero::new(Limb(divisor)).expect("a divisor is not zero")).0
    }

    /// The inverse modulo an odd number, if there is one.
    pub fn invert(&self, modulus: &Self) -> Option<Self> {
        let odd = Zeroizing::new(Odd::new(modulus.0.clone()).into_option()?);
        (self % modulus).0.invert_odd_mod(&odd).into_option().map(Self)
    }

    /// The Baillie-PSW test, in variable time.
    pub fn is_prime_vartime(&self) -> bool {
        crypto_primes::is_prime(crypto_primes::Flavor::Any, &self.trimmed().0)
    }
}

impl Drop for Nat {
    fn drop(&mut self) {
        self.0.zeroize();
    }
}

impl From<u64> for Nat {
    fn from(value: u64) -> Self {
        Self::from_limbs(&[value])
    }
}

impl From<&UBig> for Nat {
    fn from(value: &UBig) -> Self {
        Self::from_limbs(value.as_words())
    }
}

impl From<&Nat> for UBig {
    fn from(value: &Nat) -> Self {
        Self::from_words(value.limbs())
    }
}

impl Add for &Nat {
    type Output = Nat;

    fn add(self, other: Self) -> Nat {
        Nat(self.0.concatenating_add(&other.0))
    }
}

/// Wraps around at the width of the wider operand.
impl Sub for &Nat {
    type Output = Nat;

    fn sub(self, other: Self) -> Nat {
        let mut difference = self.resized(self.limbs().len().max(other.limbs().len()));
        difference.0.wrapping_sub_assign(&other.0);
        difference
    }
}

impl Mul for &Nat {
    type Output = Nat;

    fn mul(self, other: Self) -> Nat {
        Nat(self.0.concatenating_mul(&other.0))
    }
}

impl Div for &Nat {
    type Output = Nat;

    fn div(self, divisor: Self) -> Nat {
        self.div_rem(divisor).0
    }
}

impl Rem for &Nat {
    type Output = Nat;

    fn rem(self, divisor: Self) -> Nat {
        self.div_rem(divisor).1
    }
}

impl Add<u64> for &Nat {
    type Output = Nat;

    fn add(self, other: u64) -> Nat {
        self + &Nat::from(other)
    }
}

impl Sub<u64> for &Nat {
    type Output = Nat;

    fn sub(self, other: u64) -> Nat {
        self - &Nat::from(other)
    }
}

/// The product of small factors.
pub fn product(factors: &[u64]) -> Nat {
    factors.iter().fold(Nat::from(1), |product, &factor| (&product * &Nat::from(factor)).trimmed())
}
