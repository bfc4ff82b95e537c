//! The additive schemes and Catalano-Fiore.

use hushmatch::Error::{Cancelled, Input, Usage, WrongKey};
use hushmatch_additive::catalano_fiore::{self, Linear, Quadratic};
use hushmatch_additive::{self as additive, Ciphertext, Error, IBig, Scheme};
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyInt};

use crate::convert::{Options, raise};
use crate::watch::watch;

fn sort(error: Error) -> hushmatch::Error {
    match error {
        Error::Cancelled => Cancelled,
        Error::WrongKey => WrongKey(error.to_string()),
        Error::UnknownScheme(_) | Error::KeySize(_) => Usage(error.to_string()),
        _ => Input(error.to_string()),
    }
}

/// Runs arithmetic without the GIL.
fn compute<T: Send>(py: Python<'_>, work: impl FnOnce() -> additive::Result<T> + Send) -> PyResult<T> {
    py.detach(work).map_err(|error| raise(sort(error)))
}

/// Integers cross in hexadecimal, which Python converts at any length.
fn from_python(value: &Bound<'_, PyInt>) -> PyResult<IBig> {
    let digits: String = value.call_method1("__format__", ("x",))?.extract()?;
    IBig::from_str_radix(&digits, 16).map_err(|_| PyTypeError::new_err("the value must be a plain int"))
}

fn to_python(py: Python<'_>, value: IBig) -> PyResult<Bound<'_, PyAny>> {
    py.get_type::<PyInt>().call1((format!("{value:x}"), 16))
}

#[pyfunction]
pub fn schemes() -> [&'static str; Scheme::ALL.len()] {
    Scheme::ALL.map(Scheme::name)
}

#[pyclass(frozen, eq)]
#[derive(PartialEq)]
pub struct PublicKey(additive::PublicKey);

#[pymethods]
impl PublicKey {
    #[staticmethod]
    fn from_bytes(py: Python<'_>, bytes: &[u8]) -> PyResult<Self> {
        compute(py, || additive::PublicKey::from_bytes(bytes)).map(Self)
    }

    fn to_bytes(&self) -> Vec<u8> {
        self.0.to_bytes()
    }

    fn scheme(&self) -> &'static str {
        self.0.scheme().name()
    }

    fn bits(&self) -> u32 {
        self.0.bits()
    }

    fn plaintext_modulus<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        to_python(py, self.0.plaintext_modulus().into())
    }

    fn encrypt(&self, value: &Bound<'_, PyInt>) -> PyResult<Encrypted> {
        let plain = from_python(value)?;
        compute(value.py(), || Ok(self.0.encrypt(&plain)?.into()))
    }

    fn encrypt_linear(&self, value: &Bound<'_, PyInt>) -> PyResult<Encrypted> {
        let plain = from_python(value)?;
        compute(value.py(), || Ok(Linear::encrypt(&self.0, &plain)?.into()))
    }

    /// Reads a ciphertext of the given [`Encrypted::degree`].
    fn decode(&self, py: Python<'_>, degree: u8, bytes: &[u8]) -> PyResult<Encrypted> {
        compute(py, || match degree {
            0 => Ok(Ciphertext::from_bytes(&self.0, bytes)?.into()),
            1 => Ok(Linear::from_bytes(&self.0, bytes)?.into()),
            _ => Ok(Quadratic::from_bytes(&self.0, bytes)?.into()),
        })
    }
}

#[pyclass(frozen)]
pub struct SecretKey(additive::SecretKey);

#[pymethods]
impl SecretKey {
    #[staticmethod]
    fn generate(py: Python<'_>, options: Options<'_>) -> PyResult<Self> {
        let scheme = options.parse("scheme")?.unwrap_or(Scheme::Paillier);
        let bits = options.get("bits")?.unwrap_or(additive::DEFAULT_BITS);
        watch(py, None, |observer| {
            additive::SecretKey::generate_while(scheme, bits, &|| !observer.cancelled())
                .map(Self)
                .map_err(sort)
        })
    }

    #[staticmethod]
    fn from_bytes(py: Python<'_>, bytes: &[u8]) -> PyResult<Self> {
        compute(py, || additive::SecretKey::from_bytes(bytes)).map(Self)
    }

    fn expose_bytes<'py>(&self, py: Python<'py>) -> Bound<'py, PyBytes> {
        PyBytes::new(py, &self.0.expose_bytes())
    }

    fn public_key(&self) -> PublicKey {
        PublicKey(self.0.public_key().clone())
    }

    fn encrypt(&self, value: &Bound<'_, PyInt>) -> PyResult<Encrypted> {
        let plain = from_python(value)?;
        compute(value.py(), || Ok(self.0.encrypt(&plain)?.into()))
    }

    fn decrypt<'py>(&self, py: Python<'py>, value: &Encrypted) -> PyResult<Bound<'py, PyAny>> {
        let plain = compute(py, || match &value.0 {
            Form::Additive(value) => self.0.decrypt(value),
            Form::Linear(value) => value.decrypt(&self.0),
            Form::Quadratic(value) => value.decrypt(&self.0),
        });
        to_python(py, plain?)
    }
}

enum Form {
    Additive(Ciphertext),
    Linear(Linear),
    Quadratic(Quadratic),
}

/// Any of the three kinds of ciphertext, which have the same methods.
#[pyclass(frozen)]
pub struct Encrypted(Form);

macro_rules! forms {
    ($($variant:ident($type:ty)),*) => {$(
        impl From<$type> for Encrypted {
            fn from(value: $type) -> Self {
                Self(Form::$variant(value))
            }
        }
    )*};
}

forms!(Additive(Ciphertext), Linear(Linear), Quadratic(Quadratic));

macro_rules! on_any {
    ($encrypted:expr, |$value:ident| $body:expr) => {
        match &$encrypted.0 {
            Form::Additive($value) => $body,
            Form::Linear($value) => $body,
            Form::Quadratic($value) => $body,
        }
    };
}

#[pymethods]
impl Encrypted {
    /// 0 for an additive ciphertext, and otherwise its degree under Catalano-Fiore.
    fn degree(&self) -> u8 {
        match self.0 {
            Form::Additive(_) => 0,
            Form::Linear(_) => 1,
            Form::Quadratic(_) => 2,
        }
    }

    fn public_key(&self) -> PublicKey {
        PublicKey(on_any!(self, |value| value.public_key().clone()))
    }

    fn add(&self, py: Python<'_>, other: &Self) -> PyResult<Self> {
        match (&self.0, &other.0) {
            (Form::Additive(a), Form::Additive(b)) => compute(py, || Ok(a.add(b)?.into())),
            (Form::Linear(a), Form::Linear(b)) => compute(py, || Ok(a.add(b)?.into())),
            (Form::Quadratic(a), Form::Quadratic(b)) => compute(py, || Ok(a.add(b)?.into())),
            (Form::Quadratic(a), Form::Linear(b)) | (Form::Linear(b), Form::Quadratic(a)) => {
                compute(py, || Ok(a.add(&b.clone().into())?.into()))
            }
            _ => Err(PyTypeError::new_err("values from encrypt and from encrypt_linear cannot be added")),
        }
    }

    fn mul(&self, py: Python<'_>, other: &Self) -> PyResult<Self> {
        let (a, b) = (self.linear()?, other.linear()?);
        compute(py, || Ok(a.mul(b)?.into()))
    }

    #[staticmethod]
    fn squared_distance(py: Python<'_>, a: Vec<PyRef<'_, Self>>, b: Vec<PyRef<'_, Self>>) -> PyResult<Self> {
        let linear = |vector: Vec<PyRef<'_, Self>>| -> PyResult<Vec<Linear>> {
            vector.iter().map(|value| value.linear().cloned()).collect()
        };
        let (a, b) = (linear(a)?, linear(b)?);
        compute(py, || Ok(catalano_fiore::squared_distance(&a, &b)?.into()))
    }

    fn neg(&self, py: Python<'_>) -> Self {
        py.detach(|| on_any!(self, |value| value.neg().into()))
    }

    fn add_constant(&self, constant: &Bound<'_, PyInt>) -> PyResult<Self> {
        let plain = from_python(constant)?;
        compute(constant.py(), || Ok(on_any!(self, |value| value.add_constant(&plain)?.into())))
    }

    fn mul_constant(&self, constant: &Bound<'_, PyInt>) -> PyResult<Self> {
        let plain = from_python(constant)?;
        compute(constant.py(), || Ok(on_any!(self, |value| value.mul_constant(&plain)?.into())))
    }

    fn rerandomise(&self, py: Python<'_>) -> Self {
        py.detach(|| on_any!(self, |value| value.rerandomise().into()))
    }

    fn to_bytes(&self) -> Vec<u8> {
        on_any!(self, |value| value.to_bytes())
    }
}

impl Encrypted {
    fn linear(&self) -> PyResult<&Linear> {
        match &self.0 {
            Form::Linear(value) => Ok(value),
            _ => Err(PyTypeError::new_err(
                "two ciphertexts can be multiplied only if both come from encrypt_linear, and only once",
            )),
        }
    }
}
