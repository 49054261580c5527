// How a file was read, and what an analysis warns of.

import { el } from "../shared/dom.js";
import { facts, table } from "../shared/results.js";
import { count, sentence } from "../shared/words.js";

const LAYOUTS = { rows: "A list of items a row", long: "One item a row", wide: "A column for each item" };
const NAMED_ATTRIBUTES = 12;

export function asRead(dataset, noun) {
  const { columns = {}, guessed = [], attributes } = dataset;
  const marked = (option, text) => (text ? [text, guessed.includes(option) && el("small", {}, " (guessed)")] : null);
  const hasOtherGuesses = guessed.some((option) => !["layout", "basket", "item", "amount"].includes(option));
  const row = ({ id, size, items }) => [id, some(items, size) || "(none)"];
  return [
    facts({
      File: dataset.name,
      Records: dataset.baskets,
      Items: dataset.items,
      Layout: marked("layout", LAYOUTS[dataset.layout]),
      [`${sentence(noun)} named by`]: marked("basket", columns.basket?.join(" and ")),
      "Items from": marked("item", columns.item),
      "Their names": columns.label,
      Amounts: marked("amount", columns.amount),
      Attributes: some(attributes.slice(0, NAMED_ATTRIBUTES), attributes.length) || null,
    }),
    table("The first records", [sentence(noun), "Items"], dataset.preview.map(row)),
    notes(dataset.warnings.filter((warning) => hasOtherGuesses || !warning.startsWith("Guessed: "))),
  ];
}

export const notes = (warnings) =>
  warnings.length > 0 &&
  el(
    "ul",
    { class: "banner notes", "aria-label": "Warnings" },
    warnings.map((text) => el("li", {}, text)),
  );

const some = (names, total) =>
  names.join(", ") + (total > names.length ? ` and ${count(total - names.length)} more` : "");
