// How a book is shown.

import { button, el, fill, find, findAll, range } from "../shared/dom.js";
import { hue } from "../shared/results.js";
import { listed, plural } from "../shared/words.js";
import { reasonInWords, reasonWithFigures } from "./reasons.js";

export const titleLink = (book) =>
  el("a", { class: "title", href: `book?${new URLSearchParams({ id: book.id })}` }, book.title);

export function byline(book) {
  const series = book.series && `${book.series}${book.series_no === null ? "" : ` #${book.series_no}`}`;
  return [listed(book.authors), book.year, series].filter(Boolean).join(" · ");
}

/** Pressing the present rating again takes it back: `rate(book, null)`. */
export function stars(book, rating, rate) {
  const star = (index) =>
    button(index < rating ? "★" : "☆", () => rate(book, index + 1 === rating ? null : index + 1), {
      class: index < rating && "is-lit",
      "aria-label": plural(index + 1, "star"),
      "aria-pressed": String(index + 1 === rating),
    });
  return el(
    "div",
    { class: "stars", role: "group", "aria-label": `Rate ${book.title}`, "data-book": book.id },
    range(5).map(star),
  );
}

export function suggestion(item, ...more) {
  const { book, because } = item;
  const spine = hue([...(book.authors[0] ?? "")].reduce((sum, letter) => sum + letter.codePointAt(0), 0));
  const reasons = because.map((reason) => el("li", {}, reasonWithFigures(reason, item)));
  return el(
    "li",
    { class: "card", style: { "--spine": spine } },
    titleLink(book),
    el("small", {}, byline(book)),
    el("p", { class: "why" }, because.length > 0 && reasonInWords(because[0], book)),
    because.length > 1 && el("details", {}, el("summary", {}, "All the reasons"), el("ul", {}, reasons)),
    more,
  );
}

export function showProvenance({ simulated, notice, credit }) {
  const banner = fill(find("#provenance"), simulated ? notice : credit);
  banner.className = simulated ? "banner" : "muted";
  banner.hidden = !banner.textContent;
}

/** Fills a list anew, and leaves the keyboard on the same star, or on that of the book that took its place. */
export function refill(list, items) {
  const focused = list.contains(document.activeElement) && document.activeElement.closest(".stars");
  const place = focused && findAll(".stars", list).indexOf(focused);
  const star = focused && [...focused.children].indexOf(document.activeElement);
  fill(list, items);
  const groups = findAll(".stars", list);
  if (focused) groups[Math.min(place, groups.length - 1)]?.children[star].focus({ preventScroll: true });
}
