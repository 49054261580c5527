// The one search, for books of any genre, authors, series and tags.

import { debounced, el, fill } from "../shared/dom.js";
import { onSubmit } from "../shared/tasks.js";
import { plural, sentence } from "../shared/words.js";
import { foundLine, nameAndSize } from "./cards.js";
import { dotted, field, nothing, part } from "./elements.js";
import { address, tagLink } from "./links.js";
import { TAG_KINDS, tagsNamed } from "./tags.js";

/** @import { Named, Tag, Task } from "./types.js" */

const BOOKS_SHOWN = 8;
const NAMES_SHOWN = 3;
/** @type {HTMLFormElement} */
const form = part("#search");
const [bookList, nameList, rest] = ["#found", "#found-names", "#found-rest"].map((id) => part(id));
/** @type {Tag[] | undefined} */
let allTags;

/** @param {Task} task */
async function search(task) {
  const q = field("q").value.trim();
  if (!q) return [bookList, nameList, rest].map((list) => fill(list));
  /** @param {string} route @param {"author" | "series"} page */
  const named = async (route, page) => {
    /** @type {{items: Named[]}} */
    const { items } = await task.get(route, { q, offered: "any", limit: NAMES_SHOWN }, { quiet: true });
    return items.map((item) => ({ page, item }));
  };
  const [books, authors, series, known] = await Promise.all([
    task.get("/books", { q, offered: "any", limit: BOOKS_SHOWN }),
    named("/authors", "author"),
    named("/series", "series"),
    allTags ?? task.get("/tags", {}, { quiet: true }).then(({ items }) => items),
  ]);
  allTags = known;
  const tags = tagsNamed(q, known).slice(0, NAMES_SHOWN);
  const isEmpty = !books.items.length && !authors.length && !series.length && !tags.length;
  // The words of a series find its author too, who must not come before it.
  const isNamed = (/** @type {Named} */ { name }) => Number(name.toLowerCase().includes(q.toLowerCase()));
  const names = [...authors, ...series].sort((a, b) => isNamed(b.item) - isNamed(a.item));
  fill(
    nameList,
    tags.map(tagLine),
    names.map(({ page, item }) => el("li", {}, nameAndSize(page, item))),
  );
  fill(bookList, isEmpty && nothing("No book, author, series or tag has those words."), books.items.map(foundLine));
  const href = address("rankings", { q, offered: "any" });
  fill(rest, books.next && el("a", { href }, `All ${plural(books.total, "book")} with these words`));
  const counts = [plural(books.total, "book"), plural(authors.length, "author"), `${series.length} series`];
  fill(part("#spoken"), `Found ${counts.join(", ")}, ${plural(tags.length, "tag")}.`);
}

/** @param {Tag} tag */
function tagLine({ name, kind, books }) {
  const link = tagLink(name, sentence(name));
  link.className = "title";
  return el("li", {}, link, el("small", { class: "byline" }, dotted(TAG_KINDS[kind], plural(books, "book"))));
}

onSubmit(form, search, "q");
field("q").addEventListener(
  "input",
  debounced(() => form.requestSubmit(), 100),
);
