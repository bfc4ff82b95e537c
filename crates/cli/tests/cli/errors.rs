//! The words and exit statuses of errors, against `errors.txt`. `UPDATE_SNAPSHOTS=1` rewrites that file.

use crate::collection::Collection;
use crate::harness::Route;

const SNAPSHOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cli/errors.txt");

#[test]
#[cfg_attr(not(unix), ignore = "the system's own messages and paths differ")]
fn errors_name_their_cause() {
    let rows = Collection::new(Route::Folder, "vault");
    rows.add_example("");
    rows.run("gallery add @staff example.csv").ok();
    rows.run("keygen other").ok();
    for (name, text) in [
        ("query.json", "[0.12, -0.07, 0.33, 0.05]"),
        ("short.json", "[0.1, 0.2, 0.3]"),
        ("far.json", "[120, -70, 330, 50]"),
        ("nan.csv", "0.1,0.2,0.3,0.4\n0.1,nan,0.3,0.4\n"),
        ("ragged.csv", "0.1,0.2,0.3,0.4\n0.1,0.2\n"),
        ("counting.csv", "0,1,2,3\n7,5,9,2\n"),
        ("two.txt", "ada\ngrace\n"),
        ("rows.xlsx", ""),
        ("mistyped", &rows.read("key").replace('\n', "0\n")),
    ] {
        rows.write(name, text);
    }
    let expected = std::fs::read_to_string(SNAPSHOT).unwrap();
    let folder = format!("{}/", rows.path("").canonicalize().unwrap().display());
    let entry = |line: &str| {
        let outcome = rows.run(line);
        assert_eq!(outcome.stdout, "");
        // The parser's hints and usage follow its first paragraph.
        let message = outcome.stderr.split("\n\n").next().unwrap().trim_end().replace(&folder, "");
        format!("$ hushmatch {line}\n{message}\n[exit {}]\n", outcome.status.unwrap())
    };
    let entries: Vec<_> =
        expected.lines().filter_map(|line| line.strip_prefix("$ hushmatch ")).map(entry).collect();
    if std::env::var_os("UPDATE_SNAPSHOTS").is_some() {
        return std::fs::write(SNAPSHOT, entries.join("\n")).unwrap();
    }
    assert!(entries.len() > 20);
    for entry in entries {
        assert!(expected.contains(&entry), "errors.txt differs from:\n{entry}");
    }
}
