//! The names that AKS gives to nodes and pools, which their shape tells.

use super::alias::{alias, digest};
use super::pattern::{Pattern, compile, replace};

/// A Linux node, its scale set or its network card: the pool, then the cluster's number.
static NODE: Pattern = Pattern::new(|| compile(r"(aks|k8s)-([a-z][a-z0-9]*)-(\d{8,})"));

pub(super) fn is_node(name: &str) -> bool {
    !name.contains('.') && NODE.find(name.as_bytes()).is_some_and(|node| node.start() == 0)
}

/// An alias with no hyphen, so that a node's alias keeps the form of a node's name.
pub(super) fn pool(name: &str) -> String {
    if name.eq_ignore_ascii_case("master") { name.to_owned() } else { format!("pool{}", digest(name)) }
}

/// The instance number stays, so that the nodes of a pool are still told apart and in order.
pub(super) fn nodes(text: &str) -> String {
    static WINDOWS_NODE: Pattern =
        Pattern::new(|| compile(r"\b(?:aks[a-z][a-z0-9]{0,5}000[0-9a-z]{3}|\d{4,5}k8s\d{3,})\b"));
    let text = replace(text, &NODE, |node| {
        Some(format!("{}-{}-{}", node.group(1), pool(node.group(2)), digest(node.group(3))))
    });
    replace(&text, &WINDOWS_NODE, |node| Some(alias("node", node.text)))
}

/// Pools in node labels, and the resource groups that AKS names after a cluster.
pub(super) fn pools(text: &str) -> String {
    static LABEL: Pattern = Pattern::new(|| compile(r"(agentpool=)([a-z][a-z0-9]*)|\bMC_[\w.-]+_[a-z0-9]+"));
    replace(text, &LABEL, |found| match found.group(1) {
        "" => Some(alias("group", found.text)),
        label => Some(label.to_owned() + &pool(found.group(2))),
    })
}
