// How a book, an author and a series are shown in lists.

import { el } from "../shared/dom.js";
import { hue } from "../shared/results.js";
import { count, plural } from "../shared/words.js";
import { dotted, joined } from "./elements.js";
import { address, authorLinks, bookLink, nameLink, tagList } from "./links.js";
import { readMark, shelfButton, stars } from "./marks.js";
import { allReasons, why } from "./reasons.js";

/** @import { Book, Entry, Named, Suggestion } from "./types.js" */

const TAGS_SHOWN = 4;
export const NEVER_OFFERED = "Never suggested, but your rating counts as evidence of your taste.";

/** @param {Book} book */
export function byline({ authors, year, series, series_no }) {
  const href = address("series", { id: series, by: authors[0] });
  const place = series && [el("a", { href }, series), series_no !== null && `\u00a0#${series_no}`];
  return el("small", { class: "byline" }, dotted(authors.length && joined(authorLinks(authors)), year, place));
}

/** @param {Book} book */
const evidenceNote = (book) => !book.offered && el("small", { class: "evidence" }, NEVER_OFFERED);

/**
 * A book in a narrow list.
 * @param {Book} book
 * @param {unknown[]} more
 */
export const line = (book, ...more) => el("li", {}, bookLink(book), stars(book), byline(book), more);

/** @param {Book} book One that a search found. */
export const foundLine = (book) => line(book, evidenceNote(book), shelfButton(book, "want"));

/**
 * @param {Suggestion} suggestion
 * @param {unknown[]} more
 */
export function card(suggestion, ...more) {
  const { book } = suggestion;
  const spine = hue([...(book.authors[0] ?? "")].reduce((sum, letter) => sum + letter.charCodeAt(0), 0));
  return el("li", { class: "card", style: { "--spine": spine } }, el("h3", {}, bookLink(book)), [
    byline(book),
    why(suggestion),
    allReasons(suggestion),
    more,
  ]);
}

/**
 * A book as a guide prints it, with its figures.
 * @param {Entry} book
 * @param {number | null} number Its rank, or its place in a series.
 * @param {Partial<Book>} unsaid What its byline leaves out, since a heading says it.
 */
export function listing(book, number, unsaid = {}) {
  const score =
    book.guide_rating && el("b", {}, book.guide_rating.toFixed(2), el("span", { class: "unseen" }, " of 5"));
  return el(
    "li",
    {},
    el("span", { class: "number" }, number !== null && count(number)),
    el(
      "div",
      {},
      el("h3", {}, bookLink(book)),
      byline({ ...book, ...unsaid }),
      tagList(book.tags.slice(0, TAGS_SHOWN)),
      evidenceNote(book),
    ),
    el("p", { class: "figures" }, score, " ", el("small", {}, plural(book.ratings, "rating"))),
    el("div", { class: "controls" }, stars(book), readMark(book), shelfButton(book, "want")),
  );
}

/**
 * An author or a series, and a line about them.
 * @param {"author" | "series"} page
 * @param {Named} named
 */
export function nameAndSize(page, { id, name, authors, books }) {
  const link = nameLink(page, name, id);
  link.className = "title";
  const kind = authors?.length ? ["A series by ", joined(authorLinks(authors))] : page === "series" && "A series";
  return [link, el("small", { class: "byline" }, dotted(kind, plural(books, "book")))];
}
