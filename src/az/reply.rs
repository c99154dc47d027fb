//! Reads the JSON that `az` prints for a cluster, a scale set and a machine.

use std::collections::BTreeMap;

use chrono::{DateTime, Utc};
use serde_json::Value;

use super::machine::{self, Address, Machine};
use super::{Part, Reply, ReplyKind, State, is_name};
use crate::redact::Redacted;

/// The value at a path such as `a.b`, or null. Releases of `az` differ in case: `privateDnsZone`, `privateDNSZone`.
pub(super) fn at<'a>(value: &'a Value, path: &str) -> &'a Value {
    let member = |value: &'a Value, key: &str| {
        value.as_object()?.iter().find(|(name, _)| name.eq_ignore_ascii_case(key)).map(|(_, member)| member)
    };
    path.split('.').try_fold(value, member).unwrap_or(&Value::Null)
}

pub(super) fn text<'a>(value: &'a Value, path: &str) -> Option<&'a str> {
    at(value, path).as_str().filter(|text| !text.is_empty())
}

/// A text that may go into a command or a path.
pub(super) fn name<'a>(value: &'a Value, path: &str) -> Option<&'a str> {
    text(value, path).filter(|text| is_name(text))
}

pub(super) fn is(value: &Value, path: &str, wanted: &str) -> bool {
    text(value, path).is_some_and(|text| text.eq_ignore_ascii_case(wanted))
}

pub(super) fn list<'a>(value: &'a Value, path: &str) -> &'a [Value] {
    at(value, path).as_array().map_or(&[], Vec::as_slice)
}

pub(super) fn time(value: &Value, path: &str) -> Option<DateTime<Utc>> {
    text(value, path)?.parse().ok()
}

/// What follows `kind` in a resource's id, as the name after `virtualMachines` does.
pub(super) fn id_part<'a>(id: &'a str, kind: &str) -> Option<&'a str> {
    id.split('/').skip_while(|part| !part.eq_ignore_ascii_case(kind)).nth(1).filter(|part| is_name(part))
}

/// The pool of a scale set or a VM.
pub(super) fn pool(resource: &Value) -> Option<&str> {
    let tags = at(resource, "tags").as_object().into_iter().flatten();
    let is_pool_tag = |tag: &str| {
        ["aks-managed-poolName", "poolName", "karpenter.sh_nodepool"]
            .iter()
            .any(|it| it.eq_ignore_ascii_case(tag))
    };
    let tagged = tags.filter(|(tag, _)| is_pool_tag(tag)).find_map(|(_, pool)| pool.as_str());
    tagged.filter(|pool| is_name(pool)).or_else(|| machine::pool_in(text(resource, "name")?))
}

/// The settings that sharpen advice. Nothing else of the cluster is kept, since its proxy may have a password.
pub(super) fn settings(cluster: &Value) -> BTreeMap<String, String> {
    let owned = |path| text(cluster, path).map(str::to_owned);
    let is_private = at(cluster, "apiServerAccessProfile.enablePrivateCluster") == true;
    let ranges = list(cluster, "apiServerAccessProfile.authorizedIpRanges").iter().filter_map(Value::as_str);
    let proxy = text(cluster, "httpProxyConfig.httpsProxy").or(text(cluster, "httpProxyConfig.httpProxy"));
    let plugin = owned("networkProfile.networkPluginMode").or(owned("networkProfile.networkPlugin"));
    let settings = [
        ("outbound_type", owned("networkProfile.outboundType")),
        ("private_dns_zone", owned("apiServerAccessProfile.privateDnsZone").filter(|_| is_private)),
        ("authorized_ranges", Some(ranges.collect::<Vec<_>>().join(", ")).filter(|it| !it.is_empty())),
        ("proxy", proxy.filter(|_| at(cluster, "httpProxyConfig.enabled") != false).map(host_and_port)),
        ("network_plugin", plugin),
    ];
    let kept =
        |(name, value): (&str, Option<String>)| Some((name.to_owned(), Redacted::new(&value?).to_string()));
    settings.into_iter().filter_map(kept).collect()
}

fn host_and_port(url: &str) -> String {
    let rest = url.rsplit_once('@').or(url.split_once("://")).map_or(url, |(_, rest)| rest);
    rest.split(['/', '?']).next().unwrap_or_default().to_owned()
}

/// What the host names of a scale set's instances begin with.
pub(super) fn host_prefix(scale_set: &Value) -> Option<&str> {
    name(scale_set, "virtualMachineProfile.osProfile.computerNamePrefix").or(name(scale_set, "name"))
}

pub(super) fn instance(scale_set: &Value, instance: &Value) -> Option<Part> {
    let number = text(instance, "instanceId")?.parse().ok()?;
    let address =
        Address::Instance { scale_set: name(scale_set, "name")?.to_ascii_lowercase(), instance: number };
    Some(part(instance, pool(scale_set), &machine::host_name(host_prefix(scale_set)?, number), address))
}

pub(super) fn vm(vm: &Value) -> Option<Part> {
    let name = name(vm, "name")?;
    Some(part(vm, pool(vm), name, Address::Vm { vm: name.to_ascii_lowercase() }))
}

/// Only the instance view is kept. The rest describes the machine's model, with its keys.
fn part(machine: &Value, pool: Option<&str>, usual_name: &str, address: Address) -> Part {
    let view = at(machine, "instanceView");
    let name = name(view, "computerName").or(name(machine, "osProfile.computerName")).unwrap_or(usual_name);
    let is_windows = is(machine, "storageProfile.osDisk.osType", "Windows");
    Part {
        time: list(view, "statuses").iter().find_map(|status| time(status, "time")),
        machine: Some(Machine { address, is_windows }),
        replies: Vec::from_iter(view.is_object().then(|| Reply::new(ReplyKind::InstanceView, view))),
        ..Part::new(pool, name, state(machine))
    }
}

pub(super) fn gives_reason(view: &Value) -> bool {
    let mut statuses = list(view, "extensions").iter().chain([view]).flat_map(|it| list(it, "statuses"));
    statuses.any(|status| is(status, "level", "Error") && text(status, "message").is_some())
}

fn state(machine: &Value) -> State {
    let has_status = |holder: &Value, start: &str| {
        let codes = list(holder, "statuses").iter().filter_map(|status| text(status, "code"));
        codes.map(str::to_ascii_lowercase).any(|code| code.starts_with(start))
    };
    let view = at(machine, "instanceView");
    let has_failed = |holder| has_status(holder, "provisioningstate/failed");
    let is_changing = ["Creating", "Deleting"].iter().any(|it| is(machine, "provisioningState", it));
    let is_off = has_status(view, "powerstate/") && !has_status(view, "powerstate/running");
    if is(machine, "provisioningState", "Failed")
        || has_failed(view)
        || list(view, "extensions").iter().any(has_failed)
    {
        State::Failed
    } else if is_changing || is_off {
        State::Idle
    } else {
        State::Running
    }
}
