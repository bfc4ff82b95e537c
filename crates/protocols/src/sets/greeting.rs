//! How two parties find each other, agree on their options, and come by a secret for one run.
//!
//! Each seals its side, its options and a fresh nonce under a key that binds the room and both names. The run's
//! secret comes from both greetings, so nothing recorded in another run is of use in this one.

use borsh::{BorshDeserialize, BorshSerialize};
use hushmatch_base::{Prg, Sealer, Seed};
use hushmatch_twoparty::Channel;

use super::{Check, Sketch, SketchOptions};
use crate::{Error, Result};

/// The longest sealed greeting, in bytes.
pub const MAX_GREETING: usize = 128;

/// Where a party waits in a room: all that the server needs to pair it with the other.
///
/// The names are hashed without the key, so that parties with different keys still meet and are told so.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, BorshSerialize, BorshDeserialize)]
pub struct Seat {
    pair: [u8; 32],
    /// Whether this party's name sorts first.
    pub(super) first: bool,
}

impl Seat {
    /// The seat of `me`, who has come to meet `peer`, a party of another name.
    pub fn new(room: &str, me: &str, peer: &str) -> Self {
        let names = [room, me.min(peer), me.max(peer)].map(str::as_bytes);
        Self { pair: *Seed::from_bytes([0; 32]).derive("seat", &names).expose(), first: me < peer }
    }

    /// The other party's seat.
    pub fn opposite(self) -> Self {
        Self { first: !self.first, ..self }
    }
}

#[derive(BorshSerialize, BorshDeserialize)]
struct Terms {
    first: bool,
    nonce: [u8; 32],
    options: SketchOptions,
    check: Check,
    /// About how many elements the party has, for the consistency check, and otherwise zero.
    size: u64,
}

/// A greeting that is yet to be sent. It serves one run.
pub struct Greeting {
    secret: Seed,
    terms: Terms,
}

/// What both parties hold once their greetings agree.
pub struct Run {
    pub secret: Seed,
    /// The mean of their sizes.
    pub size: f64,
}

impl Greeting {
    pub fn new(sketch: &Sketch, seat: Seat, check: Check, size: u64, prg: &mut Prg) -> Self {
        Self {
            secret: sketch.key.derive("meeting", &[sketch.room().as_bytes(), &seat.pair]),
            terms: Terms { first: seat.first, nonce: prg.draw(), options: sketch.options(), check, size },
        }
    }

    pub fn swap(self, server: &mut dyn Channel) -> Result<Run> {
        let Self { secret, terms: ours } = self;
        let sealer = Sealer::new(secret.derive("greeting", &[]));
        let sent = borsh::to_vec(&ours).expect("a Vec takes any write");
        server.send(sealer.seal(&[], sent.clone()))?;
        let received = (sealer.open(&[], server.recv()?))
            .ok_or(Error::WrongKey("the other party uses another key: both need the same key file"))?;
        let theirs: Terms = borsh::from_slice(&received)
            .map_err(|_| Error::Input("the other party's greeting is malformed".into()))?;
        if theirs.first == ours.first || theirs.nonce == ours.nonce {
            return Err(Error::Unverified("the server sent this party's own greeting back as the other's"));
        }
        ours.options.require(theirs.options, "the other party")?;
        if ours.check != theirs.check {
            return Err(Error::Input(format!(
                "both parties need the same check: it is `{}` here, and `{}` for the other party",
                ours.check, theirs.check
            )));
        }
        let greetings: [&[u8]; 2] = if ours.first { [&sent, &received] } else { [&received, &sent] };
        let size = f64::midpoint(ours.size as f64, theirs.size as f64);
        Ok(Run { secret: secret.derive("run", &greetings), size })
    }
}
