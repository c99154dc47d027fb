use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::samples::{error, fleet, named, row, rows, with_outages};
use super::*;
use crate::report::samples::{self, text};

fn names(inputs: &[Redacted]) -> Vec<&str> {
    inputs.iter().map(Redacted::as_str).collect()
}

#[test]
fn groups_by_the_first_causes_rule_and_subject() {
    let fleet = fleet(rows());
    let groups: Vec<_> = (fleet.groups.iter())
        .map(|group| (group.rule.as_str(), group.subject.as_deref(), group.count, group.outlier))
        .collect();
    let expected = [
        ("tls.untrusted-issuer", Some("acs-mirror.azureedge.net"), 6, false),
        ("disk.full", None, 2, false),
        ("tls.untrusted-issuer", Some("nvidia.github.io"), 1, true),
    ];
    assert_eq!(groups, expected);
    // web/3.zip has a full disk too, as its second cause.
    assert_eq!(names(&fleet.groups[1].inputs), ["jobs/6.zip", "jobs/7.zip"]);
}

#[test]
fn exit_codes_do_not_split_a_group() {
    let mut timed_out = named("b", samples::failed());
    timed_out.provisioning.exit_code = Some(124);
    assert_eq!(fleet([named("a", samples::failed()), timed_out].map(row)).groups.len(), 1);
}

/// The size of each incident, given the starts of each node's outages.
fn incident_sizes(nodes: impl IntoIterator<Item = Vec<i64>>) -> Vec<usize> {
    let rows =
        nodes.into_iter().enumerate().map(|(number, starts)| row(with_outages(&number.to_string(), &starts)));
    fleet(rows).incidents.iter().map(|incident| incident.count).collect()
}

#[test]
fn outages_that_begin_together_are_one_incident() {
    assert_eq!(incident_sizes([vec![0], vec![40], vec![200]]), [3]);
    assert_eq!(incident_sizes((0..40).map(|node| vec![node * 15])), [40], "a wave that outlasts the window");
    assert_eq!(incident_sizes((0..5).map(|node| vec![node, 3_600 + node])), [5, 5]);
    assert_eq!(incident_sizes((0..203).map(|node| vec![if node < 200 { 0 } else { 7_200 }])), [200, 3]);
    let flapping = Vec::from_iter((0..100).map(|turn| turn * 800));
    assert_eq!(incident_sizes([flapping, vec![400], vec![410], vec![420], vec![430]]), [4]);
}

#[test]
fn coincidence_is_no_incident() {
    assert_eq!(incident_sizes([vec![0, 10, 20], vec![5]]), [0; 0]);
    assert_eq!(incident_sizes((0..20).map(|node| vec![node * 600])), [0; 0], "a rolling upgrade");
    // Two outages a week on each node put three in the average window.
    let at_random = |seed: i64| (xxhash_rust::xxh3::xxh3_64(&seed.to_le_bytes()) % 604_800) as i64;
    let noise = || (0..3_000).map(|node| vec![at_random(node), at_random(-node - 1)]);
    assert_eq!(incident_sizes(noise()), [0; 0]);
    let sizes = incident_sizes(noise().chain((0..40).map(|node| vec![90_000 + node])));
    assert!(matches!(sizes[..], [40..55]), "{sizes:?}");
}

#[test]
fn an_incident_has_no_end_while_a_node_is_down_and_needs_the_year() {
    let mut reports = ["a", "b", "c"].map(|input| with_outages(input, &[0]));
    assert_eq!(fleet(reports.clone().map(row)).incidents[0].end, samples::at(600));
    reports[0].episodes[0].end = None;
    let incident = fleet(reports.clone().map(row)).incidents.remove(0);
    assert_eq!((incident.end, incident.unrecovered), (None, 1));
    reports[0].timeline.year_known = false;
    assert_eq!(fleet(reports.map(row)).incidents, []);
}

#[test]
fn the_nodes_of_one_input_are_no_copies_of_each_other() {
    let node = |name| {
        let mut report = samples::failed();
        report.node.name = Some(text(name));
        Row::one_of_several(report, "events.json")
    };
    assert_eq!(names(&fleet(["a", "b"].map(node)).groups[0].inputs), ["events.json#a", "events.json#b"]);
}

#[test]
fn json() {
    let rows = [
        row(samples::failed()),
        row(Report { input: text("copy.zip"), ..samples::failed() }),
        error("x", "y"),
    ];
    insta::assert_snapshot!(serde_json::to_string_pretty(&fleet(rows)).unwrap());
}

#[test]
fn the_same_logs_count_once_under_the_smallest_name() {
    let copy = |input| row(Report { input: text(input), ..samples::failed() });
    let fleet = fleet(["c", "b", "c", "a", "a"].map(copy));
    assert_eq!(names(&fleet.groups[0].inputs), ["a"]);
    assert_eq!(fleet.groups[0].example.input.as_str(), "a");
    assert_eq!(
        fleet.duplicates,
        ["b", "c"].map(|input| Duplicate { input: text(input), same_as: text("a") })
    );
    assert_eq!((fleet.totals.nodes, fleet.totals.duplicates), (1, 2));
}

#[test]
fn a_shard_merged_twice_changes_nothing() {
    assert_eq!(fleet([rows(), rows()].concat()), fleet(rows()));
}

#[test]
fn the_example_is_the_best_supported_cause() {
    let mut guess = named("a", samples::failed());
    guess.causes[0].confidence = Confidence::Low;
    let fleet = fleet([guess, named("c", samples::failed()), named("b", samples::failed())].map(row));
    assert_eq!(fleet.groups[0].example.input.as_str(), "b");
}

#[test]
fn a_placeholder_year_stays_out_of_a_groups_times() {
    let mut yearless = named("a", Report { time: samples::at(-900_000_000), ..samples::failed() });
    yearless.timeline.year_known = false;
    let fleet = fleet([yearless, samples::failed()].map(row));
    assert_eq!(fleet.groups[0].first, samples::failed().time);
}

#[test]
fn exit_status_is_that_of_the_worst_row() {
    let node = |verdict: Verdict| row(named(&verdict.to_string(), Report { verdict, ..samples::failed() }));
    let mut rows = vec![];
    for (worse, status) in [
        (node(Verdict::Healthy), 0),
        (node(Verdict::Inconclusive), 3),
        (error("a", "empty"), 2),
        (node(Verdict::Degraded), 1),
    ] {
        rows.push(worse);
        assert_eq!(fleet(rows.clone()).exit_status(), status);
    }
    assert_eq!(fleet([node(Verdict::Failed)]).exit_status(), 1);
}

#[test]
fn rows_read_back_from_json_lines() {
    for row in rows() {
        assert_eq!(serde_json::from_str::<Row>(&serde_json::to_string(&row).unwrap()).unwrap(), row);
    }
    assert_eq!(serde_json::to_string(&error("a", "b")).unwrap(), r#"{"input":"a","error":"b"}"#);
    let complaint = serde_json::from_str::<Row>(r#"{"schema_version":1,"input":"a"}"#).unwrap_err();
    assert!(complaint.to_string().contains("missing field `fingerprint`"), "{complaint}");
}

/// If redaction took fingerprints for keys, a merge would see every node as a copy of the first.
#[test]
fn a_fingerprint_survives_being_read_back() {
    let mut stored = serde_json::to_value(row(samples::failed())).unwrap();
    stored["fingerprint"] = "9f86d081884c7d659a2feaa0c55ad015".into();
    assert_eq!(serde_json::to_value(Row::deserialize(&stored).unwrap()).unwrap(), stored);
}

/// Each node is a letter: `x` has the value, `o` another, `-` none in its logs, `?` none in a lone message.
fn contrast(set: fn(&mut Node, Option<Redacted>), failed: &str, healthy: &str) -> Option<[usize; 4]> {
    let nodes = (failed.chars().map(|it| (it, samples::failed())))
        .chain(healthy.chars().map(|it| (it, samples::healthy())));
    let rows = nodes.enumerate().map(|(index, (letter, mut report))| {
        set(&mut report.node, letter.is_alphabetic().then(|| text(&letter.to_string())));
        report.coverage.read.truncate(if letter == '?' { 1 } else { 2 });
        row(named(&index.to_string(), report))
    });
    let fleet = fleet(rows);
    fleet.groups[0].distinguishing.first().map(|it| [it.count, it.known, it.healthy_count, it.healthy_known])
}

#[test]
fn a_fact_distinguishes_only_with_enough_nodes_and_a_clear_split() {
    for (failed, healthy, expected) in [
        ("xxx", "ooooo", Some([3, 3, 0, 5])),
        ("xx", "ooooo", None),
        ("xxx", "oooo", None),
        ("xxxxxxxxxo", "ooooooooox", Some([9, 10, 1, 10])),
        ("xxxxxxxxo", "ooooo", None),
        ("xxx", "oooooooox", None),
        ("xxx---", "ooooo--", Some([3, 3, 0, 5])),
        ("xxx----", "ooooo", None),
        ("xxx", "-----", None),
    ] {
        assert_eq!(
            contrast(|node, value| node.resolver = value, failed, healthy),
            expected,
            "{failed} {healthy}"
        );
    }
}

#[test]
fn logs_without_a_proxy_mean_none_but_a_lone_message_does_not() {
    for (failed, healthy, expected) in [
        ("xxx?", "-----?", Some([3, 3, 0, 5])),
        ("xxx-", "-----", None),
        ("xxx", "?????", None),
        // A run that fails early may never log its proxy, so the lack of one is not held against it.
        ("---", "xxxxx", None),
    ] {
        assert_eq!(
            contrast(|node, value| node.proxy = value, failed, healthy),
            expected,
            "{failed} {healthy}"
        );
    }
}

/// Few names and fingerprints, so that rows collide in every way, even with different diagnoses.
fn colliding_row() -> impl Strategy<Value = Row> {
    (0..4_u8, 0..4_u8, prop::sample::select(rows())).prop_map(|(input, print, sample)| match sample {
        Row::Report(report) => {
            row(Report { input: text(&input.to_string()), fingerprint: text(&print.to_string()), ..*report })
        }
        Row::Error { .. } => error(&input.to_string(), &print.to_string()),
    })
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(5), failure_persistence: None, ..Config::default() })]

    #[test]
    fn the_order_of_rows_does_not_show(
        (rows, shuffled) in prop::collection::vec(colliding_row(), 0..16)
            .prop_flat_map(|rows| (Just(rows.clone()), Just(rows).prop_shuffle()))
    ) {
        let whole = fleet(rows);
        prop_assert_eq!(&whole, &fleet(shuffled));
        let grouped: usize = whole.groups.iter().map(|group| group.count).sum();
        prop_assert_eq!(grouped, whole.totals.failed + whole.totals.degraded);
    }
}
