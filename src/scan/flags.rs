//! The kubelet's flags, kept when two nodes are to be compared.

use std::sync::LazyLock;

use regex::bytes::Regex;

use super::sighting::{Sighting, Source, Spot, Value};

static FLAG: LazyLock<Option<Regex>> =
    LazyLock::new(|| Regex::new(r#"(?-u)--[a-z][a-z0-9-]*=("[^"]*"|\S*)"#).ok());

pub(super) fn sightings<'r>(spot: &Spot<'_>) -> Vec<Sighting<'r>> {
    let message = spot.message();
    let lists_flags =
        message.starts_with(b"KUBELET_FLAGS=") || memchr::memmem::find(message, b"] FLAG: --").is_some();
    let flags = FLAG.iter().filter(|_| lists_flags).flat_map(|flag| flag.find_iter(message));
    let sighting = |flag: regex::bytes::Match<'_>| {
        let span = spot.message.start + flag.start()..spot.message.start + flag.end();
        let mut sighting = Sighting::new(Source::KubeletFlag, span.clone(), spot.header.stamp);
        sighting.note("flag", Value::Span(span));
        sighting
    };
    flags.map(sighting).collect()
}
