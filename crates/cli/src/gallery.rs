//! `hushmatch gallery`.

use std::num::ParseFloatError;

use clap::{ArgGroup, Subcommand};
use hushmatch::{Engine, Gallery, GalleryOptions, GallerySearch, GallerySettings, Result, Scheme};

use crate::collection::{At, Labels, NewRows, Queries, one_of, print_added, print_count, print_matches};
use crate::output::Output;
use crate::progress;

const ENGINES: &[Engine] = &[Engine::Lattice, Engine::Classic(Scheme::Dgk)];

#[derive(Subcommand)]
pub enum Command {
    /// Add rows; the first add creates the gallery
    Add {
        #[command(flatten)]
        at: At,
        #[command(flatten)]
        rows: NewRows,
        /// Match only rows within this distance
        #[arg(long, value_name = "T", allow_hyphen_values = true)]
        threshold: Option<f64>,
        /// The largest k that a query may ask for, up to 100 [default: 10]
        #[arg(long, value_name = "K")]
        max_k: Option<u32>,
    },
    /// Find the nearest rows' labels, without showing the queries to the gallery
    Search {
        #[command(flatten)]
        at: At,
        #[command(flatten)]
        queries: Queries,
        /// The encryption to search with
        #[arg(long, default_value_t = Engine::Lattice, value_parser = one_of(ENGINES, Engine::name))]
        engine: Engine,
        /// The size of the dgk engine's modulus [default: 3072]
        #[arg(long, value_name = "N")]
        key_bits: Option<u32>,
    },
    /// Remove every row that has one of the labels
    Remove {
        #[command(flatten)]
        at: At,
        #[command(flatten)]
        labels: Labels,
    },
    /// Change what queries may ask and learn
    #[command(group(ArgGroup::new("settings").required(true).multiple(true)))]
    Set {
        #[command(flatten)]
        at: At,
        /// Match only rows within this distance, or `none`
        #[arg(long, value_name = "T", group = "settings", allow_hyphen_values = true, value_parser = threshold)]
        threshold: Option<Threshold>,
        /// The largest k that a query may ask for, up to 100
        #[arg(long, value_name = "K", group = "settings")]
        max_k: Option<u32>,
        /// Whether to answer on the dgk engine, where a modified client can read rows
        #[arg(long, value_name = "true|false", group = "settings", hide_possible_values = true)]
        serve_dgk: Option<bool>,
    },
    /// Show the gallery's size and settings
    Info {
        #[command(flatten)]
        at: At,
    },
}

/// Under its own name, since clap takes a nested `Option` for a flag whose value may be left out.
type Threshold = Option<f64>;

fn threshold(text: &str) -> Result<Threshold, ParseFloatError> {
    (!text.eq_ignore_ascii_case("none")).then(|| text.parse()).transpose()
}

impl Command {
    pub fn run(self, output: Output) -> Result<()> {
        match self {
            Self::Add { at, rows, threshold, max_k } => {
                let NewRows { metric, scale, precision, .. } = rows;
                let options = GalleryOptions { metric, scale, precision, threshold, max_k };
                print_added(output, with(&at, |gallery| gallery.add_with(&rows.open()?, &options))?)
            }
            Self::Search { at, queries, engine, key_bits } => {
                let search = GallerySearch { k: queries.k, engine, key_bits };
                print_matches(output, &with(&at, |gallery| gallery.search_with(&queries.open()?, &search))?)
            }
            Self::Remove { at, labels } => {
                print_count(output, "removed", with(&at, |gallery| gallery.remove(&labels.labels))?)
            }
            Self::Set { at, threshold, max_k, serve_dgk } => {
                let settings = GallerySettings { threshold, max_k, serve_dgk };
                output.fields(&with(&at, |gallery| gallery.set(&settings).and_then(|()| gallery.info()))?)
            }
            Self::Info { at } => output.fields(&with(&at, Gallery::info)?),
        }
    }
}

fn with<T>(at: &At, work: impl FnOnce(&Gallery) -> Result<T>) -> Result<T> {
    progress::show(|observer| work(&Gallery::open(at.place())?.observed(observer)))
}
