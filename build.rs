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
    Ok(std::fs::write(out_dir.join("rules.json"), serde_json::to_vec(&catalogue)?)?)
}
