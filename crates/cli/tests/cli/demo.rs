//! `hushmatch demo`.

use crate::harness::{Outcome, Route, Sandbox};

#[test]
fn the_demo_answers_well_and_leaves_nothing() {
    let sandbox = Sandbox::new(Route::Folder);
    let demo = |line| Outcome::from(sandbox.command(line).env("TMPDIR", sandbox.path("")).output().unwrap());
    let [gallery, vault, sets] = demo("demo --json").json().try_into().unwrap();
    for (job, best, readable) in [(gallery, "insomnia:", 800), (vault, "seasickness:", 0)] {
        let search = &job["searches"][0];
        assert!(search["matches"][0]["label"].as_str().unwrap().starts_with(best), "{job}");
        assert!(search["server_received"].as_u64() > Some(10_000), "{job}");
        assert_eq!(job["stored"]["readable"], readable);
    }
    assert!((sets["comparison"]["jaccard"].as_f64().unwrap() - 0.5).abs() < 0.06, "{sets}");
    assert!(demo("demo").ok().contains("1. tinnitus:"));
    let left: Vec<_> = sandbox.path("").read_dir().unwrap().map(|entry| entry.unwrap().file_name()).collect();
    assert_eq!(left, ["key"]);
}
