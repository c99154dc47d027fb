//! Made-up logs that are like real ones in their words and line lengths.

use std::fmt::Write as _;
use std::io::{Cursor, Write as _};

use chrono::{DateTime, TimeDelta};
use zip::write::{SimpleFileOptions, ZipWriter};

pub type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

pub const HOST: &str = "aks-userpool-85213866-vmss00000l";
const TRACE: &str = include_str!("../../testdata/nodes/healthy/var/log/azure/aks/cluster-provision.log");

/// A program and its message. `%k` is klog's time, `%t` containerd's, `%x` an id and `%n` a number.
type Line = (&'static str, &'static str);

const ROUTINE: [Line; 16] = [
    (
        "kubelet[2860]",
        r#"I%k kubelet.go:2456] "SyncLoop (PLEG): event for pod" pod="shop/web-%n" event={"ID":"%x","Type":"ContainerStarted"}"#,
    ),
    (
        "kubelet[2860]",
        r#"I%k reconciler_common.go:258] "operationExecutor.VerifyControllerAttachedVolume started for volume \"kube-api-access\" (UniqueName: \"kubernetes.io/projected/%x\")" pod="shop/web-%n""#,
    ),
    (
        "kubelet[2860]",
        r#"I%k pod_startup_latency_tracker.go:102] "Observed pod startup duration" pod="shop/web-%n" podStartSLOduration=2.%n"#,
    ),
    ("kubelet[2860]", r#"I%k scope.go:117] "RemoveContainer" containerID="%x""#),
    (
        "kubelet[2860]",
        r#"I%k kubelet_volumes.go:163] "Cleaned up orphaned pod volumes dir" path="/var/lib/kubelet/pods/%x/volumes""#,
    ),
    (
        "kubelet[2860]",
        r#"I%k operation_generator.go:887] UnmountVolume.TearDown succeeded for volume "kubernetes.io/configmap/config" (OuterVolumeSpecName: "config"). PluginName "kubernetes.io/configmap", VolumeGidValue """#,
    ),
    (
        "containerd[2411]",
        r#"time="%t" level=info msg="RunPodSandbox for &PodSandboxMetadata{Name:web-%n,Namespace:shop,Attempt:0,} returns sandbox id \"%x\"""#,
    ),
    (
        "containerd[2411]",
        r#"time="%t" level=info msg="loading plugin \"io.containerd.event.v1.publisher\"..." runtime=io.containerd.runc.v2 type=io.containerd.event.v1"#,
    ),
    (
        "containerd[2411]",
        r#"time="%t" level=info msg="loading plugin \"io.containerd.ttrpc.v1.task\"..." runtime=io.containerd.runc.v2 type=io.containerd.ttrpc.v1"#,
    ),
    ("containerd[2411]", r#"time="%t" level=info msg="StartContainer for \"%x\" returns successfully""#),
    (
        "containerd[2411]",
        r#"time="%t" level=info msg="ImageUpdate event &ImageUpdate{Name:mcr.microsoft.com/oss/kubernetes/pause:3.6,Labels:map[string]string{io.cri-containerd.image: managed,},}""#,
    ),
    ("systemd[1]", "Started libcontainer container %x."),
    ("systemd[1]", "run-containerd-runc-k8s.io-%x-runc.mount: Deactivated successfully."),
    ("systemd-networkd[611]", "azv%n: Gained carrier"),
    ("kernel", "[ 9041.%n] IPv6: ADDRCONF(NETDEV_CHANGE): eth0: link becomes ready"),
    ("CRON[77120]", "(root) CMD (command -v debian-sa1 > /dev/null && debian-sa1 1 1)"),
];

/// What a healthy node's workloads get wrong.
const NOISE: [Line; 3] = [
    (
        "containerd[2411]",
        r#"time="%t" level=warning msg="cleaning up after shim disconnected" id=%x namespace=k8s.io"#,
    ),
    (
        "kubelet[2860]",
        r#"I%k prober.go:107] "Probe failed" probeType="Readiness" pod="shop/web-%n" output="dial tcp 10.244.0.7:8080: connect: connection refused""#,
    ),
    (
        "kubelet[2860]",
        r#"E%k dns.go:153] "Nameserver limits exceeded" err="some nameservers have been omitted""#,
    ),
];

const CRASH_LOOP: [Line; 4] = [
    (
        "kubelet[2860]",
        r#"E%k run.go:74] "command failed" err="failed to parse kubelet flag: unknown flag: --network-plugin""#,
    ),
    ("systemd[1]", "kubelet.service: Main process exited, code=exited, status=1/FAILURE"),
    ("systemd[1]", "kubelet.service: Failed with result 'exit-code'."),
    ("systemd[1]", "Started Kubelet."),
];

/// A source of log lines, the same on every run.
pub struct Log {
    state: u64,
    line: i64,
    /// In how many lines out of a hundred the kubelet crashes. Two are noise.
    crashing: u64,
}

impl Log {
    pub fn new(crashing: u64) -> Self {
        Self { state: 1, line: 0, crashing }
    }

    fn random(&mut self, below: u64) -> u64 {
        self.state =
            self.state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.state >> 33) % below
    }

    /// The next line's time in microseconds, program and message.
    pub fn entry(&mut self) -> (i64, &'static str, String) {
        self.line += 1;
        let time = DateTime::UNIX_EPOCH
            + TimeDelta::seconds(1_723_280_000)
            + TimeDelta::microseconds(self.line * 50_123);
        let choices: &[Line] = match self.random(100) {
            roll if roll < self.crashing => &CRASH_LOOP,
            98.. => &NOISE,
            _ => &ROUTINE,
        };
        let (program, template) = choices[self.random(choices.len() as u64) as usize];
        // A pod's id stands on a few dozen lines in a row.
        let pod = (self.line as u64 / 40).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let mut parts = template.split('%');
        let mut message = parts.next().unwrap_or_default().to_string();
        for (mark, rest) in parts.map(|part| part.split_at(1)) {
            let _ = match mark {
                "k" => write!(message, "{}    2860{rest}", time.format("%m%d %T%.6f")),
                "t" => write!(message, "{}{rest}", time.format("%FT%T%.9fZ")),
                "x" => write!(message, "{pod:016x}{:016x}{rest}", pod.rotate_left(17)),
                _ => write!(message, "{}{rest}", pod % 1_000_000),
            };
        }
        (time.timestamp_micros(), program, message)
    }

    /// The next `bytes` or so of syslog.
    pub fn syslog(&mut self, bytes: usize) -> Vec<u8> {
        let mut text = Vec::with_capacity(bytes + 1024);
        while text.len() < bytes {
            let (micros, program, message) = self.entry();
            let time = DateTime::from_timestamp_micros(micros).unwrap_or_default();
            let _ = writeln!(text, "{} {HOST} {program}: {message}", time.format("%b %e %T"));
        }
        text
    }
}

/// A node's files: a provisioning trace, and `rotations` system logs of `bytes` each.
pub fn node(rotations: usize, bytes: usize) -> Vec<(String, Vec<u8>)> {
    let mut log = Log::new(0);
    let syslogs = (0..rotations).rev().map(|age| (format!("var/log/syslog.{age}"), log.syslog(bytes)));
    syslogs.chain([("var/log/azure/aks/cluster-provision.log".into(), TRACE.into())]).collect()
}

pub fn zip(files: &[(String, Vec<u8>)]) -> Result<Vec<u8>> {
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in files {
        archive.start_file(name, SimpleFileOptions::default())?;
        archive.write_all(bytes)?;
    }
    Ok(archive.finish()?.into_inner())
}
