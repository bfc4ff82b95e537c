//! Files of format version 1, which every later version must open. See `tests/fixtures/README.md`.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use hushmatch::host::Host;
use hushmatch::sets::SketchOptions;
use hushmatch::*;
use hushmatch_base::Sealer;

use crate::support::*;
use crate::vault::exported;

const ROWS: [f64; 12] = [0.10, -0.05, 0.30, 0.04, -0.40, 0.22, 0.01, 0.09, 0.13, -0.08, 0.35, 0.06];
const QUERY: &[f64] = &[0.12, -0.07, 0.33, 0.05];

fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures").join(name)
}

fn key() -> Key {
    files::load_key(fixture("example.key")).unwrap()
}

/// A place with the same name in every checkout, since pins are filed under it.
fn place(store: &Path, name: &str) -> Place {
    let host = Host::new(store::open(store.to_str().unwrap()).unwrap(), u64::MAX);
    Place::new(format!("fixtures/{name}")).via(Arc::new(Arc::new(host)))
}

#[test]
fn the_gallery_opens() {
    let gallery = Gallery::open(place(&fixture("store"), "gallery")).unwrap();
    assert_eq!(numbers(&gallery.search(QUERY, 3).unwrap()), [103, 101]);
    assert_eq!(gallery.info().unwrap().rows, 3);
}

#[test]
fn a_vault_on_each_engine_opens() {
    for &engine in Engine::ALL {
        let site = Site::new();
        let vault =
            Vault::open(place(&fixture("store"), engine.name()), &key()).unwrap().home(site.path("home"));
        assert!(
            matches!(vault.info().unwrap().details, Details::Vault { engine: found, .. } if found == engine)
        );
        let found = vault.search(QUERY, 4).unwrap();
        assert_eq!(numbers(&found), [103, 101, 102], "{engine}");
        assert!(found.iter().map(|found| found.squared).eq([7, 18, 4585].map(Some)), "{engine}");
        assert_eq!(exported(&vault), Ok((ROWS.to_vec(), ["101", "102", "103"].map(String::from).to_vec())));
    }
}

#[test]
fn the_pin_still_holds() {
    let site = Site::new();
    let pins = site.path("home/state/pins");
    let copies =
        files(&fixture("pins")).into_iter().map(|(path, pin)| (pins.join(path.file_name().unwrap()), pin));
    restore(&pins, &copies.collect());
    let info = |store: PathBuf| Vault::open(place(&store, "lattice"), &key())?.home(site.path("home")).info();
    assert!(matches!(info(site.path("empty")), Err(Error::Unverified(cause)) if cause.contains("gone")));
    assert_eq!(info(fixture("store")).unwrap().rows, 3);
}

#[test]
fn the_sketch_opens_and_equals_a_new_one_of_its_set() {
    let fresh = Sketch::new(&key(), "audit", SketchOptions { slots: 64, fold: true }).unwrap();
    fresh.update(["1", "2", "4", "Ada.Lovelace@example.org", "Straße"]);
    let [saved, fresh] = [Sketch::load(fixture("example.sketch"), &key()).unwrap(), fresh].map(|sketch| {
        let bytes = sketch.to_bytes();
        let (header, sealed) = bytes.split_at(18);
        Sealer::new(key().derive("saved sketch", &[])).open(header, sealed.to_vec()).unwrap()
    });
    assert_eq!(saved, fresh);
}
