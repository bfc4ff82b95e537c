//! The tables of docs/engines.md: CPU time of both sides together, at 2,048 bits and 128 dimensions.
//!
//! Arguments narrow it to the engines of those names (`gallery` for the gallery on DGK), or give another key size.

use cpu_time::ProcessTime;
use hushmatch_additive::Scheme;
use hushmatch_base::Seed;
use hushmatch_protocols::gallery::{self, dgk};
use hushmatch_protocols::vault::engine::{Block, Encryptor, Scanner, Shape};
use hushmatch_protocols::vault::{classic, lattice};
use hushmatch_protocols::{Precision, Result};
use hushmatch_twoparty::channel::{Recorder, converse};

const DIMENSIONS: usize = 128;
const PRECISION: Precision = Precision::Standard;

fn main() -> Result<()> {
    let arguments: Vec<_> = std::env::args().skip(1).filter(|argument| argument != "--bench").collect();
    let bits = arguments.iter().find_map(|argument| argument.parse().ok()).unwrap_or(2048);
    let names: Vec<_> = arguments.iter().filter(|argument| argument.parse::<u32>().is_err()).collect();
    let wanted = |name: &str| names.is_empty() || names.iter().any(|wanted| *wanted == name);

    println!(
        "| Vault engine | Key generation | Add, a row | Search, fixed | Search, a row | Stored, a row | Query | Answer, a row |"
    );
    println!("|---|--:|--:|--:|--:|--:|--:|--:|");
    if wanted("lattice") {
        let shape = shape(lattice::block_rows(100_000, DIMENSIONS as u32, PRECISION));
        vault(
            "lattice",
            "none",
            &*lattice::encryptor(shape, &Seed::random())?,
            &*lattice::scanner(shape)?,
            shape,
        )?;
    }
    for scheme in Scheme::ALL.into_iter().filter(|scheme| wanted(scheme.name())) {
        // The search for primes takes a very uneven time, so this is a mean.
        let (keys, seconds) =
            timed(|| (0..3).map(|_| classic::generate(scheme, bits, &|| true)).collect::<Result<Vec<_>>>());
        let (keys, shape) = (keys?.remove(0), shape(classic::block_rows(DIMENSIONS as u32)));
        let owner = classic::encryptor(scheme, shape, &keys.secret, &Seed::random())?;
        vault(
            scheme.name(),
            &time(seconds / 3.0),
            &*owner,
            &*classic::scanner(scheme, shape, &keys.public)?,
            shape,
        )?;
    }
    if wanted("gallery") { gallery(bits) } else { Ok(()) }
}

fn shape(block_rows: u32) -> Shape {
    Shape { dimensions: DIMENSIONS as u32, precision: PRECISION, block_rows }
}

/// Adds one full block and searches it once.
fn vault(
    name: &str,
    generation: &str,
    owner: &dyn Encryptor,
    server: &dyn Scanner,
    shape: Shape,
) -> Result<()> {
    let rows = shape.block_rows as usize;
    let (values, query) = (vectors(rows), vectors(1));
    let (bytes, add) = timed(|| owner.encrypt_block(&[0; 32], &values));
    let ((prepared, opener), fixed) = timed(|| {
        let (sent, opener) = owner.encrypt_query(&query);
        (server.prepare(&sent), opener)
    });
    let prepared = [prepared?];
    let (found, search) =
        timed(|| opener.open(&[0; 32], rows, &server.scan(&prepared, &[Block { rows, bytes: &bytes }])));
    assert!(found.into_iter().eq(values.chunks(DIMENSIONS).map(|row| dot(row, &query))), "{name} is wrong");

    let times = [add / rows as f64, fixed, search / rows as f64].map(time).join(" | ");
    let sizes =
        [bytes.len() / rows, owner.query_bytes(), owner.answer_bytes(rows) / rows].map(size).join(" | ");
    println!("| `{name}` | {generation} | {times} | {sizes} |");
    Ok(())
}

/// Finds the nearest of 1,000 rows.
fn gallery(bits: u32) -> Result<()> {
    const ROWS: usize = 1000;
    let shape = gallery::engine::Shape {
        rows: ROWS as u32,
        dimensions: DIMENSIONS as u32,
        precision: PRECISION,
        label_bytes: 16,
    };
    let (values, query) = (vectors(ROWS), vectors(1));
    let offsets = values.chunks(DIMENSIONS).map(|row| dot(row, row) as u32).collect();
    let nearest =
        values.chunks(DIMENSIONS).map(|row| dot(row, row) - 2 * dot(row, &query)).zip(0u128..).min();
    let table = gallery::engine::Table {
        shape,
        values,
        offsets,
        labels: (0..ROWS as u128).flat_map(u128::to_le_bytes).collect(),
    };
    let queries = [gallery::engine::Query { offset: dot(&query, &query) as u32, values: query }];

    let (key, generation) = timed(|| dgk::ClientKey::generate(bits, &|| true));
    let (key, mut found) = (key?, Vec::new());
    let ((asked, traffic), search) = timed(|| {
        converse(
            |channel| dgk::ask(channel, &key, &shape, 1, &queries, &mut |labels| found = labels.concat()),
            |channel| {
                let mut recorder = Recorder::new(channel);
                dgk::answer(&mut recorder, &table, 1, u32::MAX, 1).map(|()| recorder.transcript.bytes())
            },
        )
    });
    asked?;
    assert_eq!(Some(found), nearest.map(|(_, row)| row.to_le_bytes().to_vec()));
    println!("\n| Gallery engine | Key generation | Search, a row | Traffic, a row |\n|---|--:|--:|--:|");
    println!("| `dgk` | {} | {} | {} |", time(generation), time(search / ROWS as f64), size(traffic? / ROWS));
    Ok(())
}

fn vectors(count: usize) -> Vec<i16> {
    let mut rng = fastrand::Rng::with_seed(count as u64);
    (0..count * DIMENSIONS).map(|_| rng.i16(-90..=90)).collect()
}

fn dot(a: &[i16], b: &[i16]) -> i64 {
    a.iter().zip(b).map(|(&a, &b)| i64::from(a) * i64::from(b)).sum()
}

fn timed<T>(work: impl FnOnce() -> T) -> (T, f64) {
    let start = ProcessTime::now();
    (work(), start.elapsed().as_secs_f64())
}

fn time(seconds: f64) -> String {
    let (value, unit) = match seconds {
        1.0.. => (seconds, "s"),
        1e-3.. => (seconds * 1e3, "ms"),
        _ => (seconds * 1e6, "µs"),
    };
    format!("{value:.*} {unit}", usize::from(value < 10.0))
}

fn size(bytes: usize) -> String {
    if bytes < 10_000 { format!("{bytes} B") } else { format!("{} kB", (bytes + 500) / 1000) }
}
