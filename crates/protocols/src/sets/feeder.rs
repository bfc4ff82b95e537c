//! From elements to their keyed hashes, a batch at a time.
//!
//! The hash is LightMAC (Luykx, Preneel, Tischhauser and Yasuda, FSE 2016) on AES-128, a pseudorandom function,
//! with a last block of up to 15 bytes and their count. While more than 15 bytes remain, the next 12 and their
//! number are encrypted under the inner key and XORed into the last block, which is then encrypted under the
//! outer key. No block waits for another, so a whole batch fills the AES pipeline, and a short element takes one.

use std::ops::Range;

use caseless::Caseless;
use unicode_normalization::UnicodeNormalization;

use super::Sketch;
use super::table::{BATCH, Block};
use super::text::{digits, line_spans};

/// The most bytes in the last block.
const SHORT: usize = 15;
/// The bytes in each block before it.
const STRIDE: usize = 12;

/// For each length, the bits of a last block that hold the element.
const KEEP: [u128; SHORT + 1] = {
    let mut masks = [0; SHORT + 1];
    let mut len = 0;
    while len <= SHORT {
        masks[len] = (1 << (8 * len)) - 1;
        len += 1;
    }
    masks
};

/// Adds elements to a [`Sketch`] from one thread. They have all arrived once it is dropped.
///
/// An element is a string of bytes. Text is its UTF-8, an integer is its decimal digits, and the empty string is
/// no element, just as a blank line is none.
pub struct Feeder<'a> {
    sketch: &'a Sketch,
    fold: bool,
    /// The last block of each of `len` elements.
    lasts: Vec<Block>,
    len: usize,
    /// How many elements came before those.
    flushed: u64,
    /// The earlier blocks of long elements, and for each such element its number and how many are its own.
    earlier: Vec<Block>,
    owners: Vec<(usize, usize)>,
    folded: Vec<u8>,
}

impl<'a> Feeder<'a> {
    pub(super) fn new(sketch: &'a Sketch) -> Self {
        let (fold, lasts) = (sketch.options().fold, vec![Block::default(); BATCH]);
        Self {
            sketch,
            fold,
            lasts,
            len: 0,
            flushed: 0,
            earlier: Vec::new(),
            owners: Vec::new(),
            folded: Vec::new(),
        }
    }

    /// Adds one element.
    #[inline(never)]
    pub fn push(&mut self, element: &[u8]) {
        if self.fold { self.push_folded(element) } else { self.push_exact(element) }
    }

    /// Adds many elements, faster than one at a time.
    #[inline]
    pub fn extend<'e>(&mut self, elements: impl Iterator<Item = &'e [u8]>) {
        let short = |element: &&[u8]| (1..=SHORT).contains(&element.len()).then(|| pack(element));
        self.push_each(elements, short, Self::push);
    }

    /// Adds the element that spells `value` in decimal.
    pub fn push_integer(&mut self, value: impl Into<i128>) {
        self.push_exact(itoa::Buffer::new().format(value.into()).as_bytes());
    }

    /// Adds many integers, faster than one at a time.
    pub(super) fn push_integers<T: Copy + Into<i128>>(&mut self, values: &[T]) {
        let short = |&value: &T| {
            let value = u64::try_from(value.into()).ok().filter(|&value| value < 10u64.pow(SHORT as u32))?;
            let (text, len) = digits(value);
            Some(last_block(text, len))
        };
        self.push_each(values.iter().copied(), short, Self::push_integer);
    }

    /// Adds each line of `text` that is not blank, without the white space around it.
    pub fn push_lines(&mut self, text: &[u8]) {
        self.push_spans(text, line_spans(text));
    }

    /// How many elements it has taken, repeats included.
    pub fn count(&self) -> u64 {
        self.flushed + self.len as u64
    }

    /// Adds parts of `buffer`. Reading past a short element and masking spares a branch on its length.
    #[inline(always)]
    pub(super) fn push_spans(&mut self, buffer: &[u8], spans: impl Iterator<Item = Range<usize>>) {
        let short = |span: &Range<usize>| {
            let len = Some(span.end - span.start).filter(|len| (1..=SHORT).contains(len))?;
            Some(last_block(u128::from_le_bytes(*buffer.get(span.start..)?.first_chunk()?) & KEEP[len], len))
        };
        self.push_each(spans, short, |feeder, span| feeder.push(&buffer[span]));
    }

    /// An item goes to `other` unless `short` makes its one block. The inner loop calls nothing, and so keeps its
    /// state in registers.
    #[inline(always)]
    fn push_each<T>(
        &mut self,
        mut items: impl Iterator<Item = T>,
        short: impl Fn(&T) -> Option<Block>,
        other: impl Fn(&mut Self, T),
    ) {
        if self.fold {
            return items.for_each(|item| other(self, item));
        }
        loop {
            // The last block is left to `other`, which then flushes the batch.
            let (lasts, mut len) = (&mut self.lasts[..BATCH - 1], self.len);
            let stopped_at = loop {
                let Some(item) = items.next() else { break None };
                let (Some(last), Some(block)) = (lasts.get_mut(len), short(&item)) else { break Some(item) };
                *last = block;
                len += 1;
            };
            self.len = len;
            let Some(item) = stopped_at else { return };
            other(self, item);
        }
    }

    fn push_exact(&mut self, element: &[u8]) {
        if element.is_empty() {
            return;
        }
        let count = element.len().saturating_sub(SHORT).div_ceil(STRIDE);
        if count > 0 {
            self.earlier.extend((0..count).map(|number| {
                let mut block: Block = element[STRIDE * number..][..16].try_into().expect("it has 16 bytes");
                block[STRIDE..].copy_from_slice(&(number as u32).to_le_bytes());
                block
            }));
            self.owners.push((self.len, count));
        }
        self.lasts[self.len] = pack(&element[STRIDE * count..]);
        self.len += 1;
        if self.len == BATCH || self.earlier.len() >= 2 * BATCH {
            self.flush();
        }
    }

    /// Unicode's compatibility caseless form (definition D146). Bytes that are not UTF-8 stay as they are.
    fn push_folded(&mut self, element: &[u8]) {
        let mut folded = std::mem::take(&mut self.folded);
        folded.clear();
        if element.is_ascii() {
            folded.extend(element.iter().map(u8::to_ascii_lowercase));
        } else {
            for chunk in element.utf8_chunks() {
                for c in chunk.valid().nfd().default_case_fold().nfkd().default_case_fold().nfkd() {
                    folded.extend(c.encode_utf8(&mut [0; 4]).as_bytes());
                }
                folded.extend(chunk.invalid());
            }
        }
        self.push_exact(&folded);
        self.folded = folded;
    }

    fn flush(&mut self) {
        self.sketch.inner.encrypt(&mut self.earlier);
        let mut earlier = self.earlier.drain(..).map(u128::from_le_bytes);
        for (owner, count) in self.owners.drain(..) {
            let last = u128::from_le_bytes(self.lasts[owner]);
            self.lasts[owner] =
                earlier.by_ref().take(count).fold(last, |sum, block| sum ^ block).to_le_bytes();
        }
        let hashes = &mut self.lasts[..std::mem::take(&mut self.len)];
        self.flushed += hashes.len() as u64;
        self.sketch.outer.encrypt(hashes);
        self.sketch.table.add(hashes);
    }
}

impl Drop for Feeder<'_> {
    fn drop(&mut self) {
        self.flush();
    }
}

#[inline(always)]
fn last_block(bytes: u128, len: usize) -> Block {
    (bytes | (len as u128) << 120).to_le_bytes()
}

/// The last block for 1 to 15 bytes, by two loads that overlap.
#[inline(always)]
fn pack(bytes: &[u8]) -> Block {
    let len = bytes.len();
    let number = if let (Some(&head), Some(&tail)) = (bytes.first_chunk(), bytes.last_chunk()) {
        let high = u64::from_le_bytes(tail) >> 8 >> (8 * (SHORT - len));
        u128::from(high) << 64 | u128::from(u64::from_le_bytes(head))
    } else if let (Some(&head), Some(&tail)) = (bytes.first_chunk(), bytes.last_chunk()) {
        (u64::from(u32::from_le_bytes(tail)) << (8 * (len - 4)) | u64::from(u32::from_le_bytes(head))).into()
    } else {
        [0, len / 2, len - 1].iter().fold(0, |word, &at| word | u32::from(bytes[at]) << (8 * at)).into()
    };
    last_block(number, len)
}
