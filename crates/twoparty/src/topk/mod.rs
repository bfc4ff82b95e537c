//! The k least of n shared scores, exactly and in order, with ties to the earlier row.
//!
//! **Up.** A tournament on neighbouring rows runs until few nodes are left. Its heats are pairs while bytes count
//! most, and grow as flights come to. Some of its levels are kept.
//!
//! **Down.** The nodes in play are ranked by comparing all pairs. The best k are [routed](Party::route) to k slots
//! with their numbers and all that was kept below them, and their children come into play. A node outside the best
//! k is beaten by k rows, so it holds no winner. When the nodes are rows, the slots hold the answer.
//!
//! So a row costs about one comparison, whatever k is.

mod plan;

use self::plan::{Plan, pairs, rank_bits};
pub use self::plan::{top_k_ots, unpack_ots};
use crate::{Bits, Party, Result, index_bits};

/// Shares of the best rows, best first.
pub struct Winners {
    /// Their scores, modulo 2^`score_bits`.
    pub scores: Vec<u32>,
    /// The `bits` that [`Party::top_k`] was given.
    pub score_bits: u32,
    /// Their row numbers, modulo 2^`row_bits`.
    pub rows: Vec<u32>,
    /// The [`index_bits`] of the number of rows.
    pub row_bits: u32,
}

/// Every `(i, j)` with `i < j < count`. The pair is number `pairs(j) + i`.
fn each_pair(count: usize) -> impl Iterator<Item = (usize, usize)> {
    (0..count).flat_map(|j| (0..j).map(move |i| (i, j)))
}

impl Party<'_> {
    /// The `k` least of `scores`, where `1 ≤ k ≤ scores.len() ≤ 2^24`.
    ///
    /// The scores are shared modulo 2^`bits` and lie below 2^(`bits` − 1).
    pub fn top_k(&mut self, mut scores: Vec<u32>, bits: u32, k: usize) -> Result<Winners> {
        assert!((1..=scores.len()).contains(&k), "k is from 1 to the number of rows");
        let (plan, row_bits) = (Plan::new(scores.len(), k), index_bits(scores.len()));
        let width = bits.max(row_bits);

        // Padding comes last, so it loses even to rows of the largest score.
        scores.resize(plan.leaves(), self.public((1 << (bits - 1)) - 1));
        let mut levels = vec![scores];
        for heats in &plan.stages {
            let mut level = self.least(&levels[levels.len() - 1], 1 << heats[0], bits)?;
            for climb in &heats[1..] {
                level = self.least(&level, 1 << climb, bits)?;
            }
            levels.push(level);
        }

        let mut numbers: Vec<u32> = (0..plan.top as u32).map(|node| self.public(node)).collect();
        let mut parents = vec![0];
        for stride in plan.strides() {
            let field = levels.pop().expect("a level is kept for each stride");
            let goes = self.best(&field, bits, &parents, width, k)?;
            parents = self.route_columns(&goes, k, &mut levels, &numbers, width)?;
            let children = |parent: &u32| {
                (0..1 << stride)
                    .map(|child| (parent << stride).wrapping_add(self.public(child)))
                    .collect::<Vec<_>>()
            };
            numbers = parents.iter().flat_map(children).collect();
        }
        let goes = self.best(&levels[0], bits, &parents, width, k)?;
        let rows = self.route_columns(&goes, k, &mut levels, &numbers, width)?;
        Ok(Winners { scores: levels.swap_remove(0), score_bits: bits, rows, row_bits })
    }

    /// Whether each winner scores below the cutoff, and the bits of its row number, lowest first.
    ///
    /// `cutoff` is a share: the side that knows it gives it, and the other 0. It is at most 2^(`score_bits` − 1).
    pub fn unpack(&mut self, winners: &Winners, cutoff: u32) -> Result<(Bits, Vec<Bits>)> {
        let (k, width) = (winners.rows.len(), winners.score_bits.max(winners.row_bits));
        let margins =
            winners.scores.iter().map(|score| score.wrapping_sub(cutoff) << (width - winners.score_bits));
        let raised =
            (1..=winners.row_bits).flat_map(|bits| winners.rows.iter().map(move |row| row << (width - bits)));
        let signs = self.msb(&margins.chain(raised).collect::<Vec<_>>(), width)?;
        Ok((signs.slice(0, k), (1..=winners.row_bits as usize).map(|bit| signs.slice(bit * k, k)).collect()))
    }

    /// The least score of each heat of `size` neighbours.
    fn least(&mut self, scores: &[u32], size: usize, bits: u32) -> Result<Vec<u32>> {
        if size == 2 {
            return self.lesser_of_pairs(scores, bits);
        }
        let gaps =
            scores.chunks(size).flat_map(|heat| each_pair(size).map(|(i, j)| heat[j].wrapping_sub(heat[i])));
        let second_is_less = self.msb(&gaps.collect::<Vec<_>>(), bits)?;
        // Each node gathers a bit for each rival that it beats.
        let mut wins = vec![0; scores.len()];
        for (heat, wins) in wins.chunks_mut(size).enumerate() {
            for (pair, (i, j)) in each_pair(size).enumerate() {
                let second_wins = second_is_less.get(heat * pairs(size) + pair);
                wins[i] = wins[i] << 1 | second_wins ^ self.public(1);
                wins[j] = wins[j] << 1 | second_wins;
            }
        }
        let unbeaten = self.all_set(&wins, size as u32 - 1)?;
        self.pick(&unbeaten, scores.len() / size, scores, bits)
    }

    fn lesser_of_pairs(&mut self, scores: &[u32], bits: u32) -> Result<Vec<u32>> {
        let pairs = scores.as_chunks().0;
        let gaps: Vec<u32> = pairs.iter().map(|&[left, right]| right.wrapping_sub(left)).collect();
        let right_is_less = self.msb(&gaps, bits)?;
        let steps = self.mux(&right_is_less, &gaps, bits)?;
        Ok(pairs.iter().zip(steps).map(|([left, _], step)| left.wrapping_add(step)).collect())
    }

    /// For each node of `field`, `k` bits that tell its rank, all clear if that is `k` or more.
    ///
    /// The nodes are the children, in order, of the nodes numbered `parents`, which are shared modulo 2^`width`.
    fn best(&mut self, field: &[u32], bits: u32, parents: &[u32], width: u32, k: usize) -> Result<Bits> {
        let (nodes, family) = (field.len(), field.len() / parents.len());
        let gaps = each_pair(nodes).map(|(i, j)| field[i].wrapping_sub(field[j]) << (width - bits));
        let order = each_pair(parents.len()).map(|(i, j)| parents[i].wrapping_sub(parents[j]));
        let [at_most, equal] = self.compare(&gaps.chain(order).collect::<Vec<_>>(), width)?;
        let mut wins = at_most.slice(0, pairs(nodes));
        if parents.len() > 1 {
            // Parents are in order of rank, so a tie may belong to the node that is listed second.
            let second_is_earlier = each_pair(nodes).map(|(i, j)| match (i / family, j / family) {
                (i, j) if i == j => 0,
                (i, j) => at_most.get(pairs(nodes) + pairs(j) + i) ^ self.public(1),
            });
            let second_is_earlier = second_is_earlier.collect();
            wins = &wins ^ &self.and(&equal.slice(0, pairs(nodes)), &second_is_earlier)?;
        }

        let mut ranks = vec![0u32; nodes];
        for ((i, j), win) in each_pair(nodes).zip(self.b2a(&wins, rank_bits(nodes))?) {
            ranks[i] = ranks[i].wrapping_add(self.public(1)).wrapping_sub(win);
            ranks[j] = ranks[j].wrapping_add(win);
        }
        let slots: Vec<u32> = (0..k as u32).map(|slot| self.public(slot)).collect();
        let misses = ranks.iter().flat_map(|rank| slots.iter().map(|&slot| rank.wrapping_sub(slot)));
        let [_, hits] = self.compare(&misses.collect::<Vec<_>>(), rank_bits(nodes))?;
        Ok(hits)
    }

    /// Routes each node's number and its part of each level. Leaves the levels of the `k` slots, and returns their
    /// numbers.
    fn route_columns(
        &mut self,
        goes: &Bits,
        k: usize,
        levels: &mut [Vec<u32>],
        numbers: &[u32],
        width: u32,
    ) -> Result<Vec<u32>> {
        let lens: Vec<usize> = levels.iter().map(|level| level.len() / numbers.len()).collect();
        let mut records = Vec::with_capacity(numbers.len() * (1 + lens.iter().sum::<usize>()));
        for (node, &number) in numbers.iter().enumerate() {
            records.push(number);
            levels.iter().zip(&lens).for_each(|(level, len)| records.extend(&level[node * len..][..*len]));
        }
        levels.fill(Vec::new());
        let routed = self.route(goes, k, &records, width)?;
        let split = |record: &[u32]| {
            let mut start = 1;
            for (level, &len) in levels.iter_mut().zip(&lens) {
                level.extend(&record[start..][..len]);
                start += len;
            }
            record[0]
        };
        Ok(routed.chunks(routed.len() / k).map(split).collect())
    }
}
