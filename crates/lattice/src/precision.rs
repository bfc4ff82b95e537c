use borsh::{BorshDeserialize, BorshSerialize};

/// How large quantised vectors may be.
///
/// With N the [`max_norm`](Self::max_norm), every engine is exact for a row x and a query q if either both norms
/// are at most N, or ‖x‖ ≤ 2N/3 and ‖q‖ ≤ 4N/3. In both cases |⟨x,q⟩| ≤ N² and ‖x − q‖² ≤ 4N².
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, BorshSerialize, BorshDeserialize)]
pub enum Precision {
    /// Norms up to 1,023.
    Standard,
    /// Norms up to 16,383.
    High,
}

hushmatch_base::named!(Precision, "precision", [Standard => "standard", High => "high"]);

impl Precision {
    /// The bound N.
    pub const fn max_norm(self) -> u32 {
        match self {
            Self::Standard => 1023,
            Self::High => 16383,
        }
    }

    /// The bits that hold 4N², the largest squared distance.
    pub const fn distance_bits(self) -> u32 {
        (4 * self.max_norm().pow(2)).ilog2() + 1
    }
}
