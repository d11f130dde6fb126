//! `buildbox-casd` on loopback, with an empty cache for each test.

use std::fs::File;
use std::net::{TcpListener, TcpStream};
use std::path::{Path, PathBuf};
use std::process::{Child, Command};
use std::sync::LazyLock;

use tempfile::TempDir;

use crate::support::{stderr, wait_until};

static PROGRAMS: LazyLock<PathBuf> = LazyLock::new(|| {
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/../scripts/buildbox.sh");
    let output = Command::new(script).output().unwrap();
    assert!(output.status.success(), "{}", stderr(&output));
    String::from_utf8(output.stdout).unwrap().trim_end().into()
});

/// A running server, which is killed when dropped.
pub struct Engine {
    pub address: String,
    process: Child,
    directory: TempDir,
}

impl Engine {
    /// Jobs see `/usr`, and each of `installed` under its own path.
    pub fn start(installed: &[&Path]) -> Self {
        let mut command = Command::new(PROGRAMS.join("buildbox-casd"));
        let directory = TempDir::new().unwrap();
        let socket = TcpListener::bind("127.0.0.1:0")
            .unwrap()
            .local_addr()
            .unwrap();
        let system = ["/usr:/usr", "/usr/lib:/lib", "/usr/lib64:/lib64"].map(String::from);
        let own = installed
            .iter()
            .map(|path| format!("{0}:{0}", path.display()));
        let mounts = system.into_iter().chain(own);
        let log = File::create(directory.path().join("log")).unwrap();
        let process = command
            .env("BUILDBOX_STAGER", "copy-or-link")
            .arg(format!("--bind={socket}"))
            .arg(format!(
                "--buildbox-run={}",
                PROGRAMS.join("buildbox-run").display()
            ))
            .args(["--jobs=2", "--quota-high=2G", "--cache-failures=false"])
            .args(mounts.map(|mount| format!("--runner-arg=--ro-bind-mount={mount}")))
            .arg(directory.path().join("cas"))
            .env("TMPDIR", directory.path())
            .stdout(log.try_clone().unwrap())
            .stderr(log)
            .spawn()
            .unwrap();
        let mut engine = Self {
            address: format!("grpc://{socket}"),
            process,
            directory,
        };
        wait_until(|| {
            assert_eq!(
                engine.process.try_wait().unwrap(),
                None,
                "buildbox-casd has exited"
            );
            TcpStream::connect(socket).is_ok()
        });
        engine
    }

    /// Whether a job has put a file with this name into its sandbox.
    pub fn has_file(&self, name: &str) -> bool {
        let found = Command::new("find")
            .arg(self.directory.path())
            .args(["-name", name])
            .output();
        !found.unwrap().stdout.is_empty()
    }
}

impl Drop for Engine {
    fn drop(&mut self) {
        // The runners of unfinished jobs would outlive the server. Stopped, it starts no more.
        let script = "kill -STOP $0; kill -KILL $(cat /proc/$0/task/*/children) $0";
        let _ = Command::new("sh")
            .args(["-c", script, &self.process.id().to_string()])
            .output();
        let _ = self.process.kill();
        let _ = self.process.wait();
        if std::thread::panicking() {
            let log = std::fs::read_to_string(self.directory.path().join("log"));
            eprintln!("buildbox-casd's log:\n{}", log.unwrap_or_default());
        }
    }
}
