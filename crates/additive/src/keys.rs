//! Keys of any scheme, chosen at run time.

use std::fmt;
use std::sync::Arc;

use borsh::{BorshDeserialize, BorshSerialize};
use dashu_int::ops::RemEuclid;
use dashu_int::{IBig, UBig};
use hushmatch_base::Prg;
use zeroize::{Zeroize, Zeroizing};

use crate::arithmetic::group::{Element, Group};
use crate::arithmetic::nat::Nat;
use crate::arithmetic::primes::Search;
use crate::schemes::{Encryption, Numbers, Trapdoor};
use crate::{Ciphertext, Error, Result, Scheme};

/// The smallest key, in bits of an RSA modulus of the same strength: 112-bit security.
pub const MIN_BITS: u32 = 2048;
/// The key size to use without a reason for another: 128-bit security.
pub const DEFAULT_BITS: u32 = 3072;
/// The largest key.
pub const MAX_BITS: u32 = 4096;
/// More than any encoded key takes.
pub const MAX_KEY_BYTES: usize = 8192;

/// Refuses a key size outside [`MIN_BITS`] to [`MAX_BITS`].
pub fn check_bits(bits: u32) -> Result<()> {
    if (MIN_BITS..=MAX_BITS).contains(&bits) { Ok(()) } else { Err(Error::KeySize(bits)) }
}

/// A key as it is encoded. Numbers are little-endian with no trailing zero; a public key has no secret ones.
#[derive(BorshSerialize, BorshDeserialize)]
struct Encoded {
    scheme: Scheme,
    bits: u32,
    public: Vec<Vec<u8>>,
    secret: Vec<Vec<u8>>,
}

impl Encoded {
    fn write(scheme: Scheme, bits: u32, public: &[Nat], secret: &[Nat]) -> Vec<u8> {
        let shortest = |number: &Nat| number.to_bytes(number.bits().div_ceil(8) as usize).to_vec();
        let [public, secret] = [public, secret].map(|numbers| numbers.iter().map(shortest).collect());
        // With room for all of it, growing leaves no copy of a secret behind.
        let mut bytes = Vec::with_capacity(MAX_KEY_BYTES);
        Self { scheme, bits, public, secret }.serialize(&mut bytes).expect("a vector takes any bytes");
        bytes
    }

    fn read(bytes: &[u8]) -> Result<(Scheme, u32, Numbers)> {
        let encoded = (bytes.len() <= MAX_KEY_BYTES).then(|| borsh::from_slice::<Self>(bytes).ok()).flatten();
        let encoded = encoded.ok_or(Error::MalformedKey)?;
        check_bits(encoded.bits)?;
        if encoded.public.iter().chain(&encoded.secret).any(|number| number.last() == Some(&0)) {
            return Err(Error::MalformedKey);
        }
        let [public, secret] = [&encoded.public, &encoded.secret]
            .map(|list| list.iter().map(|bytes| Nat::from_bytes(bytes)).collect());
        Ok((encoded.scheme, encoded.bits, Numbers { public, secret }))
    }
}

impl Drop for Encoded {
    fn drop(&mut self) {
        self.secret.zeroize();
    }
}

/// A hash of a public key, with which its ciphertexts begin.
pub(crate) type Fingerprint = [u8; 16];

/// What encrypts, and what ciphertexts are computed under. It is cheap to clone.
#[derive(Clone)]
pub struct PublicKey(Arc<Public>);

struct Public {
    scheme: Scheme,
    bits: u32,
    numbers: Vec<Nat>,
    fingerprint: Fingerprint,
    encryption: Encryption,
}

impl PublicKey {
    fn new(scheme: Scheme, bits: u32, numbers: &[Nat]) -> Result<Self> {
        let numbers: Vec<_> = numbers.iter().map(Nat::trimmed).collect();
        let encryption = scheme.definition().encryption(bits, &numbers).ok_or(Error::MalformedKey)?;
        let mut fingerprint = Fingerprint::default();
        blake3::Hasher::new()
            .update(&Encoded::write(scheme, bits, &numbers, &[]))
            .finalize_xof()
            .fill(&mut fingerprint);
        Ok(Self(Arc::new(Public { scheme, bits, numbers, fingerprint, encryption })))
    }

    /// Reads what [`to_bytes`](Self::to_bytes) wrote.
    ///
    /// Sizes and ranges are checked, so a stranger's key is safe to compute with. That it was made honestly
    /// cannot be checked.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let (scheme, bits, numbers) = Encoded::read(bytes)?;
        if numbers.secret.is_empty() {
            Self::new(scheme, bits, &numbers.public)
        } else {
            Err(Error::MalformedKey)
        }
    }

    /// The key's one encoding, which names its scheme and holds no secret.
    pub fn to_bytes(&self) -> Vec<u8> {
        Encoded::write(self.scheme(), self.bits(), &self.0.numbers, &[])
    }

    /// The scheme that it belongs to.
    pub fn scheme(&self) -> Scheme {
        self.0.scheme
    }

    /// The size that it was made with.
    pub fn bits(&self) -> u32 {
        self.0.bits
    }

    /// The modulus M of all arithmetic on plaintexts. They are read as signed, from −⌊M/2⌋ to ⌈M/2⌉ − 1, and a
    /// result outside that range wraps around.
    pub fn plaintext_modulus(&self) -> UBig {
        self.modulus().into()
    }

    /// Encrypts `value` with fresh randomness, or refuses it if it lies outside the plaintext space.
    pub fn encrypt(&self, value: &IBig) -> Result<Ciphertext> {
        Ok(self.wrap(self.hide(&self.embed(&self.residue(value)?), &mut Prg::from_os())))
    }

    pub(crate) fn group(&self) -> &dyn Group {
        &*self.0.encryption.group
    }

    pub(crate) fn modulus(&self) -> &Nat {
        &self.0.encryption.modulus
    }

    pub(crate) fn fingerprint(&self) -> &Fingerprint {
        &self.0.fingerprint
    }

    pub(crate) fn wrap(&self, element: Element) -> Ciphertext {
        Ciphertext { key: self.clone(), element }
    }

    /// An encryption of `plaintext` that hides nothing until it is re-randomised.
    pub(crate) fn embed(&self, plaintext: &Nat) -> Element {
        (self.0.encryption.embed)(plaintext)
    }

    /// Re-randomises.
    pub(crate) fn hide(&self, element: &[u64], prg: &mut Prg) -> Element {
        self.group().mul(element, &(self.0.encryption.noise)(prg))
    }

    /// The plaintext that stands for `value`, if one does.
    pub(crate) fn residue(&self, value: &IBig) -> Result<Nat> {
        let residue = self.reduce(value);
        if self.signed(&residue) == *value {
            Ok(residue)
        } else {
            Err(Error::OutOfRange { bits: self.modulus().bits() })
        }
    }

    /// `value` modulo the plaintext modulus.
    pub(crate) fn reduce(&self, value: &IBig) -> Nat {
        let residue = value.rem_euclid(IBig::from(self.plaintext_modulus()));
        Nat::from(&residue).resized(self.modulus().limbs().len())
    }

    /// The plaintext that stands for a small `value`, in constant time.
    pub(crate) fn small_residue(&self, value: i64) -> Nat {
        let multiple = self.modulus() * &Nat::from(1 << 63);
        &(&(&multiple + (value as u64 ^ 1 << 63)) - (1 << 63)) % self.modulus()
    }

    /// The value that a plaintext stands for, in two's complement and constant time.
    pub(crate) fn centred(&self, plaintext: &Nat) -> Nat {
        let (modulus, half) = (self.modulus(), self.modulus().half());
        &(&(plaintext + &half) % modulus).resized(modulus.limbs().len() + 1) - &half
    }

    /// The value that a plaintext stands for.
    pub(crate) fn signed(&self, plaintext: &Nat) -> IBig {
        let centred = self.centred(plaintext);
        IBig::from_le_bytes(&centred.to_bytes(8 * centred.limbs().len()))
    }

    /// Refuses any other key.
    pub(crate) fn expect(&self, other: &Self) -> Result<()> {
        if self == other { Ok(()) } else { Err(Error::WrongKey) }
    }
}

impl PartialEq for PublicKey {
    fn eq(&self, other: &Self) -> bool {
        self.fingerprint() == other.fingerprint()
    }
}

impl Eq for PublicKey {}

impl fmt::Debug for PublicKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "PublicKey({}, {} bits)", self.scheme(), self.bits())
    }
}

/// What decrypts. Its numbers are wiped on drop and hidden from `Debug`.
pub struct SecretKey {
    public: PublicKey,
    numbers: Vec<Nat>,
    pub(crate) trapdoor: Box<dyn Trapdoor>,
}

impl SecretKey {
    fn new(scheme: Scheme, bits: u32, numbers: &Numbers) -> Result<Self> {
        let public = PublicKey::new(scheme, bits, &numbers.public)?;
        let numbers: Vec<_> = numbers.secret.iter().map(Nat::trimmed).collect();
        let trapdoor =
            scheme.definition().trapdoor(bits, &public.0.numbers, &numbers).ok_or(Error::MalformedKey)?;
        Ok(Self { public, numbers, trapdoor })
    }

    /// Makes a key of `bits` bits, searching for primes on all cores.
    pub fn generate(scheme: Scheme, bits: u32) -> Result<Self> {
        Self::generate_while(scheme, bits, &|| true)
    }

    /// The same, calling `keep_going` on this thread several times a second and stopping once it says no.
    pub fn generate_while(scheme: Scheme, bits: u32, keep_going: &(dyn Fn() -> bool + Sync)) -> Result<Self> {
        check_bits(bits)?;
        Self::new(scheme, bits, &scheme.definition().generate(bits, &mut Search::new(keep_going))?)
    }

    /// A key of 512 bits, which **anyone can break**, for quick tests. No `from_bytes` accepts it.
    pub fn generate_insecure(scheme: Scheme) -> Result<Self> {
        Self::new(scheme, 512, &scheme.definition().generate(512, &mut Search::new(&|| true))?)
    }

    /// Reads what [`expose_bytes`](Self::expose_bytes) wrote, and refuses it if it was damaged.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let (bytes, checksum) = bytes.split_last_chunk::<32>().ok_or(Error::MalformedKey)?;
        if blake3::hash(bytes) != *checksum {
            return Err(Error::MalformedKey);
        }
        let (scheme, bits, numbers) = Encoded::read(bytes)?;
        Self::new(scheme, bits, &numbers)
    }

    /// The whole key, secret and all.
    pub fn expose_bytes(&self) -> Zeroizing<Vec<u8>> {
        let Public { scheme, bits, numbers, .. } = &*self.public.0;
        let mut bytes = Zeroizing::new(Encoded::write(*scheme, *bits, numbers, &self.numbers));
        let checksum = blake3::hash(&bytes);
        bytes.extend(checksum.as_bytes());
        bytes
    }

    /// The part that may be shared.
    pub fn public_key(&self) -> &PublicKey {
        &self.public
    }

    /// As [`PublicKey::encrypt`], but several times faster where the factors help.
    pub fn encrypt(&self, value: &IBig) -> Result<Ciphertext> {
        let plain = self.public.embed(&self.public.residue(value)?);
        Ok(self.public.wrap(self.hide(&plain, &mut Prg::from_os())))
    }

    /// The signed value inside `ciphertext`.
    pub fn decrypt(&self, ciphertext: &Ciphertext) -> Result<IBig> {
        Ok(self.public.signed(&self.open(ciphertext)?))
    }

    /// Whether the value inside `ciphertext` is zero. On [`Scheme::Dgk`] this is quicker than decrypting.
    pub fn is_zero(&self, ciphertext: &Ciphertext) -> Result<bool> {
        self.public.expect(&ciphertext.key)?;
        Ok(self.trapdoor.is_zero(&ciphertext.element))
    }

    pub(crate) fn open(&self, ciphertext: &Ciphertext) -> Result<Nat> {
        self.public.expect(&ciphertext.key)?;
        self.trapdoor.decrypt(&ciphertext.element).ok_or(Error::MalformedCiphertext)
    }

    /// Re-randomises.
    pub(crate) fn hide(&self, element: &[u64], prg: &mut Prg) -> Element {
        match self.trapdoor.noise(prg) {
            Some(noise) => self.public.group().mul(element, &noise),
            None => self.public.hide(element, prg),
        }
    }
}

impl fmt::Debug for SecretKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "SecretKey({}, {} bits, ..)", self.public.scheme(), self.public.bits())
    }
}
