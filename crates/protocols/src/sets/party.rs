//! A whole run, from the side of a party and of the server.

use hushmatch_base::Prg;
use hushmatch_twoparty::Channel;
use hushmatch_twoparty::Error::Violation;
use hushmatch_twoparty::channel::ChannelExt;

use super::consistency::{Exposures, consistent};
use super::greeting::{Greeting, MAX_GREETING};
use super::{Check, MAX_SLOTS, Seat, Similarity, Sketch, count};
use crate::{Error, Result};

/// What the server is told of the options. The lengths of the messages would tell it as much.
type Shape = (u32, Check);

/// One party to one run.
pub struct Party {
    first: bool,
    check: Check,
    signature: Vec<u64>,
    exposures: Option<Exposures>,
    greeting: Greeting,
}

impl Party {
    /// Does all the work whose time depends on the set. Call it before connecting.
    pub fn new(sketch: &Sketch, seat: Seat, check: Check, prg: &mut Prg) -> Self {
        let signature = sketch.table.signature();
        let exposures = (check == Check::Consistency).then(|| Exposures::new(&signature));
        let size = exposures.as_ref().map_or(0, Exposures::size);
        let greeting = Greeting::new(sketch, seat, check, size, prg);
        Self { first: seat.first, check, signature, exposures, greeting }
    }

    /// Runs the comparison, once the server has paired this party with the other.
    pub fn compare(self, server: &mut dyn Channel) -> Result<Similarity> {
        let Self { first, check, mut signature, exposures, greeting } = self;
        let slots = signature.len() as u32;
        let run = greeting.swap(server)?;
        server.send_value(&(slots, check))?;
        let round = |number: u8| run.secret.derive("round", &[&[number]]);
        let equal = count::ask(server, round(1), first, &signature, check == Check::Proof)?;
        if let Some(exposures) = exposures {
            exposures.pad(&mut signature, &run.secret, first, run.size);
            if !consistent(equal, count::ask(server, round(2), first, &signature, false)?, slots) {
                return Err(Error::Unverified(
                    "the server's two counts failed the consistency check, which on rare runs accuses an honest \
                     server: `proof` never does",
                ));
            }
        }
        Ok(Similarity::new(equal, slots, check))
    }
}

/// The server's half, for one party. `other` leads to the same function, serving the other party.
pub fn serve(party: &mut dyn Channel, other: &mut dyn Channel) -> Result<()> {
    let greeting = party.recv()?;
    if greeting.len() > MAX_GREETING {
        return Err(Violation("a greeting is too long").into());
    }
    other.send(greeting)?;
    party.send(other.recv()?)?;

    let shape @ (slots, check): Shape = party.recv_value(size_of::<Shape>())?;
    other.send_value(&shape)?;
    if other.recv_value::<Shape>(size_of::<Shape>())? != shape || slots > MAX_SLOTS {
        return Err(Violation("the parties' slots or checks cannot be compared").into());
    }
    let rounds = if check == Check::Consistency { 2 } else { 1 };
    (0..rounds).try_for_each(|_| count::answer(party, other, slots as usize, check == Check::Proof))
}
