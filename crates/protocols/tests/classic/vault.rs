use hushmatch_additive::{Scheme, SecretKey};
use hushmatch_base::Seed;
use hushmatch_protocols::vault::classic;
use hushmatch_protocols::vault::engine::{Block, Encryptor, Scanner, Shape};
use hushmatch_protocols::{Error, Precision};

use crate::{QUERY, ROWS, dot, vectors};

fn shape(dimensions: u32, precision: Precision) -> Shape {
    Shape { dimensions, precision, block_rows: classic::block_rows(dimensions) }
}

/// A published 2,048-bit key: the public part, then all of it.
fn keys(scheme: Scheme) -> [Vec<u8>; 2] {
    let secret =
        std::fs::read(format!("{}/../additive/tests/keys/{scheme}.key", env!("CARGO_MANIFEST_DIR"))).unwrap();
    [SecretKey::from_bytes(&secret).unwrap().public_key().to_bytes(), secret]
}

fn halves(scheme: Scheme, shape: Shape) -> (Box<dyn Encryptor>, Box<dyn Scanner>) {
    let [public, secret] = keys(scheme);
    let owner = classic::encryptor(scheme, shape, &secret, &Seed::random()).unwrap();
    (owner, classic::scanner(scheme, shape, &public).unwrap())
}

/// The inner products of each query with all rows, in one scan of blocks of `block_rows`.
fn search(scheme: Scheme, shape: Shape, rows: &[i16], queries: &[i16]) -> Vec<Vec<i64>> {
    let ((owner, server), dimensions) = (halves(scheme, shape), shape.dimensions as usize);
    let plain = rows.chunks(shape.block_rows as usize * dimensions).zip(0..);
    let stored: Vec<_> =
        plain.map(|(rows, id)| (rows.len() / dimensions, owner.encrypt_block(&[id; 32], rows))).collect();
    assert!(stored.iter().all(|(rows, bytes)| bytes.len() == server.block_bytes(*rows)));
    let blocks: Vec<_> = stored.iter().map(|(rows, bytes)| Block { rows: *rows, bytes }).collect();

    let (sent, openers): (Vec<_>, Vec<_>) =
        queries.chunks(dimensions).map(|query| owner.encrypt_query(query)).unzip();
    let prepared: Vec<_> = sent.iter().map(|query| server.prepare(query).unwrap()).collect();
    let answers = server.scan(&prepared, &blocks);
    let (mut rest, mut found) = (&answers[..], vec![Vec::new(); sent.len()]);
    for (block, id) in blocks.iter().zip(0..) {
        for (opener, found) in openers.iter().zip(&mut found) {
            let answer = rest.split_off(..owner.answer_bytes(block.rows)).unwrap();
            found.extend(opener.open(&[id; 32], block.rows, answer));
        }
    }
    assert!(rest.is_empty());
    found
}

#[test]
fn the_worked_example_holds_on_all_ten() {
    for scheme in Scheme::ALL {
        let products = search(scheme, shape(4, Precision::Standard), &ROWS, &QUERY).concat();
        let squared = ROWS
            .chunks(4)
            .zip(products)
            .map(|(row, product)| dot(row, row) + dot(&QUERY, &QUERY) - 2 * product);
        assert_eq!(squared.collect::<Vec<_>>(), [18, 4585, 7], "{scheme}");
    }
}

#[test]
fn several_blocks_and_queries_match_brute_force() {
    let rng = &mut fastrand::Rng::with_seed(1);
    let cases = [
        (Scheme::Paillier, 70, 3),
        (Scheme::Dgk, 40, 130),
        (Scheme::Benaloh, 4, 1),
        (Scheme::JoyeLibert, 5, 70),
    ];
    for (scheme, rows, dimensions) in cases {
        for precision in [Precision::Standard, Precision::High] {
            let [rows, queries] = [rows, 3].map(|count| vectors(count, dimensions, precision, rng));
            let expected = queries
                .chunks(dimensions)
                .map(|query| rows.chunks(dimensions).map(|row| dot(row, query)).collect());
            let shape = Shape { block_rows: 37, ..shape(dimensions as u32, precision) };
            assert_eq!(search(scheme, shape, &rows, &queries), expected.collect::<Vec<Vec<_>>>(), "{scheme}");
        }
    }
}

#[test]
fn equal_rows_and_queries_never_give_equal_bytes() {
    for scheme in [Scheme::Paillier, Scheme::Benaloh] {
        let [(owner, _), (stranger, _)] = [(); 2].map(|()| halves(scheme, shape(4, Precision::Standard)));
        let blocks =
            [(&owner, 0), (&owner, 1), (&stranger, 0)].map(|(who, id)| who.encrypt_block(&[id; 32], &[0; 8]));
        let queries = [(); 2].map(|()| owner.encrypt_query(&[0; 4]).0);
        let rows = blocks.iter().flat_map(|block| block.chunks(block.len() / 2));
        let values = queries.iter().flat_map(|query| query.chunks(query.len() / 4));
        assert_eq!(rows.chain(values).collect::<std::collections::HashSet<_>>().len(), 6 + 8);
    }
}

#[test]
fn nonsense_gives_wrong_values_or_a_refusal_and_never_a_panic() {
    for scheme in [Scheme::Paillier, Scheme::Dgk, Scheme::NaccacheStern, Scheme::CastagnosLaguillaumie] {
        let (owner, server) = halves(scheme, shape(4, Precision::Standard));
        let (query, opener) = owner.encrypt_query(&QUERY);
        assert!(server.prepare(&vec![0xff; query.len()]).is_err());
        assert_eq!(opener.open(&[0; 32], 3, &vec![0xff; owner.answer_bytes(3)]), [i64::MAX; 3]);

        let block = Block { rows: 3, bytes: &vec![0xff; owner.block_bytes(3)] };
        let scanned = server.scan(&[server.prepare(&query).unwrap()], &[block]);
        for answer in [vec![0; scanned.len()], vec![1; scanned.len()], scanned] {
            let expected: Vec<_> = ROWS.chunks(4).map(|row| dot(row, &QUERY)).collect();
            assert_ne!(opener.open(&[0; 32], 3, &answer), expected);
        }
    }
}

#[test]
fn what_the_engine_cannot_do_is_refused_with_the_cause() {
    let cause = |result: Result<(), Error>| result.unwrap_err().to_string();
    for scheme in Scheme::ALL {
        assert_eq!(classic::check(scheme, 3072, 10_000, 128, Precision::High), Ok(()));
        assert!(
            cause(classic::check(scheme, 3072, 1_000_000, 128, Precision::Standard))
                .contains("use `lattice`")
        );
        assert!(cause(classic::check(scheme, 1024, 1, 1, Precision::Standard)).contains("2048"));
    }
    let cancelled = classic::generate(Scheme::Paillier, 2048, &|| false).err();
    assert_eq!(cancelled, Some(hushmatch_twoparty::Error::Cancelled.into()));
    let [public, secret] = keys(Scheme::Dgk);
    let huge = Shape { block_rows: 1 << 23, ..shape(1, Precision::Standard) };
    assert!(cause(classic::scanner(Scheme::Dgk, huge, &public).map(drop)).contains("blocks are too large"));
    for (scheme, key) in
        [(Scheme::Paillier, &public), (Scheme::Dgk, &secret), (Scheme::Dgk, &vec![0; 1 << 20])]
    {
        assert!(
            cause(classic::scanner(scheme, shape(4, Precision::Standard), key).map(drop)).contains("key")
        );
    }
}
