// Where a data set's products are only codes, leads to the column that has their names.

import { part } from "../books/elements.js";
import { chooseCorrections } from "../data/corrections.js";
import { button, el, fill } from "../shared/dom.js";

/** @import { Dataset } from "./types.js" */

const MOST_COLUMNS = 3;
const banner = part("#coded");

/** @param {Dataset | null} dataset */
export function offerLabels(dataset) {
  const columns = dataset && hasOnlyCodes(dataset) ? unusedColumns(dataset).slice(0, MOST_COLUMNS) : [];
  const hasFile = !part("#corrections").hidden;
  const advice = !hasFile && " To give them names, drop the file in again.";
  fill(
    banner,
    el("p", {}, "The products are shown by their codes.", advice),
    hasFile && columns.map((label) => button(`Name them by “${label}”`, () => readAgain(label))),
  ).hidden = !columns.length;
}

/** @param {Dataset} dataset */
function hasOnlyCodes({ columns, preview }) {
  const items = preview.flatMap((basket) => basket.items);
  const codes = items.filter((item) => /^\S*\d\S*$/.test(item));
  return Boolean(columns?.item) && !columns?.label && codes.length > items.length / 2;
}

/** @param {Dataset} dataset */
function unusedColumns({ column_names: names = [], columns = {}, attributes }) {
  const used = [...Object.values(columns).flat(), ...attributes];
  const choices = [.../** @type {HTMLSelectElement} */ (part("#corrections [name=label]")).options];
  return names.filter((name) => name && !used.includes(name) && choices.some(({ value }) => value === name));
}

/** @param {string} label */
function readAgain(label) {
  chooseCorrections({ label });
  /** @type {HTMLFormElement} */ (part("#source")).requestSubmit();
  fill(banner, el("p", { role: "status" }, "Reading the file again…"));
  part("#source [data-progress]").parentElement?.scrollIntoView({ block: "nearest" });
}
