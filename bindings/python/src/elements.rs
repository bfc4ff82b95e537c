//! From Python objects to a sketch's elements. Reading an object needs the GIL, so this is the one piece of work
//! that holds it, and it lets go every few milliseconds.

use hushmatch::sets::Feeder;
use pyo3::exceptions::PyTypeError;
use pyo3::ffi;
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyByteArray, PyBytes, PyInt, PyList, PyString};

/// The elements between two pauses.
const STRETCH: usize = 1 << 20;

pub fn feed(elements: &Bound<'_, PyAny>, feeder: &mut Feeder<'_>) -> PyResult<()> {
    if let Ok(list) = elements.cast_exact::<PyList>() {
        return feed_list(list, feeder);
    }
    for (index, element) in elements.try_iter()?.enumerate() {
        push(&element?, feeder)?;
        if (index + 1) % STRETCH == 0 {
            pause(elements.py())?;
        }
    }
    Ok(())
}

fn feed_list(list: &Bound<'_, PyList>, feeder: &mut Feeder<'_>) -> PyResult<()> {
    let mut index = 0;
    // The length is read anew whenever Python code may have run.
    while index < list.len() {
        let pause_at = (index + 1).next_multiple_of(STRETCH);
        let end = pause_at.min(list.len());
        index = push_strings(list, index, end, feeder)?;
        if index < end {
            push(&list.get_item(index)?, feeder)?;
            index += 1;
        }
        if index == pause_at {
            pause(list.py())?;
        }
    }
    Ok(())
}

/// Pushes the items from `start` up to `end`, which is within the list, and stops early at one that is no `str`.
/// It borrows the items, since counting references would write to every object and cost more than hashing it.
#[allow(unsafe_code)]
fn push_strings(
    list: &Bound<'_, PyList>,
    start: usize,
    end: usize,
    feeder: &mut Feeder<'_>,
) -> PyResult<usize> {
    for index in start..end {
        // SAFETY: the GIL is held and nothing here runs Python code, so the list keeps its length and its items.
        // An item's UTF-8 lives as long as the item.
        unsafe {
            let item = ffi::PyList_GetItem(list.as_ptr(), index as ffi::Py_ssize_t);
            if item.is_null() || ffi::PyUnicode_CheckExact(item) == 0 {
                return Ok(index);
            }
            let mut len = 0;
            let text = ffi::PyUnicode_AsUTF8AndSize(item, &raw mut len);
            if text.is_null() {
                return Err(PyErr::fetch(list.py()));
            }
            feeder.push(std::slice::from_raw_parts(text.cast(), len as usize));
        }
    }
    Ok(end)
}

fn push(element: &Bound<'_, PyAny>, feeder: &mut Feeder<'_>) -> PyResult<()> {
    if let Ok(integer) = element.cast_exact::<PyInt>() {
        match integer.extract() {
            Ok(small) => feeder.push_signed(small),
            Err(_) => feeder.push(integer.str()?.to_str()?.as_bytes()),
        }
    } else if let Ok(text) = element.cast::<PyString>() {
        feeder.push(text.to_str()?.as_bytes());
    } else if let Ok(bytes) = element.cast::<PyBytes>() {
        feeder.push(bytes.as_bytes());
    } else if let Ok(bytes) = element.cast::<PyByteArray>() {
        feeder.push(&bytes.to_vec());
    } else if !element.is_instance_of::<PyBool>() && element.hasattr("__index__")? {
        push(&element.py().import("operator")?.call_method1("index", (element,))?, feeder)?;
    } else {
        let name = element.get_type().name()?;
        return Err(PyTypeError::new_err(format!("an element must be str, bytes or int, not {name}")));
    }
    Ok(())
}

/// Lets other threads and signal handlers run.
fn pause(py: Python<'_>) -> PyResult<()> {
    py.detach(|| ());
    py.check_signals()
}
