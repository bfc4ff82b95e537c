//! The sign of a shared word: the carry into the top bit when the two shares are added.
//!
//! The low bits are cut into spans, each of which *generates* a carry, *propagates* one, or does neither.
//!
//! 1. The first digit of every span takes one flight: one party has a bit for each value that its digit may have,
//!    and the other says what that value would do.
//! 2. The spans ripple through their other bits side by side, a flight for each.
//! 3. Neighbouring spans merge, a flight for each level.
//!
//! Long spans send least and short ones wait least, so the size of the batch decides.

use super::Party;
use crate::{Bits, Result, Side};

/// How the bits below the top one are cut.
struct Cut {
    carries: usize,
    span: usize,
    digit: usize,
}

impl Cut {
    fn new(lanes: usize, bits: u32) -> Self {
        let carries = bits as usize - 1;
        let (spans, digit) = match lanes {
            0x10_0000.. => (1, 2),
            0x4_0000.. => (2, 2),
            0x8000.. => (4, 2),
            0x2000.. => (8, 2),
            _ if (7..=8).contains(&carries) => (2, 4),
            _ if carries > 24 => (16, 2),
            _ => (8, 3),
        };
        Self { carries, span: carries.div_ceil(spans).max(digit), digit }
    }

    /// Each span's lowest bit, digit and length, from the highest span down.
    fn spans(&self) -> impl Iterator<Item = (usize, usize, usize)> {
        (0..self.carries).step_by(self.span).rev().map(|start| {
            let len = self.span.min(self.carries - start);
            (start, self.digit.min(len), len)
        })
    }
}

/// For `msb` or `compare` on `lanes` words.
pub fn msb_ots(lanes: usize, bits: u32) -> usize {
    let cost = |(_, digit, len): (usize, usize, usize)| {
        ((1 << digit) - 1) * lanes.div_ceil(2) + (len - digit + 1) * lanes
    };
    Cut::new(lanes, bits).spans().map(cost).sum::<usize>().saturating_sub(lanes)
}

/// Shares of whether a span generates a carry, and whether it propagates one: empty if nobody will ask.
type Span = [Bits; 2];

impl Party<'_> {
    /// The top bit of each word: whether it is negative. It takes about log₂ `bits` flights, and more for a very
    /// large batch.
    pub fn msb(&mut self, words: &[u32], bits: u32) -> Result<Bits> {
        let [sign, _] = self.add_shares(words, bits, false)?;
        Ok(sign)
    }

    /// Whether each word is at most zero, and whether it is zero. Its size must be below 2^(`bits` − 1).
    pub fn compare(&mut self, words: &[u32], bits: u32) -> Result<[Bits; 2]> {
        // One less than zero is all ones, and so propagates from end to end.
        let less: Vec<u32> = words.iter().map(|word| word.wrapping_sub(self.public(1))).collect();
        self.add_shares(&less, bits, true)
    }

    /// Whether the low `bits` of each word, which are shared one by one, are all set.
    pub(crate) fn all_set(&mut self, words: &[u32], bits: u32) -> Result<Bits> {
        let [_, all] = self.add_shares(words, bits + 1, true)?;
        Ok(all)
    }

    /// The top bit of the sum of the shares and, if `whole`, whether all bits below it are set.
    fn add_shares(&mut self, words: &[u32], bits: u32, whole: bool) -> Result<[Bits; 2]> {
        assert!((1..=32).contains(&bits), "words have 1 to 32 bits");
        let cut = Cut::new(words.len(), bits);
        let planes = Bits::planes(words, bits as usize);
        let mut spans = self.first_digits(&cut, &planes, whole)?;

        for step in cut.digit..cut.span {
            // With a and b the two parties' bits, the carry c becomes b ⊕ (a ⊕ b)·(b ⊕ c).
            let mut live: Vec<_> = (cut.spans().zip(&mut spans))
                .filter_map(|((start, _, len), span)| (step < len).then(|| (&planes[start + step], span)))
                .collect();
            let add_b = |side, own: &Bits, span: &mut Span| {
                if side == Side::Second {
                    span[0] = &span[0] ^ own;
                }
            };
            live.iter_mut().for_each(|(own, span)| add_b(self.side, own, span));
            let passed = self.pass(live.iter().map(|(own, span)| (*own, &**span)).collect())?;
            for ((own, span), passed) in live.into_iter().zip(passed) {
                *span = passed;
                add_b(self.side, own, span);
            }
        }

        while spans.len() > 1 {
            let lower = spans.split_off(spans.len() % 2);
            let pairs = lower.as_chunks().0;
            let passed = self.pass(pairs.iter().map(|[high, low]| (&high[1], low)).collect())?;
            spans.extend(
                pairs.iter().zip(passed).map(|([high, _], [carry, through])| [&high[0] ^ &carry, through]),
            );
        }
        let nothing = Bits::zeros(words.len());
        let [carry, through] = spans.pop().unwrap_or_else(|| [nothing.clone(), self.not(&nothing)]);
        Ok([&planes[cut.carries] ^ &carry, through])
    }

    /// Step 1. Each party chooses in half of the lanes, so that both directions carry the same load.
    fn first_digits(&mut self, cut: &Cut, planes: &[Bits], whole: bool) -> Result<Vec<Span>> {
        let lanes = planes[0].len();
        let half = lanes.div_ceil(2);
        let [choosing, offering] = self.side.order([0, half]);
        let (mut choices, mut offers, mut at_zero) = (Vec::new(), [Vec::new(), Vec::new()], Vec::new());
        for (start, digit, _) in cut.spans() {
            let digit = &planes[start..start + digit];
            choices.extend(values(digit, choosing, half).into_iter().skip(1));
            // Against the value v, a digit propagates if it is the largest less v, and generates if it is more.
            let mut own = values(digit, offering, half);
            own.reverse();
            let mut generates = Bits::zeros(half);
            for value in 1..own.len() {
                generates = &generates ^ &own[value - 1];
                offers[0].push(generates.clone());
                if whole || start > 0 {
                    offers[1].push(&own[value] ^ &own[0]);
                }
            }
            at_zero.push(own.swap_remove(0));
        }
        let offers = offers.map(|offers| Bits::concat(&offers));
        let products = self.multiply_bits(&Bits::concat(&choices), offers.each_ref())?;

        let mut next = 0;
        let span = |((start, digit, _), at_zero): ((usize, usize, usize), Bits)| {
            let terms = next..next + (1 << digit) - 1;
            next = terms.end;
            let sum = |[chosen, offered]: &[Bits; 2], own: Bits| {
                let add =
                    |from, all: &Bits| terms.clone().fold(from, |sum, at| &sum ^ &all.slice(at * half, half));
                Bits::concat(&self.side.order([add(Bits::zeros(half), chosen), add(own, offered)]))
                    .slice(0, lanes)
            };
            let propagates = if whole || start > 0 { sum(&products[1], at_zero) } else { Bits::default() };
            [sum(&products[0], Bits::zeros(half)), propagates]
        };
        Ok(cut.spans().zip(at_zero).map(span).collect())
    }

    /// Both bits of each span times its gate, in one flight. Only the last span may lack its second.
    fn pass(&mut self, gated: Vec<(&Bits, &Span)>) -> Result<Vec<Span>> {
        let gates = Bits::concat(gated.iter().map(|(gate, _)| *gate));
        let inputs = [0, 1].map(|bit| Bits::concat(gated.iter().map(|(_, span)| &span[bit])));
        let outputs = self.and_both(&gates, inputs.each_ref())?;
        let cut = |(at, (gate, span)): (usize, &(&Bits, &Span))| {
            [0, 1].map(|bit| outputs[bit].slice(at * gate.len(), span[bit].len()))
        };
        Ok(gated.iter().enumerate().map(cut).collect())
    }
}

/// For each value of a party's own `digit`, which of `len` lanes from `start` have it.
fn values(digit: &[Bits], start: usize, len: usize) -> Vec<Bits> {
    digit.iter().fold(vec![!&Bits::zeros(len)], |values, plane| {
        let set = plane.slice(start, len);
        [!&set, set].iter().flat_map(|bit| values.iter().map(move |value| value & bit)).collect()
    })
}
