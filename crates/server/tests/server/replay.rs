//! Real conversations, spoiled and sent again: each one ends, none panics, and other clients are still served.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use hushmatch::remote::Remote;
use hushmatch::{Gallery, Key, Result, Transport, Vault, Vectors};
use hushmatch_server::Limits;
use hushmatch_twoparty::channel::{Cancelled, MAX_MESSAGE};
use hushmatch_twoparty::{self as twoparty, Channel};

use crate::Fixture;

/// The messages that the client sent in each call.
type Calls = Arc<Mutex<Vec<Vec<Vec<u8>>>>>;

/// A transport, or one of its channels, that notes what is sent.
struct Noting<T>(T, Calls);

impl Transport for Noting<Remote> {
    fn connect(&self, cancelled: Cancelled) -> Result<Box<dyn Channel>> {
        self.1.lock().unwrap().push(Vec::new());
        Ok(Box::new(Noting(self.0.connect(cancelled)?, self.1.clone())))
    }
}

impl Channel for Noting<Box<dyn Channel>> {
    fn send(&mut self, message: Vec<u8>) -> twoparty::Result<()> {
        self.1.lock().unwrap().last_mut().unwrap().push(message.clone());
        self.0.send(message)
    }

    fn recv(&mut self) -> twoparty::Result<Vec<u8>> {
        self.0.recv()
    }
}

/// Spoils a message after the request, in one of six ways.
fn spoil(messages: &mut Vec<Vec<u8>>, way: usize, rng: &mut fastrand::Rng) {
    let (count, at) = (messages.len(), rng.usize(1..messages.len().min(8)));
    let (message, len) = (&mut messages[at], rng.usize(..));
    match way {
        0 => message.truncate(len % message.len().max(1)),
        1 => message.resize(MAX_MESSAGE, 0),
        2 => rng.fill(message),
        3 => message.iter_mut().skip(len % 16).take(4).for_each(|byte| *byte = 0xff),
        4 => messages.swap(at, rng.usize(..count)),
        _ => messages.truncate(at),
    }
}

#[test]
fn spoiled_conversations_end_and_disturb_nobody() {
    let (honest, fixture) =
        (Fixture::new(), Fixture::with(Limits { stall: Duration::from_millis(30), ..Limits::DEFAULT }));
    let rows = Vectors::from_rows(&[[1.0, 2.0], [-3.0, 1.0], [2.0, -2.0]]).unwrap();
    let (token, key, calls) = (honest.token("ana"), Key::generate(), Calls::default());
    let remote = Remote::new(honest.server.url(), &honest.place(&token, "")).unwrap();
    let place = |name| honest.place(&token, name).via(Arc::new(Noting(remote.clone(), calls.clone())));
    let gallery = Gallery::open(place("g")).unwrap().home(honest.folder.path());
    let vault = Vault::open(place("v"), &key).unwrap().home(honest.folder.path());
    gallery.add(&rows).unwrap();
    gallery.search(&[1.0, 1.0][..], 2).unwrap();
    gallery.remove(&["1"]).unwrap();
    vault.add(&rows).unwrap();
    vault.search(&[1.0, 1.0][..], 2).unwrap();
    vault.remove(&["1"]).unwrap();

    let (token, mut rng, mut sent) = (fixture.token("ben"), fastrand::Rng::with_seed(7), 0);
    let mut replay = |messages: Vec<Vec<u8>>| {
        let mut channel = fixture.connect(&token).unwrap();
        messages.into_iter().try_for_each(|message| channel.send(message)).ok();
        while channel.recv().is_ok() {}
        sent += 1;
    };
    for call in calls.lock().unwrap().iter().filter(|call| call.len() > 1) {
        for way in 0..6 {
            let mut spoiled = call.clone();
            spoil(&mut spoiled, way, &mut rng);
            replay(spoiled);
        }
        replay(call.clone());
    }
    // A call that panicked would not have been counted.
    fixture.await_metric("connections 0");
    let metrics = fixture.get("/metrics", &token);
    let counts = metrics.lines().filter(|line| line.starts_with("hushmatch_calls_total"));
    assert_eq!(
        counts.map(|line| line.rsplit(' ').next().unwrap().parse::<u32>().unwrap()).sum::<u32>(),
        sent
    );
    assert!(metrics.contains(r#"call="gallery_search",outcome="connection""#), "{metrics}");
    assert_eq!(fixture.refusal(&token, "other", hushmatch::wire::Call::GalleryInfo), None);
}
