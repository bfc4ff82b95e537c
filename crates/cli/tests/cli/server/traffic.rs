//! What a query costs on the socket.

use std::sync::atomic::Ordering::SeqCst;
use std::time::Duration;

use super::relay::Relay;
use super::*;
use crate::harness::Route;

#[test]
fn a_small_gallery_query_keeps_to_its_bytes_and_round_trips() {
    let (sandbox, mut rng) = (Sandbox::new(Route::Folder), fastrand::Rng::with_seed(1));
    let (rows, query) = (random_rows(&mut rng, 1000, 128), random_rows(&mut rng, 1, 128));
    write_rows(&sandbox, "rows.json", &rows);
    write_rows(&sandbox, "query.json", &query);
    sandbox.write("labels", String::from_iter((0..1000).map(|row| format!("{row:016}\n"))));
    sandbox.run("gallery add store/staff rows.json --labels labels").ok();
    let server = Running::start(&sandbox, "store");
    // The delay keeps flights that cross from being counted as one after the other.
    let relay = Relay::start(&server.address, Duration::from_millis(25), |_, _| true);

    let found =
        labels(server.run(&format!("gallery search http://{}/staff query.json --json", relay.address)));
    assert_eq!(found, [format!("{:0>16}", nearest(&rows, &query[0], 1)[0])]);
    // One more for TCP's own handshake.
    let (bytes, round_trips) = (relay.bytes.load(SeqCst), relay.flights[1].load(SeqCst).div_ceil(2) + 1);
    println!("{bytes} bytes, {round_trips} round trips");
    assert!(bytes <= 1_500_000 && round_trips <= 60, "{bytes} bytes, {round_trips} round trips");
}
