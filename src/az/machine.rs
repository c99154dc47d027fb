//! Where a machine is in Azure, and the command that runs a script on it.

use serde::{Deserialize, Serialize};

use super::{Cluster, is_name};

/// The end of the provisioning log, which is about as much as run-command returns.
const WINDOWS_SCRIPT: &str = "Get-Content C:/AzureData/CustomDataSetupScript.log -Tail 40";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Machine {
    #[serde(flatten)]
    pub(super) address: Address,
    pub(super) is_windows: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(untagged)]
pub(super) enum Address {
    Instance { scale_set: String, instance: u64 },
    Vm { vm: String },
}

impl Machine {
    /// The arguments of `az` that fetch its logs. On Linux the script comes from stdin.
    pub(super) fn run_command(&self, cluster: &Cluster) -> Vec<String> {
        let (kind, name, instance) = match &self.address {
            Address::Instance { scale_set, instance } => ("vmss", scale_set, Some(instance.to_string())),
            Address::Vm { vm } => ("vm", vm, None),
        };
        let mut words = vec![kind, "run-command", "invoke", "--subscription", &cluster.subscription];
        words.extend(["-g", &cluster.node_group, "-n", name]);
        words.extend(instance.iter().flat_map(|instance| ["--instance-id", instance]));
        let (id, script) =
            if self.is_windows { ("RunPowerShellScript", WINDOWS_SCRIPT) } else { ("RunShellScript", "@-") };
        words.extend(["--command-id", id, "--scripts", script]);
        words.into_iter().map(str::to_owned).collect()
    }

    /// A line to paste, which fetches its logs and diagnoses them. None if a saved name is not one.
    pub(super) fn logs_command(&self, cluster: &Cluster) -> Option<String> {
        let (Address::Instance { scale_set: name, .. } | Address::Vm { vm: name }) = &self.address;
        if ![name, &cluster.subscription, &cluster.node_group].iter().all(|it| is_name(it)) {
            return None;
        }
        let quoted =
            |word: String| if word.contains([' ', '(', ')', '@']) { format!("\"{word}\"") } else { word };
        let words: Vec<_> = self.run_command(cluster).into_iter().map(quoted).collect();
        let script = if self.is_windows { "" } else { "aks-triage ssh --print-script | " };
        Some(format!("{script}az {} -o json | aks-triage -", words.join(" ")))
    }
}

/// The host name of a scale set's instance: a prefix, then its number as six digits of base 36.
pub(super) fn host_name(prefix: &str, instance: u64) -> String {
    let digit = |place: u32| char::from_digit((instance / 36_u64.pow(place) % 36) as u32, 36);
    prefix.chars().chain((0..6).rev().filter_map(digit)).collect()
}

/// The pool that AKS's name for a scale set or a VM holds: `aks-POOL-...`, or `aksPOOL` on Windows.
pub(super) fn pool_in(name: &str) -> Option<&str> {
    name.strip_prefix("aks")?.trim_start_matches('-').split('-').next().filter(|pool| is_name(pool))
}
