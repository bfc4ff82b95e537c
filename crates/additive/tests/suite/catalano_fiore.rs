use hushmatch_additive::catalano_fiore::owned::InnerProducts;
use hushmatch_additive::catalano_fiore::{Linear, Quadratic, squared_distance};
use hushmatch_additive::{Ciphertext, Error, IBig};
use hushmatch_base::Prg;

use crate::{SMALL, random_plaintext, wrapped};

#[test]
fn the_worked_example_needs_only_the_public_key() {
    for key in &*SMALL {
        let encrypt =
            |vector: [i32; 4]| vector.map(|value| Linear::encrypt(key.public_key(), &value.into()).unwrap());
        let query = encrypt([12, -7, 33, 5]);
        for (row, squared) in [([10, -5, 30, 4], 18), ([-40, 22, 1, 9], 4585), ([13, -8, 35, 6], 7)] {
            assert_eq!(
                squared_distance(&query, &encrypt(row)).unwrap().decrypt(key),
                Ok(squared.into()),
                "{key:?}"
            );
        }
        assert_eq!(squared_distance(&query, &query[1..]).unwrap_err(), Error::Lengths(4, 3));
        assert_eq!(squared_distance(&[], &[]).unwrap_err(), Error::Lengths(0, 0));
    }
}

#[test]
fn any_polynomial_of_degree_two_comes_out_right() -> Result<(), Error> {
    let rng = &mut fastrand::Rng::with_seed(5);
    for key in &*SMALL {
        let public = key.public_key();
        let [a, b, c] = [(); 3].map(|()| random_plaintext(public, rng));
        let (x, y) = (Linear::encrypt(public, &a)?, Linear::encrypt(public, &b)?);
        let z = Linear::from_bytes(
            public,
            &x.mul_constant(&c)?.sub(&y)?.add_constant(&c)?.rerandomise().to_bytes(),
        )?;
        let z_plain = &a * &c - &b + &c;
        assert_eq!(z.decrypt(key)?, wrapped(public, z_plain.clone()), "{key:?}");

        let sum =
            z.mul(&y)?.mul_constant(&c)?.sub(&x.mul(&x)?)?.add(&y.into())?.add_constant(&c)?.rerandomise();
        let expected = wrapped(public, z_plain * &b * &c - &a * &a + b + c);
        let bytes = sum.to_bytes();
        assert_eq!(Quadratic::from_bytes(public, &bytes)?.decrypt(key)?, expected, "{key:?}");
        for len in [0, 8, 8 + (bytes.len() - 8) / 5 * 3, bytes.len() - 1] {
            assert_eq!(Quadratic::from_bytes(public, &bytes[..len]).unwrap_err(), Error::MalformedCiphertext);
        }
    }
    Ok(())
}

#[test]
fn every_share_is_masked_afresh() -> Result<(), Error> {
    for key in &*SMALL {
        let public = key.public_key();
        let len = key.encrypt(&IBig::ZERO)?.to_bytes().len();
        let [x, y] = [(); 2].map(|()| Linear::encrypt(public, &IBig::ONE).unwrap());
        assert_ne!(x.to_bytes()[len..], y.to_bytes()[len..], "{key:?}");

        // The public share gives away the mask, so its encryption must not be the obvious one.
        let hidden = Ciphertext::from_bytes(public, &x.to_bytes()[..len])?;
        assert_ne!(hidden.sub(&hidden)?.add_constant(&key.decrypt(&hidden)?)?.to_bytes(), hidden.to_bytes());

        let product = x.mul(&y)?;
        let [before, after] = [product.to_bytes(), product.rerandomise().to_bytes()];
        let open = |part| key.decrypt(&Ciphertext::from_bytes(public, part).unwrap());
        assert!(
            before[8..].chunks(len).zip(after[8..].chunks(len)).all(|(a, b)| open(a) != open(b)),
            "{key:?}"
        );
    }
    Ok(())
}

#[test]
fn mixing_keys_is_refused() {
    let [x, y] = [0, 1].map(|index| Linear::encrypt(SMALL[index].public_key(), &IBig::ONE).unwrap());
    assert_eq!(x.add(&y).unwrap_err(), Error::WrongKey);
    assert_eq!(x.mul(&y).unwrap_err(), Error::WrongKey);
    assert_eq!(x.mul(&x).unwrap().decrypt(&SMALL[1]), Err(Error::WrongKey));
    assert_eq!(Linear::from_bytes(y.public_key(), &x.to_bytes()).unwrap_err(), Error::WrongKey);
}

#[test]
fn an_owners_inner_products_are_exact_up_to_the_bound() -> Result<(), Error> {
    let rng = &mut fastrand::Rng::with_seed(6);
    for (key, norm) in SMALL.iter().flat_map(|key| [(key, 1023i16), (key, 32767)]) {
        let products = InnerProducts::new(key.public_key(), 3, (norm as u32).pow(2))?;
        let mut rows = vec![norm, 0, 0, -norm, 0, 0, 0, 0, 0];
        rows.extend((0..3 * 16).map(|_| rng.i16(-norm / 2..norm / 2)));
        let masks = || Prg::stream(&[7; 32], 0);
        let stored = products.encrypt_rows(&rows, masks());
        for query in [[-norm, 0, 0], [norm / 2, -norm / 3, 1]] {
            let answer =
                products.evaluate(&products.decode_query(&products.encrypt_query(key, &query))?, &stored);
            assert_eq!((stored.len(), answer.len()), (products.rows_bytes(19), products.answer_bytes(19)));
            let dot =
                |row: &[i16]| Some(row.iter().zip(query).map(|(&x, q)| i64::from(x) * i64::from(q)).sum());
            let expected: Vec<_> = rows.chunks(3).map(dot).collect();
            assert_eq!(products.decrypt(key, &query, 19, masks(), &answer), expected, "{key:?}");
        }
    }
    Ok(())
}
