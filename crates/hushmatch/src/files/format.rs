use std::path::Path;

use super::binary::Number;
use super::invalid;
use crate::Result;

/// A kind of vector file, told by the end of its name.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Format {
    Npy,
    /// `.fvecs` or `.bvecs`.
    Vecs(Number),
    /// A text table, with the separator to write. Reading finds the separator for itself.
    Table(char),
    Json,
    JsonLines,
    Parquet,
}

impl Format {
    pub fn of(path: &Path) -> Result<Self> {
        let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        Ok(match &*extension {
            "npy" => Self::Npy,
            "fvecs" => Self::Vecs(Number::F32),
            "bvecs" => Self::Vecs(Number::U8),
            "csv" => Self::Table(','),
            "tsv" | "txt" => Self::Table('\t'),
            "json" => Self::Json,
            "jsonl" | "ndjson" => Self::JsonLines,
            "parquet" => Self::Parquet,
            _ => {
                let known = ".npy, .csv, .tsv, .txt, .json, .jsonl, .fvecs, .bvecs or .parquet";
                return Err(invalid(path, format!("the name of a vector file must end in {known}")));
            }
        })
    }
}
