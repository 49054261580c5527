// Finds the series that a book names.

import { path } from "../shared/api.js";

/** @import { Author, Series, Task } from "./types.js" */

/**
 * @param {Task} task
 * @param {string} name Or an id.
 * @param {string | null | undefined} author Whose series is meant, should two have that name.
 * @returns {Promise<Series>}
 */
export async function findSeries(task, name, author) {
  /** @param {string} route */
  const get = (route) => task.get(route, {}, { quiet: true });
  /** @type {Series} */
  const first = await get(path`/series/${name}`);
  if (!author || first.authors?.includes(author)) return first;
  /** @type {Author} */
  const { series } = await get(path`/authors/${author}`);
  const own = series.find((each) => each.name === name);
  return own ? get(path`/series/${own.id}`) : first;
}
