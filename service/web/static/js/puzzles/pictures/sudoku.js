// A Sudoku's clues, what was found, its clashes, and where two solutions differ.

import { el, range, svg } from "../../shared/dom.js";
import { plural } from "../../shared/words.js";
import { box, cellsWhere, disc, note, squares, stage, text } from "./stage.js";

export function sudoku({ clues, solution, other_solution: otherSolution, clashes, symbols, ...shape }) {
  const size = clues.length;
  const [first, other] = [solution, otherSolution].map((grid) => grid && rowsOf(grid, symbols));
  const differing = other ? cellsWhere(first, (mark, row, column) => mark !== other[row][column]) : [];
  const clashing = clashes.flatMap(({ cells }) => cells);
  const rules = (across, down, className) => {
    const lines = (step, line) => range(size / step + 1).map((place) => line(place * step));
    const d = [...lines(across, (x) => `M${x} 0v${size}`), ...lines(down, (y) => `M0 ${y}h${size}`)].join("");
    return svg("path", { d, class: className });
  };
  const grid = (label, rows) =>
    stage(
      `${label}: ${rows.map((marks) => marks.map((mark) => mark || "blank").join(" ")).join("; ")}`,
      size,
      size,
      Math.min(3.5, (other ? 23 : 27) / size),
      box(0, 0, size, size, "paper"),
      squares(cellsWhere(clues, Boolean), "tray"),
      [...differing, ...clashing].map(([row, column]) =>
        disc(column + 0.5, row + 0.5, 0.42, other ? "ring" : "ring is-bad"),
      ),
      rules(1, 1, "rule"),
      rules(shape.box_width, shape.box_height, "rule is-thick"),
      cellsWhere(rows, Boolean).map(([row, column]) =>
        text(rows[row][column], column + 0.5, row + 0.5, 0.55, clues[row][column] ? "clue" : "found"),
      ),
    );
  return [
    el(
      "div",
      { class: "pair" },
      grid(first ? "The solution" : "The clues", first ?? clues),
      other && grid("Another solution", other),
    ),
    note(
      "The clues are bold, on shaded cells.",
      other && ` The two solutions differ in the ${plural(differing.length, "ringed cell")}.`,
      clashing.length > 0 && " The ringed ones clash.",
    ),
  ];
}

/** A solution comes in the form in which its puzzle was written. */
function rowsOf(grid, symbols) {
  const written = [grid].flat(2).join(" ");
  const marks = written.match(symbols.some((symbol) => [...symbol].length > 1) ? /\S+/g : /\S/gu);
  return range(symbols.length).map((row) => marks.slice(row * symbols.length, (row + 1) * symbols.length));
}
