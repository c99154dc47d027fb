//! How provisioning ended: the code, what it meant in that generation, and where the trace stopped.

use chrono::{NaiveDate, TimeDelta};

use super::clock::Clock;
use super::generation::Generations;
use super::roster::Share;
use crate::rules::Rules;
use crate::rules::schema::{Category, LogKind, Step, names};
use crate::scan::{Example, NodeRecord, Source, Stop, Story};
use crate::window::Time;

/// What `timeout` returns, and what it returns when it has to kill.
const TIME_LIMIT_CODES: [u32; 2] = [124, 137];
/// A wrapper returns this for any failure, so any other code says more.
const GENERIC_CODE: u32 = 1;
/// What a shell returns for a script that it cannot parse, and what observes that.
const SYNTAX_CODE: u32 = 2;
const SYNTAX_ERROR: &str = "script.syntax-error";

#[derive(Default)]
pub(super) struct Outcome<'a> {
    /// The logs that speak of the last run; older status files and stray text are left out.
    pub stories: Vec<&'a Story>,
    /// The script's own log. Other logs only repeat its tail.
    pub trace: Option<&'a Story>,
    pub code: Option<u32>,
    pub name: Option<String>,
    pub generation: Option<&'static str>,
    /// Set if and only if provisioning failed.
    pub failure: Option<Failure<'a>>,
    pub started: Option<Time>,
    pub ended: Option<Time>,
}

pub(super) struct Failure<'a> {
    pub step: Option<&'a Step>,
    /// The line that says so.
    pub evidence: &'a Example,
}

/// The stories of the last run, searched for what the result signals saw.
struct Results<'s, 'a> {
    stories: &'s [&'a Story],
    rules: &'a Rules,
}

impl<'a> Results<'_, 'a> {
    /// Each line that made the observation `name`, with its signal's id, except those about another extension.
    fn lines(&self, name: &'static str, kinds: &[LogKind]) -> Vec<(&'a str, &'a Example)> {
        let stories = self.stories.iter().filter(|story| kinds.is_empty() || kinds.contains(&story.kind));
        let named = stories.flat_map(|story| story.current_tallies()).filter_map(|(source, _, tally)| {
            let Source::Signal(index) = source else { return None };
            let signal = self.rules.signals.get(index).filter(|signal| signal.observation() == name)?;
            Some((signal.id.as_str(), &*tally.last))
        });
        let mut lines: Vec<_> =
            named.filter(|(_, line)| line.fact("provisions").is_none_or(|it| it != "no")).collect();
        lines.sort_by_key(|(_, line)| (&line.file, line.position()));
        lines
    }

    fn codes(&self, name: &'static str, kinds: &[LogKind]) -> Vec<(u32, &'a Example)> {
        let mut lines = self.lines(name, kinds);
        // The signal that bears the observation's name is the surest; others may have read someone's prose.
        lines.sort_by_key(|(signal, _)| *signal != name);
        lines.into_iter().filter_map(|(_, line)| Some((line.fact("code")?.parse().ok()?, line))).collect()
    }

    /// The failing code and the line that gives it, from the most trustworthy place that has one.
    fn failing_code(&self, trace: Option<&'a Story>) -> Option<(u32, &'a Example)> {
        let trace_succeeded = trace.is_some_and(|trace| trace.runs.last.finished);
        let kinds: &[_] =
            if trace_succeeded { &[LogKind::Message] } else { &[LogKind::Status, LogKind::Message] };
        let tails = self.stories.iter().copied().filter(|story| kinds.contains(&story.kind));
        let traces = trace.into_iter().chain(tails).filter(|story| !story.runs.last.finished);
        let traced = traces.filter_map(|story| story.runs.last.exit()).map(|(code, line)| (*code, line));
        let (own, outer) = (self.codes(names::CODE, kinds), self.codes(names::STATUS, kinds));
        // Where the two agree, the extension's sentence is the better quote.
        let agreed = outer.iter().filter(|(code, _)| own.first().is_some_and(|(own, _)| own == code));
        let reported = agreed.chain(&own).chain(&outer).copied();
        let mut codes: Vec<_> = reported.chain(traced).filter(|(code, _)| *code != 0).collect();
        if !trace_succeeded && codes.is_empty() && !self.reports_success() {
            codes.extend(self.handlers_last_word());
        }
        codes.into_iter().min_by_key(|(code, _)| *code == GENERIC_CODE)
    }

    /// The handler's log keeps every run.
    fn handlers_last_word(&self) -> Option<(u32, &'a Example)> {
        let kinds = &[LogKind::Handler];
        let failures = self.codes(names::CODE, kinds).into_iter().chain(self.codes(names::STATUS, kinds));
        let (code, line) =
            failures.max_by_key(|(code, line)| (*code != GENERIC_CODE, line.stamp, line.line))?;
        let succeeded_later = self.lines(names::SUCCEEDED, kinds).iter().any(|(_, it)| it.stamp > line.stamp);
        (code != 0 && !succeeded_later).then_some((code, line))
    }

    fn reports_success(&self) -> bool {
        self.codes(names::CODE, &[]).iter().any(|(code, _)| *code == 0)
    }
}

impl<'a> Outcome<'a> {
    pub(super) fn of(record: &'a NodeRecord, rules: &'a Rules, share: &Share, clock: Clock) -> Self {
        let stories = current_stories(record, rules, share);
        let own: Vec<_> = stories.iter().copied().filter(|story| share.owns(story)).collect();
        let trace =
            own.iter().copied().find(|story| matches!(story.kind, LogKind::Provision | LogKind::Windows));
        let results = Results { stories: &own, rules };
        let (started, ended) = run_times(&results, trace, clock);
        let clues = results.lines(names::GENERATION, &[]).into_iter().map(|(_, line)| line);
        let date = started.or_else(|| any_date(&stories)).map(|time| time.date_naive());
        let generations = Generations::from_clues(clues, date);

        let succeeded = trace.map_or_else(
            || results.reports_success() || own.iter().any(|story| story.runs.last.finished),
            |trace| trace.runs.last.finished,
        );
        let error_name = results
            .lines(names::ERROR_NAME, &[])
            .into_iter()
            .filter(|_| !succeeded)
            .find_map(|(_, line)| generations.code_named(&line.fact("name")?).map(|row| (row, line)));
        let failing = match (results.failing_code(trace), error_name) {
            (None | Some((GENERIC_CODE, _)), Some((row, line))) => Some((row.code, line)),
            (failing, _) => failing,
        };
        let wording = results.lines(names::WORDING, &[]).into_iter().filter(|_| !succeeded);
        let wording = wording
            .filter_map(|(id, evidence)| Some(Failure { step: Some(rules.step(id)?), evidence }))
            .next();

        let generation = generations.certain();
        let mut outcome =
            Self { stories, trace, code: None, name: None, generation, failure: None, started, ended };
        match failing {
            Some((code, evidence)) => {
                let named = error_name.map(|(row, _)| row).filter(|row| row.code == code);
                let exits_with_it = outcome.stories.iter().any(|story| explicit_stop(story, code).is_some());
                let is_shells =
                    code == SYNTAX_CODE && !exits_with_it && !results.lines(SYNTAX_ERROR, &[]).is_empty();
                let row = named.or_else(|| generations.meaning(code, exits_with_it).filter(|_| !is_shells));
                let is_time_limit = TIME_LIMIT_CODES.contains(&code) && !exits_with_it;
                let traced_name =
                    outcome.stories.iter().find_map(|story| story.runs.last.code_names.get(&code));
                let traced_name = traced_name.filter(|_| !is_time_limit && !is_shells && named.is_none());
                let step = traced_name.map_or_else(|| rules.step_of(&row?), |name| rules.step_named(name));
                let step = step
                    .filter(|step| step.category != Category::Unknown)
                    .or(wording.and_then(|it| it.step))
                    .or(step);
                outcome.code = Some(code);
                outcome.name = traced_name.cloned().or_else(|| Some(row?.name?.to_string()));
                outcome.failure =
                    Some(Failure { step: step.or_else(|| rules.step(names::UNSPECIFIED_STEP)), evidence });
            }
            None if wording.is_some() => outcome.failure = wording,
            None => outcome.code = succeeded.then_some(0),
        }
        let under_way = outcome
            .task_under_way()
            .filter(|_| outcome.hit_time_limit())
            .and_then(|task| rules.step_traced_as(task));
        if let Some(failure) = &mut outcome.failure {
            failure.step = under_way.or(failure.step);
        }
        outcome
    }

    /// The trace's name for the step in which it stops.
    pub(super) fn task_under_way(&self) -> Option<&'a str> {
        let (story, stop) = self.stop()?;
        Some(&story.runs.last.steps.all.get(stop.step?)?.title)
    }

    pub(super) fn step(&self) -> Option<&'a Step> {
        self.failure.as_ref()?.step
    }

    pub(super) fn hit_time_limit(&self) -> bool {
        self.code.is_some_and(|code| TIME_LIMIT_CODES.contains(&code))
    }

    /// Where the last run in `story` ended, unless it ended well.
    pub(super) fn stop_in(&self, story: &'a Story) -> Option<&'a Stop> {
        let run = &story.runs.last;
        let exit = || if self.hit_time_limit() { None } else { run.stops.last() };
        let stop = self.code.and_then(|code| explicit_stop(story, code)).or_else(exit).unwrap_or(&run.tail);
        (!run.finished && self.code != Some(0)).then_some(stop)
    }

    /// The story that shows the failed step best, and the place in it.
    pub(super) fn stop(&self) -> Option<(&'a Story, &'a Stop)> {
        let tails = self.stories.iter().copied().filter(|_| self.trace.is_none());
        let stops =
            self.trace.into_iter().chain(tails).filter_map(|story| Some((story, self.stop_in(story)?)));
        stops.min_by_key(|(_, stop)| stop.command.is_none())
    }
}

fn explicit_stop(story: &Story, code: u32) -> Option<&Stop> {
    story.runs.last.stops.iter().rfind(|stop| stop.exit.as_ref().is_some_and(|(known, _)| *known == code))
}

fn current_stories<'a>(record: &'a NodeRecord, rules: &Rules, share: &Share) -> Vec<&'a Story> {
    fn sequence(story: &Story) -> Option<(&str, u32)> {
        let (folder, file) = story.file.rsplit_once('/').unwrap_or(("", &story.file));
        Some((folder, file.to_lowercase().strip_suffix(".status")?.parse().ok()?))
    }
    let is_superseded = |story: &Story| {
        let all = || record.stories.iter().filter_map(sequence);
        sequence(story)
            .is_some_and(|(folder, number)| all().any(|other| other.0 == folder && other.1 > number))
    };
    let has_known_logs = record.files.iter().any(|file| file.kind != LogKind::Message);
    // Among real logs, unknown text counts only if it is a saved error.
    let gives_status =
        |story: &Story| !Results { stories: &[story], rules }.lines(names::STATUS, &[]).is_empty();
    let is_clutter = |story: &Story| story.stray && has_known_logs && !gives_status(story);
    share.stories(record).filter(|story| !is_superseded(story) && !is_clutter(story)).collect()
}

fn run_times(results: &Results<'_, '_>, trace: Option<&Story>, clock: Clock) -> (Option<Time>, Option<Time>) {
    let clocks = trace
        .into_iter()
        .flat_map(|trace| &trace.runs.last.steps.clocks)
        .map(|(_, stamp)| clock.time(*stamp));
    let reported =
        || results.lines(names::STARTED, &[]).into_iter().filter_map(|(_, line)| clock.time_of(line)).min();
    let started = clocks.clone().next().or_else(reported);
    let seconds = results
        .lines(names::DURATION, &[])
        .into_iter()
        .find_map(|(_, line)| line.fact("seconds")?.parse::<u32>().ok());
    let by_duration =
        started.zip(seconds).and_then(|(start, it)| start.checked_add_signed(TimeDelta::seconds(it.into())));
    (started, clocks.max().max(by_duration))
}

fn any_date(stories: &[&Story]) -> Option<Time> {
    let stamps =
        stories.iter().flat_map(|story| story.current_tallies()).filter_map(|(_, _, tally)| tally.last.stamp);
    let first_release = NaiveDate::from_ymd_opt(2016, 1, 1)?;
    stamps.map(|stamp| stamp.time).filter(|time| time.date_naive() > first_release).max()
}
