// What every page of the guide does: it opens the reader's shelf, shows itself, and keeps up with changes elsewhere.

import { perform } from "../shared/tasks.js";
import { showBanner } from "./banner.js";
import { part } from "./elements.js";
import { inTurn } from "./marks.js";
import "./search.js";
import { CHANGED_AT, shelf } from "./shelf.js";

/** @import { Task } from "./types.js" */

/**
 * @param {HTMLElement} form Where the page's errors are shown.
 * @param {(task: Task) => Promise<unknown>} show Fills the page, apart from what follows the shelf.
 */
export function start(form, show) {
  let isShown = false;
  const refresh = async () => {
    if (document.documentElement.hidden) return; // its user has signed out, and it is being loaded anew
    await inTurn(part("#notice"), (task) => shelf.open(task));
    if (!isShown) await perform(form, showOnce, null);
  };
  /** @param {Task} task */
  const showOnce = async (task) => {
    await show(task);
    isShown = true;
  };
  const arrive = () => Promise.all([showBanner(), refresh()]);
  addEventListener("pageshow", (event) => event.persisted && arrive()); // Back brings a page out as it was left
  addEventListener("storage", (event) => event.key === CHANGED_AT && event.newValue && refresh());
  arrive();
}

/** @param {string} title The page's heading, and its name in the browser. */
export function entitle(title) {
  part("h1").textContent = title;
  document.title = `${title} · Lockedroom`;
}
