use fastrand::Rng;
use hushmatch_twoparty::{Party, Result, ots};

use crate::{Claim, check, share, words};

const KINDS: usize = 7;

/// Scores of several kinds, most of them full of ties or at the ends of the range.
fn scores(rng: &mut Rng, rows: usize, bits: u32, kind: usize) -> Vec<u32> {
    let most = (1 << (bits - 1)) - 1;
    let score = |row: usize| match kind % KINDS {
        0 => rng.u32(..3),
        1 => most,
        2 => rng.u32(..2) * most,
        3 => rng.u32(..=most),
        4 => (rows - row) as u32 / 3,
        5 => most - u32::from(rng.u32(..50) == 0),
        _ => rng.u32(..=rows as u32 / 7),
    };
    (0..rows).map(score).map(|score| score.min(most)).collect()
}

fn against_brute_force(
    party: &mut Party<'_>,
    me: usize,
    rng: &mut Rng,
    (rows, bits, k, kind): (usize, u32, usize, usize),
) -> Result<Vec<Claim>> {
    let scores = scores(rng, rows, bits, kind);
    let mut best: Vec<u32> = (0..rows as u32).collect();
    best.sort_by_key(|&row| scores[row as usize]);
    best.truncate(k);
    let least: Vec<u32> = best.iter().map(|&row| scores[row as usize]).collect();
    let cutoff = [0, 1 << (bits - 1), least[k / 2], least[k / 2] + 1][rng.usize(..4)];

    let winners = party.top_k(share(rng, &scores, bits)[me].clone(), bits, k)?;
    let (within, row_bits) = party.unpack(&winners, [0, cutoff][me])?;
    let mut claims =
        vec![(words(&within), 1, least.iter().map(|&score| u32::from(score < cutoff)).collect())];
    for (bit, shares) in row_bits.iter().enumerate() {
        claims.push((words(shares), 1, best.iter().map(|row| row >> bit & 1).collect()));
    }
    claims.extend([(winners.scores, bits, least), (winners.rows, winners.row_bits, best)]);
    Ok(claims)
}

#[test]
fn small_jobs_match_brute_force() {
    check(15_000_000, |party, me, rng, claims| {
        let tiny = (1..=9).flat_map(|rows| (1..=rows).map(move |k| (rows, k)));
        let edges = [31, 32, 33, 127, 128, 129, 1023, 1024, 1025].map(|rows| (rows, 1 + rows % 5));
        let random: Vec<_> = (0..70).map(|_| (rng.usize(20..700), rng.usize(1..=20))).collect();
        for (kind, (rows, k)) in tiny.chain(edges).chain(random).enumerate() {
            let bits = [23, 31, 2, 6, 32][kind % 5];
            claims.extend(against_brute_force(party, me, rng, (rows, bits, k, kind))?);
        }
        Ok(())
    });
}

#[test]
fn row_numbers_may_be_far_wider_than_scores() {
    let rows = (1 << 19) + 1;
    check(ots::top_k(rows, 2, 2), |party, me, _, claims| {
        let mut scores = vec![me as u32; rows];
        (scores[rows - 1], scores[rows / 2 + 1]) = (0, 0);
        let winners = party.top_k(scores, 2, 2)?;
        claims.push((winners.rows, winners.row_bits, vec![rows as u32 / 2 + 1, rows as u32 - 1]));
        Ok(())
    });
}

#[test]
fn large_jobs_match_brute_force() {
    for case @ (rows, bits, k, _) in
        [(100, 23, 100, 0), (101, 31, 100, 6), (3000, 23, 100, 6), (70_001, 23, 10, 6)]
    {
        check(ots::top_k(rows, bits, k) + ots::unpack(rows, bits, k), |party, me, rng, claims| {
            against_brute_force(party, me, rng, case).map(|made| claims.extend(made))
        });
    }
}
