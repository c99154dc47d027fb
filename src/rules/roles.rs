//! What a host is to the node: its API server, a registry, the binary mirror.

use super::schema::{Endpoint, glob};

/// The role of a host that no endpoint describes.
pub(crate) const OTHER_ROLE: &str = "other";

/// The role of a link to further reading, which is never the host that failed.
pub(crate) const DOCUMENTATION_ROLE: &str = "documentation";

pub(crate) struct Roles {
    endpoints: Vec<Endpoint>,
    /// Each host pattern and its endpoint's index, longest first.
    hosts: Vec<(String, usize)>,
}

impl Roles {
    pub(super) fn new(endpoints: &[Endpoint]) -> Self {
        // Reversed, so that the user's entries win a tie.
        let indexed = endpoints.iter().enumerate().rev();
        let mut hosts: Vec<_> = indexed
            .flat_map(|(index, endpoint)| endpoint.hosts.iter().map(move |host| (host.clone(), index)))
            .collect();
        hosts.sort_by_key(|(pattern, _)| std::cmp::Reverse(pattern.len()));
        Self { endpoints: endpoints.to_vec(), hosts }
    }

    pub(crate) fn is_essential(&self, role: &str) -> bool {
        self.endpoints.iter().any(|endpoint| endpoint.essential && endpoint.role == role)
    }

    pub(crate) fn of(&self, host: &str, port: Option<u16>, path: &str, line: &[u8]) -> &str {
        let by_host = || {
            let (_, index) = self.hosts.iter().find(|(pattern, _)| glob(pattern, host))?;
            self.endpoints.get(*index)
        };
        let by_path =
            || self.endpoints.iter().find(|it| it.paths.iter().any(|start| path.starts_with(start)));
        let by_port = || self.endpoints.iter().find(|it| port.is_some_and(|port| it.ports.contains(&port)));
        let says = |phrase: &String| memchr::memmem::find(line, phrase.as_bytes()).is_some();
        let by_phrase = || self.endpoints.iter().find(|it| it.phrases.iter().any(says));
        by_host()
            .or_else(by_path)
            .or_else(by_port)
            .or_else(by_phrase)
            .map_or(OTHER_ROLE, |endpoint| &endpoint.role)
    }
}
