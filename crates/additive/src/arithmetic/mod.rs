//! The arithmetic that the schemes share. None of it is generic: every group keeps its elements as limbs, so each
//! algorithm is written and compiled once.

pub mod binomial;
pub mod class_group;
pub mod crt;
pub mod curve;
pub mod group;
pub mod logarithm;
mod montgomery;
pub mod nat;
pub mod powers;
pub mod primes;
pub mod ring;
