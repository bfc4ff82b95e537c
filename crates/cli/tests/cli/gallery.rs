//! What only galleries do.

use crate::collection::{Collection, EXAMPLE_QUERY, on_every_route};
use crate::harness::Route;

on_every_route!(gallery: [settings_bind_queries]);

fn settings_bind_queries(rows: &Collection) {
    rows.add_example("--max-k 2");
    assert!(rows.refusal("search", &format!("{} -k 3", rows.file(EXAMPLE_QUERY))).contains('2'));
    assert_eq!(rows.call("set", "--max-k 3 --threshold 0.03 --json").json()[0]["max_k"], 3);
    assert_eq!(rows.search(EXAMPLE_QUERY, "-k 3"), ["103"]);
    rows.call("set", "--threshold none").ok();
    assert_eq!(rows.search(EXAMPLE_QUERY, "-k 3"), ["103 101 102"]);
    assert_eq!(rows.call("set", "--serve-dgk true --json").json()[0]["serve_dgk"], true);
}

#[test]
fn dgk_is_served_once_the_owner_allows_it() {
    let rows = Collection::new(Route::Http, "gallery");
    rows.add_example("");
    let search = format!("{} --engine dgk --key-bits 2048", rows.file(EXAMPLE_QUERY));
    assert!(rows.refusal("search", &search).contains("dgk"));
    rows.call("set", "--serve-dgk true").ok();
    assert_eq!(rows.search(EXAMPLE_QUERY, "-k 2 --engine dgk --key-bits 2048"), ["103 101"]);
}
