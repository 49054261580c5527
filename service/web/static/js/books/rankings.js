// The catalogue as rankings, by kind, place, period, author, series and years. The address holds every choice.

import { el, fill } from "../shared/dom.js";
import { count, plural, sentence } from "../shared/words.js";
import { listing } from "./cards.js";
import { field, nothing, part } from "./elements.js";
import { entitle, start } from "./frame.js";
import { address, asked } from "./links.js";
import { pageQuery, rankAt, showPager } from "./pager.js";
import { TAG_KINDS } from "./tags.js";

/** @import { Query } from "./links.js" */
/** @import { Entry, Tag, Task } from "./types.js" */

const SORTS = {
  rating: "Best rated",
  popular: "Most read",
  newest: "Newest",
  year: "Oldest",
  title: "By title",
  author: "By author",
};
const FACET_SHOWN = 12; // but all of the kinds, which are the main way in
const YEARS = ["year_from", "year_to"];
/** @type {Record<string, (value: string, books: Entry[]) => string>} The other filters, and how each is named. */
const FILTERS = {
  subgenre: sentence,
  q: (words) => `“${words}”`,
  author: (name) => name,
  series: (id, books) => books.find((book) => book.series_id === id)?.series ?? id,
  year_from: (year) => `From ${year}`,
  year_to: (year) => `Until ${year}`,
};
const tags = [...new Set(asked.getAll("tag"))].filter(Boolean);
const given = Object.fromEntries([...Object.keys(FILTERS), "sort", "offered"].map((name) => [name, asked.get(name)]));
// The API counts a tag's books among the other tags alone, so any further filter would make the counts untrue.
const areCountsTrue = [...Object.keys(FILTERS), "offered"].every((name) => !given[name]);

/** @param {Query} change The first page of this ranking, with some choices changed. */
const changed = (change) => address("rankings", { tag: tags, ...given, ...change });

/** @param {Task} task */
async function show(task) {
  showChoices([]);
  /** @type {[{items: Entry[], next: string | null, total: number}, {items: Tag[]}]} */
  const [books, facets] = await Promise.all([
    task.get("/books", { tag: tags, ...given, sort: given.sort || (given.q ? null : "rating"), ...pageQuery }),
    task.get("/tags", { tag: tags }, { quiet: true }),
  ]);
  showChoices(books.items);
  const entries = books.items.map((book, index) => listing(book, rankAt(index)));
  const none = books.total ? "The list ends before this page." : "No book fits all of these choices.";
  fill(part("#ranking"), entries.length ? entries : nothing(none));
  part("#total").textContent = plural(books.total, "book");
  fill(
    part("#facets"),
    Object.entries(TAG_KINDS).map(([kind, title]) =>
      facet(
        title,
        facets.items.filter((tag) => tag.kind === kind),
      ),
    ),
  );
  showPager(books);
}

/** @param {Entry[]} books Those on this page, once they are known. */
function showChoices(books) {
  const choices = [
    ...tags.map((tag) => ({ name: sentence(tag), href: changed({ tag: tags.filter((other) => other !== tag) }) })),
    ...Object.entries(FILTERS).flatMap(([name, inWords]) =>
      given[name] ? [{ name: inWords(given[name], books), href: changed({ [name]: null }) }] : [],
    ),
  ];
  if (choices.length) entitle(choices.map(({ name }) => name).join(" · "));
  fill(
    part("#choices"),
    choices.map(({ name, href }) => el("a", { href, "aria-label": `Remove ${name}` }, `${name} ×`)),
  );
  const present = given.sort ?? (given.q ? null : "rating");
  fill(
    part("#sorts"),
    Object.entries(SORTS).map(([sort, title]) =>
      el("a", { href: changed({ sort }), "aria-current": sort === present && "true" }, title),
    ),
  );
}

/**
 * Links that narrow the ranking by one more tag.
 * @param {string} title
 * @param {Tag[]} all
 */
function facet(title, all) {
  const links = all
    .filter(({ name, books }) => books > 0 && !tags.includes(name))
    .sort((a, b) => b.books - a.books)
    .map(({ name, books }) => {
      const link = el("a", { href: changed({ tag: [...tags, name] }) }, sentence(name));
      return el("li", {}, link, areCountsTrue && [" ", el("small", {}, count(books))]);
    });
  const rest = title === TAG_KINDS.genre ? [] : links.splice(FACET_SHOWN);
  return (
    links.length > 0 &&
    el(
      "section",
      { "aria-label": title },
      el("h2", {}, title),
      el("ul", {}, links),
      rest.length > 0 && el("details", {}, el("summary", {}, `${rest.length} more`), el("ul", {}, rest)),
    )
  );
}

for (const name of YEARS) field(name).value = field(name).defaultValue = given[name] ?? "";
part("#years").addEventListener("submit", (event) => {
  event.preventDefault();
  location.assign(changed(Object.fromEntries(YEARS.map((name) => [name, field(name).value]))));
});
// On a phone the choices lie above the books, so they begin folded.
part("#narrow").toggleAttribute("open", matchMedia("(width >= 56rem)").matches);
start(part("#page"), show);
