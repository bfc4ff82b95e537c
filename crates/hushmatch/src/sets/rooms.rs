//! Where the parties of a comparison meet on a server.
//!
//! A party takes its seat and is asked every so often whether it is still there. Two are paired only once each has
//! answered since the other arrived, so one that vanished without a word takes nobody down with it.

use std::collections::HashMap;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use borsh::{BorshDeserialize, BorshSerialize};
use hushmatch_protocols::sets::{self, Seat};
use hushmatch_twoparty::Channel;
use hushmatch_twoparty::channel::{ChannelExt, Pipe, pair};

use crate::{Error, Result, wire};

/// How often a waiting party is asked whether it is still there.
const ROLL_CALL: Duration = Duration::from_millis(500);

/// What the server says to a waiting party.
#[derive(Debug, Clone, Copy, PartialEq, Eq, BorshSerialize, BorshDeserialize)]
pub(super) enum Lobby {
    /// To be answered with an empty message.
    StillThere,
    Paired,
}

pub(super) fn absent(waited: Duration) -> Error {
    Error::Connection(format!(
        "timed out after {} s: the other party did not come to this room with the same two names",
        waited.as_secs_f64()
    ))
}

/// The server's side of set comparisons. Any number of pairs may share a room.
pub struct Rooms {
    timeout: Duration,
    hall: Mutex<Hall>,
}

#[derive(Default)]
struct Hall {
    waiting: HashMap<(String, Seat), Waiter>,
    /// How many parties have ever arrived, which serves as a clock.
    arrivals: u64,
}

struct Waiter {
    arrived: u64,
    /// When the last question that it answered was asked.
    answered: u64,
    news: Sender<News>,
}

enum News {
    OtherArrived,
    Paired(Pipe),
}

impl Rooms {
    /// Rooms in which a party waits up to `timeout` for the other.
    pub fn new(timeout: Duration) -> Self {
        Self { timeout, hall: Mutex::default() }
    }

    /// Serves one party in the room `name`, on that party's own thread, until its comparison is over.
    pub fn serve(&self, name: &str, channel: &mut dyn Channel) -> Result<()> {
        wire::accept(channel, &())?;
        let seat = channel.recv_value(size_of::<Seat>())?;
        let met = Visit::begin(self, name, seat).wait(channel);
        let mut other = met.inspect_err(|error| drop(wire::refuse(channel, error)))?;
        wire::accept(channel, &Lobby::Paired)?;
        Ok(sets::serve(channel, &mut other)?)
    }

    fn hall(&self) -> MutexGuard<'_, Hall> {
        self.hall.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// One party's stay in a seat, which is freed on drop.
struct Visit<'a> {
    rooms: &'a Rooms,
    ours: (String, Seat),
    theirs: (String, Seat),
    arrived: u64,
    news: Receiver<News>,
}

impl<'a> Visit<'a> {
    /// Takes the seat from whoever has it, since that is most likely this party's own failed attempt.
    fn begin(rooms: &'a Rooms, room: &str, seat: Seat) -> Self {
        let (ours, theirs) = ((room.to_owned(), seat), (room.to_owned(), seat.opposite()));
        let (sender, news) = mpsc::channel();
        let mut hall = rooms.hall();
        hall.arrivals += 1;
        let arrived = hall.arrivals;
        hall.waiting.insert(ours.clone(), Waiter { arrived, answered: 0, news: sender });
        if let Some(other) = hall.waiting.get(&theirs) {
            other.news.send(News::OtherArrived).ok();
        }
        Self { rooms, ours, theirs, arrived, news }
    }

    /// Returns a pipe to the thread that serves the other party.
    fn wait(self, channel: &mut dyn Channel) -> Result<Pipe> {
        let start = Instant::now();
        loop {
            let asked = self.rooms.hall().arrivals;
            wire::accept(channel, &Lobby::StillThere)?;
            channel.recv_value::<()>(0)?;
            self.answered(asked);
            match self.news.recv_timeout(ROLL_CALL) {
                Ok(News::Paired(pipe)) => return Ok(pipe),
                Err(RecvTimeoutError::Disconnected) => {
                    return Err(Error::Connection(
                        "a later client came to this room under the same name: each party gives its own name first"
                            .into(),
                    ));
                }
                _ if start.elapsed() >= self.rooms.timeout => return Err(absent(self.rooms.timeout)),
                _ => {}
            }
        }
    }

    /// Notes that this party was there at the time `asked`, and pairs it if both now have been heard.
    fn answered(&self, asked: u64) {
        let waiting = &mut self.rooms.hall().waiting;
        match waiting.get_mut(&self.ours) {
            Some(waiter) if waiter.arrived == self.arrived => waiter.answered = asked,
            _ => return,
        }
        if waiting
            .get(&self.theirs)
            .is_some_and(|other| other.arrived <= asked && self.arrived <= other.answered)
        {
            let waiters = [&self.ours, &self.theirs].into_iter().filter_map(|seat| waiting.remove(seat));
            for (waiter, pipe) in waiters.zip(<[Pipe; 2]>::from(pair())) {
                waiter.news.send(News::Paired(pipe)).ok();
            }
        }
    }
}

impl Drop for Visit<'_> {
    fn drop(&mut self) {
        let waiting = &mut self.rooms.hall().waiting;
        if waiting.get(&self.ours).is_some_and(|waiter| waiter.arrived == self.arrived) {
            waiting.remove(&self.ours);
        }
    }
}
