// The games in which a move takes things away.

import { range } from "../../shared/dom.js";
import { count } from "../../shared/words.js";
import { byProof } from "../values.js";
import { box, cellsOf, circle, coordinates, disc, group, MARGIN, text } from "./shapes.js";

export const chomp = {
  title: "Chomp",
  rules: "Bite a square off the bar, with all below it and to its right. Whoever is left with the poison loses.",
  prompt: () => "Choose a square to bite, with all below it and to its right.",
  worth: byProof,
  plan({ board, before }) {
    const [rows, columns, cells] = [board.length, board[0].length, cellsOf(board, before)];
    const square = (x, y, top) => [box(x, y, 0.98, 0.98, "chocolate", 0.06), box(x, y, 0.72, 0.72, top, 0.08)];
    const draw = ({ x, y, symbol, was }, index) => {
      if (!index) return [square(x, y, "poison"), text(x, y, "☠\ufe0e", "pale", 0.6)];
      if (symbol === "#") return square(x, y, "glaze");
      return was === "#" && [box(x, y, 0.8, 0.8, "gone", 0.08), group("fades", {}, square(x, y, "glaze"))];
    };
    return {
      width: MARGIN + columns,
      height: MARGIN + rows,
      art: [coordinates(rows, columns, { columnName: (column) => column + 1 }), cells.map(draw)],
      spots: cells.map(({ row, column, x, y }) => {
        return { id: `${row + 1},${column + 1}`, label: `Row ${row + 1}, column ${column + 1}`, x, y };
      }),
    };
  },
};

const [IN_A_ROW, MOST_DRAWN, CAPTION] = [10, 50, 0.55];

export const heaps = {
  prompt: ({ options }) => `Choose a counter${options.takes ? " with a ring" : ""}, to take it and all after it.`,
  worth: byProof,
  plan({ board, before, options }) {
    const [art, spots] = [[], []];
    let top = 0;
    board.forEach((size, heap) => {
      const places = Math.min(options.heaps[heap], MOST_DRAWN); // as at the start, so that no heap moves
      const unseen = Math.max(size - MOST_DRAWN, 0);
      const caption = `Heap ${heap + 1}: ${count(size)}${unseen ? ` (the last ${MOST_DRAWN} are drawn)` : ""}`;
      art.push(text(0.1, top + CAPTION / 2, caption, "note start", 0.32));
      for (const place of range(places)) {
        const [x, y] = [(place % IN_A_ROW) + 0.5, top + CAPTION + Math.floor(place / IN_A_ROW) + 0.5];
        const take = size - unseen - place;
        if (take > 0) {
          const id = board.length > 1 ? `${heap + 1},${take}` : `${take}`;
          art.push(disc(x, y, "yellow"));
          spots.push({ id, label: `Take ${take} from heap ${heap + 1}`, x, y, look: options.takes ? "ring" : "round" });
        } else if (place < before?.[heap]) {
          art.push(circle(x, y, 0.38, "gone"), group("fades", {}, disc(x, y, "yellow")));
        }
      }
      top += CAPTION + Math.ceil(places / IN_A_ROW) + 0.1;
    });
    const width = Math.min(Math.max(...options.heaps, 3), IN_A_ROW);
    return { width, height: top, cell: "3.75rem", art, spots };
  },
};
