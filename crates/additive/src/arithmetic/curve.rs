//! The curve y² = x³ + b over the integers modulo an odd number.

use std::sync::Arc;

use super::group::{Element, Group, concat, zeros};
use super::ring::Ring;

/// Projective points (X : Y : Z), added by the formulas of Renes, Costello and Batina, "Complete addition formulas
/// for prime order elliptic curves" (Eurocrypt 2016). They have no exception among points of odd order, and Y is
/// a unit at all such points, so a point is encoded as X/Y and Z/Y.
pub struct Curve {
    ring: Arc<Ring>,
    b: Element,
    three_b: Element,
}

impl Curve {
    pub fn new(ring: Arc<Ring>, b: Element) -> Arc<Self> {
        Arc::new(Self { three_b: triple(&ring, &b), ring, b })
    }

    /// The curve on which (x, y) lies, and that point.
    pub fn through(ring: Arc<Ring>, x: &[u64], y: &[u64]) -> (Arc<Self>, Element) {
        let b = ring.sub(&ring.mul(y, y), &cube(&ring, x));
        let point = concat(&[x, y, &ring.identity()]);
        (Self::new(ring, b), point)
    }

    pub fn b(&self) -> &[u64] {
        &self.b
    }

    /// The point (x : 1 : z).
    pub fn point(&self, x: &[u64], z: &[u64]) -> Element {
        concat(&[x, &self.ring.identity(), z])
    }

    /// X/Y and Z/Y.
    pub fn normalise(&self, point: &[u64]) -> [Element; 2] {
        let [x, y, z] = self.coordinates(point);
        let inverse = self.ring.invert(y);
        [x, z].map(|coordinate| self.ring.mul(coordinate, &inverse))
    }

    fn coordinates<'a>(&self, point: &'a [u64]) -> [&'a [u64]; 3] {
        let width = self.ring.width();
        [0, 1, 2].map(|index| &point[index * width..][..width])
    }
}

impl Group for Curve {
    fn width(&self) -> usize {
        3 * self.ring.width()
    }

    fn identity(&self) -> Element {
        let zero = zeros(self.ring.width());
        self.point(&zero, &zero)
    }

    fn mul_into(&self, sum: &mut [u64], p: &[u64], q: &[u64]) {
        let ring = &*self.ring;
        let (p, q) = (self.coordinates(p), self.coordinates(q));
        let straight = [0, 1, 2].map(|i| ring.mul(p[i], q[i]));
        // p_i·q_j + p_j·q_i, for one multiplication each.
        let [xy, yz, xz] = [(0, 1), (1, 2), (0, 2)].map(|(i, j)| {
            let all = ring.mul(&ring.add(p[i], p[j]), &ring.add(q[i], q[j]));
            ring.sub(&all, &ring.add(&straight[i], &straight[j]))
        });
        let [xx, yy, zz] = straight;
        let (xx, zz, xz) = (triple(ring, &xx), ring.mul(&self.three_b, &zz), ring.mul(&self.three_b, &xz));
        let (plus, minus) = (ring.add(&yy, &zz), ring.sub(&yy, &zz));
        let x = ring.sub(&ring.mul(&xy, &minus), &ring.mul(&yz, &xz));
        let y = ring.add(&ring.mul(&plus, &minus), &ring.mul(&xx, &xz));
        let z = ring.add(&ring.mul(&yz, &plus), &ring.mul(&xx, &xy));
        sum.copy_from_slice(&concat(&[&x, &y, &z]));
    }

    fn invert(&self, point: &[u64]) -> Element {
        let [x, y, z] = self.coordinates(point);
        concat(&[x, &self.ring.sub(&zeros(y.len()), y), z])
    }

    fn encoded_len(&self) -> usize {
        2 * self.ring.encoded_len()
    }

    fn encode(&self, point: &[u64], out: &mut Vec<u8>) {
        self.normalise(point).iter().for_each(|coordinate| self.ring.encode(coordinate, out));
    }

    fn decode(&self, bytes: &[u8]) -> Option<Element> {
        let ring = &*self.ring;
        let (x, z) = bytes.split_at(ring.encoded_len());
        let (x, z) = (ring.decode(x)?, ring.decode(z)?);
        (z == ring.add(&cube(ring, &x), &ring.mul(&self.b, &cube(ring, &z)))).then(|| self.point(&x, &z))
    }
}

fn triple(ring: &Ring, a: &[u64]) -> Element {
    ring.add(&ring.add(a, a), a)
}

fn cube(ring: &Ring, a: &[u64]) -> Element {
    ring.mul(&ring.mul(a, a), a)
}
