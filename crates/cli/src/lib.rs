//! The `hushmatch` command: arguments, progress and printing. The work is the library's.

mod arguments;
mod cluster;
mod collection;
mod demo;
mod gallery;
mod output;
mod progress;
mod serve;
mod sets;
mod token;
mod vault;

use std::ffi::OsString;
use std::path::PathBuf;

use clap::{CommandFactory, Parser, Subcommand};
use hushmatch::{Error, Key, Result, files};

pub use cluster::{ClusterOptions, run_on_cluster};
use output::Output;

/// Private similarity search: exact nearest neighbours and set similarity on data that stays hidden.
#[derive(Parser)]
#[command(name = "hushmatch", version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// Print one JSON object a line instead of a table
    #[arg(long, global = true, display_order = 100)]
    json: bool,
}

#[derive(Subcommand)]
enum Command {
    /// Search a built-in sample privately, and show what the server saw
    Demo,
    /// Make a key for vaults and sets
    Keygen {
        /// The file to create, for your eyes only; an existing one is never overwritten
        file: PathBuf,
    },
    /// Search plain rows with a private query
    #[command(subcommand)]
    Gallery(gallery::Command),
    /// Keep encrypted rows somewhere untrusted, and search them there
    #[command(subcommand)]
    Vault(vault::Command),
    /// Compare your set with another party's, and show it to nobody
    #[command(subcommand)]
    Sets(sets::Command),
    /// Serve a store to clients on the network
    Serve(serve::Serve),
    /// Add, list and revoke the tokens of a store
    #[command(subcommand)]
    Token(token::Command),
    /// Print a completion script for a shell
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

impl Command {
    fn run(self, output: Output) -> Result<()> {
        match self {
            Self::Demo => demo::run(output),
            Self::Keygen { file } => {
                files::save_key(&Key::generate(), &file)?;
                output::note(format!(
                    "wrote {}; keep a copy, as a lost key cannot be recovered",
                    file.display()
                ));
                output.json_only(&serde_json::json!({ "key": file.to_string_lossy() }))
            }
            Self::Gallery(command) => command.run(output),
            Self::Vault(command) => command.run(output),
            Self::Sets(command) => command.run(output),
            Self::Serve(serve) => serve::run(serve.config(), |host| host),
            Self::Token(command) => command.run(output),
            Self::Completions { shell } => {
                // Into memory, because the generator panics on a closed pipe.
                let mut script = Vec::new();
                clap_complete::generate(shell, &mut Cli::command(), "hushmatch", &mut script);
                output::print(String::from_utf8_lossy(&script).trim_end())
            }
        }
    }
}

/// Runs the command line `arguments`, which start with the program's name, and returns the exit status.
pub fn run(arguments: impl IntoIterator<Item = OsString>) -> u8 {
    exit_status(arguments, |Cli { command, json }| command.run(Output { json }))
}

fn exit_status<P: Parser>(
    arguments: impl IntoIterator<Item = OsString>,
    run: impl FnOnce(P) -> Result<()>,
) -> u8 {
    let parsed = match P::try_parse_from(arguments) {
        Ok(parsed) => parsed,
        Err(usage) => {
            usage.print().ok();
            return usage.exit_code() as u8;
        }
    };
    let Err(error) = run(parsed) else { return 0 };
    output::note(format!("error: {error}"));
    match error {
        Error::Usage(_) => 2,
        Error::Unverified(_) => 3,
        _ => 1,
    }
}
