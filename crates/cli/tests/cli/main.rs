//! The `hushmatch` binary, run as users run it.

mod collection;
mod harness;

mod basics;
mod demo;
mod errors;
mod gallery;
mod server;
mod sets;
mod vault;
mod vectors;
