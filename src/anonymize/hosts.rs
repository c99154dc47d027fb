//! Host names and e-mail addresses, told from file names, unit names and sysctl keys.

use super::alias::alias;
use super::nodes::is_node;
use super::pattern::{Found, Pattern, compile, ends_with_any, replace};

/// Domains whose names are the same for everyone.
const PUBLIC: &str = "aka.ms aks.azure.com acs-mirror.azureedge.net aptdocker.azureedge.net \
    k8s-gcrio.azureedge.net kubernetesartifacts.azureedge.net onegetcdn.azureedge.net aksrepos.azurecr.io \
    azk8s.cn canonical.com cluster.local containerd.io control.monitor.azure.cn control.monitor.azure.com \
    control.monitor.azure.us csi.azure.com debian.org docker.com docker.io etcd.io flatcar.org freedesktop.org \
    gcr.io ghcr.io github.com githubusercontent.com golang.org google.com k8s.io kernel.org kubernetes.azure.com \
    kubernetes.io launchpad.net login.chinacloudapi.cn login.windows.net management.azure.com \
    management.chinacloudapi.cn management.core.windows.net management.usgovcloudapi.net mcr-msedge.net \
    mcr.azure.cn microsoft.com microsoftonline.cn microsoftonline.com microsoftonline.us msftconnecttest.com \
    nvidia.com nvidia.github.io opentelemetry.io policy.azure.cn policy.azure.us policy.core.windows.net \
    pool.ntp.org portal.azure.com quay.io redhat.com rsyslog.com snapcraft.io sts.windows.net systemd.io \
    time.windows.com uber.org ubuntu.com windowsupdate.com x-k8s.io curl.se gopkg.in isc.org openssh.com";

/// Domains under which customers get names. The domain stays, since it says what the host is for.
const HOSTING: &str = "azurecr.cn azurecr.io azurecr.us data.azurecr.io azure.cn azure.com azure.net azure.us \
    azureedge.net blob.core.windows.net blob.storage.azure.net chinacloudapi.cn cloudapp.azure.com cloudapp.net \
    core.windows.net in-addr.arpa ingest.monitor.azure.com internal.cloudapp.net ods.opinsights.azure.com \
    oms.opinsights.azure.com onmicrosoft.com privatelink.azurecr.io usgovcloudapi.net vault.azure.net windows.net";

/// Domains of API servers, each preceded by a region.
const API_SERVERS: &str = "azmk8s.io cx.prod.service.azk8s.cn cx.aks.containerservice.azure.us";

/// Endings that make a dotted word a host name wherever it stands.
const TOP_LEVEL: &str = "ae ai app ar arpa at au be biz br ca ch cloud cn co com corp cz de dev dk edu es eu example \
    fi fr gov hk hu ie il in int internal intra intranet invalid io it jp kr lan loc local mil ms mx net nl no nz \
    org priv pt ro ru sa se sg tech test tr tw uk us xyz za";

/// Dotted words that only look like host names.
const LOOKALIKES: [&str; 6] =
    ["rc.local", "issue.net", "system.io", "system.net", "sysctl.net", "microsoft.net"];

/// What programs print before a host name.
const INTRODUCTIONS: [&str; 10] = [
    "://",
    "dial tcp ",
    "proxy=",
    "lookup ",
    "resolve host: ",
    "resolve proxy: ",
    "can't find ",
    "connect to host ",
    "connection to ",
    "connect to ",
];

pub(super) fn emails(text: &str) -> String {
    static EMAIL: Pattern = Pattern::new(|| compile(r"[\w.+-]+(?:@|%40)((?:[a-z0-9-]+\.)+[a-z]+)\b"));
    replace(text, &EMAIL, |email| {
        let is_login = email.before.ends_with("://") || email.after.starts_with(':');
        (has_top_level(email.group(1)) && !is_login).then(|| alias("email", email.text))
    })
}

pub(super) fn hosts(text: &str) -> String {
    static WORD: Pattern =
        Pattern::new(|| compile(r"(%[0-9a-f]{2}|\\[nrt])?([a-z0-9][\w-]*(?:\.[a-z0-9][\w-]*)*)"));
    replace(text, &WORD, |found| {
        let (escape, name) = (found.group(1), found.group(2));
        is_host(found, name).then(|| host(name)).flatten().map(|alias| escape.to_owned() + &alias)
    })
}

fn is_host(found: &Found, name: &str) -> bool {
    let port = found.after.strip_prefix(':').or_else(|| found.after.strip_prefix(" port "));
    let has_port = port.is_some_and(|port| port.starts_with(|c: char| c.is_ascii_digit()));
    if name.contains('.') {
        let is_lookalike = LOOKALIKES.iter().any(|lookalike| lookalike.eq_ignore_ascii_case(name));
        let is_introduced =
            ends_with_any(found.before, &INTRODUCTIONS) && !ends_with_any(name, &[".sock", ".service"]);
        !is_lookalike && (has_top_level(name) || is_introduced)
    } else {
        // `containerd://` and `docker://` are followed by an id or a version.
        ends_with_any(found.before, &["http://", "https://", "resolve host: ", "resolve proxy: "])
            || (has_port && (ends_with_any(found.before, &INTRODUCTIONS) || found.before.ends_with("]@")))
            || (found.before.ends_with("lookup ") && found.after.starts_with(" on "))
    }
}

fn has_top_level(name: &str) -> bool {
    name.rsplit_once('.')
        .is_some_and(|(_, last)| TOP_LEVEL.split(' ').any(|known| known.eq_ignore_ascii_case(last)))
}

/// The alias of a host, unless it is public, an address, or a node, which has an alias of its own.
pub(super) fn host(name: &str) -> Option<String> {
    let name = name.to_ascii_lowercase();
    let is_address = name.rsplit('.').next().is_some_and(|last| last.bytes().all(|b| b.is_ascii_digit()));
    if is_address || name == "localhost" || is_node(&name) {
        return None;
    }
    let (kind, tail) = if let Some(domain) = domain_in(API_SERVERS, &name) {
        ("api", api_server_tail(&name, domain))
    } else if domain_in(PUBLIC, &name).is_some() {
        return None;
    } else if let Some(domain) = domain_in(HOSTING, &name) {
        ("host", domain)
    } else {
        return Some(alias("host", &name));
    };
    (tail != name).then(|| format!("{}.{tail}", alias(kind, &name)))
}

/// The longest of `domains` that `name` is in.
fn domain_in(domains: &'static str, name: &str) -> Option<&'static str> {
    let holds =
        |domain: &&str| name.strip_suffix(domain).is_some_and(|head| head.is_empty() || head.ends_with('.'));
    domains.split(' ').filter(holds).max_by_key(|domain| domain.len())
}

/// The end of an API server's name that gives its kind and region.
fn api_server_tail<'a>(name: &'a str, domain: &str) -> &'a str {
    let mut labels = name.strip_suffix(domain).unwrap_or_default().rsplit('.').skip(1);
    let region = labels.next();
    let kind = labels.next().filter(|label| ["hcp", "privatelink", "tun"].contains(label));
    let length = [kind, region].iter().flatten().map(|label| label.len() + 1).sum::<usize>() + domain.len();
    name.get(name.len().saturating_sub(length)..).unwrap_or(name)
}
