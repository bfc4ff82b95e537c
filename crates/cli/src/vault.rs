//! `hushmatch vault`.

use std::path::{Path, PathBuf};

use clap::{Args, Subcommand};
use hushmatch::files::{self, Exporter};
use hushmatch::{Engine, Result, Vault, VaultOptions, VaultSearch};

use crate::arguments::KeyFile;
use crate::collection::{At, Labels, NewRows, Queries, one_of, print_added, print_count, print_matches};
use crate::output::{self, Output};
use crate::progress;

#[derive(Subcommand)]
pub enum Command {
    /// Encrypt and add rows; the first add creates the vault
    Add {
        #[command(flatten)]
        vault: Keyed,
        #[command(flatten)]
        rows: NewRows,
        /// The encryption; the first add fixes it [default: lattice]
        #[arg(long, value_parser = one_of(Engine::ALL, Engine::name))]
        engine: Option<Engine>,
        /// The size of a classic engine's modulus [default: 3072]
        #[arg(long, value_name = "N")]
        key_bits: Option<u32>,
    },
    /// Find the nearest rows' labels and distances, and verify them
    Search {
        #[command(flatten)]
        vault: Keyed,
        #[command(flatten)]
        queries: Queries,
        /// Match only rows within this distance
        #[arg(long, value_name = "T", allow_hyphen_values = true)]
        threshold: Option<f64>,
    },
    /// Remove every row that has one of the labels
    Remove {
        #[command(flatten)]
        vault: Keyed,
        #[command(flatten)]
        labels: Labels,
    },
    /// Decrypt the rows into a file, exactly as they were added
    Export {
        #[command(flatten)]
        vault: Keyed,
        /// The file to write, in any format that `add` reads
        vectors: PathBuf,
        /// Also write the labels to this file, one a line
        #[arg(long, value_name = "FILE")]
        labels: Option<PathBuf>,
    },
    /// Encrypt the vault anew under another key
    Rekey {
        #[command(flatten)]
        vault: Keyed,
        /// The key to use from now on, from `hushmatch keygen`
        #[arg(long, value_name = "FILE")]
        new_key: PathBuf,
    },
    /// Show the vault's size and settings
    Info(Keyed),
    /// Accept the stored state as the newest, after a restore from backup
    Trust(Keyed),
}

#[derive(Args)]
pub struct Keyed {
    #[command(flatten)]
    at: At,
    #[command(flatten)]
    key: KeyFile,
}

impl Keyed {
    fn with<T>(&self, work: impl FnOnce(&Vault) -> Result<T>) -> Result<T> {
        progress::show(|observer| work(&Vault::open(self.at.place(), &self.key.load()?)?.observed(observer)))
    }
}

impl Command {
    pub fn run(self, output: Output) -> Result<()> {
        match self {
            Self::Add { vault, rows, engine, key_bits } => {
                let NewRows { metric, scale, precision, .. } = rows;
                let options = VaultOptions { metric, scale, precision, engine, key_bits };
                print_added(output, vault.with(|vault| vault.add_with(&rows.open()?, &options))?)
            }
            Self::Search { vault, queries, threshold } => {
                let search = VaultSearch { k: queries.k, threshold };
                print_matches(output, &vault.with(|vault| vault.search_with(&queries.open()?, &search))?)
            }
            Self::Remove { vault, labels } => {
                print_count(output, "removed", vault.with(|vault| vault.remove(&labels.labels))?)
            }
            Self::Export { vault, vectors, labels } => {
                print_count(output, "exported", export(&vault, &vectors, labels.as_deref())?)
            }
            Self::Rekey { vault, new_key } => {
                let new_key = files::load_key(new_key)?;
                print_count(output, "rekeyed", vault.with(|vault| vault.rekey(&new_key)?.info())?.rows)
            }
            Self::Info(vault) => output.fields(&vault.with(Vault::info)?),
            Self::Trust(vault) => print_count(
                output,
                "trusted",
                vault.with(|vault| vault.trust().and_then(|()| vault.info()))?.rows,
            ),
        }
    }
}

fn export(vault: &Keyed, vectors: &Path, labels: Option<&Path>) -> Result<u64> {
    let mut exporter = labels.iter().try_fold(Exporter::create(vectors)?, Exporter::labels)?;
    let rows = vault.with(|vault| vault.export(&mut |batch| exporter.write(&batch)))?;
    let keeps_labels = exporter.keeps_labels();
    exporter.finish()?;
    if !keeps_labels {
        output::note("this format has no place for labels; --labels FILE writes them too");
    }
    Ok(rows)
}
