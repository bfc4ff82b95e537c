//! What every layer of hushmatch stands on: secret [`Seed`]s, the random stream [`Prg`], authenticated
//! encryption with [`Sealer`], and [`on_all_cores`].

mod names;
mod prg;
mod seal;
mod seed;
mod threads;

pub use prg::{Prg, random_bytes};
pub use seal::Sealer;
pub use seed::Seed;
pub use threads::{PerProcess, on_all_cores};
