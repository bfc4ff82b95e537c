//! From Python objects to a sketch's elements. Reading an object needs the GIL, so this is the one piece of work
//! that holds it, and it lets go every few milliseconds.

use hushmatch::sets::Feeder;
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyByteArray, PyBytes, PyInt, PyList, PyString};

use crate::layout::Layout;

/// The elements between two pauses.
const STRETCH: usize = 1 << 20;

pub fn feed(elements: &Bound<'_, PyAny>, feeder: &mut Feeder<'_>) -> PyResult<()> {
    if let (Ok(list), Some(layout)) = (elements.cast_exact::<PyList>(), Layout::get(elements.py())) {
        return feed_list(list, layout, feeder);
    }
    for (index, element) in elements.try_iter()?.enumerate() {
        push(&element?, feeder)?;
        if (index + 1) % STRETCH == 0 {
            pause(elements.py())?;
        }
    }
    Ok(())
}

fn feed_list(list: &Bound<'_, PyList>, layout: Layout, feeder: &mut Feeder<'_>) -> PyResult<()> {
    let mut index = 0;
    // The length is read anew whenever Python code may have run.
    while index < list.len() {
        let pause_at = (index + 1).next_multiple_of(STRETCH);
        index = layout.push_ascii(list, index..pause_at, feeder);
        if index < pause_at.min(list.len()) {
            push(&list.get_item(index)?, feeder)?;
            index += 1;
        }
        if index == pause_at {
            pause(list.py())?;
        }
    }
    Ok(())
}

fn push(element: &Bound<'_, PyAny>, feeder: &mut Feeder<'_>) -> PyResult<()> {
    if let Ok(integer) = element.cast_exact::<PyInt>() {
        match integer.extract::<i64>() {
            Ok(small) => feeder.push_integer(small),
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
