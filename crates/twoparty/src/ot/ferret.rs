//! Millions of correlated transfers from a few hundred thousand, at under a bit each.
//!
//! Yang, Weng, Lan, Zhang and Wang, "Ferret: Fast Extension for coRRElated oT with small communication"
//! (CCS 2020), with regular noise. A round runs in both directions at once.
//!
//! 1. The sender grows its [trees](tree) and sends their corrections. It keeps no leaf.
//! 2. When transfers are wanted, both parties grow one tree. Its leaves are transfers in which a single choice is
//!    1. Adding ten random entries of a table of earlier transfers to each makes the choices pseudorandom (LPN).
//! 3. Both keep a linear hash of all leaves, at points derived from the corrections, for the [`Audit`].
//!
//! The receiver's choices never depend on what the sender sends, so the audit can wait until a result is opened.

use bytemuck::{bytes_of, cast_slice};
use hushmatch_base::on_all_cores;
use rayon::prelude::*;
use zeroize::{DefaultIsZeroes, Zeroizing};

use super::block::{Block, ONE, digest, evaluate, mask, mask_at, masked, multiply, vectorised, xor};
use super::{Cots, Session, exchange_blocks, tree};
use crate::{Channel, Error, Result};

/// An instance of LPN with regular noise over a 10-local code.
#[derive(Clone, Copy)]
pub struct Lpn {
    /// The most trees in a round: the weight of the noise.
    trees: usize,
    /// The length of the secret.
    table: usize,
    /// The levels of a tree.
    depth: usize,
}

impl Lpn {
    /// `ferret_b9` of emp-ot's docs/lpn-security.md: 144 bits against the best attack that it counts.
    pub const SMALL: Self = Self { trees: 2400, table: 1 << 16, depth: 9 };
    /// `ferret_b11` of the same: 142 bits.
    pub const LARGE: Self = Self { trees: 3800, table: 1 << 18, depth: 11 };

    /// The transfers that a tree gives.
    pub const fn leaves(self) -> usize {
        1 << self.depth
    }

    /// The most transfers that a round gives.
    pub const fn capacity(self) -> usize {
        self.trees * self.leaves()
    }

    /// The transfers that a round consumes if it is to give `count`, or as many as it can.
    pub fn cost(self, count: usize) -> usize {
        self.table + count.div_ceil(self.leaves()).min(self.trees) * self.depth
    }
}

/// The table entries that go into each transfer.
const LOCALITY: usize = 10;

/// A sent and a received key. The two directions share the code, so one load serves both.
#[derive(Clone, Copy, Default)]
#[repr(align(32))]
struct Entry([u64; 4]);

impl DefaultIsZeroes for Entry {}

/// A round whose corrections have been exchanged.
pub struct Round {
    lpn: Lpn,
    table: Zeroizing<Vec<Entry>>,
    /// One transfer for each level of each tree.
    levels: Cots,
    corrections: Vec<Block>,
    /// The number of the first tree among all of the session.
    first_tree: u64,
    /// The points at which the leaves of a tree that is sent, and of one that is received, are hashed.
    points: [Block; 2],
    /// The second point to the powers 1, 2, 4 and so on.
    squares: Vec<Block>,
}

/// Room for one tree in each direction.
pub struct Scratch {
    pub cots: Cots,
    marks: Vec<u64>,
    code: Vec<Block>,
}

/// What a tree adds to the audit: the hashes of the sent leaves, the received leaves and the noise.
pub type Trace = [Block; 3];

impl Round {
    /// Step 1, for as many trees as `base` pays for.
    pub fn start(
        channel: &mut dyn Channel,
        session: &Session,
        audit: &mut Audit,
        delta: Block,
        lpn: Lpn,
        base: &Cots,
    ) -> Result<Self> {
        let entry = |(sent, received): (&Block, &Block)| Entry([sent[0], sent[1], received[0], received[1]]);
        let table = base.sent.iter().zip(base.received.iter()).take(lpn.table).map(entry).collect::<Vec<_>>();
        let trees = ((base.len() - lpn.table) / lpn.depth).min(lpn.trees);
        let [sent, received] =
            [&base.sent, &base.received].map(|keys| keys[lpn.table..][..trees * lpn.depth].to_vec().into());
        let levels = Cots { sent, received };

        let leaves = || Zeroizing::new(vec![[0; 2]; lpn.leaves()]);
        let grow = |leaves: &mut Zeroizing<Vec<_>>, keys| tree::grow(&session.trees, delta, keys, leaves);
        let ours: Vec<_> =
            on_all_cores(|| levels.sent.par_chunks(lpn.depth).map_init(leaves, grow).collect());
        let ours = ours.concat();
        let corrections = exchange_blocks(channel, &ours)?;

        let first_tree = audit.trees;
        let points = audit.admit(session, trees, [&ours, &corrections]);
        let squares = std::iter::successors(Some(points[1]), |&power| Some(multiply(power, power)));
        let squares = squares.take(lpn.depth).collect();
        Ok(Self { lpn, table: table.into(), levels, corrections, first_tree, points, squares })
    }

    pub fn trees(&self) -> usize {
        self.levels.len() / self.lpn.depth
    }

    pub fn leaves(&self) -> usize {
        self.lpn.leaves()
    }

    pub fn scratch(&self) -> Scratch {
        let len = self.leaves();
        let [sent, received] = [(); 2].map(|()| vec![[0; 2]; len].into());
        Scratch { cots: Cots { sent, received }, marks: vec![0; len], code: vec![[0; 2]; 2 * len] }
    }

    /// Steps 2 and 3: leaves the transfers of tree number `at` in `scratch`.
    pub fn expand(&self, session: &Session, delta: Block, at: usize, scratch: &mut Scratch) -> Trace {
        let Scratch { cots: Cots { sent, received }, marks, code } = scratch;
        let depth = self.lpn.depth;
        let keys = &self.levels.received[at * depth..][..depth];
        let position = keys.iter().rev().fold(0, |position, key| position << 1 | key[0] & 1);
        let corrections = &self.corrections[at * (depth - 1)..][..depth - 1];
        tree::grow(&session.trees, delta, &self.levels.sent[at * depth..][..depth], sent);
        tree::regrow(&session.trees, position, keys, corrections, received, marks);
        vectorised(
            #[inline(always)]
            || {
                sent.iter_mut().for_each(|key| *key = [key[0] & !1, key[1]]);
                received
                    .iter_mut()
                    .zip(&*marks)
                    .for_each(|(key, mark)| *key = [key[0] & !1 | mark & 1, key[1]]);
            },
        );
        let trace =
            [evaluate(sent, self.points[0]), evaluate(received, self.points[1]), self.weight(position)];
        session.code.stream(self.first_tree + at as u64, code);
        encode(&self.table, cast_slice(code), sent, received);
        trace
    }

    /// The weight of a received leaf in its tree's hash: the point to the power 2^depth − `position`.
    fn weight(&self, position: u64) -> Block {
        self.squares.iter().enumerate().fold(self.points[1], |weight, (bit, &square)| {
            multiply(weight, xor(square, masked(xor(square, ONE), mask(position >> bit))))
        })
    }
}

/// Adds to each transfer the table entries that its row of the public `code` names, in three bytes each.
fn encode(table: &[Entry], code: &[[u8; 32]], sent: &mut [Block], received: &mut [Block]) {
    let last = table.len().checked_sub(1).expect("the table is not empty");
    vectorised(
        #[inline(always)]
        || {
            for ((sent, received), row) in sent.iter_mut().zip(received).zip(code) {
                let mut sum = [sent[0], sent[1], received[0], received[1]];
                for term in 0..LOCALITY {
                    let index = bytemuck::pod_read_unaligned::<u32>(&row[3 * term..][..4]);
                    let Entry(entry) = table[index as usize & last];
                    sum = std::array::from_fn(|lane| sum[lane] ^ entry[lane]);
                }
                (*sent, *received) = ([sum[0], sum[1]], [sum[2], sum[3]]);
            }
        },
    );
}

/// The check that the sender's trees were well formed (Ferret's batched consistency check).
///
/// If they were, the hashes of the two parties' leaves differ by Δ times the hash of the noise. The receiver
/// turns 128 more transfers into shares of that product, and the sender shows a digest of its side.
#[derive(Default)]
pub struct Audit {
    trees: u64,
    /// For each direction, the points for leaves and for trees: a running hash of all corrections.
    challenges: [[Block; 2]; 2],
    sums: Option<Zeroizing<Trace>>,
}

impl Audit {
    /// The transfers that [`settle`](Self::settle) takes.
    pub const COST: usize = 128;

    fn admit(&mut self, session: &Session, trees: usize, corrections: [&[Block]; 2]) -> [Block; 2] {
        self.trees += trees as u64;
        for (challenge, corrections) in self.challenges.iter_mut().zip(corrections) {
            *challenge = digest(
                "hushmatch Ferret check",
                &[&session.id, bytes_of(challenge), cast_slice(corrections)],
            );
        }
        self.challenges.map(|[for_leaves, _]| for_leaves)
    }

    pub fn record(&mut self, trace: Trace) {
        let [[_, sent], [_, received]] = self.challenges;
        for ((sum, term), point) in
            self.sums.get_or_insert_default().iter_mut().zip(trace).zip([sent, received, received])
        {
            *sum = multiply(xor(*sum, term), point);
        }
    }

    pub fn is_due(&self) -> bool {
        self.sums.is_some()
    }

    /// Checks every tree since the last call, in two flights.
    pub fn settle(
        &mut self,
        channel: &mut dyn Channel,
        session: &Session,
        delta: Block,
        cots: &Cots,
    ) -> Result<()> {
        let [mut sent, mut received, mut noise] = *self.sums.take().unwrap_or_default();
        let unit = |bit: usize| bytemuck::cast::<u128, Block>(1 << bit);
        for (bit, &key) in cots.received.iter().enumerate() {
            noise = xor(noise, masked(unit(bit), mask(key[0])));
            received = xor(received, multiply(key, unit(bit)));
        }
        let flips = exchange_blocks(channel, &[noise])?[0];
        for (bit, &key) in cots.sent.iter().enumerate() {
            sent = xor(sent, multiply(xor(key, masked(delta, mask_at(flips, bit))), unit(bit)));
        }
        let show =
            |sum: Block| digest::<[Block; 2]>("hushmatch Ferret audit", &[&session.id, bytes_of(&sum)]);
        let shown = exchange_blocks(channel, &show(sent))?;
        let sound = subtle::ConstantTimeEq::ct_eq(shown.as_flattened(), show(received).as_flattened());
        bool::from(sound).then_some(()).ok_or(Error::Violation("the trees of its transfers are inconsistent"))
    }
}
