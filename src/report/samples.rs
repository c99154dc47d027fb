//! Reports for the tests of what consumes them.

use chrono::{DateTime, TimeDelta, Utc};
use serde_json::Value;

use super::*;

const TRACE: &str = "var/log/azure/aks/cluster-provision.log";
const SYSLOG: &str = "var/log/syslog";

/// Text that would act in a terminal, Markdown, HTML or a spreadsheet.
pub(crate) const HOSTILE: [&str; 9] = [
    "</pre></title></style><script>document.title='ran'</script><img src=//evil.example/a onerror=alert(1)>",
    "\" onmouseover=\"alert(1)\" x='y' &lt; <!--",
    "![a](//evil.example/a.png) [b](javascript:alert(1)) http://evil.example www.evil.example a@evil.example",
    "``` ```` `a` ~~~ **bold** _it_ ~~gone~~ | a | b | @octocat #12 :smile: $x$ [^1] \\",
    "# heading\n\n---\n> quote\r\n\u{1b}[2J\u{1b}]8;;evil\u{7}",
    "1. item",
    "    - [ ] item ===",
    "=HYPERLINK(\"//evil.example\");@SUM(A1),+1",
    "https://evil.example/\"><script>alert(1)</script>",
];

pub(crate) fn text(text: &str) -> Redacted {
    Redacted::new(text)
}

fn some(value: &str) -> Option<Redacted> {
    Some(text(value))
}

/// A time this many seconds after the sample node booted.
pub(crate) fn at(seconds: i64) -> Option<DateTime<Utc>> {
    Some("2024-06-13T07:20:04Z".parse::<DateTime<Utc>>().unwrap() + TimeDelta::seconds(seconds))
}

fn quote(file: &str, line: u64, count: u64, words: &str) -> Evidence {
    Evidence { file: text(file), line, text: text(words), time: None, count, before: vec![], after: vec![] }
}

fn event(start: i64, seconds: Option<f64>, kind: EventKind, title: &str, file: &str, line: u64) -> Event {
    let estimated = file == TRACE && start > 60;
    Event { time: at(start), estimated, seconds, kind, title: text(title), count: 1, file: text(file), line }
}

fn dismissed(reason: Dismissal, why: &str, line: u64, words: &str) -> Dismissed {
    Dismissed {
        rule: text("noise.sample"),
        reason,
        why: text(why),
        evidence: vec![quote(SYSLOG, line, 1, words)],
    }
}

pub(crate) fn untrusted_issuer() -> Cause {
    let curl = Evidence {
        time: at(75),
        before: vec![
            text("* Connected to acs-mirror.azureedge.net (192.0.2.7) port 443"),
            text("* Closing connection 0"),
        ],
        after: vec![text("+ '[' 120 -eq 120 ']'"), text("+ exit 41")],
        ..quote(
            TRACE,
            2210,
            120,
            "curl: (60) SSL certificate problem: unable to get local issuer certificate",
        )
    };
    Cause {
        rule: text("tls.untrusted-issuer"),
        category: Category::Tls,
        confidence: Confidence::High,
        title: text("acs-mirror.azureedge.net answers with a certificate that the node does not trust"),
        subject: some("acs-mirror.azureedge.net"),
        facts: [(text("host"), text("acs-mirror.azureedge.net")), (text("port"), text("443"))].into(),
        why: text(
            "The step that ended the run failed this way on every try. Something on the path inspects TLS.",
        ),
        evidence: vec![curl, quote(TRACE, 2213, 1, "+ exit 41")],
        fix: vec![
            text("Exempt acs-mirror.azureedge.net from inspection, or give the node pool your CA."),
            text("Then reconcile the pool."),
        ],
        owner: some("network owner"),
        next_check: some("openssl s_client -connect acs-mirror.azureedge.net:443 </dev/null | grep issuer"),
        docs: vec![text("https://learn.microsoft.com/azure/aks/custom-certificate-authority")],
        actions: vec![],
    }
}

pub(crate) fn full_disk() -> Cause {
    let line = "containerd[812]: write /var/lib/containerd/tmp/ingest: no space left on device";
    Cause {
        rule: text("disk.full"),
        category: Category::Disk,
        confidence: Confidence::Medium,
        title: text("The OS disk is full"),
        subject: None,
        facts: BTreeMap::new(),
        why: text("Writes fail, and none succeeds later."),
        evidence: vec![
            quote(SYSLOG, 1804, 7, line),
            quote(SYSLOG, 1890, 1, "rsyslogd: No space left on device"),
        ],
        fix: vec![text("Give the pool a larger OS disk.")],
        owner: None,
        next_check: some("df -h /"),
        docs: vec![],
        actions: vec![Action {
            purpose: text("Free the space of unused images"),
            command: text("sudo crictl rmi --prune"),
            runs_on: RunsOn::Node,
            risk: Risk::Changes,
            warning: some("The images must be pulled again."),
        }],
    }
}

pub(crate) fn healthy() -> Report {
    Report {
        schema_version: SCHEMA_VERSION,
        input: text("aks_logs.zip"),
        fingerprint: text("5d1c"),
        verdict: Verdict::Healthy,
        summary: text("The node registered and became Ready."),
        time: at(96),
        node: Node {
            name: some("aks-web-40318876-vmss000002"),
            pool: some("web"),
            os: some("Ubuntu 22.04"),
            image: some("202405.27.0"),
            kernel: some("5.15.0-1064-azure"),
            kubernetes: some("1.29.4"),
            runtime: some("containerd 1.7.15"),
            resolver: some("168.63.129.16"),
            proxy: None,
            placement: Placement::default(),
        },
        provisioning: Provisioning {
            generation: some("agentbaker"),
            exit_code: Some(0),
            ..Default::default()
        },
        causes: vec![],
        symptoms: vec![],
        dismissed: vec![
            dismissed(
                Dismissal::Harmless,
                "Every Azure VM lacks this device.",
                310,
                "kernel: I/O error, dev sr0",
            ),
            dismissed(
                Dismissal::Recovered,
                "The name resolved 4 seconds later.",
                922,
                "lookup mcr.microsoft.com: i/o timeout",
            ),
            dismissed(
                Dismissal::ImageBuild,
                "It predates this node's first boot.",
                12,
                "Failed to start kubelet.service",
            ),
            dismissed(
                Dismissal::Harmless,
                "No GPU is expected.",
                415,
                "modprobe: FATAL: Module nvidia not found",
            ),
        ],
        workload: vec![],
        unexplained: vec![],
        episodes: vec![],
        nodes: vec![],
        working: vec![Working {
            title: text("mcr.microsoft.com:443 resolves and connects"),
            evidence: vec![quote(
                TRACE,
                88,
                1,
                "Connection to mcr.microsoft.com 443 port [tcp/https] succeeded!",
            )],
        }],
        coverage: Coverage {
            read: vec![
                FileRead { file: text(TRACE), bytes: 412_000 },
                FileRead { file: text(SYSLOG), bytes: 8_700_000 },
            ],
            ..Default::default()
        },
        timeline: Timeline { year_known: true, ..Default::default() },
        baseline: None,
        probe: None,
    }
}

/// A typical failure: one cause, and what it led to.
pub(crate) fn failed() -> Report {
    let cause = untrusted_issuer();
    let events = vec![
        event(0, None, EventKind::Milestone, "The kernel started", SYSLOG, 101),
        event(9, Some(21.0), EventKind::Change, "cloud-init ran", SYSLOG, 640),
        event(34, None, EventKind::Milestone, "The guest agent started", SYSLOG, 871),
        event(52, Some(3.0), EventKind::Step, "Outbound check", TRACE, 80),
        event(55, Some(19.0), EventKind::Step, "Container runtime install", TRACE, 131),
        event(74, Some(878.0), EventKind::FailedStep, "CNI download", TRACE, 402),
        Event { count: 120, ..event(75, Some(870.0), EventKind::Cause, &cause.title, TRACE, 2210) },
        event(953, None, EventKind::Symptom, "The kubelet never started", TRACE, 2230),
    ];
    Report {
        verdict: Verdict::Failed,
        summary: text("Provisioning stopped at the CNI download: exit 41, ERR_CNI_DOWNLOAD_TIMEOUT"),
        time: at(952),
        provisioning: Provisioning {
            generation: some("agentbaker"),
            exit_code: Some(41),
            exit_name: some("ERR_CNI_DOWNLOAD_TIMEOUT"),
            failed_step: some("CNI download"),
        },
        symptoms: vec![Symptom {
            rule: text("kubelet.never-started"),
            title: text("The kubelet never started"),
            cause: cause.rule.clone(),
            evidence: vec![quote(TRACE, 2230, 1, "date: invalid date 'n/a'")],
        }],
        causes: vec![cause],
        timeline: Timeline {
            events,
            never_reached: vec![text("The kubelet started"), text("The node registered")],
            year_known: true,
            ..Default::default()
        },
        ..healthy()
    }
}

/// A failure with something in every part of the report.
pub(crate) fn crowded() -> Report {
    let mut report = failed();
    report.node.proxy = some("proxy.corp.example:3128");
    report.causes.push(full_disk());
    report.timeline.events.extend([
        event(200_000, None, EventKind::Milestone, "The kernel started", SYSLOG, 1700),
        Event { time: None, ..event(0, None, EventKind::Cause, "The OS disk is full", SYSLOG, 1804) },
    ]);
    report.coverage.missing =
        vec![Missing { file: text("var/log/waagent.log"), why: text("the guest agent's view") }];
    report.coverage.problems = vec![
        Problem { file: text("var/log/dmesg"), what: text("bad checksum"), decisive: false },
        Problem { file: text("var/log/syslog.2.gz"), what: text("cut short after 1.2 MB"), decisive: true },
    ];
    report.baseline = Some(Comparison {
        input: text("good.zip"),
        has_problem: false,
        lines: full_disk().evidence,
        divergence: Some(Divergence {
            after: some("CNI download"),
            node: None,
            baseline: some("Kubelet start"),
        }),
        facts: vec![
            FactDifference {
                name: text("node image"),
                node: some("202405.27.0"),
                baseline: some("202405.03.0"),
            },
            FactDifference { name: text("proxy"), node: report.node.proxy.clone(), baseline: None },
        ],
    });
    report
}

pub(crate) fn inconclusive() -> Report {
    Report {
        input: text("error.txt"),
        verdict: Verdict::Inconclusive,
        summary: text("Provisioning ended with exit 0, but nothing shows whether the node joined."),
        time: None,
        node: Node::default(),
        dismissed: vec![],
        working: vec![],
        coverage: Coverage {
            read: vec![FileRead { file: text("error.txt"), bytes: 640 }],
            missing: vec![Missing { file: text(SYSLOG), why: text("whether the kubelet registered") }],
            problems: vec![],
        },
        ..healthy()
    }
}

/// The crowded report as read from a file in which every free text is `payload`.
pub(crate) fn filled_with(payload: &str) -> Report {
    fn fill(value: &mut Value, payload: &str) {
        const TYPED: [&str; 8] =
            ["verdict", "time", "category", "confidence", "reason", "kind", "runs_on", "risk"];
        match value {
            Value::String(text) => payload.clone_into(text),
            Value::Array(items) => items.iter_mut().for_each(|item| fill(item, payload)),
            Value::Object(fields) => (fields.iter_mut())
                .filter(|(name, _)| !TYPED.contains(&name.as_str()))
                .for_each(|(_, field)| fill(field, payload)),
            _ => {}
        }
    }
    let mut value = serde_json::to_value(crowded()).unwrap();
    fill(&mut value, payload);
    serde_json::from_value(value).unwrap()
}
