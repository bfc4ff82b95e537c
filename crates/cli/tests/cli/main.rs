//! The `hushmatch` binary, run as users run it.

mod collection;
mod harness;

mod basics;
mod server;
mod sets;
mod vault;
mod vectors;
