// One page of rules, under headings that sort them.

import { button, el } from "../shared/dom.js";
import { count, figure, percent } from "../shared/words.js";

const FIGURES = {
  count: ["Baskets", count],
  support: ["Support", (share) => percent(share, 3)],
  confidence: ["Confidence", (share) => percent(share, 3)],
  lift: ["Lift", figure],
};
const MOST_SORTED_BY_NAME = 2 ** 20; // the service's limit
const SIDES = { antecedent: "Baskets with", consequent: "Also have" };

export function ruleTable(rules, { sort, order, mined }, sortBy, filterBy) {
  const heading = (column, title, usual) => {
    if (column in SIDES && mined > MOST_SORTED_BY_NAME) return el("th", {}, title);
    const arrow = el("span", { "aria-hidden": true }, column === sort ? { asc: " ▲", desc: " ▼" }[order] : "");
    return el(
      "th",
      { class: column in FIGURES && "number", "aria-sort": column === sort && `${order}ending` },
      button([title, arrow], () => sortBy(column, usual), { class: "quiet", "data-sort": column }),
    );
  };
  // The graph offers the same names to the keyboard, each only once.
  const name = (item, index) => [
    index > 0 && " + ",
    button(item, () => filterBy(item), { class: "name", tabindex: -1 }),
  ];
  const row = (rule) =>
    el(
      "tr",
      {},
      Object.keys(SIDES).map((side) => el("td", {}, rule[side].map(name))),
      Object.entries(FIGURES).map(([column, [, shown]]) => el("td", { class: "number" }, shown(rule[column]))),
    );
  const headings = [
    Object.entries(SIDES).map(([column, title]) => heading(column, title, "asc")),
    Object.entries(FIGURES).map(([column, [title]]) => heading(column, title, "desc")),
  ];
  return el("table", {}, el("thead", {}, el("tr", {}, headings)), el("tbody", {}, rules.map(row)));
}
