use borsh::{BorshDeserialize, BorshSerialize};

use super::{Extent, Metric, Quantiser, Survey, agreement, rounding_slack};
use crate::rows::{Values, match_dimensions};
use crate::{Error, Precision};

/// The least agreement with float search that a chosen scale must reach.
const MIN_AGREEMENT: f64 = 0.95;

/// Below this many rows every add is measured. Above it, each growth by a quarter is.
const ALWAYS_MEASURE: u64 = 256;

/// Scales are these times a power of ten. Steps of about 10% keep a scale from giving away a row's norm, and keep
/// a growing collection from being rescaled often. Round numbers keep short decimals exact.
const GRID: [u8; 25] =
    [10, 11, 12, 13, 14, 15, 16, 18, 20, 22, 24, 26, 28, 30, 32, 36, 40, 44, 50, 54, 60, 64, 70, 80, 90];

/// What the user asked for on an add. What is `None` is kept, or chosen from the data.
#[derive(Debug, Clone, Copy, Default, PartialEq, BorshSerialize, BorshDeserialize)]
pub struct Wishes {
    /// The metric, which only the first add can choose.
    pub metric: Option<Metric>,
    /// A fixed scale.
    pub scale: Option<f64>,
    /// The least precision.
    pub precision: Option<Precision>,
}

impl Wishes {
    /// Refuses a scale that is not a positive number.
    pub fn check(&self) -> crate::Result<()> {
        match self.scale.filter(|scale| !(1e-100..=1e100).contains(scale)) {
            Some(scale) => Err(Error::Input(format!("the scale must be a positive number, not {scale}"))),
            None => Ok(()),
        }
    }
}

/// A collection's quantiser, and how well it ranks the collection's rows.
#[derive(Debug, Clone, Copy, PartialEq, BorshSerialize, BorshDeserialize)]
pub struct Calibration {
    /// The rule in force.
    pub quantiser: Quantiser,
    /// The share of float search's ten nearest that it returned on a sample.
    pub agreement: f64,
    /// How many rows may still be added before that is measured again.
    credit: u64,
}

/// The rows that a collection already has.
pub struct Stored {
    /// How they are quantised.
    pub calibration: Calibration,
    /// How many there are.
    pub rows: u64,
    /// The extent of each block.
    pub blocks: Vec<Extent>,
}

impl Calibration {
    /// Refuses wishes and dimensions that no rows could make right.
    pub fn check(stored: Option<&Self>, wishes: &Wishes, dimensions: usize) -> crate::Result<()> {
        wishes.check()?;
        let Some(Self { quantiser, .. }) = stored else { return Ok(()) };
        if let Some(metric) = wishes.metric.filter(|&metric| metric != quantiser.metric) {
            let fixed = quantiser.metric;
            return Err(Error::Input(format!(
                "the collection's metric is {fixed}, and cannot become {metric}"
            )));
        }
        match_dimensions("a new row", dimensions, quantiser.dimensions as usize)
    }

    /// The calibration for the stored rows and the surveyed ones together.
    ///
    /// `read` gives a stored block's rows. It is asked for a few blocks, evenly spaced, and only if the agreement
    /// has to be measured.
    pub fn plan<E: From<Error>>(
        stored: Option<&Stored>,
        wishes: &Wishes,
        survey: &Survey,
        read: impl FnMut(usize) -> Result<Values<'static>, E>,
    ) -> Result<Self, E> {
        let before = stored.map(|stored| &stored.calibration);
        Self::check(before, wishes, survey.dimensions)?;
        let old = before.map(|before| before.quantiser);
        let metric = old.map(|old| old.metric).or(wishes.metric).unwrap_or_default();
        survey.check(metric)?;
        let extent =
            stored.iter().flat_map(|stored| &stored.blocks).copied().fold(survey.extent, Extent::union);
        let fixed = wishes.scale.or(old.filter(|old| old.fixed).map(|old| old.scale));
        let least = wishes.precision.max(old.map(|old| old.precision)).unwrap_or(Precision::Standard);
        let (candidates, exact) = candidates(metric, survey.dimensions, extent, fixed, least)?;

        let rows = survey.rows() + stored.map_or(0, |stored| stored.rows);
        let calibrated = |quantiser, agreement| Self {
            quantiser,
            agreement,
            credit: if rows < ALWAYS_MEASURE { 0 } else { rows / 4 },
        };
        if exact {
            return Ok(Self { quantiser: candidates[0], agreement: 1.0, credit: 0 });
        }
        if let Some(before) =
            before.filter(|old| old.quantiser == candidates[0] && old.credit > survey.rows())
        {
            return Ok(Self { credit: before.credit - survey.rows(), ..*before });
        }
        let mut sample = stored.map_or(Ok(Vec::new()), |stored| stored.sample(survey.capacity(), read))?;
        sample.extend(&survey.sample);
        let mut agreement = 0.0;
        for quantiser in candidates {
            agreement = agreement::measure(&quantiser, extent, &sample)?;
            if agreement >= MIN_AGREEMENT || quantiser.fixed {
                return Ok(calibrated(quantiser, agreement));
            }
        }
        Err(Error::Input(format!(
            "these rows lie too close together for their size: even at high precision, search would find only {:.0}% \
             of the true nearest. Subtract a common offset, leave out outsized rows, or accept that with --scale",
            (agreement * 100.0).floor()
        ))
        .into())
    }
}

impl Stored {
    fn sample<E>(
        &self,
        capacity: usize,
        mut read: impl FnMut(usize) -> Result<Values<'static>, E>,
    ) -> Result<Vec<f64>, E> {
        let mut sample = Vec::new();
        for block in (0..self.blocks.len()).step_by((self.rows as usize).div_ceil(capacity).max(1)) {
            sample.extend(&*read(block)?.to_f64());
        }
        Ok(sample)
    }
}

/// The quantisers to try, cheapest first, and whether they keep every row exact.
fn candidates(
    metric: Metric,
    dimensions: usize,
    extent: Extent,
    fixed: Option<f64>,
    least: Precision,
) -> crate::Result<(Vec<Quantiser>, bool)> {
    let norm = if metric == Metric::Cosine || extent.norm == 0.0 { 1.0 } else { extent.norm };
    let largest = |precision| (metric.limits(precision).0 - rounding_slack(dimensions)) / norm;
    let with = |scale: &dyn Fn(f64) -> Option<f64>| -> Vec<Quantiser> {
        let (dimensions, fixed) = (dimensions as u32, fixed.is_some());
        (Precision::ALL.iter().copied().filter(|&precision| precision >= least))
            .filter_map(|precision| {
                Some(Quantiser { metric, precision, dimensions, scale: scale(largest(precision))?, fixed })
            })
            .collect()
    };
    if let Some(scale) = fixed {
        let fitting = with(&|largest| (scale <= largest).then_some(scale));
        if fitting.is_empty() {
            let most = on_grid(largest(Precision::High));
            return Err(Error::Input(format!("the rows do not fit at scale {scale}: choose {most} or less")));
        }
        return Ok((fitting, false));
    }
    let whole = with(&|largest| Some(on_grid(largest).floor()).filter(|&scale| scale >= 1.0));
    let exact = !extent.fractional && metric != Metric::Cosine && !whole.is_empty();
    Ok((if exact { whole } else { with(&|largest| Some(on_grid(largest))) }, exact))
}

/// The largest scale on the grid that is at most `limit`.
fn on_grid(limit: f64) -> f64 {
    let exponent = limit.log10().floor() as i32;
    // Parsed, since that gives the nearest float on every machine and `powi` does not.
    let scales = (exponent - 2..=exponent).flat_map(|power| GRID.map(|digits| format!("{digits}e{power}")));
    scales.filter_map(|scale| scale.parse().ok()).filter(|&scale| scale <= limit).fold(0.0, f64::max)
}
