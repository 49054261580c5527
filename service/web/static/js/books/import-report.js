// What an import did with the books of an export.

import { el } from "../shared/dom.js";
import { count, listed, plural } from "../shared/words.js";
import { joined } from "./elements.js";
import { bookLink, titleOf } from "./links.js";

/** @import { Book, Rating } from "./types.js" */

/**
 * @typedef {object} Report
 * @property {number} rows
 * @property {number} books
 * @property {number} offered
 * @property {number} evidence
 * @property {(Rating & {title: string})[]} matched
 * @property {Book[]} wanted
 * @property {Book[]} hidden
 * @property {{book: string, authors: string[], candidates: Book[]}[]} unmatched
 * @property {string[]} unread
 */

const OPEN_UP_TO = 10;

/** @param {Report} report */
export function importReport({ rows, books, offered, evidence, matched, wanted, hidden, unmatched, unread }) {
  const verb = matched.length === 1 || books === 1 ? "is" : "are";
  /** @param {string} text */
  const note = (text) => el("p", { class: "muted" }, text);
  /** @param {Book[]} shelved */
  const links = (shelved) => shelved.map((book) => bookLink(book));
  return [
    el("p", {}, `${count(matched.length)} of ${plural(books, "book")} in your export ${verb} now on the shelf.`),
    evidence > 0 &&
      note(`That is ${count(offered)} in the guide, and ${count(evidence)} of other genres as evidence of your taste.`),
    unread.length > 0 && note(`You have yet to read ${plural(unread.length, "book")}.`),
    rows > books && note("A book that is listed more than once counts once, with the last stars given."),
    group("matched in the guide", matched.filter(({ book }) => book.offered).map(matchedRow)),
    group("matched as evidence", matched.filter(({ book }) => !book.offered).map(matchedRow)),
    group("not in the catalogue", unmatched.map(unmatchedRow)),
    group("under “Want to read”", links(wanted)),
    group("under “Not interested”", links(hidden)),
  ];
}

/**
 * @param {string} outcome
 * @param {unknown[]} rows
 */
function group(outcome, rows) {
  if (!rows.length) return null;
  const entries = rows.map((row) => el("li", {}, row));
  const summary = el("summary", {}, `${count(rows.length)} ${outcome}`);
  return el("details", { open: rows.length <= OPEN_UP_TO }, summary, el("ul", { tabindex: 0 }, entries));
}

/** @param {Report["matched"][number]} row */
function matchedRow({ book, title, rating, liked }) {
  const verdict = rating ? plural(rating, "star") : liked ? "read" : "set aside";
  const isRenamed = titleOf({ ...book, title }) !== titleOf(book);
  return [bookLink(book), el("small", {}, ` ${verdict}`, isRenamed && `, from “${title}”`)];
}

/** @param {Report["unmatched"][number]} row */
function unmatchedRow({ book, authors, candidates }) {
  const guesses = joined(candidates.map((candidate) => bookLink(candidate, "cited")));
  return [
    book,
    el("small", {}, authors.length > 0 && ` by ${listed(authors)}`, guesses.length > 0 && ["; see ", guesses]),
  ];
}
