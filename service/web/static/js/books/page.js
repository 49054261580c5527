// The reader's own page: their shelf, the ways to fill it, and the suggestions that follow from it.

import { download } from "../shared/api.js";
import { fill, offerSample } from "../shared/dom.js";
import { onFile } from "../shared/drop.js";
import { field, part } from "./elements.js";
import { start } from "./frame.js";
import { importReport } from "./import-report.js";
import { inTurn } from "./marks.js";
import { DEFAULT_READER, SAMPLE_READER, shelf } from "./shelf.js";
import "./shelf-lists.js";
import { offerKinds } from "./suggestions.js";

/** @import { Suggestion, Task } from "./types.js" */

/** @type {Record<string, number>} */
const SAMPLE_RATINGS = { "Gone Girl": 5, "The Snowman": 5, "The Big Sleep": 4 };
const form = part("#reader");
const report = part("#imported");
/** @type {string | null} */
let shownReader = null;

function showReader() {
  if (shownReader !== shelf.name) {
    field("name").value = shownReader = shelf.name;
    fill(report);
  }
  part("#shelf-title").textContent = shelf.name === DEFAULT_READER ? "Your shelf" : `The shelf of “${shelf.name}”`;
  part("#leave-sample").hidden = shelf.name !== SAMPLE_READER;
  for (const id of ["#export", "#forget"]) part(id).toggleAttribute("disabled", !shelf.exists);
}

/**
 * @param {Task} task
 * @param {File} file
 */
async function importExport(task, file) {
  fill(report);
  if (shelf.name === SAMPLE_READER) await shelf.choose(task, shelf.ownName);
  const answer = await task.call("POST", `${shelf.route}/imports`, { files: { file } });
  await shelf.open(task);
  fill(report, importReport(answer));
}

/**
 * On a shelf of its own, so that it spoils nobody's. Another catalogue gives its best-liked books.
 * @param {Task} task
 */
async function loadSample(task) {
  const query = { liked: Object.keys(SAMPLE_RATINGS), limit: 3 };
  /** @type {{matched: {book: string, id: string}[], items: Suggestion[]}} */
  const { matched, items } = await task.get("/recommendations", query, { quiet: true });
  const books = matched.length
    ? matched.map(({ book, id }) => [id, SAMPLE_RATINGS[book]])
    : items.map(({ book }) => [book.id, 5]);
  const ratings = books.map(([book, rating]) => ({ reader: SAMPLE_READER, book, rating }));
  await task.call("POST", "/ratings", { json: { ratings }, quiet: true });
  await shelf.choose(task, SAMPLE_READER);
}

/** @param {Task} task */
async function forget(task) {
  if (!shelf.exists || !confirm(`Delete all the ratings and lists of “${shelf.name}”?`)) return;
  await task.call("DELETE", shelf.route);
  fill(report);
  await shelf.open(task);
}

shelf.addEventListener("change", showReader);
form.addEventListener("submit", (event) => event.preventDefault());
field("name").addEventListener("change", () => {
  const name = field("name").value.trim() || DEFAULT_READER;
  inTurn(form, (task) => shelf.choose(task, name), "name");
});
onFile(field("file"), (/** @type {File} */ file) => inTurn(form, (task) => importExport(task, file), "file"));
part("#leave-sample").addEventListener("click", () => {
  field("q").focus(); // the button is about to go
  inTurn(form, (task) => shelf.choose(task, shelf.ownName));
});
part("#export").addEventListener("click", () =>
  inTurn(form, ({ signal }) => download(`${shelf.route}/ratings`, { format: "csv" }, "shelf.csv", { signal })),
);
part("#forget").addEventListener("click", () => inTurn(form, forget));
start(part("#kinds"), offerKinds);
offerSample(() => inTurn(form, loadSample));
