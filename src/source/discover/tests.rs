use std::io::Write;

use flate2::Compression;
use flate2::write::GzEncoder;
use tempfile::TempDir;

use super::*;

const ERROR: &str = "Enable failed: command terminated with exit status=50\n";

/// Each file holds a line of its own, or an error if its name says so.
fn folder(files: &[&str]) -> TempDir {
    let root = TempDir::new().unwrap();
    for file in files {
        write(&root, file, if file.contains("error") { ERROR.to_owned() } else { format!("in {file}\n") });
    }
    root
}

fn write(root: &TempDir, file: &str, bytes: impl AsRef<[u8]>) {
    let path = root.path().join(file);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, bytes).unwrap();
}

fn zip(files: &[(&str, &str)]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(io::Cursor::new(Vec::new()));
    for (name, text) in files {
        zip.start_file(*name, zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(text.as_bytes()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

/// A node as its parts; `?` marks a candidate, `!` what is unreadable and `-` what is skipped.
fn found_in(root: &TempDir, below: &str) -> Vec<String> {
    let relative = |path: &PathBuf| match path.strip_prefix(root.path()).unwrap().to_str().unwrap() {
        "" => ".".to_owned(),
        path => path.replace('\\', "/"),
    };
    let describe = |found: &Found| match &found.role {
        Role::Node(parts) => parts.iter().map(relative).collect::<Vec<_>>().join(" + "),
        Role::Candidate => format!("?{}", relative(&found.path)),
        Role::Unreadable(_) => format!("!{}", relative(&found.path)),
        Role::Skipped(_) => format!("-{}", relative(&found.path)),
    };
    discover(&root.path().join(below)).unwrap().iter().map(describe).collect()
}

#[track_caller]
fn check(files: &[&str], expected: &[&str]) {
    assert_eq!(found_in(&folder(files), ""), expected);
}

#[test]
fn each_layout_is_one_node_at_any_depth() {
    let layouts: [&[&str]; 8] = [
        &[
            "var/log/syslog",
            "var/lib/waagent/history/1.zip",
            "etc/hostname",
            "collect/dmesg.txt",
            "results.txt",
        ],
        &["var/log/syslog", "usr/bin/tar", "home/user/other.zip"],
        &[
            "cluster-provision.log",
            "cluster-provision-cse-output.log",
            "kubelet.log",
            "sysctl-out.log",
            "error.txt",
        ],
        &[
            "syslog",
            "syslog.1",
            "azure/aks/provision.json",
            "azure/custom-script/handler.log",
            "journal/1/system.journal",
        ],
        &["log/syslog", "log/kubelet.log", "lib/waagent/cse/status/0.status"],
        &["nodelogs/var_log_cloud-init.log", "systemlogs/kubelet", "dns/virtualmachine"],
        &["AzureData/CustomDataSetupScript.log", "k/kubelet.err.log"],
        &["kubelet.log", "kubelet-bootstrap.log", "kubelet-20240101.log", "k8s-cluster-provision.log"],
    ];
    for layout in layouts {
        let under = |node: &'static str| layout.iter().map(move |file| format!("{node}/{file}"));
        let files: Vec<_> = under("a").chain(under("sys/wrapper/b")).collect();
        check(&files.iter().map(String::as_str).collect::<Vec<_>>(), &["a", "sys/wrapper/b"]);
        check(layout, &["."]);
    }
}

#[test]
fn what_is_named_is_one_node() {
    let root = folder(&["var/log/syslog", "var/log/old.zip", "README.md"]);
    assert_eq!(found_in(&root, "var/log"), ["var/log"]);
    assert_eq!(found_in(&root, "README.md"), ["README.md"]);
    assert!(matches!(discover(&root.path().join("typo")), Err(Error::NotFound { .. })));
}

#[test]
fn sibling_folders_are_different_nodes_whatever_they_hold() {
    check(&["a/syslog", "b/cluster-provision.log"], &["a", "b"]);
    check(
        &["azure/a/handler.log", "azure/a/cluster-provision.log", "azure/b/cluster-provision.log"],
        &["azure/a", "azure/b"],
    );
}

#[test]
fn lone_logs_part_by_their_labels() {
    check(&["web1.journal", "web1.status", "web2.journal"], &["web1.journal + web1.status", "web2.journal"]);
    check(&["system.journal", "system@1.journal", "user-1000.journal", "0.status", "1.status"], &["."]);
    check(
        &["web1-cluster-provision.log", "web2-cluster-provision.log"],
        &["?web1-cluster-provision.log", "?web2-cluster-provision.log"],
    );
    check(
        &["cluster-provision.log", "cluster-provision (1).log", "kubelet (1).log", "syslog.1"],
        &["cluster-provision (1).log + kubelet (1).log", "cluster-provision.log + syslog.1"],
    );
    check(
        &["a_cluster-provision-cse-output.log", "a_syslog", "b_cluster-provision-cse-output.log"],
        &["a_cluster-provision-cse-output.log + a_syslog", "b_cluster-provision-cse-output.log"],
    );
}

#[test]
fn loose_logs_do_not_swallow_the_nodes_beside_them() {
    check(&["syslog", "hostname", "a.zip", "b/var/log/syslog"], &["a.zip", "b", "syslog + hostname"]);
    check(&["kubelet.log", "error-1.txt", "error-2.txt"], &["error-1.txt", "error-2.txt", "kubelet.log"]);
    check(
        &["var/log/syslog", "collect/dmesg.txt", "collect/ip.txt", "a.zip"],
        &["a.zip", "var/log + collect"],
    );
}

#[test]
fn a_zip_stands_for_what_was_unpacked_around_it() {
    let root = folder(&["var/log/syslog", "results.txt", "error.txt"]);
    write(&root, "other.zip", zip(&[("var/log/syslog", "IN var/log/syslog\n")]));
    assert_eq!(found_in(&root, ""), ["error.txt", "other.zip", "?results.txt", "var/log"]);
    write(
        &root,
        "own.zip",
        zip(&[("var/log/syslog", "in var/log/syslog\n"), ("results.txt", "in results.txt\n")]),
    );
    assert_eq!(found_in(&root, ""), ["error.txt", "other.zip", "own.zip", "-results.txt", "-var/log"]);
}

#[test]
fn archives_are_told_by_content_and_damaged_ones_by_name() {
    let root = folder(&["page.zip"]);
    write(&root, "download", zip(&[("syslog", "text")]));
    write(&root, "twice.gz", gzip(&zip(&[("syslog", "text")])));
    write(&root, "empty.tgz", "");
    write(&root, "logs.7z", b"7z\xbc\xaf\x27\x1c");
    write(&root, "message.gz", gzip(ERROR.as_bytes()));
    write(&root, "node/syslog.2.gz", gzip(b"text"));
    let expected = ["download", "empty.tgz", "logs.7z", "message.gz", "node", "page.zip", "twice.gz"];
    assert_eq!(found_in(&root, ""), expected);
}

#[test]
fn clutter_is_listed_and_litter_is_not() {
    let root =
        folder(&["README-errors.md", "get.sh", "case.docx", "list.txt", ".git/syslog", "etc/hostname"]);
    for litter in [".DS_Store", "__MACOSX/._a.zip", "Thumbs.db"] {
        write(&root, litter, "litter");
    }
    write(&root, "portal.png", b"\x89PNG");
    write(&root, "new.txt", "");
    let expected = [
        "-.git",
        "-README-errors.md",
        "-case.docx",
        "-etc/hostname",
        "-get.sh",
        "?list.txt",
        "-new.txt",
        "-portal.png",
    ];
    assert_eq!(found_in(&root, ""), expected);
}

#[test]
fn an_error_that_starts_like_a_report_is_still_an_error() {
    let root = folder(&[]);
    write(&root, "paste.txt", format!("FAILED to scale\n\n{ERROR}"));
    assert_eq!(found_in(&root, ""), ["paste.txt"]);
}

#[cfg(unix)]
#[test]
fn links_are_followed_once_and_never_in_circles() {
    let root = folder(&["in/a/syslog", "out/b/syslog", "out/c.zip", "beside.zip"]);
    let links =
        [("in/self", "."), ("in/up", ".."), ("in/latest", "a"), ("in/more", "../out"), ("out/back", "../in")];
    for (link, target) in
        links.into_iter().chain([("in/gone", "nowhere"), ("in/knot", "knot"), ("out/o", ".")])
    {
        std::os::unix::fs::symlink(target, root.path().join(link)).unwrap();
    }
    let expected = [
        "in/a",
        "!in/gone",
        "!in/knot",
        "-in/latest",
        "in/more/b",
        "-in/more/back",
        "in/more/c.zip",
        "-in/more/o",
        "-in/self",
        "-in/up",
    ];
    assert_eq!(found_in(&root, "in"), expected);
}

#[test]
fn nodes_in_one_input_are_counted_by_their_provisioning_logs() {
    let count = |folders: &[&str]| {
        let files: Vec<_> = folders.iter().map(|folder| format!("{folder}/cluster-provision.log")).collect();
        count_nodes(files.iter().map(String::as_str))
    };
    assert_eq!(count(&["var/log/azure", "var/log/azure/aks", "var/lib/waagent/logs.zip!/var/log/azure"]), 1);
    assert_eq!(count(&["a.zip!/var/log/azure", "b.zip!/var/log/azure", "c"]), 3);
}

#[test]
fn a_compressed_tar_is_a_node_and_a_compressed_rotation_is_a_log() {
    let root = folder(&["a.tar.xz", "b.tar.zst", "c.tbz2", "d/syslog"]);
    write(&root, "d/syslog.1.xz", include_bytes!("../../../testdata/archives/numbers.xz"));
    write(&root, "d/syslog.2.zst", include_bytes!("../../../testdata/archives/numbers.zst"));
    write(&root, "d/syslog.3.bz2", include_bytes!("../../../testdata/archives/numbers.bz2"));
    let nodes =
        ["a.tar.xz", "b.tar.zst", "c.tbz2", "d"].map(|name| Found::from(node(root.path().join(name))));
    assert_eq!(discover(root.path()).unwrap(), nodes);
}
