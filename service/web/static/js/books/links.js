// The guide's addresses, and names as links to them.

import { el } from "../shared/dom.js";
import { sentence } from "../shared/words.js";

/** @import { Titled } from "./types.js" */

/** @typedef {Record<string, string | number | string[] | null | undefined>} Query */

const SERIES_SUFFIX =
  /(?<=\S)\s*\((?:[^()]|\([^()]*\))*(?:#|\b(?:book|no\.|vol\.?|volume) )\d(?:[^()]|\([^()]*\))*\)\s*$/i;

/** What this page's address asks for. */
export const asked = new URLSearchParams(location.search);

/**
 * @param {string} page
 * @param {Query} query A list repeats its name, and what is empty is left out.
 */
export function address(page, query) {
  const pairs = Object.entries(query).flatMap(([name, values]) =>
    [values].flat().flatMap((value) => (value ? [[name, String(value)]] : [])),
  );
  return pairs.length ? `${page}?${new URLSearchParams(pairs)}` : page;
}

/**
 * The title without "(Harry Hole, #7)", since a byline names the series. A book that has no series keeps it.
 * @param {Titled & {series?: string | null}} book
 */
export const titleOf = ({ title, series }) => (series === null ? title : title.replace(SERIES_SUFFIX, ""));

/**
 * @param {Titled} book
 * @param {string} look The link's class.
 */
export const bookLink = (book, look = "title") =>
  el("a", { class: look, href: address("book", { id: book.id }) }, titleOf(book));

/**
 * @param {"author" | "series"} page
 * @param {string} name
 * @param {string} id The API takes the name in its place.
 */
export const nameLink = (page, name, id = name) => el("a", { href: address(page, { id }) }, name);

/** @param {string[]} names */
export const authorLinks = (names) => names.map((name) => nameLink("author", name));

/**
 * @param {string} tag
 * @param {string} text
 */
export const tagLink = (tag, text = tag) => el("a", { href: address("rankings", { tag }) }, text);

/** @param {string[]} tags */
export const tagList = (tags) =>
  tags.length > 0 &&
  el(
    "p",
    { class: "tags" },
    tags.map((tag) => [tagLink(tag, sentence(tag)), " "]),
  );

/**
 * A link to another site. Only a web address becomes one, since a catalogue may hold any text.
 * @param {string} url
 */
export function webLink(url) {
  if (!/^https?:\/\//i.test(url) || !URL.canParse(url)) return null;
  const { href, hostname } = new URL(url);
  return el("a", { href, rel: "noopener noreferrer" }, `More at ${hostname}`);
}
