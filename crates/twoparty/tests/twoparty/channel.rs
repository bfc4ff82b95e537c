//! The channel's framing, flow control and failures.

use std::sync::Arc;

use hushmatch_twoparty::channel::{ChannelExt, MAX_MESSAGE, WINDOW, converse, pair};
use hushmatch_twoparty::{Channel, Error};

#[test]
fn exchanges_more_than_the_window_in_both_directions() {
    for (left, right) in [(3 * WINDOW + 1, 2 * WINDOW), (0, 2 * WINDOW), (1, 0)] {
        let (got_right, got_left) = converse(
            |channel| channel.exchange(&vec![1; left], right).unwrap(),
            |channel| channel.exchange(&vec![2; right], left).unwrap(),
        );
        assert!(got_left == vec![1; left] && got_right == vec![2; right]);
    }
}

#[test]
fn values_end_cleanly_at_the_message_size() {
    let (mut near, mut far) = pair();
    for len in [0, MAX_MESSAGE - 5, MAX_MESSAGE - 4, MAX_MESSAGE] {
        near.send_value(&vec![7u8; len]).unwrap();
        assert_eq!(far.recv_value::<Vec<u8>>(len + 4).unwrap().len(), len);
    }
}

#[test]
fn wrong_lengths_are_violations() {
    let (mut near, mut far) = pair();
    (0..3).for_each(|_| near.send(vec![0; 5]).unwrap());
    assert!(matches!(far.recv_bytes(4), Err(Error::Violation(_))));
    assert!(matches!(far.recv_value::<u32>(8), Err(Error::Violation(_))));
    assert!(matches!(far.recv_value::<[u8; 5]>(4), Err(Error::Violation(_))));
}

#[test]
fn a_wait_ends_when_the_peer_leaves_or_the_caller_cancels() {
    let (mut near, mut far) = pair();
    near.send(vec![1]).unwrap();
    drop(near);
    assert_eq!((far.recv(), far.recv()), (Ok(vec![1]), Err(Error::Closed)));
    let (near, _far) = pair();
    assert_eq!(near.until(Arc::new(|| true)).recv(), Err(Error::Cancelled));
}
