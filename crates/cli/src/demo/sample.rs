//! The passages and questions that are built into the binary. `sample/README.md` says where they come from.

use std::fs;
use std::path::Path;

use hushmatch::files::VectorFile;
use hushmatch::{Error, Result, Source, Vectors};

pub const PASSAGES: &str = include_str!("../../sample/passages.txt");
pub const CREDIT: &str = "WordNet 3.0 (copyright 2006 Princeton University),\nembedded with all-MiniLM-L6-v2";

pub struct Sample {
    pub passages: Vectors<'static>,
    pub questions: Vec<(&'static str, Vec<f64>)>,
}

impl Sample {
    /// Reads the arrays as a user's would be read, by way of files in `folder`.
    pub fn load(folder: &Path) -> Result<Self> {
        let passages = rows(&folder.join("passages.npy"), include_bytes!("../../sample/passages.npy"))?;
        let questions = rows(&folder.join("questions.npy"), include_bytes!("../../sample/questions.npy"))?;
        Ok(Self {
            passages: Vectors::from_rows(&passages)?.with_labels(PASSAGES.lines())?,
            questions: include_str!("../../sample/questions.txt").lines().zip(questions).collect(),
        })
    }
}

fn rows(path: &Path, bytes: &[u8]) -> Result<Vec<Vec<f64>>> {
    fs::write(path, bytes).map_err(Error::storage("write", path.display()))?;
    let mut rows = Vec::new();
    VectorFile::open(path)?.read(&mut |batch| {
        rows.extend(batch.values().to_f64().chunks(batch.dimensions()).map(<[f64]>::to_vec));
        Ok(())
    })?;
    Ok(rows)
}
