//! GUIDs and IP addresses.

use std::net::{Ipv4Addr, Ipv6Addr};

use super::alias::alias;
use super::pattern::{Found, Pattern, compile, ends_with_any, replace};

/// Azure's wire server and resolver, public resolvers, and the names of the private ranges.
const SHARED: [&str; 7] =
    ["168.63.129.16", "8.8.8.8", "8.8.4.4", "1.1.1.1", "10.0.0.0", "172.16.0.0", "192.168.0.0"];

pub(super) fn guids(text: &str) -> String {
    static GUID: Pattern = Pattern::new(|| compile("[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"));
    replace(text, &GUID, |guid| guid.text.contains(|c| c != '0' && c != '-').then(|| alias("id", guid.text)))
}

/// The alias says whether the address is private, as a diagnosis often turns on that.
pub(super) fn ipv4(text: &str) -> String {
    static NUMBERS: Pattern = Pattern::new(|| compile(r"(%[0-9a-f]{2})?(\d+(?:\.\d+){3,})"));
    replace(text, &NUMBERS, |found| {
        let (escape, numbers) = (found.group(1), found.group(2));
        let address: Ipv4Addr = numbers.parse().ok()?;
        let [first, ..] = address.octets();
        let is_shared =
            matches!(first, 0 | 127 | 224..) || address.is_link_local() || SHARED.contains(&numbers);
        let kind = if address.is_private() { "private-ip" } else { "public-ip" };
        (!is_shared && !is_version(found, first)).then(|| escape.to_owned() + &alias(kind, numbers))
    })
}

/// The guest agent, its extensions and Azure Linux kernels have versions of four small numbers.
fn is_version(found: &Found, first: u8) -> bool {
    let is_dialled = found.before.ends_with("//")
        || found.after.strip_prefix(':').is_some_and(|port| port.starts_with(|c: char| c.is_ascii_digit()));
    let label = found.before.trim_end_matches([' ', ':', '=', '"', '\'']);
    let is_in_name = found.before.ends_with(['-', '_', 'v']) || found.after.starts_with('-');
    !is_dialled && (ends_with_any(label, &["version"]) || first <= 3 || (first < 10 && is_in_name))
}

pub(super) fn ipv6(text: &str) -> String {
    static GROUPS: Pattern =
        Pattern::new(|| compile(r"\b[0-9a-f]{4}(?::{1,2}[0-9a-f]{1,4}\b)+(?:::)?|\b[0-9a-f]{4}::"));
    replace(text, &GROUPS, |found| {
        // Some programs append the port with no brackets.
        let (written, address) = [Some(found.text), found.text.rsplit_once(':').map(|(host, _port)| host)]
            .into_iter()
            .flatten()
            .find_map(|written| Some((written, written.parse::<Ipv6Addr>().ok()?)))?;
        let kind = if address.is_unique_local() || address.is_unicast_link_local() {
            "private-ip6"
        } else {
            "public-ip6"
        };
        let is_customers = written.contains(|c: char| c.is_ascii_digit())
            && !address.is_multicast()
            && !found.before.ends_with("::");
        is_customers.then(|| found.text.replacen(written, &alias(kind, &address.to_string()), 1))
    })
}
