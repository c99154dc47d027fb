//! Whole inputs, in every wrapping.

use super::*;
use crate::rules::schema::LogKind;

const LINE: &[u8] = b"Mar  4 10:00:09 node kubelet[2100]: started\n";

/// Each stream's name, family and whether it is alone, in the order of one thread.
fn streams(input: &Input) -> Vec<(String, Option<&'static str>, bool)> {
    let seen = Mutex::new(Vec::new());
    let each = |stream: Stream<'_>| {
        seen.lock().push((stream.name, stream.place.map(|place| place.family), stream.alone));
        Ok(())
    };
    let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
    assert_eq!(pool.install(|| read(input, &Limits::default(), &each)), Ok(Vec::new()));
    seen.into_inner()
}

#[test]
fn every_archive_gives_the_same_streams() {
    let (syslog, long_name) = (log_lines(9000), format!("{}/kubelet.log", "folder".repeat(30)));
    let kept: Files<'_> = &[("var/log/syslog", &syslog), ("var/log/azure-vnet.log", b""), (&long_name, LINE)];
    let files = [&[("provision.sh", LINE), ("__MACOSX/._syslog", LINE)], kept].concat();
    for style in Style::all() {
        assert_eq!(read_zip(&style.zip(&files)), Ok(Outcome::whole(kept)), "{style:?}");
    }
    assert_eq!(read_bytes("logs", &tar_of(&files)), Ok(Outcome::whole(kept)));
    assert_eq!(read_bytes("logs.txt", &gzip(&tar_of(&files))), Ok(Outcome::whole(kept)));
}

#[test]
fn nested_archives_are_named_through_each_level() {
    for style in Style::all() {
        let inner = style.zip(&[("syslog.2.gz", &gzip(LINE))]);
        let outer = style.zip(&[("a/node.tgz", &gzip(&tar_of(&[("in.zip", &inner)]))), ("b.zip", &inner)]);
        let expected: Files<'_> = &[("a/node.tgz!/in.zip!/syslog.2.gz", LINE), ("b.zip!/syslog.2.gz", LINE)];
        assert_eq!(read_zip(&outer), Ok(Outcome::whole(expected)), "{style:?}");
    }
}

#[test]
fn files_come_largest_first_with_their_place_and_may_be_left_unread() {
    let zip = zip_of(&[("./notes", LINE), ("VAR\\LOG\\", b""), ("VAR\\LOG\\SYSLOG", &log_lines(9))]);
    let expected = [("VAR/LOG/SYSLOG".into(), Some("syslog"), false), ("notes".into(), None, false)];
    assert_eq!(streams(&Input::bytes("a.zip", zip)), expected);
    for style in Style::all() {
        let zip = style.zip(&[("syslog", &log_lines(9000)), ("messages", LINE)]);
        assert_eq!(streams(&Input::bytes("a.zip", gzip(&zip))).len(), 2, "{style:?}");
    }
}

#[test]
fn a_lone_file_is_never_ignored() {
    let alone = |path: &str| streams(&Input::bytes(path, LINE.to_vec()));
    assert_eq!(alone("/tmp/provision.sh"), [("provision.sh".into(), None, true)]);
    assert_eq!(alone("/etc/default/kubelet"), [("kubelet".into(), Some("kubelet-flags"), true)]);
    assert_eq!(alone("capture-problems.txt"), [("capture-problems.txt".into(), None, true)]);
}

#[test]
fn the_collectors_fifo_entries_are_read_and_links_are_not() {
    let with_mode = |mode: u32| {
        let mut zip = zip_of(&[("syslog", LINE)]);
        patch(&mut zip, b"PK\x01\x02", 5, &[3]);
        patch(&mut zip, b"PK\x01\x02", 38, &(mode << 16).to_le_bytes());
        read_bytes("a.zip", &zip)
    };
    assert_eq!(with_mode(0o010_644), Ok(Outcome::whole(&[("syslog", LINE)])));
    assert_eq!(with_mode(0o120_777), Ok(Outcome::default()));
}

#[test]
fn deflate64_is_read() {
    // Made by `7z a -tzip -mm=Deflate64`.
    let zip = include_bytes!("../../../testdata/archives/deflate64.zip");
    assert_eq!(read_zip(zip), Ok(Outcome::whole(&[("syslog", &b"kubelet restarted\n".repeat(5000))])));
}

#[test]
fn an_entry_of_another_method_is_named() {
    let mut zip = zip_of(&[("syslog", LINE), ("messages", LINE)]);
    patch(&mut zip, b"PK\x03\x04", 8, &[98]);
    patch(&mut zip, b"PK\x01\x02", 10, &[98]);
    assert!(read_zip(&zip).unwrap().problems[0].what.contains("compression method"));
}

#[test]
fn entries_of_one_name_are_all_read() {
    let mut zip = zip_of(&[("syslog", LINE), ("SYSLOG", LINE)]);
    (0..2).for_each(|_| patch(&mut zip, b"SYSLOG", 0, b"syslog"));
    assert_eq!(streams(&Input::bytes("a.zip", zip)).len(), 2);
}

#[test]
fn utf16_becomes_utf8_and_no_mark_remains() {
    let ascii = "Set ExitCode to 5 and exit.\r\n".repeat(300);
    let any = "Ошибка доступа: zurückgewiesen\r\n".repeat(300);
    for (saved, text) in [(format!("\u{feff}{any}"), &any), (ascii.clone(), &ascii)] {
        let utf16 = |unit: fn(u16) -> [u8; 2]| saved.encode_utf16().flat_map(unit).collect::<Vec<_>>();
        for bytes in [utf16(u16::to_le_bytes), gzip(&utf16(u16::to_be_bytes)), saved.clone().into_bytes()] {
            assert_eq!(read_bytes("paste", &bytes), Ok(Outcome::whole(&[("paste", text.as_bytes())])));
        }
    }
}

#[test]
fn odd_text_passes_unchanged() {
    for bytes in [&b"Gr\xfc\xdfe"[..], b"\x1b[31merror\x1b[0m\x07\x08\x08\x08\x08", b"5"] {
        assert_eq!(read_bytes("paste", bytes), Ok(Outcome::whole(&[("paste", bytes)])));
    }
}

#[test]
fn nuls_are_dropped_and_a_log_of_nothing_else_is_lost() {
    let crashed = [&[0; 700], LINE, &[0; 100_000], LINE, &[0]].concat();
    let outcome =
        read_zip(&zip_of(&[("syslog", &crashed), ("kern.log", &[0; 700]), ("sparse", &[0; 9])])).unwrap();
    assert_eq!(outcome.files, Outcome::whole(&[("syslog", &LINE.repeat(2))]).files);
    assert_eq!(outcome.losses(), [("kern.log", true)]);
}

#[test]
fn a_binary_journal_passes_untouched() {
    let (journal, headless) = (b"LPKSHHRH\x01\x02\x03\x04\x05", b"\xff\xfea\0b\0");
    let files: Files<'_> = &[("saved", journal), ("system.journal~", headless)];
    assert_eq!(read_zip(&zip_of(files)), Ok(Outcome::whole(files)));
    assert_eq!(streams(&Input::bytes("saved", journal.to_vec())), [("saved".into(), Some("journal"), true)]);
    assert_eq!(crate::layout::journal().kind, LogKind::System);
}

#[test]
fn a_copy_that_followed_the_nodes_links_is_read_once() {
    let (original, link) = ("log/azure/cluster-provision.log", "log/azure/aks/cluster-provision.log");
    let read = |files: Files<'_>| read_bytes("a.zip", &zip_of(files)).unwrap();
    assert_eq!(read(&[(link, LINE), (original, LINE)]), Outcome::whole(&[(original, LINE)]));
    assert_eq!(read(&[(link, b"other"), (original, LINE)]).files.len(), 2);
}

#[test]
fn a_captures_losses_become_problems() {
    let list =
        b"var/log/syslog\tthe connection dropped\tdecisive\netc/hostname\tit needs sudo\tminor\nvar/lo";
    let outcome = read_zip(&zip_of(&[("capture-problems.txt", list), ("dmesg", LINE)])).unwrap();
    assert_eq!(outcome.files, Outcome::whole(&[("dmesg", LINE)]).files);
    let expected = [("capture-problems.txt", true), ("etc/hostname", false), ("var/log/syslog", true)];
    assert_eq!(outcome.losses(), expected);
    assert_eq!(outcome.problems[2].what.as_str(), "the connection dropped");
}

#[test]
fn what_is_not_logs_is_named() {
    let refusal = |bytes: &[u8]| read_bytes("a.log", bytes).unwrap_err().to_string();
    assert_eq!(
        refusal(b"\x89PNG\r\n"),
        "a.log is a PNG image; give the node's logs, or the error as plain text"
    );
    assert_eq!(refusal(b"7z\xbc\xaf\x27\x1c"), "a.log is a 7z archive; unpack it first and give the result");
    assert!(refusal(&gzip(b"%PDF-1.7")).contains("a PDF document"));
    assert!(refusal(&(0..=255).collect::<Vec<u8>>()).contains("binary data"));
    let unmarked: Vec<u8> = "Ошибка доступа".encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert!(refusal(&unmarked).contains("an encoding that is not read; "));
    assert!(refusal(&[0; 600]).contains("nothing but NUL bytes"));
    for empty in [&b""[..], &gzip(b""), b"\xef\xbb\xbf", b"\xff\xfe"] {
        assert!(refusal(empty).starts_with("a.log is empty; "));
    }
}

#[test]
fn beside_logs_only_an_unread_archive_is_a_loss() {
    let zip = zip_of(&[("shot.png", b"\x89PNG"), ("more.rar", b"Rar!\x1a\x07"), ("syslog", LINE)]);
    let outcome = read_zip(&zip).unwrap();
    assert_eq!((outcome.files.len(), outcome.losses()), (1, vec![("more.rar", false)]));
}

#[test]
fn a_missing_path_is_named_without_its_escapes() {
    let error = read_within(&Input::path("no\x1b[2Jsuch"), &Limits::default()).unwrap_err().to_string();
    assert!(error.contains("such") && !error.contains('\x1b'), "{error:?}");
    let error = read_within(&Input::path("no-such.zip"), &Limits::default()).unwrap_err();
    assert!(matches!(error, Error::NotFound { .. }));
}
