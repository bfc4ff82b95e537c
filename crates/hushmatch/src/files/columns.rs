//! Which columns of a table are the vector, and which is the label. Text tables and Parquet follow one rule.

use super::excerpt;

/// What a column's name says of it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Name {
    Label,
    Vector,
    /// It names the row, so it is never a value, and is the label if there is no better one.
    Identity,
    /// It counts the rows, so it is never a value.
    Index,
    Other,
}

impl Name {
    pub fn of(name: &str) -> Self {
        let name = name.trim().to_lowercase();
        match &*name {
            "label" | "labels" => Self::Label,
            "embedding" | "embeddings" | "vector" => Self::Vector,
            "id" | "name" | "filename" => Self::Identity,
            "" | "#" | "index" | "idx" | "row" | "no" | "no." | "nr" | "level_0" => Self::Index,
            _ if name.ends_with("_id") || name.ends_with(" id") => Self::Identity,
            _ if name.starts_with("unnamed: ") || name.starts_with("__index_level_") => Self::Index,
            _ => Self::Other,
        }
    }
}

/// What a column's cells hold.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Number,
    /// A list of numbers in each cell.
    List,
    Text,
    /// Nothing that could be a value or a label.
    Unusable,
}

/// The columns to read, by position.
pub struct Choice {
    /// One column of lists, or any number of columns of numbers.
    pub values: Vec<usize>,
    pub list: bool,
    pub label: Option<usize>,
}

pub fn choose(columns: &[(Name, Kind)]) -> Result<Choice, String> {
    let all = |wanted: &dyn Fn(Name, Kind) -> bool| -> Vec<usize> {
        (0..columns.len()).filter(|&at| wanted(columns[at].0, columns[at].1)).collect()
    };
    let mut lists = all(&|name, kind| name == Name::Vector && kind == Kind::List);
    if lists.is_empty() {
        lists = all(&|name, kind| name == Name::Other && kind == Kind::List);
    }
    let list = match lists.len() {
        0 | 1 => !lists.is_empty(),
        _ => return Err("several columns hold lists; name only the right one `embedding`".into()),
    };
    let numbers = all(&|name, kind| kind == Kind::Number && matches!(name, Name::Vector | Name::Other));
    let values = if list { lists } else { numbers };
    if values.is_empty() {
        return Err("no column holds the vectors' numbers".into());
    }

    let named = all(&|name, kind| name == Name::Label && kind != Kind::List);
    if named.len() > 1 {
        return Err("several columns are named `label`".into());
    }
    let candidates = [
        named,
        all(&|name, kind| kind == Kind::Text && matches!(name, Name::Identity | Name::Index)),
        // Beside a list, other text is most often the passage that was embedded, and too long for a label.
        all(&|_, kind| kind == Kind::Text && !list).into_iter().filter(|&at| at < values[0]).collect(),
        all(&|name, kind| kind == Kind::Number && name == Name::Identity),
    ];
    Ok(Choice { values, list, label: candidates.concat().first().copied() })
}

/// The position of the column called `wanted`: exactly, or else in another letter case.
pub fn find(names: &[impl AsRef<str>], wanted: &str) -> Option<usize> {
    let names = || names.iter().map(|name| name.as_ref().trim());
    let folded = wanted.trim().to_lowercase();
    names().position(|name| name == wanted).or_else(|| names().position(|name| name.to_lowercase() == folded))
}

/// Why [`find`] found nothing.
pub fn not_found(names: &[impl AsRef<str>], wanted: &str) -> String {
    let shown: Vec<String> = names.iter().take(12).map(|name| excerpt(name.as_ref())).collect();
    format!("there is no column {} among [{}]", excerpt(wanted), shown.join(", "))
}
