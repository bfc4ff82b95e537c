//! The one way that two parties talk: ordered messages in both directions.

use std::collections::VecDeque;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use borsh::{BorshDeserialize, BorshSerialize};

use crate::{Error, Result};

/// The longest message, in bytes. [`ChannelExt`] splits anything longer.
pub const MAX_MESSAGE: usize = 1 << 20;

/// How many unread bytes a channel holds in each direction before [`Channel::send`] waits.
pub const WINDOW: usize = 8 << 20;

/// A full-duplex, ordered, reliable link to the other party.
///
/// Both parties may send at once: `send` does not wait for the peer to read until [`WINDOW`] bytes are unread.
/// Messages sent before a channel is dropped still arrive.
pub trait Channel: Send {
    /// Sends one message of at most [`MAX_MESSAGE`] bytes.
    fn send(&mut self, message: Vec<u8>) -> Result<()>;

    /// Waits for the next message, which has at most [`MAX_MESSAGE`] bytes.
    fn recv(&mut self) -> Result<Vec<u8>>;
}

/// Byte strings of a length that both parties know, and encoded values, over any [`Channel`].
pub trait ChannelExt: Channel {
    /// Sends `bytes` in as many messages as it takes, and none if it is empty.
    fn send_bytes(&mut self, bytes: &[u8]) -> Result<()> {
        bytes.chunks(MAX_MESSAGE).try_for_each(|chunk| self.send(chunk.to_vec()))
    }

    /// Receives exactly `len` bytes from [`send_bytes`](Self::send_bytes), allocating only as they arrive.
    fn recv_bytes(&mut self, len: usize) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        while bytes.len() < len {
            recv_chunk(self, &mut bytes, len)?;
        }
        Ok(bytes)
    }

    /// Sends `bytes` and receives `len` while the peer does the mirror image: one flight, at any size.
    fn exchange(&mut self, bytes: &[u8], len: usize) -> Result<Vec<u8>> {
        let (ahead, rest) = bytes.split_at(bytes.len().min(WINDOW / 2));
        self.send_bytes(ahead)?;
        let mut rest = rest.chunks(MAX_MESSAGE);
        let mut received = Vec::new();
        while received.len() < len {
            recv_chunk(self, &mut received, len)?;
            rest.next().map_or(Ok(()), |chunk| self.send_bytes(chunk))?;
        }
        rest.try_for_each(|chunk| self.send_bytes(chunk))?;
        Ok(received)
    }

    /// Sends a value of any size. A short message, empty if need be, ends it.
    fn send_value(&mut self, value: &impl BorshSerialize) -> Result<()> {
        let bytes = borsh::to_vec(value).map_err(|_| Error::Violation("a value cannot be encoded"))?;
        self.send_bytes(&bytes)?;
        if bytes.len() % MAX_MESSAGE == 0 { self.send(Vec::new()) } else { Ok(()) }
    }

    /// Receives a value of at most `limit` bytes, with no byte left over.
    fn recv_value<T: BorshDeserialize>(&mut self, limit: usize) -> Result<T> {
        let mut bytes = Vec::new();
        loop {
            let chunk = self.recv()?;
            if bytes.len() + chunk.len() > limit {
                return Err(Error::Violation("a message is too long"));
            }
            bytes.extend(&chunk);
            if chunk.len() < MAX_MESSAGE {
                return borsh::from_slice(&bytes).map_err(|_| Error::Violation("a message is malformed"));
            }
        }
    }
}

impl<C: Channel + ?Sized> ChannelExt for C {}

fn recv_chunk(channel: &mut (impl Channel + ?Sized), bytes: &mut Vec<u8>, len: usize) -> Result<()> {
    let chunk = channel.recv()?;
    if chunk.len() != MAX_MESSAGE.min(len - bytes.len()) {
        return Err(Error::Violation("a message has the wrong length"));
    }
    if bytes.is_empty() {
        *bytes = chunk
    } else {
        bytes.extend(&chunk)
    }
    Ok(())
}

/// The two ends of a channel in memory.
pub fn pair() -> (Pipe, Pipe) {
    let (there, back) = (Arc::<Lane>::default(), Arc::<Lane>::default());
    let end = |outgoing, incoming| Pipe { outgoing, incoming, cancelled: None };
    (end(there.clone(), back.clone()), end(back, there))
}

/// A test of whether the caller has given up, which a waiting channel makes every [`CANCEL_POLL`].
pub type Cancelled = Arc<dyn Fn() -> bool + Send + Sync>;

/// How long a waiting channel goes without asking its [`Cancelled`].
pub const CANCEL_POLL: Duration = Duration::from_millis(50);

/// One end of a channel in memory.
pub struct Pipe {
    outgoing: Arc<Lane>,
    incoming: Arc<Lane>,
    cancelled: Option<Cancelled>,
}

#[derive(Default)]
struct Lane {
    queue: Mutex<Queue>,
    changed: Condvar,
}

#[derive(Default)]
struct Queue {
    messages: VecDeque<Vec<u8>>,
    bytes: usize,
    closed: bool,
}

impl Lane {
    fn lock(&self) -> MutexGuard<'_, Queue> {
        self.queue.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Pipe {
    /// Makes this end fail with [`Error::Cancelled`] once `cancelled` says so.
    pub fn until(mut self, cancelled: Cancelled) -> Self {
        self.cancelled = Some(cancelled);
        self
    }

    fn wait<'a>(&self, lane: &'a Lane, blocked: fn(&Queue) -> bool) -> Result<MutexGuard<'a, Queue>> {
        while !self.cancelled.as_ref().is_some_and(|cancelled| cancelled()) {
            let (queue, waited) = (lane.changed)
                .wait_timeout_while(lane.lock(), CANCEL_POLL, |queue| !queue.closed && blocked(queue))
                .unwrap_or_else(PoisonError::into_inner);
            if !waited.timed_out() {
                return Ok(queue);
            }
        }
        Err(Error::Cancelled)
    }
}

impl Channel for Pipe {
    fn send(&mut self, message: Vec<u8>) -> Result<()> {
        assert!(message.len() <= MAX_MESSAGE, "long messages go through `ChannelExt`");
        let mut queue = self.wait(&self.outgoing, |queue| queue.bytes >= WINDOW)?;
        if queue.closed {
            return Err(Error::Closed);
        }
        queue.bytes += message.len();
        queue.messages.push_back(message);
        self.outgoing.changed.notify_one();
        Ok(())
    }

    fn recv(&mut self) -> Result<Vec<u8>> {
        let mut queue = self.wait(&self.incoming, |queue| queue.messages.is_empty())?;
        let message = queue.messages.pop_front().ok_or(Error::Closed)?;
        queue.bytes -= message.len();
        self.incoming.changed.notify_one();
        Ok(message)
    }
}

impl Drop for Pipe {
    fn drop(&mut self) {
        for lane in [&self.outgoing, &self.incoming] {
            lane.lock().closed = true;
            lane.changed.notify_one();
        }
    }
}

/// Runs two halves of a protocol against each other, on two threads.
pub fn converse<A, B: Send>(
    first: impl FnOnce(&mut dyn Channel) -> A,
    second: impl FnOnce(&mut dyn Channel) -> B + Send,
) -> (A, B) {
    let (near, far) = pair();
    std::thread::scope(|scope| {
        // Each end is dropped when its half returns, so that the other half never waits in vain.
        let other = scope.spawn(move || second(&mut { far }));
        let ours = first(&mut { near });
        (ours, other.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    })
}

/// A channel that keeps a copy of all that passes, for tests and measurements.
pub struct Recorder<'a> {
    inner: &'a mut dyn Channel,
    /// What has passed so far.
    pub transcript: Transcript,
}

/// One party's view of a conversation.
#[derive(Debug, Default, Clone)]
pub struct Transcript {
    /// The messages that it sent.
    pub sent: Vec<Vec<u8>>,
    /// The messages that it received.
    pub received: Vec<Vec<u8>>,
}

impl Transcript {
    /// The lengths of the messages sent and of those received.
    pub fn sizes(&self) -> [Vec<usize>; 2] {
        [&self.sent, &self.received].map(|messages| messages.iter().map(Vec::len).collect())
    }

    /// The bytes in both directions.
    pub fn bytes(&self) -> usize {
        self.sizes().iter().flatten().sum()
    }
}

impl<'a> Recorder<'a> {
    /// Starts recording `inner`.
    pub fn new(inner: &'a mut dyn Channel) -> Self {
        Self { inner, transcript: Transcript::default() }
    }
}

impl Channel for Recorder<'_> {
    fn send(&mut self, message: Vec<u8>) -> Result<()> {
        self.transcript.sent.push(message.clone());
        self.inner.send(message)
    }

    fn recv(&mut self) -> Result<Vec<u8>> {
        self.inner.recv().inspect(|message| self.transcript.received.push(message.clone()))
    }
}
