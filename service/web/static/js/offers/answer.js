// The offers for one question, each with its reasons.

import { part } from "../books/elements.js";
import { path } from "../shared/api.js";
import { button, el, fill } from "../shared/dom.js";
import { listed, plural, sentence } from "../shared/words.js";
import { askModel, routeOf } from "./model.js";

/** @import { Task } from "../books/types.js" */
/** @import { Dataset, Name, Offer } from "./types.js" */

const REASONS_SHOWN = 2;
const FEES_NAMED = 12;
const [list, status, fees] = ["#offer-list", "#offered", "#fees"].map((id) => part(id));
/** @type {HTMLInputElement} */
const includeFees = part("input", fees);

/** @param {Name["kind"]} kind */
export const chosenOptions = (kind) => ({
  mode: /** @type {HTMLInputElement} */ (part(`#${kind}-modes :checked`)).value,
  include_fees: includeFees.checked || undefined,
});

/** The fees' box stays while it has the keyboard. */
export function clearAnswer() {
  for (const each of [list, status, part("small", fees)]) fill(each);
  fees.hidden = document.activeElement !== includeFees;
}

/**
 * @param {Task} task
 * @param {Dataset} dataset
 * @param {Name[]} question One customer, or the products of a basket.
 * @param {(name: Name) => void} onChoice For a click on an offer.
 */
export async function answer(task, dataset, question, onChoice) {
  const [{ kind, name }] = question;
  const route = `${routeOf(dataset)}${kind === "customer" ? path`/customers/${name}` : ""}/recommendations`;
  const item = kind === "item" ? question.map((each) => each.name) : null;
  /** @type {{items: Offer[], unmatched: string[], fees: string[]}} */
  const found = await askModel(task, route, { item, ...chosenOptions(kind) });
  const unknown = found.unmatched.length > 0 && `The data set does not have ${listed(found.unmatched)}. `;
  const offered = `${plural(found.items.length, "offer")}, the best first. Choose one to see what goes with it.`;
  fill(status, unknown, found.items.length ? offered : "There is nothing of this kind to offer.");
  fill(
    list,
    found.items.map((offer) => entry(offer, onChoice)),
  );
  const more = found.fees.length > FEES_NAMED ? ["others"] : [];
  const leftOut = `Left out: ${listed([...found.fees.slice(0, FEES_NAMED), ...more])}.`;
  fill(part("small", fees), found.fees.length > 0 && leftOut);
  fees.hidden = !found.fees.length && !includeFees.checked;
}

/**
 * @param {Offer} offer
 * @param {(name: Name) => void} onChoice
 */
function entry({ item, code, because }, onChoice) {
  // Not `sentence` on the whole text, which would change the underscores of a name.
  const reasons = because.map(({ text }) => el("li", {}, `${sentence(text[0])}${text.slice(1)}.`));
  const further = reasons.splice(REASONS_SHOWN);
  return el(
    "li",
    {},
    button(item, () => onChoice({ kind: "item", name: item }), { class: "name" }),
    !item.includes(code) && [" ", el("small", {}, code)],
    el("ul", {}, reasons),
    further.length > 0 &&
      el("details", {}, el("summary", {}, plural(further.length, "more reason")), el("ul", {}, further)),
  );
}
