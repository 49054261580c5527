// A view of any answer, by the shapes of its members. Each part is cut to what a page can bear.

import { Cells } from "../shared/cells.js";
import { el } from "../shared/dom.js";
import { facts, hue, table } from "../shared/results.js";
import { count, figure, sentence } from "../shared/words.js";

const [SHORT_TEXT, LONG_TEXT] = [48, 5000];
const [MOST_ROWS, MOST_CELLS, MOST_DEPTH] = [50, 4000, 3];
const MOST_NUMBERED_COLUMNS = 16;
const EMPTY_MARKS = "._ ";

const isRecord = (value) => value?.constructor === Object;
const isEmpty = (value) => (value ?? "") === "" || (typeof value === "object" && !Object.keys(value).length);
const isFigure = (value) => typeof value !== "object" && String(value).length <= SHORT_TEXT;

/** The short members among these names and values, as `facts` takes them. */
export function figuresOf(entries) {
  const short = entries.filter(([, value]) => !isEmpty(value) && isFigure(value));
  const inFull = (value) => (typeof value === "number" ? figure(value, 6) : value);
  return Object.fromEntries(short.map(([name, value]) => [sentence(name), inFull(value)]));
}

/** The other members, each under its name. */
export function members(entries, isFolded = false, depth = 0) {
  return entries
    .filter(([, value]) => !isEmpty(value) && !isFigure(value))
    .map(([name, value]) =>
      el("details", { open: !isFolded }, el("summary", {}, sentence(name)), view(name, value, depth)),
    );
}

export const columnsOf = (rows) =>
  [...new Set(rows.flatMap(Object.keys))].filter((name) => rows.some((row) => !isEmpty(row[name])));

/** A value for a table's cell. */
export const brief = (value) => (typeof value === "number" || typeof value === "boolean" ? value : inWords(value, 90));

export const firstOf = (shown, total) =>
  total > shown && el("p", { class: "muted" }, `These are the first ${count(shown)} of ${count(total)}.`);

function view(name, value, depth) {
  if (isRecord(value) && depth < MOST_DEPTH) {
    const entries = Object.entries(value).slice(0, MOST_ROWS);
    const parts = [facts(figuresOf(entries)), members(entries, false, depth + 1)];
    return el("div", { class: "stack nested" }, parts, firstOf(MOST_ROWS, Object.keys(value).length));
  }
  if (Array.isArray(value) && value.every(isRecord)) {
    const rows = value.slice(0, MOST_ROWS);
    const columns = columnsOf(rows);
    const cells = rows.map((row) => columns.map((column) => brief(row[column])));
    return [table(sentence(name), columns.map(sentence), cells), firstOf(MOST_ROWS, value.length)];
  }
  return (Array.isArray(value) && grid(name, value)) || el("p", { class: "value" }, inWords(value, LONG_TEXT));
}

function grid(name, rows) {
  const columns = rows[0]?.length;
  if (!columns || rows.length * columns > MOST_CELLS || rows.some((row) => row?.length !== columns)) return null;
  const shape = { rows: rows.length, columns, label: `${sentence(name)}, ${rows.length} by ${columns}` };
  if (rows.every((row) => typeof row === "string")) {
    const marks = [...new Set(rows.join(""))].filter((mark) => !`#?${EMPTY_MARKS}`.includes(mark));
    return new Cells({ ...shape, look: (row, column) => lookOf(rows[row][column], marks) }).element;
  }
  const isOfNumbers = rows.every((row) => Array.isArray(row) && row.every(Number.isFinite));
  if (!isOfNumbers || columns <= 2 || columns > MOST_NUMBERED_COLUMNS) return null;
  const look = (row, column) => ({ text: String(Number(rows[row][column].toFixed(2))), class: "amount" });
  return new Cells({ ...shape, size: "2.75rem", look }).element;
}

function lookOf(mark, marks) {
  if (mark === "#") return { fill: "var(--ink)" };
  if (EMPTY_MARKS.includes(mark)) return {};
  return { text: mark, fill: mark === "?" ? "var(--well)" : tint(marks.indexOf(mark)) };
}

export const tint = (index) => `color-mix(in srgb, ${hue(index)} 35%, var(--card))`;

/** It reads no more of a long list than there is room for. */
function inWords(value, room, isInner = false) {
  let text =
    typeof value === "number"
      ? String(Number(value.toPrecision(10)))
      : String(typeof value === "object" ? "" : (value ?? ""));
  if (value && typeof value === "object") {
    const parts = [];
    let used = 0;
    for (const [name, item] of Array.isArray(value) ? value.entries() : Object.entries(value)) {
      if (used > room) break;
      parts.push((isRecord(value) ? `${name}: ` : "") + inWords(item, room - used, true));
      used += parts.at(-1).length + 2;
    }
    text = isInner ? `(${parts.join(", ")})` : parts.join(", ");
  }
  return text.length > room && !isInner ? `${text.slice(0, room)}…` : text;
}
