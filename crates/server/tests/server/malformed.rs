//! Bad names and messages are refused, and the server goes on serving.

use std::io::{ErrorKind, Read, Write};
use std::net::TcpStream;

use hushmatch::Error;
use hushmatch::wire::{self, Call, Request, VERSION};
use hushmatch_twoparty::Channel;
use hushmatch_twoparty::channel::{MAX_MESSAGE, pair};
use tungstenite::Message;

use crate::Fixture;

/// The first message of a call.
pub fn request(name: &str, call: Call) -> Vec<u8> {
    let (mut near, mut far) = pair();
    Request { name: name.into(), call }.send(&mut near).unwrap();
    far.recv().unwrap()
}

/// Reads until the server hangs up, and fails if it never does.
fn hung_up(stream: &mut TcpStream) -> bool {
    stream
        .read_to_end(&mut Vec::new())
        .map_or_else(|error| error.kind() == ErrorKind::ConnectionReset, |_| true)
}

#[test]
fn names_that_could_leave_the_store_are_refused() {
    let fixture = Fixture::new();
    let token = fixture.token("ana");
    let long = "x".repeat(100_000);
    for name in ["../x", "..", ".", "", "/x", "a/b", "a\\b", ".server", "a\0", "a\n", "%2e%2e", "C:", &long] {
        for call in [Call::GalleryWrite, Call::VaultWrite, Call::VaultRead, Call::SetsCompare] {
            assert!(matches!(fixture.refusal(&token, name, call), Some(Error::Usage(_))), "{name:?}");
        }
    }
    let entries = |path| std::fs::read_dir(fixture.folder.path().join(path)).unwrap().count();
    assert_eq!((entries(""), entries("store")), (1, 1));
}

#[test]
fn a_bad_request_gets_a_refusal_that_names_the_cause() {
    let fixture = Fixture::new();
    let token = fixture.token("ana");
    let refusal = |message: Vec<u8>| {
        let mut channel = fixture.connect(&token).unwrap();
        channel.send(message).unwrap();
        wire::reply::<()>(&mut *channel, 0).unwrap_err().to_string()
    };
    let good = request("staff", Call::GallerySearch { queries: 1 });
    for len in 0..good.len() {
        assert!(refusal(good[..len].to_vec()).contains("malformed"));
    }
    assert!(refusal([&good[..], &[0]].concat()).contains("malformed"));
    assert!(refusal([&good[..2], &[0xff; 9]].concat()).contains("malformed"));
    assert!(refusal([&(VERSION + 1).to_le_bytes(), &good[2..]].concat()).contains("protocol version"));
}

#[test]
fn a_bad_frame_ends_the_connection() {
    let fixture = Fixture::new();
    let token = fixture.token("ana");
    let mut socket = fixture.bare(&token);
    socket.send(Message::text("hello")).unwrap();
    assert!(hung_up(socket.get_mut()));
    let claiming = |len: u64| [&[0x82, 0xff], &len.to_be_bytes()[..], &[0; 4]].concat();
    let (unmasked, stray_continuation) = (vec![0x82, 0x01, 0], vec![0x80, 0x80, 0, 0, 0, 0]);
    for frame in [claiming(MAX_MESSAGE as u64 + 1), claiming(u64::MAX), unmasked, stray_continuation] {
        let mut socket = fixture.bare(&token);
        socket.get_mut().write_all(&frame).unwrap();
        assert!(hung_up(socket.get_mut()));
    }
    fixture.await_metric(r#"calls_total{call="unknown",outcome="connection"} 5"#);
    assert_eq!(fixture.refusal(&token, "staff", Call::GalleryInfo), None);
}

#[test]
fn bad_http_ends_the_connection() {
    let fixture = Fixture::new();
    let endless = format!("GET /call HTTP/1.1\r\nPadding: {}", "x".repeat(100_000));
    for bytes in [&b"\x00\xff\x13\x37\r\n\r\n"[..], endless.as_bytes()] {
        let mut stream = fixture.tcp();
        stream.write_all(bytes).ok();
        assert!(hung_up(&mut stream));
    }
    let token = fixture.token("ana");
    assert!(fixture.get("/call", &token).starts_with("HTTP/1.1 400"));
    assert!(fixture.get("/../.server/tokens.json", &token).starts_with("HTTP/1.1 404"));
}
