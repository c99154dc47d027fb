//! The operator's `ssh` as a child process, whose output ends at a deadline whatever it does.

use std::io::{self, Cursor, Read, Write};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{Receiver, RecvTimeoutError, sync_channel};
use std::thread;
use std::time::{Duration, Instant};

use super::remote::Remote;

const BLOCK: usize = 64 << 10;
const BLOCKS_AHEAD: usize = 16;
/// How long ssh gets to finish its sentence and exit.
const GRACE: Duration = Duration::from_millis(500);

pub(super) struct Session {
    child: Child,
    stdout: Receiver<Vec<u8>>,
    stderr: Receiver<Vec<u8>>,
    block: Cursor<Vec<u8>>,
    deadline: Instant,
    pub timed_out: bool,
}

/// The command that runs `sh` on the node. It leaves the checking of host keys as the operator set it.
pub(super) fn ssh(remote: &Remote) -> Command {
    let mut command = Command::new("ssh");
    // ssh keeps the first value that it gets for an option, so the operator's come first.
    command.args(&remote.ssh_args);
    let connect = format!("ConnectTimeout={}", remote.timeout.as_secs().clamp(1, 20));
    for option in [&connect, "ServerAliveInterval=10", "Compression=yes", "RemoteCommand=none"] {
        command.args(["-o", option]);
    }
    if !remote.may_prompt {
        // A jump host's ssh inherits no options. With these, it asks a program that declines.
        command.args(["-o", "BatchMode=yes"]).env("SSH_ASKPASS", "false").env("SSH_ASKPASS_REQUIRE", "force");
    }
    command.args(["-T", "--", &remote.destination, "sh"]);
    command
}

impl Session {
    pub fn start(mut command: Command, script: String, timeout: Duration) -> io::Result<Self> {
        let deadline = Instant::now() + timeout;
        let (script_out, mut script_in) = io::pipe()?;
        let ((stdout, stdout_end), (stderr, stderr_end)) = (io::pipe()?, io::pipe()?);
        // No one joins these threads: a proxy command can hold a pipe open after ssh is gone.
        thread::Builder::new().spawn(move || script_in.write_all(script.as_bytes()))?;
        let (stdout, stderr) = (blocks(stdout)?, last_words(stderr)?);
        let child = command.stdin(Stdio::from(script_out)).stdout(stdout_end).stderr(stderr_end).spawn()?;
        Ok(Self { child, stdout, stderr, block: Cursor::default(), deadline, timed_out: false })
    }

    /// Ends ssh, and returns the end of what it wrote to stderr.
    pub fn finish(mut self) -> String {
        let said =
            self.stderr.recv_timeout(if self.timed_out { Duration::ZERO } else { GRACE }).or_else(|_| {
                // Unlike a kill, this lets it restore a terminal on which it asks for a passphrase.
                #[cfg(unix)]
                let _ = rustix::process::kill_process(
                    rustix::process::Pid::from_child(&self.child),
                    rustix::process::Signal::TERM,
                );
                self.stderr.recv_timeout(GRACE)
            });
        let _ = self.child.kill().and_then(|()| self.child.wait());
        String::from_utf8_lossy(&said.unwrap_or_default()).into_owned()
    }
}

impl Read for Session {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.block.position() == self.block.get_ref().len() as u64 {
            let left = self.deadline.checked_duration_since(Instant::now()).ok_or(RecvTimeoutError::Timeout);
            match left.and_then(|left| self.stdout.recv_timeout(left)) {
                Ok(block) => self.block = Cursor::new(block),
                Err(error) => self.timed_out = error == RecvTimeoutError::Timeout,
            }
        }
        self.block.read(buffer)
    }
}

fn blocks(mut pipe: io::PipeReader) -> io::Result<Receiver<Vec<u8>>> {
    let (sender, receiver) = sync_channel(BLOCKS_AHEAD);
    thread::Builder::new().spawn(move || {
        let mut block = vec![0; BLOCK];
        while let Ok(count @ 1..) = pipe.read(&mut block)
            && sender.send(block[..count].to_vec()).is_ok()
        {}
    })?;
    Ok(receiver)
}

/// Sends the last block of `pipe` once it closes.
fn last_words(mut pipe: io::PipeReader) -> io::Result<Receiver<Vec<u8>>> {
    let (sender, receiver) = sync_channel(1);
    thread::Builder::new().spawn(move || {
        let mut said = Vec::new();
        while let Ok(1..) = (&mut pipe).take(BLOCK as u64).read_to_end(&mut said) {
            said.drain(..said.len().saturating_sub(BLOCK));
        }
        sender.send(said)
    })?;
    Ok(receiver)
}
