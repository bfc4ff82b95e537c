//! The addon under the TypeScript API: [`hushmatch_bindings::call`], at once or on a thread of its own.
//!
//! Calls do not use libuv's pool, since four that wait for a server would stop the process's file and DNS work.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::thread::{self, JoinHandle};

use hushmatch_bindings::{self as shared, Failure, Handle, Reply, Strings, Values};
use napi::bindgen_prelude::*;
use napi_derive::napi;

/// As in the command, so that each call's large buffers are not faulted in anew.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Bulk data, read in place. Holding an array keeps it from being collected.
#[napi(object, object_to_js = false)]
pub struct Data {
    /// Rows or queries.
    pub values: Option<Either<Float32Array, Float64Array>>,
    /// How many values a row has.
    pub dimensions: Option<u32>,
    /// Labels or set elements, end to end.
    pub bytes: Option<Uint8Array>,
    /// Where each starts in `bytes`, and where the last ends.
    pub offsets: Option<Int32Array>,
}

/// A reply or a failure.
#[napi(object, object_from_js = false)]
#[derive(Default)]
pub struct Outcome {
    /// The kind of error, if the call failed.
    pub error: Option<String>,
    /// The result as JSON, or the error's message.
    pub text: String,
    /// The seconds to wait after the error `limited`.
    pub retry_after: f64,
    /// The object that the call made, or 0.
    pub handle: i64,
    /// Exported rows.
    pub values: Option<Either<Float32Array, Float64Array>>,
}

thread_local! {
    /// The calls that this JavaScript thread is waiting for, by ticket.
    static RUNNING: RefCell<HashMap<Handle, JoinHandle<()>>> = RefCell::default();
    static HOOKED: Cell<bool> = const { Cell::new(false) };
}

/// Runs a method that takes no time.
#[napi]
pub fn call_now(handle: i64, method: String, options: String) -> Outcome {
    shared::call(handle as Handle, &method, &options, shared::Data::default(), 0).into()
}

/// Runs a method on its own thread, and promises its [`Outcome`]. Each call needs its own ticket.
#[napi]
pub fn call<'env>(
    env: &'env Env,
    handle: i64,
    method: String,
    options: String,
    data: Data,
    ticket: i64,
) -> Result<Object<'env>> {
    if !HOOKED.replace(true) {
        env.add_env_cleanup_hook((), |()| stop_all())?;
    }
    let (ticket, (deferred, promise)) = (ticket as Handle, env.create_deferred()?);
    let thread = thread::Builder::new().name("hushmatch-call".into()).spawn(move || {
        let outcome = shared::call(handle as Handle, &method, &options, data.borrow(), ticket);
        deferred.resolve(move |_| {
            drop((data, RUNNING.with_borrow_mut(|running| running.remove(&ticket))));
            Ok(Outcome::from(outcome))
        });
    })?;
    RUNNING.with_borrow_mut(|running| running.insert(ticket, thread));
    Ok(promise)
}

/// Closes a handle or a ticket.
#[napi]
pub fn close(handle: i64) {
    shared::close(handle as Handle);
}

/// Makes a ticket, whose closing cancels its call.
#[napi]
pub fn ticket() -> i64 {
    shared::ticket() as i64
}

/// A worker that is ending frees its arrays next, so no call may still be reading them.
fn stop_all() {
    for (ticket, thread) in RUNNING.take() {
        shared::close(ticket);
        thread.join().ok();
    }
}

impl Data {
    fn borrow(&self) -> shared::Data<'_> {
        let (floats, doubles): (&[f32], &[f64]) = match &self.values {
            Some(Either::A(floats)) => (floats, &[]),
            Some(Either::B(doubles)) => (&[], doubles),
            None => (&[], &[]),
        };
        let strings = self.offsets.as_deref().zip(self.bytes.as_deref());
        shared::Data {
            floats,
            doubles,
            dimensions: self.dimensions.unwrap_or(0) as usize,
            strings: strings.map(|(offsets, bytes)| Strings { offsets, bytes }),
            integers: &[],
        }
    }
}

impl From<std::result::Result<Reply, Failure>> for Outcome {
    fn from(outcome: std::result::Result<Reply, Failure>) -> Self {
        let array = |values| match values {
            Values::F32(floats) => Either::A(Float32Array::new(floats.into_owned())),
            Values::F64(doubles) => Either::B(Float64Array::new(doubles.into_owned())),
        };
        match outcome {
            Ok(Reply { json, handle, values }) => {
                Self { text: json, handle: handle as i64, values: values.map(array), ..Self::default() }
            }
            Err(Failure { kind, message, retry_after }) => {
                Self { error: Some(kind.into()), text: message, retry_after, ..Self::default() }
            }
        }
    }
}
