// The three rows of suggestions. No book is in two of them.

import { el } from "../shared/dom.js";
import { perform } from "../shared/tasks.js";
import { count, sentence } from "../shared/words.js";
import { card } from "./cards.js";
import { field, focusOn, nothing, part, refill } from "./elements.js";
import { address, asked } from "./links.js";
import { controls } from "./marks.js";
import { shelf } from "./shelf.js";
import { TAG_KINDS } from "./tags.js";

/** @import { Suggestion, Tag, Task } from "./types.js" */

const ROW = 6;
const MOST = 1000; // that the API gives
const BOOKS_AN_AUTHOR = 2; // at most, in a mixed list
const form = part("#advice");
const kind = field("tag");
const moreSeries = part("#more-series");
let tag = asked.get("tag") ?? "";
/** @type {Suggestion[]} */
let sequels = [];
let seriesShown = ROW;
/** @type {string | null} */
let advisedReader = null;

/** @param {Task} task */
async function advise(task) {
  const route = shelf.exists ? `${shelf.route}/recommendations` : "/recommendations";
  const hasRated = shelf.ratings.size > 0;
  const keepsCurlLine = advisedReader === shelf.name; // which then shows the change that led here
  advisedReader = shelf.name;
  /** @type {(mode: string, limit: number) => Promise<Suggestion[]>} */
  const ask = async (mode, limit) => {
    if (mode !== "mixed" && !hasRated) return [];
    const query = { mode, tag, limit: Math.min(limit, MOST) };
    return (await task.get(route, query, { quiet: keepsCurlLine || mode !== "mixed" })).items;
  };
  const [next, discoveries] = await Promise.all([ask("continue", MOST), ask("discover", 2 * ROW)]);
  const mixed = await ask("mixed", ROW + BOOKS_AN_AUTHOR * next.length);

  const begun = new Set(next.map(({ book }) => book.series));
  const best = mixed.filter(({ book }) => !begun.has(book.series)).slice(0, ROW);
  const taken = new Set([...next, ...best].map(({ book }) => book.id));
  part("#mixed-title").textContent = hasRated ? "For you" : "Well liked, to begin with";
  showRow("mixed", best, next.length ? null : `There is no ${tag ? "book of this kind" : "book"} left to suggest.`);
  showRow("discover", discoveries.filter(({ book }) => !taken.has(book.id)).slice(0, ROW));
  sequels = next;
  showSequels();
}

function showSequels() {
  showRow("continue", sequels.slice(0, seriesShown));
  moreSeries.hidden = sequels.length <= seriesShown;
  moreSeries.textContent = `Show all ${count(sequels.length)} series`;
}

/**
 * @param {string} mode
 * @param {Suggestion[]} suggestions
 * @param {string | null} ifEmpty What an empty row says. Without it, the row is hidden.
 */
function showRow(mode, suggestions, ifEmpty = null) {
  const row = part(`[data-mode=${mode}]`);
  const cards = suggestions.map((suggestion) => card(suggestion, controls(suggestion.book)));
  if (!cards.length && ifEmpty) cards.push(nothing(ifEmpty));
  refill(part("ol", row), cards);
  row.hidden = !cards.length;
}

/** @param {Task} task Fills the choice of kinds, places, periods and themes. */
export async function offerKinds(task) {
  /** @type {{items: Tag[]}} */
  const { items } = await task.get("/tags", {}, { quiet: true });
  /** @param {string} name */
  const option = (name) => el("option", { value: name }, sentence(name));
  if (tag && !items.some(({ name }) => name === tag)) kind.append(option(tag)); // as the address spells it
  for (const [each, label] of Object.entries(TAG_KINDS)) {
    const names = items.flatMap((item) => (item.kind === each ? [item.name] : []));
    if (names.length) kind.append(el("optgroup", { label }, names.sort(new Intl.Collator("en").compare).map(option)));
  }
  kind.value = tag;
}

shelf.addEventListener("change", () => perform(form, advise, null));
kind.addEventListener("change", () => {
  tag = kind.value;
  history.replaceState(null, "", address("books", { tag }));
  advisedReader = null;
  perform(form, advise, "tag");
});
moreSeries.addEventListener("click", () => {
  seriesShown = MOST;
  showSequels();
  focusOn(part(`[data-mode=continue] ol > :nth-child(${ROW + 1})`));
});
