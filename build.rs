//! Validates `rules/` and stores it with its indexes, so that a run has nothing to parse or build.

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
    // A user's rules are added to the catalogue, which is then compiled again.
    std::fs::write(out_dir.join("catalogue"), postcard::to_allocvec(&catalogue)?)?;
    Ok(std::fs::write(out_dir.join("compiled"), postcard::to_allocvec(&catalogue.compile())?)?)
}
