//! Many clients search while one writes: every answer is right, and the server's memory levels off.

use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::thread::{scope, sleep};
use std::time::Duration;

use super::*;
use crate::harness::Route;

const DIMENSIONS: usize = 16;

/// Runs for `seconds`, and gives the server's resident kilobytes at each of them.
fn soak(clients: usize, seconds: usize, pause_ms: u64) -> Vec<u64> {
    let (sandbox, mut rng) = (Sandbox::new(Route::Folder), fastrand::Rng::with_seed(2));
    let server = Running::start(&sandbox, "store");
    let rows = random_rows(&mut rng, 200, DIMENSIONS);
    write_rows(&sandbox, "rows.json", &rows);
    for (kind, flags) in KINDS {
        server.run(&format!("{kind} add @{kind} rows.json --scale 1 {flags}")).ok();
    }
    let (over, searches, writes) = (AtomicBool::new(false), AtomicUsize::new(0), AtomicUsize::new(0));
    let rounds = || (0..).take_while(|&round: &usize| round < 2 || !over.load(SeqCst));

    let search = |client: usize| {
        let (mut rng, file) = (fastrand::Rng::with_seed(client as u64), format!("query{client}.json"));
        for round in rounds() {
            let ((kind, flags), query) = (KINDS[(client + round) % 2], random_rows(&mut rng, 1, DIMENSIONS));
            write_rows(&sandbox, &file, &query);
            let found = labels(server.run(&format!("{kind} search @{kind} {file} -k 3 {flags}")));
            assert_eq!(found, nearest(&rows, &query[0], 3));
            searches.fetch_add(1, SeqCst);
            sleep(Duration::from_millis(rng.u64(..=2 * pause_ms)));
        }
    };
    let write = || {
        // Too far from every query to change an answer.
        write_batch(&sandbox, "far", &vec![vec![100; DIMENSIONS]; 20]);
        for (kind, flags) in rounds().map(|round| KINDS[round % 2]) {
            for change in ["add @ far.json", "remove @ far"] {
                server.run(&format!("{kind} {} {flags}", change.replace('@', &format!("@{kind}")))).ok();
                writes.fetch_add(1, SeqCst);
                sleep(Duration::from_millis(pause_ms / 8));
            }
        }
    };
    let memory = scope(|scope| {
        scope.spawn(write);
        (0..clients).for_each(|client| drop(scope.spawn(move || search(client))));
        let memory = Vec::from_iter((0..seconds).filter_map(|_| resident(&server)));
        over.store(true, SeqCst);
        memory
    });
    println!(
        "{searches:?} searches and {writes:?} writes; kB: {:?}",
        Vec::from_iter(memory.iter().step_by(10))
    );
    memory
}

fn resident(server: &Running) -> Option<u64> {
    sleep(Duration::from_secs(1));
    let ps = Command::new("ps").args(["-o", "rss=", "-p", &server.process.id().to_string()]).output().ok()?;
    String::from_utf8_lossy(&ps.stdout).trim().parse().ok()
}

#[test]
fn a_few_clients_for_a_moment() {
    soak(4, 1, 100);
}

#[test]
#[ignore = "slow"]
fn thirty_two_clients_for_two_minutes() {
    let memory = soak(32, 120, 2000);
    let [middle, last] = [40..80, 80..120].map(|seconds| *memory[seconds].iter().max().unwrap());
    assert!(last <= middle + middle / 5, "{middle} kB, and then {last} kB");
}
