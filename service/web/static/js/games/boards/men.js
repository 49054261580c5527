// The games in which men move and are taken, so that a move may need several presses.

import { plural } from "../../shared/words.js";
import { byMen } from "../values.js";
import { box, cellsOf, centre, circle, coordinates, disc, group, lastMark } from "./shapes.js";
import { letter, line, MARGIN, tallyOf, text } from "./shapes.js";

const pathOf = (move) => move.split(/[-x]/);
const sideOf = (symbol) => "XO".indexOf(symbol.toUpperCase());
const isMan = (symbol) => sideOf(symbol) >= 0;
const men = (number) => plural(number, "man", "men");

/** The men, with the last move's `route`. The one that is `held` is shown where the user has taken it so far. */
function menOn(cells, drawMan, route, held) {
  const [start, end] = [route[0], route.at(-1)];
  const standing = (cell) => {
    const { x, y } = cell === held[0] ? held.at(-1) : cell;
    const man = drawMan(x, y, cell.symbol);
    if (cell !== end) return man;
    return group("slides", { "--across": start.x - x, "--down": start.y - y }, man, lastMark(x + 0.28, y - 0.28));
  };
  const taken = ({ x, y, was }) => [text(x, y, "×", "pale strong", 0.6), group("fades", {}, drawMan(x, y, was))];
  return [
    route.length > 1 &&
      line(
        route.map(({ x, y }) => [x, y]),
        "trail",
      ),
    cells.filter((cell) => isMan(cell.was) && !isMan(cell.symbol) && cell !== start).map(taken),
    cells.filter(({ symbol }) => isMan(symbol)).map(standing),
  ];
}

const spotsOf = (cells) =>
  cells.map(({ id, x, y, symbol }) => ({ id, x, y, look: isMan(symbol) ? "ring" : "dot round" }));
const named = (cells, ids) => ids.map((id) => cells.find((cell) => cell.id === id));

const CHECKERS_COLOURS = ["black", "white"];

function checker(x, y, symbol) {
  const isKing = symbol === symbol.toUpperCase();
  const side = sideOf(symbol);
  return [disc(x, y, CHECKERS_COLOURS[side]), isKing && text(x, y, "♛", side ? "dark" : "pale", 0.46)];
}

export const checkers = {
  title: "Checkers",
  rules:
    "Men step forward on the diagonals, and kings both ways. A jump must be made, and to its end. " +
    "Whoever cannot move loses.",
  sides: CHECKERS_COLOURS,
  piece: (side) => disc(0, 0, CHECKERS_COLOURS[side]),
  tally: (board, side) => plural(tallyOf(board, ["xX", "oO"][side]), "piece"),
  pathOf,
  prompt({ chosen, legal }) {
    if (chosen.length) return chosen.length > 1 ? "Jump on: choose the next square." : "Choose where it goes.";
    return legal[0].includes("x") ? "You must jump. Choose a piece with a ring." : "Choose a piece with a ring.";
  },
  worth: byMen,
  plan({ board, before, moves, side, chosen }) {
    const place = (index) => (side === "second" ? index : 7 - index) + 0.5; // the user's men are nearest
    const squares = cellsOf(board, before)
      .filter(({ row, column }) => (row + column) % 2)
      .map((cell, index) => ({ ...cell, id: `${index + 1}`, x: place(cell.column), y: place(cell.row) }));
    const route = named(squares, moves.length ? pathOf(moves.at(-1)) : []);
    return {
      width: 8,
      height: 8,
      art: [
        box(4, 4, 8, 8, "wood"),
        squares.map(({ id, x, y }) => [box(x, y, 1, 1, "walnut"), text(x - 0.37, y - 0.39, id, "pale", 0.18)]),
        menOn(squares, checker, route, named(squares, chosen)),
      ],
      spots: spotsOf(squares).map((spot) => ({ ...spot, label: `Square ${spot.id}` })),
    };
  },
};

const MORRIS_COLOURS = ["white", "black"];
const MIDDLE = centre(3);

function grooves() {
  const spoke = ([across, down]) =>
    line(
      [1, 3].map((out) => [MIDDLE + across * out, MIDDLE + down * out]),
      "groove",
    );
  const squares = [2, 4, 6].map((size) => box(MIDDLE, MIDDLE, size, size, "groove"));
  return [
    squares,
    [
      [0, 1],
      [0, -1],
      [1, 0],
      [-1, 0],
    ].map(spoke),
  ];
}

export const morris = {
  title: "Nine Men’s Morris",
  rules:
    "Place your nine men, then slide them along the lines. Three in a row are a mill, which takes a man. " +
    "Whoever has two left, or no move, loses.",
  sides: MORRIS_COLOURS,
  piece: (side) => disc(0, 0, MORRIS_COLOURS[side]),
  tally: ({ rows, in_hand: hands }, side) =>
    men(tallyOf(rows, "XO"[side])) + (hands[side] ? `, ${hands[side]} in hand` : ""),
  pathOf,
  prompt({ chosen, legal }) {
    const slides = legal[0].includes("-");
    if (chosen.length === (slides ? 2 : 1)) return "A mill! Choose a man to take.";
    if (!slides) return "Choose a point for a new man.";
    return chosen.length ? "Choose where it goes." : "Choose a man with a ring.";
  },
  worth: byMen,
  plan({ board, before, moves, toMove, chosen }) {
    const points = cellsOf(board.rows, before?.rows)
      .filter(({ symbol }) => symbol !== "-")
      .map((cell) => ({ ...cell, id: `${letter(cell.column)}${7 - cell.row}` }));
    const route = named(points, moves.at(-1)?.split("x")[0].split("-") ?? []);
    const held = named(points, chosen);
    const drawMan = (x, y, symbol) => disc(x, y, MORRIS_COLOURS[sideOf(symbol)]);
    return {
      width: MARGIN + 7,
      height: MARGIN + 7,
      art: [
        coordinates(7, 7, { rowName: (row) => 7 - row }),
        box(MIDDLE, MIDDLE, 7, 7, "wood", 0.15),
        grooves(),
        points.map(({ x, y }) => circle(x, y, 0.2, "hollow")),
        menOn(points, drawMan, route, held),
        held[0]?.symbol === "." && disc(held[0].x, held[0].y, MORRIS_COLOURS[toMove]),
      ],
      spots: spotsOf(points),
    };
  },
};
