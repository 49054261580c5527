// The board that the user paints.

import { Cells } from "../shared/cells.js";
import { fill, find, range } from "../shared/dom.js";
import { plural } from "../shared/words.js";

export class Painter {
  #rows = []; // top row first
  #changed;

  /** `changed()` is called for each cell that the user paints. */
  constructor(changed) {
    this.#changed = changed;
  }

  get board() {
    return this.#rows.map((cells) => cells.join(""));
  }

  /** A board of another size keeps its lower left corner. */
  show(board, height = board.length, width = board[0].length) {
    this.#rows = range(height).map((row) => range(width).map((at) => board[row - height + board.length]?.[at] ?? "."));
    const look = (row, column) => {
      const isFilled = this.#rows[row][column] === "#";
      const label = `Row ${height - row}, column ${column + 1}: ${isFilled ? "filled" : "empty"}`;
      return { fill: isFilled ? "var(--edge)" : "", label };
    };
    const press = (row, column, stroke) => {
      this.#rows[row][column] = stroke.value ??= this.#rows[row][column] === "#" ? "." : "#";
      this.#tally();
      this.#changed();
    };
    const holder = fill(
      find("#board"),
      new Cells({ rows: height, columns: width, label: "The board", look, press }).element,
    );
    holder.scrollTop = holder.scrollHeight;
    find("[name=rows]").value = height;
    find("[name=columns]").value = width;
    this.#tally();
  }

  #tally() {
    const filled = this.#rows.flat().filter((cell) => cell === "#").length;
    find("#tally").textContent = `${plural(filled, "cell")} filled. Drag, or use the arrow keys and space.`;
  }
}
