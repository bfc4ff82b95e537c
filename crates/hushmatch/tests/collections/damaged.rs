//! Galleries whose files pass their checksums and hold impossible values.

use std::fs;

use hushmatch::*;

use crate::support::*;

/// Adds a row to a gallery whose manifest has `bytes` at `from_end` bytes before its end.
fn add_after_overwriting(from_end: usize, bytes: [u8; 8]) -> Result<Added> {
    let (site, row) = (Site::new(), Vectors::one(vec![0.5, 0.25]).unwrap());
    site.gallery().add(&row).unwrap();
    let path = site.path("store/g/manifest");
    let mut manifest = fs::read(&path).unwrap();
    let at = manifest.len() - from_end;
    manifest[at..at + 8].copy_from_slice(&bytes);
    let checksum = crc32fast::hash(&manifest[16..]);
    manifest[12..16].copy_from_slice(&checksum.to_le_bytes());
    fs::write(path, manifest).unwrap();
    site.gallery().add(&row)
}

#[test]
fn an_impossible_norm_or_row_number_is_damage() {
    let (norm, next_number) = (9, 21);
    assert!(add_after_overwriting(norm, 1f64.to_le_bytes()).is_ok());
    assert!(add_after_overwriting(next_number, 7u64.to_le_bytes()).is_ok());
    for (from_end, bytes) in [(norm, f64::INFINITY.to_le_bytes()), (next_number, u64::MAX.to_le_bytes())] {
        assert!(matches!(add_after_overwriting(from_end, bytes), Err(Error::Unverified(_))));
    }
}
