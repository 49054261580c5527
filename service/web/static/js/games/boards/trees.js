// The games that users write out for themselves.

import { figure } from "../../shared/words.js";
import { byPayoff } from "../values.js";
import { box, centre, circle, coordinates, line, MARGIN, text } from "./shapes.js";

const [MOST_ROWS, MOST_COLUMNS, LONGEST_NAME] = [24, 12, 10];

function payoff(x, y, value, room) {
  const words = figure(value, 4);
  return text(x, y, words, "strong", Math.min(0.36, (1.4 * room) / words.length));
}

export const matrix = {
  title: "Payoff matrix",
  rules: "The first player picks a row, and wants a high payoff. The second then picks a column, and pays it.",
  sides: ["rows", "columns"],
  prompt: ({ toMove }) => (toMove ? "Choose a payoff in that row. Low is good." : "Choose a row. High is good."),
  worth: byPayoff,
  plan({ options: { payoffs }, moves }) {
    const [rows, columns] = [payoffs.length, payoffs[0].length];
    if (rows > MOST_ROWS || columns > MOST_COLUMNS) return null;
    const [pickedRow, pickedColumn] = moves.map((move) => move - 1);
    const cell = (value, row, column) => {
      const isPicked = row === pickedRow && column === (pickedColumn ?? column);
      const [x, y] = [centre(column), centre(row)];
      return [box(x, y, 0.92, 0.92, isPicked ? "picked" : "tile", 0.08), payoff(x, y, value, 0.9)];
    };
    const rowSpot = (_, row) => {
      const width = columns + 1; // its value stands after it
      return { id: `${row + 1}`, label: `Row ${row + 1}`, x: MARGIN + width / 2, y: centre(row), width, look: "end" };
    };
    const columnSpot = (_, column) => {
      return {
        id: `${column + 1}`,
        label: `Column ${column + 1}`,
        x: centre(column),
        y: centre(pickedRow),
        look: "foot",
      };
    };
    return {
      width: MARGIN + columns + 1,
      height: MARGIN + rows,
      art: [
        coordinates(rows, columns, { columnName: (column) => column + 1 }),
        payoffs.map((values, row) => values.map((value, column) => cell(value, row, column))),
      ],
      spots: moves.length ? payoffs[0].map(columnSpot) : payoffs.map(rowSpot),
    };
  },
};

const [LEVEL, LEAF, MOST_LEVELS] = [2.4, 0.8, 5];

function branchesOf(tree) {
  if (Array.isArray(tree)) return tree.map((child, index) => [`${index + 1}`, child]);
  return typeof tree === "object" ? Object.entries(tree) : [];
}

/** How many levels there is room for, and whether they are all. */
function levelsThatFit(tree) {
  let ends = [tree];
  for (let levels = 0; ; levels++) {
    if (ends.every((end) => typeof end !== "object")) return { levels, isWhole: true };
    ends = ends.flatMap((end) => (typeof end === "object" ? Object.values(end) : [end]));
    if (ends.length > MOST_ROWS || levels === MOST_LEVELS) return { levels, isWhole: false };
  }
}

const shortened = (name) =>
  [...name].length > LONGEST_NAME ? `${[...name].slice(0, LONGEST_NAME - 1).join("")}…` : name;
const chooser = (x, y, side) => (side ? circle(x, y, 0.22, "node second") : box(x, y, 0.42, 0.42, "node first", 0.04));

export const tree = {
  title: "Game tree",
  rules: "Take turns to choose a branch. The first player (squares) wants a high payoff, and the second a low one.",
  sides: ["high", "low"],
  piece: (side) => chooser(0, 0, side),
  prompt: ({ toMove }) => `Choose a branch. ${toMove ? "Low" : "High"} is good.`,
  worth: byPayoff,
  /** A small tree is drawn whole, with the way taken. Of a large one, the next levels are. */
  plan({ board, options, moves, toMove }) {
    const { isWhole } = levelsThatFit(options.tree);
    const [root, way, rootSide] = isWhole ? [options.tree, moves, 0] : [board, [], toMove];
    const { levels } = levelsThatFit(root);
    if (!levels) return null;
    const [lines, nodes, spots] = [[], [], []];
    let ends = 0;

    function place(subtree, level, isOnTheWay) {
      const branches = level < levels ? branchesOf(subtree) : [];
      const children = branches.map(([name, child]) => {
        const isTaken = isOnTheWay && name === way[level];
        return { name, isTaken, ...place(child, level + 1, isTaken) };
      });
      const x = 0.5 + level * LEVEL;
      const y = children.length ? (children[0].y + children.at(-1).y) / 2 : (ends++ + 0.7) * LEAF;
      for (const { name, isTaken, ...to } of children) {
        lines.push(
          line(
            [
              [x, y],
              [x + 0.6, to.y],
              [to.x, to.y],
            ],
            isTaken ? "rule branch" : "rule",
          ),
        );
        nodes.push(text(x + 0.65, to.y - 0.2, shortened(name), "note start", 0.26));
        const spot = { id: name, x: x + 1.75, y: to.y, width: 2.3, height: LEAF, look: "foot" };
        if (isOnTheWay && level === way.length) spots.push(spot);
      }
      if (typeof subtree === "object") nodes.push(chooser(x, y, (rootSide + level) % 2));
      else nodes.push(box(x, y, 0.9, 0.6, isOnTheWay ? "picked" : "tile", 0.1), payoff(x, y, subtree, 0.9));
      return { x, y };
    }

    place(root, 0, true);
    return { width: levels * LEVEL + 1, height: (ends + 0.3) * LEAF, art: [lines, nodes], spots };
  },
};
