//! A transport to a real host and rooms, which edits what one side says and hangs up when both sides wait.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Condvar, Mutex};
use std::thread::{self, JoinHandle};

use hushmatch::Transport;
use hushmatch::host::{Caller, Host};
use hushmatch::sets::Rooms;
use hushmatch::wire::{Call, Request};
use hushmatch_twoparty::channel::{Cancelled, MAX_MESSAGE};
use hushmatch_twoparty::{Channel, Error, Result};

use crate::edits::Edits;

const CALLER: Caller = Caller { account: 1, quota: Some(1 << 30), local: false };

#[derive(Clone, Copy, PartialEq)]
pub enum Side {
    Client,
    Host,
}

/// Messages are numbered across all of its calls.
pub struct Tamperer {
    pub liar: Side,
    pub edits: Edits,
    pub seen: AtomicUsize,
}

#[derive(Clone)]
pub struct Line {
    pub host: Arc<Host>,
    pub rooms: Arc<Rooms>,
    pub tamperer: Option<Arc<Tamperer>>,
}

impl Line {
    fn serve(&self, channel: &mut dyn Channel) -> hushmatch::Result<()> {
        let request = Request::recv(channel)?;
        match request.call {
            Call::SetsCompare => self.rooms.serve(&request.name, channel),
            _ => self.host.serve(&request, CALLER, channel),
        }
    }
}

impl Transport for Line {
    fn connect(&self, _: Cancelled) -> hushmatch::Result<Box<dyn Channel>> {
        let shared = Arc::<(Mutex<State>, Condvar)>::default();
        let [mut near, mut far] = [Side::Client, Side::Host].map(|side| End {
            side: side as usize,
            shared: shared.clone(),
            tamperer: self.tamperer.clone().filter(|tamperer| tamperer.liar != side),
            edited: VecDeque::new(),
            host: None,
        });
        let line = self.clone();
        near.host = Some(thread::spawn(move || drop(line.serve(&mut far))));
        Ok(Box::new(near))
    }
}

#[derive(Default)]
struct State {
    inboxes: [VecDeque<Vec<u8>>; 2],
    waiting: [bool; 2],
    closed: bool,
}

struct End {
    side: usize,
    shared: Arc<(Mutex<State>, Condvar)>,
    tamperer: Option<Arc<Tamperer>>,
    edited: VecDeque<Vec<u8>>,
    host: Option<JoinHandle<()>>,
}

impl End {
    fn next(&self) -> Result<Vec<u8>> {
        let (state, changed) = &*self.shared;
        let mut state = state.lock().unwrap();
        state.waiting[self.side] = true;
        state.closed |= state.waiting == [true; 2] && state.inboxes.iter().all(VecDeque::is_empty);
        state =
            changed.wait_while(state, |state| !state.closed && state.inboxes[self.side].is_empty()).unwrap();
        state.waiting[self.side] = false;
        state.inboxes[self.side].pop_front().ok_or(Error::Closed)
    }
}

impl Channel for End {
    fn send(&mut self, message: Vec<u8>) -> Result<()> {
        let mut state = self.shared.0.lock().unwrap();
        if state.closed {
            return Err(Error::Closed);
        }
        state.inboxes[1 - self.side].push_back(message);
        self.shared.1.notify_all();
        Ok(())
    }

    fn recv(&mut self) -> Result<Vec<u8>> {
        let Some(tamperer) = self.tamperer.clone() else { return self.next() };
        let edit = |message| {
            let number = tamperer.seen.fetch_add(1, Relaxed);
            let mut message = tamperer.edits.apply(number, message);
            message.truncate(MAX_MESSAGE);
            vec![message; tamperer.edits.copies(number)]
        };
        while self.edited.is_empty() {
            let mut message = self.next()?;
            let mut bulk = Vec::new();
            // Bulk data follows a yes with its length and checksum, which a liar would mend.
            if let Ok(Ok::<(u64, u32), ()>((len, _))) = borsh::from_slice(&message)
                && (1..=MAX_MESSAGE as u64).contains(&len)
            {
                bulk = edit(self.next()?);
                let bytes = bulk.first().map_or(&[][..], Vec::as_slice);
                message = borsh::to_vec(&Ok::<_, ()>((bytes.len() as u64, crc32fast::hash(bytes)))).unwrap();
            }
            self.edited.extend(edit(message).into_iter().chain(bulk));
        }
        Ok(self.edited.pop_front().unwrap())
    }
}

impl Drop for End {
    fn drop(&mut self) {
        self.shared.0.lock().unwrap().closed = true;
        self.shared.1.notify_all();
        self.host.take().map(JoinHandle::join);
    }
}
