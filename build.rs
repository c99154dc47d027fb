//! Validates `rules/` and stores it in a form that loads in about a millisecond.

use std::error::Error;
use std::path::{Path, PathBuf};

#[path = "src/rules/schema/mod.rs"]
#[allow(dead_code, unused_imports, reason = "the build uses only the loader")]
mod schema;

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=rules");
    let mut catalogue = schema::Catalogue::default();
    if let Err(problem) = catalogue.add_dir(Path::new("rules")) {
        println!("cargo::error={problem}");
        return Ok(());
    }
    let out_dir = PathBuf::from(std::env::var_os("OUT_DIR").ok_or("cargo did not set OUT_DIR")?);
    std::fs::write(out_dir.join("whole.rules"), postcard::to_allocvec(&catalogue)?)?;
    drop_examples(&mut catalogue);
    Ok(std::fs::write(out_dir.join("lean.rules"), postcard::to_allocvec(&catalogue)?)?)
}

fn drop_examples(catalogue: &mut schema::Catalogue) {
    let signals = catalogue.signals.iter_mut().flat_map(|it| [&mut it.matches, &mut it.rejects]);
    let rules = catalogue.rules.iter_mut().flat_map(|it| [&mut it.matches, &mut it.rejects]);
    let steps = catalogue.steps.iter_mut().flat_map(|it| [&mut it.matches, &mut it.rejects]);
    let harmless = catalogue.harmless.iter_mut().flat_map(|it| [&mut it.matches, &mut it.rejects]);
    let outages = catalogue.outages.iter_mut().flat_map(|it| [&mut it.matches, &mut it.rejects]);
    signals.chain(rules).chain(outages).chain(steps).chain(harmless).for_each(Vec::clear);
    catalogue.grammar.programs.iter_mut().for_each(|it| it.matches.clear());
    catalogue.grammar.modes.iter_mut().for_each(|it| it.matches.clear());
    catalogue.grammar.products.iter_mut().for_each(|it| it.matches.clear());
}
