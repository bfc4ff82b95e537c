//! The negacyclic number-theoretic transform, with the lazy butterflies of Harvey, "Faster arithmetic for
//! number-theoretic transforms" (2014).
//!
//! Three stages split X^4096 + 1 into eight factors, and a transposition gives each factor a lane. The other nine
//! stages then never cross lanes. Every pass does three stages on eight registers.
//!
//! Lane l of vector v ends up with the value at ψ^(2·reverse(512·l + v) + 1), where `reverse` mirrors 12 bits and
//! ψ is [`root`]. Stored blocks are in this order, so it cannot change.

use std::array::from_fn;
use std::iter::successors;

use bytemuck::{Zeroable, cast};

use crate::prime::{Factor, Field, Prime};
use crate::ring::{DEGREE, VECTORS};
use crate::simd::{LANES, Lanes, Vector};

/// A polynomial modulo one prime.
pub type Residue = [Vector; VECTORS];

/// The butterflies of three stages on eight registers: the two registers, the stage, and the node within it.
macro_rules! each_butterfly {
    ($apply:ident, 0) => { $apply!(0, 0, [0 4, 1 5, 2 6, 3 7]) };
    ($apply:ident, 1) => { $apply!(1, 0, [0 2, 1 3]); $apply!(1, 1, [4 6, 5 7]) };
    ($apply:ident, 2) => { $apply!(2, 0, [0 1]); $apply!(2, 1, [2 3]); $apply!(2, 2, [4 5]); $apply!(2, 3, [6 7]) };
}

/// The first of 2^((p−1)/8192), 3^((p−1)/8192), … that has order 8192.
fn root(prime: Prime) -> u32 {
    (2..)
        .map(|base| prime.pow(base, prime.0 / (2 * DEGREE as u32)))
        .find(|&root| prime.pow(root, DEGREE as u32) == prime.0 - 1)
        .expect("half of all bases give one")
}

/// One direction's factors, as two heaps: node n has the children 2n and 2n + 1.
#[repr(align(64))]
struct Twiddles {
    across_lanes: [Factor<Vector>; LANES],
    within_lanes: [Factor<Vector>; VECTORS],
}

impl Twiddles {
    fn new(prime: Prime, root: u32) -> Box<Self> {
        let powers: Vec<_> =
            successors(Some(1), |&power| Some(prime.mul(power, root))).take(DEGREE).collect();
        let at = |node: usize| prime.factor(powers[node.reverse_bits() >> (usize::BITS - DEGREE.ilog2())]);
        let within_lanes = from_fn(|node| {
            let level = 1 << node.max(1).ilog2();
            let factors: [_; LANES] = from_fn(|lane| at((LANES + lane) * level + node % level));
            Factor { value: factors.map(|f| f.value), quotient: factors.map(|f| f.quotient) }
        });
        Box::new(Self { across_lanes: from_fn(|node| at(node).splat()), within_lanes })
    }
}

/// The transform modulo one prime.
pub struct Transform {
    prime: Prime,
    forward: Box<Twiddles>,
    inverse: Box<Twiddles>,
    one_over_degree: Factor<u32>,
}

impl Transform {
    pub fn new(prime: Prime) -> Self {
        let root = root(prime);
        Self {
            prime,
            forward: Twiddles::new(prime, root),
            inverse: Twiddles::new(prime, prime.invert(root)),
            one_over_degree: prime.factor(prime.invert(DEGREE as u32)),
        }
    }

    /// Evaluates `coefficients`, which are below 4p, into `values` below p.
    ///
    /// With a `batch` above 1 it stops log₂(batch) stages early. That transforms `batch` polynomials in X^batch at
    /// once: the input is Σ X^i·f_i, and vector v·batch + i of the output is what the full transform of f_i has in
    /// each of its vectors from v·batch to v·batch + batch − 1.
    #[inline(always)]
    pub fn forward<L: Lanes>(&self, lanes: L, coefficients: &Residue, batch: usize, values: &mut Residue) {
        let field = Field::new(lanes, self.prime);
        for (column, out) in values.as_chunks_mut::<LANES>().0.iter_mut().enumerate() {
            let mut x = gather::<L>(coefficients, column, VECTORS / LANES);
            split(field, &mut x, &self.forward.across_lanes, 1, 3);
            scatter::<L>(lanes.transpose(x), out, 0, 1);
        }
        let stages = (VECTORS / batch).ilog2();
        self.forward_pass::<L, 64>(field, values, stages);
        self.forward_pass::<L, 8>(field, values, stages.saturating_sub(3));
        self.forward_pass::<L, 1>(field, values, stages.saturating_sub(6));
        for value in values {
            *value = cast(field.canonical(cast(*value)));
        }
    }

    #[inline(always)]
    fn forward_pass<L: Lanes, const STRIDE: usize>(
        &self,
        field: Field<L>,
        values: &mut Residue,
        stages: u32,
    ) {
        let nodes = VECTORS / (LANES * STRIDE);
        for node in 0..nodes {
            for offset in 0..STRIDE {
                let first = node * LANES * STRIDE + offset;
                let mut x = gather::<L>(values, first, STRIDE);
                split(field, &mut x, &self.forward.within_lanes, nodes + node, stages);
                scatter::<L>(x, values, first, STRIDE);
            }
        }
    }

    /// Interpolates `values`, which are below 2p and are overwritten, into `coefficients` below p.
    #[inline(always)]
    pub fn inverse<L: Lanes>(&self, lanes: L, values: &mut Residue, coefficients: &mut Residue) {
        let field = Field::new(lanes, self.prime);
        self.inverse_pass::<L, 1>(field, values);
        self.inverse_pass::<L, 8>(field, values);
        self.inverse_pass::<L, 64>(field, values);
        for column in 0..VECTORS / LANES {
            let mut x = lanes.transpose(gather::<L>(values, column * LANES, 1));
            join(field, &mut x, &self.inverse.across_lanes, 1);
            scatter::<L>(x, coefficients, column, VECTORS / LANES);
        }
        let scale = self.one_over_degree.splat();
        for coefficient in coefficients {
            *coefficient = cast(field.lower(field.mul(cast(*coefficient), &scale), field.p));
        }
    }

    #[inline(always)]
    fn inverse_pass<L: Lanes, const STRIDE: usize>(&self, field: Field<L>, values: &mut Residue) {
        let nodes = VECTORS / (LANES * STRIDE);
        for node in 0..nodes {
            for offset in 0..STRIDE {
                let first = node * LANES * STRIDE + offset;
                let mut x = gather::<L>(values, first, STRIDE);
                join(field, &mut x, &self.inverse.within_lanes, nodes + node);
                scatter::<L>(x, values, first, STRIDE);
            }
        }
    }
}

#[inline(always)]
fn gather<L: Lanes>(vectors: &[Vector], first: usize, stride: usize) -> [L::Words; LANES] {
    let mut x = [L::Words::zeroed(); LANES];
    for i in 0..LANES {
        x[i] = cast(vectors[first + i * stride]);
    }
    x
}

#[inline(always)]
fn scatter<L: Lanes>(x: [L::Words; LANES], vectors: &mut [Vector], first: usize, stride: usize) {
    for i in 0..LANES {
        vectors[first + i * stride] = cast(x[i]);
    }
}

/// Up to three Cooley-Tukey stages below `node`, on words below 4p.
#[inline(always)]
fn split<L: Lanes>(
    field: Field<L>,
    x: &mut [L::Words; LANES],
    heap: &[Factor<Vector>],
    node: usize,
    stages: u32,
) {
    let lanes = field.lanes;
    macro_rules! butterflies {
        ($stage:literal, $child:literal, [$($a:literal $b:literal),*]) => {
            if stages > $stage {$(
                let kept = field.lower(x[$a], field.two_p);
                let turned = field.mul(x[$b], &heap[(node << $stage) + $child]);
                x[$a] = lanes.add(kept, turned);
                x[$b] = lanes.sub(lanes.add(kept, field.two_p), turned);
            )*}
        };
    }
    each_butterfly!(butterflies, 0);
    each_butterfly!(butterflies, 1);
    each_butterfly!(butterflies, 2);
}

/// Three Gentleman-Sande stages up to `node`, on words below 2p.
#[inline(always)]
fn join<L: Lanes>(field: Field<L>, x: &mut [L::Words; LANES], heap: &[Factor<Vector>], node: usize) {
    let lanes = field.lanes;
    macro_rules! butterflies {
        ($stage:literal, $child:literal, [$($a:literal $b:literal),*]) => {$(
            let difference = lanes.sub(lanes.add(x[$a], field.two_p), x[$b]);
            x[$a] = field.lower(lanes.add(x[$a], x[$b]), field.two_p);
            x[$b] = field.mul(difference, &heap[(node << $stage) + $child]);
        )*};
    }
    each_butterfly!(butterflies, 2);
    each_butterfly!(butterflies, 1);
    each_butterfly!(butterflies, 0);
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ring::Ring;
    use crate::simd::Portable;

    fn inputs(prime: Prime) -> [Residue; 2] {
        let mut rng = fastrand::Rng::with_seed(1);
        [from_fn(|_| from_fn(|_| rng.u32(..4 * prime.0))), [[4 * prime.0 - 1; LANES]; VECTORS]]
    }

    fn forward(transform: &Transform, coefficients: &Residue, batch: usize) -> Residue {
        let (mut values, mut twin) = (*coefficients, *coefficients);
        on_best_lanes!(|lanes| transform.forward(lanes, coefficients, batch, &mut values));
        transform.forward(Portable, coefficients, batch, &mut twin);
        assert_eq!(values, twin);
        values
    }

    #[test]
    fn evaluates_at_the_documented_points_and_inverts() {
        for transform in Ring::Q90.transforms() {
            let prime = transform.prime;
            for input in inputs(prime) {
                let values = forward(transform, &input, 1);
                for position in (0..DEGREE).step_by(13) {
                    let point = prime.pow(root(prime), 2 * ((position as u32).reverse_bits() >> 20) + 1);
                    let horner = |sum, &c| prime.reduce(u128::from(prime.mul(sum, point)) + u128::from(c));
                    let expected = input.as_flattened().iter().rev().fold(0, horner);
                    assert_eq!(values[position % VECTORS][position / VECTORS], expected);
                }
                let (mut back, mut twin) = (input, input);
                on_best_lanes!(|lanes| transform.inverse(lanes, &mut { values }, &mut back));
                transform.inverse(Portable, &mut { values }, &mut twin);
                assert_eq!(back, input.map(|vector| vector.map(|word| word % prime.0)));
                assert_eq!(back, twin);
            }
        }
    }

    #[test]
    fn stopping_early_transforms_a_batch() {
        let transform = Ring::Q60.transforms().next().unwrap();
        let [input, _] = inputs(transform.prime);
        for batch in (0..=VECTORS.ilog2()).map(|bits| 1 << bits) {
            let last =
                |i: usize| if i.is_multiple_of(batch) { input.as_flattened()[i + batch - 1] } else { 0 };
            let alone = forward(transform, &from_fn(|v| from_fn(|lane| last(v * LANES + lane))), 1);
            let together = forward(transform, &input, batch);
            assert!((0..VECTORS).all(|v| alone[v] == together[v | (batch - 1)]), "batch {batch}");
        }
    }
}
