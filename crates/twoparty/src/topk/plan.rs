//! The shape of the tournament, and what it costs. It depends on the sizes alone.

use crate::{index_bits, ots};

/// The most levels that one heat climbs: eight nodes, all compared with each other.
const TALLEST_HEAT: u32 = 3;

/// The flights that it takes to rank and route one field of nodes.
const STAGE_FLIGHTS: usize = 11;

pub struct Plan {
    /// The nodes at the top.
    pub top: usize,
    /// From the rows up, the heats from each kept level to the next, as the levels that each climbs.
    pub stages: Vec<Vec<u32>>,
}

impl Plan {
    /// The cheapest plan, counted in comparisons.
    pub fn new(rows: usize, k: usize) -> Self {
        // A larger job can spend more bytes to save a flight.
        let flight = 2 * rows.isqrt();
        let ranking = |nodes: usize| pairs(nodes) + nodes * k / 3 + STAGE_FLIGHTS * flight;
        let mut best = (ranking(rows), Self { top: rows, stages: Vec::new() });
        for height in (1..index_bits(rows)).filter(|height| rows.div_ceil(1 << height) > k) {
            let top = rows.div_ceil(1 << height);
            for count in 1..=height {
                let (mut cost, mut nodes, mut stages) = (ranking(top), top, Vec::new());
                for stride in (0..count).map(|stage| (height + stage) / count) {
                    let (climbing, heats) = heats(nodes, stride, flight);
                    nodes <<= stride;
                    // Routing a kept node takes about a fifth of the bytes of a comparison.
                    cost += climbing + ranking(k << stride) + nodes / 5;
                    stages.insert(0, heats);
                }
                if cost < best.0 {
                    best = (cost, Self { top, stages });
                }
            }
        }
        best.1
    }

    /// The rows with their padding.
    pub fn leaves(&self) -> usize {
        self.top << self.strides().sum::<u32>()
    }

    /// The levels from each kept one to the next, from the top down.
    pub fn strides(&self) -> impl Iterator<Item = u32> {
        self.stages.iter().rev().map(|heats| heats.iter().sum())
    }
}

/// The cheapest heats that climb `levels` levels to leave `nodes` nodes, and their cost.
fn heats(nodes: usize, levels: u32, flight: usize) -> (usize, Vec<u32>) {
    let mut best = vec![(0, Vec::new())];
    for level in 1..=levels {
        let starting_with = |climb: u32| {
            let (cost, above) = &best[(level - climb) as usize];
            let comparisons = (nodes << (level - climb)) * pairs(1 << climb);
            // Larger heats also find their winner among the results, and select from every node.
            let extra = if climb > 1 { comparisons / 6 } else { 0 };
            (cost + comparisons + extra + (4 + climb as usize) * flight, [&[climb], &above[..]].concat())
        };
        best.extend((1..=level.min(TALLEST_HEAT)).map(starting_with).min());
    }
    best.swap_remove(levels as usize)
}

pub fn pairs(count: usize) -> usize {
    count * count.saturating_sub(1) / 2
}

/// The width of a rank, with a bit for its sign.
pub fn rank_bits(nodes: usize) -> u32 {
    index_bits(nodes) + 1
}

/// For `top_k` on `rows` scores.
pub fn top_k_ots(rows: usize, bits: u32, k: usize) -> usize {
    let (plan, width) = (Plan::new(rows, k), bits.max(index_bits(rows)));
    let (mut total, mut nodes) = (0, plan.leaves());
    for &climb in plan.stages.iter().flatten() {
        let selecting = if climb > 1 { ots::msb(nodes, 1 << climb) + nodes } else { nodes / 2 };
        nodes >>= climb;
        total += ots::msb(nodes * pairs(1 << climb), bits) + selecting;
    }
    for (nodes, parents) in plan.strides().map(|stride| (k << stride, k)).chain([(plan.top, 1)]) {
        let ties = if parents > 1 { pairs(nodes) } else { 0 };
        total += ots::msb(pairs(nodes) + pairs(parents), width) + ties + ots::round(pairs(nodes));
        total += ots::msb(nodes * k, rank_bits(nodes)) + 2 * nodes * k;
    }
    total
}

/// For `unpack` on the `k` best of `rows` scores.
pub fn unpack_ots(rows: usize, bits: u32, k: usize) -> usize {
    ots::msb(k * (1 + index_bits(rows) as usize), bits.max(index_bits(rows)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn plans_cover_the_rows_at_a_cost_in_proportion() {
        for rows in (0..=24).flat_map(|bits| [1 << bits, (1 << bits) / 2 + 1, (3usize << bits).div_ceil(4)]) {
            for k in [1, 2, 10, 100].map(|k| rows.min(k)) {
                let plan = Plan::new(rows, k);
                assert!(plan.top >= k && (rows..=rows.next_power_of_two()).contains(&plan.leaves()));
                assert!(
                    top_k_ots(rows, 23, k)
                        < 100_000 + 30 * rows + 50_000 * k * rows.ilog2().max(1) as usize / 4
                );
            }
        }
    }
}
