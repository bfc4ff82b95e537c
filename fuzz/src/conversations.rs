//! Whole calls between a real client and a real host, one of which has its messages edited on their way.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::thread;

use hushmatch::sets::{Check, CompareOptions, SketchOptions};
use hushmatch::*;

use crate::Case;
use crate::edits::{self, Edits};
use crate::line::{Side, Tamperer};
use crate::site::{KEY, QUERY, SAMPLES, Site, rows};

/// It gives as much of its result as the client verifies, which a lying host must not be able to change.
type Call = fn(&Site) -> Result<String>;

const CALLS: &[Call] = &[
    |site| unverified(site.gallery("gallery").info()),
    |site| unverified(site.gallery("gallery").search(QUERY, 1)),
    |site| unverified(site.gallery("fine").search(QUERY, 3)),
    |site| {
        let options = GallerySearch { k: 1, engine: Engine::Classic(Scheme::Dgk), key_bits: Some(2048) };
        unverified(site.gallery("gallery").search_with(&Vectors::one(QUERY)?, &options))
    },
    |site| unverified(site.gallery("gallery").add(&rows(2))),
    |site| {
        let (metric, scale, threshold) = (Some(Metric::Cosine), Some(100.0), Some(0.5));
        let options = GalleryOptions { metric, scale, threshold, max_k: Some(5), precision: None };
        unverified(site.gallery("new").add_with(&rows(3), &options))
    },
    |site| unverified(site.gallery("fine").remove(&["r1", "r20"])),
    |site| {
        let settings = GallerySettings { threshold: Some(Some(1.0)), max_k: Some(3), serve_dgk: Some(false) };
        unverified(site.gallery("gallery").set(&settings))
    },
    |site| search(&site.vault("vault")),
    |site| search(&site.vault("paillier")),
    |site| search(&site.vault("dgk")),
    |site| export(&site.vault("vault")),
    |site| unverified(site.vault("vault").add(&rows(2))),
    |site| unverified(site.vault("new").add(&rows(2))),
    |site| unverified(site.vault("dgk").remove(&["r1"])),
    |site| unverified(site.vault("vault").rekey(&Key::generate())),
    |site| compare(site, Check::Proof),
    |site| unverified(compare(site, Check::Consistency)),
    |site| unverified(compare(site, Check::None)),
];

pub fn cases(liar: Side) -> Vec<Case> {
    let start = move |edits: &Edits| {
        let tamperer = Arc::new(Tamperer { liar, edits: edits.clone(), seen: 0.into() });
        (Site::new(SAMPLES.clone(), Some(tamperer.clone())), tamperer)
    };
    let case = |&call: &Call| {
        let (site, tamperer) = start(&Edits::default());
        let truth = call(&site).expect("an honest call succeeds");
        edits::case(tamperer.seen.load(Relaxed), move |edits| {
            let (site, _) = start(edits);
            match (liar, call(&site)) {
                (Side::Host, Ok(result)) => assert_eq!(result, truth),
                (Side::Host, Err(_)) => {}
                (Side::Client, _) => check_galleries(&site.honest()),
            }
        })
    };
    CALLS.iter().map(case).collect()
}

/// Whatever change the host accepted, the gallery must still answer others.
fn check_galleries(site: &Site) {
    for (key, manifest) in site.objects() {
        let Some(name) = key.strip_suffix("/manifest") else { continue };
        if SAMPLES.get(&key) != Some(&manifest) {
            match site.gallery(name).search(QUERY, 1) {
                Err(Error::Input(cause)) if cause.contains("query") || cause.contains("is a vault") => {}
                outcome => drop(outcome.unwrap()),
            }
        }
    }
}

fn unverified<T>(result: Result<T>) -> Result<String> {
    result.map(|_| String::new())
}

pub fn search(vault: &Vault) -> Result<String> {
    Ok(format!("{:?}", vault.search(QUERY, 2)?))
}

pub fn export(vault: &Vault) -> Result<String> {
    let mut batches = Vec::new();
    vault.export(&mut |batch| {
        batches.push(format!("{batch:?}"));
        Ok(())
    })?;
    Ok(batches.concat())
}

fn compare(site: &Site, check: Check) -> Result<String> {
    let party = |site: &Site, me: &str, peer: &str| {
        let sketch = Sketch::new(&KEY, "room", SketchOptions { slots: 16, ..Default::default() })?;
        sketch.update(["one", "two", me]);
        sketch.compare(site.place("room"), &CompareOptions { check, ..CompareOptions::new(me, peer) })
    };
    thread::scope(|scope| {
        scope.spawn(|| party(&site.honest(), "bob", "alice"));
        Ok(format!("{:?}", party(site, "alice", "bob")?))
    })
}
