// The parts that results are shown with.

import { el } from "./dom.js";
import { figure } from "./words.js";

const VERDICTS = { solved: "Solved", unsolvable: "This cannot be done", unknown: "Not settled" };

/** A solver's status and reason. */
export function verdict(result, solved = VERDICTS.solved) {
  const title = result.status === "solved" ? solved : VERDICTS[result.status];
  return el(
    "div",
    { role: "status" },
    el("p", { class: `verdict ${result.status}` }, title),
    result.reason && el("p", {}, result.reason),
  );
}

/** Named figures in a row. Those that are null or undefined are left out. */
export function facts(figures) {
  const given = Object.entries(figures).filter(([, value]) => value !== null && value !== undefined);
  const fact = ([name, value]) => el("div", {}, el("dt", {}, name), el("dd", {}, shown(value)));
  return el("dl", { class: "facts" }, given.map(fact));
}

/** Each row is a list of cells: text, numbers or elements. It scrolls where it is too wide. */
export function table(label, headings, rows) {
  const isNumeric = headings.map((_, column) => rows.some((row) => typeof row[column] === "number"));
  const cell = (tag) => (value, column) => el(tag, { class: isNumeric[column] && "number" }, shown(value));
  return el(
    "div",
    { class: "scrolls", tabindex: 0, role: "region", "aria-label": label },
    el(
      "table",
      {},
      el("thead", {}, el("tr", {}, headings.map(cell("th")))),
      el(
        "tbody",
        {},
        rows.map((row) => el("tr", {}, row.map(cell("td")))),
      ),
    ),
  );
}

export const hue = (index) => `var(--hue-${index % 8})`;

function shown(value) {
  if (typeof value === "boolean") return value ? "yes" : "no";
  return typeof value === "number" ? figure(value) : value;
}
