//! A live node's logs, streamed through the operator's own `ssh`.
//!
//! `session` runs ssh and feeds it the `script`. The answer is cut into `frames`, from which `receiver`
//! hands each file on, and into a `bundle`. For a node with no SSH, `digest.sh` prints a far shorter answer.

mod advice;
mod bundle;
mod frames;
mod receiver;
mod remote;
mod run;
mod script;
mod session;
#[cfg(test)]
mod tests;

use std::io::Read;
use std::process::Command;

use super::reading::Reading;
use crate::error::Error;
use crate::redact::Redacted;
pub(crate) use bundle::Bundle;
use frames::Frames;
use receiver::{Ending, Receiver};
pub(crate) use remote::Remote;
use script::Bounds;
pub(crate) use script::digest as digest_script;
use session::Session;

pub(super) fn read(reading: &Reading<'_>, remote: &Remote) -> Result<(), Error> {
    // Older clients paste the destination into a ProxyCommand, which a shell runs.
    let is_plain = |c: char| c.is_alphanumeric() || "@.-_:/[]%+\\".contains(c);
    let destination = &remote.destination;
    let outcome =
        if destination.is_empty() || destination.starts_with('-') || !destination.chars().all(is_plain) {
            Err("it is no SSH destination; give [USER@]HOST, and put options for ssh after --".into())
        } else {
            capture(reading, remote, session::ssh(remote), Bounds::USUAL)
        };
    outcome.map_err(|why| Error::Unreadable { input: Redacted::new(destination), why: Redacted::new(&why) })
}

/// `shell` runs the script that it gets on stdin. The error is a sentence with the next step.
fn capture(reading: &Reading<'_>, remote: &Remote, shell: Command, bounds: Bounds) -> Result<(), String> {
    let mark = frames::random_mark();
    let script = script::capture(&remote.root, &mark, bounds, remote.timeout);
    let mut session =
        Session::start(shell, script, remote.timeout).map_err(|it| advice::cannot_start(&it))?;
    let mut bundle = remote.bundle.lock();
    let mut receiver = Receiver::new(reading, bounds, bundle.as_mut(), &remote.progress);
    let ending = receiver.receive(&mut Frames::new((&mut session).take(bounds.most_output()), &mark));
    let waited = session.timed_out.then_some(remote.timeout.as_secs());
    let said = session.finish();

    let (file, why, next) = match (&ending, waited) {
        (Ending::Unbegun, _) => return Err(advice::no_shell(&said, waited)),
        (Ending::Rootless, _) => {
            return Err(format!("it has no folder {} that this user may enter; check --root", remote.root));
        }
        (Ending::Complete, _) => {
            receiver.finish(&ending);
            return Ok(());
        }
        (Ending::Refused, _) => (None, "a limit was reached".into(), "raise it and run again"),
        (Ending::Cut(file), Some(seconds)) => {
            (file.as_deref(), format!("time ran out after {seconds} s"), "raise --timeout")
        }
        (Ending::Cut(file), None) => (file.as_deref(), "the connection dropped".into(), "run again"),
    };
    let what = format!("{why}, so the capture is partial and later logs are missing; {next}");
    receiver.lose(file.unwrap_or("capture"), &what, true);
    receiver.finish(&ending);
    Ok(())
}
