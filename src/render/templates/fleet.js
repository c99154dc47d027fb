// Filters and sorts the table of nodes. It moves rows, and never turns their text into markup.
"use strict";

/** Laying out thousands of rows at each key press would lag. */
const FIRST_ROWS = 200;
const VERDICTS = ["failed", "degraded", "inconclusive", "healthy"];
const COLLATOR = new Intl.Collator("en");

/**
 * @typedef {object} Entry
 * @property {HTMLTableRowElement} row
 * @property {string} text All of it, in lower case.
 * @property {(string | number)[]} keys What each column sorts by.
 * @property {Record<string, string[]>} values What each menu filters by.
 */

/** @param {HTMLTableRowElement} row @returns {Entry} */
function entryOf(row) {
  const [name, pool, verdict, finding, time, outages] = [...row.cells].map(cell => cell.firstChild?.textContent ?? "");
  const { category = "", sets = "" } = row.dataset;
  return {
    row,
    text: [...row.cells].flatMap(cell => [...cell.childNodes].map(it => it.textContent)).join(" ").toLowerCase(),
    keys: [name, pool, VERDICTS.indexOf(verdict), finding, time, Number(outages)],
    values: { verdict: [verdict], pool: [pool], category: [category], sets: sets.split(" ") },
  };
}

/** Empty cells come last either way. @param {string | number} a @param {string | number} b @param {number} sign */
function compare(a, b, sign) {
  if (a === "" || b === "") return Number(a === "") - Number(b === "");
  return sign * (typeof a === "number" ? a - Number(b) : COLLATOR.compare(a, String(b)));
}

/** @param {HTMLElement} section */
function enliven(section) {
  const [filters, count, more] = ["filters", "count", "more"].map(id => /** @type {HTMLElement} */ (document.getElementById(id)));
  const [search] = filters.getElementsByTagName("input");
  const [body] = section.getElementsByTagName("tbody");
  const menus = [...filters.getElementsByTagName("select")];
  const headings = [...section.getElementsByTagName("th")];
  const entries = [...body.rows].map(entryOf);

  /** @param {number} limit */
  function show(limit) {
    const words = search.value.toLowerCase().split(/\s+/);
    const chosen = menus.filter(menu => menu.value);
    const matches = entries.filter(({ text, values }) =>
      words.every(word => text.includes(word)) && chosen.every(menu => values[menu.name].includes(menu.value)));
    body.replaceChildren(...matches.slice(0, limit).map(entry => entry.row));
    more.hidden = matches.length <= limit;
    count.textContent = `${matches.length} of ${entries.length} match${more.hidden ? "" : `; the first ${limit} are shown`}`;
  }

  headings.forEach((heading, column) => {
    const button = document.createElement("button");
    button.append(...heading.childNodes);
    heading.append(button);
    button.addEventListener("click", () => {
      const sign = heading.ariaSort === "ascending" ? -1 : 1;
      headings.forEach(other => other.removeAttribute("aria-sort"));
      heading.ariaSort = sign > 0 ? "ascending" : "descending";
      entries.sort((a, b) => compare(a.keys[column], b.keys[column], sign));
      show(FIRST_ROWS);
    });
  });
  for (const link of document.querySelectorAll("[data-show]")) {
    link.addEventListener("click", () => {
      search.value = "";
      menus.forEach(menu => menu.value = menu.name === "sets" ? link.getAttribute("data-show") ?? "" : "");
      show(FIRST_ROWS);
    });
  }
  filters.addEventListener("input", () => show(FIRST_ROWS));
  more.addEventListener("click", () => show(Infinity));
  addEventListener("beforeprint", () => show(Infinity));
  filters.hidden = false;
  show(FIRST_ROWS);
}

const nodes = document.getElementById("nodes");
if (nodes) enliven(nodes);
