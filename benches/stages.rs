//! Each stage on its own, on one thread, over a 9 MB bundle.

mod data;

use std::hint::black_box;

use aks_triage::{Input, Rules, internals};
use criterion::{Criterion, Throughput};

fn main() -> data::Result<()> {
    rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global()?;
    let rules = Rules::builtin()?;
    let files = data::node(1, 9_000_000);
    let (bundle, syslog) = (Input::bytes("aks_logs.zip", data::zip(&files)?), &files[0].1);
    let quiet = Input::bytes("syslog", syslog.clone());
    let crash_loop = Input::bytes("syslog", data::Log::new(40).syslog(syslog.len()));
    let record = internals::scan(&rules, Input::path("testdata/aks_logs.zip"), false)?;
    let report = internals::diagnose(&rules, &record, None)?;

    let mut criterion = Criterion::default().sample_size(20).configure_from_args();
    let mut bytes = criterion.benchmark_group("9 MB");
    bytes.throughput(Throughput::BytesDecimal(syslog.len() as u64));
    bytes.bench_function("inflate", |it| it.iter(|| internals::inflate(&bundle)));
    bytes.bench_function("prefilter", |it| it.iter(|| internals::prefilter(&rules, syslog)));
    bytes.bench_function("match, quiet", |it| it.iter(|| internals::scan(&rules, quiet.clone(), false)));
    bytes.bench_function("match, crash loop", |it| {
        it.iter(|| internals::scan(&rules, crash_loop.clone(), false))
    });
    let lines: Vec<_> = syslog.split(|&byte| byte == b'\n').collect();
    bytes.bench_function("times of every line", |it| {
        it.iter(|| lines.iter().filter(|line| internals::times(line)).count())
    });
    bytes.finish();
    criterion.bench_function("load rules", |it| it.iter(Rules::builtin));
    criterion
        .bench_function("diagnose", |it| it.iter(|| internals::diagnose(&rules, black_box(&record), None)));
    criterion.bench_function("render", |it| it.iter(|| internals::render(black_box(&report))));
    Ok(())
}
