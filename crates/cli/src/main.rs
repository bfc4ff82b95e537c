//! The `hushmatch` binary.

use std::process::ExitCode;

/// A search makes and drops megabytes at a time. This allocator keeps them, on huge pages, where the system's would
/// fault each page in again.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    hushmatch_cli::run(std::env::args_os()).into()
}
