//! What `crictl` printed: its answers, or the error in their place.

use std::collections::BTreeMap;

use super::json::{Item, Json};
use super::{Facts, Found, Snapshot, percent};

pub(super) fn things<'a>(family: &str, snapshot: &Snapshot<'a>) -> Found<'a> {
    let text = snapshot.text(family)?;
    if let Some(line) = error_in(text) {
        return Some(vec![(failure(line, snapshot), line)]);
    }
    match family {
        "crictl-version" => version(text),
        "crictl-info" => conditions(Json::in_output(text)?, snapshot),
        "crictl-pods" => pods(text, snapshot),
        "crictl-ps" => containers(text),
        "crictl-images" => images(text),
        "crictl-imagefsinfo" => image_store(text),
        _ => None,
    }
}

/// The line with which crictl gave up.
fn error_in(text: &str) -> Option<&str> {
    let is_fatal = |line: &&str| {
        line.starts_with("FATA[") || (line.starts_with("time=") && line.contains(" level=fatal "))
    };
    text.lines().rfind(is_fatal)
}

/// `failed` is the share of crictl's commands that gave up: one alone may have met a busy moment.
fn failure(line: &str, snapshot: &Snapshot<'_>) -> Facts {
    let outputs = || snapshot.0.iter().filter(|(family, _)| family.starts_with("crictl-"));
    let failed = outputs().filter(|(_, text)| error_in(text).is_some()).count();
    let code = line.split_once("code = ").and_then(|(_, rest)| rest.split(' ').next());
    let reason = line.rsplit(": ").next().unwrap_or(line).trim_end_matches(['"', '\\']);
    Facts::of("crictl")
        .with_known("status", code.or(line.contains("deadline exceeded").then_some("DeadlineExceeded")))
        .with_known("failed", percent(failed as u64, outputs().count() as u64))
        .with_detail(reason)
}

fn version(text: &str) -> Found<'_> {
    let value = |key: &str| text.lines().find_map(|line| line.strip_prefix(key)).map(str::trim);
    let (name, version) = (value("RuntimeName:")?, value("RuntimeVersion:")?);
    Some(vec![(Facts::of("runtime").with("name", name).with("version", version), version)])
}

/// crictl leaves out a list that is empty.
fn list<'a>(text: &'a str, key: &str) -> Option<Vec<Item<'a>>> {
    Json::in_output(text)?.member(key).map_or(Some(Vec::new()), Json::items)
}

fn is_from_api(pod: &Item<'_>) -> bool {
    pod.value["annotations"]["kubernetes.io/config.source"] == "api"
}

fn is_ready(pod: &Item<'_>) -> bool {
    pod.text("state") == "SANDBOX_READY"
}

fn conditions<'a>(info: Json<'a>, snapshot: &Snapshot<'_>) -> Found<'a> {
    let pods = snapshot.text("crictl-pods").and_then(|text| list(text, "items"));
    let pods = pods.map(|pods| pods.iter().filter(|pod| is_from_api(pod) && is_ready(pod)).count());
    let load = info.member("lastCNILoadStatus").and_then(|json| Some((json.value()?, json.line_of(&[]))));
    let load =
        load.as_ref().and_then(|(status, line)| Some((status.as_str().filter(|it| *it != "OK")?, *line)));
    let conditions = info.member("status")?.member("conditions")?.items()?;
    let each = conditions.iter().map(|condition| {
        let holds = condition.value["status"] == true;
        let own =
            (condition.text("message"), condition.json.line_of(&[if holds { "type" } else { "message" }]));
        // The condition says only that the network is not set up. The load status says why.
        let (detail, line) =
            load.filter(|_| !holds && condition.text("type") == "NetworkReady").unwrap_or(own);
        let facts = Facts::of("condition").with("type", condition.text("type")).with_flag("holds", holds);
        (facts.with_known("pods", pods).with_detail(detail), line)
    });
    Some(each.collect())
}

fn pods<'a>(text: &'a str, snapshot: &Snapshot<'_>) -> Found<'a> {
    let containers = snapshot.text("crictl-ps").and_then(|text| list(text, "containers"));
    let mut running = BTreeMap::<_, usize>::new();
    for container in containers.iter().flatten().filter(|it| it.text("state") == "CONTAINER_RUNNING") {
        *running.entry(container.text("podSandboxId")).or_default() += 1;
    }
    let pods = list(text, "items")?;
    let each = pods.iter().map(|pod| {
        let facts = Facts::of("pod")
            .with_known("namespace", pod.value["metadata"]["namespace"].as_str())
            .with_known("name", pod.value["metadata"]["name"].as_str())
            .with_flag("ready", is_ready(pod))
            .with_known("containers", containers.as_ref().map(|_| running.get(pod.text("id")).unwrap_or(&0)));
        (facts, pod.json.line_of(&["metadata", "name"]))
    });
    let scheduled: Vec<_> = pods.iter().filter(|pod| is_from_api(pod)).collect();
    let ready: Vec<_> = scheduled.iter().filter(|pod| is_ready(pod)).collect();
    let line = match ready.first().copied().or(scheduled.first()) {
        Some(pod) => pod.json.line_of(&["state"]),
        None => Json::in_output(text)?.line_of(&["items"]),
    };
    let all = Facts::of("pods").with("scheduled", scheduled.len()).with("ready", ready.len());
    Some(each.chain([(all, line)]).collect())
}

fn containers(text: &str) -> Found<'_> {
    let containers = list(text, "containers")?;
    let each = containers.iter().map(|container| {
        let label = |name: &str| container.value["labels"][name].as_str();
        let facts = Facts::of("container")
            .with_known("namespace", label("io.kubernetes.pod.namespace"))
            .with_known("pod", label("io.kubernetes.pod.name"))
            .with_known("name", container.value["metadata"]["name"].as_str())
            .with("restarts", container.value["metadata"]["attempt"].as_u64().unwrap_or(0));
        (facts, container.json.line_of(&["metadata", "attempt"]))
    });
    Some(each.collect())
}

fn images(text: &str) -> Found<'_> {
    let images = list(text, "images")?;
    let each = images.iter().map(|image| {
        let facts = Facts::of("image").with_known("name", image.value["repoTags"][0].as_str());
        (facts.with_known("mib", mebibytes(image.text("size"))), image.json.line_of(&["size"]))
    });
    Some(each.collect())
}

/// Newer versions list several file systems, and older ones give the only one.
fn image_store(text: &str) -> Found<'_> {
    let status = Json::in_output(text)?.member("status")?;
    let listed = status.member("imageFilesystems").and_then(|list| Some(list.items()?.first()?.json));
    let used = listed.unwrap_or(status).member("usedBytes")?.member("value")?;
    Some(vec![(Facts::of("images").with("mib", mebibytes(used.0.trim_matches('"'))?), used.0)])
}

fn mebibytes(bytes: &str) -> Option<u64> {
    bytes.parse::<u64>().ok().map(|bytes| bytes >> 20)
}
