// What else is done with the offers: their lists as a file, a product's audience, and how good they are.

import { part } from "../books/elements.js";
import { notes } from "../data/reading.js";
import { download, path } from "../shared/api.js";
import { button, el, fill } from "../shared/dom.js";
import { table } from "../shared/results.js";
import { perform } from "../shared/tasks.js";
import { count, percent, plural, sentence } from "../shared/words.js";
import { chosenOptions } from "./answer.js";
import { routeOf } from "./model.js";

/** @import { Task } from "../books/types.js" */
/** @import { Dataset, Measured, Name } from "./types.js" */

const AUDIENCE = { shown: 10, saved: 1000 };
const TASKS = {
  "bought together": "The rest of a basket",
  "next basket": "A customer’s next basket",
  "new items": "What is new to a customer",
};

/**
 * @param {Task} task
 * @param {{id: string}} job
 * @param {string} name
 */
function saveRows(task, job, name) {
  const saved = download(path`/jobs/${job.id}/rows`, { format: "csv" }, name, { signal: task.signal });
  return task.waitFor("writing the file", saved);
}

/**
 * @param {Task} task
 * @param {Dataset} dataset
 * @param {"items" | "customers"} whom
 */
export async function saveLists(task, dataset, whom) {
  const json = { for: whom, ...chosenOptions(whom === "items" ? "item" : "customer") };
  await saveRows(task, await task.job(`${routeOf(dataset)}/recommendation-lists`, { json }), `offers-for-${whom}.csv`);
}

/**
 * @param {Task} task
 * @param {Dataset} dataset
 * @param {string} item
 * @param {(name: Name) => void} onChoice For a click on a customer.
 */
export async function showAudience(task, dataset, item, onChoice) {
  const job = await task.job(`${routeOf(dataset)}/audience`, { json: { item, limit: AUDIENCE.saved } });
  /** @type {{total: number, rows: {customer: string, score: number, reason: string}[]}} */
  const { total, rows } = job.result;
  const cells = rows
    .slice(0, AUDIENCE.shown)
    .map(({ customer: name, score, reason }) => [
      button(name, () => onChoice({ kind: "customer", name }), { class: "name" }),
      percent(score),
      reason,
    ]);
  const save = () => perform(part("#audience"), (/** @type {Task} */ next) => saveRows(next, job, "audience.csv"));
  fill(
    part("#audience [data-result]"),
    el("p", { role: "status" }, `The customers whose next basket is likeliest to hold ${item}.`),
    table("The audience", ["Customer", "Chance", "Why"], cells),
    button(`Download the first ${plural(total, "customer")}`, save),
  );
}

/**
 * @param {Task} task
 * @param {Dataset} dataset
 */
export async function showEvaluation(task, dataset) {
  /** @type {{result: {rows: Measured[], warnings: string[]}}} */
  const { result } = await task.job(`${routeOf(dataset)}/evaluation`, { json: {} });
  const method =
    "Some baskets were hidden, and each method offered ten products for them. “Found” is the share of the hidden " +
    "products among those ten. The score, NDCG@10, is higher when they come early, and 1 at best.";
  const contests = Object.entries(TASKS).map(([name, title]) =>
    contest(
      title,
      result.rows.filter((row) => row.task === name),
    ),
  );
  fill(part("#evaluation [data-result]"), contests, el("p", { class: "muted" }, method), notes(result.warnings));
}

/**
 * @param {string} title
 * @param {Measured[]} rows Ours, and then the baselines.
 */
function contest(title, rows) {
  if (!rows.length) return null;
  const [{ method, cases, our_lead: lead, margin }] = rows.slice(1).sort((a, b) => b.ndcg - a.ndcg);
  const isClear = margin !== null && Math.abs(lead) > margin;
  const verdict = isClear ? `do ${lead > 0 ? "better" : "worse"} than` : "cannot be told apart from";
  const cells = rows.map((row) => [sentence(row.method), row.ndcg.toFixed(3), percent(row.recall)]);
  return [
    el("h3", {}, title),
    el("p", {}, `On ${count(cases)} hidden baskets, these offers ${verdict} the best simple method, ${method}.`),
    table(title, ["Method", "Score", "Found"], cells),
  ];
}
