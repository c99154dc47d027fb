use std::io::Read;

use std::time::Duration;

use parking_lot::Mutex;

use super::frames::{Frame, Frames, Part};
use super::*;
use crate::source::{Input, Limits, Stream};

type Files = std::collections::BTreeMap<String, String>;

/// Each file's text, and each loss as one string.
fn gather(read: impl FnOnce(&Reading<'_>)) -> (Files, Vec<String>) {
    let (files, limits) = (Mutex::new(Files::new()), Limits::default());
    let each = |stream: Stream<'_>| {
        let text = std::io::read_to_string(stream.bytes)?;
        files.lock().insert(stream.name, text);
        Ok(())
    };
    let reading = Reading::new("node", &limits, &each);
    read(&reading);
    let losses =
        reading.finish().unwrap().into_iter().map(|it| format!("{}: {}", it.file, it.what)).collect();
    (files.into_inner(), losses)
}

fn received(stream: &str) -> (Ending, Files, Vec<String>) {
    let mut ending = Ending::Unbegun;
    let (files, losses) = gather(|reading| {
        let mut receiver = Receiver::new(reading, Bounds::USUAL, None, &|_, _| {});
        ending = receiver.receive(&mut Frames::new(stream.as_bytes(), "MARK"));
        receiver.finish(&ending);
    });
    (ending, files, losses)
}

#[test]
fn a_mark_is_found_however_the_reads_fall() {
    let stream = b"Welcome!MARK begin\nMARK file whole 7 a b\nMAR MARMARK end\n";
    for split in 0..stream.len() {
        let (start, rest) = stream.split_at(split);
        let mut frames = Frames::new(start.chain(rest), "MARK");
        assert_eq!(frames.next_frame(), Some(Frame::Begin));
        assert_eq!(frames.next_frame(), Some(Frame::File { part: Part::Whole, size: 7, name: "a b".into() }));
        assert_eq!(std::io::read_to_string(&mut frames).unwrap(), "MAR MAR");
        assert_eq!(frames.next_frame(), Some(Frame::End));
    }
}

#[test]
fn a_file_that_shrinks_costs_no_other() {
    let (ending, files, losses) = received(
        "MARK begin\nMARK file whole 900 var/log/syslog\nshort\nMARK file whole 4 var/log/dmesg\nboot\
         MARK lost vanished minor var/log/waagent.log\nMARK end\n",
    );
    assert_eq!(ending, Ending::Complete);
    assert_eq!(files.values().collect::<Vec<_>>(), ["boot", "short\n"]);
    assert!(losses[0].starts_with("var/log/syslog: it shrank"), "{losses:?}");
    assert!(losses[1].starts_with("var/log/waagent.log: it vanished"), "{losses:?}");
}

#[test]
fn no_cut_passes_for_a_whole_capture() {
    let stream = "MARK begin\nMARK file whole 5 var/log/syslog\nline\nMARK end\n";
    assert!((0..stream.len()).all(|cut| received(&stream[..cut]).0 != Ending::Complete));
}

#[test]
fn a_name_cannot_leave_the_bundle() {
    let (ending, files, _) = received("MARK begin\nMARK file whole 2 ../../syslog\nx\nMARK end\n");
    assert_eq!((ending, files.len()), (Ending::Cut(None), 0));
}

#[cfg(unix)]
#[test]
fn bounds_keep_the_end_of_a_log_and_say_so() {
    let root = tempfile::tempdir().unwrap();
    let log = root.path().join("var/log");
    std::fs::create_dir_all(&log).unwrap();
    std::fs::write(log.join("syslog"), "the oldest line\nan older line\nthe last line\n").unwrap();
    std::fs::write(log.join("syslog.1"), "more than there is room for\n").unwrap();
    std::fs::write(log.join("kern.log"), "small\n").unwrap();
    let remote = Remote {
        destination: "node".into(),
        root: root.path().to_str().unwrap().into(),
        ssh_args: Vec::new(),
        timeout: Duration::from_secs(600),
        may_prompt: false,
        bundle: Mutex::default(),
        progress: Box::new(|_, _| {}),
    };
    let bounds = Bounds { file_bytes: 20, total_bytes: 30, journal_entries: 10 };
    // As root by its own account, so that the test runs no sudo.
    let mut shell = Command::new("sh");
    shell.args(["-c", "id() { echo 0; }; eval \"$(cat)\""]);
    let (files, losses) = gather(|reading| capture(reading, &remote, shell, bounds).unwrap());
    assert_eq!(files.values().collect::<Vec<_>>(), ["small\n", "the last line\n"]);
    assert!(losses[0].starts_with("var/log/syslog: only its last 20 B"), "{losses:?}");
    assert!(losses[1].starts_with("var/log/syslog.1: the capture had no room"), "{losses:?}");
}

fn digest_files(reply: &str) -> Files {
    let files = Mutex::new(Files::new());
    let input = Input::bytes("reply", reply.into());
    let problems = crate::source::read(&input, &Limits::default(), &|stream| {
        files.lock().insert(stream.name, std::io::read_to_string(stream.bytes)?);
        Ok(())
    });
    assert!(problems.unwrap().iter().any(|problem| problem.decisive));
    files.into_inner()
}

#[test]
fn a_digest_puts_lines_back_where_they_stood() {
    let digest = "aks-triage digest, version 1\n== var/log/syslog\n1|a \"b\"\n\
                  3-7*3@Mar  4 10:00:00|Mar  4 10:09:00 node x: y\n";
    let reply = serde_json::json!({"value": [{"message": format!("[stdout]\n{digest}\n[stderr]\n")}]});
    let (first, last) = ("Mar  4 10:00:00 node x: y", "Mar  4 10:09:00 node x: y");
    for form in [digest.into(), digest.replace('\n', "\r\n"), reply.to_string()] {
        assert_eq!(
            digest_files(&form)["var/log/syslog"],
            format!("a \"b\"\n\n{first}\n\n{last}\n\n{last}\n")
        );
    }
}

#[test]
fn a_digest_cannot_ask_for_much_memory() {
    let most = usize::MAX;
    let digest =
        format!("aks-triage digest, version 1\n== var/log/syslog\n0|a\n9-3*2|b\n1-{most}*{most}|c\n");
    assert!(digest_files(&digest)["var/log/syslog"].len() < 33 << 20);
}
