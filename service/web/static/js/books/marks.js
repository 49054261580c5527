// The buttons with which a reader marks a book, and the marks themselves. They follow the shelf wherever they stand.

import { button, el, fill, range } from "../shared/dom.js";
import { perform, performInTurn } from "../shared/tasks.js";
import { plural } from "../shared/words.js";
import { focusOn, part } from "./elements.js";
import { titleOf } from "./links.js";
import "./presses.js";
import { shelf } from "./shelf.js";

/** @import { Book, ShelfName, Task } from "./types.js" */

const SHELF_TITLES = { want: "Want to read", hidden: "Not interested" };
const NOTICE_MILLISECONDS = 12_000;
const changes = part("#changes");
const notice = part("#notice");

/** @type {WeakMap<Element, () => void>} */
const updates = new WeakMap();
shelf.addEventListener("change", () => {
  for (const element of document.querySelectorAll("[data-follows-shelf]")) updates.get(element)?.();
});

/**
 * Runs `update` now, and after each change of the shelf for as long as the element is on the page.
 * @param {HTMLElement} element
 * @param {() => void} update
 */
export function followingShelf(element, update) {
  element.toggleAttribute("data-follows-shelf", true);
  updates.set(element, update);
  update();
  return element;
}

/**
 * Runs an action on the shelf once those before it have ended, so that none is lost or overtaken.
 * @param {HTMLElement} form Where its errors are shown.
 * @param {(task: Task) => Promise<unknown>} action
 * @param {string} [blame] The field for errors that name none.
 */
export const inTurn = (form, action, blame) => performInTurn(changes, () => perform(form, action, blame), null);

/**
 * @param {Book} book
 * @param {number | null} rating
 */
const rate = (book, rating) =>
  inTurn(notice, async (task) => {
    await shelf.rate(task, book, rating);
    tell(null);
    fill(part("#spoken"), `${titleOf(book)}: ${rating ? plural(rating, "star") : "rating taken back"}.`);
  });

/**
 * @param {Book} book
 * @param {ShelfName | null} name
 */
const shelve = (book, name) =>
  inTurn(notice, async (task) => {
    const before = shelf.shelfOf(book);
    await shelf.shelve(task, book, name);
    const undo = () => inTurn(notice, (next) => shelf.shelve(next, book, before).then(() => tell(null)));
    const outcomes = { want: "is among the books that you want to read", hidden: "will not be suggested again" };
    tell([
      el("span", {}, el("cite", {}, titleOf(book)), ` ${name ? outcomes[name] : "is no longer marked"}.`),
      button("Undo", undo, { "data-change": "undo" }),
    ]);
  });

let noticeTimer = 0;

/** @param {Node[] | null} message Shown for a while at the foot of the window. */
function tell(message) {
  if (notice.contains(document.activeElement)) focusOn(part("main"));
  fill(notice, message);
  clearTimeout(noticeTimer);
  noticeTimer = setTimeout(() => notice.matches(":hover, :focus-within") || fill(notice), NOTICE_MILLISECONDS);
}

/** @param {Book} book Pressing its present rating again takes that back. */
export function stars(book) {
  /** @type {HTMLElement[]} */
  const buttons = range(5).map((index) =>
    button("", () => rate(book, index + 1 === shelf.starsOf(book) ? null : index + 1), {
      "aria-label": plural(index + 1, "star"),
      "data-change": `${index + 1} ${book.id}`,
    }),
  );
  const attributes = { class: "stars", role: "group", "aria-label": `Rate ${titleOf(book)}`, "data-book": book.id };
  return followingShelf(el("div", attributes, buttons), () => {
    const rating = shelf.starsOf(book) ?? 0;
    buttons.forEach((star, index) => {
      star.textContent = index < rating ? "★" : "☆";
      star.classList.toggle("is-lit", index < rating);
      star.ariaPressed = String(index + 1 === rating);
    });
  });
}

/**
 * Puts the book on a shelf, or takes it off. A book that has been read needs neither.
 * @param {Book} book
 * @param {ShelfName} name
 */
export function shelfButton(book, name) {
  const toggle = button(SHELF_TITLES[name], () => shelve(book, shelf.shelfOf(book) === name ? null : name), {
    class: "mark",
    "aria-label": `${SHELF_TITLES[name]}: ${titleOf(book)}`,
    "data-change": `${name} ${book.id}`,
  });
  return followingShelf(toggle, () => {
    toggle.ariaPressed = String(shelf.shelfOf(book) === name);
    toggle.hidden = shelf.hasRead(book) && shelf.shelfOf(book) !== name;
  });
}

/** @param {Book} book One on the shelf that has no stars to take back. */
export const removeButton = (book) =>
  button("Remove", () => rate(book, null), {
    class: "mark",
    "aria-label": `Remove ${titleOf(book)}`,
    "data-change": `remove ${book.id}`,
  });

/** @param {Book} book All that can be said of it. */
export const controls = (book) =>
  el("div", { class: "controls" }, [
    stars(book),
    readMark(book),
    shelfButton(book, "want"),
    book.offered && shelfButton(book, "hidden"),
  ]);

/** @param {() => string | null} inWords */
function mark(inWords) {
  const text = el("span", { class: "standing" });
  return followingShelf(text, () => fill(text, inWords()));
}

/** @param {Book} book */
function progressWith(book) {
  if (shelf.hasRead(book)) return "You have read this";
  return shelf.ratings.has(book.id) ? "Set aside" : null;
}

/** @param {Book} book For a book whose buttons show the rest. */
export const readMark = (book) => mark(() => progressWith(book));

/** @param {Book} book All that the reader has said of it, for a book that has no buttons. */
export const standing = (book) =>
  mark(() => {
    const [rating, name] = [shelf.starsOf(book), shelf.shelfOf(book)];
    if (rating) return `${progressWith(book)}: ${plural(rating, "star")}`;
    return progressWith(book) ?? (name && SHELF_TITLES[name]);
  });
