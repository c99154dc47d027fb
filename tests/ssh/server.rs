//! A real OpenSSH server on loopback, with keys and settings of its own.

use std::io::{self, Read};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::os::fd::OwnedFd;
use std::process::Stdio;
use std::thread;

use super::*;

pub struct Server {
    pub folder: TempDir,
    pub port: u16,
}

impl Server {
    pub fn start() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().display().to_string();
        for key in ["host", "user", "stranger"] {
            let mut keygen = Command::new("ssh-keygen");
            keygen.args(["-q", "-t", "ed25519", "-N", "", "-f"]).arg(folder.path().join(key));
            assert!(keygen.status().unwrap().success());
        }
        let settings = format!(
            "HostKey {path}/host\nAuthorizedKeysFile {path}/user.pub\nStrictModes no\nPermitUserRC no\n\
             PasswordAuthentication no\nKbdInteractiveAuthentication no\nPermitOpen 127.0.0.1:*\n"
        );
        let settings = write(&folder, "sshd_config", settings);
        // Holding the port here, and starting sshd for each connection, leaves no race and no process behind.
        let port = listen(move |client| {
            let socket = || OwnedFd::from(client.try_clone().unwrap());
            let mut sshd = Command::new("/usr/sbin/sshd");
            sshd.args(["-i", "-e", "-f"])
                .arg(&settings)
                .stdin(socket())
                .stdout(socket())
                .stderr(Stdio::null());
            sshd.status().unwrap();
        });
        let server = Self { folder, port };
        server.trust("host");
        server.log_in_with("user");
        server
    }

    /// Makes `key` the one that the client knows for the server.
    pub fn trust(&self, key: &str) {
        let key = fs::read_to_string(self.folder.path().join(format!("{key}.pub"))).unwrap();
        write(&self.folder, "known_hosts", format!("server {key}"));
    }

    /// Every destination leads to this server, and `behind` does so by way of a jump.
    pub fn log_in_with(&self, key: &str) {
        let (path, port) = (self.folder.path().display(), self.port);
        let settings = format!(
            "Host behind\nProxyJump jump\nHost *\nHostName 127.0.0.1\nPort {port}\nHostKeyAlias server\n\
             IdentityFile {path}/{key}\nIdentitiesOnly yes\nIdentityAgent none\n\
             UserKnownHostsFile {path}/known_hosts\nGlobalKnownHostsFile /dev/null\n"
        );
        write(&self.folder, "config", settings);
    }

    pub fn capture(&self, root: impl AsRef<Path>, arguments: &[&str], ssh_arguments: &[&str]) -> Output {
        let mut command = aks_triage();
        command.current_dir(&self.folder).args(["ssh", "--format", "json", "--root"]).arg(root.as_ref());
        command.args(arguments).args(["--", "-F"]).arg(self.folder.path().join("config"));
        command.args(ssh_arguments).output().unwrap()
    }

    /// A port that leads to the server, until that has sent `bytes`.
    pub fn relay(&self, bytes: u64) -> u16 {
        let port = self.port;
        listen(move |client| {
            let server = TcpStream::connect(("127.0.0.1", port)).unwrap();
            thread::scope(|scope| {
                scope.spawn(|| io::copy(&mut &client, &mut &server));
                let _ = io::copy(&mut (&server).take(bytes), &mut &client);
                let _ = (client.shutdown(Shutdown::Both), server.shutdown(Shutdown::Both));
            });
        })
    }
}

/// Calls `serve` for each connection to the port that it returns.
pub fn listen(serve: impl Fn(TcpStream) + Clone + Send + 'static) -> u16 {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = listener.local_addr().unwrap().port();
    thread::spawn(move || {
        for client in listener.incoming() {
            let serve = serve.clone();
            thread::spawn(move || serve(client.unwrap()));
        }
    });
    port
}
