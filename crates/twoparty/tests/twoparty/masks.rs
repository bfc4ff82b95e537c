//! Masks that could be left out, or used twice, without changing any result.
//!
//! Every share here is zero, so a message is nothing but its masks.

use std::collections::HashSet;

use hushmatch_twoparty::channel::{Recorder, Transcript, converse};
use hushmatch_twoparty::{Bits, Channel, Party, Result, Side};

/// What one party sends and receives during `job`.
fn transcript(expected_ots: usize, job: impl Fn(&mut Party<'_>) -> Result<()> + Sync) -> Transcript {
    let run = |channel: &mut dyn Channel, side| {
        let mut recorder = Recorder::new(channel);
        job(&mut Party::new(&mut recorder, side, expected_ots).unwrap()).unwrap();
        recorder.transcript
    };
    converse(|channel| run(channel, Side::First), |channel| run(channel, Side::Second)).0
}

#[test]
fn no_stretch_of_bytes_is_sent_twice_in_either_direction() {
    let (bits, words) = (Bits::zeros(1024), vec![0; 9 * 1024]);
    // SoftSpoken with refills, and Ferret.
    for expected_ots in [0, 150_000] {
        let Transcript { sent, received } = transcript(expected_ots, |party| {
            for _ in 0..2 {
                party.and(&bits, &bits)?;
                party.mux(&bits, &words, 8)?;
                party.round(&[0; 1024], 64, 16)?;
                party.msb(&words[..256], 23)?;
                party.route(&bits, 64, &words, 8)?;
                party.open(Side::First, &[], 1)?;
            }
            Ok(())
        });
        let mut seen = HashSet::new();
        for (at, message) in sent.iter().chain(&received).enumerate() {
            assert!(message.windows(12).all(|stretch| seen.insert(stretch)), "message {at} repeats");
        }
    }
}

#[test]
fn routing_hides_a_record_whether_or_not_it_goes_anywhere() {
    // Each half of the last flight looks uniform even if the pads cancel, so it is their sum that tells.
    let Transcript { sent, received } = transcript(0, |party| {
        let goes = [0, 0, 0, 0, 1, 0].map(|bit| party.public(bit)).into_iter().collect();
        party.route(&goes, 2, &[0; 3 * 1000], 32).map(drop)
    });
    let [ours, theirs] = [sent, received].map(|mut messages| messages.pop().unwrap());
    let halves = ours.as_chunks().0.iter().zip(theirs.as_chunks().0);
    let sums: Vec<u32> =
        halves.map(|(&a, &b)| u32::from_le_bytes(a).wrapping_add(u32::from_le_bytes(b))).collect();
    assert_eq!(sums.windows(2).collect::<HashSet<_>>().len(), 3 * 1000 - 1);
}
