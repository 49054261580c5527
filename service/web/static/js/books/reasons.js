// Why a book is suggested, in a sentence.

import { el } from "../shared/dom.js";
import { count, figure, percent } from "../shared/words.js";

const LIKED_FROM = 4;

export function reasonInWords(reason, book) {
  const titles = reason.antecedent.flatMap(({ title }, index) => [index > 0 && " and ", el("cite", {}, title)]);
  switch (reason.kind) {
    case "rule": {
      const isLiked = reason.antecedent.every(({ rating }) => rating === null || rating >= LIKED_FROM);
      const also = [`${percent(reason.confidence)} of the readers who liked `, titles, " also liked this"];
      return [
        also,
        `, ${comparedWithUsual(reason.lift)}.`,
        !isLiked && " You rated that book lower, so it counts for less.",
      ];
    }
    case "series":
      return reason.leads_to
        ? ["It comes before ", el("cite", {}, reason.leads_to.title), ", which suits you, in its series."]
        : ["It is in the same series as ", titles, "."];
    case "author":
      return ["It is by the author of ", titles, "."];
    case "subgenre":
      return `You liked other books of its kind: ${book.subgenre}.`;
    default:
      return "Many readers liked it.";
  }
}

export function reasonWithFigures(reason, { book, score }) {
  const readers = reason.count ? `${count(reason.count)} readers; ` : "";
  return [
    reasonInWords(reason, book),
    el("span", { class: "muted" }, ` (${readers}${percent(reason.weight / score)} of the score)`),
  ];
}

function comparedWithUsual(lift) {
  const times = lift < 3 ? figure(lift, 2) : figure(lift, 1);
  return times === "1" ? "about as many as usual" : `${times} times the usual`;
}
