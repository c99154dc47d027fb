//! Chooses the lines that a cause quotes.

use super::facts::last_words;
use super::finding::Finding;
use super::history::SHORTEST_QUIET;
use super::judge::Judge;
use super::observation::{Observation, Origin};
use super::rank::{Ranked, Root};
use crate::logs::errors::is_alarming;
use crate::logs::mask;
use crate::logs::trace::tells_of_error;
use crate::report::{Category, Evidence};
use crate::rules::schema::{LogKind, Tier, names};
use crate::scan::{Example, Source};

pub(super) const MOST_QUOTES: usize = 8;
const MOST_LOOSE_ERRORS: usize = 4;
/// Errors within this many lines of each other are about one event.
const NEARBY_LINES: u64 = 12;

impl<'o, 'a> Judge<'o, 'a> {
    /// The most telling first, and none twice.
    pub(super) fn proof(&self, ranked: &Ranked<'o, 'a>, is_first: bool) -> Vec<Evidence> {
        let mut quotes = match &ranked.root {
            Root::Finding(finding) => self.quotes_of_finding(finding),
            Root::Step(_) => {
                let command = self.failed_command().into_iter().flat_map(|it| self.quotes_of(it));
                command
                    .chain(self.outcome.failure.iter().map(|failure| self.quote(failure.evidence)))
                    .collect()
            }
        };
        if is_first {
            quotes.extend(self.loose_errors(ranked).into_iter().map(|it| it.quote(self.clock, true)));
        }
        let mut proof: Vec<Evidence> = Vec::new();
        for quote in quotes.into_iter().filter(|quote| !quote.text.trim().is_empty()) {
            let repeats =
                |known: &Evidence| mask(&known.text) == mask(&quote.text) && known.line == quote.line;
            if proof.len() < MOST_QUOTES
                && !proof.iter().any(|known| known.text == quote.text || repeats(known))
            {
                proof.push(quote);
            }
        }
        proof
    }

    pub(super) fn failed_command(&self) -> Option<&'o Observation<'a>> {
        self.observations.named(names::FAILED_COMMAND).first()
    }

    fn quotes_of_finding(&self, finding: &Finding<'_, '_>) -> Vec<Evidence> {
        let lead = finding.lead;
        let mut quotes = self.quotes_of(lead);
        if lead.kind == LogKind::Message
            && self.period.since.is_none()
            && mask(&lead.first.message()) != mask(&lead.last.message())
        {
            quotes.push(self.quote(lead.first));
        }
        quotes.extend(finding.others.iter().take(3).map(|it| it.quote(self.clock, true)));
        let command = self.failed_command().filter(|_| lead.origin == Origin::FailedStep);
        // A script says what it could not do; the command's own output says why.
        let mut output = command.into_iter().flat_map(|it| &it.output);
        let first_error = output.find(|line| {
            line.file == lead.last.file && line.line <= lead.last.line && tells_of_error(&line.message())
        });
        // curl -v says it twice.
        let is_news =
            |line: &&&Example| !lead.last.message().contains(line.message().trim_start_matches("* "));
        quotes.extend(first_error.filter(is_news).map(|line| self.quote(line)));
        quotes.extend(command.map(|it| it.quote(self.clock, true)));
        quotes
    }

    /// A unit's last words say more than its exit; a command's output follows the command.
    fn quotes_of(&self, observation: &Observation<'_>) -> Vec<Evidence> {
        let words = last_words(observation).map(|line| self.quote(&line));
        let output = observation.output.iter().map(|line| self.quote(line));
        words.into_iter().chain([observation.quote(self.clock, true)]).chain(output).collect()
    }

    fn quote(&self, line: &Example) -> Evidence {
        Evidence { time: self.clock.shown(self.clock.time_of(line)), ..line.quote(true) }
    }

    /// The other errors in a message may say what no rule knows: any of them if the
    /// cause is vague, and those close to it if it is specific.
    fn loose_errors(&self, ranked: &Ranked<'o, 'a>) -> Vec<&'o Observation<'a>> {
        let specific =
            ranked.finding().filter(|finding| finding.rule.tier == Tier::Specific).map(|it| it.lead.last);
        let is_near = |line: &Example| {
            specific.is_none_or(|it| it.file == line.file && it.line.abs_diff(line.line) <= NEARBY_LINES)
        };
        let wrappers = ranked.symptoms.iter().filter(|it| it.rule.category == Category::Unknown);

        let results =
            [names::STATUS, names::WORDING].into_iter().flat_map(|name| self.observations.named(name));
        let findings = wrappers.chain(ranked.finding()).flat_map(Finding::observations);
        let told: Vec<&Example> = findings.chain(results).flat_map(|it| [it.first, it.last]).collect();

        let since = ranked.finding().and_then(Finding::first_time).map(|start| start - SHORTEST_QUIET);
        let is_loose = |it: &&Observation<'_>| {
            (it.source == Source::ErrorLine
                && it.last_time().zip(since).is_none_or(|(seen, since)| seen >= since)
                && it.origin <= Origin::Logged
                && is_near(it.last))
                && it.last.program().is_none_or(|program| program != "systemd" || specific.is_none())
                && is_error_sentence(&it.last.message())
                && !told.iter().any(|line| line.shares_line_with(it.last))
        };
        let mut errors: Vec<_> = self.observations.iter().filter(is_loose).collect();
        errors.sort_by_key(|it| (&it.last.file, it.last.position()));
        // The first errors tend to give the reason, and the last the result.
        if errors.len() > MOST_LOOSE_ERRORS {
            errors.drain(MOST_LOOSE_ERRORS - 1..errors.len() - 1);
        }
        errors
    }
}

/// As opposed to a key of the JSON around an error, a lead-in, or a pointer to the documentation.
fn is_error_sentence(text: &str) -> bool {
    let is_json_log = ["{\"log\":", "{\"level\":"].iter().any(|start| text.starts_with(start));
    is_alarming(text.as_bytes())
        && text.split(' ').count() >= 4
        && (is_json_log || !text.starts_with(['"', '{', '+']))
        && !text.contains("aka.ms/")
        && !text.ends_with("following error:")
}
