//! The search for random primes of a given form: a sieve, then Fermat's test on all cores, then Baillie-PSW.
//!
//! **Not constant-time.** It runs once for each key, on the machine of the key's owner.

use hushmatch_base::{Prg, on_all_cores};
use rayon::prelude::*;

use super::group::{Element, Group};
use super::nat::Nat;
use super::powers::pow;
use super::ring::Ring;
use crate::{Error, Result};

/// What a prime must look like.
pub struct Form<'a> {
    /// It is `residue` modulo `step`, which is even.
    step: Nat,
    residue: u64,
    /// Half of it, rounded down, is prime too.
    safe: bool,
    condition: &'a (dyn Fn(&Nat) -> bool + Sync),
}

impl<'a> Form<'a> {
    pub fn congruent(residue: u64, step: impl Into<Nat>) -> Self {
        Self { step: step.into(), residue, safe: false, condition: &|_| true }
    }

    pub fn any() -> Self {
        Self::congruent(1, 2)
    }

    /// p such that `factor` divides (p − 1)/2.
    pub fn above_multiple_of(factor: &Nat) -> Self {
        Self::congruent(1, factor + factor)
    }

    pub fn safe() -> Self {
        Self { safe: true, ..Self::congruent(3, 4) }
    }

    /// Adds a condition, which should be cheaper than a test of primality.
    pub fn such_that(self, condition: &'a (dyn Fn(&Nat) -> bool + Sync)) -> Self {
        Self { condition, ..self }
    }

    fn admits(&self, candidate: &Nat) -> bool {
        let half = self.safe.then(|| candidate.half());
        let primes = || std::iter::once(candidate).chain(&half);
        (self.condition)(candidate) && primes().all(passes_fermat) && primes().all(Nat::is_prime_vartime)
    }

    /// The offsets i below `len` at which none of `divisors` rules out start + i·step.
    fn sieve(&self, start: &Nat, len: usize, divisors: &[u64]) -> Vec<u64> {
        let mut alive = vec![true; len];
        for &divisor in divisors {
            let Some(inverse) = invert_small(self.step.rem_small(divisor), divisor) else { continue };
            let start = start.rem_small(divisor);
            // A candidate that is 1 modulo the divisor has a half that the divisor divides.
            for bad in 0..=u64::from(self.safe) {
                let first = (bad + divisor - start) * inverse % divisor;
                (first as usize..len).step_by(divisor as usize).for_each(|offset| alive[offset] = false);
            }
        }
        (0..len as u64).filter(|&offset| alive[offset as usize]).collect()
    }
}

/// The randomness of one key's generation, and its caller's wish to go on.
pub struct Search<'a> {
    pub prg: Prg,
    keep_going: &'a (dyn Fn() -> bool + Sync),
}

impl<'a> Search<'a> {
    pub fn new(keep_going: &'a (dyn Fn() -> bool + Sync)) -> Self {
        Self { prg: Prg::from_os(), keep_going }
    }

    /// A prime of `bits` bits, at least 64. The top two are set, so that the lengths of two primes add up.
    pub fn prime(&mut self, bits: u32, form: &Form) -> Result<Nat> {
        // Safe primes are rarer by another factor of their length, which pays for a far deeper sieve.
        let (len, depth) = if form.safe { (bits * bits / 4, bits * bits) } else { (4 * bits, 16 * bits) };
        let divisors = odd_primes_below(depth as usize);
        let batch = 16 * on_all_cores(rayon::current_num_threads);
        loop {
            let top = &Nat::power_of_two(bits - 1) + &Nat::power_of_two(bits - 2);
            let random = &top + &Nat::random(bits - 2, &mut self.prg);
            let start = (&(&(&(&random / &form.step) + 1) * &form.step) + form.residue).trimmed();
            for offsets in form.sieve(&start, len as usize, &divisors).chunks(batch) {
                if !(self.keep_going)() {
                    return Err(Error::Cancelled);
                }
                let candidates =
                    offsets.par_iter().map(|&offset| (&start + &(&form.step * &offset.into())).trimmed());
                if let Some(prime) =
                    on_all_cores(|| candidates.find_any(|p| p.bits() == bits && form.admits(p)))
                {
                    return Ok(prime);
                }
            }
        }
    }

    /// Two primes whose product has exactly `bits` bits.
    pub fn factors(&mut self, bits: u32, forms: [&Form; 2]) -> Result<[Nat; 2]> {
        Ok([self.prime(bits.div_ceil(2), forms[0])?, self.prime(bits / 2, forms[1])?])
    }

    /// A random residue modulo a prime p that is no ℓ-th power for any ℓ in `degrees`, all of which divide p − 1.
    pub fn non_residue(&mut self, field: &Ring, degrees: &[u64]) -> Element {
        let order = field.modulus() - 1;
        loop {
            let x = field.random(&mut self.prg);
            if degrees.iter().all(|&degree| pow(field, &x, &(&order / &degree.into())) != field.identity()) {
                return x;
            }
        }
    }
}

fn passes_fermat(candidate: &Nat) -> bool {
    Ring::new(candidate)
        .is_some_and(|ring| pow(&*ring, &ring.enter(&2.into()), &(candidate - 1)) == ring.identity())
}

/// The sieve of Eratosthenes.
pub fn odd_primes_below(bound: usize) -> Vec<u64> {
    let mut composite = vec![false; bound];
    let mut primes = Vec::new();
    for number in (3..bound).step_by(2) {
        if !composite[number] {
            primes.push(number as u64);
            (number * number..bound).step_by(2 * number).for_each(|multiple| composite[multiple] = true);
        }
    }
    primes
}

fn invert_small(value: u64, prime: u64) -> Option<u64> {
    let (mut remainders, mut cofactors) = ((prime as i64, value as i64), (0, 1));
    while remainders.1 != 0 {
        let quotient = remainders.0 / remainders.1;
        remainders = (remainders.1, remainders.0 - quotient * remainders.1);
        cofactors = (cofactors.1, cofactors.0 - quotient * cofactors.1);
    }
    (remainders.0 == 1).then(|| cofactors.0.rem_euclid(prime as i64) as u64)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_sieve_keeps_exactly_what_trial_division_keeps() {
        let (start, divisors) = (1_000_003, odd_primes_below(100));
        let clean = |number: u64| divisors.iter().all(|&divisor| !number.is_multiple_of(divisor));
        let expected =
            (0..5000).filter(|offset| clean(start + 4 * offset) && clean((start + 4 * offset) / 2));
        assert_eq!(Form::safe().sieve(&start.into(), 5000, &divisors), expected.collect::<Vec<_>>());
    }

    #[test]
    fn primes_have_the_form_asked_for() {
        let mut search = Search::new(&|| true);
        let ends_in_seven = |p: &Nat| p.rem_small(10) == 7;
        let [p, q] =
            search.factors(257, [&Form::safe(), &Form::congruent(5, 12).such_that(&ends_in_seven)]).unwrap();
        assert_eq!((&p * &q).bits(), 257);
        assert!([&p, &p.half(), &q].into_iter().all(Nat::is_prime_vartime));
        assert_eq!(q.rem_small(60), 17);
    }
}
