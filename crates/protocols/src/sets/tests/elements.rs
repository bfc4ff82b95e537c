//! Every way in gives the same sketch of the same set.

use fastrand::Rng;

use super::super::table::Block;
use super::super::{Array, Feeder, MAX_SLOTS, is_text};
use super::*;
use crate::Error;

/// Enough slots that each of a few thousand elements wins some.
const SLOTS: u32 = 1 << 15;

fn fed(feed: impl FnOnce(&mut Feeder<'_>)) -> Vec<u64> {
    let sketch = empty(0, SLOTS);
    feed(&mut sketch.feeder());
    sketch.table.values()
}

fn pushed(elements: &[impl AsRef<[u8]>]) -> Vec<u64> {
    fed(|feeder| elements.iter().for_each(|element| feeder.push(element.as_ref())))
}

fn from_array(array: Array<'_>) -> Vec<u64> {
    let sketch = empty(0, SLOTS);
    sketch.update_array(array, 0..usize::MAX).unwrap();
    sketch.table.values()
}

fn words(rng: &mut Rng, alphabet: &str) -> Vec<String> {
    let alphabet: Vec<char> = alphabet.chars().collect();
    (0..2500).map(|_| (0..rng.usize(..40)).map(|_| alphabet[rng.usize(..alphabet.len())]).collect()).collect()
}

#[test]
fn the_hash_is_lightmac_one_block_at_a_time() {
    let mut rng = Rng::with_seed(1);
    let lengths = (1..100).cycle().take(2000).chain([30_000]);
    let elements: Vec<Vec<u8>> = lengths.map(|len| (0..len).map(|_| rng.u8(..)).collect()).collect();
    let sketch = empty(0, SLOTS);
    for element in &elements {
        let (mut rest, mut sum, mut number) = (&element[..], Block::default(), 0u32);
        while rest.len() > 15 {
            let mut block = [[&rest[..12], &number.to_le_bytes()].concat().try_into().unwrap()];
            sketch.inner.encrypt(&mut block);
            sum.iter_mut().zip(block[0]).for_each(|(sum, byte)| *sum ^= byte);
            (rest, number) = (&rest[12..], number + 1);
        }
        sum.iter_mut().zip(rest).for_each(|(sum, byte)| *sum ^= byte);
        sum[15] ^= rest.len() as u8;
        sketch.outer.encrypt(std::slice::from_mut(&mut sum));
        sketch.table.add(&[sum]);
    }
    assert!(pushed(&elements) == sketch.table.values());
}

#[test]
fn an_integer_is_its_digits() {
    let mut rng = Rng::with_seed(2);
    let edges = (0..20).flat_map(|power| [10u64.pow(power) - 1, 10u64.pow(power)]).chain([u64::MAX, 1 << 63]);
    let unsigned: Vec<u64> = edges.chain((0..2000).map(|_| rng.u64(..) >> rng.u32(..64))).collect();
    let signed: Vec<i64> = unsigned.iter().map(|&value| (value as i64).wrapping_neg()).collect();
    let narrow: Vec<i32> = unsigned.iter().map(|&value| value as i32).collect();
    fn digits(values: &[impl ToString]) -> Vec<u64> {
        pushed(&values.iter().map(ToString::to_string).collect::<Vec<_>>())
    }
    assert!(from_array(Array::U64(&unsigned)) == digits(&unsigned));
    let short: Vec<u64> = unsigned.iter().map(|value| value % 10u64.pow(15)).collect();
    assert!(from_array(Array::U64(&short)) == digits(&short));
    assert!(from_array(Array::I64(&signed)) == digits(&signed));
    assert!(from_array(Array::I32(&narrow)) == digits(&narrow));
    let narrow: &[u32] = bytemuck::cast_slice(&narrow);
    assert!(from_array(Array::U32(narrow)) == digits(narrow));
}

#[test]
fn arrays_and_lines_hold_the_same_strings() {
    for alphabet in ["abc", "aé語🙂"] {
        let words = words(&mut Rng::with_seed(3), alphabet);
        let expected = pushed(&words);
        assert!(fed(|feeder| feeder.extend(words.iter().map(String::as_bytes))) == expected);
        let text = words.concat();
        let ends =
            words.iter().scan(0, |end, word| Some(*end + word.len() as i32).inspect(|next| *end = *next));
        let offsets: Vec<i32> = [0].into_iter().chain(ends).collect();
        assert!(from_array(Array::Packed { offsets: &offsets, bytes: text.as_bytes() }) == expected);
        let offsets: Vec<i64> = offsets.into_iter().map(i64::from).collect();
        assert!(from_array(Array::LargePacked { offsets: &offsets, bytes: text.as_bytes() }) == expected);
        let bytes: Vec<u8> = words.iter().flat_map(|word| word.bytes().chain([0; 160]).take(160)).collect();
        assert!(from_array(Array::Padded { width: 160, bytes: &bytes }) == expected);
        let points = words.iter().flat_map(|word| word.chars().map(u32::from).chain([0; 39]).take(39));
        assert!(
            from_array(Array::PaddedUtf32 { width: 39, points: &points.collect::<Vec<_>>() }) == expected
        );
        for line_end in ["\n", "\r\n", "\r", " \n \t\n\n\t"] {
            assert!(fed(|feeder| feeder.push_lines(words.join(line_end).as_bytes())) == expected);
        }
    }
}

#[test]
fn broken_arrays_and_other_encodings_are_told_apart() {
    let sketch = empty(0, 16);
    for offsets in [[0, 4], [2, 1], [-1, 1]] {
        assert!(sketch.update_array(Array::Packed { offsets: &offsets, bytes: b"abc" }, 0..1).is_err());
    }
    assert!(sketch.update_array(Array::PaddedUtf32 { width: 1, points: &[0xd800] }, 0..1).is_err());
    assert!(is_text(b"") && is_text(b"plain") && is_text("café".as_bytes()));
    assert!(!is_text(b"caf\xe9") && !is_text(b"a\0b\0"));
}

#[test]
fn threads_and_merging_change_nothing() {
    // The larger sketch outgrows the list of waiting elements.
    for (slots, count) in [(4096, 300_000), (MAX_SLOTS / 4, 1_100_000)] {
        let whole = sketch_of(0, slots, 0..count).table.values();
        let parallel = empty(0, slots);
        parallel.update_array(Array::U64(&(0..count).rev().collect::<Vec<_>>()), 0..usize::MAX).unwrap();
        assert!(parallel.table.values() == whole);
        let merged = sketch_of(0, slots, 0..5);
        merged.merge(&sketch_of(0, slots, 3..count)).unwrap();
        assert!(merged.table.values() == whole);
    }
}

#[test]
fn folding_ignores_case_and_form() {
    let folded = |elements: &[&str]| {
        let sketch =
            Sketch::new(&Key::numbered(0), "room", SketchOptions { slots: 256, fold: true }).unwrap();
        sketch.feeder().push_lines(elements.join("\n").as_bytes());
        sketch.table.values()
    };
    let plain = folded(&["café", "strasse", "οδος", "file", "ada@example.org", "12"]);
    assert_eq!(folded(&["CAFE\u{301}", "Straße", "ΟΔΟΣ", "ﬁle", "Ada@Example.ORG", "１２"]), plain);
    assert_ne!(folded(&["cafe", "strasse", "οδος", "file", "ada@example.org", "12"]), plain);
    assert!(pushed(&["a"]) != pushed(&["A"]));
}

#[test]
fn a_saved_sketch_opens_only_whole_and_under_its_key() {
    let saved = sketch_of(0, 8, 0..3).to_bytes();
    let loaded = Sketch::from_bytes(&saved, &Key::numbered(0)).unwrap();
    loaded.feeder().push_integer(3);
    assert_eq!(loaded.table.values(), sketch_of(0, 8, 0..4).table.values());
    assert!(matches!(Sketch::from_bytes(&saved, &Key::numbered(1)), Err(Error::WrongKey(_))));
    for at in 0..saved.len() {
        let mut altered = saved.clone();
        altered[at] ^= 1;
        assert!(Sketch::from_bytes(&altered, &Key::numbered(0)).is_err());
        assert!(Sketch::from_bytes(&saved[..at], &Key::numbered(0)).is_err());
    }
}

/// Saved sketches and other versions' parties depend on these values.
#[test]
fn the_hash_functions_are_frozen() {
    let sketch = empty(0, 4);
    sketch.feeder().push_lines(b"1\na rather longer element");
    assert_eq!(sketch.table.values(), [27618732690138, 7824835683828, 25384078086578, 1870458517494]);
}
