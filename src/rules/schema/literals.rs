//! Finds the plain text that a pattern cannot match without, for the prefilter.

use regex_syntax::ParserBuilder;
use regex_syntax::hir::{Class, Hir, HirKind, Look};
use serde::{Deserialize, Serialize};

/// Shorter text than this is on nearly every line.
pub(super) const SHORTEST: usize = 3;
/// Any pattern up to this size compiles.
const LARGEST: usize = 20_000;
/// Text at least this long costs the prefilter next to nothing.
pub(crate) const LONG: usize = 11;
/// What the logs of a healthy node are full of, in lower case.
pub(crate) const ROUTINE_TEXT: &str = include_str!("../../../rules/routine-words.txt");

/// Lower-case alternatives, one of which stands in every match.
type AnyOf = Vec<String>;

/// What is known of a pattern without compiling it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Literals {
    /// Every match holds one of each; the most selective comes first.
    pub required: Vec<AnyOf>,
    /// What the prefilter looks for. It compares shapes, in which `\d{4}` is plain text too.
    pub sought: AnyOf,
    /// Those of `required` that are left to look for once `sought` is found, which leaves its digits open.
    pub unproven: Vec<AnyOf>,
    /// The names of its groups.
    pub captures: Vec<String>,
    /// Whether it has a `^` or a `$`.
    pub anchored: bool,
    /// Whether it matches just the first of `required`, and so needs no regex.
    pub is_plain: bool,
    /// The lower-case text with which every match starts. It may be empty.
    pub opening: String,
    /// Whether every match starts where the line does.
    pub opens_line: bool,
}

pub(super) fn parse(pattern: &str) -> Result<Hir, String> {
    let hir = ParserBuilder::new().unicode(false).utf8(false).build().parse(pattern).map_err(|error| {
        let reason = match &error {
            regex_syntax::Error::Parse(error) => error.kind().to_string(),
            regex_syntax::Error::Translate(error) => error.kind().to_string(),
            other => other.to_string(),
        };
        format!("the pattern '{pattern}' is not valid: {reason}")
    })?;
    if size(&hir) > LARGEST {
        return Err(format!("the pattern '{pattern}' is too big; lower the counts in its braces"));
    }
    Ok(hir)
}

impl Literals {
    pub(crate) fn of(pattern: &str) -> Result<Self, String> {
        let hir = parse(pattern)?;
        let required = most_selective_first(&hir);
        if required.is_empty() {
            return Err(format!(
                "the pattern '{pattern}' needs {SHORTEST} or more plain characters in a row that every match \
                 holds (leave out (?i): case is always ignored)"
            ));
        }
        let mut captures = Vec::new();
        capture_names(&hir, &mut captures);
        let looks = hir.properties().look_set();
        let has_only_plain_groups = pattern.split("(?").skip(1).all(|group| group.starts_with(':'));
        let is_plain =
            looks.is_empty() && has_only_plain_groups && exactly(&hir).as_ref() == required.first();
        let opens_line = hir.properties().look_set_prefix().contains(Look::Start);
        let with_digits = most_selective_first(&with_zeros(&hir));
        let sought = with_digits.iter().chain(&required).next().cloned().unwrap_or_default();
        let is_proven =
            |any_of: &AnyOf| *any_of == sought && !any_of.concat().contains(|c: char| c.is_ascii_digit());
        let unproven = required.iter().filter(|any_of| !is_proven(any_of)).cloned().collect();
        Ok(Self {
            required,
            sought,
            unproven,
            captures,
            anchored: looks.contains_anchor(),
            is_plain,
            opening: opening(&hir),
            opens_line,
        })
    }
}

/// About how many states `hir` compiles to, which is known long before compiling it would tell.
fn size(hir: &Hir) -> usize {
    match hir.kind() {
        HirKind::Literal(literal) => literal.0.len(),
        HirKind::Class(Class::Bytes(class)) => class.ranges().len().max(1),
        HirKind::Class(Class::Unicode(class)) => class.ranges().len().max(1) * 16,
        HirKind::Repetition(repetition) => {
            let copies = repetition.max.unwrap_or(repetition.min).max(1);
            size(&repetition.sub).saturating_add(1).saturating_mul(copies as usize)
        }
        other => other.subs().iter().map(size).fold(1, usize::saturating_add),
    }
}

fn most_selective_first(hir: &Hir) -> Vec<AnyOf> {
    let mut required = required(hir);
    required.retain(|any_of| shortest(any_of) >= SHORTEST);
    required.sort_by_cached_key(|any_of| std::cmp::Reverse((is_telling(any_of), shortest(any_of))));
    required
}

/// `hir` with zeros for each fixed number of digits among its parts.
fn with_zeros(hir: &Hir) -> Hir {
    let is_digit = |hir: &Hir| matches!(hir.kind(), HirKind::Class(Class::Bytes(class)) if class.iter().all(|it| it.start().is_ascii_digit() && it.end().is_ascii_digit()));
    match hir.kind() {
        HirKind::Concat(parts) => Hir::concat(parts.iter().map(with_zeros).collect()),
        HirKind::Repetition(it) if it.max == Some(it.min) && is_digit(&it.sub) => {
            Hir::literal(vec![b'0'; it.min as usize])
        }
        _ => hir.clone(),
    }
}

fn opening(hir: &Hir) -> String {
    match hir.kind() {
        HirKind::Literal(_) => exactly(hir).unwrap_or_default().concat(),
        HirKind::Capture(capture) => opening(&capture.sub),
        HirKind::Concat(parts) => parts
            .iter()
            .find(|part| !matches!(part.kind(), HirKind::Look(_)))
            .map(opening)
            .unwrap_or_default(),
        _ => String::new(),
    }
}

fn shortest(any_of: &AnyOf) -> usize {
    any_of.iter().map(String::len).min().unwrap_or(0)
}

fn is_telling(any_of: &AnyOf) -> bool {
    any_of.iter().all(|literal| literal.len() >= LONG && !ROUTINE_TEXT.contains(literal.trim()))
}

fn required(hir: &Hir) -> Vec<AnyOf> {
    match hir.kind() {
        HirKind::Literal(_) => exactly(hir).into_iter().collect(),
        HirKind::Capture(capture) => required(&capture.sub),
        HirKind::Repetition(repetition) if repetition.min > 0 => required(&repetition.sub),
        HirKind::Alternation(branches) => {
            let best = |branch| required(branch).into_iter().max_by_key(shortest);
            let any_of: Option<Vec<AnyOf>> = branches.iter().map(best).collect();
            any_of.map(|sets| sets.concat()).into_iter().collect()
        }
        HirKind::Concat(parts) => {
            let mut sets = Vec::new();
            let mut run = vec![String::new()];
            for part in parts {
                let whole = exactly(part);
                match whole.as_ref().and_then(|next| product(&run, next)) {
                    Some(longer) => run = longer,
                    None => {
                        if whole.is_none() {
                            sets.extend(required(part));
                        }
                        sets.push(std::mem::replace(&mut run, whole.unwrap_or_else(|| vec![String::new()])));
                    }
                }
            }
            sets.push(run);
            sets
        }
        _ => Vec::new(),
    }
}

/// Every text that `hir` can match, if there are only a few.
fn exactly(hir: &Hir) -> Option<AnyOf> {
    match hir.kind() {
        HirKind::Empty | HirKind::Look(_) => Some(vec![String::new()]),
        HirKind::Literal(literal) => Some(vec![str::from_utf8(&literal.0).ok()?.to_ascii_lowercase()]),
        HirKind::Capture(capture) => exactly(&capture.sub),
        HirKind::Alternation(branches) => {
            branches.iter().map(exactly).collect::<Option<Vec<_>>>().map(|sets| sets.concat())
        }
        HirKind::Concat(parts) => {
            parts.iter().try_fold(vec![String::new()], |run, part| product(&run, &exactly(part)?))
        }
        _ => None,
    }
}

fn product(heads: &AnyOf, tails: &AnyOf) -> Option<AnyOf> {
    const MOST: usize = 32;
    (heads.len() * tails.len() <= MOST).then(|| {
        heads.iter().flat_map(|head| tails.iter().map(move |tail| format!("{head}{tail}"))).collect()
    })
}

fn capture_names(hir: &Hir, names: &mut Vec<String>) {
    if let HirKind::Capture(capture) = hir.kind() {
        names.extend(capture.name.as_deref().map(String::from));
    }
    hir.kind().subs().iter().for_each(|sub| capture_names(sub, names));
}

#[cfg(test)]
mod tests {
    use super::Literals;

    fn required(pattern: &str) -> Vec<Vec<String>> {
        Literals::of(pattern).unwrap().required
    }

    #[test]
    fn the_longest_required_text_comes_first() {
        assert_eq!(required(r"dial TCP \S+ i/o timeout"), [[" i/o timeout"], ["dial tcp "]]);
    }

    #[test]
    fn text_that_healthy_logs_are_full_of_comes_last() {
        assert_eq!(required("Reached target .*Emergency Mode"), [["emergency mode"], ["reached target "]]);
    }

    #[test]
    fn a_choice_of_plain_texts_needs_no_regex() {
        let is_plain = |pattern| Literals::of(pattern).unwrap().is_plain;
        assert!(is_plain("no (?:disk|space) left"));
        assert!(!["^no disk", "no (?<what>disk)", "(?-i:No) disk", "no disks?"].into_iter().any(is_plain));
    }

    #[test]
    fn the_opening_is_what_every_match_starts_with() {
        let opening = |pattern| Literals::of(pattern).unwrap().opening;
        assert_eq!([r"\bNo (?:disk|space)", r"^(?<what>No \w+) left"].map(opening), ["no ", "no "]);
        assert_eq!(["(?:no )?disk", "(?:disk|space) left", r"\w+ left"].map(opening), ["", "", ""]);
    }

    #[test]
    fn a_fixed_number_of_digits_is_sought_as_zeros() {
        assert_eq!(Literals::of(r"F\d{4} .*\.go:").unwrap().sought, ["f0000 "]);
        assert_eq!(Literals::of(r"F\d{3,4} .*\.go:").unwrap().sought, [".go:"]);
        assert_eq!(Literals::of(r"\xb0\d{2} too hot").unwrap().sought, [" too hot"]);
    }

    #[test]
    fn alternatives_join_their_neighbours() {
        assert_eq!(required("(?<unit>kubelet|etcd) died"), [["kubelet died", "etcd died"]]);
    }

    #[test]
    fn optional_text_is_not_required() {
        assert_eq!(required("(a very long prefix )?lock"), [["lock"]]);
        assert!(Literals::of(r"(failed|\d+)").is_err());
    }
}
