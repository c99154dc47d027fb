//! `aks-triage ssh DEST...`

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::fs::DirBuilder;
use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};
use std::sync::{Arc, mpsc};
use std::thread;
use std::time::Duration;

use clap::Args;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use parking_lot::Mutex;

use super::common::Common;
use super::fleet::{self, FleetOutput};
use super::node;
use super::output::Output;
use super::status::{Failure, Status, note};
use crate::anonymize::anonymize;
use crate::fleet::Row;
use crate::redact::Redacted;
use crate::report::{Problem, Report};
use crate::scan::NodeRecord;
use crate::source::{Bundle, Remote, digest_script};
use crate::{Input, Options, Rules, repair};

/// By default, the sshd of a jump host starts to refuse logins when ten are under way.
const CAPTURES_AT_ONCE: u16 = 8;

#[derive(Args)]
pub(super) struct Arguments {
    /// [USER@]HOST, or a Host from your ssh config. Several give a fleet report
    #[arg(value_name = "DEST", required_unless_present = "print_script")]
    destinations: Vec<String>,
    /// The folder on DEST that holds the node's files, such as a mounted disk
    #[arg(long, value_name = "DIR", default_value = "/", allow_hyphen_values = true)]
    root: String,
    /// Also save the logs, unredacted, as a zip; with several DESTs, a folder for their zips
    #[arg(long, value_name = "FILE.zip")]
    save: Option<PathBuf>,
    /// Stop each capture after this long, and diagnose what has arrived
    #[arg(long, value_name = "SECONDS", default_value_t = 120, value_parser = clap::value_parser!(u32).range(1..))]
    timeout: u32,
    /// Then try the hosts that the node needs, from the node, and report the state now
    #[arg(long)]
    probe: bool,
    /// Print a script for `az vmss run-command`, whose reply `aks-triage -` diagnoses
    #[arg(long, conflicts_with_all = ["destinations", "save", "timeout", "probe", "ssh_args"])]
    print_script: bool,
    /// Options for ssh, such as -i KEY or -J JUMP_HOST
    #[arg(last = true, value_name = "SSH_ARGS")]
    ssh_args: Vec<OsString>,
}

/// What the captures of one command share.
struct Capturer<'a> {
    arguments: &'a Arguments,
    common: &'a Common,
    rules: &'static Rules,
    options: Options,
    progress: ProgressBar,
    may_prompt: bool,
}

pub(super) fn run(arguments: &Arguments, common: &Common) -> Status {
    if arguments.print_script {
        return Output::open(common, &[])?.finish(&digest_script(&arguments.root)).map(|()| 0);
    }
    let absolute = |path: &Option<PathBuf>| std::path::absolute(path.as_ref()?).ok();
    if arguments.save.is_some() && absolute(&arguments.save) == absolute(&common.output) {
        return Err(Failure("the report would replace the saved logs; choose another --output".into()));
    }
    let is_one = arguments.destinations.len() == 1;
    let capturer = Capturer {
        arguments,
        common,
        rules: common.load_rules()?,
        // A fleet's rows are anonymized whole, errors included.
        options: Options { anonymize: common.anonymize && is_one, ..common.options() },
        progress: progress(),
        may_prompt: is_one && io::stdin().is_terminal() && io::stderr().is_terminal(),
    };
    match &arguments.destinations[..] {
        [destination] => capturer.one(destination),
        _ => capturer.several(),
    }
}

impl Capturer<'_> {
    fn one(&self, destination: &str) -> Status {
        self.common.require_format("one node's report", &node::FORMATS)?;
        let output = Output::open(self.common, &[])?;
        let (report, saved) = self.capture(destination, self.arguments.save.as_deref());
        self.progress.finish_and_clear();
        let status = node::show(&report?, output, self.common.format)?;
        saved.map(|()| status)
    }

    fn several(&self) -> Status {
        self.common.require_format("a fleet's report", &fleet::FORMATS)?;
        let mut output = FleetOutput::new(Output::open(self.common, &[])?, self.common.format);
        if let Some(folder) = &self.arguments.save {
            create_private_folder(folder).map_err(|error| cannot_save(folder, &error))?;
        }
        let destinations: BTreeSet<_> = self.arguments.destinations.iter().collect();
        let workers = destinations.len().min(self.common.jobs.unwrap_or(CAPTURES_AT_ONCE).into());
        let queue = Mutex::new(destinations.into_iter());
        let next = || queue.lock().next();
        let (sender, rows) = mpsc::channel();
        let mut all_saved = Ok(());
        thread::scope(|scope| {
            for sender in vec![sender; workers] {
                // A pool each: in a shared one, a node that stalls would use up another's time.
                let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build();
                let pool =
                    pool.map_err(|error| Failure(format!("cannot start threads ({error}); try --jobs 1")))?;
                let work = move || std::iter::from_fn(next).try_for_each(|it| sender.send(self.row(it)).ok());
                scope.spawn(move || pool.install(work));
            }
            rows.into_iter().try_for_each(|(row, saved)| {
                all_saved = std::mem::replace(&mut all_saved, Ok(())).and(saved);
                self.progress.suspend(|| output.add(row))
            })
        })?;
        self.progress.finish_and_clear();
        let status = output.finish()?;
        all_saved.map(|()| status)
    }

    fn row(&self, destination: &str) -> (Row, Result<(), Failure>) {
        let path = self.arguments.save.as_ref().map(|folder| folder.join(zip_name(destination)));
        let (report, saved) = self.capture(destination, path.as_deref());
        let row = match report {
            Ok(report) => Row::Report(Box::new(report)),
            Err(Failure(error)) => {
                Row::Error { input: Redacted::new(destination), error: Redacted::new(&error) }
            }
        };
        (if self.common.anonymize { row.anonymized(destination) } else { row }, saved)
    }

    /// The report, and whether the logs were saved as asked. Either can fail without costing the other.
    fn capture(
        &self,
        destination: &str,
        save: Option<&Path>,
    ) -> (Result<Report, Failure>, Result<(), Failure>) {
        let bundle =
            match save.map(|path| Bundle::create(path).map_err(|it| cannot_save(path, &it))).transpose() {
                Ok(bundle) => bundle,
                Err(failure) => return (Err(failure), Ok(())),
            };
        let (bar, host) = (self.progress.clone(), destination.to_owned());
        let remote = Arc::new(Remote {
            destination: destination.into(),
            root: self.arguments.root.clone(),
            ssh_args: self.arguments.ssh_args.clone(),
            timeout: Duration::from_secs(self.arguments.timeout.into()),
            may_prompt: self.may_prompt,
            bundle: Mutex::new(bundle),
            progress: Box::new(move |file, bytes| {
                if !bar.is_hidden() {
                    bar.set_message(Redacted::new(&format!("{host}: {file}")).to_string());
                    bar.inc(bytes);
                }
            }),
        });
        let report = self.diagnose(&remote);
        let bundle = remote.bundle.lock().take();
        let saved = bundle.zip(save).map_or(Ok(()), |(bundle, path)| self.save(bundle, path));
        (report, saved)
    }

    fn diagnose(&self, remote: &Arc<Remote>) -> Result<Report, Failure> {
        let (mut report, record) = crate::examine(&[Input::ssh(remote.clone())], self.rules, &self.options)?;
        if self.arguments.probe {
            // A probe that fails must not cost the diagnosis.
            match self.probe(remote, &report, &record) {
                Ok(now) => repair::add_probe(&mut report, now),
                Err(Failure(why)) => {
                    let (file, what) = (Redacted::new("probe"), Redacted::new(&why));
                    report.coverage.problems.push(Problem { file, what, decisive: false });
                }
            }
        }
        Ok(if self.options.anonymize { anonymize(report) } else { report })
    }

    /// The report on what the probe prints. The node's logs tell which hosts to try.
    fn probe(&self, remote: &Remote, report: &Report, record: &NodeRecord) -> Result<Report, Failure> {
        let endpoints = repair::endpoints(report, record, self.rules);
        let script = repair::probe_script(report, &endpoints).map_err(|why| Failure(why.into()))?;
        let output = Input::bytes("probe", remote.run(script).map_err(Failure)?);
        let now = crate::diagnose(&[output], self.rules, &Options::default())?;
        if now.probe.is_none() {
            return Err(Failure("it printed no result; check that the node has curl".into()));
        }
        Ok(now)
    }

    fn save(&self, bundle: Bundle, path: &Path) -> Result<(), Failure> {
        if let Some(path) = bundle.finish().map_err(|error| cannot_save(path, &error))? {
            let message = format!("saved {}; it is unredacted and may hold secrets", path.display());
            self.progress.suspend(|| note(&message));
        }
        Ok(())
    }
}

/// It draws only on a terminal, and only once logs arrive, so that it never covers a prompt of ssh.
fn progress() -> ProgressBar {
    let style = ProgressStyle::with_template("{spinner} {binary_bytes} in {elapsed}  {wide_msg}");
    let style = style.unwrap_or_else(|_| ProgressStyle::default_spinner());
    ProgressBar::no_length().with_style(style).with_finish(ProgressFinish::AndClear)
}

/// A file name that is valid everywhere, and differs for different destinations.
fn zip_name(destination: &str) -> String {
    let safe = |c: char| {
        if c.is_alphanumeric() || "@.-_".contains(c) { c.into() } else { format!("%{:02X}", c as u32) }
    };
    destination.chars().map(safe).collect::<String>() + ".zip"
}

fn create_private_folder(folder: &Path) -> io::Result<()> {
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(folder)
}

fn cannot_save(path: &Path, error: &io::Error) -> Failure {
    let reason = match error.kind() {
        io::ErrorKind::NotFound => "its folder does not exist".into(),
        _ => error.to_string(),
    };
    Failure(format!("cannot save to {}: {reason}; choose another --save", path.display()))
}
