//! The socket keeps the contract of a channel, and tells a busy peer from a lost one.

use std::sync::Arc;
use std::sync::LazyLock;
use std::thread::{scope, sleep};
use std::time::{Duration, Instant};

use hushmatch::remote::Socket;
use hushmatch_twoparty::channel::{ChannelExt, MAX_MESSAGE, WINDOW};
use hushmatch_twoparty::{Channel, Error};
use tokio::net::{TcpListener, TcpStream};
use tokio::runtime::Runtime;

const LONG: Duration = Duration::from_secs(60);
const SHORT: Duration = Duration::from_millis(300);

static RUNTIME: LazyLock<Runtime> = LazyLock::new(|| Runtime::new().unwrap());

async fn streams() -> (TcpStream, TcpStream) {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let near = TcpStream::connect(listener.local_addr().unwrap()).await.unwrap();
    (near, listener.accept().await.unwrap().0)
}

fn pair(idle: Duration, patience: Duration) -> (Socket, Socket) {
    let (near, far) = RUNTIME.block_on(streams());
    let _inside = RUNTIME.enter();
    (Socket::client(near, idle, LONG), Socket::server(far, idle, patience))
}

fn pattern(len: usize) -> Vec<u8> {
    let mut bytes = vec![0; len];
    fastrand::Rng::with_seed(len as u64).fill(&mut bytes);
    bytes
}

#[test]
fn messages_keep_their_bounds_and_order() {
    let (mut client, mut server) = pair(LONG, LONG);
    let lengths = [0, 1, 125, 126, 65_535, 65_536, 0, MAX_MESSAGE];
    lengths.iter().for_each(|&len| client.send(pattern(len)).unwrap());
    lengths.iter().for_each(|&len| assert!(server.recv().unwrap() == pattern(len)));
}

#[test]
fn both_sides_send_a_whole_window_before_either_reads() {
    let (mut client, mut server) = pair(LONG, LONG);
    let bytes = pattern(WINDOW);
    client.send_bytes(&bytes).unwrap();
    server.send_bytes(&bytes).unwrap();
    assert!(client.recv_bytes(WINDOW).unwrap() == bytes && server.recv_bytes(WINDOW).unwrap() == bytes);
}

#[test]
fn an_exchange_of_many_windows_does_not_deadlock() {
    let (client, server) = pair(LONG, LONG);
    let bytes = &pattern(5 * WINDOW + 1);
    scope(|scope| {
        for mut side in [client, server] {
            scope.spawn(move || assert!(side.exchange(bytes, bytes.len()).unwrap() == *bytes));
        }
    });
}

#[test]
fn what_was_sent_before_a_drop_reaches_a_late_reader_that_is_also_sending() {
    let (mut client, mut server) = pair(LONG, LONG);
    let bytes = &pattern(WINDOW);
    client.send_bytes(bytes).unwrap();
    scope(|scope| {
        scope.spawn(move || server.send_bytes(bytes).unwrap());
        sleep(SHORT);
        assert!(client.recv_bytes(WINDOW).unwrap() == *bytes);
        assert_eq!(client.recv(), Err(Error::Closed));
        assert_eq!(client.send(Vec::new()), Err(Error::Closed));
    });
}

#[test]
fn a_sender_waits_for_a_peer_that_never_reads_and_then_gives_up() {
    let (_client, mut server) = pair(LONG, SHORT);
    let accepted = (0..).take_while(|_| server.send(vec![0; MAX_MESSAGE]).is_ok()).count();
    assert!((WINDOW / MAX_MESSAGE..100).contains(&accepted), "{accepted}");
    assert_eq!(server.recv(), Err(Error::TimedOut));
}

#[test]
fn a_peer_that_computes_outlives_the_idle_time() {
    let idle = Duration::from_secs(1);
    let (mut client, mut server) = pair(idle, LONG);
    scope(|scope| {
        scope.spawn(move || assert_eq!(server.recv(), Ok(vec![7])));
        sleep(3 * idle);
        client.send(vec![7]).unwrap();
    });
}

#[test]
fn a_silent_peer_is_dropped() {
    let (near, _silent) = RUNTIME.block_on(streams());
    let mut client = RUNTIME.block_on(async { Socket::client(near, SHORT, LONG * 60) });
    assert_eq!(client.recv(), Err(Error::TimedOut));
}

#[test]
fn a_drip_of_small_messages_uses_up_patience() {
    let (mut client, mut server) = pair(LONG, SHORT);
    scope(|scope| {
        scope.spawn(move || {
            while client.send(vec![0]).is_ok() {
                sleep(SHORT / 10);
            }
        });
        assert_eq!((0..1000).find_map(|_| server.recv().err()), Some(Error::TimedOut));
        drop(server);
    });
}

#[test]
fn a_slow_but_steady_peer_earns_patience_back() {
    let (mut client, mut server) = pair(LONG, Duration::from_secs(2));
    scope(|scope| {
        scope.spawn(move || (0..10).for_each(|_| assert_eq!(server.recv().unwrap().len(), 2000)));
        for _ in 0..10 {
            sleep(SHORT);
            client.send(vec![0; 2000]).unwrap();
        }
    });
}

#[test]
fn cancelling_ends_a_wait_and_tells_the_peer() {
    let (client, mut server) = pair(LONG, LONG);
    let start = Instant::now();
    let mut client = client.until(Arc::new(move || start.elapsed() > SHORT));
    assert_eq!(client.recv(), Err(Error::Cancelled));
    assert_eq!(server.recv(), Err(Error::Closed));
}

#[test]
fn it_works_inside_another_runtime() {
    let (mut client, mut server) = pair(LONG, LONG);
    // More writes than Tokio lets a task make without yielding.
    tokio::runtime::Builder::new_current_thread().build().unwrap().block_on(async {
        for round in 0..=u8::MAX {
            client.send(vec![round]).unwrap();
            assert_eq!(server.recv(), Ok(vec![round]));
        }
    });
}
