//! The Rust twin of each binding's benchmark, which `bindings/bench` runs with a store to work in.

use std::time::Instant;

use hushmatch::{Error, Key, Result, Vault, Vectors};

const ROWS: usize = 100_000;
const DIMENSIONS: usize = 128;

fn median_ms<T>(runs: usize, mut work: impl FnMut(usize) -> Result<T>) -> Result<f64> {
    let timed = |run| {
        let start = Instant::now();
        work(run).map(|_| start.elapsed().as_secs_f64() * 1e3)
    };
    let mut times = (0..runs).map(timed).collect::<Result<Vec<_>>>()?;
    times.sort_by(f64::total_cmp);
    Ok(times[runs / 2])
}

fn main() -> Result<()> {
    let store = std::env::args().nth(1).ok_or_else(|| Error::Usage("give a store".into()))?;
    let mut state = 1u32;
    let next = |_| {
        state = state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        (state >> 8) as f32 / 16_777_216.0 - 0.5
    };
    let values: Vec<f32> = (0..ROWS * DIMENSIONS).map(next).collect();
    let labels: Vec<String> = (0..ROWS).map(|row| format!("row-{row}")).collect();
    let key = Key::generate();
    let open = |run| Vault::open(format!("{store}/{run}"), &key);

    let add =
        median_ms(3, |run| open(run)?.add(&Vectors::new(&values[..], DIMENSIONS)?.with_labels(&labels)?))?;
    let vault = open(0)?;
    let search = median_ms(101, |run| vault.search(&values[run * DIMENSIONS..][..DIMENSIONS], 10))?;
    println!(r#"{{"search_ms":{search:.3},"add_ms":{add:.3}}}"#);
    Ok(())
}
