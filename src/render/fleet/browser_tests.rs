//! Works the fleet page's table in headless Chromium. Run with `cargo test -- --ignored`.

use super::fleet_html;
use crate::fleet::samples::{fleet, named, row};
use crate::render::browser_tests::inspect;
use crate::report::samples::{self, text};

/// Prints the number of rows and the first name after each step.
const USER: &str = r##"<!doctype html><meta charset="utf-8"><body><script>
const frame = Object.assign(document.createElement("iframe"), { srcdoc: PAGES[0] });
document.body.append(frame);
onload = () => {
  const find = selector => frame.contentDocument.querySelector(selector);
  const choose = (name, value) => Object.assign(find(`#filters [name=${name}]`), { value })
    .dispatchEvent(new Event("input", { bubbles: true }));
  const steps = [
    () => {},
    () => find("#more").click(),
    () => choose("verdict", "failed"),
    () => choose("pool", "pool1"),
    () => { find("#nodes th button")?.click(); find("#nodes th button")?.click(); },
    () => choose("words", "NODE-00"),
    () => find("[data-show=group-1]").click(),
  ];
  document.body.textContent = JSON.stringify(steps.map(step => {
    step();
    const { rows } = find("#nodes tbody");
    return [rows.length, rows[0].cells[0].firstChild.textContent];
  }));
};
</script>"##;

#[test]
#[ignore = "needs Chromium"]
fn three_thousand_nodes_filter_and_sort() {
    let node = |number: usize| {
        let base = if number % 20 == 19 { samples::failed() } else { samples::healthy() };
        let mut report = named(&format!("{number}.zip"), base);
        report.node.name = Some(text(&format!("node-{number:04}")));
        report.node.pool = Some(text(&format!("pool{}", number % 3)));
        row(report)
    };
    let seen: Vec<(usize, String)> = inspect(USER, &[fleet_html(&fleet((0..3_000).map(node)))]);
    let expected = [(200, 19), (3_000, 19), (150, 19), (50, 19), (50, 2_959), (2, 79), (150, 2_999)];
    let expected = expected.map(|(rows, first)| (rows, format!("node-{first:04}")));
    assert_eq!(seen, expected, "if nothing changes from step to step, renew SCRIPT_HASH");
}
