//! A gallery or a vault behind the commands that both have, and the macro that runs a case on every route.

use std::collections::BTreeMap;
use std::fs;
use std::ops::Deref;
use std::path::{Path, PathBuf};

use serde::Serialize;
use serde_json::Value;

use crate::harness::{Outcome, Route, Sandbox};

/// Makes a test of each case for each kind of collection, on a folder, over HTTP and over TLS.
macro_rules! on_every_route {
    ($($kind:ident),+: $cases:tt) => {
        $(mod $kind {
            $crate::collection::on_every_route!(@route folder Folder $kind $cases);
            $crate::collection::on_every_route!(@route http Http $kind $cases);
            $crate::collection::on_every_route!(@route tls Tls $kind $cases);
        })+
    };
    (@route $module:ident $route:ident $kind:ident [$($case:ident),+ $(,)?]) => {
        mod $module {
            $(#[test]
            fn $case() {
                let route = $crate::harness::Route::$route;
                super::super::$case(&$crate::collection::Collection::new(route, stringify!($kind)));
            })+
        }
    };
}
pub(crate) use on_every_route;

/// Three rows, and a query whose squared distances to them at scale 100 are 18, 4585 and 7.
pub const EXAMPLE_ROWS: &str =
    "label,a,b,c,d\n101,.10,-.05,.30,.04\n102,-.40,.22,.01,.09\n103,.13,-.08,.35,.06\n";
pub const EXAMPLE_QUERY: [f64; 4] = [0.12, -0.07, 0.33, 0.05];

pub struct Collection {
    sandbox: Sandbox,
    kind: &'static str,
}

impl Deref for Collection {
    type Target = Sandbox;

    fn deref(&self) -> &Sandbox {
        &self.sandbox
    }
}

impl Collection {
    pub fn new(route: Route, kind: &'static str) -> Self {
        Self { sandbox: Sandbox::new(route), kind }
    }

    pub fn is_vault(&self) -> bool {
        self.kind == "vault"
    }

    /// The command line for `verb` on this collection.
    pub fn line(&self, verb: &str, rest: &str) -> String {
        let key = if self.is_vault() { "--key key" } else { "" };
        format!("{} {verb} @rows {key} {rest}", self.kind)
    }

    pub fn call(&self, verb: &str, rest: &str) -> Outcome {
        self.run(&self.line(verb, rest))
    }

    /// Writes `rows` to a JSON file, and gives its name.
    pub fn file(&self, rows: impl Serialize) -> &'static str {
        self.write("in.json", serde_json::to_vec(&rows).unwrap());
        "in.json"
    }

    #[track_caller]
    pub fn add(&self, rows: impl Serialize, flags: &str) {
        self.call("add", &format!("{} {flags}", self.file(rows))).ok();
    }

    #[track_caller]
    pub fn add_example(&self, flags: &str) {
        self.write("example.csv", EXAMPLE_ROWS);
        self.call("add", &format!("example.csv --scale 100 {flags}")).ok();
    }

    /// Each query's labels, nearest first, joined by spaces.
    #[track_caller]
    pub fn search(&self, queries: impl Serialize, flags: &str) -> Vec<String> {
        labels(&self.call("search", &format!("{} --json {flags}", self.file(queries))).json())
    }

    #[track_caller]
    pub fn info(&self) -> Value {
        self.call("info", "--json").json().remove(0)
    }

    /// The message of a call that must fail and change nothing stored.
    #[track_caller]
    pub fn refusal(&self, verb: &str, rest: &str) -> String {
        let before = self.stored();
        let message = self.call(verb, rest).refused(1);
        assert!(self.stored() == before, "the store changed: {message}");
        message
    }

    /// The collection's files, but for its locks.
    pub fn stored(&self) -> BTreeMap<PathBuf, Vec<u8>> {
        fn under(folder: &Path) -> Vec<PathBuf> {
            let entries = folder.read_dir().into_iter().flatten().map(Result::unwrap);
            let paths = entries.filter(|entry| !entry.file_name().to_string_lossy().starts_with('.'));
            paths
                .map(|entry| entry.path())
                .flat_map(|path| if path.is_dir() { under(&path) } else { vec![path] })
                .collect()
        }
        under(&self.path("store/rows"))
            .into_iter()
            .map(|path| (path.clone(), fs::read(path).unwrap()))
            .collect()
    }
}

/// The labels in each line of `search --json`, joined by spaces.
pub fn labels(answers: &[Value]) -> Vec<String> {
    let of = |(query, answer): (usize, &Value)| {
        assert_eq!(answer["query"], query);
        let matches = answer["matches"].as_array().unwrap();
        matches.iter().map(|found| found["label"].as_str().unwrap()).collect::<Vec<_>>().join(" ")
    };
    answers.iter().enumerate().map(of).collect()
}
