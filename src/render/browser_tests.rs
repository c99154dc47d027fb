//! Loads pages in headless Chromium. Run with `cargo test -- --ignored`.

use std::fs;
use std::process::Command;

use super::{fleet_html, html};
use crate::fleet;
use crate::report::samples::{self, HOSTILE};

/// Shows each of `PAGES` in a frame as wide as a phone, with everything unfolded, and prints its faults.
/// The script lives outside the frames, since a report's own policy allows only its own.
const INSPECTOR: &str = r##"<!doctype html><meta charset="utf-8"><body><script>
const TAGS = "html head meta title style body header main section footer h1 h2 h3 p a b i span small code samp div " +
  "figure figcaption details summary dl dt dd ol ul li table thead tbody tr th td script label input select option button";
const ATTRIBUTES = "lang charset http-equiv name content class id href style title open role aria-label aria-hidden " +
  "hidden type value placeholder data-label data-show data-sets data-category";
const frames = PAGES.map(page => Object.assign(document.createElement("iframe"), { srcdoc: page, width: 390 }));
document.body.append(...frames);

function faults(page) {
  const found = new Set();
  if (!page.title.endsWith(" · aks-triage")) found.add("title");
  for (const element of page.querySelectorAll("*")) {
    if (!TAGS.split(" ").includes(element.localName)) found.add(`element ${element.localName}`);
    for (const { name, value } of element.attributes) {
      if (!ATTRIBUTES.split(" ").includes(name)) found.add(`attribute ${name}`);
      if (name == "href" && !/^(#|https:\/\/learn\.microsoft\.com\/)/.test(value)) found.add("link");
    }
    const css = element.localName == "style" ? element.textContent : element.style.cssText;
    if (/url\(|@import/.test(css)) found.add("style reference");
    if (element.localName == "details") element.open = true;
  }
  if (page.documentElement.scrollWidth > page.documentElement.clientWidth) found.add("overflow");
  if (page.scripts.length > 2) found.add("another script");
  for (const command of page.querySelectorAll(".command")) {
    command.nextElementSibling?.click();
    if (page.getSelection().anchorNode != command) found.add("no copy");
  }
  const script = page.createElement("script");
  script.textContent = "document.body.dataset.ran = 'yes'";
  page.body.append(script);
  if (page.body.dataset.ran) found.add("scripts can run");
  return [...found].sort();
}

onload = () => document.body.textContent = JSON.stringify(frames.map(frame => faults(frame.contentDocument)));
</script>"##;

/// Chromium refuses to start as root with its sandbox on. A new file's owner is the current user.
fn is_root(new_file: &fs::Metadata) -> bool {
    cfg_select! {
        unix => std::os::unix::fs::MetadataExt::uid(new_file) == 0,
        _ => { let _ = new_file; false }
    }
}

fn faults(pages: &[String]) -> Vec<Vec<String>> {
    inspect(INSPECTOR, pages)
}

/// The JSON that `script`, a page, prints about `pages`.
pub(super) fn inspect<T: serde::de::DeserializeOwned>(script: &str, pages: &[String]) -> T {
    let directory = tempfile::tempdir().unwrap();
    let inspector = directory.path().join("inspector.html");
    let pages = serde_json::to_string(pages).unwrap().replace('<', "\\u003c");
    fs::write(&inspector, script.replace("PAGES", &pages)).unwrap();
    let output = Command::new("chromium")
        .args(["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"])
        .args(["--disable-background-networking", "--disable-component-update", "--dump-dom"])
        .args(is_root(&fs::metadata(&inspector).unwrap()).then_some("--no-sandbox"))
        .arg(format!("--user-data-dir={}", directory.path().join("profile").display()))
        .arg(format!("file://{}", inspector.display()))
        .output()
        .expect("chromium should be on PATH");
    let dom = String::from_utf8_lossy(&output.stdout);
    let Some((body, _)) = dom.split_once("<body>").and_then(|(_, rest)| rest.split_once("</body>")) else {
        panic!("Chromium printed no page: {}", String::from_utf8_lossy(&output.stderr));
    };
    serde_json::from_str(body).unwrap()
}

#[test]
#[ignore = "needs Chromium"]
fn pages_stay_inert_offline_and_as_narrow_as_a_phone() {
    let mut pages =
        vec![html(&samples::crowded()), fleet_html(&fleet::samples::fleet(fleet::samples::rows()))];
    for payload in HOSTILE.into_iter().chain(["W".repeat(400).as_str()]) {
        pages.extend([
            html(&samples::filled_with(payload)),
            fleet_html(&fleet::samples::filled_with(payload)),
        ]);
    }
    assert_eq!(faults(&pages), vec![Vec::<String>::new(); pages.len()]);
}

#[test]
#[ignore = "needs Chromium"]
fn the_inspection_notices_each_kind_of_fault() {
    let page = "<img><a href=other.html onclick=''></a><p style='width:900px;background:url(none.png)' class=command>text";
    let expected = [
        "attribute onclick",
        "element img",
        "link",
        "no copy",
        "overflow",
        "scripts can run",
        "style reference",
        "title",
    ];
    assert_eq!(faults(&[page.to_owned()]), [expected]);
}
