//! Ten additively homomorphic schemes behind one trait, with Catalano-Fiore and DGK comparison.
