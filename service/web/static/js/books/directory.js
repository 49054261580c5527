// The list of all authors, or of all series, the most read first.

import { el, fill } from "../shared/dom.js";
import { count, plural } from "../shared/words.js";
import { nameAndSize } from "./cards.js";
import { nothing, part } from "./elements.js";
import { start } from "./frame.js";
import { pageQuery, rankAt, showPager } from "./pager.js";

/** @import { Named, Task } from "./types.js" */

const form = part("#page");
const page = form.dataset.page === "authors" ? "author" : "series";

/** @param {Task} task */
async function show(task) {
  /** @type {{items: Named[], next: string | null}} */
  const answer = await task.get(`/${form.dataset.page}`, pageQuery);
  const entries = answer.items.map((named, index) =>
    el(
      "li",
      {},
      el("span", { class: "number" }, count(rankAt(index))),
      el("div", {}, nameAndSize(page, named)),
      el("p", { class: "figures" }, el("small", {}, plural(named.ratings, "rating"))),
    ),
  );
  fill(part(".listings"), entries.length ? entries : nothing("There are none on this page."));
  showPager(answer);
}

start(form, show);
