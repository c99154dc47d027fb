use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::*;

/// A file of each format, with the facts that it gives.
const SAMPLES: &[(&str, &str, &[&str])] = &[
    ("uptime", "4271.41 12813.07\n", &["uptime: seconds=4271"]),
    ("loadavg", "0.52 1.40 2.31 2/811 4100\n", &["load: one=0.52 five=1.4 fifteen=2.31"]),
    ("version", "Linux version 6.6.96.2-1.azl3 (root@x)\n", &["linux: version=6.6.96.2-1.azl3"]),
    (
        "meminfo",
        "MemTotal:  4096000 kB\r\nMemFree:  1024 kB\r\nMemAvailable:  1024000 kB\r\n",
        &["memory: used=75 available_mib=1000 total_mib=4000"],
    ),
    (
        "mounts",
        "/dev/sda1 / ext4 ro 0 0\n/dev/sda1 / ext4 rw,errors=remount-ro 0 0\n",
        &["mount: mount=/ device=/dev/sda1 type=ext4 access=rw"],
    ),
    (
        "df-inodes",
        "Filesystem Inodes IUsed IFree IUse% Mounted on\nproc 0 0 0 - /proc\n/dev/root 90 9 81 10% /\n",
        &["inodes: mount=/ device=/dev/root used=10 access=unknown"],
    ),
    (
        "ip-addr",
        r#"[{},{"ifname":"docker0","addr_info":[{"local":"172.17.0.1"}]},{"ifname":"eth0","addr_info":[]}]"#,
        &["address: interface=docker0 address=172.17.0.1", "addresses: own=0"],
    ),
    (
        "ip-route",
        r#"[{"type":"blackhole","dst":"default"}]"#,
        &["route: to=default type=blackhole gateway=unknown interface=unknown", "routes: count=1 default=no"],
    ),
    (
        "ip-rule",
        r#"[{"priority":9,"src":"all","fwmark":"0x200","action":"unreachable"}]"#,
        &["policy: priority=9 action=unreachable all=no"],
    ),
    (
        "conntrack",
        "cpu=0 insert_failed=1 drop=2 early_drop=0\ncpu=1 insert_failed=0 drop=5 early_drop=3\n",
        &["conntrack: drop=7 early_drop=3 insert_failed=1"],
    ),
    (
        "sockets",
        "Total: 412\nTCP:   230 (estab 41, closed 170, orphaned 2, timewait 60)\n",
        &["sockets: tcp=230 established=41 orphaned=2 timewait=60"],
    ),
    (
        "iptables",
        "Chain OUTPUT (policy DROP 12K packets, 9M bytes)\n\
         1 7 420 REJECT tcp -- * * 0.0.0.0/0 10.0.0.4 /* a b */ multiport dports 53,443 reject-with tcp-reset\n\
         2 9 540 DROP all -- * * 0.0.0.0/0 0.0.0.0/0 mark match 0x8000/0x8000\n",
        &[
            "block: chain=OUTPUT to=any port=any narrow=no packets=12000",
            "block: chain=OUTPUT to=10.0.0.4 port=53 narrow=no packets=7",
            "block: chain=OUTPUT to=10.0.0.4 port=443 narrow=no packets=7",
            "block: chain=OUTPUT to=any port=any narrow=yes packets=9",
        ],
    ),
    (
        "nftables",
        "table ip security {\n chain out {\n  type filter hook output priority 150; policy accept;\n  \
         ip daddr 168.63.129.16 ct state 0x1,0x8 counter packets 3 bytes 180 drop\n  tcp dport 53 accept\n }\n}\n",
        &["block: chain=OUTPUT to=168.63.129.16 port=any narrow=yes packets=3"],
    ),
    (
        "units",
        "● aks-web-1\n    State: degraded\n* kubelet.service - Kubelet\n   Active: failed (Result: exit-code) since\n",
        &["unit: unit=kubelet state=failed how=exit-code"],
    ),
    (
        "crictl-info",
        "time=\"1\" level=warning msg=\"no config\"\n\
         {\"status\": {\"conditions\": [{\"status\": false, \"message\": \"a\\nb\", \"type\": \"NetworkReady\"}]}}",
        &["condition: type=NetworkReady holds=no pods=unknown detail=a b"],
    ),
    (
        "crictl-ps",
        "FATA[0002] connect: context deadline exceeded\n",
        &["crictl: status=DeadlineExceeded failed=100 detail=context deadline exceeded"],
    ),
    (
        "crictl-pods",
        r#"{"items": [{"state": "SANDBOX_READY", "metadata": {"name": "a ready=no", "namespace": "b"}}]}"#,
        &["pod: namespace=b name=a_ready=no ready=yes containers=unknown", "pods: scheduled=0 ready=0"],
    ),
    (
        "crictl-images",
        r#"{"images": [{"repoTags": ["mcr.microsoft.com/pause:3.6"], "size": "3145728"}]}"#,
        &["image: name=mcr.microsoft.com/pause:3.6 mib=3"],
    ),
    (
        "crictl-imagefsinfo",
        r#"{"status": {"imageFilesystems": [{"usedBytes": {"value": "5242880"}}]}}"#,
        &["images: mib=5"],
    ),
];

fn things(family: &'static str, text: &str) -> Option<Vec<Thing>> {
    Snapshot([(family, text)].into()).things(family)
}

#[test]
fn each_format_gives_its_facts() {
    for (family, text, expected) in SAMPLES {
        let facts: Vec<_> = things(family, text).unwrap().into_iter().map(|thing| thing.facts).collect();
        assert_eq!(facts, *expected);
    }
}

#[test]
fn the_error_of_a_command_is_no_empty_list() {
    for (family, ..) in SAMPLES {
        assert!(things(family, "Error: it is not permitted\n").is_none(), "{family}");
    }
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(13), failure_persistence: None, ..Config::default() })]

    #[test]
    fn the_proof_in_a_damaged_file_is_within_one_of_its_lines(
        sample in 0..SAMPLES.len(),
        at in 0..200_usize,
        noise in "[ \n0-9a-z%:={}\"é]{0,6}",
    ) {
        let (family, text, _) = SAMPLES[sample];
        let (start, end) = text.split_at(text.floor_char_boundary(at));
        let text = format!("{start}{noise}{end}");
        for thing in things(family, &text).unwrap_or_default() {
            prop_assert!(!text[thing.proof].contains('\n') && !thing.facts.contains('\n'));
        }
    }
}
