//! What the demo prints: a few paragraphs, or a JSON line for each job.

use bytesize::ByteSize;
use hushmatch::sets::Similarity;
use hushmatch::{Match, Result};
use serde::Serialize;
use serde_json::json;

use super::sample::CREDIT;
use crate::output::{self, Output};

#[derive(Serialize)]
pub struct Cost {
    pub seconds: f64,
    pub server_received: u64,
    pub server_sent: u64,
}

#[derive(Serialize)]
pub struct Search {
    pub question: &'static str,
    pub matches: Vec<Match>,
    #[serde(flatten)]
    pub cost: Cost,
}

#[derive(Serialize)]
pub struct Stored {
    pub bytes: u64,
    pub passages: usize,
    /// How many of the passages can be found in the server's files.
    pub readable: usize,
}

#[derive(Serialize)]
pub struct Comparison {
    pub size: usize,
    #[serde(flatten)]
    pub similarity: Similarity,
    pub exact: f64,
    #[serde(flatten)]
    pub cost: Cost,
}

pub fn introduction(output: Output, passages: usize) -> Result<()> {
    let build = if cfg!(debug_assertions) { "\nThis is a debug build, so the times are slow." } else { "" };
    let text = format!(
        "The sample is {passages} ailments from {CREDIT}.\n\
         A server is running on loopback. The demo counts the bytes on its wire and reads its disk.{build}"
    );
    if output.json { Ok(()) } else { output::print(text) }
}

pub fn gallery(output: Output, searches: &[Search], stored: &Stored) -> Result<()> {
    let title =
        "GALLERY  The server owns the passages. You learn the nearest, and it never sees your question.";
    let learnt = format!("that {} searches ran, each for the nearest {}", searches.len(), super::K);
    collection(output, "gallery", title, &learnt, searches, stored)
}

pub fn vault(output: Output, searches: &[Search], stored: &Stored) -> Result<()> {
    let title =
        "VAULT  You own the passages. The server stores and searches them encrypted, and you verify it.";
    let learnt = format!("the vault's size, and that {} searches ran", searches.len());
    collection(output, "vault", title, &learnt, searches, stored)
}

fn collection(
    output: Output,
    job: &str,
    title: &str,
    learnt: &str,
    searches: &[Search],
    stored: &Stored,
) -> Result<()> {
    let mut lines = Vec::new();
    for Search { question, matches, cost } in searches {
        lines.push(("Question", (*question).into()));
        lines.extend(matches.iter().enumerate().map(|(at, Match { label, distance, .. })| {
            let distance = distance.map_or(String::new(), |distance| format!(" ({distance:.3})"));
            (if at == 0 { "Answers" } else { "" }, format!("{}. {label}{distance}", at + 1))
        }));
        lines.extend(cost.lines());
        lines.push(("", String::new()));
    }
    let Stored { bytes, passages, readable } = stored;
    lines.push((
        "Its disk",
        format!("{}, in which {readable} of {passages} passages can be read", size(*bytes)),
    ));
    lines.push(("It learnt", learnt.into()));
    section(output, &json!({ "job": job, "searches": searches, "stored": stored }), title, &lines)
}

pub fn sets(output: Output, comparison: &Comparison) -> Result<()> {
    let Comparison { size, similarity: Similarity { jaccard, low, high, .. }, exact, cost } = comparison;
    let title = "SETS  Two clinics compare their lists through the server, which must prove its count.";
    let mut lines = vec![
        ("Question", format!("How alike are our two lists of {size} ailments?")),
        (
            "Answer",
            format!(
                "Jaccard similarity {jaccard:.3}, from {low:.3} to {high:.3} at 95%; in truth {exact:.3}"
            ),
        ),
    ];
    lines.extend(cost.lines());
    lines.push(("It learnt", "the similarity, and no ailment or list's size".into()));
    section(output, &json!({ "job": "sets", "comparison": comparison }), title, &lines)
}

impl Cost {
    fn lines(&self) -> [(&'static str, String); 2] {
        let (received, sent) = (size(self.server_received), size(self.server_sent));
        [
            ("Time", format!("{:.0} ms", self.seconds * 1e3)),
            (
                "Server saw",
                format!("{received} in and {sent} out, with your data only ever encrypted or masked"),
            ),
        ]
    }
}

fn size(bytes: u64) -> String {
    ByteSize(bytes).display().si().to_string()
}

fn section(output: Output, json: &impl Serialize, title: &str, lines: &[(&str, String)]) -> Result<()> {
    if output.json {
        return output.json_only(json);
    }
    output::print(format!("\n{title}\n"))?;
    output::print_table(lines.iter().map(|(name, text)| vec![format!("  {name}"), text.clone()]))
}
