//! The rules and policies that drop or reject, from `iptables -L -vn --line-numbers` and `nft -n list ruleset`.

use super::{Facts, Found};

const ANY: &str = "any";

/// What a rule selects.
struct Block<'a> {
    chain: &'a str,
    packets: Option<u64>,
    to: &'a str,
    ports: &'a str,
    /// It also asks for a mark, an owner, a source or a state, and so may spare the node's own traffic.
    is_narrow: bool,
}

impl<'a> Block<'a> {
    fn policy(chain: &'a str, packets: Option<u64>) -> Self {
        Self { chain, packets, to: ANY, ports: ANY, is_narrow: false }
    }

    /// One thing for each port.
    fn things<'t>(&self, line: &'t str) -> impl Iterator<Item = (Facts, &'t str)> {
        self.ports.split(',').map(move |port| {
            let facts = Facts::of("block").with("chain", self.chain.to_uppercase()).with("to", self.to);
            let facts = facts.with("port", port.trim()).with_flag("narrow", self.is_narrow);
            (facts.with_known("packets", self.packets), line)
        })
    }
}

pub(super) fn iptables(text: &str) -> Found<'_> {
    let (mut found, mut chain) = (Vec::new(), None);
    for line in text.lines() {
        let words: Vec<_> = line.split_whitespace().collect();
        let block = match words[..] {
            ["Chain", name, ref rest @ ..] => {
                chain = Some(name);
                if let ["(policy", "DROP", packets, ..] = rest {
                    Some(Block::policy(name, count(packets)))
                } else {
                    None
                }
            }
            [_, packets, _, "DROP" | "REJECT", protocol, _, _, out, from, to, ref matches @ ..] => {
                chain.map(|chain| {
                    let block = iptables_rule(chain, to, matches);
                    let is_narrow = block.is_narrow
                        || from != "0.0.0.0/0"
                        || !matches!(out, "*" | "eth0")
                        || !matches!(protocol, "all" | "0" | "tcp" | "6" | "udp" | "17");
                    Block { packets: count(packets), is_narrow, ..block }
                })
            }
            _ => None,
        };
        found.extend(block.iter().flat_map(|block| block.things(line)));
    }
    chain.map(|_| found)
}

fn iptables_rule<'a>(chain: &'a str, to: &'a str, matches: &[&'a str]) -> Block<'a> {
    let mut block = Block { to: if to == "0.0.0.0/0" { ANY } else { to }, ..Block::policy(chain, None) };
    let mut words = matches.iter().copied();
    while let Some(word) = words.next() {
        match word {
            "tcp" | "udp" | "multiport" => {}
            "/*" => _ = words.find(|word| *word == "*/"),
            "reject-with" => _ = words.next(),
            "dports" => block.ports = words.next().unwrap_or(ANY),
            _ if word.starts_with("dpt:") => block.ports = word.trim_start_matches("dpt:"),
            _ => block.is_narrow = true,
        }
    }
    block
}

/// iptables shortens large counts, as in `118K`.
fn count(word: &str) -> Option<u64> {
    let digits = word.trim_end_matches(['K', 'M', 'G', 'T']);
    let thousands = ["", "K", "M", "G", "T"].iter().position(|unit| *unit == &word[digits.len()..])?;
    digits.parse::<u64>().ok()?.checked_mul(1000_u64.pow(thousands.try_into().ok()?))
}

pub(super) fn nftables(text: &str) -> Found<'_> {
    // A chain can have any name. Its hook tells which traffic it sees.
    let (mut found, mut chain, mut is_ipv6) = (Vec::new(), "", false);
    for line in text.lines() {
        let words: Vec<_> = line.split_whitespace().collect();
        let block = match words[..] {
            ["table", family, ..] => {
                is_ipv6 = family == "ip6";
                None
            }
            ["chain", name, ..] => {
                chain = name;
                None
            }
            ["type", _, "hook", hook, ..] => {
                chain = hook;
                line.contains("policy drop").then(|| Block::policy(hook, None))
            }
            _ => nftables_rule(chain, line),
        };
        found.extend(block.filter(|_| !is_ipv6).iter().flat_map(|block| block.things(line)));
    }
    text.lines().any(|line| line.starts_with("table ")).then_some(found)
}

fn nftables_rule<'a>(chain: &'a str, line: &'a str) -> Option<Block<'a>> {
    let mut block = Block::policy(chain, None);
    let mut words = line.split_whitespace();
    loop {
        match words.next()? {
            "drop" | "reject" => return Some(block),
            "comment" => return None,
            "ip" | "tcp" | "udp" | "counter" | "meta" => {}
            "bytes" => _ = words.next(),
            "l4proto" => block.is_narrow |= !matches!(words.next()?, "tcp" | "6" | "udp" | "17"),
            "packets" => block.packets = words.next()?.parse().ok(),
            "daddr" => block.to = words.next()?,
            "dport" => match words.next()? {
                "{" => {
                    block.ports = line.split_once("dport {")?.1.split_once('}')?.0;
                    words.find(|word| *word == "}")?;
                }
                port => block.ports = port,
            },
            _ => block.is_narrow = true,
        }
    }
}
