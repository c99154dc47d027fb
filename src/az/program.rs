//! Runs `az`.

use std::fs::File;
use std::io::{self, BufReader, Read, Seek, Write};
use std::process::{Child, Command, ExitStatus};
use std::thread;
use std::time::{Duration, Instant};

use serde_json::Value;

use super::complaint;

const PROGRAM: &str = if cfg!(windows) { "az.cmd" } else { "az" };
const POLL: Duration = Duration::from_millis(20);
const LONGEST_COMPLAINT: u64 = 64 << 10;
/// A full scale set, of 1,000 failed instances, takes about 20 MB.
const LONGEST_REPLY: u64 = 256 << 20;

/// The user's `az`, with their login and their cloud.
pub(crate) struct Az<'a> {
    /// For each call.
    pub(crate) timeout: Duration,
    /// How many calls may be under way.
    pub(crate) at_once: usize,
    /// Hears each command line before it runs.
    pub(crate) announce: &'a (dyn Fn(&str) + Sync),
}

impl Az<'_> {
    /// The reply to `az ARGUMENTS`, or one sentence on why there is none.
    pub(super) fn ask(&self, arguments: &[&str], stdin: &str) -> Result<Value, String> {
        let arguments = [arguments, &["--output", "json", "--only-show-errors"]].concat();
        (self.announce)(&format!("az {}", arguments.join(" ")));
        let verb = arguments.iter().take_while(|it| !it.starts_with('-')).copied();
        let call = format!("az {}", verb.collect::<Vec<_>>().join(" "));
        self.run(&call, &arguments, stdin).unwrap_or_else(|error| Err(format!("cannot run {call}: {error}")))
    }

    /// Files stand in for pipes: they need no thread to drain them, and no stray child can hold them open.
    fn run(&self, call: &str, arguments: &[&str], input: &str) -> io::Result<Result<Value, String>> {
        let [mut stdin, stdout, stderr] =
            [tempfile::tempfile()?, tempfile::tempfile()?, tempfile::tempfile()?];
        stdin.write_all(input.as_bytes())?;
        stdin.rewind()?;
        let mut command = Command::new(PROGRAM);
        command.args(arguments).stdin(stdin).stdout(stdout.try_clone()?).stderr(stderr.try_clone()?);
        // On Windows, Python would otherwise write in the local code page.
        command.env("PYTHONIOENCODING", "utf-8").env("AZURE_EXTENSION_USE_DYNAMIC_INSTALL", "no");
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        let child = match command.spawn() {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Err(complaint::NO_AZ.into())),
            child => child?,
        };
        Ok(match self.wait(child)? {
            None => Err(complaint::timed_out(call, self.timeout)),
            Some(status) if !status.success() => {
                let mut said = Vec::new();
                from_start(stderr, LONGEST_COMPLAINT)?.read_to_end(&mut said)?;
                Err(complaint::explain(call, &String::from_utf8_lossy(&said)))
            }
            Some(_) => serde_json::from_reader(from_start(stdout, LONGEST_REPLY)?).map_err(|error| {
                format!("the reply of {call} is not JSON ({error}); run it by hand to see why")
            }),
        })
    }

    /// None if time ran out.
    fn wait(&self, mut child: Child) -> io::Result<Option<ExitStatus>> {
        let start = Instant::now();
        while start.elapsed() < self.timeout {
            if let Some(status) = child.try_wait()? {
                return Ok(Some(status));
            }
            thread::sleep(POLL);
        }
        // Most installations of az are a shell script that starts Python.
        #[cfg(unix)]
        let _ = rustix::process::kill_process_group(
            rustix::process::Pid::from_child(&child),
            rustix::process::Signal::KILL,
        );
        let _ = child.kill();
        child.wait().map(|_| None)
    }

    /// `call` on each item, a few at a time, with the results in the items' order.
    pub(super) fn each<T: Sync, R: Send>(&self, items: &[T], call: impl Fn(&T) -> R + Sync) -> Vec<R> {
        use rayon::prelude::*;
        match rayon::ThreadPoolBuilder::new().num_threads(self.at_once).build() {
            Ok(pool) => pool.install(|| items.par_iter().with_max_len(1).map(&call).collect()),
            Err(_) => items.iter().map(call).collect(),
        }
    }
}

fn from_start(mut file: File, limit: u64) -> io::Result<impl Read> {
    file.rewind()?;
    Ok(BufReader::new(file.take(limit)))
}
