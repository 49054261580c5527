// Adds new lines to the data set in use, and says what they added.

import { part } from "../books/elements.js";
import { el, fill } from "../shared/dom.js";
import { onFile, showFileName } from "../shared/drop.js";
import { perform } from "../shared/tasks.js";
import { plural } from "../shared/words.js";

/** @import { Task } from "../books/types.js" */
/** @import { Source } from "../data/source.js" */
/** @import { Dataset } from "./types.js" */

const form = part("#growth");
const input = part("input", form);
const hint = part(".drop small", form).textContent;

/** @param {Source} source */
export function offerGrowth(source) {
  onFile(input, (/** @type {File} */ file) => {
    showFileName(input, hint);
    perform(form, (/** @type {Task} */ task) => grow(task, source, file), "file");
  });
}

/**
 * @param {Task} task
 * @param {Source} source
 * @param {File} file
 */
async function grow(task, source, file) {
  const said = fill(part("[data-result]", form));
  const old = /** @type {Dataset} */ (/** @type {unknown} */ (source.dataset));
  /** @type {{result: Dataset}} */
  const { result: grown } = await task.job("/datasets", { files: { file }, query: { extends: old.id } });
  source.adopt(grown);
  const sentence = `With “${file.name}”, the offers now come from ${plural(grown.baskets, "basket")}.`;
  fill(said, el("p", {}, sentence), el("p", {}, grown.warnings[0])); // which counts what was added
  said.scrollIntoView({ block: "nearest" });
}
