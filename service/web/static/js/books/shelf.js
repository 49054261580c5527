// One reader's books, which the service stores. The browser remembers only the reader's name.

import { getAll, Problem, path } from "../shared/api.js";
import { userStorage } from "../shared/key.js";

/** @import { Book, Rating, ShelfName, Task } from "./types.js" */

export const DEFAULT_READER = "me";
export const SAMPLE_READER = "sample";
/** The key in localStorage by which other tabs learn of a change. */
export const CHANGED_AT = "shelfChangedAt";
const UNCONFIRMED = "unconfirmedChange";

/** It sends "change" whenever its books may differ. */
class Shelf extends EventTarget {
  /** @type {Map<string, Rating>} By book id: from Z to A, and then those added on this page. */
  ratings = new Map();
  /** @type {Map<string, {book: Book, shelf: ShelfName}>} The books that are wanted or hidden, likewise. */
  shelved = new Map();
  exists = false;
  name = DEFAULT_READER;

  /** The user's own reader, to whom they return from the sample's. */
  get ownName() {
    return userStorage.getItem("reader") ?? DEFAULT_READER;
  }

  get route() {
    return path`/readers/${this.name}`;
  }

  /**
   * Reads the books afresh.
   * @param {Task} task
   * @param {string} name By default, the reader whom this tab chose last.
   */
  async open(task, name = sessionStorage.getItem("openShelf") ?? this.ownName) {
    await confirmLastChange(task);
    const options = { quiet: true, signal: task.signal };
    const exists = (await task.get("/readers", { name }, options)).items.length > 0;
    /** @param {string} list */
    const byBook = async (list) => {
      const items = exists ? await getAll(path`/readers/${name}/${list}`, {}, options) : [];
      items.sort((a, b) => b.book.title.localeCompare(a.book.title));
      return new Map(items.map((item) => [item.book.id, item]));
    };
    const [ratings, shelved] = await Promise.all([byBook("ratings"), byBook("shelves")]);
    Object.assign(this, { name, exists, ratings, shelved });
    this.dispatchEvent(new Event("change"));
  }

  /**
   * Opens another reader's shelf, for the pages that follow too.
   * @param {Task} task
   * @param {string} name
   */
  async choose(task, name) {
    await this.open(task, name);
    if (name !== SAMPLE_READER) userStorage.setItem("reader", name);
    sessionStorage.setItem("openShelf", name);
  }

  /**
   * @param {Task} task
   * @param {Book} book
   * @param {number | null} rating Null takes the rating back.
   */
  async rate(task, book, rating) {
    await this.#store(task, "ratings", this.ratings, book, rating === null ? null : { rating });
    if (rating !== null && this.shelfOf(book) === "want") this.shelved.delete(book.id); // as the service has done
    this.dispatchEvent(new Event("change"));
  }

  /**
   * @param {Task} task
   * @param {Book} book
   * @param {ShelfName | null} shelf Null takes the book off its shelf.
   */
  async shelve(task, book, shelf) {
    await this.#store(task, "shelves", this.shelved, book, shelf && { shelf });
    this.dispatchEvent(new Event("change"));
  }

  /** @param {Book} book */
  starsOf(book) {
    return this.ratings.get(book.id)?.rating ?? null;
  }

  /** @param {Book} book */
  shelfOf(book) {
    return this.shelved.get(book.id)?.shelf ?? null;
  }

  /** @param {Book} book A book that was set aside unfinished is not read. */
  hasRead(book) {
    return this.starsOf(book) !== null || this.ratings.get(book.id)?.liked === true;
  }

  /**
   * Leaving the page does not break this off.
   * @param {Task} task
   * @param {"ratings" | "shelves"} list
   * @param {Map<string, unknown>} items The list as this page knows it.
   * @param {Book} book
   * @param {object | null} json Null removes the book.
   */
  async #store(task, list, items, book, json) {
    if (!json && !items.has(book.id)) return;
    const route = this.route + path`/${list}/${book.id}`;
    const change = json ? { method: "PUT", route, json } : { method: "DELETE", route };
    sessionStorage.setItem(UNCONFIRMED, JSON.stringify(change));
    const item = await task
      .call(change.method, route, { json: change.json, signal: null, keepalive: true })
      .finally(() => sessionStorage.removeItem(UNCONFIRMED));
    if (json) items.set(book.id, item);
    else items.delete(book.id);
    this.exists = true;
    localStorage.setItem(CHANGED_AT, String(Date.now()));
  }
}

/**
 * A change may still be on its way from the page before. Sending it again does no harm, and shows when it has arrived.
 * @param {Task} task
 */
async function confirmLastChange(task) {
  const change = JSON.parse(sessionStorage.getItem(UNCONFIRMED) ?? "null");
  if (!change) return;
  sessionStorage.removeItem(UNCONFIRMED);
  await task.call(change.method, change.route, { json: change.json, quiet: true }).catch((error) => {
    if (!(error instanceof Problem)) throw error; // a refusal, as of a second removal, leaves nothing to wait for
  });
}

export const shelf = new Shelf();
