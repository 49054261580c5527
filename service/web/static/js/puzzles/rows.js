// The rows of a file of many puzzles, a page at a time.

import { path } from "../shared/api.js";
import { button, el, fill } from "../shared/dom.js";
import { table } from "../shared/results.js";
import { perform } from "../shared/tasks.js";
import { count, sentence } from "../shared/words.js";
import { brief, columnsOf } from "./general.js";

const PAGE_ROWS = 15;

/** The rows that pass `canOpen` have a button, which hands them to `open`. */
export async function rowBrowser(firstTask, job, canOpen, open) {
  const [holder, place] = [el("div", { class: "rows" }), el("span", { class: "muted", role: "status" })];
  const cursors = [""]; // of each page up to the one after this
  let page = 0;

  async function turnTo(task, wanted) {
    const query = { limit: PAGE_ROWS, cursor: cursors[wanted] };
    const { items, next, total } = await task.get(path`/jobs/${job.id}/rows`, query, { quiet: true });
    [page, cursors[wanted + 1]] = [wanted, next];
    // Lists come last, so that the figures are in sight.
    const isList = (name) => items.some((row) => Array.isArray(row[name]));
    const columns = columnsOf(items).sort((one, other) => isList(one) - isList(other));
    const first = (row) => (canOpen(row) ? button(`Show ${count(row.number)}`, () => open(row)) : brief(row.number));
    const rows = items.map((row) => columns.map((name) => (name === "number" ? first(row) : brief(row[name]))));
    fill(holder, table("Puzzles", columns.map(sentence), rows));
    place.textContent = `${count(page * PAGE_ROWS + 1)} to ${count(page * PAGE_ROWS + items.length)} of ${count(total)}`;
    const hadFocus = [back, forward].includes(document.activeElement);
    [back.disabled, forward.disabled] = [page === 0, !next];
    if (hadFocus && back.disabled !== forward.disabled) (back.disabled ? forward : back).focus();
    pager.hidden = total <= PAGE_ROWS;
  }

  const turner = (text, by) => button(text, () => perform(element, (task) => turnTo(task, page + by)));
  const [back, forward] = [turner("Previous", -1), turner("Next", 1)];
  const pager = el("div", { class: "row pager" }, back, forward, place);
  const element = el("div", { class: "stack" }, holder, pager);
  await turnTo(firstTask, 0);
  return element;
}
