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
use super::table::{BATCH, Block, join};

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
    lasts: Box<[Block; BATCH]>,
    len: usize,
    /// The earlier blocks of long elements, and whose they are.
    earlier: Vec<Block>,
    owners: Vec<u16>,
    folded: Vec<u8>,
}

impl<'a> Feeder<'a> {
    pub(super) fn new(sketch: &'a Sketch) -> Self {
        let (fold, lasts) = (sketch.options().fold, Box::new([Block::default(); BATCH]));
        Self { sketch, fold, lasts, len: 0, earlier: Vec::new(), owners: Vec::new(), folded: Vec::new() }
    }

    /// Adds one element.
    #[inline]
    pub fn push(&mut self, element: &[u8]) {
        if self.fold { self.push_folded(element) } else { self.push_exact(element) }
    }

    /// Adds the element that spells `value` in decimal.
    #[inline]
    pub fn push_unsigned(&mut self, value: u64) {
        if value >= 10u64.pow(SHORT as u32) {
            return self.push_wide(false, value);
        }
        let digits = u128::from(eight_digits(value % E8)) << 64 | u128::from(eight_digits(value / E8));
        let zeros = (digits | 1 << 120).trailing_zeros() as usize / 8;
        self.push_last((digits | u128::from_le_bytes([b'0'; 16])) >> (8 * zeros), 16 - zeros);
    }

    /// Adds the element that spells `value` in decimal.
    #[inline]
    pub fn push_signed(&mut self, value: i64) {
        if value < 0 { self.push_wide(true, value.unsigned_abs()) } else { self.push_unsigned(value as u64) }
    }

    /// Adds each line of `text` that is not blank, and counts them. A line ends at LF, CR or the end of `text`.
    pub fn push_lines(&mut self, text: &[u8]) -> u64 {
        let (groups, rest) = text.as_chunks::<64>();
        let mut last = [0; 64];
        last[..rest.len()].copy_from_slice(rest);
        last[rest.len()] = b'\n';
        let (mut start, mut count) = (0, 0);
        for (number, group) in groups.iter().chain([&last]).enumerate() {
            let mut ends = line_ends(group);
            while ends != 0 {
                let end = 64 * number + ends.trailing_zeros() as usize;
                if start < end && (text[start] > b' ' || !text[start..end].trim_ascii().is_empty()) {
                    self.push_within(text, start..end);
                    count += 1;
                }
                start = end + 1;
                ends &= ends - 1;
            }
        }
        count
    }

    /// Adds `buffer[span]`. Reading past a short element and masking spares a branch on its length.
    #[inline(always)]
    pub(super) fn push_within(&mut self, buffer: &[u8], span: Range<usize>) {
        let len = span.end - span.start;
        match buffer[span.start..].first_chunk() {
            Some(&bytes) if (1..=SHORT).contains(&len) && !self.fold => {
                self.push_last(u128::from_le_bytes(bytes) & KEEP[len], len);
            }
            _ => self.push(&buffer[span]),
        }
    }

    #[inline]
    fn push_exact(&mut self, element: &[u8]) {
        match element.len() {
            0 => {}
            len @ 1..=SHORT => self.push_last(pack(element), len),
            _ => self.push_long(element),
        }
    }

    fn push_long(&mut self, mut rest: &[u8]) {
        let mut number = 0u32;
        let owner = self.len;
        self.lasts[owner] = Block::default();
        while let Some(&bytes) = rest.first_chunk::<16>() {
            let block = u128::from_le_bytes(bytes) & KEEP[STRIDE] | u128::from(number) << (8 * STRIDE);
            self.earlier.push(block.to_le_bytes());
            self.owners.push(owner as u16);
            if self.earlier.len() == BATCH {
                self.absorb_earlier();
            }
            (number, rest) = (number.wrapping_add(1), &rest[STRIDE..]);
        }
        self.push_last(pack(rest) ^ u128::from_le_bytes(self.lasts[owner]), rest.len());
    }

    fn push_wide(&mut self, negative: bool, magnitude: u64) {
        let words = [magnitude / E8 / E8, magnitude / E8 % E8, magnitude % E8];
        let mut text = words.map(|word| (eight_digits(word) | u64::from_le_bytes([b'0'; 8])).to_le_bytes());
        let text = text.as_flattened_mut();
        let start = text.len() - 1 - magnitude.ilog10() as usize;
        text[start - 1] = b'-';
        self.push_exact(&text[start - usize::from(negative)..]);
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

    #[inline(always)]
    fn push_last(&mut self, bytes: u128, len: usize) {
        self.lasts[self.len] = join(bytes as u64, (bytes >> 64) as u64 ^ (len as u64) << 56);
        self.len += 1;
        if self.len == BATCH {
            self.flush();
        }
    }

    fn absorb_earlier(&mut self) {
        self.sketch.inner.encrypt(&mut self.earlier);
        for (block, owner) in self.earlier.drain(..).zip(self.owners.drain(..)) {
            let last = &mut self.lasts[usize::from(owner)];
            *last = (u128::from_le_bytes(*last) ^ u128::from_le_bytes(block)).to_le_bytes();
        }
    }

    #[inline(never)]
    fn flush(&mut self) {
        self.absorb_earlier();
        let hashes = &mut self.lasts[..std::mem::take(&mut self.len)];
        self.sketch.outer.encrypt(hashes);
        self.sketch.table.add(hashes);
    }
}

impl Drop for Feeder<'_> {
    fn drop(&mut self) {
        self.flush();
    }
}

/// Whether `bytes` are UTF-8 with no NUL, which would betray UTF-16 or a binary file.
pub fn is_text(bytes: &[u8]) -> bool {
    // One vector pass settles it for ASCII: only NUL and the bytes from 0x80 up are not positive.
    let least = bytes.iter().fold(i8::MAX, |least, &byte| least.min(byte as i8));
    least > 0 || (!bytes.contains(&0) && str::from_utf8(bytes).is_ok())
}

/// From 1 to 15 bytes as a little-endian number, by two loads that overlap.
#[inline(always)]
fn pack(bytes: &[u8]) -> u128 {
    let len = bytes.len();
    if let (Some(&head), Some(&tail)) = (bytes.first_chunk(), bytes.last_chunk()) {
        let high = u64::from_le_bytes(tail) >> 8 >> (8 * (SHORT - len));
        u128::from(high) << 64 | u128::from(u64::from_le_bytes(head))
    } else if let (Some(&head), Some(&tail)) = (bytes.first_chunk(), bytes.last_chunk()) {
        (u64::from(u32::from_le_bytes(tail)) << (8 * (len - 4)) | u64::from(u32::from_le_bytes(head))).into()
    } else {
        [0, len / 2, len - 1].iter().fold(0, |word, &at| word | u32::from(bytes[at]) << (8 * at)).into()
    }
}

const E8: u64 = 100_000_000;

/// The digits of a number below 10^8, one a byte and the first lowest, by dividing all lanes of a word at once.
#[inline(always)]
fn eight_digits(value: u64) -> u64 {
    let fours = (value / 10_000) | ((value % 10_000) << 32);
    let hundreds = ((fours * 10_486) >> 20) & 0x7f_0000_007f;
    let twos = hundreds | ((fours - 100 * hundreds) << 16);
    let tens = ((twos * 103) >> 10) & 0x000f_000f_000f_000f;
    tens | ((twos - 10 * tens) << 8)
}

/// One bit for each LF or CR. The comparisons compile to vector instructions, and a product gathers eight flags.
#[inline(always)]
fn line_ends(group: &[u8; 64]) -> u64 {
    let mut flags = [0; 64];
    for (flag, &byte) in flags.iter_mut().zip(group) {
        *flag = u8::from((byte == b'\n') | (byte == b'\r'));
    }
    let gather = |&flags| u64::from_le_bytes(flags).wrapping_mul(0x0102_0408_1020_4080) >> 56;
    flags.as_chunks().0.iter().rev().fold(0, |bits, flags| bits << 8 | gather(flags))
}
