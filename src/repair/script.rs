//! The probe: a shell script that tries a node's hosts from the node.

use super::machine::{Machine, is_platform, is_remote_host};
use crate::report::{Endpoint, Report};
use crate::rules::schema::Trait;

/// Run-command returns no more, and the script is held to the same.
const MOST_BYTES: usize = 4096;
/// The rest of a result's line, at its longest.
const RESULT_BYTES: usize = 135;
const FIRST_LINE_BYTES: usize = 400;

/// The script for the node of `report`, or why it can have none. Hosts that do not fit are the last, optional ones.
pub(crate) fn probe_script(report: &Report, endpoints: &[Endpoint]) -> Result<String, &'static str> {
    let machine = Machine::of(report, &[]);
    if machine.has(Trait::Windows) {
        return Err(
            "the probe needs a POSIX shell, and this node runs Windows; run it on a Linux node in the same subnet",
        );
    }
    let proxy = machine.value("proxy").filter(|it| !is_platform(it.split(':').next().unwrap_or(it)));
    let mut targets = Vec::new();
    let (mut printed, mut written) =
        (FIRST_LINE_BYTES, include_str!("probe.sh").len() + proxy.map_or(0, str::len));
    for endpoint in endpoints {
        let Some(host) = endpoint.probed_as.as_deref().filter(|host| is_remote_host(host)) else { continue };
        let need = match endpoint.required {
            true if machine.value("api_server") == Some(host) => "api",
            true => "required",
            false => "optional",
        };
        let target = format!("try {need} {host} {} &\n", endpoint.port);
        if printed + host.len() + RESULT_BYTES <= MOST_BYTES && written + target.len() <= MOST_BYTES {
            (printed, written) = (printed + host.len() + RESULT_BYTES, written + target.len());
            targets.push(target);
        }
    }
    Ok(include_str!("probe.sh")
        .replacen("\nlogged_proxy=\n", &format!("\nlogged_proxy={}\n", proxy.unwrap_or_default()), 1)
        .replacen("\ncount=0\n", &format!("\ncount={}\n", targets.len()), 1)
        .replacen("\nwait\n", &format!("\n{}wait\n", targets.concat()), 1))
}
