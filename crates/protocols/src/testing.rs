//! What the tests of several protocols share.

/// Pearson's test on the bytes' values, which uniform bytes fail less than once in 10^11 times.
#[track_caller]
pub fn assert_uniform<'a>(bytes: impl IntoIterator<Item = &'a u8>) {
    let mut counts = [0.0f64; 256];
    bytes.into_iter().for_each(|&byte| counts[usize::from(byte)] += 1.0);
    let expected = counts.iter().sum::<f64>() / 256.0;
    let statistic: f64 = counts.iter().map(|count| (count - expected).powi(2) / expected).sum();
    assert!(expected >= 16.0 && statistic < 460.0, "χ² = {statistic}, with {expected} for each value");
}
