//! Vector, label, column and set files, seeded with what NumPy, pandas and Arrow saved for the tests.

use std::fs;
use std::path::{Path, PathBuf};

use hushmatch::files::{Exporter, VectorFile};
use hushmatch::sets::SketchOptions;
use hushmatch::{Result, Sketch, Source, Vectors};

use crate::Case;
use crate::site::{KEY, rows, scratch};

const FORMATS: [&str; 9] = ["npy", "csv", "tsv", "txt", "json", "jsonl", "fvecs", "bvecs", "parquet"];

pub fn cases() -> Vec<Case> {
    let vectors = |format| case(format, |path| read(&VectorFile::open(path)?));
    let labels = |format| case(format, |path| read(&VectorFile::open(scratch("sample.npy"))?.labels(path)));
    let column = |format| case(format, |path| sketch(false).update_from_column(path, "label"));
    let lines = |format| case(format, |path| sketch(true).update_from_file(path));
    let mut cases = Vec::from(FORMATS.map(vectors));
    cases.extend([labels("txt"), labels("csv"), column("csv"), column("parquet"), lines("tsv")]);
    cases
}

fn case(format: &'static str, read: fn(&Path) -> Result<()>) -> Case {
    let saved = fs::read_dir("../crates/hushmatch/tests/files/saved").unwrap();
    let paths = saved.map(|entry| entry.unwrap().path()).chain([exported(format)]);
    let seeds = paths.filter(|path| path.extension().unwrap() == format).map(|path| fs::read(path).unwrap());
    let path = scratch(&format!("input.{format}"));
    Case::new(seeds.collect(), move |input| {
        fs::write(&path, input).unwrap();
        read(&path).ok();
    })
}

fn exported(format: &str) -> PathBuf {
    let path = scratch(&format!("sample.{format}"));
    let mut exporter = Exporter::create(&path).unwrap();
    let bytes = Vectors::new(vec![1.0f32, 2.0, 3.0, 4.0], 2).unwrap();
    exporter.write(&if format.ends_with("vecs") { bytes } else { rows(3) }).unwrap();
    exporter.finish().unwrap();
    path
}

/// A file that can be read has the rows that it says it has, and labels for all or for none.
fn read(file: &VectorFile) -> Result<()> {
    let (mut rows, mut labels, mut dimensions) = (0, 0, None);
    let mut even = true;
    file.read(&mut |batch| {
        rows += batch.rows();
        labels += batch.labels().map_or(0, <[String]>::len);
        even &= *dimensions.get_or_insert(batch.dimensions()) == batch.dimensions();
        Ok(())
    })?;
    assert!(even && file.count() == Some(rows as u64) && [0, rows].contains(&labels));
    Ok(())
}

fn sketch(fold: bool) -> Sketch {
    Sketch::new(&KEY, "room", SketchOptions { slots: 8, fold }).unwrap()
}
