// Finds and fills the parts of a page.

import { el, fill } from "../shared/dom.js";

/**
 * An element that the page's template has.
 * @template {HTMLElement} [Kind=HTMLElement]
 * @param {string} selector
 * @param {ParentNode} within
 * @returns {Kind}
 */
export function part(selector, within = document) {
  const found = within.querySelector(selector);
  if (!found) throw new Error(`The page has no ${selector}.`);
  return /** @type {Kind} */ (found);
}

/**
 * @param {string} name
 * @returns {HTMLInputElement}
 */
export const field = (name) => part(`main [name="${name}"]`);

/**
 * Fills a list of books anew. The keyboard stays on its button or, if that book has gone, moves to the entry in its
 * place. It does not move to that entry's button, which a second press would then work.
 * @param {HTMLElement} list
 * @param {HTMLElement[]} entries
 */
export function refill(list, entries) {
  const focused = document.activeElement;
  const place = [...list.children].findIndex((entry) => entry.contains(focused));
  fill(list, entries);
  if (place < 0) return;
  const change = focused?.getAttribute("data-change");
  /** @type {HTMLElement | null} */
  const same = change ? list.querySelector(`[data-change="${CSS.escape(change)}"]`) : null;
  focusOn(same ?? entries[Math.min(place, entries.length - 1)] ?? part("main"));
}

/** @param {HTMLElement} element Any element, such as one that Tab passes over. */
export function focusOn(element) {
  if (element.tabIndex < 0) element.tabIndex = -1;
  element.focus({ preventScroll: true });
}

/**
 * A titled part of a page, or nothing if it has no entries.
 * @param {string | Node} title
 * @param {string} look The list's class.
 * @param {HTMLElement[]} entries
 */
export function chapter(title, look, entries) {
  if (!entries.length) return null;
  const heading = el("h2", {}, title);
  return el("section", { "aria-label": heading.textContent }, heading, el("ol", { class: look }, entries));
}

/** @param {string} text What a list says in place of its entries. */
export const nothing = (text) => el("li", { class: "muted nothing" }, text);

/** @param {unknown[]} parts Those that are present, with a dot between each two. */
export const dotted = (...parts) => parts.filter(Boolean).flatMap((each, index) => [index > 0 && " · ", each]);

/** @param {unknown[]} parts As a sentence lists them: "a, b and c". */
export const joined = (parts) =>
  parts.flatMap((each, index) => [index > 0 && (index < parts.length - 1 ? ", " : " and "), each]);
