// The offers' part of the Baskets page. It holds the data set and the question, and clears what belongs to earlier ones.

import { focusOn, part } from "../books/elements.js";
import { button, el, fill } from "../shared/dom.js";
import { clearErrors } from "../shared/errors.js";
import { onSubmit, perform, stop } from "../shared/tasks.js";
import { answer, clearAnswer } from "./answer.js";
import { NameBox } from "./box.js";
import { offerLabels } from "./labels.js";
import { hasCustomers, namesLike } from "./model.js";
import { saveLists, showAudience, showEvaluation } from "./uses.js";

/** @import { Task } from "../books/types.js" */
/** @import { Dataset, Name } from "./types.js" */

const EXAMPLES = 2; // of each kind
const [panel, heading, examples] = ["#offering", "#question", "#examples"].map((id) => part(id));
const [form, lists, audience, evaluation, growth] = ["#offers", "#lists", "#audience", "#evaluation", "#growth"].map(
  (id) => /** @type {HTMLFormElement} */ (part(id)),
);
const box = new NameBox(add);
/** @type {Dataset | null} */
let dataset = null;
/** @type {Name[]} One customer, the products of a basket, or nothing. */
let question = [];
/** Whether the page chose the question. What the user chooses then takes its place. */
let isExample = false;

/** @param {Dataset | null} chosen If it adds lines to the one in use, the question is asked again. */
export function offerFrom(chosen) {
  const hasGrown = dataset !== null && chosen?.extends === dataset.id;
  dataset = chosen;
  panel.hidden = !chosen;
  box.use(chosen);
  offerLabels(chosen);
  fill(examples);
  if (!hasGrown) form.reset();
  ask(hasGrown ? question : [], isExample);
  [lists, evaluation, growth].forEach(empty);
  foldOf(evaluation).open = false;
  part("#no-customers").hidden = !chosen || hasCustomers(chosen);
  part("[value=customers]", lists).hidden = !part("#no-customers").hidden;
}

/** Shows the offers for the best seller, and a few other questions to click on. */
export async function showExamples() {
  form.hidden = false;
  panel.scrollIntoView();
  /** @type {Name[] | undefined} */
  const names = await perform(form, (/** @type {Task} */ task) => dataset && namesLike(task, dataset, "", EXAMPLES));
  if (!names?.length) return;
  const link = (/** @type {Name} */ each) => button(titleOf(each), () => turnTo(each), { class: "name" });
  fill(examples, el("span", { class: "muted" }, "For example:"), names.map(link));
  await ask([names[0]], true);
  if (isExample) panel.scrollIntoView(); // the page may have been too short for that before
}

/** @param {Name} name A product joins the basket, and a customer takes the question's place. */
function add(name) {
  const others = question.filter((each) => each.kind === "item" && each.name !== name.name);
  ask(name.kind === "item" && !isExample ? [...others, name] : [name]);
}

/** @param {Name} name What was clicked may now be gone, so the keyboard moves to the new question. */
function turnTo(name) {
  ask([name]);
  focusOn(heading);
  heading.scrollIntoView({ block: "nearest" });
}

/** @param {Name} name */
function remove(name) {
  ask(question.filter((each) => each !== name));
  focusOn(question.length ? heading : part("#asked"));
}

/** @param {Name[]} names */
function ask(names, asExample = false) {
  [question, isExample] = [names, asExample];
  const kind = names[0]?.kind;
  const chip = (/** @type {Name} */ each) =>
    button([titleOf(each), " ×"], () => remove(each), { "aria-label": `${titleOf(each)}: remove` });
  fill(heading, kind && { item: "For a basket with ", customer: "For " }[kind], names.map(chip));
  form.hidden = !kind;
  for (const each of ["item", "customer"]) part(`#${each}-modes`).hidden = kind !== each;
  empty(audience);
  const hasAudience = dataset && hasCustomers(dataset) && kind === "item" && names.length === 1;
  Object.assign(foldOf(audience), { hidden: !hasAudience, open: false });
  return showOffers();
}

async function showOffers() {
  empty(form);
  clearAnswer();
  if (question.length)
    await perform(form, (/** @type {Task} */ task) => dataset && answer(task, dataset, question, turnTo));
}

/** @param {HTMLElement} each A form, whose task is stopped too. */
function empty(each) {
  stop(each);
  clearErrors(each);
  each.querySelector("[data-result]")?.replaceChildren();
}

/**
 * @param {HTMLElement} each A form that is filled when its fold is opened, unless it has its result.
 * @param {(task: Task, dataset: Dataset) => Promise<void>} show
 */
function onOpen(each, show) {
  foldOf(each).addEventListener("toggle", () => {
    if (!foldOf(each).open) stop(each);
    else if (!part("[data-result]", each).hasChildNodes())
      perform(each, (/** @type {Task} */ task) => dataset && show(task, dataset));
  });
}

const foldOf = (/** @type {HTMLElement} */ each) => /** @type {HTMLDetailsElement} */ (each.parentElement);
const titleOf = (/** @type {Name} */ { kind, name }) => (kind === "customer" ? `customer ${name}` : name);

form.addEventListener("change", showOffers);
form.addEventListener("submit", (event) => event.preventDefault());
onSubmit(
  lists,
  (/** @type {Task} */ task, /** @type {"items" | "customers"} */ whom) => dataset && saveLists(task, dataset, whom),
);
onOpen(audience, (task, chosen) => showAudience(task, chosen, question[0].name, turnTo));
onOpen(evaluation, showEvaluation);
