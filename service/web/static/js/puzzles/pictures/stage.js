// What the pictures are drawn with, and how moves are played on them.

import { el, fill, range, svg } from "../../shared/dom.js";
import { replayer, stepper } from "../../shared/stepper.js";

const LISTED_MOVES = 60;
const MOST_ANIMATED_MOVES = 150; // longer solutions play too fast for it
const TALLEST_REM = 28;

/** A drawing of `width` by `height` units, each of at most `unit` rem. */
export function stage(label, width, height, unit, ...children) {
  const style = { width: `${width * Math.min(unit, TALLEST_REM / height)}rem` };
  return svg(
    "svg",
    { class: "stage", role: "img", "aria-label": label, viewBox: `0 0 ${width} ${height}`, style },
    children,
  );
}

export const text = (words, x, y, size, className) =>
  svg("text", { class: className, transform: `translate(${x} ${y}) scale(${size / 16})` }, String(words));

/** The size at which this text fits that width. */
export const fitting = (words, width, largest) => Math.min(largest, (1.5 * width) / String(words).length);

export const box = (x, y, width, height, className, more) =>
  svg("rect", { x, y, width, height, class: className, ...more });

export const disc = (cx, cy, r, className, more) => svg("circle", { cx, cy, r, class: className, ...more });

/** Many squares, each `[row, column]`, as one shape. */
export const squares = (cells, className) =>
  svg("path", { class: className, d: cells.map(([row, column]) => `M${column} ${row}h1v1h-1z`).join("") });

/** A line through the middles of squares. */
export const through = (cells) => cells.map(([row, column]) => `${column + 0.5},${row + 0.5}`).join(" ");

/** The `[row, column]` of each mark that passes the test. */
export const cellsWhere = (rows, test) =>
  rows.flatMap((marks, row) => [...marks].flatMap((mark, column) => (test(mark, row, column) ? [[row, column]] : [])));

/** One rigid piece over these squares, with a margin only where it ends. */
export function slab(cells, colour, margin = 0.06) {
  const own = new Set(cells.map(String));
  const has = (row, column) => own.has(`${row},${column}`);
  const side = 1 - 4 * margin;
  const parts = cells.flatMap(([row, column]) => {
    const [right, down] = [has(row, column + 1), has(row + 1, column)];
    const sizes =
      right && down && has(row + 1, column + 1)
        ? [[1, 1]]
        : [
            [+right, 0],
            [0, +down],
          ];
    const corner = `M${column + 2 * margin} ${row + 2 * margin}`;
    return sizes.map(([wider, taller]) => `${corner}h${side + wider}v${side + taller}h${-side - wider}z`);
  });
  return svg("path", { class: "slab", d: parts.join(""), "stroke-width": 2.6 * margin, style: { "--fill": colour } });
}

/** A part that `put` moves about. */
export const piece = (name, ...children) => svg("g", { class: "piece", "data-piece": name }, children);

export function put(element, x, y) {
  const transform = `translate(${x}px, ${y}px)`;
  if (element.placed !== transform) element.style.transform = element.placed = transform;
}

export const note = (...words) => el("p", { class: "muted" }, words);

/**
 * The `picture`, with controls to go through the `moves`, or at its `start` if there are none. `play(position, move)`
 * changes a position, and `draw(position, move)` shows it after that move. A move has a `name`, and words that `tell` it.
 */
export function playback({ picture, start, moves, play, draw, name = String, tell = name }) {
  if (!moves?.length) {
    draw(start);
    return [picture];
  }
  const positionAt = replayer(start, moves, play);
  const list = el("p", { class: "moves", "aria-label": "Moves", role: "group" });
  picture.classList.toggle("is-animated", moves.length <= MOST_ANIMATED_MOVES);
  const controls = stepper(moves.length, (step) => {
    draw(positionAt(step), moves[step - 1]);
    const from = Math.floor(Math.max(step - 1, 0) / LISTED_MOVES) * LISTED_MOVES;
    const to = Math.min(from + LISTED_MOVES, moves.length);
    const entry = (place) => [el(place === step - 1 ? "mark" : "span", {}, name(moves[place])), " "];
    fill(
      list,
      from > 0 && "… ",
      range(to - from).map((offset) => entry(from + offset)),
      to < moves.length && "…",
    );
    return step > 0 && tell(moves[step - 1]);
  });
  return [picture, controls, list];
}
