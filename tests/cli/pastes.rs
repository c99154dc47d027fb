//! However an error is wrapped on its way here, the diagnosis is the same.

use proptest::prelude::*;
use proptest::sample::select;

use crate::support::{gist, paste, seeded};

const OUTPUT: &str = "+ for i in $(seq 1 $tar_retries)
+ timeout 60 curl -fsSLv https://packages.aks.azure.com/azure-cni/v1.6.21/binaries/azure-vnet-cni.tgz
+ '[' 60 -ne 0 ']'
+ cat /tmp/curl_verbose.out
curl: (60) SSL certificate problem: unable to get local issuer certificate
+ '[' 10 -eq 10 ']'
+ return 1
+ exit 41";

fn escaped(text: &str) -> String {
    serde_json::to_string(text).unwrap()
}

fn error() -> String {
    format!(
        "VM has reported a failure when processing extension 'vmssCSE'. Error message: \"Enable failed: failed to execute \
         command: command terminated with exit status=41\n[stdout]\n{{ \"ExitCode\": \"41\", \"Output\": {}, \"Error\": \"\" }}\n\n\
         [stderr]\ndate: invalid date 'n/a'\n\"",
        escaped(OUTPUT)
    )
}

fn each_line(text: &str, frame: impl Fn(&str) -> String) -> String {
    text.lines().map(|line| frame(line) + "\n").collect()
}

fn cut(text: &str, width: usize) -> String {
    each_line(text, |line| {
        line.chars().collect::<Vec<_>>().chunks(width).map(String::from_iter).collect::<Vec<_>>().join("\n")
    })
}

fn wrap_words(text: &str, width: usize) -> String {
    let options =
        textwrap::Options::new(width).break_words(false).word_splitter(textwrap::WordSplitter::NoHyphenation);
    textwrap::fill(text, options.wrap_algorithm(textwrap::WrapAlgorithm::FirstFit))
}

/// What a tool does to the message, then a terminal, then the way to the ticket, then the editor.
fn wrapped() -> impl Strategy<Value = Vec<u8>> {
    let tools: Vec<fn(&str) -> String> = vec![
        |text| format!("{{\"error\":{{\"message\":{}}}}}", escaped(text)),
        |text| format!("{{\n  \"code\": \"Conflict\",\n  \"message\": {}", escaped(text)),
        |text| format!("Code=\"CreateFailed\" Message={}", escaped(text).replace('\'', "\\u0027")),
        |text| text.replace('\n', " "),
    ];
    let terminals: Vec<fn(&str, usize) -> String> = vec![|text, _| text.into(), cut, wrap_words];
    let ways: Vec<fn(&str) -> String> = vec![
        |text| each_line(text, |line| format!("> {line}")),
        |text| each_line(text, |line| format!("│ {line}")),
        |text| each_line(text, |line| format!("2025-03-04T10:00:09.1234567Z {line}")),
        |text| each_line(text, |line| format!("\x1b[31m{line}\x1b[0m")),
        |text| format!("Hi,\n\nour upgrade failed:\n\n```text\n{text}\n```\n\nThanks, Zoë"),
        |text| text.replace("'vmssCSE'", "‘vmssCSE’").replace(" exit", "\u{a0}exit"),
    ];
    let editors: Vec<fn(&str) -> Vec<u8>> =
        vec![|text| text.into(), |text| format!("\u{feff}{}", text.replace('\n', "\r\n")).into(), |text| {
            format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect()
        }];
    let (tools, ways) =
        (prop::collection::vec(select(tools), 0..4), prop::collection::vec(select(ways), 0..3));
    (tools, select(terminals), 60_usize..140, ways, select(editors)).prop_map(
        |(tools, terminal, width, ways, editor)| {
            let shown = terminal(&tools.iter().fold(error(), |text, tool| tool(&text)), width);
            editor(&ways.iter().fold(shown, |text, way| way(&text)))
        },
    )
}

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn any_wrapping_gives_the_same_diagnosis(bytes in wrapped()) {
        let (report, shown) = (paste(bytes.clone()), String::from_utf8_lossy(&bytes).replace('\0', ""));
        prop_assert_eq!(gist(&report), "failed 41 tls.untrusted-issuer", "{}", shown);
        prop_assert_eq!(report.causes[0].subject.as_deref(), Some("packages.aks.azure.com"), "{}", shown);
    }
}

#[test]
fn the_inner_code_beats_a_wrappers_status() {
    assert_eq!(gist(&paste(error().replace("status=41", "status=1"))), "failed 41 tls.untrusted-issuer");
}

#[test]
fn each_extension_keeps_its_own_code() {
    let failure = |name: &str, code: u32| {
        format!("processing extension '{name}'. Error message: terminated with exit status={code}. ")
    };
    let report = paste(failure("MonitorAgent", 52) + &failure("vmssCSE", 50));
    assert_eq!(report.provisioning.exit_code, Some(50));
    assert_eq!(paste(failure("MonitorAgent", 52)).provisioning.exit_code, None);
}

#[test]
fn a_code_is_named_by_generation_and_date() {
    let name = |text: &str| paste(text).provisioning.exit_name.map(|name| name.to_string());
    let of = |clue: &str, code: u32| name(&format!("{clue}\ncommand terminated with exit status={code}"));
    assert_eq!(of("", 5).unwrap(), "ERR_CLOUD_INIT_TIMEOUT");
    assert_eq!(of("processing extension 'cse0'", 5), None);
    assert_eq!(of("", 124), None);
    assert_eq!(of("", 127), None);
    assert_eq!(of("Wed Apr 22 21:02:53 UTC 2020,k8s-master-1-0", 124).unwrap(), "ERR_VHD_FILE_NOT_FOUND");
    assert_eq!(of("++ ERR_BRAND_NEW=50", 50).unwrap(), "ERR_BRAND_NEW");
    assert_eq!(name("ExitCode: |5|, Output: ||").unwrap(), "WINDOWS_CSE_ERROR_CHECK_API_SERVER_CONNECTIVITY");
}

#[test]
fn rows_and_short_lines_keep_their_starts() {
    let table = "NAME        STATUS     ROLES   AGE   VERSION\naks-web-1   Ready      agent   25m   v1.29.4\naks-web-2   NotReady   agent   25m   v1.29.4";
    assert_eq!(gist(&paste(table)), "degraded - unknown.node-not-ready");
    let report =
        paste("The upgrade has been stuck on this one node since this morning\nkubelet could not be started");
    assert_eq!(report.causes[0].category.to_string(), "kubelet");
}

#[test]
fn a_vague_cause_quotes_the_errors_that_no_rule_knows() {
    let report = paste(
        "\"status\": \"Failed\",\ncommand terminated with exit status=84\n\nERROR: the widget is not for this kernel",
    );
    let quotes: Vec<&str> = report.causes[0].evidence.iter().map(|quote| quote.text.as_str()).collect();
    assert_eq!(
        quotes,
        ["command terminated with exit status=84", "ERROR: the widget is not for this kernel"]
    );
}

#[test]
fn a_quote_starts_near_its_line_however_many_were_joined() {
    let lead = "failed to start it because the one before it had already:\n".replace(" the ", " N ");
    let text: String = (0..5).map(|index| lead.replace('N', &"x".repeat(index * 3 + 1))).collect();
    let report = paste(text + "write /var/a: no space left on device");
    let quote = &report.causes[0].evidence[0];
    assert_eq!((quote.line, quote.text.matches("failed to start").count()), (6, 1));
}

#[test]
fn the_time_limit_blames_the_step_under_way() {
    let stopped_in = |task: &str| {
        gist(&paste(format!("terminated with exit status=124\n+ logs_to_events AKS.CSE.{task}")))
    };
    assert_eq!(stopped_in("ensureGPUDrivers ensureGPUDrivers"), "failed 124 step.gpu-driver");
    assert_eq!(stopped_in("ensureGPU"), "failed 124 step.gpu-driver");
    assert_eq!(stopped_in("somethingNew"), "failed 124 step.time-limit");
}

#[test]
fn windows_has_its_own_words_for_a_code() {
    let text = "Command execution finished, but failed because it returned a non-zero exit code of: '52'";
    assert_eq!(gist(&paste(text)), "failed 52 step.windows-disk");
}

#[test]
fn a_helpers_account_names_the_command_of_a_short_tail() {
    let report = paste("Executed \"nc -vz k8s.gcr.io 443\" 50 times\n+ return 1\n+ exit 50");
    assert_eq!(report.causes[0].title.as_str(), "The node cannot reach k8s.gcr.io");
}

#[test]
fn lines_that_happen_to_be_equally_long_stay_apart() {
    let failure = |host: &str| format!("curl: (6) Could not resolve host: {host}.microsoft.com\n");
    assert_eq!(gist(&paste(failure("aaa") + &failure("mcr") + "+ exit 50")), "failed 50 dns.public-name");
}

#[test]
fn the_extensions_own_status_beats_one_that_someone_typed() {
    let text = "We had exit status=50 last week.\n\nEnable failed: command terminated with exit status=52";
    assert_eq!(paste(text).provisioning.exit_code, Some(52));
}
