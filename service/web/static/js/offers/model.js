// Asks a data set's model, and waits for it while it is being fitted.

import { path } from "../shared/api.js";
import { plural } from "../shared/words.js";

/** @import { Task } from "../books/types.js" */
/** @import { Dataset, Name } from "./types.js" */

const POLL_MILLISECONDS = 1000;

/** @param {Dataset} dataset */
export const routeOf = (dataset) => path`/datasets/${dataset.id}`;

/** @param {Dataset} dataset */
export const hasCustomers = ({ columns }) => Boolean(columns?.customer && columns.time);

/**
 * @param {Task} task
 * @param {string} route
 * @param {object} query
 * @param {{quiet?: boolean}} options
 */
export function askModel(task, route, query, { quiet } = {}) {
  const answer = async () => {
    for (let isQuiet = quiet; ; isQuiet = true) {
      try {
        return await task.get(route, query, { quiet: isQuiet });
      } catch (/** @type {any} */ problem) {
        if (problem.code !== "model_not_ready") throw problem;
        await new Promise((resume) => setTimeout(resume, POLL_MILLISECONDS));
      }
    }
  };
  return task.waitFor("learning what is bought together, once for this data set", answer());
}

/**
 * The products and customers that have these words, with whole names first.
 * @param {Task} task
 * @param {Dataset} dataset
 * @param {string} q
 * @param {number} limit Of each kind.
 * @returns {Promise<Name[]>}
 */
export async function namesLike(task, dataset, q, limit) {
  /**
   * @type {{
   *   items: {item: string, code: string, count: number, exact: boolean}[],
   *   customers: {customer: string, items: number, exact: boolean}[],
   * }}
   */
  const { items, customers } = await askModel(task, `${routeOf(dataset)}/names`, { q, limit }, { quiet: true });
  /** @type {Name[]} */
  const names = [];
  for (const { item: name, code, count, exact } of items)
    names.push({
      kind: "item",
      name,
      exact,
      note: `${code === name ? "" : `${code} · `}in ${plural(count, "basket")}`,
    });
  for (const { customer: name, items: bought, exact } of customers)
    names.push({ kind: "customer", name, exact, note: `customer · bought ${plural(bought, "product")}` });
  return names.sort((a, b) => Number(b.exact) - Number(a.exact));
}
