// Goes through a job's rules. The service sorts, filters and samples them, so only a page and a sample come here.

import { download, path } from "../shared/api.js";
import { debounced, el, fill, find } from "../shared/dom.js";
import { onSubmit, perform, stop } from "../shared/tasks.js";
import { count } from "../shared/words.js";
import { thresholdsOf } from "./figures.js";
import { ruleGraph } from "./graph.js";
import { scatter } from "./scatter.js";
import { ruleTable } from "./table.js";

const PAGE_RULES = 15;
const PLOTTED_RULES = 1000;
const MINED_ORDER = { sort: "lift", order: "desc" };
const [form, exportForm, scatterForm] = ["#rules", "#export", "#scatter"].map((id) => find(id));
let job = null;
/** What the table shows: `{filters, sort, order, start, total, mined}`. */
let view = null;

/** With null, it puts the rules away. */
export async function browse(mined) {
  job = mined;
  [form, exportForm, scatterForm].forEach(stop);
  form.reset();
  view = { ...MINED_ORDER, filters: {}, start: 0, mined: job?.result.total };
  form.hidden = !job;
  find("#listing").hidden = exportForm.hidden = find("#charts").hidden = true;
  fill(find(".stack", scatterForm));
  if (job?.result.total) await perform(form, (task) => show(task, { filters: {} }, { quiet: true }));
}

const route = () => path`/jobs/${job.id}/rows`;

/** The order in which the rules were mined needs no sorting. */
function queryOf({ filters, sort, order }) {
  return sort === MINED_ORDER.sort && order === MINED_ORDER.order ? filters : { ...filters, sort, order };
}

async function show(task, changes, options) {
  const wanted = { ...view, start: 0, ...changes };
  const query = { ...queryOf(wanted), limit: PAGE_RULES, cursor: wanted.start || "" };
  const { items, total } = await task.get(route(), query, options);
  const needsPlot = view.total === undefined || JSON.stringify(wanted.filters) !== JSON.stringify(view.filters);
  view = { ...wanted, total };
  find("#listing").hidden = false;
  exportForm.hidden = find("#charts").hidden = !total;
  const focusedSort = document.activeElement.dataset.sort;
  const nothing = el("p", { class: "placeholder" }, "No rule passes these filters.");
  fill(find("#table"), total ? ruleTable(items, view, sortBy, filterBy) : nothing);
  if (focusedSort) find(`[data-sort=${focusedSort}]`)?.focus();
  showPlace(items.length);
  fill(find("#graph .stack"), total > 0 && ruleGraph(items, filterBy));
  if (needsPlot && total) perform(scatterForm, plot);
}

function showPlace(shown) {
  const { start, total } = view;
  const passed = total < view.mined ? " that pass the filters" : "";
  find("#place").value = total ? `${count(start + 1)} to ${count(start + shown)} of ${count(total)}${passed}` : "";
  const [previous, next, focused] = [find("#previous"), find("#next"), document.activeElement];
  [previous.disabled, next.disabled] = [start === 0, start + shown >= total];
  if (focused.disabled) (focused === next ? previous : next).focus();
}

async function plot(task) {
  const { filters, total } = view;
  const { items } = await task.get(
    route(),
    { ...filters, sample: PLOTTED_RULES, limit: PLOTTED_RULES },
    { quiet: true },
  );
  fill(find(".stack", scatterForm), scatter(items, total));
}

/** It takes the filters as they are typed now, since it may break off the request that would have. */
function update(changes = {}) {
  perform(form, (task) => {
    const { q, whole, ...least } = thresholdsOf(form);
    return show(task, { filters: { [whole ? "item" : "q"]: q?.trim() || undefined, ...least }, ...changes });
  });
}

function sortBy(sort, usual) {
  const reversed = view.order === "asc" ? "desc" : "asc";
  update({ sort, order: sort === view.sort ? reversed : usual });
}

function filterBy(item) {
  [form.q.value, form.whole.checked] = [item, true];
  form.whole.focus();
  update();
}

function exportRules(task, format) {
  const saved = download(route(), { ...queryOf(view), format }, `rules.${format}`, { signal: task.signal });
  return task.waitFor("writing the file", saved);
}

form.addEventListener(
  "input",
  debounced(() => job && update(), 250),
);
find("#previous").addEventListener("click", () =>
  perform(form, (task) => show(task, { start: view.start - PAGE_RULES })),
);
find("#next").addEventListener("click", () => perform(form, (task) => show(task, { start: view.start + PAGE_RULES })));
onSubmit(exportForm, exportRules);
