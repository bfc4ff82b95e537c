//! The `hushmatch` command.

fn main() {}
