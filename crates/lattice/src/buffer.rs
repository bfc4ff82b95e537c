//! Memory for kernels: aligned to cache lines, and wiped where it holds secrets.

use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};

use bytemuck::Pod;

/// The bytes in a cache line.
pub const LINE: usize = 64;

/// A slice that starts as zeros on a cache line. A large one costs nothing until its pages are written.
pub struct Buffer<T> {
    bytes: Vec<u8>,
    start: usize,
    items: PhantomData<T>,
}

impl<T: Pod> Buffer<T> {
    pub fn zeroed(len: usize) -> Self {
        let mut bytes = vec![0; len * size_of::<T>() + LINE];
        let start = bytes.as_ptr().addr().wrapping_neg() % LINE;
        bytes.truncate(start + len * size_of::<T>());
        Self { bytes, start, items: PhantomData }
    }
}

impl<T: Pod> Deref for Buffer<T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        bytemuck::cast_slice(&self.bytes[self.start..])
    }
}

impl<T: Pod> DerefMut for Buffer<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [T] {
        bytemuck::cast_slice_mut(&mut self.bytes[self.start..])
    }
}

/// A [`Buffer`] that is wiped on drop, at the speed of `memset`.
pub struct Wiped<T>(Buffer<T>);

impl<T: Pod> Wiped<T> {
    pub fn zeroed(len: usize) -> Self {
        Self(Buffer::zeroed(len))
    }
}

impl<T: Pod> Deref for Wiped<T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        &self.0
    }
}

impl<T: Pod> DerefMut for Wiped<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [T] {
        &mut self.0
    }
}

impl<T> Drop for Wiped<T> {
    fn drop(&mut self) {
        self.0.bytes.fill(0);
        zeroize::optimization_barrier(self.0.bytes.as_slice());
    }
}
