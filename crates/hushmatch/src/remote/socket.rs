//! A [`Channel`] over a WebSocket, the same for the client and the server.
//!
//! The protocol's thread writes straight to the stream. A task, the pump, reads ahead, finishes the writes that
//! did not fit, and keeps up a heartbeat however long the protocol computes.

use std::future::poll_fn;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::task::Poll;
use std::time::{Duration, Instant};

use hushmatch_twoparty::channel::{CANCEL_POLL, Cancelled, MAX_MESSAGE};
use hushmatch_twoparty::{Channel, Error, Result};
use tokio::time::MissedTickBehavior;
use tungstenite::Message;
use tungstenite::protocol::Role;

use super::frames::{Frames, Stream};

/// The longest time between pings.
const HEARTBEAT: Duration = Duration::from_secs(5);

/// The patience that each byte of a message earns back: a peer that averages 1 kB/s is never dropped.
const EARNED_PER_BYTE: Duration = Duration::from_millis(1);

/// One end of a WebSocket. It gives up on a peer in two ways.
///
/// One that has *vanished* sends no byte, not even a ping, for the idle time. One that has *stalled* is alive but
/// uses up this end's patience, which drains while `send` or `recv` waits and is earned back by messages.
pub struct Socket {
    shared: Arc<Shared>,
    cancelled: Option<Cancelled>,
    patience: Duration,
    patience_left: Duration,
    sent_last: bool,
}

struct Shared {
    frames: Mutex<Frames>,
    changed: Condvar,
}

impl Shared {
    fn lock(&self) -> MutexGuard<'_, Frames> {
        self.frames.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Socket {
    /// The server's end of an upgraded stream. The current Tokio runtime does its I/O.
    pub fn server(stream: impl Stream, idle: Duration, patience: Duration) -> Self {
        Self::start(Frames::new(stream, Role::Server), idle, patience)
    }

    /// The client's end of an upgraded stream. The current Tokio runtime does its I/O.
    pub fn client(stream: impl Stream, idle: Duration, patience: Duration) -> Self {
        Self::start(Frames::new(stream, Role::Client), idle, patience)
    }

    fn start(frames: Frames, idle: Duration, patience: Duration) -> Self {
        let shared = Arc::new(Shared { frames: Mutex::new(frames), changed: Condvar::new() });
        tokio::spawn(Pump(shared.clone()).run(idle));
        Self { shared, cancelled: None, patience, patience_left: patience, sent_last: false }
    }

    /// Makes this end fail with [`Error::Cancelled`] once `cancelled` says so.
    pub fn until(mut self, cancelled: Cancelled) -> Self {
        self.cancelled = Some(cancelled);
        self
    }

    /// Starts afresh with this much patience.
    pub fn set_patience(&mut self, patience: Duration) {
        (self.patience, self.patience_left) = (patience, patience);
    }

    /// The bytes received and sent so far, with their framing.
    pub fn traffic(&self) -> (u64, u64) {
        let frames = self.shared.lock();
        (frames.io.received, frames.io.sent)
    }

    /// Waits until the frames are `ready` or the conversation has ended.
    fn wait(&mut self, ready: fn(&Frames) -> bool) -> Result<MutexGuard<'_, Frames>> {
        let why = loop {
            if self.cancelled.as_ref().is_some_and(|cancelled| cancelled()) {
                break Error::Cancelled;
            }
            let start = Instant::now();
            let (frames, waited) = (self.shared.changed)
                .wait_timeout_while(self.shared.lock(), CANCEL_POLL, |f| f.end.is_none() && !ready(f))
                .unwrap_or_else(PoisonError::into_inner);
            let left = self.patience_left.checked_sub(start.elapsed());
            self.patience_left = left.unwrap_or_default();
            match left {
                None => break Error::TimedOut,
                Some(_) if waited.timed_out() => {}
                Some(_) => return Ok(frames),
            }
        };
        self.shared.lock().hang_up(why.clone());
        Err(why)
    }

    fn earn(&mut self, bytes: usize) {
        self.patience_left = self.patience.min(self.patience_left + EARNED_PER_BYTE * bytes as u32);
    }
}

impl Channel for Socket {
    fn send(&mut self, message: Vec<u8>) -> Result<()> {
        assert!(message.len() <= MAX_MESSAGE, "long messages go through `ChannelExt`");
        self.earn(message.len());
        self.sent_last = true;
        let mut frames = self.wait(Frames::can_push)?;
        match &frames.end {
            Some(why) => return Err(why.clone()),
            None if frames.io.broken => return Err(Error::Closed),
            None => frames.push(Message::Binary(message.into())),
        }
        Ok(())
    }

    fn recv(&mut self) -> Result<Vec<u8>> {
        let mut frames = self.wait(Frames::can_pop)?;
        let message = frames.pop().ok_or_else(|| frames.end.clone().unwrap_or(Error::Closed))?;
        drop(frames);
        self.earn(message.len());
        self.sent_last = false;
        Ok(message)
    }
}

impl Drop for Socket {
    /// The side with the last word waits for the peer's closing frame, since a reset could otherwise overtake that
    /// word. The other side leaves the closing handshake to the pump, and saves a round trip.
    fn drop(&mut self) {
        let mut frames = self.shared.lock();
        let unheard = self.sent_last || frames.is_writing();
        frames.close();
        drop(frames);
        if unheard {
            self.wait(|_| false).ok();
        }
    }
}

struct Pump(Arc<Shared>);

impl Pump {
    async fn run(self, idle: Duration) {
        let period = HEARTBEAT.min(idle / 3).max(CANCEL_POLL);
        let mut heartbeat = tokio::time::interval_at((Instant::now() + period).into(), period);
        heartbeat.set_missed_tick_behavior(MissedTickBehavior::Delay);
        poll_fn(|context| {
            let mut frames = self.0.lock();
            frames.io.waker.clone_from(context.waker());
            frames.read();
            frames.write();
            while heartbeat.poll_tick(context).is_ready() {
                self.beat(&mut frames, idle);
            }
            let ended = frames.end.is_some();
            drop(frames);
            self.0.changed.notify_one();
            if ended { Poll::Ready(()) } else { Poll::Pending }
        })
        .await
    }

    fn beat(&self, frames: &mut Frames, idle: Duration) {
        if !frames.is_reading() {
            // The silence is our own doing.
            frames.io.heard_at = Instant::now();
        }
        let abandoned = Arc::strong_count(&self.0) == 1;
        let since = frames.closed_at.filter(|_| abandoned).unwrap_or(frames.io.heard_at);
        if since.elapsed() > idle {
            frames.hang_up(Error::TimedOut);
        } else if !frames.is_writing() && frames.closed_at.is_none() {
            frames.push(Message::Ping(Default::default()));
        }
    }
}

impl Drop for Pump {
    /// Also runs when the runtime shuts down, which is how a server ends the calls that outlast its stop.
    fn drop(&mut self) {
        self.0.lock().hang_up(Error::Closed);
        self.0.changed.notify_one();
    }
}
