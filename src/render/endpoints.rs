//! The hosts that a node needs, as a table and as CSV.

use super::fleet::defused;
use super::screen::{BOLD, DIM, GREEN, OUTER, RED, Screen};
use super::{Style, words};
use crate::report::{Endpoint, EndpointState, Report};

fn state(endpoint: &Endpoint) -> &'static str {
    match endpoint.state {
        EndpointState::Failed => "failed",
        EndpointState::Worked => "worked",
        EndpointState::NotTried => "not tried",
    }
}

fn addresses(endpoint: &Endpoint) -> String {
    endpoint.addresses.iter().map(|it| it.as_str()).collect::<Vec<_>>().join(" ")
}

pub(crate) fn endpoints(report: &Report, endpoints: &[Endpoint], style: Style) -> String {
    let mut screen = Screen::new(style);
    let address = report.node.placement.address.as_ref().map(|it| format!(" ({it})")).unwrap_or_default();
    screen.hang("", BOLD, &format!("Hosts that {}{address} needs", words::node_name(report)));
    screen.gap();
    let target = |it: &Endpoint| format!("{}:{}{}", it.host, it.port, if it.udp { " and UDP" } else { "" });
    let width = endpoints.iter().map(|it| target(it).len()).max().unwrap_or(0).min(44);
    for endpoint in endpoints {
        let ink = match endpoint.state {
            EndpointState::Failed => RED,
            EndpointState::Worked => GREEN,
            EndpointState::NotTried => DIM,
        };
        let (state, need) = (
            screen.paint(ink, &format!("{:9}", state(endpoint))),
            if endpoint.required { "" } else { " (optional)" },
        );
        screen.line(&format!("{state} {:width$}  {}{need}", target(endpoint), endpoint.purpose));
        if let Some(detail) =
            endpoint.detail.as_ref().filter(|_| endpoint.state == EndpointState::Failed || screen.verbose())
        {
            let at = Some(addresses(endpoint)).filter(|it| !it.is_empty()).map(|it| format!("at {it}"));
            let parts = [Some(detail.to_string()), at, endpoint.evidence.as_ref().map(words::place)];
            screen.row(OUTER, "", &parts.into_iter().flatten().collect::<Vec<_>>().join(" · "));
        }
    }
    screen.gap();
    let node = &report.node;
    let unknown = [("system", node.os.is_none()), ("cloud and region", node.placement.region.is_none())];
    let unknown: Vec<_> =
        unknown.into_iter().filter_map(|(what, is_unknown)| is_unknown.then_some(what)).collect();
    if !unknown.is_empty() {
        screen.row(
            OUTER,
            "Assumed",
            &format!(
                "The input does not state the node's {}; this list is for the likeliest.",
                unknown.join(", ")
            ),
        );
    }
    screen.row(OUTER, "Next", "Add --print-probe for a script that tries them from the node.");
    screen.finish()
}

pub(crate) fn endpoints_csv(endpoints: &[Endpoint]) -> String {
    let header =
        ["host", "port", "purpose", "state", "detail", "protocol", "required", "addresses", "evidence"];
    let rows = endpoints.iter().map(|it| {
        [
            it.host.to_string(),
            it.port.to_string(),
            it.purpose.to_string(),
            state(it).replace(' ', "-"),
            it.detail.as_deref().unwrap_or_default().into(),
            if it.udp { "tcp udp" } else { "tcp" }.into(),
            it.required.to_string(),
            addresses(it),
            it.evidence.as_ref().map(words::place).unwrap_or_default(),
        ]
    });
    let mut writer = csv::Writer::from_writer(Vec::new());
    // Writing to memory cannot fail.
    let _ = [header.map(String::from)]
        .into_iter()
        .chain(rows)
        .try_for_each(|row| writer.write_record(row.map(|it| defused(&it))));
    String::from_utf8_lossy(&writer.into_inner().unwrap_or_default()).into()
}
