// A game's options as fields, made from its schema.

import { Problem } from "../shared/api.js";
import { el } from "../shared/dom.js";
import { sentence } from "../shared/words.js";

const LABELS = { k: "In a row (k)" };
const isNumber = ({ type }) => type === "integer" || type === "number";
const isNumberList = ({ type, items }) => type === "array" && isNumber(items);

export function defaultsOf({ properties }) {
  return Object.fromEntries(Object.entries(properties).map(([name, property]) => [name, property.default]));
}

export function optionFields({ properties }, options) {
  return Object.entries(properties).map(([name, property]) => {
    const value = options[name] ?? property.default;
    const label = el("span", {}, LABELS[name] ?? sentence(name));
    // Another name for a field is of no use in a form.
    const hint = !/^Or `/.test(property.description) && property.description && el("small", {}, property.description);
    if (property.type === "boolean") {
      return el(
        "label",
        { class: "field check" },
        el("input", { name, type: "checkbox", checked: !!value }),
        label,
        hint,
      );
    }
    return el("label", { class: "field" }, label, control(name, property, value), hint);
  });
}

function control(name, property, value) {
  if (isNumber(property))
    return el("input", { name, type: "number", value, min: property.minimum, max: property.maximum });
  if (isNumberList(property)) return el("input", { name, value: [value].flat().join(" "), autocomplete: "off" });
  return el("textarea", { name, rows: 4, spellcheck: "false" }, JSON.stringify(value).replaceAll("],[", "],\n ["));
}

/** From the fields' values, those that differ from the defaults. */
export function optionsFrom({ properties }, values) {
  const given = Object.entries(properties).filter(([name]) => name in values);
  const read = given.map(([name, property]) => [name, parsed(name, property, values[name])]);
  return Object.fromEntries(
    read.filter(([name, value]) => JSON.stringify(value) !== JSON.stringify(properties[name].default)),
  );
}

function parsed(name, property, value) {
  if (typeof value !== "string") return value;
  if (isNumberList(property)) {
    const words = value.split(/[\s,;[\]]+/).filter(Boolean);
    const wrong = words.find((word) => !Number.isFinite(Number(word)));
    if (wrong) throw new Problem({ detail: `${name}: “${wrong}” is not a number. Write numbers with spaces between.` });
    return words.map(Number);
  }
  return fromJson(name, value);
}

export function fromJson(name, text) {
  try {
    return JSON.parse(text);
  } catch (error) {
    throw new Problem({ detail: `${name}: This is not JSON, such as [[1, 2], [3, 4]]. ${error.message}` });
  }
}

/** The API calls an option `options.rows`, and the form calls it `rows`. */
export function blameOption(problem) {
  problem.errors &&= problem.errors.map((error) => ({ ...error, field: error.field?.replace(/^options\./, "") }));
  throw problem;
}
