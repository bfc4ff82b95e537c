//! Private set similarity.
