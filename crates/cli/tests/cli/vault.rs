//! What only vaults do.

use std::fs;

use crate::collection::{Collection, EXAMPLE_QUERY, on_every_route};
use crate::harness::Route;

on_every_route!(vault: [export_gives_the_rows_back, a_new_key_replaces_the_old, a_restored_backup_needs_trust]);

fn export_gives_the_rows_back(rows: &Collection) {
    rows.add_example("");
    rows.call("remove", "102").ok();
    assert_eq!(rows.call("export", "out.csv").ok(), "exported 2 rows\n");
    let expected = "label,v0,v1,v2,v3\n\"101\",0.1,-0.05,0.3,0.04\n\"103\",0.13,-0.08,0.35,0.06\n";
    assert_eq!(rows.read("out.csv"), expected);
    assert!(rows.call("export", "out.npy").stderr.contains("--labels"));
    rows.call("export", "out.npy --labels out.txt").ok();
    assert_eq!(rows.read("out.txt"), "101\n103\n");
    rows.run("vault add @copy out.npy --labels out.txt --key key").ok();
    rows.run("vault export @copy copy.csv --key key").ok();
    assert_eq!(rows.read("copy.csv"), expected);
    assert!(rows.refusal("export", "out.fvecs").contains("exactly") && !rows.path("out.fvecs").exists());
}

fn a_new_key_replaces_the_old(rows: &Collection) {
    rows.add_example("");
    rows.run("keygen new").ok();
    assert_eq!(rows.call("rekey", "--new-key new").ok(), "rekeyed 3 rows\n");
    for (verb, rest) in [("search", rows.file(EXAMPLE_QUERY)), ("add", "example.csv"), ("info", "")] {
        assert!(rows.refusal(verb, rest).contains("key"));
    }
    fs::rename(rows.path("new"), rows.path("key")).unwrap();
    assert_eq!(rows.search(EXAMPLE_QUERY, "-k 2"), ["103 101"]);
}

fn a_restored_backup_needs_trust(rows: &Collection) {
    rows.add_example("");
    let backup = rows.stored();
    rows.call("remove", "103").ok();
    backup.iter().for_each(|(path, bytes)| fs::write(path, bytes).unwrap());
    assert!(rows.call("search", rows.file(EXAMPLE_QUERY)).refused(3).contains("trust"));
    assert_eq!(rows.call("trust", "").ok(), "trusted 3 rows\n");
    assert_eq!(rows.search(EXAMPLE_QUERY, ""), ["103"]);
}

#[test]
fn the_same_rows_are_never_stored_alike_or_readably() {
    let rows = Collection::new(Route::Folder, "vault");
    let store = || {
        rows.add(serde_json::json!({ "label": "a telling label", "vector": [1, 2] }), "");
        let stored = rows.stored();
        ["store", "home"].iter().for_each(|folder| fs::remove_dir_all(rows.path(folder)).unwrap());
        stored.into_values().flatten().collect::<Vec<u8>>()
    };
    let (first, second) = (store(), store());
    let alike = first.iter().zip(&second).filter(|(a, b)| a == b).count();
    assert!(first.len() == second.len() && alike < first.len() / 20, "{alike} of {}", first.len());
    assert!(!first.windows(7).any(|bytes| bytes == b"telling"));
}

#[test]
fn a_classic_engine_finds_the_same_rows() {
    let rows = Collection::new(Route::Http, "vault");
    rows.add_example("--engine paillier --key-bits 2048");
    assert_eq!(rows.search(EXAMPLE_QUERY, "-k 3"), ["103 101 102"]);
    assert!(rows.call("info", "").ok().contains("\nengine      paillier\nkey bits    2048\n"));
}
