//! One WebSocket's queues and frames. Nothing here waits: each step goes as far as the stream allows.

use std::collections::VecDeque;
use std::io::{self, ErrorKind, Read, Write};
use std::pin::Pin;
use std::task::{Context, Poll, Waker};
use std::time::Instant;

use hushmatch_twoparty::Error;
use hushmatch_twoparty::channel::{MAX_MESSAGE, WINDOW};
use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tungstenite::Message;
use tungstenite::error::ProtocolError;
use tungstenite::protocol::{Role, WebSocketConfig, WebSocketContext};

/// How far reading runs ahead of the protocol. The sender's queue alone provides the channel's [`WINDOW`].
const READ_AHEAD: usize = 2 * MAX_MESSAGE;

/// What a received message counts for beyond its bytes, so that empty ones cannot pile up.
const OVERHEAD: usize = 64;

/// A byte stream, plain or TLS.
pub trait Stream: AsyncRead + AsyncWrite + Send + 'static {}

impl<S: AsyncRead + AsyncWrite + Send + 'static> Stream for S {}

pub struct Frames {
    codec: WebSocketContext,
    pub io: Io,
    inbox: VecDeque<Vec<u8>>,
    inbox_bytes: usize,
    outbox: VecDeque<Message>,
    outbox_bytes: usize,
    /// When this side finished. From then on, whatever arrives is discarded.
    pub closed_at: Option<Instant>,
    /// Why nothing more will arrive.
    pub end: Option<Error>,
}

impl Frames {
    pub fn new(stream: impl Stream, role: Role) -> Self {
        let config = WebSocketConfig::default()
            .write_buffer_size(0)
            .max_write_buffer_size(MAX_MESSAGE + 4096)
            .max_frame_size(Some(MAX_MESSAGE))
            .max_message_size(Some(MAX_MESSAGE));
        Self {
            codec: WebSocketContext::new(role, Some(config)),
            io: Io {
                stream: Box::pin(stream),
                waker: Waker::noop().clone(),
                heard_at: Instant::now(),
                broken: false,
                received: 0,
                sent: 0,
            },
            inbox: VecDeque::new(),
            inbox_bytes: 0,
            outbox: VecDeque::new(),
            outbox_bytes: 0,
            closed_at: None,
            end: None,
        }
    }

    pub fn can_push(&self) -> bool {
        self.outbox_bytes < WINDOW
    }

    pub fn can_pop(&self) -> bool {
        !self.inbox.is_empty()
    }

    pub fn is_reading(&self) -> bool {
        self.inbox_bytes < READ_AHEAD
    }

    pub fn is_writing(&self) -> bool {
        !self.outbox.is_empty()
    }

    /// Queues a message and writes at once, which spares the usual message a trip through the pump.
    pub fn push(&mut self, message: Message) {
        self.outbox_bytes += message.len();
        self.outbox.push_back(message);
        if !self.write() {
            // If another runtime's task is calling, its spent budget may be all that stopped the write.
            self.io.waker.wake_by_ref();
        }
    }

    pub fn pop(&mut self) -> Option<Vec<u8>> {
        if !self.is_reading() {
            self.io.waker.wake_by_ref();
        }
        self.inbox.pop_front().inspect(|message| self.inbox_bytes -= message.len() + OVERHEAD)
    }

    /// Queues the closing frame behind all that was sent.
    pub fn close(&mut self) {
        while self.pop().is_some() {}
        self.closed_at = Some(Instant::now());
        self.push(Message::Close(None));
    }

    /// Says whether everything queued has been written.
    pub fn write(&mut self) -> bool {
        while self.codec.flush(&mut self.io).is_ok() {
            let Some(message) = self.outbox.pop_front() else { return true };
            self.outbox_bytes -= message.len();
            // The codec keeps what the stream cannot take yet, and fails otherwise only once the peer has closed.
            self.codec.write(&mut self.io, message).ok();
        }
        false
    }

    pub fn read(&mut self) {
        use tungstenite::Error::{Capacity, Io, Protocol};
        while self.end.is_none() && self.is_reading() {
            self.end = Some(match self.codec.read(&mut self.io) {
                Ok(Message::Binary(message)) if self.closed_at.is_none() => {
                    self.inbox_bytes += message.len() + OVERHEAD;
                    self.inbox.push_back(message.into());
                    continue;
                }
                Ok(Message::Text(_)) => Error::Violation("a message is not binary"),
                Ok(Message::Close(_)) | Err(Protocol(ProtocolError::ResetWithoutClosingHandshake)) => {
                    Error::Closed
                }
                Ok(_) => continue,
                Err(Io(error)) if error.kind() == ErrorKind::WouldBlock => return,
                Err(Capacity(_)) => Error::Violation("a message is too long"),
                Err(Protocol(_)) => Error::Violation("a frame is malformed"),
                Err(_) => Error::Closed,
            });
        }
    }

    /// Closes the stream now. What has been received can still be popped.
    pub fn hang_up(&mut self, why: Error) {
        self.end.get_or_insert(why);
        self.io.stream = Box::pin(tokio::io::empty());
        self.io.waker.wake_by_ref();
    }
}

/// An asynchronous stream as a non-blocking one. Whichever thread finds it not ready, the pump is woken when it is.
pub struct Io {
    stream: Pin<Box<dyn Stream>>,
    pub waker: Waker,
    pub heard_at: Instant,
    /// Whether a write has failed. The codec is not told, so that it still reads the peer's last words.
    pub broken: bool,
    pub received: u64,
    pub sent: u64,
}

impl Io {
    fn poll<T>(
        &mut self,
        step: impl FnOnce(Pin<&mut dyn Stream>, &mut Context<'_>) -> Poll<io::Result<T>>,
    ) -> io::Result<T> {
        match step(self.stream.as_mut(), &mut Context::from_waker(&self.waker)) {
            Poll::Ready(result) => result,
            Poll::Pending => Err(ErrorKind::WouldBlock.into()),
        }
    }

    fn unless_broken<T>(&mut self, result: io::Result<T>, pretence: T) -> io::Result<T> {
        match result {
            Err(error) if error.kind() != ErrorKind::WouldBlock => {
                self.broken = true;
                Ok(pretence)
            }
            result => result,
        }
    }
}

impl Read for Io {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let mut buffer = ReadBuf::new(buffer);
        self.poll(|stream, context| stream.poll_read(context, &mut buffer))?;
        self.heard_at = Instant::now();
        self.received += buffer.filled().len() as u64;
        Ok(buffer.filled().len())
    }
}

impl Write for Io {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let written = self.poll(|stream, context| stream.poll_write(context, bytes));
        self.sent += *written.as_ref().unwrap_or(&0) as u64;
        self.unless_broken(written, bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        let flushed = self.poll(|stream, context| stream.poll_flush(context));
        self.unless_broken(flushed, ())
    }
}
