use std::io::{self, Read};

use super::{Numbered, open};
use crate::logs::Header;
use crate::rules::schema::LogKind;

/// Each line after its line number in the file, and the problems, a decisive one with `!` before it.
fn undone_as(mut bytes: &[u8], kind: LogKind, alone: bool) -> (Vec<String>, Vec<String>) {
    let (mut text, mut plain) = (open(&mut bytes), Vec::new());
    text.read_to_end(&mut plain).unwrap();
    let plain = String::from_utf8_lossy(&plain);
    let origins = text.source_lines(1..plain.lines().count() as u64 + 1);
    let lines = (1..).zip(plain.lines()).map(|(number, line)| format!("{} {line}", origins.of(number)));
    let problems = text.problems("log", kind, alone).into_iter();
    (
        lines.collect(),
        problems.map(|it| format!("{}{}", if it.decisive { "!" } else { "" }, it.what)).collect(),
    )
}

fn lines(text: impl AsRef<[u8]>) -> Vec<String> {
    let (lines, problems) = undone_as(text.as_ref(), LogKind::Message, true);
    assert_eq!(problems, [""; 0]);
    lines
}

fn problems(text: &str, alone: bool) -> String {
    undone_as(text.as_bytes(), LogKind::Message, alone).1.join("\n")
}

fn is_untouched(text: &str) -> bool {
    let (mut bytes, mut plain) = (text.as_bytes(), String::new());
    open(&mut bytes).read_to_string(&mut plain).unwrap();
    plain == text
}

#[test]
fn every_sample_holds_the_same_records() {
    let records = |path: &std::path::Path| {
        let record = |line: &String| {
            let line = line.split_once(' ').unwrap().1;
            let header = Header::parse(line.as_bytes());
            let [host, program] = [header.host, header.program].map(|it| it.unwrap().escape_ascii());
            let time = header.stamp.unwrap().time.format("%m-%d %T");
            format!("{time} {host} {program} {}", &line[header.message_start..])
        };
        lines(std::fs::read(path).unwrap()).iter().map(record).collect::<Vec<_>>()
    };
    let expected = records("testdata/forms/portal.csv".as_ref());
    assert_eq!(
        expected[0],
        "03-04 10:00:01 aks-web-40318876-vmss000002 kernel Linux version 5.15.0-1079-azure"
    );
    assert_eq!(expected.len(), 6);
    for path in std::fs::read_dir("testdata/forms").unwrap().map(|it| it.unwrap().path()) {
        if !path.ends_with("generate.py") {
            assert_eq!(records(&path), expected, "{path:?}");
        }
    }
}

#[test]
fn text_in_no_export_form_is_untouched() {
    for text in [
        "Dec 31 23:59:59 aks-1 app[2]: old\nJan  1 00:00:01 aks-1 app[2]: new\n",
        "[    1.000000] usb usb1: New device\n[    2.000000] usb usb2: New device\n",
        "[    1.000000] systemd[1]: Started\n[    2.000000] usb usb2: New device\n",
        "{\"ExitCode\": \"0\", \"Message\": \"fine\", \"Reason\": \"none\", \"eventTime\": null}",
        "2025-03-04T10:00:09.123456789Z stdout F cannot reach the host\n",
        "2025-03-04T10:00:09.123456Z INFO Daemon: started\n",
        "main.go:12:5: undefined\n10.0.0.4:443: refused\n12:30:01 up\n",
        "Mar  4 10:00:09 aks-1 app[2]: a message that goes on\n    below\nMar  4 10:00:10 aks-1 app[2]: too\n    x\n",
        "Code: Failed\nMessage: it broke\n",
    ] {
        assert!(is_untouched(text), "{text}");
    }
}

#[test]
fn a_time_is_read_however_it_is_spelled() {
    for time in [
        "2025-06-13T13:33:00Z",
        "2025-06-13 15:33:00 +02:00",
        "6/13/2025, 1:33:00.000 PM",
        "6/13/2025 1:33\u{202f}PM",
        "13/06/2025 13:33",
        "13.06.25, 13:33:00,000",
        "2025/6/13 13:33:00",
        "13-JUN-25 13:33:00",
        "Friday, June 13th, 2025 9:33 am EDT",
        "Fri, 13 Jun 2025 15:33:00 GMT+2",
        "1749821580",
        "1749821580000",
        "45821.564583333",
    ] {
        let table = format!("TimeGenerated;Computer;SyslogMessage\n{time};a;text");
        assert_eq!(lines(table), ["2 2025-06-13T13:33:00Z a -: text"], "{time}");
    }
}

#[test]
fn a_table_may_have_a_title_gaps_and_any_order() {
    let table = "\u{feff}Night of the 4th,,\r\n,,\r\n\"syslog message\",PROCESSNAME,TimeGenerated [UTC]\r\n\
                 second,app,2025-03-04 10:00:02\r\n\r\n,,\r\n\"first, \"\"of\"\"\nthree\",app,2025-03-04 10:00:01\r\n\
                 SyslogMessage,ProcessName,TimeGenerated\r\nthird,app,2025-03-04 10:00:03";
    assert_eq!(
        lines(table)[1..],
        [
            "7 2025-03-04T10:00:01Z - app: first, \"of\" three",
            "4 2025-03-04T10:00:02Z - app: second",
            "10 2025-03-04T10:00:03Z - app: third"
        ]
    );
}

#[test]
fn a_table_without_headings_is_told_by_its_values() {
    let row = "aks-a-1,daemon,7,app,info,it broke,PrimaryResult,2025-03-04T10:00:09Z\n";
    let table = format!("Outage,,,,,,,\n{row}{row}");
    for separator in ["\t", ",", ";"] {
        assert_eq!(
            lines(table.replace(',', separator))[2],
            "3 2025-03-04T10:00:09Z aks-a-1 app[7]: it broke"
        );
    }
}

#[test]
fn a_table_without_messages_says_so() {
    assert!(
        problems("TimeGenerated,ProcessName\n2025-03-04 10:00,app", true).starts_with("!its rows have no")
    );
}

#[test]
fn an_escaped_trace_in_a_mail_is_placed_command_by_command() {
    let body = format!("{0}=\n{0}=\n{0}=\n{0}=\n\\n+ exit=3D5\n", "word ".repeat(15));
    assert_eq!(lines(body)[1], "5 + exit=5");
}

#[test]
fn an_ambiguous_date_is_settled_by_the_log_or_reported() {
    let table = |second_row: &str| format!("TimeGenerated,SyslogMessage\n01/02/2024 10:00,a\n{second_row}\n");
    assert_eq!(lines(table("13/02/2024 10:00,b"))[0], "2 2024-02-01T10:00:00Z - -: a");
    assert_eq!(lines(table("01/13/2024 10:00,b"))[0], "2 2024-01-02T10:00:00Z - -: a");
    assert_eq!(lines(table("01/02/2024 10:01,I0201 10:01:00.000000 b"))[0], "2 2024-02-01T10:00:00Z - -: a");
    assert!(problems(&table("02/02/2024 10:00,b"), true).starts_with("!its dates are ambiguous"));
    assert!(problems(&table("01/02/2024 11:00,b"), true).starts_with("its dates are ambiguous"));
}

#[test]
fn local_time_is_told_by_the_messages_or_reported() {
    let line = |message| format!("Tue 2025-03-04 15:30:09 IST aks-1 app[2]: {message}\n");
    assert_eq!(
        lines(line("I0304 10:00:09.000000 up")),
        ["1 2025-03-04T10:00:09Z aks-1 app[2]: I0304 10:00:09.000000 up"]
    );
    assert!(problems(&line("up"), false).starts_with("!its times are local"));
    assert!(problems(&line("up"), true).starts_with("its times are local"));
    assert!(
        problems("TimeGenerated [Local Time],SyslogMessage\n2025-03-04 10:00,a", false)
            .starts_with("!its times")
    );
}

#[test]
fn a_log_without_times_is_a_problem_and_a_pasted_error_is_none() {
    assert!(
        problems(&"mars 04 10:00:09 aks-1 app[2]: text\n".repeat(9), true).starts_with("!most of its lines")
    );
    assert!(problems("TimeGenerated,SyslogMessage\nnoon,a\n", true).starts_with("!most of its lines"));
    assert_eq!(problems(&"some words\n".repeat(300), true), "");
    assert_eq!(problems(&"curl: (6) Could not resolve host\n".repeat(30), true), "");
    assert_eq!(problems("etcd[547]: open wal error\n", true), "");
    assert_eq!(undone_as("words\n".repeat(9).as_bytes(), LogKind::System, false).1.len(), 1);
}

#[test]
fn an_event_is_written_with_the_node_that_it_is_about() {
    let rows = [
        "aks-a-1,Warning,2024-12-04T21:36:33Z,The node was low on resource: memory.,web-1,Pod,Evicted,kubelet",
        "aks-a-1,Normal,2024-12-04T21:36:34Z,Node is not ready,aks-a-2,Node,NodeNotReady,node-controller",
        "aks-a-1,Warning,2024-12-04T21:36:35Z,No node fits,web-2,Pod,FailedScheduling,default-scheduler",
    ];
    let expected = [
        "2024-12-04T21:36:33Z aks-a-1 kube-event: Warning Evicted pod/web-1 The node was low on resource: memory.",
        "2024-12-04T21:36:34Z aks-a-2 kube-event: Normal NodeNotReady node/aks-a-2 Node is not ready",
        "2024-12-04T21:36:35Z kube-event: Warning FailedScheduling pod/web-2 No node fits",
    ];
    let headings = "Computer,KubeEventType,LastSeen,Message,Name,ObjectKind,Reason,SourceComponent";
    for table in [format!("{headings}\n{}", rows.join("\n")), rows.join("\n").replace(',', "\t")] {
        assert_eq!(lines(table).iter().map(|line| &line[2..]).collect::<Vec<_>>(), expected);
    }
}

#[test]
fn a_damaged_row_costs_only_itself_and_is_reported() {
    let row = |text| format!(r#"{{"TimeGenerated":"2025-03-04T10:00:09Z","SyslogMessage":"{text}"}}"#);
    let (lines, problems) = undone_as(
        format!("{}\n{}\n{}\n", row("a"), &row("b")[..30], row("c")).as_bytes(),
        LogKind::Message,
        true,
    );
    assert_eq!([&lines[0], &lines[2]], ["1 2025-03-04T10:00:09Z - -: a", "3 2025-03-04T10:00:09Z - -: c"]);
    assert!(problems[0].starts_with("!some of its rows are damaged"));
    for cut in [format!("[{},", row("a")), "TimeGenerated,SyslogMessage\n2025-03-04 10:00,\"a\nb\nc\n".into()]
    {
        assert!(self::problems(&cut, true).starts_with("!some of its rows are damaged"), "{cut}");
    }
}

#[test]
fn a_message_with_control_characters_is_read_and_a_new_boot_is_marked() {
    let entry = |boot: &str, message: &str| {
        format!(
            "__CURSOR=s\n__REALTIME_TIMESTAMP=1741082409000000\n_BOOT_ID={boot}\n{message}\n_COMM=app\n\n"
        )
    };
    let export = entry("1", "MESSAGE\n\x03\0\0\0\0\0\0\0a\nb") + &entry("2", "MESSAGE=c");
    let expected = [
        "5 2025-03-04T10:00:09Z - app: a b".to_string(),
        format!("12 2025-03-04T10:00:09Z - app: -- Boot {:032} -- c", 2),
    ];
    assert_eq!(lines(&export), expected);
    assert_eq!(lines(export.replace('\0', "")), expected);
    let json = r#"{"__REALTIME_TIMESTAMP":"1741082409000000","_HOSTNAME":"a","MESSAGE":[104,10,105]}"#;
    assert_eq!(lines(json), ["1 2025-03-04T10:00:09Z a -: h i"]);
}

#[test]
fn each_boot_has_its_own_start() {
    let log = "[  100.000000] a app[1]: time=\"2025-03-04T10:01:40Z\"\n-- Boot 2 --\n\
               [    1.000000] a kernel: up\n[    9.000000] a app[1]: time=\"2025-03-04T12:00:09Z\"\n";
    assert_eq!(lines(log)[2], "3 2025-03-04T12:00:01Z a kernel: up");
}

#[test]
fn rfc_5424_loses_its_structured_data() {
    let line = r#"<30>1 2025-03-04T11:00:09.5+01:00 aks-1 app - ID7 [a b="\] c"][d] text [e] f"#;
    assert_eq!(lines(line), ["1 2025-03-04T10:00:09.500000Z aks-1 app: text [e] f"]);
}

#[test]
fn newest_first_keeps_the_lines_of_one_entry_together() {
    let log = "Jan  1 00:00:02 a x[1]: d\nJan  1 00:00:01 a x[1]: c\n     more\n-- Boot 1 --\n\
               Jan  1 00:00:00 a x[1]: b\nJan  1 00:00:00 a x[1]: a\n";
    assert_eq!(lines(log).iter().map(|line| &line[..1]).collect::<String>(), "654231");
}

#[test]
fn an_edited_line_does_not_hide_the_wrapping() {
    let entry = "Mar  4 10:00:09 aks-1 app[2]: the first half of\nit\n";
    let log =
        entry.repeat(9) + &entry.replace("first", "1st") + &entry.replace("first", "much longer and edited");
    assert_eq!(lines(log)[0], "1 Mar  4 10:00:09 aks-1 app[2]: the first half of it");
}

#[test]
fn quote_marks_colours_and_padding_come_off_an_export() {
    let entry = "> Tue 2025-03-04 10:00:09 UTC [s=1]\n>     _HOSTNAME=a  \n>     \x1b[1mMESSAGE=up\x1b[0m\n";
    for text in [entry, &entry.replace("> ", "")] {
        assert_eq!(lines(text), ["3 2025-03-04T10:00:09Z a -: up"]);
    }
    assert_eq!(problems(&"│ Mar\u{a0} 4 10:00:09 aks-1 app[2]: text\n".repeat(9), true), "");
}

#[test]
fn the_runtime_s_parts_are_joined() {
    let log = "2025-03-05T00:00:00Z stdout P Mar  4 10:00:09 aks-1 app[2]: one \n2025-03-05T00:00:00Z stdout F line\n\
               2025-03-05T00:00:00Z stdout F Mar  4 10:00:10 aks-1 app[2]: next\n";
    assert_eq!(
        lines(log),
        ["1 Mar  4 10:00:09 aks-1 app[2]: one line", "3 Mar  4 10:00:10 aks-1 app[2]: next"]
    );
}

#[test]
fn a_mail_gives_its_plainest_text_and_its_attachments() {
    let mail = "Subject: Help\nMIME-Version: 1.0\nContent-Type: multipart/mixed; boundary=a\n\n--a\n\
                Content-Type: multipart/alternative; boundary=b\n\n--b\n\
                Content-Type: text/plain; charset=iso-8859-1\nContent-Transfer-Encoding: quoted-printable\n\n\
                caf=E9 sta=\ntus=3D50\nnext\n--b\nContent-Type: text/html\n\n<p>again</p>\n--b--\n--a\n\
                Content-Transfer-Encoding: base64\n\nKyBleGl0IDUwCg==\n--a--\n";
    assert_eq!(lines(mail), ["1 Subject: Help", "1 ", "12 café status=50", "14 next", "23 + exit 50"]);
    assert!(problems(&mail.replace("KyBl", "UEsA"), true).contains("attachment that is not text"));
}

#[test]
fn lines_keep_their_numbers_across_blocks() {
    let row = |line| format!("2025-03-04T10:00:09Z,\"row\n{line}\"\n");
    let table = String::from("TimeGenerated,SyslogMessage\n")
        + &(1..30_000).map(|it| row(it * 2)).collect::<String>();
    let lines = lines(table);
    assert_eq!(lines.len(), 29_999);
    assert!(lines.iter().all(|line| line.split(' ').next() == line.split(' ').next_back()));
}

#[test]
fn an_error_comes_after_all_that_could_be_read() {
    struct Broken;
    impl Read for Broken {
        fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
            Err(io::ErrorKind::UnexpectedEof.into())
        }
    }
    let (mut bytes, mut plain) = (b"a\rb\r".chain(Broken), Vec::new());
    assert_eq!(open(&mut bytes).read_to_end(&mut plain).unwrap_err().kind(), io::ErrorKind::UnexpectedEof);
    assert_eq!(plain, b"a\nb\n");
}
