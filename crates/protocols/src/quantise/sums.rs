//! The inner loops of quantising. Each adds in a fixed order, so that every machine rounds a row alike.

const LANES: usize = 16;

/// Adding this leaves a small number's nearest integer, ties to even, in the low bits.
const ROUNDER: f64 = 1.5 * (1u64 << 52) as f64;

#[inline(always)]
fn sum(left: &[f64], right: &[f64], term: impl Fn(f64, f64) -> f64) -> f64 {
    let ((left, left_rest), (right, right_rest)) = (left.as_chunks::<LANES>(), right.as_chunks::<LANES>());
    let rest: f64 = left_rest.iter().zip(right_rest).map(|(&a, &b)| term(a, b)).sum();
    if left.is_empty() {
        return rest;
    }
    let mut lanes = [0.0; LANES];
    for (left, right) in left.iter().zip(right) {
        (0..LANES).for_each(|lane| lanes[lane] += term(left[lane], right[lane]));
    }
    lanes.iter().sum::<f64>() + rest
}

pub fn dot(left: &[f64], right: &[f64]) -> f64 {
    sum(left, right, |a, b| a * b)
}

pub fn squared_distance(left: &[f64], right: &[f64]) -> f64 {
    sum(left, right, |a, b| (a - b) * (a - b))
}

pub fn integer_dot(left: &[i16], right: &[i16]) -> i32 {
    left.iter().zip(right).fold(0, |sum, (&a, &b)| sum.wrapping_add(i32::from(a) * i32::from(b)))
}

/// Writes `vector` times `factor`, rounded half to even, and gives its squared norm. The norm must be under 2^15.
pub fn round(vector: &[f64], factor: f64, out: &mut [i16]) -> u32 {
    out.iter_mut().zip(vector).for_each(|(out, value)| *out = (value * factor + ROUNDER).to_bits() as i16);
    integer_dot(out, out) as u32
}

#[cfg(test)]
mod tests {
    #[test]
    fn halves_round_to_even() {
        let mut out = [0; 6];
        assert_eq!(super::round(&[0.25, 0.75, 1.25, -0.25, -0.75, -1.3], 2.0, &mut out), 21);
        assert_eq!(out, [0, 2, 2, 0, -2, -3]);
    }
}
