//! A folder of small bundles with planted incidents. It stands alone, so that a benchmark can include it:
//! `#[path = "../tests/common/fleet.rs"] mod fleet;`

use std::collections::BTreeMap;
use std::fs;
use std::io::{self, Cursor, Write};
use std::path::Path;

use zip::ZipWriter;
use zip::write::SimpleFileOptions;

/// What a file in the folder is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Plant {
    /// The API server's name does not resolve. Only these nodes use resolver 10.1.0.4.
    PrivateName,
    /// The mirror's certificate is untrusted, and the run ends with 31 or 41. All are in pool `edge`.
    InspectedMirror,
    /// The same fault at another host, with nothing else to set the nodes apart.
    InspectedPackages,
    /// A command that no rule knows fails, with other ids on each node. All have an older kernel.
    Unknown,
    Healthy,
    /// The logs of the healthy node before it, packed differently.
    Duplicate,
    /// Empty, or cut short within the first header.
    Corrupt,
}

impl Plant {
    /// Every hundred files hold the same mix.
    fn of(number: usize) -> Self {
        match number % 100 {
            0..12 => Self::PrivateName,
            12..20 => Self::InspectedMirror,
            20..25 => Self::InspectedPackages,
            25..27 => Self::Unknown,
            50 | 75 => Self::Duplicate,
            98.. => Self::Corrupt,
            _ => Self::Healthy,
        }
    }
}

/// Writes `count` files under `folder`, and returns their paths from there, in order.
pub fn generate(folder: &Path, count: usize) -> io::Result<BTreeMap<Plant, Vec<String>>> {
    let mut planted = BTreeMap::<Plant, Vec<String>>::new();
    for number in 0..count {
        let (plant, subfolder) = (Plant::of(number), format!("day-{:02}", number / 250));
        let bytes = match plant {
            Plant::Duplicate => zip("copy/", &logs(Plant::Healthy, number - 1))?,
            Plant::Corrupt => b"PK\x03\x04\x14\0".repeat(number % 2),
            _ => zip("", &logs(plant, number))?,
        };
        let name = format!("{subfolder}/node-{number:05}.zip");
        fs::create_dir_all(folder.join(subfolder))?;
        fs::write(folder.join(&name), bytes)?;
        planted.entry(plant).or_default().push(name);
    }
    Ok(planted)
}

/// Packs `files` with `prefix` before each name.
pub fn zip(prefix: &str, files: &[(&str, String)]) -> io::Result<Vec<u8>> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, text) in files {
        zip.start_file(format!("{prefix}{name}"), SimpleFileOptions::default())?;
        zip.write_all(text.as_bytes())?;
    }
    Ok(zip.finish()?.into_inner())
}

/// The files of one node, by path. No two numbers give the same logs.
pub fn logs(plant: Plant, number: usize) -> Vec<(&'static str, String)> {
    let pool = if plant == Plant::InspectedMirror { "edge" } else { ["web", "api", "jobs"][number % 3] };
    let host = format!("aks-{pool}-40318876-vmss{number:06}");
    let clock = format!("{:02}:{:02}", 7 + number / 600 % 12, number / 10 % 60);
    let resolver = if plant == Plant::PrivateName { "10.1.0.4" } else { "168.63.129.16" };
    let kernel = if plant == Plant::Unknown { "5.15.0-1049-azure" } else { "5.15.0-1064-azure" };

    let (steps, code) = ending(plant, number);
    let trace =
        format!("+ echo Thu Jun 13 {clock}:10 UTC 2024,{host}, startcustomscript\n{steps}+ exit {code}\n");
    let mut syslog =
        format!("Jun 13 {clock}:01 {host} kernel: [    0.000000] Linux version {kernel} (buildd@lcy02)\n");
    if code == 0 {
        for message in
            [r#""Successfully registered node""#, r#""Recording event message for node" event="NodeReady""#]
        {
            syslog += &format!("Jun 13 {clock}:50 {host} kubelet[2860]: {message} node=\"{host}\"\n");
        }
    }
    vec![
        ("etc/resolv.conf", format!("nameserver {resolver}\n")),
        ("var/log/azure/aks/cluster-provision.log", trace),
        (
            "var/log/azure/aks/provision.json",
            format!("{{ \"ExitCode\": \"{code}\", \"ExecDuration\": \"35\" }}\n"),
        ),
        ("var/log/syslog", syslog),
    ]
}

/// The last lines of the trace, and the exit code.
fn ending(plant: Plant, number: usize) -> (String, u8) {
    let untrusted = |url: &str| {
        let error = "curl: (60) SSL certificate problem: unable to get local issuer certificate";
        format!("+ timeout 60 curl -fsSL https://{url} -o /opt/downloads/part.tgz\n{error}\n+ return 1\n")
    };
    let api = "shop-4f2a.privatelink.westeurope.azmk8s.io";
    let id = (number as u64 + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    match plant {
        Plant::PrivateName => {
            (format!("+ timeout 10 nslookup {api}\n** server can't find {api}: NXDOMAIN\n+ return 1\n"), 52)
        }
        Plant::InspectedMirror if number.is_multiple_of(2) => {
            (untrusted("acs-mirror.azureedge.net/cni/cni.tgz"), 41)
        }
        Plant::InspectedMirror => (untrusted("acs-mirror.azureedge.net/kubernetes/node.tar.gz"), 31),
        Plant::InspectedPackages => (untrusted("packages.aks.azure.com/cni/cni.tgz"), 41),
        Plant::Unknown => {
            let lease = format!("{:08x}-7d1c-4b6e-9a35-{:012x}", id >> 32, id >> 16);
            (format!("+ /opt/bin/ledgerctl enrol\nlease {lease} of shard {number} was withdrawn\n"), 187)
        }
        Plant::Healthy | Plant::Duplicate | Plant::Corrupt => ("+ echo Custom script finished\n".into(), 0),
    }
}
