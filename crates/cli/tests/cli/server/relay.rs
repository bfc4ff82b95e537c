//! A TCP relay on loopback that delays, counts and cuts what passes.

use std::io::{Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::{Arc, mpsc};
use std::thread::{sleep, spawn};
use std::time::{Duration, Instant};

/// Sees each piece, and whether the client sent it. `false` cuts the connection instead.
type Filter = dyn Fn(bool, &[u8]) -> bool + Send + Sync;

pub struct Relay {
    pub address: String,
    /// The bytes that have passed, in both directions.
    pub bytes: AtomicUsize,
    /// For the server and the client: the longest chain of flights that has reached it, each sent after the one
    /// before had arrived.
    pub flights: [AtomicUsize; 2],
    delay: Duration,
    filter: Box<Filter>,
}

impl Relay {
    pub fn start(
        server: &str,
        delay: Duration,
        filter: impl Fn(bool, &[u8]) -> bool + Send + Sync + 'static,
    ) -> Arc<Self> {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let address = listener.local_addr().unwrap().to_string();
        let (bytes, flights) = Default::default();
        let relay = Arc::new(Self { address, bytes, flights, delay, filter: Box::new(filter) });
        let (shared, server) = (relay.clone(), server.to_owned());
        spawn(move || {
            for client in listener.incoming() {
                let ends = [TcpStream::connect(&server).unwrap(), client.unwrap()].map(Arc::new);
                shared.forward(&ends, 0);
                shared.forward(&ends, 1);
            }
        });
        relay
    }

    fn forward(self: &Arc<Self>, ends: &[Arc<TcpStream>; 2], side: usize) {
        let (from, to, relay) = (ends[side].clone(), ends[1 - side].clone(), self.clone());
        let (post, delivery) = mpsc::channel();
        to.set_nodelay(true).unwrap();
        spawn(move || {
            let mut buffer = vec![0; 1 << 16];
            while let Ok(len @ 1..) = (&*from).read(&mut buffer)
                && (relay.filter)(side == 1, &buffer[..len])
            {
                relay.bytes.fetch_add(len, SeqCst);
                let flight = relay.flights[side].load(SeqCst) + 1;
                post.send((Instant::now() + relay.delay, flight, buffer[..len].to_vec())).ok();
            }
        });
        let relay = self.clone();
        spawn(move || {
            for (due, flight, piece) in delivery {
                sleep(due - Instant::now());
                relay.flights[1 - side].fetch_max(flight, SeqCst);
                (&*to).write_all(&piece).ok();
            }
            to.shutdown(Shutdown::Both).ok();
        });
    }
}
