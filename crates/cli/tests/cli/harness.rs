//! Runs the binary in a temporary folder, against a store there or a server in front of that store.

use std::fs;
use std::io::{BufRead, BufReader};
use std::path::PathBuf;
use std::process::{Child, Command, Output, Stdio};

use serde_json::Value;
use tempfile::TempDir;

/// How a collection is reached.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Route {
    Folder,
    Http,
    Tls,
}

/// A working folder that holds the store (`store`), a key (`key`) and the user's home (`home`).
pub struct Sandbox {
    server: Option<Served>,
    folder: TempDir,
}

struct Served {
    process: Child,
    url: String,
    token: String,
}

impl Drop for Served {
    fn drop(&mut self) {
        self.process.kill().ok();
        self.process.wait().ok();
    }
}

impl Sandbox {
    pub fn new(route: Route) -> Self {
        let mut sandbox = Self { server: None, folder: tempfile::tempdir().unwrap() };
        hushmatch::files::save_key(&hushmatch::Key::generate(), sandbox.path("key")).unwrap();
        if route != Route::Folder {
            sandbox.server = Some(sandbox.serve(route));
        }
        sandbox
    }

    fn serve(&self, route: Route) -> Served {
        let token =
            self.run("token add store tester --allow search,manage,vault,sets").ok().trim().to_owned();
        let mut command = self.command("serve store --listen 127.0.0.1:0");
        if route == Route::Tls {
            let certified = rcgen::generate_simple_self_signed(["127.0.0.1".into()]).unwrap();
            self.write("cert.pem", certified.cert.pem());
            self.write("cert.key", certified.signing_key.serialize_pem());
            command.args(["--tls-cert", "cert.pem", "--tls-key", "cert.key"]);
        }
        let log = fs::File::create(self.path("server.log")).unwrap();
        let mut served = Served { process: command.stderr(log).spawn().unwrap(), url: String::new(), token };
        let mut line = String::new();
        BufReader::new(served.process.stdout.take().unwrap()).read_line(&mut line).unwrap();
        let url = line.trim().strip_prefix("listening on ");
        served.url = url.unwrap_or_else(|| panic!("{}", self.read("server.log"))).into();
        served
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::write(self.path(name), contents).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// The binary with `arguments`, which are split at spaces. `@NAME` is the place of a collection or a room.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_hushmatch"));
        let base = self.server.as_ref().map_or("store", |server| &server.url);
        let place = |word: &str| word.strip_prefix('@').map_or(word.into(), |name| format!("{base}/{name}"));
        command.args(arguments.split_whitespace().map(place)).current_dir(self.folder.path());
        // Windows takes its folders from no variable.
        let homes =
            if cfg!(unix) { &["HOME", "XDG_CACHE_HOME", "XDG_STATE_HOME"][..] } else { &["HUSHMATCH_HOME"] };
        for name in ["HUSHMATCH_HOME", "HUSHMATCH_TOKEN", "HUSHMATCH_CA", "XDG_DATA_HOME"] {
            command.env_remove(name);
        }
        command.envs(homes.iter().map(|name| (name, self.path("home"))));
        if let Some(server) = &self.server {
            command.env("HUSHMATCH_TOKEN", &server.token);
            command.envs(server.url.starts_with("https").then_some(("HUSHMATCH_CA", "cert.pem")));
        }
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    /// Runs [`command`](Self::command) to its end.
    pub fn run(&self, arguments: &str) -> Outcome {
        self.command(arguments).output().unwrap().into()
    }
}

/// How a command ended.
#[derive(Debug)]
pub struct Outcome {
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl From<Output> for Outcome {
    fn from(output: Output) -> Self {
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self { status: output.status.code(), stdout: text(output.stdout), stderr: text(output.stderr) }
    }
}

impl Outcome {
    /// The output of a command that must have succeeded.
    #[track_caller]
    pub fn ok(self) -> String {
        assert_eq!(self.status, Some(0), "{self:#?}");
        self.stdout
    }

    /// The lines of a `--json` command that must have succeeded.
    #[track_caller]
    pub fn json(self) -> Vec<Value> {
        self.ok().lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    /// The message of a command that must have ended with `status` and printed no result.
    #[track_caller]
    pub fn refused(self, status: i32) -> String {
        assert_eq!((self.status, &*self.stdout), (Some(status), ""), "{self:#?}");
        self.stderr.trim_end().strip_prefix("error: ").unwrap_or(&self.stderr).into()
    }
}
