//! Asks `az` about a cluster. Only the first call must work: each later one that fails becomes a row.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use super::activity::{self, Logged};
use super::machine::{self, Address, Machine};
use super::{Az, Cluster, Part, Reply, ReplyKind, State, reply};
use crate::source::digest_script;

const MOST_EVENTS: usize = 2000;

/// Which cluster to ask about.
pub(crate) struct Query<'a> {
    pub(crate) subscription: Option<&'a str>,
    pub(crate) group: &'a str,
    pub(crate) name: &'a str,
    pub(crate) pool: Option<&'a str>,
    /// How far back to read the activity log.
    pub(crate) hours: u32,
}

struct Survey<'a> {
    az: &'a Az<'a>,
    query: &'a Query<'a>,
    /// The reply of `az aks show`.
    shown: &'a Value,
    cluster: Cluster,
    /// None if they could not be listed.
    scale_sets: Option<Vec<Value>>,
    /// The scale sets whose instances could not be listed.
    unlisted: BTreeSet<String>,
    has_listed_vms: bool,
}

/// The cluster's parts, or one sentence on why there are none. Every call only reads.
pub(crate) fn survey(az: &Az, query: &Query) -> Result<Cluster, String> {
    let mut arguments = vec!["aks", "show", "-g", query.group, "-n", query.name];
    arguments.extend(query.subscription.iter().flat_map(|it| ["--subscription", it]));
    let shown = &az.ask(&arguments, "")?;
    let subscription = reply::text(shown, "id").and_then(|id| reply::id_part(id, "subscriptions"));
    let (Some(subscription), Some(node_group)) = (subscription, reply::name(shown, "nodeResourceGroup"))
    else {
        return Err("the reply of az aks show names no node resource group; run it by hand to see why".into());
    };
    let cluster = Cluster {
        name: query.name.into(),
        subscription: subscription.into(),
        node_group: node_group.into(),
        settings: reply::settings(shown),
        parts: Vec::new(),
    };
    let mut survey = Survey {
        az,
        query,
        shown,
        cluster,
        scale_sets: None,
        unlisted: BTreeSet::new(),
        has_listed_vms: false,
    };
    survey.check_pool()?;
    survey.list_instances();
    survey.list_vms();
    let logged = survey.read_log(node_group);
    survey.add_from_log(&logged);
    survey.add_failed_requests(logged);
    survey.finish()
}

/// Runs the digest script on each failed instance, and adds what it prints.
pub(crate) fn fetch_digests(az: &Az, cluster: &mut Cluster) {
    let script = digest_script("/");
    let replies = az.each(&cluster.parts, |part| {
        let words = part.machine.as_ref().filter(|_| part.state == State::Failed)?.run_command(cluster);
        Some(az.ask(&words.iter().map(String::as_str).collect::<Vec<_>>(), &script))
    });
    let mut failures = Vec::new();
    for (part, reply) in cluster.parts.iter_mut().zip(replies) {
        match reply {
            Some(Ok(reply)) => part.replies.push(Reply::new(ReplyKind::RunCommand, &reply)),
            Some(Err(why)) => failures.push(unread(&format!("the logs of {}", part.name), why)),
            None => {}
        }
    }
    cluster.parts.extend(failures);
}

fn unread(what: &str, why: String) -> Part {
    Part::new(None, what, State::Unread(why))
}

impl<'a> Survey<'a> {
    fn ask(&self, arguments: &[&str]) -> Result<Value, String> {
        self.az.ask(&[arguments, &["--subscription", &self.cluster.subscription]].concat(), "")
    }

    fn ask_for_list(&self, arguments: &[&str]) -> Result<Vec<Value>, String> {
        match self.ask(arguments)? {
            Value::Array(items) => Ok(items),
            _ => Err(format!("az {} gave no list; run it by hand to see why", arguments.join(" "))),
        }
    }

    /// What a call gave. If it failed, a row says so.
    fn keep<T>(&mut self, what: &str, reply: Result<T, String>) -> Option<T> {
        reply.map_err(|why| self.cluster.parts.push(unread(what, why))).ok()
    }

    fn wants(&self, pool: Option<&str>) -> bool {
        self.query.pool.is_none_or(|wanted| pool.is_some_and(|pool| pool.eq_ignore_ascii_case(wanted)))
    }

    fn pools(&self) -> &'a [Value] {
        reply::list(self.shown, "agentPoolProfiles")
    }

    /// Karpenter's pools are not among the cluster's.
    fn has_karpenter(&self) -> bool {
        reply::is(self.shown, "nodeProvisioningProfile.mode", "Auto")
    }

    fn check_pool(&self) -> Result<(), String> {
        let names: Vec<_> = self.pools().iter().filter_map(|pool| reply::text(pool, "name")).collect();
        match self.query.pool {
            Some(wanted) if !self.has_karpenter() && !names.iter().any(|name| self.wants(Some(name))) => Err(
                format!("{} has no node pool {wanted}; its pools are {}", self.query.name, names.join(", ")),
            ),
            _ => Ok(()),
        }
    }

    fn list_instances(&mut self) {
        let group = &self.cluster.node_group.clone();
        let listed = self.ask_for_list(&["vmss", "list", "-g", group]);
        let Some(scale_sets) = self.keep("the scale sets", listed) else { return };
        let wanted = scale_sets.iter().filter(|it| self.wants(reply::pool(it)));
        let wanted: Vec<_> = wanted.filter_map(|it| Some((reply::name(it, "name")?, it))).collect();
        let replies = self.az.each(&wanted, |(name, _)| {
            self.ask_for_list(&[
                "vmss",
                "list-instances",
                "-g",
                group,
                "-n",
                name,
                "--expand",
                "instanceView",
            ])
        });
        for ((name, scale_set), listed) in wanted.into_iter().zip(replies) {
            match self.keep(&format!("the instances of {name}"), listed) {
                Some(instances) => self
                    .cluster
                    .parts
                    .extend(instances.iter().filter_map(|it| reply::instance(scale_set, it))),
                None => _ = self.unlisted.insert(name.to_ascii_lowercase()),
            }
        }
        self.scale_sets = Some(scale_sets);
    }

    /// A VM's instance view takes a call of its own, so only those that did not succeed are asked for theirs.
    fn list_vms(&mut self) {
        let is_of_vms = |pool| {
            ["VirtualMachines", "AvailabilitySet"]
                .iter()
                .any(|it| reply::is(pool, "type", it) || reply::is(pool, "typePropertiesType", it))
        };
        if !self.has_karpenter() && !self.pools().iter().any(is_of_vms) {
            return;
        }
        let group = &self.cluster.node_group.clone();
        let listed = self.ask_for_list(&["vm", "list", "-g", group]);
        let Some(mut vms) = self.keep("the virtual machines", listed) else { return };
        vms.retain(|vm| self.wants(reply::pool(vm)));
        let views = self.az.each(&vms, |vm| {
            let name =
                reply::name(vm, "name").filter(|_| !reply::is(vm, "provisioningState", "Succeeded"))?;
            Some((
                format!("the instance view of {name}"),
                self.ask(&["vm", "get-instance-view", "-g", group, "-n", name]),
            ))
        });
        for (vm, view) in vms.into_iter().zip(views) {
            let vm = view.and_then(|(what, view)| self.keep(&what, view)).unwrap_or(vm);
            self.cluster.parts.extend(reply::vm(&vm));
        }
        self.has_listed_vms = true;
    }

    fn read_log(&mut self, group: &str) -> Vec<Logged> {
        let what = format!("the activity log of {group}");
        let (offset, most) = (format!("{}h", self.query.hours), MOST_EVENTS.to_string());
        let options = ["-g", group, "--status", "Failed", "--offset", &offset, "--max-events", &most];
        let listed = self.ask_for_list(&[&["monitor", "activity-log", "list"], &options[..]].concat());
        let mut events = self.keep(&what, listed).unwrap_or_default();
        if events.len() >= MOST_EVENTS {
            self.cluster.parts.push(unread(
                &what,
                format!("it has more than {MOST_EVENTS} failures, and the rest were not read; lower --hours"),
            ));
        }
        // The cluster's own group may hold other clusters, and machines that are no nodes.
        if group != self.cluster.node_group {
            events.retain(|event| {
                let cluster =
                    reply::text(event, "resourceId").and_then(|id| reply::id_part(id, "managedClusters"));
                cluster.is_some_and(|it| it.eq_ignore_ascii_case(self.query.name))
            });
        }
        activity::errors(&events)
    }

    /// Adds the newest error of each machine that is gone, or that failed and whose view gives no reason.
    fn add_from_log(&mut self, logged: &[Logged]) {
        let address = |(index, part): (usize, &Part)| Some((part.machine.as_ref()?.address.clone(), index));
        let present: BTreeMap<_, _> = self.cluster.parts.iter().enumerate().filter_map(address).collect();
        let mut seen = BTreeSet::new();
        for error in logged {
            let Some(address) = error.address.as_ref().filter(|it| seen.insert(*it)) else { continue };
            match present.get(address).and_then(|&index| self.cluster.parts.get_mut(index)) {
                Some(part) if part.state == State::Failed && !part.gives_reason() => {
                    part.replies.push(error.reply())
                }
                Some(_) => {}
                None => self.cluster.parts.extend(self.absent(address, error)),
            }
        }
    }

    /// The part for a machine that only the activity log knows.
    fn absent(&self, address: &Address, error: &Logged) -> Option<Part> {
        let (name, pool, was_listed) = match address {
            Address::Instance { scale_set, instance } => {
                let known = self.scale_sets.iter().flatten().find(|it| reply::is(it, "name", scale_set));
                let name =
                    machine::host_name(known.and_then(reply::host_prefix).unwrap_or(scale_set), *instance);
                (
                    name,
                    known.and_then(reply::pool),
                    self.scale_sets.is_some() && !self.unlisted.contains(scale_set),
                )
            }
            Address::Vm { vm } => (vm.clone(), None, self.has_listed_vms),
        };
        let pool = pool.or(error.pool.as_deref());
        let is_windows = !name.starts_with("aks-");
        self.wants(pool).then(|| Part {
            time: error.time,
            machine: Some(Machine { address: address.clone(), is_windows }),
            replies: vec![error.reply()],
            ..Part::new(pool, &name, if was_listed { State::Deleted } else { State::Unlisted })
        })
    }

    /// Adds a part for each Failed pool that no instance accounts for, as when Azure refused to make any. If
    /// there is still nothing to show, and the cluster is Failed, adds one for that.
    fn add_failed_requests(&mut self, mut logged: Vec<Logged>) {
        let is_failed = |resource: &Value| reply::is(resource, "provisioningState", "Failed");
        let mut failed = Vec::new();
        for pool in self.pools().iter().filter(|pool| is_failed(pool)) {
            let name = reply::name(pool, "name");
            if self.wants(name) && !self.is_accounted_for(name, &logged) {
                failed.push((name, pool));
            }
        }
        let shows_failure =
            |part: &Part| matches!(part.state, State::Failed | State::Deleted | State::Unlisted);
        if failed.is_empty()
            && self.query.pool.is_none()
            && is_failed(self.shown)
            && !self.cluster.parts.iter().any(shows_failure)
        {
            failed.push((None, self.shown));
        }
        if failed.is_empty() {
            return;
        }
        // Compute's own words come first: AKS only passes them on.
        logged.retain(|it| it.pool.is_some() && it.address.is_none());
        logged.extend(self.read_log(self.query.group));
        for (pool, resource) in failed {
            let about = |pool: Option<&str>| logged.iter().find(|it| it.pool.as_deref() == pool);
            let (error, stated) =
                (about(pool).or(about(None)), reply::at(resource, "status.provisioningError"));
            let stated = stated.is_object().then(|| Reply::new(ReplyKind::ProvisioningError, stated));
            self.cluster.parts.push(Part {
                time: error.and_then(|it| it.time),
                replies: stated.into_iter().chain(error.map(Logged::reply)).collect(),
                ..Part::new(pool, if pool.is_some() { "node-pool" } else { "cluster" }, State::FailedRequest)
            });
        }
    }

    /// Whether an instance of `pool` is failed now, or the pool's newest error is about one that has a row for it.
    fn is_accounted_for(&self, pool: Option<&str>, logged: &[Logged]) -> bool {
        let newest = logged.iter().find(|it| it.pool.as_deref() == pool).and_then(|it| it.address.as_ref());
        self.cluster.parts.iter().filter(|part| part.pool.as_deref() == pool).any(|part| match part.state {
            State::Failed => true,
            State::Deleted | State::Unlisted => part.machine.as_ref().map(|it| &it.address) == newest,
            _ => false,
        })
    }

    fn finish(self) -> Result<Cluster, String> {
        let is_unread = |part: &Part| matches!(part.state, State::Unread(_));
        let name = self.query.pool.unwrap_or(self.query.name);
        match self.cluster.parts.first().map(|part| &part.state) {
            Some(State::Unread(why)) if self.cluster.parts.iter().all(is_unread) => Err(why.clone()),
            Some(_) => Ok(self.cluster),
            None if reply::is(self.shown, "powerState.code", "Stopped") => {
                Err(format!("{} is stopped, and has no instance to diagnose", self.query.name))
            }
            None => Err(format!(
                "{name} has no instance, and none failed in the last {} hours; --hours looks further back",
                self.query.hours
            )),
        }
    }
}
