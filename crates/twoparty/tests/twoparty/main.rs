//! Both parties run for real, and their shares are checked against plain arithmetic.

mod arithmetic;
mod channel;
mod masks;
mod topk;
mod wire;

use fastrand::Rng;
use hushmatch_twoparty::channel::converse;
use hushmatch_twoparty::{Bits, Channel, Party, Result, Side};

/// Runs `job` as both parties. It is told which share is its own.
fn both<T: Send>(expected_ots: usize, job: impl Fn(&mut Party<'_>, usize) -> Result<T> + Sync) -> [T; 2] {
    let run =
        |channel: &mut dyn Channel, side| job(&mut Party::new(channel, side, expected_ots)?, side as usize);
    let (first, second) = converse(|channel| run(channel, Side::First), |channel| run(channel, Side::Second));
    [first.unwrap(), second.unwrap()]
}

fn low(word: u32, bits: u32) -> u32 {
    (u64::from(word) % (1 << bits)) as u32
}

/// Shares with rubbish above their `bits`.
fn share(rng: &mut Rng, words: &[u32], bits: u32) -> [Vec<u32>; 2] {
    let first: Vec<u32> = words.iter().map(|_| rng.u32(..)).collect();
    let second = |(word, first): (&u32, &u32)| word.wrapping_sub(*first) ^ rng.u32(..).unbounded_shl(bits);
    let second = words.iter().zip(&first).map(second).collect();
    [first, second]
}

fn share_bits(rng: &mut Rng, bits: &[u32]) -> [Bits; 2] {
    share(rng, bits, 1).map(Bits::from_iter)
}

fn sum(first: &[u32], second: &[u32], bits: u32) -> Vec<u32> {
    assert_eq!(first.len(), second.len());
    first.iter().zip(second).map(|(first, &second)| low(first.wrapping_add(second), bits)).collect()
}

fn words(bits: &Bits) -> Vec<u32> {
    bits.iter().collect()
}

/// A result to check: one party's shares, their width, and the plain answer.
type Claim = (Vec<u32>, u32, Vec<u32>);

/// Runs `job` as both parties, with the same seeded generator, and checks every claim that it makes.
fn check(
    expected_ots: usize,
    job: impl Fn(&mut Party<'_>, usize, &mut Rng, &mut Vec<Claim>) -> Result<()> + Sync,
) {
    let [first, second] = both(expected_ots, |party, me| {
        let mut claims = Vec::new();
        job(party, me, &mut Rng::with_seed(7), &mut claims).map(|()| claims)
    });
    assert!(!first.is_empty());
    for (at, ((first, bits, plain), (second, ..))) in first.iter().zip(&second).enumerate() {
        assert!(sum(first, second, *bits) == *plain, "claim {at}, of {} words of {bits} bits", plain.len());
    }
}
