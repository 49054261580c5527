import { plural } from "../../shared/words.js";
import { byLead } from "../values.js";
import { box, cellsOf, circle, letter, line, sign, tallyOf, text } from "./shapes.js";

// The board is text, with a dot, a line or a box in each character. Two characters make a box's width.
const [BOX, EDGE] = [1.4, 0.7];
const at = (index) => EDGE + (index * BOX) / 2;
const dotName = (row, column) => `${letter(column / 2)}${row / 2 + 1}`;

export const dotsAndBoxes = {
  title: "Dots and Boxes",
  rules: "Join two dots. Whoever closes a box owns it, and moves again. End with the most boxes.",
  sides: ["crosses", "noughts"],
  piece: (side) => sign(0, 0, side),
  tally: (board, side) => plural(tallyOf(board, "XO"[side]), "box", "boxes"),
  prompt: () => "Choose a line between two dots.",
  worth: byLead,
  plan({ board, before }) {
    const [boxes, lines, dots, spots] = [[], [], [], []];
    for (const { row, column, symbol, was } of cellsOf(board, before)) {
      const [x, y, across, down] = [at(column), at(row), column % 2, row % 2];
      if (across && down) {
        const side = "XO".indexOf(symbol);
        if (side >= 0) boxes.push(box(x, y, BOX, BOX, `owned ${side ? "second" : "first"}`), sign(x, y, side));
      } else if (across || down) {
        const ends = [-1, 1].map((step) => [row + step * down, column + step * across]);
        const look = symbol === " " ? "gone" : `drawn ${symbol === was ? "" : "changed"}`;
        lines.push(
          line(
            ends.map((end) => [at(end[1]), at(end[0])]),
            look,
          ),
        );
        spots.push({
          id: ends.map((end) => dotName(...end)).join("-"),
          x,
          y,
          width: 0.95,
          height: 0.95,
          look: "round",
        });
      } else {
        dots.push(circle(x, y, 0.11, "ink"));
        if (!row) dots.push(text(x, 0.2, letter(column / 2)));
        if (!column) dots.push(text(0.2, y, row / 2 + 1));
      }
    }
    const [width, height] = [board[0].length, board.length].map((characters) => at(characters - 1) + EDGE);
    return { width, height, art: [boxes, lines, dots], spots };
  },
};
