//! The `hushmatch` binary.

use std::process::ExitCode;

fn main() -> ExitCode {
    hushmatch_cli::run(std::env::args_os()).into()
}
