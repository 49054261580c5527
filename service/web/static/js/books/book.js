// One book's page.

import { Problem, path } from "../shared/api.js";
import { el, fill } from "../shared/dom.js";
import { facts } from "../shared/results.js";
import { byline, card, NEVER_OFFERED } from "./cards.js";
import { chapter, part } from "./elements.js";
import { entitle, start } from "./frame.js";
import { asked, bookLink, nameLink, tagList, titleOf, webLink } from "./links.js";
import { controls, standing } from "./marks.js";

/** @import { Entry, Series, Suggestion, Task } from "./types.js" */

const SIMILAR = 9;
const FURTHER = 4;

/** @param {Task} task */
async function show(task) {
  const id = asked.get("id");
  if (!id) throw new Problem({ detail: "This address names no book. Search for one." });
  /** @type {Entry} */
  const book = await task.get(path`/books/${id}`);
  entitle(titleOf(book));
  fill(part("#lead"), byline(book));
  fill(part("#details"), details(book));

  const route = path`/books/${id}/similar`;
  /** @type {[{items: Suggestion[]}, {items: Suggestion[]}, Series | null]} */
  const [similar, further, series] = await Promise.all([
    task.get(route, { limit: SIMILAR }),
    task.get(route, { mode: "discover", limit: SIMILAR + FURTHER }, { quiet: true }),
    book.series_id ? task.get(path`/series/${book.series_id}`, {}, { quiet: true }) : null,
  ]);
  const shown = new Set(similar.items.map((each) => each.book.id));
  const others = further.items.filter((each) => !shown.has(each.book.id)).slice(0, FURTHER);
  const restsOnReaders = similar.items.every(({ because }) => because.some(({ kind }) => kind === "rule"));
  const title = restsOnReaders ? "Its readers also liked" : "Books like it";
  fill(part("#chapters"), series && placeIn(series, book), marked(title, similar.items));
  fill(part("#onward"), marked("More by other authors", others));
}

/**
 * @param {string} title
 * @param {Suggestion[]} suggestions
 */
function marked(title, suggestions) {
  const cards = suggestions.map((suggestion) => card(suggestion, standing(suggestion.book)));
  return chapter(title, "books", cards);
}

/** @param {Entry} book */
function details(book) {
  const link = book.url && webLink(book.url);
  return [
    tagList(book.tags),
    book.description && el("p", { class: "description" }, book.description),
    link && el("p", {}, link),
    facts({
      "Guide rating": book.guide_rating?.toFixed(2),
      "Mean rating": book.mean_rating?.toFixed(2),
      Ratings: book.ratings,
      "Liked by": book.likes,
      ISBN: book.isbn,
    }),
    !book.offered && el("p", { class: "evidence" }, NEVER_OFFERED),
    controls(book),
  ];
}

/**
 * @param {Series} series
 * @param {Entry} book
 */
function placeIn(series, book) {
  const entries = series.books.map((each) =>
    el(
      "li",
      { "aria-current": each.id === book.id && "true" },
      el("span", { class: "number" }, each.series_no),
      el("div", {}, each.id === book.id ? el("b", {}, titleOf(each)) : bookLink(each, "cited"), " ", standing(each)),
    ),
  );
  return chapter(el("span", {}, nameLink("series", series.name, series.id), ", in order"), "sequence", entries);
}

start(part("#page"), show);
