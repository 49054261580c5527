// Sliding tiles and Klotski.

import { svg } from "../../shared/dom.js";
import { tint } from "../general.js";
import { box, cellsWhere, fitting, note, piece, playback, put, slab, squares, stage, text } from "./stage.js";

const MOST_NUMBERED_TILES = 900;
const DIRECTIONS = { U: "up", D: "down", L: "left", R: "right" };
const ARROWS = { U: "↑", D: "↓", L: "←", R: "→" };

export function sliding({ tiles, moves }) {
  const [height, width, flat] = [tiles.length, tiles[0].length, tiles.flat()];
  const places = [];
  flat.forEach((tile, place) => (places[tile] = place));
  const size = fitting(flat.length - 1, 0.6, 0.42);
  const tileOf = (tile) =>
    piece(
      tile,
      box(0.04, 0.04, 0.92, 0.92, "solid", { rx: 0.1, style: { "--fill": tint(Math.floor((tile - 1) / width)) } }),
      flat.length <= MOST_NUMBERED_TILES && text(tile, 0.5, 0.5, size),
    );
  const pieces = places.map((_, tile) => (tile ? tileOf(tile) : null));
  return playback({
    picture: stage(
      `A board of ${height} by ${width} tiles`,
      width,
      height,
      5,
      box(0, 0, width, height, "tray"),
      pieces,
    ),
    start: places,
    moves,
    play: (at, tile) => ([at[0], at[tile]] = [at[tile], at[0]]),
    draw: (at) => pieces.forEach((each, tile) => each && put(each, at[tile] % width, Math.floor(at[tile] / width))),
    tell: (tile) => `slide ${tile}`,
  });
}

export function klotski({ board, moves, piece: chosen, target }) {
  const [height, width] = [board.length, [...board[0]].length];
  const names = [...new Set(board.join(""))].filter((mark) => !".# ".includes(mark));
  const [corners, shapes, kinds] = [new Map(), new Map(), []];
  for (const name of names) {
    const cells = cellsWhere(board, (mark) => mark === name);
    const [top, left] = [0, 1].map((axis) => Math.min(...cells.map((cell) => cell[axis])));
    corners.set(name, [top, left]);
    shapes.set(
      name,
      cells.map(([row, column]) => [row - top, column - left]),
    );
    if (!kinds.includes(String(shapes.get(name)))) kinds.push(String(shapes.get(name)));
  }
  const pieces = names.map((name) => {
    const shape = shapes.get(name);
    const colour = name === chosen ? "var(--accent)" : tint(2 * kinds.indexOf(String(shape)));
    const label = text(name, shape[0][1] + 0.5, shape[0][0] + 0.5, 0.4, name === chosen && "on-accent");
    return piece(name, slab(shape, colour), label);
  });
  const goal = shapes.get(chosen).map(([row, column]) => [row + target[0], column + target[1]]);
  const ground = [
    box(0, 0, width, height, "tray"),
    squares(
      cellsWhere(board, (mark) => mark === "#"),
      "wall",
    ),
  ];
  const marks = goal.map(([row, column]) =>
    svg("circle", { cx: column + 0.8, cy: row + 0.8, r: 0.06, class: "target" }),
  );
  const spelt = (move, words) => [...move.directions].map((letter) => words[letter]);
  const parts = playback({
    picture: stage(`A board with ${names.length} blocks`, width, height, 4.25, ground, pieces, marks),
    start: corners,
    moves,
    play: (at, move) => at.set(move.piece, move.path.at(-1)),
    draw: (at) => names.forEach((name, place) => put(pieces[place], at.get(name)[1], at.get(name)[0])),
    name: (move) => move.piece + spelt(move, ARROWS).join(""),
    tell: (move) => `${move.piece} goes ${spelt(move, DIRECTIONS).join(", ")}`,
  });
  return [parts, note(`${chosen} must reach the squares that have a dot.`)];
}
