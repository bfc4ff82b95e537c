//! Changes to a numbered list of honest messages or files. Their contents are random, and their structure is not.

use crate::Case;

/// With more, an early one nearly always ends the call.
const MAX_EDITS: usize = 4;

/// Each edit is a message's number, a kind, a 16-bit offset, a length under 16 and that many bytes.
#[derive(Clone, Default)]
pub struct Edits(Vec<Edit>);

#[derive(Clone)]
struct Edit {
    number: usize,
    kind: u8,
    offset: u16,
    bytes: Vec<u8>,
}

/// A case whose inputs are edits to `count` messages.
pub fn case(count: usize, run: impl Fn(&Edits) + Send + Sync + 'static) -> Case {
    let seeds = (0..count.min(6)).map(|number| vec![number as u8, 0, 1, 0, 1, 1]).collect();
    Case::new(seeds, move |input| run(&Edits::parse(input, count)))
}

impl Edits {
    fn parse(mut input: &[u8], count: usize) -> Self {
        let mut edits = Vec::new();
        while let &[number, kind, low, high, len, ref rest @ ..] = input
            && edits.len() < MAX_EDITS
        {
            let bytes;
            (bytes, input) = rest.split_at(rest.len().min(usize::from(len % 16)));
            let (number, offset) = (usize::from(number) % count, u16::from_le_bytes([low, high]));
            edits.push(Edit { number, kind, offset, bytes: bytes.to_vec() });
        }
        Self(edits)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// What message `number` becomes.
    pub fn apply(&self, number: usize, mut message: Vec<u8>) -> Vec<u8> {
        for Edit { kind, offset, bytes, .. } in self.of(number) {
            let at = usize::from(*offset) % (message.len() + 1);
            let tail = message[at..].iter_mut();
            match kind % 12 {
                0..=2 => tail.zip(bytes).for_each(|(old, new)| *old = *new),
                3 => tail.zip(bytes).for_each(|(old, new)| *old = old.wrapping_add(*new)),
                4 => tail.take(bytes.len()).for_each(|old| *old = 0),
                5 => tail.take(bytes.len()).for_each(|old| *old = 0xff),
                6 => tail.zip(bytes.iter().cycle()).for_each(|(old, new)| *old = *new),
                7 => drop(message.splice(at..at, bytes.iter().copied())),
                8 => drop(message.drain(at..message.len().min(at + bytes.len()))),
                9 => drop(message.splice(at.., bytes.iter().copied())),
                _ => {}
            }
        }
        message
    }

    /// How many times message `number` is delivered.
    pub fn copies(&self, number: usize) -> usize {
        self.of(number).fold(1, |copies, edit| match edit.kind % 12 {
            10 => 0,
            11 => copies + 1,
            _ => copies,
        })
    }

    fn of(&self, number: usize) -> impl Iterator<Item = &Edit> {
        self.0.iter().filter(move |edit| edit.number == number)
    }
}
