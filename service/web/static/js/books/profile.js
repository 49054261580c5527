// The page of an author or of a series: the books in order, and where to go from them.

import { Problem, path } from "../shared/api.js";
import { el, fill } from "../shared/dom.js";
import { count, plural } from "../shared/words.js";
import { card, listing } from "./cards.js";
import { chapter, dotted, joined, part } from "./elements.js";
import { entitle, start } from "./frame.js";
import { address, asked, authorLinks, bookLink, nameLink, tagList } from "./links.js";
import { controls, followingShelf } from "./marks.js";
import { findSeries } from "./series.js";
import { shelf } from "./shelf.js";

/** @import { Author, Entry, Series, Suggestion, Task } from "./types.js" */

const SUGGESTIONS = 5;
const MOST = 1000; // that the API gives
const TAGS_SHOWN = 6;
const form = part("#page");
const page = form.dataset.page === "author" ? "author" : "series";

/** @param {Task} task */
async function show(task) {
  const id = asked.get("id");
  if (!id) throw new Problem({ detail: `This address names no ${page}. Search for one.` });
  /** @type {Author | Series} */
  const subject = await (page === "author" ? task.get(path`/authors/${id}`) : findSeries(task, id, asked.get("by")));
  const { name, authors, books } = subject;
  history.replaceState(null, "", address(page, { id: subject.id }));
  entitle(name);
  const ranked = el(
    "a",
    { href: address("rankings", { [page]: page === "series" ? subject.id : name }) },
    "Best first",
  );
  const by = authors?.length && ["A series by ", joined(authorLinks(authors))];
  fill(part("#lead"), dotted(by, plural(books.length, "book"), books.some((book) => book.offered) && ranked));
  fill(part("#details"), tagList(commonTags(books)), progress(books));
  fill(part("#chapters"), "series" in subject ? worksOf(subject) : inOrder("In reading order", books));

  const limit = Math.min(SUGGESTIONS + shelf.ratings.size + shelf.shelved.size, MOST);
  const query = { liked: `${page}:${subject.id}`, mode: "discover", limit };
  /** @type {{items: Suggestion[]}} */
  const { items } = await task.get("/recommendations", query);
  const cards = items
    .filter(({ book }) => !shelf.ratings.has(book.id) && shelf.shelfOf(book) !== "hidden")
    .slice(0, SUGGESTIONS)
    .map((suggestion) => card(suggestion, controls(suggestion.book)));
  fill(part("#onward"), chapter(`If you like ${name}`, "books", cards));
  // On a phone these lie below all the books.
  if (cards.length) part("#details").append(el("a", { class: "skip", href: "#onward" }, "Skip to what to read next"));
}

/** @param {Entry[]} books */
function commonTags(books) {
  /** @type {Map<string, number>} */
  const counts = new Map();
  for (const tag of books.flatMap(({ tags }) => tags)) counts.set(tag, (counts.get(tag) ?? 0) + 1);
  const common = [...counts].filter(([, times]) => 3 * times >= books.length).sort((a, b) => b[1] - a[1]);
  return common.slice(0, TAGS_SHOWN).map(([tag]) => tag);
}

/** @param {Entry[]} books How many of them the reader has read and, in a series, which is next. */
function progress(books) {
  const text = el("p", { id: "progress" });
  return followingShelf(text, () => {
    const read = books.filter((book) => shelf.hasRead(book)).length;
    const next =
      page === "series" && books.find((book) => !shelf.ratings.has(book.id) && shelf.shelfOf(book) !== "hidden");
    fill(
      text,
      read > 0 && `You have read ${count(read)} of ${count(books.length)}. `,
      next && [read ? "Next for you is " : "Begin with ", el("cite", {}, bookLink(next, "cited")), "."],
    );
  });
}

/**
 * @param {string | Node} title
 * @param {Entry[]} books
 */
const inOrder = (title, books) =>
  chapter(
    title,
    "listings",
    books.map((book) => listing(book, book.series_no, { series: null })),
  );

/** @param {Author} author Each series, and then the books that are in none. */
function worksOf({ series, books }) {
  const inSeries = new Set(series.flatMap((each) => each.books.map(({ id }) => id)));
  const others = books.filter(({ id }) => !inSeries.has(id)).map((book) => listing(book, null));
  return [
    series.map((each) => inOrder(nameLink("series", each.name, each.id), each.books)),
    chapter(series.length ? "Other books, by year" : "Books, by year", "listings", others),
  ];
}

start(form, show);
