// Splits a long list into pages, each with an address of its own.

import { el, fill } from "../shared/dom.js";
import { count } from "../shared/words.js";
import { part } from "./elements.js";
import { asked } from "./links.js";

const PAGE_SIZE = 25;
const page = /^[1-9]\d{0,6}$/.test(asked.get("page") ?? "") ? Number(asked.get("page")) : 1;

/** The query for the page that the address names. The catalogue's cursors count items. */
export const pageQuery = { limit: PAGE_SIZE, cursor: page > 1 ? (page - 1) * PAGE_SIZE : null };

/** @param {number} index An item's place on this page. */
export const rankAt = (index) => (page - 1) * PAGE_SIZE + index + 1;

/** @param {{next: string | null, total?: number}} answer */
export function showPager({ next, total }) {
  const last = total === undefined ? Infinity : Math.max(1, Math.ceil(total / PAGE_SIZE));
  /** @param {number} number @param {string} rel @param {string} text */
  const link = (number, rel, text) => {
    const query = new URLSearchParams(asked);
    query.set("page", String(number));
    return el("a", { href: `?${query}`, rel }, text);
  };
  const pager = fill(
    part("#pager"),
    page > 1 && link(Math.min(page - 1, last), "prev", "← Previous"),
    el("span", {}, `Page ${count(page)}`, total !== undefined && ` of ${count(last)}`),
    next && link(page + 1, "next", "Next →"),
  );
  pager.hidden = page === 1 && !next;
}
