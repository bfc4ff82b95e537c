//! Label files.

use hushmatch::Result;
use hushmatch::files::VectorFile;

use crate::{Folder, assert_refused, collect, saved, utf16};

/// The labels that a file gives to three rows, the same whether or not the rows' count is known ahead.
fn labels(name: &str, bytes: impl AsRef<[u8]>) -> Result<Vec<String>> {
    let folder = Folder::new();
    let path = folder.write(name, bytes);
    let read = |rows| Ok(collect(&VectorFile::open(saved(rows))?.labels(&path))?.labels);
    assert_eq!(read("fortran.npy"), read("labelled.csv"));
    read("fortran.npy")
}

#[test]
fn headers_blank_lines_and_indexes_are_no_labels() {
    for (name, text) in [
        ("labels.txt", "ada\nHopper, G\nZoë"),
        ("labels", "\u{feff}ada \r\n\r\nHopper, G\r\nZoë\r\n\r\n"),
        ("labels.txt", "Label\nada\nHopper, G\nZoë\n"),
        ("labels.txt", "ada\rHopper, G\rZoë\r"),
        ("labels.txt", "name\nada\nHopper, G\nZoë\n"),
        ("labels.csv", "ada\n\"Hopper, G\"\nZoë\n"),
        ("labels.csv", "ada\nHopper, G\nZoë\n"),
        ("labels.csv", "0\nada\n\"Hopper, G\"\nZoë\n"),
        ("labels.csv", ",0\n0,ada\n1,\"Hopper, G\"\n2,Zoë\n"),
        ("labels.csv", "Staff\nage;label\n3;ada\n4;Hopper, G\n5;Zoë\n"),
    ] {
        assert_eq!(labels(name, text).unwrap(), ["ada", "Hopper, G", "Zoë"], "{text:?}");
    }
    assert_eq!(labels("labels.txt", utf16("0\r\n\"a\"\r\n=1\r\n")).unwrap(), ["0", "\"a\"", "=1"]);
}

#[test]
fn a_wrong_count_is_refused_with_both_numbers() {
    assert_refused(labels("labels.txt", "a\nb\n"), "there are 2 labels for 3 rows");
    assert_refused(labels("labels.txt", "label\na\nb\n"), "there are 2 labels for 3 rows");
    assert_refused(labels("labels.txt", "who\na\nb\nc\n"), "4 labels for 3 rows; if \"who\" is a header");
    assert_refused(labels("labels.txt", b"a\nZo\xeb\nc\n"), "line 2: the label is not UTF-8");
}
