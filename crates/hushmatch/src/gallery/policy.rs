//! A gallery's settings, and the searches that they allow.

use borsh::{BorshDeserialize, BorshSerialize};
use hushmatch_protocols::gallery::MAX_K;
use serde::Deserialize;

use crate::messages::{Ask, Offer, Policy};
use crate::{Error, Metric, Result};

/// Changes to a gallery's settings. What is `None` stays as it is.
#[derive(Debug, Clone, Copy, Default, PartialEq, Deserialize, BorshSerialize, BorshDeserialize)]
#[serde(default, deny_unknown_fields)]
pub struct GallerySettings {
    /// The greatest distance that matches, or `Some(None)` for no limit.
    #[serde(deserialize_with = "present")]
    pub threshold: Option<Option<f64>>,
    /// The most labels that one query may ask for: 10 at first, and at most 100.
    pub max_k: Option<u32>,
    /// Whether a server answers on the `dgk` engine, where a dishonest client can read rows.
    pub serve_dgk: Option<bool>,
}

/// Tells a `null` from a missing field.
fn present<'de, D: serde::Deserializer<'de>>(field: D) -> std::result::Result<Option<Option<f64>>, D::Error> {
    Deserialize::deserialize(field).map(Some)
}

impl GallerySettings {
    /// Refuses what no gallery could take.
    pub(crate) fn check(&self, metric: Metric) -> Result<()> {
        if let Some(max_k) = self.max_k.filter(|max_k| !(1..=MAX_K).contains(max_k)) {
            return Err(Error::Usage(format!("max-k must be from 1 to {MAX_K}, not {max_k}")));
        }
        Ok(self.threshold.flatten().map_or(Ok(()), |threshold| metric.check_threshold(threshold))?)
    }

    pub(crate) fn apply(&self, policy: Policy, metric: Metric) -> Result<Policy> {
        self.check(metric)?;
        Ok(Policy {
            threshold: self.threshold.unwrap_or(policy.threshold),
            max_k: self.max_k.unwrap_or(policy.max_k),
            serve_dgk: self.serve_dgk.unwrap_or(policy.serve_dgk),
        })
    }
}

impl Policy {
    pub const DEFAULT: Self = Self { threshold: None, max_k: 10, serve_dgk: false };
}

impl Offer {
    /// Refuses a search that the gallery does not allow. The client asks first, and the host enforces it.
    pub fn admit(&self, ask: Ask) -> Result<()> {
        if !(1..=self.max_k.min(MAX_K).min(self.shape.rows)).contains(&ask.k) {
            let (k, max_k) = (ask.k, self.max_k);
            return Err(Error::Denied(format!(
                "k is {k}, but this gallery gives at most {max_k} labels a query; its owner can raise --max-k"
            )));
        }
        if ask.dgk && !self.serves_dgk {
            return Err(Error::Denied(
                "this gallery is not served on dgk; its owner can allow that with --serve-dgk true".into(),
            ));
        }
        Ok(())
    }
}
