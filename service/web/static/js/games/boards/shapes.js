// What boards are drawn with. Lengths are in cells, and a place is its centre.

import { range, svg } from "../../shared/dom.js";

export const circle = (x, y, r, look, style) => svg("circle", { cx: x, cy: y, r, class: look, style });

export function box(x, y, width, height, look, rx = 0) {
  return svg("rect", { x: x - width / 2, y: y - height / 2, width, height, rx, class: look });
}

export const line = (points, look) => svg("polyline", { points: points.flat().join(" "), class: look });

/** Scaled, because browsers will not set type below their smallest size. */
export function text(x, y, words, look = "note", size = 0.28) {
  return svg("text", { transform: `translate(${x} ${y}) scale(${size / 16})`, class: look }, words);
}

export const group = (look, style, ...parts) => svg("g", { class: look, style }, parts);

export const disc = (x, y, colour) => [circle(x, y, 0.4, colour), circle(x, y, 0.27, `${colour} inlay`)];

export const lastMark = (x, y) => circle(x, y, 0.09, "last");

/** The first player's cross, or the second's nought. */
export function sign(x, y, side, reach = 0.26) {
  if (side) return circle(x, y, reach, "mark second");
  const stroke = (slope) =>
    line(
      [-reach, reach].map((step) => [x + step, y + slope * step]),
      "mark first",
    );
  return [stroke(1), stroke(-1)];
}

export const letter = (column) => String.fromCharCode(97 + column);

/** The room that a board's coordinates take, above it and to its left. */
export const MARGIN = 0.45;

export const centre = (index) => MARGIN + index + 0.5;

export function coordinates(rows, columns, { rowName = (row) => row + 1, columnName = letter } = {}) {
  return [
    range(rows).map((row) => text(MARGIN / 2, centre(row), rowName(row))),
    range(columns).map((column) => text(centre(column), MARGIN / 2, columnName(column))),
  ];
}

/** Each character of a board's rows, with what stood there before the last move. */
export function cellsOf(rows, before) {
  return rows.flatMap((symbols, row) =>
    [...symbols].map((symbol, column) => {
      const was = before?.[row][column] ?? symbol;
      return { row, column, symbol, was, x: centre(column), y: centre(row) };
    }),
  );
}

export const tallyOf = (rows, symbols) => [...rows.join("")].filter((symbol) => symbols.includes(symbol)).length;
