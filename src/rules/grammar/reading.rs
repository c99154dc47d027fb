//! What the grammar makes of one error, and the words for a report.

use std::ops::Range;

use crate::rules::schema::grammar::{Mode, ObjectKind, Precision, Product, Program, Scope, Xid};
use crate::rules::schema::{Category, template};

/// An error, read. It holds no log text: its ranges point into the message, for the caller to redact.
#[derive(Clone, Debug)]
pub(crate) struct Reading<'a> {
    pub speaker: Option<&'a Program>,
    pub mode: Option<&'a Mode>,
    pub xid: Option<&'a Xid>,
    pub object: Option<(ObjectKind, Range<usize>)>,
    /// The decisive words.
    pub clause: Range<usize>,
    /// Azure's innermost error code, and its message.
    pub code: Option<Range<usize>>,
    pub message: Option<Range<usize>>,
    /// Whether it is from a program that the node does not depend on, or that no table knows.
    pub is_stranger: bool,
    /// Whether the message itself shows that it is from Windows.
    pub is_windows: bool,
}

/// Of several lines, the one with the greatest rank says most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Rank {
    matters: bool,
    precision: Precision,
    has_category: bool,
    is_refusal: bool,
    depth: Option<u8>,
    has_mode: bool,
}

/// Templates for a cause. They use [`Reading::facts`], `{program}` from the line's prefix, and `{node}`.
#[derive(Clone, Debug)]
pub(crate) struct Wording<'a> {
    pub title: String,
    pub why: String,
    pub fix: Vec<String>,
    pub owner: &'a str,
    pub next_check: String,
    pub docs: &'a [String],
}

impl<'a> Reading<'a> {
    /// Gives a line that names no speaker the one that its surroundings do.
    pub(crate) fn or_from(self, speaker: Option<&'a Program>) -> Self {
        Self { speaker: self.speaker.or(speaker), ..self }
    }

    /// The id of the entry that says most.
    pub(crate) fn id(&self) -> &'a str {
        self.advising_mode()
            .map(|mode| &mode.id)
            .or(self.speaker.map(|speaker| &speaker.id))
            .map_or("", String::as_str)
    }

    pub(crate) fn category(&self) -> Category {
        let of_speaker = self.speaker.map(|speaker| speaker.category);
        self.mode.and_then(|mode| mode.category).or(of_speaker).unwrap_or(Category::Unknown)
    }

    /// Whose trouble it is. A stranger's is its own, unless the mode is a fault of the machine.
    pub(crate) fn scope(&self) -> Scope {
        use Category::{Dns, Egress, Identity, Proxy, Tls};
        if self.is_stranger && matches!(self.category(), Dns | Egress | Identity | Proxy | Tls) {
            return Scope::Bystander;
        }
        if self.is_outsiders_own() {
            return Scope::Workload;
        }
        let stated = self.xid.map(|xid| xid.scope).or(self.mode.and_then(|mode| mode.scope));
        stated.or(self.speaker.map(|speaker| speaker.scope)).unwrap_or(Scope::Bystander)
    }

    /// Whoever stands outside the node answers for all but a fault of the machine.
    fn is_outsiders_own(&self) -> bool {
        let is_not_its_own = |mode: &Mode| match mode.scope {
            Some(Scope::Node) => mode.category.is_some_and(|it| !it.is_anyones()),
            scope => scope == Some(Scope::Routine),
        };
        self.speaker.is_some_and(Program::is_outsider) && !self.mode.is_some_and(is_not_its_own)
    }

    /// The mode, unless it would send the owner of a workload to repair a node.
    fn advising_mode(&self) -> Option<&'a Mode> {
        let is_for_anyone = |mode: &Mode| matches!(mode.scope, Some(Scope::Workload | Scope::Request));
        self.mode.filter(|mode| is_for_anyone(mode) || !self.is_outsiders_own())
    }

    /// Whether it ends the making of a node: Azure or a program that sets nodes up fails, or the kubelet rejects its setup.
    pub(crate) fn stops_setup(&self) -> bool {
        self.speaker.is_some_and(|speaker| speaker.sets_up || (speaker.has_codes && self.code.is_some()))
            || self.mode.is_some_and(|mode| mode.category == Some(Category::Kubelet))
    }

    /// Whether the kubelet, the runtime or the system says only in what manner a call failed, as they do all day.
    pub(crate) fn is_everyday(&self) -> bool {
        self.precision() < Precision::Exact
            && self.mode.is_none_or(|mode| mode.scope.is_none())
            && self.speaker.is_some_and(|speaker| speaker.depth <= 1)
            && matches!(self.category(), Category::Kubelet | Category::Runtime | Category::Os)
    }

    pub(crate) fn rank(&self) -> Rank {
        Rank {
            matters: self.scope() != Scope::Routine,
            precision: self.precision(),
            has_category: self.category() != Category::Unknown && self.scope() != Scope::Bystander,
            is_refusal: self.is_refusal(),
            depth: self.speaker.map(|speaker| speaker.depth),
            has_mode: self.mode.is_some(),
        }
    }

    /// Where in the message each fact of the templates stands.
    pub(crate) fn facts(&self) -> impl Iterator<Item = (&'static str, Range<usize>)> {
        let facts = [
            ("object", self.object.clone().map(|(_, place)| place)),
            ("clause", Some(self.clause.clone())),
            ("error_code", self.code.clone()),
            ("message", self.message.clone()),
        ];
        facts.into_iter().filter_map(|(name, place)| Some((name, place?)))
    }

    pub(crate) fn wording(&self, product: Option<&Product>, is_windows: bool) -> Wording<'a> {
        let (speaker, mode) = (self.speaker, self.advising_mode());
        let fill = |text: &str| self.with_table_words(text, product);
        // What a node needs of the speaker is beside the point when the fault is someone else's.
        let concerned = speaker.filter(|speaker| speaker.scope == self.scope());
        let mut why: Vec<&str> =
            mode.map(|it| &*it.why).into_iter().chain(concerned.map(|it| &*it.why)).collect();
        if self.message.as_ref().is_some_and(|message| message.end > self.clause.end + 1) {
            why.push("Azure's message: {message}");
        }
        let needs_speaker = mode.is_none_or(|mode| mode.category.is_none());
        let of_speaker = concerned.filter(|_| needs_speaker).map(|speaker| &speaker.fix);
        let docs = mode.map(|mode| &mode.docs).filter(|docs| !docs.is_empty());
        Wording {
            title: capitalised(fill(&self.headline())) + ": {clause}",
            why: capitalised(fill(&why.join(" "))),
            fix: mode
                .iter()
                .flat_map(|mode| &mode.fix)
                .chain(of_speaker)
                .map(|it| capitalised(fill(it)))
                .collect(),
            owner: mode.and_then(|mode| mode.owner.as_deref()).unwrap_or(match self.scope() {
                Scope::Workload => "Workload owner",
                _ => "Cluster operator",
            }),
            next_check: fill(self.next_check(is_windows || self.is_windows)),
            docs: docs.or(speaker.map(|speaker| &speaker.docs)).map_or(&[], Vec::as_slice),
        }
    }

    /// A mode that is not about the speaker still says whom it hit.
    fn headline(&self) -> String {
        let mode = self.advising_mode().or(self.mode.filter(|mode| mode.title.starts_with("{who}")));
        let title = mode.map_or("{who} reports an error", |mode| &mode.title);
        let is_elsewhere = |speaker: &Program| {
            speaker.category != self.category() && self.category() != Category::Unknown && !speaker.has_codes
        };
        let adds_speaker = !title.contains("{who}")
            && self.scope() != Scope::Workload
            && self.speaker.is_some_and(is_elsewhere);
        if adds_speaker { format!("{title}, which affects {{who}}") } else { title.into() }
    }

    pub(crate) fn precision(&self) -> Precision {
        let unstated = if self.is_refusal() { Precision::General } else { Precision::Vague };
        self.mode.map_or(unstated, |mode| mode.precision)
    }

    /// Azure's message gives a reason even where no mode knows its words.
    fn is_refusal(&self) -> bool {
        self.message.is_some() && self.speaker.is_some_and(|speaker| speaker.has_codes)
    }

    fn next_check(&self, is_windows: bool) -> &'a str {
        let runs_here =
            |check: &&str| !is_windows || check.starts_with("az ") || check.starts_with("kubectl ");
        let of_mode = self.advising_mode().and_then(|mode| mode.next_check.as_deref()).filter(runs_here);
        let on_windows =
            self.speaker.and_then(|speaker| speaker.windows_check.as_deref()).filter(|_| is_windows);
        let of_speaker = self.speaker.map(|speaker| speaker.next_check.as_str()).filter(runs_here);
        of_mode.or(on_windows).or(of_speaker).unwrap_or(if is_windows {
            "Get-WinEvent -LogName System -MaxEvents 50"
        } else {
            "journalctl -b -p err --no-pager | tail -50"
        })
    }

    /// Fills in what the tables know, and leaves the facts of the line.
    fn with_table_words(&self, text: &str, product: Option<&Product>) -> String {
        template::fill(&text.replace("{{", "{{{{"), |placeholder| {
            let known = match placeholder.name {
                "who" => Some(self.speaker.map_or("{program|a program}", |speaker| &speaker.name)),
                "meaning" => self.xid.map(|xid| xid.meaning.as_str()).or(placeholder.fallback),
                "replace" => Some(product.map_or("replace the node", |product| &product.replace)),
                "configure" => Some(product.map_or("the node's settings", |product| &product.configure)),
                "retry" => Some(product.map_or("run the operation again", |product| &product.retry)),
                _ => None,
            };
            match (known, placeholder.fallback) {
                (Some(words), _) => words.into(),
                (None, Some(fallback)) => format!("{{{}|{fallback}}}", placeholder.name),
                (None, None) => format!("{{{}}}", placeholder.name),
            }
        })
    }
}

/// A program's own name keeps its case.
fn capitalised(mut text: String) -> String {
    if let Some(rest) = text.strip_prefix("{program|a ") {
        return format!("{{program|A {rest}");
    }
    let is_name =
        ["containerd", "etcd", "systemd", "cloud-init", "runc", "kube"].iter().any(|it| text.starts_with(it));
    if let Some(first) = text.get_mut(..1).filter(|_| !is_name) {
        first.make_ascii_uppercase();
    }
    text
}
