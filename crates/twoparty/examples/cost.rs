//! What it costs to round `ROWS` noisy scores and find the best `K`: `cargo run --example cost ROWS K`.

use std::time::Instant;

use hushmatch_twoparty::channel::converse;
use hushmatch_twoparty::{Channel, Party, Result, Side, ots};

/// Counts what one party sends, and how often it then waits.
struct Meter<'a> {
    inner: &'a mut dyn Channel,
    bytes: usize,
    flights: usize,
    sending: bool,
}

impl Channel for Meter<'_> {
    fn send(&mut self, message: Vec<u8>) -> Result<()> {
        self.bytes += message.len();
        self.sending = true;
        self.inner.send(message)
    }

    fn recv(&mut self) -> Result<Vec<u8>> {
        self.flights += usize::from(std::mem::take(&mut self.sending));
        self.inner.recv()
    }
}

fn main() -> std::result::Result<(), Box<dyn std::error::Error>> {
    let argument = |at| std::env::args().nth(at).unwrap_or_default().parse::<usize>();
    let (rows, k) = (argument(1)?, argument(2)?);
    let transfers = ots::round(rows) + ots::top_k(rows, 23, k) + ots::unpack(rows, 23, k);
    let run = |inner: &mut dyn Channel, side| -> Result<_> {
        let mut meter = Meter { inner, bytes: 0, flights: 0, sending: false };
        let mut party = Party::new(&mut meter, side, transfers)?;
        // The work does not depend on the scores.
        let scores = party.round(&vec![0; rows], 32, 22)?.into_iter().map(|half| half << 1).collect();
        let winners = party.top_k(scores, 23, k)?;
        party.unpack(&winners, 0)?;
        party.open(Side::First, &winners.rows, 24)?;
        Ok((meter.bytes, meter.flights))
    };
    let start = Instant::now();
    let (first, second) = converse(|channel| run(channel, Side::First), |channel| run(channel, Side::Second));
    let ((sent, flights), (received, _)) = (first?, second?);
    let [transfers, megabytes] = [2 * transfers, sent + received].map(|count| count as f64 / 1e6);
    println!(
        "{transfers:.2} M transfers, {megabytes:.2} MB, {} flights, {:.0?}",
        flights + 1,
        start.elapsed()
    );
    Ok(())
}
