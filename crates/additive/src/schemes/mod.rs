//! The ten schemes, and the one trait that they stand behind.
//!
//! Each encrypts m as embed(m)·noise in some group. Adding, scaling, re-randomising and encoding are therefore the
//! same for all, and a scheme says only what its group, its embedding, its noise and its trapdoor are.

mod benaloh;
mod bresson_catalano_pointcheval;
mod camenisch_shoup;
mod castagnos_laguillaumie;
mod damgard_jurik;
pub(crate) mod dgk;
mod elliptic_curve_paillier;
mod families;
mod joye_libert;
mod naccache_stern;
mod paillier;

use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

use borsh::{BorshDeserialize, BorshSerialize};
use hushmatch_base::Prg;

use crate::arithmetic::group::{Element, Group};
use crate::arithmetic::nat::Nat;
use crate::arithmetic::primes::Search;
use crate::{Error, Result};

/// An additively homomorphic scheme. A key is a list of numbers, which the scheme checks before it uses them.
pub(crate) trait Additive {
    /// Makes a key as strong as an RSA modulus of `bits` bits.
    fn generate(&self, bits: u32, search: &mut Search) -> Result<Numbers>;
    /// What a public key can do. The numbers may come from a stranger.
    fn encryption(&self, bits: u32, public: &[Nat]) -> Option<Encryption>;
    /// What a secret key can do. `public` has passed [`encryption`](Self::encryption).
    fn trapdoor(&self, bits: u32, public: &[Nat], secret: &[Nat]) -> Option<Box<dyn Trapdoor>>;
}

pub(crate) struct Numbers {
    pub public: Vec<Nat>,
    pub secret: Vec<Nat>,
}

pub(crate) struct Encryption {
    pub group: Arc<dyn Group>,
    /// Plaintexts are the integers modulo this.
    pub modulus: Nat,
    /// Encrypts a plaintext without hiding it.
    pub embed: Box<dyn Fn(&Nat) -> Element + Send + Sync>,
    /// Makes a random encryption of zero.
    pub noise: Box<dyn Fn(&mut Prg) -> Element + Send + Sync>,
}

pub(crate) trait Trapdoor: Send + Sync {
    /// The plaintext, below the modulus, if the element encrypts one.
    fn decrypt(&self, ciphertext: &[u64]) -> Option<Nat>;

    fn is_zero(&self, ciphertext: &[u64]) -> bool {
        self.decrypt(ciphertext).is_some_and(|plaintext| plaintext.is_zero())
    }

    /// What [`Encryption::noise`] makes, if the secret gives a faster way to it.
    fn noise(&self, _: &mut Prg) -> Option<Element> {
        None
    }
}

impl<F: Fn(&[u64]) -> Option<Nat> + Send + Sync> Trapdoor for F {
    fn decrypt(&self, ciphertext: &[u64]) -> Option<Nat> {
        self(ciphertext)
    }
}

/// An exponent this many bits longer than a group's order is as good as uniform.
const SLACK_BITS: u32 = 128;

/// Which scheme a key belongs to.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, BorshSerialize, BorshDeserialize)]
pub enum Scheme {
    /// Paillier: plaintexts modulo n.
    Paillier,
    /// Damgård-Jurik: plaintexts modulo n².
    DamgardJurik,
    /// Damgård-Geisler-Krøigaard: plaintexts of 34 bits, and a cheap test for zero.
    Dgk,
    /// Benaloh: plaintexts of 32 bits.
    Benaloh,
    /// Naccache-Stern: plaintexts of 226 bits.
    NaccacheStern,
    /// Joye-Libert: plaintexts modulo 2^128.
    JoyeLibert,
    /// Bresson-Catalano-Pointcheval: plaintexts modulo n.
    BressonCatalanoPointcheval,
    /// Camenisch-Shoup: plaintexts modulo n.
    CamenischShoup,
    /// Castagnos-Laguillaumie, in a class group: plaintexts of 192 bits.
    CastagnosLaguillaumie,
    /// Galbraith's Paillier on an elliptic curve: plaintexts modulo n.
    EllipticCurvePaillier,
}

impl Scheme {
    /// All ten.
    pub const ALL: [Self; 10] = [
        Self::Paillier,
        Self::DamgardJurik,
        Self::Dgk,
        Self::Benaloh,
        Self::NaccacheStern,
        Self::JoyeLibert,
        Self::BressonCatalanoPointcheval,
        Self::CamenischShoup,
        Self::CastagnosLaguillaumie,
        Self::EllipticCurvePaillier,
    ];

    /// The name that [`FromStr`] reads.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Paillier => "paillier",
            Self::DamgardJurik => "damgard-jurik",
            Self::Dgk => "dgk",
            Self::Benaloh => "benaloh",
            Self::NaccacheStern => "naccache-stern",
            Self::JoyeLibert => "joye-libert",
            Self::BressonCatalanoPointcheval => "bresson-catalano-pointcheval",
            Self::CamenischShoup => "camenisch-shoup",
            Self::CastagnosLaguillaumie => "castagnos-laguillaumie",
            Self::EllipticCurvePaillier => "elliptic-curve-paillier",
        }
    }

    pub(crate) fn definition(self) -> &'static dyn Additive {
        match self {
            Self::Paillier => &paillier::PAILLIER,
            Self::DamgardJurik => &damgard_jurik::DAMGARD_JURIK,
            Self::Dgk => &dgk::Dgk,
            Self::Benaloh => &benaloh::Benaloh,
            Self::NaccacheStern => &naccache_stern::NaccacheStern,
            Self::JoyeLibert => &joye_libert::JoyeLibert,
            Self::BressonCatalanoPointcheval => &bresson_catalano_pointcheval::BressonCatalanoPointcheval,
            Self::CamenischShoup => &camenisch_shoup::CamenischShoup,
            Self::CastagnosLaguillaumie => &castagnos_laguillaumie::CastagnosLaguillaumie,
            Self::EllipticCurvePaillier => &elliptic_curve_paillier::EllipticCurvePaillier,
        }
    }
}

impl fmt::Display for Scheme {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Scheme {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        Self::ALL
            .into_iter()
            .find(|scheme| scheme.name() == name)
            .ok_or_else(|| Error::UnknownScheme(name.into()))
    }
}
