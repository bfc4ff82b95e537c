//! Both halves of the gallery's lattice engine run for real, against brute force.

use fastrand::Rng;
use hushmatch_protocols::gallery::engine::{Labels, Query, Shape, Table};
use hushmatch_protocols::gallery::lattice::{Index, answer, ask};
use hushmatch_protocols::{Error, Precision};
use hushmatch_twoparty::channel::{Recorder, Transcript, converse};
use hushmatch_twoparty::{Channel, Error::Violation};

fn shape(rows: u32, dimensions: u32, precision: Precision, label_bytes: u32) -> Shape {
    Shape { rows, dimensions, precision, label_bytes }
}

fn no_cutoff(shape: Shape) -> u32 {
    1 << shape.precision.distance_bits()
}

/// A vector in a random direction, just within `norm`.
fn vector(rng: &mut Rng, dimensions: u32, norm: u32) -> Vec<i16> {
    let direction: Vec<f64> = (0..dimensions).map(|_| rng.f64() - 0.5).collect();
    let length = direction.iter().map(|x| x * x).sum::<f64>().sqrt();
    direction.iter().map(|x| (x / length * f64::from(norm)) as i16).collect()
}

fn query(values: Vec<i16>) -> Query {
    Query { offset: values.iter().map(|&x| i32::from(x).pow(2) as u32).sum(), values }
}

/// Rows of length `norm` that are drawn from `kinds` different ones, with random labels.
fn table(rng: &mut Rng, shape: Shape, norm: u32, kinds: usize) -> Table {
    let kinds: Vec<_> = (0..kinds).map(|_| query(vector(rng, shape.dimensions, norm))).collect();
    let rows: Vec<_> = (0..shape.rows).map(|_| &kinds[rng.usize(..kinds.len())]).collect();
    Table {
        shape,
        values: rows.iter().flat_map(|row| row.values.iter().copied()).collect(),
        offsets: rows.iter().map(|row| row.offset).collect(),
        labels: (0..shape.rows * shape.label_bytes).map(|_| rng.u8(..)).collect(),
    }
}

/// Each row's squared distance and number, nearest first.
fn ranking(table: &Table, query: &Query) -> Vec<(u32, usize)> {
    let distance =
        |row: &[i16]| row.iter().zip(&query.values).map(|(&x, &q)| u32::from(x.abs_diff(q)).pow(2)).sum();
    let mut ranking: Vec<_> = table.values.chunks(query.values.len()).map(distance).zip(0..).collect();
    ranking.sort_unstable();
    ranking
}

/// Checks the answers against brute force, and returns the client's view.
fn check(table: &Table, k: usize, cutoff: u32, queries: &[Query]) -> Transcript {
    let (index, mut found) = (Index::new(table), Vec::new());
    let (asked, answered) = converse(
        |channel| {
            let mut recorder = Recorder::new(channel);
            ask(&mut recorder, &table.shape, k, queries, &mut |labels| found.push(labels))
                .map(|()| recorder.transcript)
        },
        |channel| answer(channel, &index, k, cutoff, queries.len()),
    );
    answered.unwrap();
    let labels: Vec<_> = table.labels.chunks(table.shape.label_bytes as usize).collect();
    let expected = |query| -> Labels {
        let nearest = ranking(table, query).into_iter().take(k);
        nearest.filter(|&(score, _)| score < cutoff).map(|(_, row)| labels[row].to_vec()).collect()
    };
    assert!(found == queries.iter().map(expected).collect::<Vec<_>>(), "{:?}, k = {k}", table.shape);
    asked.unwrap()
}

#[test]
fn finds_what_brute_force_finds() {
    let mut rng = Rng::with_seed(1);
    // Rows, dimensions, label bytes, k, and how many different rows there are.
    let cases = [
        (1, 1, 1, 1, 1),
        (2, 4097, 256, 2, 2),
        (65, 4097, 3, 3, 65),
        (100, 3, 256, 100, 5),
        (127, 128, 16, 1, 127),
        (513, 16, 255, 7, 40),
        (1024, 37, 1, 10, 1),
        (4095, 2, 16, 2, 4095),
        (4096, 1, 7, 5, 9),
        (4097, 1, 256, 1, 3),
        (9000, 24, 16, 17, 500),
    ];
    for (case, (rows, dimensions, label_bytes, k, kinds)) in cases.into_iter().enumerate() {
        for precision in [Precision::Standard, Precision::High] {
            let (shape, norm) = (shape(rows, dimensions, precision, label_bytes), precision.max_norm());
            let (row_norm, query_norm) =
                if case % 2 == 0 { (norm, norm) } else { (norm * 2 / 3, norm * 4 / 3) };
            let table = table(&mut rng, shape, row_norm, kinds);
            check(&table, k, no_cutoff(shape), &[query(vector(&mut rng, dimensions, query_norm))]);
        }
    }
}

#[test]
fn a_large_gallery_spans_several_passes_for_the_largest_k() {
    let mut rng = Rng::with_seed(2);
    let shape = shape(33 * 4096 + 1, 2, Precision::Standard, 5);
    let table = table(&mut rng, shape, 1023, 3000);
    check(&table, 100, no_cutoff(shape), &[query(vector(&mut rng, 2, 1023))]);
}

#[test]
fn a_batch_answers_in_order_across_passes() {
    let mut rng = Rng::with_seed(3);
    let shape = shape(300, 64, Precision::Standard, 2);
    let table = table(&mut rng, shape, 1023, 300);
    let queries: Vec<_> = (0..18).map(|_| query(vector(&mut rng, 64, 1023))).collect();
    check(&table, 2, no_cutoff(shape), &queries);
    check(&table, 2, no_cutoff(shape), &[]);
}

#[test]
fn the_farthest_possible_rows_still_match() {
    for precision in [Precision::Standard, Precision::High] {
        let (shape, norm) = (shape(3, 1, precision, 1), precision.max_norm() as i16);
        let offsets = vec![precision.max_norm().pow(2); 3];
        let table = Table { shape, values: vec![norm, -norm, norm], offsets, labels: vec![0, 128, 255] };
        check(&table, 3, no_cutoff(shape), &[query(vec![-norm]), query(vec![norm])]);
    }
}

#[test]
fn cutoffs_are_exact_and_sizes_show_neither_them_nor_the_query() {
    let mut rng = Rng::with_seed(4);
    // One gallery that is too small for a label scan, and one that has it.
    for shape in [shape(40, 8, Precision::High, 4), shape(3000, 8, Precision::Standard, 40)] {
        let mut sizes = Vec::new();
        for choice in 0..4 {
            let table = table(&mut rng, shape, 1023, shape.rows as usize / 2);
            let query = query(vector(&mut rng, 8, 300 * choice as u32));
            let third = ranking(&table, &query)[2].0;
            sizes.push(check(&table, 5, [0, third, third + 1, no_cutoff(shape)][choice], &[query]).sizes());
        }
        assert!(sizes.iter().all(|each| *each == sizes[0]));
    }
}

#[test]
fn what_each_side_receives_looks_uniform_even_for_all_zeros() {
    let shape = shape(3000, 8, Precision::Standard, 40);
    let table = Table { shape, values: vec![0; 24_000], offsets: vec![0; 3000], labels: vec![0; 120_000] };
    let view = check(&table, 5, no_cutoff(shape), &[query(vec![0; 8])]);
    let long: Vec<_> =
        view.sent.iter().chain(&view.received).filter(|message| message.len() >= 8192).collect();
    assert!(long.len() > 10);
    for message in long {
        let mut counts = [0.0f64; 256];
        message.iter().for_each(|&byte| counts[usize::from(byte)] += 1.0);
        let mean = message.len() as f64 / 256.0;
        let chi_squared: f64 = counts.iter().map(|count| (count - mean).powi(2) / mean).sum();
        assert!(chi_squared < 450.0, "{chi_squared} in {} bytes", message.len());
    }
}

#[test]
fn a_batch_of_equal_queries_repeats_no_bytes() {
    let shape = shape(300, 2, Precision::Standard, 256);
    let table = Table { shape, values: vec![0; 600], offsets: vec![0; 300], labels: vec![0; 76_800] };
    let view = check(&table, 2, no_cutoff(shape), &[(); 3].map(|()| query(vec![0; 2])));
    let mut seen = std::collections::HashSet::new();
    for message in view.sent.iter().chain(&view.received) {
        assert!(message.chunks_exact(16).all(|stretch| seen.insert(stretch)), "{} bytes", message.len());
    }
}

/// Sets every bit of the first message of a given length.
struct Spoiler<'a>(&'a mut dyn Channel, usize);

impl Channel for Spoiler<'_> {
    fn send(&mut self, message: Vec<u8>) -> hushmatch_twoparty::Result<()> {
        self.0.send(if message.len() == self.1 { vec![0xff; self.1] } else { message })
    }

    fn recv(&mut self) -> hushmatch_twoparty::Result<Vec<u8>> {
        self.0.recv()
    }
}

#[test]
fn a_malformed_query_is_refused() {
    let shape = shape(1, 1, Precision::Standard, 1);
    let index = Index::new(&table(&mut Rng::with_seed(5), shape, 1, 1));
    let length = hushmatch_lattice::shares::Parameters::search(1, 1, shape.precision).query_bytes();
    let (asked, answered) = converse(
        |channel| {
            ask(&mut Spoiler(channel, length), &shape, 1, &[query(vec![1])], &mut |_| panic!("no answer"))
        },
        |channel| answer(channel, &index, 1, 0, 1),
    );
    assert_eq!(answered, Err(Error::Channel(Violation("a query is malformed"))));
    assert!(asked.is_err());
}
