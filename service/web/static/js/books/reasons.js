// Why a book is suggested, in sentences.

import { el } from "../shared/dom.js";
import { figure, percent, plural } from "../shared/words.js";
import { joined } from "./elements.js";
import { address, bookLink, tagLink } from "./links.js";

/** @import { Book, Reason, Suggestion, Titled } from "./types.js" */

const LIKED_FROM = 4;

/** @param {Suggestion} suggestion The weightiest reason. If that counts no readers, the best that does follows it. */
export function why({ book, because }) {
  const counted = because.find((reason) => reason.count);
  const reasons = [...new Set([because[0], counted])].filter((reason) => reason !== undefined);
  return el(
    "p",
    { class: "why" },
    reasons.map((reason, index) => [index > 0 && " ", inWords(reason, book)]),
  );
}

/** @param {Suggestion} suggestion */
export function allReasons({ book, because, score }) {
  /** @param {Reason} reason */
  const withShare = (reason) =>
    el("li", {}, inWords(reason, book), el("small", {}, ` (${percent(reason.weight / score)} of the score)`));
  return (
    because.length > 1 && el("details", {}, el("summary", {}, "All the reasons"), el("ul", {}, because.map(withShare)))
  );
}

/** @param {Titled} book */
const cited = (book) => el("cite", {}, bookLink(book, "cited"));

/**
 * @param {Reason} reason
 * @param {Book} book
 */
function inWords(reason, book) {
  const titles = joined(reason.antecedent.map(cited));
  switch (reason.kind) {
    case "rule":
      return ruleInWords(reason, titles);
    case "series":
      return reason.leads_to
        ? ["It comes before ", cited(reason.leads_to), ", which suits you, in its series."]
        : ["It is in the same series as ", titles, "."];
    case "author":
      return ["It is by the author of ", titles, "."];
    case "tag": {
      const tags = joined((reason.tags ?? []).map((tag) => tagLink(tag)));
      return ["It shares tags with ", titles.length ? titles : "books that you liked", ": ", tags, "."];
    }
    case "subgenre": {
      const kind = el("a", { href: address("rankings", { subgenre: book.subgenre }) }, book.subgenre);
      return ["You liked other books of its kind: ", kind, "."];
    }
    default:
      return `${reason.count ? plural(reason.count, "reader") : "Many readers"} liked it.`;
  }
}

/**
 * @param {Reason} rule
 * @param {unknown[]} titles
 */
function ruleInWords({ antecedent, count = 0, confidence = 0, lift = 1 }, titles) {
  const times = figure(lift, lift < 3 ? 2 : 1);
  const compared = times === "1" ? "about as many as usual" : `${times} times the usual`;
  const lowest = Math.min(...antecedent.map(({ rating }) => rating ?? LIKED_FROM));
  return [
    [`${percent(confidence)} of the readers who liked `, titles, " also liked this: "],
    `${plural(count, "reader")}, ${compared}.`,
    lowest < LIKED_FROM && ` You gave that book ${plural(lowest, "star")}, so it counts for less.`,
  ];
}
