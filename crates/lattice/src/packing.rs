//! Where values go in polynomials, so that one coefficient of a product is an inner product.
//!
//! With width w, polynomial j of a block holds values jw to jw + w − 1 of row r at X^(rw) to X^(rw + w − 1), and
//! polynomial j of a query holds the same values at X^0, X^-1 and so on. In the sum of their products, the
//! coefficient of X^(rw) is the inner product with row r.
//!
//! A query may carry a *batch* of b vectors. Then X^b takes the place of X, and vector i is shifted by X^i.

use crate::buffer::Wiped;
use crate::ring::DEGREE;

/// The sizes of a packing. `width` and `batch` are powers of two, whose product is at most [`DEGREE`].
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Packing {
    pub dimensions: usize,
    pub width: usize,
    pub batch: usize,
}

impl Packing {
    /// The packing that sends the fewest bytes, when a query's polynomial takes `up` and a block's answer `down`,
    /// among those that pad a row by at most 5%. More rows never make it wider.
    pub fn cheapest(rows: u64, dimensions: usize, batch: usize, up: usize, down: usize) -> Self {
        let traffic = |packing: &Self| {
            let coefficients = (u128::from(rows) * packing.stride() as u128).max(DEGREE as u128);
            (packing.polys() * up) as u128 * DEGREE as u128 + coefficients * down as u128
        };
        (0..=(DEGREE / batch).ilog2())
            .map(|bits| Self { dimensions, width: 1 << bits, batch })
            .filter(|packing| 20 * packing.polys() * packing.width <= 21 * dimensions)
            .min_by_key(traffic)
            .expect("a width of one pads nothing")
    }

    /// The polynomials in a query, and in a block.
    pub fn polys(self) -> usize {
        self.dimensions.div_ceil(self.width)
    }

    /// The distance between the results for neighbouring rows.
    pub fn stride(self) -> usize {
        self.width * self.batch
    }

    /// The most rows in a block.
    pub fn block_rows(self) -> usize {
        DEGREE / self.stride()
    }

    /// The coefficients of a block's polynomials, from its rows. Each run of [`DEGREE`] interleaves `batch` of them.
    pub fn pack_rows(self, rows: &[i16]) -> Wiped<i16> {
        assert!(rows.len() <= self.block_rows() * self.dimensions, "the rows fit a block");
        let mut packed = Wiped::zeroed(self.polys().div_ceil(self.batch) * DEGREE);
        // Constant widths turn the copies of narrow packings into single moves.
        match (self.batch, self.width) {
            (1, 1) => self.deal(rows, 1, &mut packed),
            (1, 2) => self.deal(rows, 2, &mut packed),
            (1, 4) => self.deal(rows, 4, &mut packed),
            (1, width) => self.deal(rows, width, &mut packed),
            _ => self.deal_interleaved(rows, &mut packed),
        }
        packed
    }

    #[inline(always)]
    fn deal(self, rows: &[i16], width: usize, packed: &mut [i16]) {
        // So many rows at a time fill whole cache lines of each polynomial, and stay in the cache themselves.
        const BAND: usize = 32;
        let (whole, rest) = (self.dimensions / width, self.dimensions % width);
        for (band, rows) in rows.chunks(BAND * self.dimensions).enumerate() {
            for (j, poly) in packed.chunks_exact_mut(DEGREE).enumerate() {
                let slots = poly[band * BAND * width..].chunks_exact_mut(width);
                for (slot, row) in slots.zip(rows.chunks(self.dimensions)) {
                    if j < whole {
                        slot.copy_from_slice(&row[j * width..][..width]);
                    } else {
                        slot[..rest].copy_from_slice(&row[j * width..]);
                    }
                }
            }
        }
    }

    fn deal_interleaved(self, rows: &[i16], packed: &mut [i16]) {
        for (r, row) in rows.chunks(self.dimensions).enumerate() {
            for (j, values) in row.chunks(self.width).enumerate() {
                let first = j / self.batch * DEGREE + r * self.stride() + j % self.batch;
                packed[first..].iter_mut().step_by(self.batch).zip(values).for_each(|(slot, &x)| *slot = x);
            }
        }
    }

    /// The coefficients of polynomial `j` of a query, from up to `batch` vectors. `encode` gets each value and the
    /// sign, 1 or −1, that it takes on from X^4096 = −1.
    pub fn pack_query<T: Copy, C: bytemuck::Pod>(
        self,
        vectors: &[T],
        j: usize,
        encode: impl Fn(T, i16) -> C,
    ) -> Wiped<C> {
        let mut packed = Wiped::zeroed(DEGREE);
        for (i, vector) in vectors.chunks(self.dimensions).enumerate() {
            for (c, &value) in vector.iter().skip(j * self.width).take(self.width).enumerate() {
                packed[(DEGREE + i - c * self.batch) % DEGREE] = encode(value, if c == 0 { 1 } else { -1 });
            }
        }
        packed
    }
}
