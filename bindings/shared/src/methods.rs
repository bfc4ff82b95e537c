//! Each method's name, and the library call that it makes.

use std::path::PathBuf;
use std::sync::Arc;

use hushmatch::files::{self, Exporter};
use hushmatch::sets::Array;
use hushmatch::{Error, Gallery, Key, Observer, Sketch, Values, Vault};
use serde_json::json;

use crate::handles::{self, Object, open};
use crate::options::Options;
use crate::{Data, Failure, Handle, Reply, Result, Strings};

pub fn run(
    handle: Handle,
    method: &str,
    options: Options,
    data: Data<'_>,
    observer: Arc<dyn Observer>,
) -> Result<Reply> {
    if observer.cancelled() {
        return Err(Error::Cancelled.into());
    }
    if handle == 0 {
        return on_nothing(method, options);
    }
    match &*handles::get(handle)? {
        Object::Key(key) => on_key(key, method, options),
        Object::Gallery(gallery) => on_gallery(&gallery.observed(observer), method, options, data),
        Object::Vault(vault) => on_vault(handle, &vault.observed(observer), method, options, data),
        Object::Sketch(sketch) => on_sketch(&sketch.observed(observer), method, options, data),
        Object::Ticket => Err(unknown("a ticket", method)),
    }
}

fn on_nothing(method: &str, mut options: Options) -> Result<Reply> {
    Ok(open(match method {
        "generate_key" => Object::Key(options.end().map(|()| Key::generate())?),
        "parse_key" => Object::Key(Key::from_text(&options.last::<String>("text")?).map_err(Error::from)?),
        "load_key" => Object::Key(files::load_key(path(options)?)?),
        "open_gallery" => {
            let gallery = Gallery::open(options.place()?)?;
            Object::Gallery(home(options)?.map(|folder| gallery.home(folder)).unwrap_or(gallery))
        }
        _ => return Err(unknown("handle 0", method)),
    }))
}

fn on_key(key: &Key, method: &str, mut options: Options) -> Result<Reply> {
    Ok(match method {
        "expose" => Reply::of(options.end().map(|()| key.expose_text())?.as_str()),
        "save" => done(files::save_key(key, path(options)?))?,
        "open_vault" => {
            let vault = Vault::open(options.place()?, key)?;
            open(Object::Vault(home(options)?.map(|folder| vault.home(folder)).unwrap_or(vault)))
        }
        "new_sketch" => {
            open(Object::Sketch(Sketch::new(key, &options.take::<String>("room")?, options.rest()?)?))
        }
        "load_sketch" => open(Object::Sketch(Sketch::load(path(options)?, key)?)),
        _ => return Err(unknown("a key", method)),
    })
}

fn on_gallery(gallery: &Gallery, method: &str, mut options: Options, data: Data<'_>) -> Result<Reply> {
    Ok(match method {
        "add" => Reply::of(gallery.add_with(&*data.rows(&mut options)?, &options.rest()?)?),
        "search" => Reply::of(gallery.search_with(&*data.rows(&mut options)?, &options.rest()?)?),
        "remove" => Reply::of(gallery.remove(&options.end().and(data.labels())?)?),
        "set" => done(gallery.set(&options.rest()?))?,
        "info" => Reply::of(options.end().map(|()| gallery.info())??),
        _ => return Err(unknown("a gallery", method)),
    })
}

fn on_vault(
    handle: Handle,
    vault: &Vault,
    method: &str,
    mut options: Options,
    data: Data<'_>,
) -> Result<Reply> {
    Ok(match method {
        "add" => Reply::of(vault.add_with(&*data.rows(&mut options)?, &options.rest()?)?),
        "search" => Reply::of(vault.search_with(&*data.rows(&mut options)?, &options.rest()?)?),
        "remove" => Reply::of(vault.remove(&options.end().and(data.labels())?)?),
        "info" => Reply::of(options.end().map(|()| vault.info())??),
        "trust" => done(options.end().map(|()| vault.trust())?)?,
        "export" => options.end().and_then(|()| export(vault))?,
        "export_file" => export_file(vault, options.take("file")?, options.last("labels_file")?)?,
        "rekey" => {
            let Object::Key(key) = &*handles::get(options.last("key")?)? else {
                return Err(Failure::usage("option `key` is not a key"));
            };
            handles::replace(handle, Object::Vault(vault.rekey(key)?));
            Reply::default()
        }
        _ => return Err(unknown("a vault", method)),
    })
}

fn on_sketch(sketch: &Sketch, method: &str, mut options: Options, data: Data<'_>) -> Result<Reply> {
    Ok(match method {
        "update" => {
            options.end()?;
            if let Some(Strings { offsets, bytes }) = data.strings {
                sketch.update_array(Array::Packed { offsets, bytes })?;
            }
            done(sketch.update_array(Array::I64(data.integers)))?
        }
        "update_file" => match options.take::<Option<String>>("column")? {
            Some(column) => done(sketch.update_from_column(path(options)?, &column))?,
            None => done(sketch.update_from_file(path(options)?))?,
        },
        "merge" => match &*handles::get(options.last("other")?)? {
            Object::Sketch(other) => done(sketch.merge(other))?,
            _ => return Err(Failure::usage("option `other` is not a sketch")),
        },
        "save" => done(sketch.save(path(options)?))?,
        "compare" => Reply::of(sketch.compare(options.place()?, &options.rest()?)?),
        "info" => {
            let settings = options.end().map(|()| sketch.options())?;
            Reply::of(json!({ "room": sketch.room(), "slots": settings.slots, "fold": settings.fold }))
        }
        _ => return Err(unknown("a sketch", method)),
    })
}

fn export(vault: &Vault) -> Result<Reply> {
    let (mut values, mut labels, mut dimensions) = (Values::default(), Vec::new(), 0);
    vault.export(&mut |batch| {
        values.extend(batch.values());
        labels.extend_from_slice(batch.labels().unwrap_or_default());
        dimensions = batch.dimensions();
        Ok(())
    })?;
    Ok(Reply { values: Some(values), ..Reply::of(json!({ "dimensions": dimensions, "labels": labels })) })
}

fn export_file(vault: &Vault, file: PathBuf, labels: Option<PathBuf>) -> Result<Reply> {
    let mut exporter = Exporter::create(file)?;
    if let Some(labels) = labels {
        exporter = exporter.labels(labels)?;
    }
    let rows = vault.export(&mut |batch| exporter.write(&batch))?;
    exporter.finish()?;
    Ok(Reply::of(rows))
}

fn done(outcome: hushmatch::Result<()>) -> Result<Reply> {
    Ok(outcome.map(|()| Reply::default())?)
}

fn path(options: Options) -> Result<PathBuf> {
    options.last("path")
}

fn home(options: Options) -> Result<Option<PathBuf>> {
    options.last("home")
}

fn unknown(object: &str, method: &str) -> Failure {
    Failure::usage(format!("{object} has no method {method:?}"))
}
