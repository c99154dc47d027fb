//! Directories.

use std::fs;

use tempfile::TempDir;

use super::*;

const NODE: Files<'_> = &[
    ("etc/hostname", b"node\n"),
    ("var/lib/waagent/Ext-2.1/status/0.status", b"[]"),
    ("var/log/azure/cluster-provision.log", b"+ exit 50\n"),
    ("var/log/syslog.1", b"started\n"),
];

fn tree(files: Files<'_>) -> TempDir {
    let root = TempDir::new().unwrap();
    for (name, bytes) in files {
        let path = root.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
    }
    root
}

fn read_tree(path: &Path) -> Outcome {
    read_within(&Input::path(path), &Limits::default()).unwrap()
}

#[test]
fn an_unpacked_bundle_gives_the_streams_of_its_zip() {
    let (inner, packed) = (zip_of(NODE), gzip(b"old\n"));
    let extra: Files<'_> =
        &[("wrapper/notes", b"note"), ("a.sh", b"true"), ("in.zip", &inner), ("syslog.2.gz", &packed)];
    let files = [NODE, extra].concat();
    let outcome = read_tree(tree(&files).path());
    assert_eq!(outcome.files.len(), 2 * NODE.len() + 2);
    assert_eq!(Ok(outcome), read_zip(&zip_of(&files)));
}

#[test]
fn on_a_system_only_the_known_places_are_visited() {
    let copy = zip_of(NODE);
    let rest: Files<'_> = &[
        ("usr/bin/env", b"x"),
        ("home/user/syslog", b"x"),
        ("var/log/shop.log", b"x"),
        ("var/lib/waagent/logcollector/logs.zip", &copy),
        ("var/lib/waagent/history/1.zip", &copy),
    ];
    let root = tree(&[NODE, rest].concat());
    assert_eq!(read_tree(root.path()), Outcome::whole(NODE));
    assert_eq!(read_tree(&root.path().join("var/log")), Outcome::whole(NODE));
}

#[test]
fn a_copied_var_log_is_walked_whole_and_named_from_the_nodes_root() {
    let expected = [NODE, &[("var/log/notes", b"x")]].concat();
    let root = tree(&[&expected[..], &[("beside/syslog", b"x")]].concat());
    assert_eq!(read_tree(&root.path().join("var/log/.")), Outcome::whole(&expected));
}

#[test]
fn a_tree_counts_against_the_limits() {
    let root = tree(NODE);
    for limits in
        [Limits { max_entries: 3, ..Limits::default() }, Limits { max_bytes: 9, ..Limits::default() }]
    {
        assert!(matches!(read_within(&Input::path(root.path()), &limits), Err(Error::LimitExceeded { .. })));
    }
}

#[test]
fn files_may_grow_rotate_and_vanish() {
    let root = tree(&[("syslog", b"the largest\n"), ("messages", b"rotates\n"), ("dmesg", b"goes\n")]);
    let path = |name| root.path().join(name);
    let each = |stream: Stream<'_>| {
        if stream.name == "syslog" {
            fs::File::options().append(true).open(path("syslog"))?.write_all(b"more\n")?;
            fs::write(path("messages"), "")?;
            fs::remove_file(path("dmesg"))?;
            assert_eq!(io::read_to_string(stream.bytes)?, "the largest\n");
        }
        Ok(())
    };
    let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
    let problems = pool.install(|| read(&Input::path(root.path()), &Limits::default(), &each)).unwrap();
    assert_eq!(Outcome { problems, ..Outcome::default() }.losses(), [("dmesg", false), ("messages", true)]);
}

#[cfg(unix)]
mod unix {
    use std::os::unix::fs::symlink;
    use std::process::Command;

    use super::*;

    fn link(root: &TempDir, name: &str, target: impl AsRef<Path>) {
        let path = root.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        symlink(target, path).unwrap();
    }

    fn make_fifo(path: &Path) {
        assert!(Command::new("mkfifo").arg(path).status().unwrap().success());
    }

    #[test]
    fn links_resolve_inside_the_root_and_each_file_is_read_once() {
        for marker in ["usr/bin/env", "a.sh"] {
            let root = tree(&[NODE, &[(marker, b"x"), ("run/resolver", b"nameserver\n")]].concat());
            link(&root, "var/log/azure/aks/cluster-provision.log", "/var/log/azure/cluster-provision.log");
            link(&root, "var/log/messages", root.path().canonicalize().unwrap().join("var/log/syslog.1"));
            link(&root, "etc/resolv.conf", "../run/resolver");
            link(&root, "var/log/azure/up", "..");
            fs::hard_link(root.path().join("var/log/syslog.1"), root.path().join("var/log/syslog.2"))
                .unwrap();
            let expected = [NODE, &[("etc/resolv.conf", b"nameserver\n")]].concat();
            assert_eq!(read_tree(root.path()), Outcome::whole(&expected), "{marker}");
        }
    }

    #[test]
    fn links_never_lead_out() {
        let outside = tree(&[("cloud-init.log", b"outside\n"), ("handler.log", b"outside\n")]);
        let sibling = Path::new("../../..").join(outside.path().file_name().unwrap());
        for marker in ["usr/bin/env", "a.sh"] {
            let root = tree(&[NODE, &[(marker, b"x")]].concat());
            link(&root, "var/log/cloud-init.log", outside.path().join("cloud-init.log"));
            link(&root, "var/log/waagent.log", sibling.join("handler.log"));
            link(&root, "var/log/messages", "messages");
            link(&root, "var/log/azure/custom-script", outside.path());
            let outcome = read_tree(root.path());
            assert_eq!(outcome.files, Outcome::whole(NODE).files);
            let lost = [
                ("var/log/cloud-init.log", true),
                ("var/log/messages", true),
                ("var/log/waagent.log", false),
            ];
            assert!(outcome.losses().ends_with(&lost), "{:?}", outcome.problems);
        }
    }

    #[test]
    fn a_dangling_link_to_a_log_that_was_copied_too_is_no_loss() {
        let files: Files<'_> = &[("node/var/log/azure/cluster-provision.log", b"+ exit 0\n")];
        let root = tree(files);
        link(&root, "node/var/log/azure/aks/cluster-provision.log", "/var/log/azure/cluster-provision.log");
        assert_eq!(read_tree(root.path()), Outcome::whole(files));
    }

    #[test]
    fn a_fifo_is_read_only_when_it_is_named() {
        let root = tree(NODE);
        let fifo = root.path().join("var/log/syslog");
        make_fifo(&fifo);
        make_fifo(&root.path().join("other"));
        let outcome = read_tree(root.path());
        assert_eq!((outcome.files.len(), outcome.losses()), (NODE.len(), vec![("var/log/syslog", true)]));

        std::thread::scope(|scope| {
            scope.spawn(|| fs::write(&fifo, zip_of(NODE)).unwrap());
            assert_eq!(read_tree(&fifo), Outcome::whole(NODE));
        });
    }
}
