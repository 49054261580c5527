// The box that takes a product or a customer, and suggests names as one types.

import { part } from "../books/elements.js";
import { debounced, el, fill } from "../shared/dom.js";
import { clearErrors } from "../shared/errors.js";
import { onSubmit, perform, stop } from "../shared/tasks.js";
import { plural } from "../shared/words.js";
import { hasCustomers, namesLike } from "./model.js";

/** @import { Task } from "../books/types.js" */
/** @import { Dataset, Name } from "./types.js" */

const NAMES_SHOWN = 8;
const [form, list, status] = ["#ask", "#names", "#names-found"].map((id) => part(id));
/** @type {HTMLInputElement} */
const input = part("#asked");

export class NameBox {
  /** @type {Dataset | null} */
  #dataset = null;
  /** @type {Name[]} */
  #names = [];
  #active = -1;
  /** @type {string | null} The text that was last looked up. */
  #sought = null;
  #onChoice;

  /** @param {(name: Name) => void} onChoice */
  constructor(onChoice) {
    this.#onChoice = onChoice;
    const suggest = () => perform(form, (/** @type {Task} */ task) => this.#suggest(task));
    const suggestSoon = debounced(() => this.#dataset && input.value !== (this.#sought ?? "") && suggest(), 100);
    input.addEventListener("input", () => {
      this.#mark(-1);
      suggestSoon();
    });
    input.addEventListener("click", () => list.hidden && suggest());
    input.addEventListener("blur", () => this.#show([]));
    input.addEventListener("keydown", (event) => {
      if (event.key === "Escape") this.#show([]);
      if (event.key !== "ArrowDown" && event.key !== "ArrowUp") return;
      event.preventDefault();
      const { length } = this.#names;
      if (!length) suggest();
      else
        this.#mark(event.key === "ArrowDown" ? (this.#active + 1) % length : (Math.max(this.#active, 0) || length) - 1);
    });
    list.addEventListener("mousedown", (event) => event.preventDefault()); // the box keeps the keyboard
    onSubmit(form, (/** @type {Task} */ task) => this.#enter(task));
  }

  /** @param {Dataset | null} dataset */
  use(dataset) {
    this.#dataset = dataset;
    this.#clear();
    fill(part("label", form), dataset && hasCustomers(dataset) ? "Type a product or a customer" : "Type a product");
  }

  /** @param {Task} task */
  async #suggest(task) {
    if (!this.#dataset) return [];
    this.#sought = input.value;
    const names = await namesLike(task, this.#dataset, input.value.trim(), NAMES_SHOWN);
    this.#show(document.activeElement === input ? names : []);
    status.classList.toggle("unseen", names.length > 0);
    fill(status, names.length ? plural(names.length, "suggestion") : "Nothing in this data set has that name or code.");
    return names;
  }

  /**
   * Takes the marked name, or else the first, unless a product and a customer both have the very name.
   * @param {Task} task
   */
  async #enter(task) {
    if (this.#active >= 0) return this.#choose(this.#names[this.#active]);
    const [first, second] = await this.#suggest(task);
    if (first && input.value.trim() && !(second?.exact && second.kind !== first.kind)) this.#choose(first);
  }

  /** @param {Name} name */
  #choose(name) {
    this.#clear();
    this.#onChoice(name);
  }

  #clear() {
    stop(form);
    clearErrors(form);
    [input.value, this.#sought] = ["", null];
    this.#show([]);
    fill(status);
  }

  /** @param {Name[]} names */
  #show(names) {
    this.#names = names;
    const option = (/** @type {Name} */ each, /** @type {number} */ index) =>
      el(
        "li",
        { id: `name-${index}`, role: "option", onclick: () => this.#choose(each) },
        el("span", {}, each.name),
        " ",
        el("small", {}, each.note),
      );
    fill(list, names.map(option)).hidden = !names.length;
    input.ariaExpanded = String(names.length > 0);
    this.#mark(-1);
  }

  /** @param {number} active */
  #mark(active) {
    this.#active = active;
    for (const [index, option] of [...list.children].entries()) option.ariaSelected = String(index === active);
    if (active < 0) return input.removeAttribute("aria-activedescendant");
    input.setAttribute("aria-activedescendant", list.children[active].id);
    list.children[active].scrollIntoView({ block: "nearest" });
  }
}
