use super::sections;

/// The node of each section that holds the word `fault`.
fn at_fault(text: &str) -> Vec<String> {
    let all = sections(text);
    let covered: String = all.iter().map(|section| &text[section.range.clone()]).collect();
    assert!(all.is_empty() || covered == text);
    let faulty = all.into_iter().filter(|section| text[section.range.clone()].contains("fault"));
    faulty.map(|section| section.node.unwrap_or_default()).collect()
}

#[test]
fn kubectls_text_is_split_by_node() {
    let described =
        "Name:  a\nRoles:  agent\nfine\n\nName:  B\nRoles:  agent\nfault\nName:  pod\nNamespace:  x\nfault\n";
    assert_eq!(at_fault(described), ["b", ""]);
    assert_eq!(
        at_fault("NAME STATUS\na Ready agent 2d v1.29.7\nb NotReady,SchedulingDisabled fault 2d v1.29.7\n"),
        ["b"]
    );
    assert_eq!(
        at_fault("5m Normal Fine node/a x\n4m Warning Bad node/b fault\n3m Warning Bad pod/c fault"),
        ["b", ""]
    );
}

#[test]
fn one_node_in_text_needs_no_split() {
    assert_eq!(sections("Name:  a\nRoles:  agent\n5m Warning Bad pod/c fault"), []);
}

#[test]
fn objects_are_split_whole_cut_or_on_one_line() {
    let node =
        |name, status| format!(r#"{{"metadata": {{"name": "{name}"}}, "nodeInfo": "{status} \" }}"}}"#);
    let list = format!(r#"{{"items": [{}, {}], "kind": "List"}}"#, node("a", "fine"), node("b", "fault"));
    assert_eq!(at_fault(&list), ["b"]);
    assert_eq!(at_fault(list.split_inclusive("fault").next().unwrap()), ["b"]);
    let yaml = "apiVersion: v1\nitems:\n- metadata:\n    name: a\n  nodeInfo: fault\n- metadata:\n    name: b\n  nodeInfo: x\n";
    assert_eq!(at_fault(yaml), ["a"]);
}

#[test]
fn an_event_has_its_time_and_the_node_that_reported_it() {
    let event = r#"{"eventTime": null, "involvedObject": {"kind": "Pod", "name": "web"},
        "lastTimestamp": "2024-12-04T21:36:33Z", "source": {"host": "a"}}"#;
    let [section] = &sections(event)[..] else { panic!() };
    assert_eq!(section.node.as_deref(), Some("a"));
    assert_eq!(section.stamp.unwrap().time.to_string(), "2024-12-04 21:36:33 UTC");
}

#[test]
fn an_error_is_split_by_instance_at_any_depth_of_escaping() {
    let error = r#"ERROR: {"code":"Failed","target":"/providers/Microsoft.Compute/virtualMachineScaleSets/web","details":[{"code":"One","message":"fault, code: 2","target":"7"},{"code":"Two","target":"12","message":"fault"}]}"#;
    assert_eq!(at_fault(error), ["web_7", "web_12"]);
    assert_eq!(at_fault(&format!("Error: {error:?}")), ["web_7", "web_12"]);
    assert_eq!(at_fault("Code: One\nMessage: fault\nTarget: 0\nCode: Two\nTarget: 1\n"), ["instance_0"]);
}
