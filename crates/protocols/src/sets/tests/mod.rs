mod elements;
mod estimates;
mod servers;

use std::ops::Range;

use super::{Sketch, SketchOptions};
use crate::Key;

fn empty(key: u64, slots: u32) -> Sketch {
    Sketch::new(&Key::numbered(key), "room", SketchOptions { slots, fold: false }).unwrap()
}

fn sketch_of(key: u64, slots: u32, set: Range<u64>) -> Sketch {
    let sketch = empty(key, slots);
    sketch.feeder().push_integers(&set.collect::<Vec<_>>());
    sketch
}

fn equal_slots(a: &Sketch, b: &Sketch) -> u32 {
    a.table.signature().into_iter().zip(b.table.signature()).filter(|(a, b)| a == b).count() as u32
}
