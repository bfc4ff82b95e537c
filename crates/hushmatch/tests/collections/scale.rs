//! The choice of scale and precision.

use hushmatch::*;

use crate::support::*;

fn chosen(rows: &[Vec<f64>]) -> Result<Info> {
    let site = Site::new();
    let [gallery, _] = site.both();
    gallery.add(rows).and_then(|_| gallery.info())
}

#[test]
fn whole_numbers_stay_exact() {
    for (norm, precision, scale) in
        [(5.0, "standard", 130.0), (600.0, "standard", 1.0), (5000.0, "high", 2.0)]
    {
        let info = chosen(&[vec![0.6 * norm, 0.8 * norm], vec![1.0, 1.0]]).unwrap();
        assert_eq!((info.precision.name(), info.scale, info.agreement), (precision, scale, 1.0));
    }
}

#[test]
fn crowded_rows_get_high_precision_and_then_a_refusal() {
    let rows = random_rows(&mut fastrand::Rng::with_seed(1), 500, 16);
    let around =
        |offset: f64| Vec::from_iter(rows.iter().map(|row| row.iter().map(|x| x + offset).collect()));
    for (offset, precision) in [(0.0, Precision::Standard), (60.0, Precision::High)] {
        let info = chosen(&around(offset)).unwrap();
        assert_eq!(info.precision, precision);
        assert!((0.95..=1.0).contains(&info.agreement));
    }
    assert!(matches!(chosen(&around(3000.0)), Err(Error::Input(cause)) if cause.contains("common offset")));
}

#[test]
fn rows_that_round_to_one_point_are_refused_but_ties_are_not() {
    for rows in [vec![1e6, 1e6 + 5.0], vec![1e9, 1e9 + 5.0, 0.0, 1e5], vec![0.001, 0.004, 1000.0]] {
        assert!(
            matches!(chosen(&Vec::from_iter(rows.iter().map(|&x| vec![x]))), Err(Error::Input(_))),
            "{rows:?}"
        );
    }
    for count in [3, 25, 300] {
        assert!(chosen(&Vec::from_iter((0..count).map(|row| vec![f64::from(0.1 * row as f32)]))).is_ok());
    }
    assert!(chosen(&vec![vec![0.3, 0.7]; 40]).is_ok());
}

#[test]
fn under_dot_a_query_of_any_length_is_ranked() {
    let site = Site::new();
    for collection in site.both() {
        collection.add_with(&[vec![0.9, 0.1], vec![0.1, 0.8]], Some(Metric::Dot), None).unwrap();
        for length in [1e-9, 1.0, 1e9] {
            assert_eq!(collection.nearest(&[0.0, length], 2), Ok(vec![1, 0]));
        }
    }
    let distance = site.vault().search(vec![0.0, 1e9], 1).unwrap()[0].distance.unwrap();
    assert!((distance / -0.8e9 - 1.0).abs() < 0.01);
}

#[test]
fn under_dot_a_shorter_query_is_ranked_as_finely() {
    let (site, random) = (Site::new(), &mut fastrand::Rng::with_seed(2));
    let options = VaultOptions { metric: Some(Metric::Dot), ..Default::default() };
    site.vault().add_with(&Vectors::from_rows(&random_rows(random, 100, 768)).unwrap(), &options).unwrap();
    let query = random_rows(random, 1, 768).remove(0);
    let ranking = |length: f64| {
        numbers(&site.vault().search(Vec::from_iter(query.iter().map(|x| x * length)), 100).unwrap())
    };
    assert_eq!(ranking(1.0 / 4.0), ranking(1.0 / 1024.0));
}
