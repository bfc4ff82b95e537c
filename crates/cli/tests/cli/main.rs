//! The `hushmatch` binary, run as users run it.

mod harness;

mod basics;
