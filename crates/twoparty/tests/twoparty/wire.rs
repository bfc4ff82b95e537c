//! What crosses the channel, and what becomes of a party when that is wrong.

use fastrand::Rng;
use hushmatch_twoparty::channel::{Recorder, Transcript, converse};
use hushmatch_twoparty::{Channel, Error, Party, Result, Side, ots};

/// More transfers than SoftSpoken serves alone.
const FERRET: usize = 150_000;

fn search(
    channel: &mut dyn Channel,
    side: Side,
    expected_ots: usize,
    shares: &[u32],
) -> Result<Option<Vec<u32>>> {
    let mut party = Party::new(channel, side, expected_ots)?;
    let winners = party.top_k(shares.to_vec(), 23, 3)?;
    party.open(Side::First, &winners.rows, winners.row_bits)
}

/// What the second party, which is told no result, sees.
fn view(expected_ots: usize, shares: [&[u32]; 2]) -> Transcript {
    let second = |channel: &mut dyn Channel| {
        let mut recorder = Recorder::new(channel);
        search(&mut recorder, Side::Second, expected_ots, shares[1]).unwrap();
        recorder.transcript
    };
    converse(|channel| search(channel, Side::First, expected_ots, shares[0]).unwrap(), second).1
}

/// Passes its sent message number `target` through `change`.
struct Faulty<'a> {
    inner: &'a mut dyn Channel,
    target: usize,
    change: &'a mut (dyn FnMut(&mut Vec<u8>) + Send),
}

impl Channel for Faulty<'_> {
    fn send(&mut self, mut message: Vec<u8>) -> Result<()> {
        if self.target == 0 {
            (self.change)(&mut message);
        }
        self.target = self.target.wrapping_sub(1);
        self.inner.send(message)
    }

    fn recv(&mut self) -> Result<Vec<u8>> {
        self.inner.recv()
    }
}

/// What the second party makes of a search in which one of the first's messages is changed.
fn with_fault(expected_ots: usize, target: usize, mut change: impl FnMut(&mut Vec<u8>) + Send) -> Result<()> {
    let first = |inner: &mut dyn Channel| {
        search(&mut Faulty { inner, target, change: &mut change }, Side::First, expected_ots, &[0; 40])
    };
    converse(first, |channel| search(channel, Side::Second, expected_ots, &[0; 40])).1.map(drop)
}

#[test]
fn sizes_do_not_depend_on_the_scores() {
    let rising: Vec<u32> = (0..500).collect();
    let falling: Vec<u32> = (0..500).rev().map(|score| score << 13).collect();
    for expected_ots in [ots::top_k(500, 23, 3), FERRET] {
        let sizes =
            [&[0; 500][..], &rising, &falling].map(|scores| view(expected_ots, [scores, &[0; 500]]).sizes());
        assert!(sizes[0] == sizes[1] && sizes[1] == sizes[2]);
    }
}

#[test]
fn messages_look_uniform_even_if_every_share_is_zero() {
    for rows in [2000, 20_000] {
        let zeros = vec![0; rows];
        let transcript = view(ots::top_k(rows, 23, 3), [&zeros, &zeros]);
        // The first message holds points, whose encodings have structure.
        for message in transcript.received[1..].iter().filter(|message| message.len() >= 256) {
            let (len, mut counts) = (message.len() as f64, [0f64; 16]);
            message
                .iter()
                .flat_map(|byte| [byte & 15, byte >> 4])
                .for_each(|half| counts[usize::from(half)] += 1.0);
            let chi_squared: f64 = counts.iter().map(|count| (count - len / 8.0).powi(2) / (len / 8.0)).sum();
            // With 15 degrees of freedom, chance exceeds 90 less than once in 10^11.
            assert!(chi_squared < 90.0, "{chi_squared} for {len} bytes");
        }
    }
}

#[test]
fn the_estimate_of_transfers_is_enough() {
    for rows in [1, 1000, 20_000] {
        let (shares, estimate) = (vec![0; rows + 2], ots::top_k(rows + 2, 23, 3));
        let flights =
            [estimate, estimate * 11 / 10].map(|expected| view(expected, [&shares, &shares]).received.len());
        assert_eq!(flights[0], flights[1]);
    }
}

#[test]
fn the_checks_catch_altered_transfers() {
    let fails = |why| Err(Error::Violation(why));
    assert_eq!(with_fault(FERRET, usize::MAX, |_| ()), Ok(()));
    for point in [[0; 32], [0xff; 32]] {
        let outcome = with_fault(0, 0, |message| message[64..96].copy_from_slice(&point));
        assert_eq!(outcome, fails("a base transfer holds an invalid point"));
    }
    // The second message holds 16 trees of 35 blocks, of which the 25th is a correction, and then the choices.
    for at in [24 * 16, 16 * 35 * 16 - 1] {
        assert_eq!(
            with_fault(0, 1, |message| message[at] ^= 4),
            fails("the seeds of its transfers are inconsistent")
        );
    }
    for from_end in [1, 33, 49, 3000] {
        let outcome = with_fault(0, 1, |message| *message.iter_mut().nth_back(from_end - 1).unwrap() ^= 1);
        assert_eq!(outcome, fails("its choices in a transfer are inconsistent"));
    }
    for at in [0, 7 * 16 + 9, 300] {
        let outcome = with_fault(FERRET, 2, |message| message[at] ^= 1);
        assert_eq!(outcome, fails("the trees of its transfers are inconsistent"));
    }
}

#[test]
fn a_party_is_not_fooled_by_its_own_messages() {
    let echo = |channel: &mut dyn Channel| {
        while channel.recv().and_then(|message| channel.send(message)).is_ok() {}
    };
    let (outcome, ()) = converse(|channel| search(channel, Side::First, 0, &[0; 40]), echo);
    assert_eq!(outcome, Err(Error::Violation("the seeds of its transfers are inconsistent")));
}

#[test]
fn garbage_never_panics() {
    let mut rng = Rng::with_seed(3);
    let expected_ots = ots::top_k(40, 23, 3);
    for target in 0..view(expected_ots, [&[0; 40]; 2]).received.len() {
        // Shares carry no proof, so after the set-up any bytes of the right length are a valid message.
        let outcome = with_fault(expected_ots, target, |message| rng.fill(message));
        assert_eq!(outcome.is_err(), target < 2);
        let outcome = with_fault(expected_ots, target, |message| message.resize(message.len() ^ 1, 0));
        assert_eq!(outcome, Err(Error::Violation("a message has the wrong length")));
    }
}
