//! A wiretap on loopback: it passes connections on to a server, and counts their bytes.

use std::io::{self, Read, Write};
use std::net::{Ipv4Addr, Shutdown, TcpListener, TcpStream};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::thread;

/// Its threads last as long as the process.
pub struct Relay {
    pub url: String,
    up: Arc<AtomicU64>,
    down: Arc<AtomicU64>,
}

impl Relay {
    pub fn start(server_url: &str) -> io::Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
        let relay = Self {
            url: format!("http://{}", listener.local_addr()?),
            up: Arc::default(),
            down: Arc::default(),
        };
        let server = server_url.trim_start_matches("http://").to_owned();
        let (up, down) = (relay.up.clone(), relay.down.clone());
        thread::spawn(move || {
            listener.incoming().try_for_each(|client| {
                let (client, server) = (client?, TcpStream::connect(&server)?);
                forward(client.try_clone()?, server.try_clone()?, up.clone());
                forward(server, client, down.clone());
                io::Result::Ok(())
            })
        });
        Ok(relay)
    }

    /// The bytes that the server has received and sent so far.
    pub fn counts(&self) -> (u64, u64) {
        (self.up.load(Ordering::Relaxed), self.down.load(Ordering::Relaxed))
    }
}

fn forward(mut from: TcpStream, mut to: TcpStream, count: Arc<AtomicU64>) {
    thread::spawn(move || {
        to.set_nodelay(true)?;
        let mut buffer = vec![0; 1 << 16];
        while let Ok(length @ 1..) = from.read(&mut buffer) {
            count.fetch_add(length as u64, Ordering::Relaxed);
            to.write_all(&buffer[..length])?;
        }
        to.shutdown(Shutdown::Write)
    });
}
