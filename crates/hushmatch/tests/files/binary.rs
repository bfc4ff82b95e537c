//! `.npy`, `.fvecs`, `.bvecs` and Parquet.

use hushmatch::files::{VectorFile, read_column};
use hushmatch::{Source, Values};

use crate::{assert_refused, collect, contents, read, saved};

fn npy(kind: &str, fortran: &str, shape: &str, data: &[u8]) -> Vec<u8> {
    let header = format!("{{'descr': {kind}, 'fortran_order': {fortran}, 'shape': {shape}, }}\n");
    [b"\x93NUMPY\x01\x00", &(header.len() as u16).to_le_bytes()[..], header.as_bytes(), data].concat()
}

#[test]
fn values_come_in_the_narrowest_exact_type() {
    let narrow = ["little-f2.npy", "big-f4.npy", "whole-big-i2.npy", "half.parquet", "whole-bytes.parquet"];
    for name in narrow.iter().chain(&["big-f8.npy", "whole-i4.npy", "default.csv", "labelled.parquet"]) {
        let file = VectorFile::open(saved(name)).unwrap();
        file.read(&mut |batch| {
            assert_eq!(matches!(batch.values(), Values::F32(_)), narrow.contains(name), "{name}");
            Ok(())
        })
        .unwrap();
    }
}

#[test]
fn one_vector_is_a_fine_array() {
    assert_eq!(read("ROW.NPY", npy("'|b1'", "False", "(2,)", &[1, 0])), Ok(contents(&[[1.0, 0.0]], &[])));
}

#[test]
fn fortran_order_holds_across_batches() {
    let (rows, dimensions) = (260, 4099);
    let value = |row: usize, column: usize| (row * 31 + column * 7) as u8;
    let data: Vec<u8> = (0..rows * dimensions).map(|at| value(at % rows, at / rows)).collect();
    let found = read("rows.npy", npy("'|u1'", "True", "(260, 4099)", &data)).unwrap().rows;
    let expected = (0..rows).map(|row| (0..dimensions).map(|at| value(row, at).into()).collect::<Vec<f64>>());
    assert!(found.into_iter().eq(expected));
}

#[test]
fn arrays_that_cannot_be_read_exactly_are_refused() {
    let inexact = ((1i64 << 53) + 1).to_le_bytes();
    for (kind, shape, data, cause) in [
        ("'<i8'", "(1,)", &inexact[..], "9007199254740993 is too large"),
        ("'<c8'", "(1,)", &[0; 8], ".astype(float)"),
        ("'|O'", "(1,)", &[0; 8], "numpy.stack"),
        ("[('a', '<f4')]", "(1,)", &[0; 4], "records"),
        ("'|u1'", "(2, 2, 2)", &[0; 8], "[2, 2, 2]"),
        ("'|u1'", "(2, 2)", &[0; 3], "cut short"),
        ("'|u1'", "(2, 2)", &[0; 5], "more than one array"),
        ("'|u1'", "(1, 16385)", &[0; 16385], "16384"),
        ("'<f8'", "(9999999999, 9999999999)", &[], "shape is damaged"),
    ] {
        assert_refused(read("rows.npy", npy(kind, "False", shape, data)), cause);
    }
    let exact = read("rows.npy", npy("'<i8'", "False", "(1,)", &(1i64 << 60).to_le_bytes()));
    assert_eq!(exact, Ok(contents(&[[2f64.powi(60)]], &[])));
}

#[test]
fn vecs_rows_must_agree() {
    assert_eq!(
        read("a.bvecs", [2, 0, 0, 0, 7, 8, 2, 0, 0, 0, 9, 255]),
        Ok(contents(&[[7.0, 8.0], [9.0, 255.0]], &[]))
    );
    assert_eq!(read("a.fvecs", [1, 0, 0, 0, 0, 0, 0xc0, 0x3f]), Ok(contents(&[[1.5]], &[])));
    assert_refused(
        read("a.bvecs", [2, 0, 0, 0, 7, 8, 3, 0, 0, 0, 9, 9]),
        "row 1 has 3 values, but row 0 has 2",
    );
    assert_refused(read("a.bvecs", [2, 0, 0, 0, 7]), "cut short");
    assert_refused(read("a.fvecs", [255; 8]), "4294967295 dimensions");
}

#[test]
fn parquet_lists_must_be_whole_and_alike() {
    let read = |name| collect(&VectorFile::open(saved(name))?);
    assert_refused(read("refused-ragged.parquet"), "row 1 has 1 values, but row 0 has 2");
    assert_refused(read("refused-missing.parquet"), "row 1 has a missing value in the column \"vector\"");
}

#[test]
fn a_deep_parquet_schema_is_refused() {
    // 16,383 groups, each the only child of the one before.
    let groups = b"\x35\x00\x18\x01a\x15\x02\x00".repeat(16_383);
    let footer = [b"\x15\x02\x19\xfc\xff\x7f", &groups[..], b"\x16\x00\x19\x0c\x00"].concat();
    let file = [b"PAR1", &footer[..], &(footer.len() as u32).to_le_bytes(), b"PAR1"].concat();
    assert_refused(read("rows.parquet", file), "nests more than 64 deep");
}

#[test]
fn a_parquet_column_gives_its_filled_cells() {
    let cells = |name, column| {
        let mut cells = Vec::new();
        read_column(&saved(name), column, &mut |cell| {
            cells.push(String::from_utf8_lossy(cell).into_owned());
            Ok(())
        })
        .map(|()| cells)
    };
    assert_eq!(cells("labelled-lists.parquet", "Label").unwrap(), ["ada", "Grace, \"G\" H.", "007"]);
    assert_eq!(cells("refused-ragged.parquet", "id").unwrap(), ["9223372036854775807"]);
    assert_refused(cells("refused-ragged.parquet", "vector"), "neither text nor numbers");
    assert_refused(cells("refused-ragged.parquet", "mail"), r#"no column "mail" among ["vector", "id"]"#);
}
