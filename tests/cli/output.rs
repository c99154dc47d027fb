//! Where the report goes.

use crate::support::{BUNDLE, command, finish, node, run, text_of, write_tree};

#[test]
fn colour_comes_only_when_asked_for_off_a_terminal() {
    assert!(!run(&[BUNDLE]).stdout.contains('\x1b'));
    assert!(run(&["--color", "always", BUNDLE]).stdout.contains('\x1b'));
    assert!(
        !finish(command().envs([("NO_COLOR", "1"), ("CLICOLOR_FORCE", "1")]).arg(BUNDLE))
            .stdout
            .contains('\x1b')
    );
}

#[test]
fn a_failed_run_leaves_the_output_file_as_it_was() {
    let folder = tempfile::tempdir().unwrap();
    let report = folder.path().join("report.txt");
    std::fs::write(&report, "before").unwrap();
    assert_eq!(run(&["-o", text_of(&report), "absent.zip"]).status, 2);
    assert_eq!(std::fs::read_to_string(&report).unwrap(), "before");
    assert_eq!(run(&["-o", text_of(&report), BUNDLE]).stdout, "");
    assert_eq!(std::fs::read_to_string(&report).unwrap(), run(&[BUNDLE]).stdout);
    assert_eq!(std::fs::read_dir(folder.path()).unwrap().count(), 1);
}

#[test]
fn an_input_is_never_overwritten() {
    let folder = tempfile::tempdir().unwrap();
    write_tree(folder.path(), &node("missing-identity-file"));
    let (syslog, roundabout) =
        (folder.path().join("var/log/syslog"), folder.path().join("var/../var/log/syslog"));
    let before = std::fs::read(&syslog).unwrap();
    for input in [folder.path(), &syslog] {
        let run = run(&["-o", text_of(&roundabout), text_of(input)]);
        assert!(run.status == 2 && run.stderr.contains("is part of the input"));
    }
    assert_eq!(std::fs::read(&syslog).unwrap(), before);
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_disk_is_an_error() {
    let run = run(&["-o", "/dev/full", BUNDLE]);
    assert!(run.status == 2 && run.stderr.contains("the disk is full"));
}

#[test]
fn a_closed_pipe_ends_the_run_quietly() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let output = std::process::Command::new(env!("CARGO_BIN_EXE_aks-triage"))
        .arg(BUNDLE)
        .stdout(writer)
        .output()
        .unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(1), Vec::new()));
}

#[test]
fn completions_and_the_man_page_know_the_flags() {
    assert!(run(&["generate", "completions", "bash"]).stdout.contains("--baseline"));
    assert!(run(&["generate", "man"]).stdout.contains(r"\-\-baseline"));
}

#[test]
#[cfg(unix)]
fn an_interrupt_leaves_no_file_behind() {
    use std::io::Write;
    use std::process::{Command, Stdio};

    let folder = tempfile::tempdir().unwrap();
    let mut child = Command::new(env!("CARGO_BIN_EXE_aks-triage"))
        .args(["-o", text_of(&folder.path().join("report.txt")), "-"])
        .stdin(Stdio::piped())
        .spawn()
        .unwrap();
    // More than a pipe holds, so the run has opened its output and is reading.
    child.stdin.as_mut().unwrap().write_all(&b"Mar  4 10:00:09 node cron[1]: idle\n".repeat(30_000)).unwrap();
    child.kill().unwrap();
    assert_eq!(child.wait().unwrap().code(), None);
    assert_eq!(std::fs::read_dir(folder.path()).unwrap().count(), 0);
}
