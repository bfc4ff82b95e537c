//! Exponentiation in any group: of one base, of a fixed base and of many bases at once.
//!
//! All three are Straus's method: tables of small powers, and one run of squarings that the tables share.

use std::hint::black_box;
use std::sync::{Arc, OnceLock};

use hushmatch_base::{Prg, on_all_cores};
use rayon::prelude::*;
use zeroize::Zeroizing;

use super::group::{Element, Group, concat, zeros};
use super::nat::Nat;

/// Whether the time taken, and the memory touched, may depend on the exponents.
#[derive(Clone, Copy, PartialEq)]
pub enum Exponents {
    Secret,
    Public,
}

/// A running product, which allocates nothing as it goes.
struct Product<'a> {
    group: &'a dyn Group,
    value: Element,
    spare: Element,
}

impl<'a> Product<'a> {
    fn new(group: &'a dyn Group, value: Element) -> Self {
        Self { group, value, spare: zeros(group.width()) }
    }

    fn mul(&mut self, factor: &[u64]) {
        self.group.mul_into(&mut self.spare, &self.value, factor);
        std::mem::swap(&mut self.value, &mut self.spare);
    }

    fn square(&mut self, times: u32) {
        for _ in 0..times {
            self.group.mul_into(&mut self.spare, &self.value, &self.value);
            std::mem::swap(&mut self.value, &mut self.spare);
        }
    }
}

/// The powers of one base below 2^window, one after another.
struct Table(Zeroizing<Box<[u64]>>);

impl Table {
    fn new(group: &dyn Group, base: &[u64], window: u32) -> Self {
        let width = group.width();
        let mut powers = zeros(width << window);
        powers[..width].copy_from_slice(&group.identity());
        powers[width..2 * width].copy_from_slice(base);
        for exponent in 2..1 << window {
            let (done, rest) = powers.split_at_mut(exponent * width);
            group.mul_into(&mut rest[..width], &done[(exponent - 1) * width..], base);
        }
        Self(powers)
    }

    fn read(&self, exponent: usize, exponents: Exponents, power: &mut [u64]) {
        let width = power.len();
        if exponents == Exponents::Public {
            return power.copy_from_slice(&self.0[exponent * width..][..width]);
        }
        power.fill(0);
        // Every entry is read and all but one masked out, in the widest vectors that the machine has.
        pulp::Arch::new().dispatch(
            #[inline(always)]
            || {
                for (index, entry) in self.0.chunks_exact(width).enumerate() {
                    let mask = black_box((((index ^ exponent) as u64).wrapping_sub(1) as i64 >> 63) as u64);
                    for (limb, entry) in power.iter_mut().zip(entry) {
                        *limb |= entry & mask;
                    }
                }
            },
        );
    }
}

/// The `index`-th run of `window` bits in `limbs`.
fn digit(limbs: &[u64], index: u32, window: u32) -> usize {
    let start = (index * window) as usize;
    let limb = |at: usize| u128::from(limbs.get(at).copied().unwrap_or(0));
    ((limb(start / 64) | limb(start / 64 + 1) << 64) >> (start % 64)) as usize & ((1 << window) - 1)
}

/// The product over tables t and places p of base_t^(digit(t, p)·2^(window·p)).
fn straus(
    group: &dyn Group,
    tables: &[Table],
    (places, window): (u32, u32),
    exponents: Exponents,
    digit: impl Fn(usize, u32) -> usize,
) -> Element {
    let mut product = Product::new(group, group.identity());
    let mut power = zeros(group.width());
    for place in (0..places).rev() {
        for (index, table) in tables.iter().enumerate() {
            table.read(digit(index, place), exponents, &mut power);
            product.mul(&power);
        }
        product.square(if place > 0 { window } else { 0 });
    }
    product.value
}

/// The window that needs the fewest multiplications for `uses` exponents of `bits` bits on one base.
fn best_window(bits: u32, uses: usize, exponents: Exponents) -> u32 {
    // Reading a whole table of more than 32 entries costs more than its width saves.
    let widest = if exponents == Exponents::Secret { 5 } else { 8 };
    (1..=widest).min_by_key(|&window| (1 << window) + uses * bits.div_ceil(window) as usize).unwrap_or(1)
}

/// `base` to a secret `exponent` below 2^`bits`.
pub fn pow_bounded(group: &dyn Group, base: &[u64], exponent: &[u64], bits: u32) -> Element {
    let window = best_window(bits, 1, Exponents::Secret);
    let tables = [Table::new(group, base, window)];
    let digit = |_, place| digit(exponent, place, window);
    straus(group, &tables, (bits.div_ceil(window), window), Exponents::Secret, digit)
}

/// `base` to a secret `exponent` whose length is public.
pub fn pow(group: &dyn Group, base: &[u64], exponent: &Nat) -> Element {
    pow_bounded(group, base, exponent.limbs(), exponent.bits())
}

/// `base` to the power 2^`bits`.
pub fn shift(group: &dyn Group, base: &[u64], bits: u32) -> Element {
    let mut power = Product::new(group, concat(&[base]));
    power.square(bits);
    power.value
}

/// For each row of `weights`, which are below 2^`bits`, the product of `bases` to those powers. Uses all cores.
pub fn combine(
    group: &dyn Group,
    bases: &[Element],
    weights: &[u64],
    bits: u32,
    exponents: Exponents,
) -> Vec<Element> {
    /// The bases whose tables are kept at once.
    const BAND: usize = 64;
    let window = best_window(bits, weights.len() / bases.len(), exponents);
    let band = |(band, members): (usize, &[Element])| -> Vec<Element> {
        let tables: Vec<_> = members.par_iter().map(|base| Table::new(group, base, window)).collect();
        let row = |row: &[u64]| {
            let digit = |table: usize, place| digit(&[row[band * BAND + table]], place, window);
            straus(group, &tables, (bits.div_ceil(window), window), exponents, digit)
        };
        weights.par_chunks(bases.len()).map(row).collect()
    };
    let merge = |a: Vec<Element>, b: Vec<Element>| a.iter().zip(&b).map(|(a, b)| group.mul(a, b)).collect();
    on_all_cores(|| bases.par_chunks(BAND).enumerate().map(band).reduce_with(merge)).unwrap_or_default()
}

/// A base that is raised to many secret exponents, with tables that are built on first use.
pub struct FixedBase {
    group: Arc<dyn Group>,
    base: Element,
    bits: u32,
    tables: OnceLock<Vec<Table>>,
}

impl FixedBase {
    const WINDOW: u32 = 5;
    /// Longer exponents share each table among several digits, at the price of a few squarings.
    const MOST_TABLES: u32 = 128;

    /// For exponents below 2^`bits`.
    pub fn new(group: Arc<dyn Group>, base: Element, bits: u32) -> Self {
        Self { group, base, bits, tables: OnceLock::new() }
    }

    pub fn pow(&self, exponent: &Nat) -> Element {
        let group = &*self.group;
        let places = self.bits.div_ceil(Self::WINDOW * Self::MOST_TABLES);
        let span = places * Self::WINDOW;
        let tables = self.tables.get_or_init(|| {
            let bases = std::iter::successors(Some(self.base.clone()), |base| Some(shift(group, base, span)));
            bases
                .take(self.bits.div_ceil(span) as usize)
                .map(|base| Table::new(group, &base, Self::WINDOW))
                .collect()
        });
        let digit =
            |table: usize, place| digit(exponent.limbs(), table as u32 * places + place, Self::WINDOW);
        straus(group, tables, (places, Self::WINDOW), Exponents::Secret, digit)
    }

    /// The base to a uniform exponent.
    pub fn random(&self, prg: &mut Prg) -> Element {
        self.pow(&Nat::random(self.bits, prg))
    }
}

#[cfg(test)]
mod tests {
    use dashu_int::UBig;
    use dashu_int::fast_div::ConstDivisor;

    use super::super::ring::Ring;
    use super::*;

    #[test]
    fn every_method_agrees_with_dashu() {
        let prg = &mut Prg::stream(&[2; 32], 0);
        let ring = Ring::new(&(&Nat::power_of_two(190) - 11)).unwrap();
        let plain = ConstDivisor::new(ring.modulus().into());
        let reduced = |a: &[u64]| plain.reduce(UBig::from(&ring.leave(a)));
        for bits in [1, 5, 34, 64, 65, 640, 641, 3200] {
            let (base, exponent) = (ring.random(prg), Nat::random(bits, prg));
            let expected = reduced(&base).pow(&(&exponent).into());
            assert_eq!(reduced(&pow(&*ring, &base, &exponent)), expected);
            assert_eq!(reduced(&FixedBase::new(ring.clone(), base, bits).pow(&exponent)), expected);
        }
        for (count, rows, exponents) in
            [(1, 1, Exponents::Public), (65, 300, Exponents::Public), (130, 9, Exponents::Secret)]
        {
            let bases: Vec<_> = (0..count).map(|_| ring.random(prg)).collect();
            let weights: Vec<_> = (0..count * rows).map(|_| prg.below(1 << 21)).collect();
            let found = combine(&*ring, &bases, &weights, 21, exponents);
            assert_eq!(found.len(), rows);
            for (found, row) in found.iter().zip(weights.chunks(count)) {
                let powers = bases.iter().zip(row).map(|(base, &weight)| reduced(base).pow(&weight.into()));
                assert_eq!(Some(reduced(found)), powers.reduce(|a, b| a * b));
            }
        }
    }
}
