//! The hushmatch server: galleries, vaults and rooms over HTTP and WebSocket, behind tokens and limits.
//!
//! ```
//! use hushmatch_server::{Config, Server};
//!
//! # let folder = tempfile::tempdir().unwrap();
//! # let store = folder.path().to_str().unwrap();
//! let server = Server::start(Config { listen: "127.0.0.1:0".into(), ..Config::new(store) })?;
//! let token = server.first_token().expect("the store is new");
//! let place = hushmatch::Place::new(format!("{}/staff", server.url())).token(token);
//! server.stop();
//! # Ok::<(), hushmatch::Error>(())
//! ```

mod call;
mod config;
mod grant;
mod http;
mod limits;
mod listen;
mod metrics;
mod server;
mod tokens;

pub use config::{Config, Limits, Tls};
pub use grant::{Grant, Right};
pub use server::Server;
pub use tokens::Tokens;
