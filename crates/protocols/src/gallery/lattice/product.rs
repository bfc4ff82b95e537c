//! [`hushmatch_lattice::shares`] over a channel: queries go up, and answers stream down a pass of blocks at a time.
//! Each side gets, for each query, its noisy shares of every row's product with each vector.

use std::borrow::Borrow;
use std::ops::Range;

use hushmatch_base::on_all_cores;
use hushmatch_lattice::shares::{Block, PASS, Parameters};
use hushmatch_twoparty::channel::ChannelExt;
use hushmatch_twoparty::{Channel, Error, Result};
use rayon::prelude::*;

/// The client's half.
pub fn ask(
    channel: &mut dyn Channel,
    parameters: &Parameters,
    queries: impl IntoIterator<Item = Vec<u32>>,
) -> Result<Vec<Vec<u64>>> {
    let send = |vectors: Vec<u32>| {
        let (message, opener) = parameters.encrypt(&vectors);
        channel.send_bytes(&message).map(|()| opener)
    };
    let openers: Vec<_> = queries.into_iter().map(send).collect::<Result<_>>()?;
    let mut shares = vec![Vec::new(); openers.len()];
    for pass in passes(parameters) {
        let answers = channel.recv_bytes(pass.len() * openers.len() * parameters.answer_bytes())?;
        let answers = answers.par_chunks(parameters.answer_bytes()).enumerate();
        let opened: Vec<_> =
            on_all_cores(|| answers.map(|(at, answer)| openers[at % openers.len()].shares(answer)).collect());
        deal(parameters, opened, &mut shares);
    }
    Ok(shares)
}

/// The server's half. It may have its own share of each query's vectors, and `block` gives each block by its number.
pub fn answer<B: Borrow<Block> + Send>(
    channel: &mut dyn Channel,
    parameters: &Parameters,
    vector_shares: &[Option<&[u32]>],
    block: impl Fn(usize) -> B + Sync,
) -> Result<Vec<Vec<u64>>> {
    let receive = |share: &Option<&[u32]>| {
        let message = channel.recv_bytes(parameters.query_bytes())?;
        parameters.prepare(&message, *share).ok_or(Error::Violation("a query is malformed"))
    };
    let requests: Vec<_> = vector_shares.iter().map(receive).collect::<Result<_>>()?;
    let mut shares = vec![Vec::new(); requests.len()];
    for pass in passes(parameters) {
        let blocks: Vec<B> = on_all_cores(|| pass.into_par_iter().map(&block).collect());
        let products = parameters.scan(&requests, &blocks.iter().map(Borrow::borrow).collect::<Vec<_>>());
        let (answers, own): (Vec<_>, Vec<_>) = products.into_iter().map(|p| (p.answer, p.shares)).unzip();
        channel.send_bytes(&answers.concat())?;
        deal(parameters, own, &mut shares);
    }
    Ok(shares)
}

fn passes(parameters: &Parameters) -> impl Iterator<Item = Range<usize>> {
    let blocks = parameters.blocks();
    (0..blocks).step_by(PASS).map(move |first| first..blocks.min(first + PASS))
}

/// Appends the `parts` of a pass to each query's shares in turn, less the padding of the last block.
fn deal(parameters: &Parameters, parts: Vec<Vec<u64>>, shares: &mut [Vec<u64>]) {
    for (part, query) in parts.into_iter().zip((0..shares.len()).cycle()) {
        let missing = parameters.products() - shares[query].len();
        shares[query].extend(&part[..part.len().min(missing)]);
    }
}
