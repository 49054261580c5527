// One book's page.

import { path, Problem } from "../shared/api.js";
import { el, fill, find } from "../shared/dom.js";
import { facts } from "../shared/results.js";
import { perform, performInTurn } from "../shared/tasks.js";
import { byline, refill, showProvenance, stars, suggestion } from "./cards.js";
import { Shelf } from "./shelf.js";

const form = find("#book");
const shelf = new Shelf();
const ownRating = el("div");

function showRating(book) {
  const rate = (_, rating) =>
    performInTurn(form, (task) => shelf.rate(task, book, rating).then(() => showRating(book)));
  refill(ownRating, stars(book, shelf.starsOf(book), rate));
}

perform(form, async (task) => {
  const id = new URLSearchParams(location.search).get("id");
  if (!id) throw new Problem({ detail: "This address names no book. Find one from your shelf." });
  const book = await task.get(path`/books/${id}`);
  const [similar] = await Promise.all([task.get(path`/books/${id}/similar`, { limit: 8 }), shelf.open(task)]);
  document.title = `${book.title} · Lockedroom`;
  showProvenance(book);
  showRating(book);
  fill(
    find("#details"),
    el("h1", {}, book.title),
    el("p", { class: "muted" }, byline(book)),
    facts({
      Kind: book.subgenre,
      Ratings: book.ratings,
      "Liked by": book.likes,
      "Mean rating": book.mean_rating,
      ISBN: book.isbn,
    }),
    ownRating,
  );
  fill(
    find("ol", form),
    similar.items.map((item) => suggestion(item)),
  );
  find("section", form).hidden = !similar.items.length;
});
