//! Accepting connections, and bounding what one can cost before it has shown a token.

use std::collections::VecDeque;
use std::net::SocketAddr;
use std::time::Duration;

use axum::Router;
use axum::extract::ConnectInfo;
use axum::serve::Listener;
use hushmatch::remote::Stream;
use hyper::server::conn::http1;
use hyper::service::{Service, service_fn};
use hyper_util::rt::TokioIo;
use hyper_util::service::TowerToHyperService;
use tokio::net::{TcpListener, TcpStream};
use tokio::task::JoinHandle;
use tokio_rustls::TlsAcceptor;

/// How long a client has for TLS and its HTTP request, and then again for the first message of its call.
pub const OPENING: Duration = Duration::from_secs(10);

/// The most connections that are still opening. The oldest makes way, so idle ones cannot lock others out.
const MAX_OPENING: usize = 256;

/// The longest HTTP request head, in bytes.
const MAX_HEAD: usize = 16 << 10;

/// Serves connections until it is dropped.
pub async fn accept(mut listener: TcpListener, tls: Option<TlsAcceptor>, router: Router) {
    let mut opening = VecDeque::<JoinHandle<_>>::new();
    loop {
        // This `accept` logs nothing, and waits out errors such as a lack of file descriptors.
        let (stream, peer) = Listener::accept(&mut listener).await;
        opening.retain(|task| !task.is_finished());
        if opening.len() == MAX_OPENING {
            opening.pop_front().inspect(JoinHandle::abort);
        }
        let connection = open(stream, peer, tls.clone(), router.clone());
        opening.push_back(tokio::spawn(tokio::time::timeout(OPENING, connection)));
    }
}

async fn open(stream: TcpStream, peer: SocketAddr, tls: Option<TlsAcceptor>, router: Router) -> Option<()> {
    stream.set_nodelay(true).ok()?;
    match tls {
        Some(tls) => converse(tls.accept(stream).await.ok()?, peer, router).await,
        None => converse(stream, peer, router).await,
    }
}

async fn converse(stream: impl Stream + Unpin, peer: SocketAddr, router: Router) -> Option<()> {
    let router = TowerToHyperService::new(router);
    let service = service_fn(move |mut request| {
        request.extensions_mut().insert(ConnectInfo(peer));
        router.call(request)
    });
    let connection =
        http1::Builder::new().max_buf_size(MAX_HEAD).serve_connection(TokioIo::new(stream), service);
    connection.with_upgrades().await.ok()
}
