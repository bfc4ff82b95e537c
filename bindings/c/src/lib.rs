//! The C interface. cbindgen writes `include/hushmatch.h` from this file, comments included.

#![allow(unsafe_code)]

use std::ffi::{CStr, c_char};
use std::{ptr, slice};

use hushmatch_bindings::{self as shared, Data, Failure, Reply, Strings, Values};

/// As in the command, so that each call's large buffers are not faulted in anew.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// A key, gallery, vault, sketch or ticket. Numbers are never reused, and 0 is no object.
pub type HushmatchHandle = u64;

/// Bulk data. Leave what a method does not read at zero.
#[repr(C)]
pub struct HushmatchData {
    /// `value_count` values, row after row.
    pub floats: *const f32,
    /// The same in double precision, in place of `floats`.
    pub doubles: *const f64,
    /// Rows times dimensions.
    pub value_count: usize,
    /// How many values a row has.
    pub dimensions: usize,
    /// Labels in UTF-8, or set elements, end to end. They may hold NUL.
    pub bytes: *const c_char,
    /// The size of `bytes`.
    pub byte_count: usize,
    /// `string_count + 1` offsets: string i runs from `offsets[i]` to `offsets[i + 1]`. NULL for no labels.
    pub offsets: *const i32,
    /// How many strings there are.
    pub string_count: usize,
    /// `integer_count` set elements.
    pub integers: *const i64,
    /// How many integers there are.
    pub integer_count: usize,
}

/// The outcome of a call. It owns all that it points to, until `hushmatch_free`.
#[repr(C)]
pub struct HushmatchReply {
    /// NULL on success, or else the kind of error, such as "input" or "wrong_key".
    pub error: *const c_char,
    /// The result as JSON (empty if the method has none), or the error's message. It ends in a NUL.
    pub text: *const c_char,
    /// The size of `text` without that NUL.
    pub text_size: usize,
    /// The seconds to wait after the error "limited".
    pub retry_after: f64,
    /// The object that the call made, or 0. It is yours until `hushmatch_close`, and outlives the reply.
    pub handle: HushmatchHandle,
    /// Exported rows, or NULL.
    pub floats: *const f32,
    /// Exported rows if the vault holds double precision, or NULL.
    pub doubles: *const f64,
    /// How many values were exported.
    pub value_count: usize,
}

/// A reply and what it points to. The reply comes first, so the two have one address.
#[repr(C)]
struct Owned {
    reply: HushmatchReply,
    kind: Option<String>,
    text: String,
    values: Option<Values<'static>>,
}

/// Runs `method` on `handle`, and blocks until it ends. Any number of threads may use one handle at once.
///
/// `options` is a JSON object, or NULL for none. `data` may be NULL. `ticket` is 0, or a `hushmatch_ticket` whose
/// closing cancels the call. The reply is never NULL: pass it to `hushmatch_free`.
///
/// # Safety
///
/// `method` and `options` end in a NUL. Each pointer in `data` is NULL, or points to as many items as its count
/// says. They are only borrowed, and must not change until the call returns.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hushmatch_call(
    handle: HushmatchHandle,
    method: *const c_char,
    options: *const c_char,
    data: *const HushmatchData,
    ticket: HushmatchHandle,
) -> *mut HushmatchReply {
    let run = || {
        // SAFETY: the caller vouches for these pointers until we return.
        let (method, options, data) =
            unsafe { (text(method)?, text(options)?, data.as_ref().map(|data| data.borrow()).transpose()?) };
        shared::call(handle, method, options, data.unwrap_or_default(), ticket)
    };
    Box::into_raw(Box::new(Owned::new(run()))).cast()
}

/// Frees a reply, but not the handle in it. NULL is ignored.
///
/// # Safety
///
/// `reply` came from `hushmatch_call`, and is not used again.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hushmatch_free(reply: *mut HushmatchReply) {
    if !reply.is_null() {
        // SAFETY: `hushmatch_call` made this pointer from a `Box<Owned>`.
        drop(unsafe { Box::from_raw(reply.cast::<Owned>()) });
    }
}

/// Closes a handle, and says whether it was open. Calls that are running on it finish, and later ones give the
/// error "closed".
#[unsafe(no_mangle)]
pub extern "C" fn hushmatch_close(handle: HushmatchHandle) -> bool {
    shared::close(handle)
}

/// Makes a ticket. Closing it, from any thread, ends the calls that were given it with the error "cancelled".
#[unsafe(no_mangle)]
pub extern "C" fn hushmatch_ticket() -> HushmatchHandle {
    shared::ticket()
}

impl Owned {
    fn new(outcome: Result<Reply, Failure>) -> Self {
        let (kind, retry_after, Reply { json: mut text, handle, values }) = match outcome {
            Ok(reply) => (None, 0.0, reply),
            Err(Failure { kind, message, retry_after }) => {
                (Some(format!("{kind}\0")), retry_after, Reply { json: message, ..Reply::default() })
            }
        };
        text.push('\0');
        let (floats, doubles) = match &values {
            Some(Values::F32(floats)) => (floats.as_ptr(), ptr::null()),
            Some(Values::F64(doubles)) => (ptr::null(), doubles.as_ptr()),
            None => (ptr::null(), ptr::null()),
        };
        let reply = HushmatchReply {
            error: kind.as_ref().map_or(ptr::null(), |kind| kind.as_ptr().cast()),
            text: text.as_ptr().cast(),
            text_size: text.len() - 1,
            retry_after,
            handle,
            floats,
            doubles,
            value_count: values.as_ref().map_or(0, Values::len),
        };
        Self { reply, kind, text, values }
    }
}

impl HushmatchData {
    /// # Safety
    ///
    /// Each pointer is null, or points to as many items as its count says.
    unsafe fn borrow(&self) -> Result<Data<'_>, Failure> {
        if (self.offsets.is_null() && self.string_count > 0)
            || (self.integers.is_null() && self.integer_count > 0)
        {
            return Err(Failure::usage("an array is NULL, but its count is not 0"));
        }
        // SAFETY: passed on from the caller.
        unsafe {
            let offsets = items(self.offsets, self.string_count.saturating_add(1))?;
            let bytes = items(self.bytes.cast(), self.byte_count)?;
            Ok(Data {
                floats: items(self.floats, self.value_count)?,
                doubles: items(self.doubles, self.value_count)?,
                dimensions: self.dimensions,
                strings: (!offsets.is_empty()).then_some(Strings { offsets, bytes }),
                integers: items(self.integers, self.integer_count)?,
            })
        }
    }
}

/// # Safety
///
/// `start` is null, or points to `count` items that stay as they are for `'a`.
unsafe fn items<'a, T>(start: *const T, count: usize) -> Result<&'a [T], Failure> {
    if start.is_null() || count == 0 {
        return Ok(&[]);
    }
    if !start.is_aligned() || count > isize::MAX as usize / size_of::<T>() {
        return Err(Failure::usage("an array is misaligned, or its count is impossible"));
    }
    // SAFETY: the pointer is aligned and not null, and the caller vouches for the rest.
    Ok(unsafe { slice::from_raw_parts(start, count) })
}

/// # Safety
///
/// `start` is null, or points to a string that ends in a NUL and stays as it is for `'a`.
unsafe fn text<'a>(start: *const c_char) -> Result<&'a str, Failure> {
    if start.is_null() {
        return Ok("");
    }
    // SAFETY: passed on from the caller.
    unsafe { CStr::from_ptr(start) }
        .to_str()
        .map_err(|_| Failure::usage("the method or options are not UTF-8"))
}
