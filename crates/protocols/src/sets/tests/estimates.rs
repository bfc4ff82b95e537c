//! How good the estimate is, over many keys.

use super::super::consistency::Exposures;
use super::super::{Check, MAX_SLOTS, Similarity};
use super::*;

const KEYS: u64 = 1000;

#[test]
fn estimates_are_unbiased_tight_and_covered() {
    let cases = [
        ("tiny", 4096, 0..3, 1..5),
        ("as many elements as slots", 256, 0..170, 85..256),
        ("skewed", 4096, 0..100, 0..20_000),
        ("large", 1024, 0..20_000, 10_000..30_000),
        ("nearly equal", 256, 0..5000, 10..5000),
    ];
    for (name, slots, a, b) in cases {
        let truth = (a.end.min(b.end) - b.start) as f64 / b.end as f64;
        let compare = |key| {
            let equal = equal_slots(&sketch_of(key, slots, a.clone()), &sketch_of(key, slots, b.clone()));
            Similarity::new(equal, slots, Check::None)
        };
        let results: Vec<_> = (0..KEYS).map(compare).collect();
        let mean = |of: &dyn Fn(&Similarity) -> f64| results.iter().map(of).sum::<f64>() / KEYS as f64;
        let independent = truth * (1.0 - truth) / f64::from(slots);
        let bias = mean(&|result| result.jaccard - truth) / (independent / KEYS as f64).sqrt();
        let error = mean(&|result| (result.jaccard - truth).powi(2)) / independent;
        let coverage = mean(&|result| f64::from((result.low..=result.high).contains(&truth)));
        println!("{name}: bias {bias:.2} standard errors, squared error {error:.3}, coverage {coverage}");
        assert!(bias.abs() < 3.0, "{name}");
        assert!(error < 1.0, "{name}");
        assert!(coverage >= 0.94, "{name}");
    }
}

#[test]
fn the_interval_matches_a_published_table() {
    // Newcombe, "Two-sided confidence intervals for the single proportion" (1998), method 4.
    for (equal, slots, low, high) in
        [(81, 263, 0.2535, 0.3682), (0, 20, 0.0, 0.2005), (1, 29, 0.0018, 0.1963)]
    {
        let found = Similarity::new(equal, slots, Check::None);
        assert!((found.low - low).abs() < 1e-4 && (found.high - high).abs() < 1e-4, "{found:?}");
    }
}

#[test]
fn disjoint_and_empty_sets() {
    let large = |start| sketch_of(0, 4096, start..start + 10_000_000);
    assert_eq!(equal_slots(&large(0), &large(10_000_000)), 0);
    assert_eq!(equal_slots(&empty(0, 4096), &sketch_of(0, 4096, 1..2)), 0);
    assert_eq!(equal_slots(&empty(0, 4096), &empty(0, 4096)), 4096);
}

#[test]
fn tiny_sets_fill_the_most_slots() {
    let equal = equal_slots(&sketch_of(0, MAX_SLOTS, 0..3), &sketch_of(0, MAX_SLOTS, 1..5));
    assert!((f64::from(equal) / f64::from(MAX_SLOTS) - 0.4).abs() < 0.002);
}

#[test]
fn a_signature_tells_its_owner_the_size() {
    for size in [1, 2, 50, 4000, 300_000] {
        let found = Exposures::new(&sketch_of(0, 4096, 0..size).table.signature()).size();
        assert!(found.abs_diff(size) <= size / 20, "{found} for {size}");
    }
}
