//! Bounds a footer's size and nesting before the `parquet` crate, which recurses without limit, sees it.
//!
//! The footer is a `FileMetaData` in Thrift's compact protocol. Its schema is a tree laid out in preorder, in which
//! each element gives the number of its children.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};

const MAX_BYTES: u32 = 256 << 20;
const MAX_DEPTH: usize = 64;
/// The field of `FileMetaData` with the schema, and the field of its elements with `num_children`.
const CHILDREN: [u64; 2] = [2, 5];

pub fn screen(file: &File) -> Result<(), String> {
    let bytes = read(file).ok_or("this is not a whole Parquet file, or its footer is over 256 MiB")?;
    let mut footer = Footer { bytes: &bytes, fields: Vec::new(), unread: Vec::new() };
    footer.structure(0).ok_or_else(|| format!("the footer is damaged, or nests more than {MAX_DEPTH} deep"))
}

fn read(mut file: &File) -> Option<Vec<u8>> {
    let mut tail = [0; 8];
    file.seek(SeekFrom::End(-8)).and_then(|_| file.read_exact(&mut tail)).ok()?;
    let length = u32::from_le_bytes(tail.strip_suffix(b"PAR1")?.try_into().ok()?);
    file.seek(SeekFrom::End(-8 - i64::from(length))).ok().filter(|_| length <= MAX_BYTES)?;
    let mut bytes = vec![0; length as usize];
    file.read_exact(&mut bytes).ok().map(|()| bytes)
}

struct Footer<'a> {
    bytes: &'a [u8],
    /// The path of field numbers to the value being read.
    fields: Vec<u64>,
    /// How many children each open group of the schema still has to come.
    unread: Vec<u64>,
}

impl Footer<'_> {
    fn structure(&mut self, depth: usize) -> Option<()> {
        if self.fields == CHILDREN[..1] {
            while self.unread.pop_if(|unread| *unread == 0).is_some() {}
            self.unread.last_mut().into_iter().for_each(|unread| *unread -= 1);
        }
        let mut field = 0u64;
        while let header @ 1.. = self.byte()? {
            field = if header >> 4 == 0 {
                self.varint()? >> 1
            } else {
                field.checked_add((header >> 4).into())?
            };
            self.fields.push(field);
            // A field's header holds a boolean's value.
            if header & 15 > 2 {
                self.value(header & 15, depth + 1)?;
            }
            self.fields.pop();
        }
        Some(())
    }

    fn value(&mut self, kind: u8, depth: usize) -> Option<()> {
        match kind {
            _ if depth.max(self.unread.len()) > MAX_DEPTH => None,
            1..=3 => self.skip(1),
            4..=6 if self.fields == CHILDREN => self.varint().map(|zigzag| self.unread.push(zigzag >> 1)),
            4..=6 => self.varint().map(drop),
            7 => self.skip(8),
            8 => self.varint().and_then(|length| self.skip(length)),
            9 | 10 => {
                let header = self.byte()?;
                let length = if header >> 4 == 15 { self.varint()? } else { (header >> 4).into() };
                (0..length).try_for_each(|_| self.value(header & 15, depth + 1))
            }
            12 => self.structure(depth),
            _ => None,
        }
    }

    fn byte(&mut self) -> Option<u8> {
        self.bytes.split_off_first().copied()
    }

    fn skip(&mut self, length: u64) -> Option<()> {
        self.bytes.split_off(..usize::try_from(length).ok()?).map(drop)
    }

    fn varint(&mut self) -> Option<u64> {
        let length = self.bytes.iter().take(10).position(|byte| byte & 0x80 == 0)? + 1;
        let bytes = self.bytes.split_off(..length)?;
        Some(bytes.iter().rev().fold(0, |value, byte| value << 7 | u64::from(byte & 0x7f)))
    }
}
