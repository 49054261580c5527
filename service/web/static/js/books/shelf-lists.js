// The reader's three lists: what they have read, what they want to read, and what does not interest them.

import { el } from "../shared/dom.js";
import { count } from "../shared/words.js";
import { line } from "./cards.js";
import { field, focusOn, nothing, part, refill } from "./elements.js";
import { removeButton, shelfButton } from "./marks.js";
import { shelf } from "./shelf.js";

/** @import { Book, ShelfName } from "./types.js" */

/** @typedef {"read" | ShelfName} ListName */

const STEP = 50; // a long shelf is drawn a part at a time
const FILTER_FROM = 12;
/** @type {Record<ListName, string>} */
const WHILE_EMPTY = {
  read: "Rate a few books, and the suggestions follow.",
  want: "Press “Want to read” on any book to keep it here.",
  hidden: "A book that you mark “Not interested” is never suggested, and can be brought back from here.",
};
const [list, more, choice] = ["#shelf", "#more-shelf", "#lists"].map((id) => part(id));
const filter = field("filter");
let shown = STEP;

/** @type {Record<string, string>} The letters whose accents are no separate marks. */
const PLAIN_LETTERS = { ø: "o", ł: "l", đ: "d", ð: "d", æ: "ae", œ: "oe", ß: "ss" };

/** @param {string} text As it is typed in a hurry: with no capitals, accents or punctuation. */
const folded = (text) =>
  text
    .toLowerCase()
    .normalize("NFD")
    .replace(/[\p{M}\p{P}]/gu, "")
    .replace(/[^ -~]/g, (letter) => PLAIN_LETTERS[letter] ?? letter);

/** @param {string} name The books of a list: those just added, and then by title. */
function booksOf(name) {
  const items = name === "read" ? [...shelf.ratings.values()] : [...shelf.shelved.values()];
  return items.flatMap(({ book }) => (name === "read" || shelf.shelfOf(book) === name ? [book] : [])).reverse();
}

/** @param {Book[]} books */
function filtered(books) {
  const words = folded(filter.value).split(/\s+/);
  return books.filter(({ title, authors, series }) => {
    const text = folded([title, ...authors, series].join(" "));
    return words.every((word) => text.includes(word));
  });
}

/**
 * @param {Book} book
 * @param {ListName} name
 */
function entry(book, name) {
  if (name !== "read") return line(book, shelfButton(book, name));
  const remark = shelf.hasRead(book) ? "Read, with no stars " : "Not marked as read ";
  return line(book, shelf.starsOf(book) === null && el("small", {}, remark, removeButton(book)));
}

function show() {
  for (const option of choice.querySelectorAll("input")) {
    part(`[value=${option.value}] ~ small`, choice).textContent = count(booksOf(option.value).length);
  }
  const name = /** @type {ListName} */ (part(":checked", choice).getAttribute("value"));
  const books = booksOf(name);
  part("#shelf-filter").hidden = books.length < FILTER_FROM && !filter.value;
  const found = filter.value ? filtered(books) : books;
  const entries = found.slice(0, shown).map((book) => entry(book, name));
  refill(
    list,
    entries.length ? entries : [nothing(books.length ? "No book here has those words." : WHILE_EMPTY[name])],
  );
  more.hidden = found.length <= shown;
  more.textContent = `Show more (${count(found.length - shown)} left)`;
}

function showFromTop() {
  shown = STEP;
  show();
  list.scrollTop = 0;
}

shelf.addEventListener("change", show);
choice.addEventListener("change", showFromTop);
filter.addEventListener("input", showFromTop);
more.addEventListener("click", () => {
  shown += STEP;
  show();
  const first = part(`#shelf > :nth-child(${shown - STEP + 1})`);
  focusOn(first);
  first.scrollIntoView({ block: "nearest" });
});
