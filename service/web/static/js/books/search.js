// The one search, for books of any genre, authors and series.

import { debounced, el, fill } from "../shared/dom.js";
import { onSubmit } from "../shared/tasks.js";
import { plural } from "../shared/words.js";
import { foundLine, nameAndSize } from "./cards.js";
import { field, nothing, part } from "./elements.js";
import { address } from "./links.js";

/** @import { Named, Task } from "./types.js" */

const BOOKS_SHOWN = 8;
const NAMES_SHOWN = 3;
/** @type {HTMLFormElement} */
const form = part("#search");
const [bookList, nameList, rest] = ["#found", "#found-names", "#found-rest"].map((id) => part(id));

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
  const [books, authors, series] = await Promise.all([
    task.get("/books", { q, offered: "any", limit: BOOKS_SHOWN }),
    named("/authors", "author"),
    named("/series", "series"),
  ]);
  const isEmpty = !books.items.length && !authors.length && !series.length;
  // The words of a series find its author too, who must not come before it.
  const isNamed = (/** @type {Named} */ { name }) => Number(name.toLowerCase().includes(q.toLowerCase()));
  const names = [...authors, ...series].sort((a, b) => isNamed(b.item) - isNamed(a.item));
  fill(
    nameList,
    names.map(({ page, item }) => el("li", {}, nameAndSize(page, item))),
  );
  fill(bookList, isEmpty && nothing("No book, author or series has those words."), books.items.map(foundLine));
  const href = address("rankings", { q, offered: "any" });
  fill(rest, books.next && el("a", { href }, `All ${plural(books.total, "book")} with these words`));
  const counts = [plural(books.total, "book"), plural(authors.length, "author"), `${series.length} series`];
  fill(part("#spoken"), `Found ${counts.join(", ")}.`);
}

onSubmit(form, search, "q");
field("q").addEventListener(
  "input",
  debounced(() => form.requestSubmit(), 100),
);
