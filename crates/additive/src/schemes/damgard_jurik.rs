//! Damgård and Jurik, "A generalisation, a simplification and some applications of Paillier's probabilistic
//! public-key system" (PKC 2001), with s = 2.
//!
//! m, modulo n², is encrypted as (1 + n)^m·h^r mod n³, where h is a random n²-th power. The assumption is
//! Paillier's, and a ciphertext is half as long again as its plaintext rather than twice as long. Powers and
//! logarithms of 1 + n gain the quadratic term that vanishes modulo n².

use super::paillier::CompositeResiduosity;

pub const DAMGARD_JURIK: CompositeResiduosity = CompositeResiduosity { s: 2 };
