//! Times each step of a vault of 512 dimensions, packed as for a million rows: `cargo bench -p hushmatch-lattice`.

use std::hint::black_box;
use std::time::Instant;

use hushmatch_base::{Seed, random_bytes};
use hushmatch_lattice::Precision;
use hushmatch_lattice::vault::{Key, Parameters, block_rows};

const DIMENSIONS: usize = 512;

/// Far more than any cache holds.
const BLOCKS: usize = 32;

const BATCH: usize = 16;

/// Prints the best of several `runs` of `work`, divided among `count` of a `unit`, and returns the last result.
fn time<T>(name: &str, runs: usize, count: usize, unit: &str, work: impl Fn() -> T) -> T {
    let mut best = f64::INFINITY;
    let results = (0..runs).map(|_| {
        let start = Instant::now();
        let result = black_box(work());
        best = best.min(start.elapsed().as_secs_f64());
        result
    });
    let last = results.reduce(|_, later| later).expect("there is a run");
    println!("{name:16}{:12.3} µs a {unit}", best * 1e6 / count as f64);
    last
}

fn main() {
    let rows = block_rows(1_000_000, DIMENSIONS, Precision::Standard);
    let parameters = Parameters::new(DIMENSIONS, Precision::Standard, rows).expect("the shape is valid");
    let (key, seed) = (Key::new(parameters, &Seed::random()), random_bytes());
    let values: Vec<i16> = (0..rows * DIMENSIONS).map(|_| fastrand::i16(-45..=45)).collect();
    let query = &values[..DIMENSIONS];

    let block = time("encrypt rows", 20, rows, "row", || key.encrypt_block(&seed, &values));
    let (message, opener) = time("encrypt a query", 20, 1, "query", || key.encrypt_query(query));
    let prepare = || parameters.prepare(&message).expect("the query is well formed");
    time("prepare it", 20, 1, "query", prepare);

    let (stored, prepared) = (vec![block; BLOCKS], [(); BATCH].map(|()| prepare()));
    let blocks: Vec<_> = stored.iter().map(|block| (rows, block.as_slice())).collect();
    let queries = prepared.each_ref();
    let answers = time("scan", 20, BLOCKS * rows, "row", || parameters.scan(&queries[..1], &blocks));
    time("scan a batch", 3, BATCH * BLOCKS * rows, "row and query", || parameters.scan(&queries, &blocks));

    let products =
        time("open", 500, rows, "row", || opener.open(&seed, &answers[..parameters.answer_bytes(rows)]));
    let dot = |row: &[i16]| row.iter().zip(query).map(|(&x, &q)| i64::from(x) * i64::from(q)).sum::<i64>();
    assert!(products.into_iter().eq(values.chunks(DIMENSIONS).map(dot)));
}
