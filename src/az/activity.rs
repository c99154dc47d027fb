//! Cuts the activity log into errors, each about one machine, one pool or the cluster.

use std::cmp::Reverse;

use chrono::{DateTime, Utc};
use serde_json::{Value, json};

use super::machine::{self, Address};
use super::{Reply, ReplyKind, reply};

/// Operations whose failure says nothing of how a node was made.
const BESIDE_THE_POINT: [&str; 5] = ["runcommand", "/delete", "/audit", "/list", "/read"];

/// An error in the log.
pub(super) struct Logged {
    pub(super) time: Option<DateTime<Utc>>,
    pub(super) pool: Option<String>,
    /// None if it is about no single machine.
    pub(super) address: Option<Address>,
    operation: String,
    error: Value,
}

impl Logged {
    /// The error with its time. Who made the request, and their claims, are left behind.
    pub(super) fn reply(&self) -> Reply {
        let event =
            json!({"eventTimestamp": self.time, "operationName": self.operation, "error": self.error});
        Reply::new(ReplyKind::ActivityLog, &event)
    }
}

/// The errors in `events`, the newest first.
pub(super) fn errors(events: &[Value]) -> Vec<Logged> {
    let mut logged: Vec<_> = events.iter().filter_map(errors_of).flatten().collect();
    logged.sort_by_key(|it| Reverse(it.time));
    logged
}

fn errors_of(event: &Value) -> Option<Vec<Logged>> {
    let operation = reply::text(event, "operationName.value").unwrap_or_default();
    let is_beside = BESIDE_THE_POINT.iter().any(|word| operation.to_ascii_lowercase().contains(word));
    if is_beside || !reply::is(event, "status.value", "Failed") {
        return None;
    }
    let message = reply::text(event, "properties.statusMessage")?;
    let body = serde_json::from_str(message).unwrap_or_else(|_| json!({"message": message}));
    let error = Some(reply::at(&body, "error")).filter(|it| it.is_object()).unwrap_or(&body);

    let id = reply::text(event, "resourceId")?.to_ascii_lowercase();
    let (scale_set, machine) =
        (reply::id_part(&id, "virtualMachineScaleSets"), reply::id_part(&id, "virtualMachines"));
    let pool = scale_set.or(machine).and_then(machine::pool_in).or(reply::id_part(&id, "agentPools"));
    let logged = |address, error: &Value| Logged {
        time: reply::time(event, "eventTimestamp"),
        pool: pool.map(str::to_owned),
        address,
        operation: operation.to_owned(),
        error: error.clone(),
    };
    let instance = |instance| scale_set.map(|it| Address::Instance { scale_set: it.into(), instance });
    Some(match (scale_set, machine) {
        (Some(_), Some(number)) => vec![logged(instance(number.parse().ok()?), error)],
        (None, Some(vm)) => vec![logged(Some(Address::Vm { vm: vm.into() }), error)],
        (Some(scale_set), None) => match by_instance(error, scale_set).as_slice() {
            [] => vec![logged(None, error)],
            parts => parts.iter().map(|&(number, error)| logged(instance(number), error)).collect(),
        },
        (None, None) => vec![logged(None, error)],
    })
}

/// One operation on a scale set fails with a detail for each instance, at any depth.
fn by_instance<'a>(error: &'a Value, scale_set: &str) -> Vec<(u64, &'a Value)> {
    if let Some(number) = reply::text(error, "target").and_then(|target| target.parse().ok()) {
        return vec![(number, error)];
    }
    let inner: Vec<_> =
        reply::list(error, "details").iter().flat_map(|it| by_instance(it, scale_set)).collect();
    if !inner.is_empty() {
        return inner;
    }
    let named = reply::text(error, "message").and_then(|message| instance_named(message, scale_set));
    Vec::from_iter(named.map(|number| (number, error)))
}

/// The instance that a message names, as Azure does (`SCALE_SET_12`) or by its host name (`SCALE_SET00000c`).
fn instance_named(message: &str, scale_set: &str) -> Option<u64> {
    let number = |rest: &str| {
        let word = |text: &str| text.chars().take_while(char::is_ascii_alphanumeric).collect::<String>();
        match (rest.strip_prefix('_'), word(rest)) {
            (Some(rest), _) => word(rest).parse().ok(),
            (None, digits) if digits.len() == 6 => u64::from_str_radix(&digits, 36).ok(),
            _ => None,
        }
    };
    message.to_ascii_lowercase().split(scale_set).skip(1).find_map(number)
}
