// A cube as a net of stickers. A turn is a rotation of their places in space: x to the right, y up, z to the front.

import { range, svg } from "../../shared/dom.js";
import { box, playback, stage, text } from "./stage.js";

// In the order of `cube`. Where each face looks, which way its rows and its columns run, and its place in the net.
const FACES = {
  U: { word: "top", out: [0, 1, 0], right: [1, 0, 0], down: [0, 0, 1], net: [1, 0] },
  R: { word: "right", out: [1, 0, 0], right: [0, 0, -1], down: [0, -1, 0], net: [2, 1] },
  F: { word: "front", out: [0, 0, 1], right: [1, 0, 0], down: [0, -1, 0], net: [1, 1] },
  D: { word: "bottom", out: [0, -1, 0], right: [1, 0, 0], down: [0, 0, -1], net: [1, 2] },
  L: { word: "left", out: [-1, 0, 0], right: [0, 0, 1], down: [0, -1, 0], net: [0, 1] },
  B: { word: "back", out: [0, 0, -1], right: [-1, 0, 0], down: [0, -1, 0], net: [3, 1] },
};
const COLOURS = ["#f4f4f0", "#ee5a52", "#45b86b", "#f7d83e", "#f79a36", "#5b9bf0"];
const COLOUR_INITIALS = "WRGYOB";
const AMOUNTS = { "": [1, "clockwise"], 2: [2, "by half"], "'": [3, "anticlockwise"] };
const GAP = 0.2;

const dot = (one, other) => one.reduce((sum, value, axis) => sum + value * other[axis], 0);
const cross = ([a, b, c], [x, y, z]) => [b * z - c * y, c * x - a * z, a * y - b * x];
const clockwise = (point, axis) => cross(point, axis).map((value, place) => value + axis[place] * dot(axis, point));

/** In half stickers from the cube's middle, and in stickers on the net. */
function stickersOf(size) {
  return Object.values(FACES).flatMap(({ out, right, down, net }) =>
    range(size * size).map((place) => {
      const [row, column] = [Math.floor(place / size), place % size];
      const [across, below] = [2 * column + 1 - size, 2 * row + 1 - size];
      const point = range(3).map((axis) => size * out[axis] + across * right[axis] + below * down[axis]);
      return { point, x: net[0] * (size + GAP) + column, y: net[1] * (size + GAP) + row };
    }),
  );
}

/** Where a quarter turn of this face takes each sticker. */
function quarterTurn(stickers, size, { out }) {
  const places = stickers.map(({ point }) => String(point));
  return stickers.map(({ point }, place) =>
    dot(point, out) >= size - 1 ? places.indexOf(String(clockwise(point, out))) : place,
  );
}

/** The marks in the order of COLOURS: faces, the initials of colours, or anything else. */
function marksOf(cube) {
  const used = [...new Set(cube.toUpperCase())];
  const known = [Object.keys(FACES), [...COLOUR_INITIALS]];
  return known.find((marks) => used.every((mark) => marks.includes(mark))) ?? used;
}

export function rubik({ cube, size, moves }) {
  const [stickers, marks] = [stickersOf(size), marksOf(cube)];
  const turns = Object.fromEntries(
    Object.entries(FACES).map(([name, face]) => [name, quarterTurn(stickers, size, face)]),
  );
  const shapes = stickers.map(({ x, y }) =>
    svg(
      "g",
      { class: "sticker" },
      box(x + 0.04, y + 0.04, 0.92, 0.92, "solid", { rx: 0.12 }),
      text("", x + 0.5, y + 0.5, 0.36),
    ),
  );
  const [width, height] = [4, 3].map((faces) => faces * (size + GAP) - GAP);
  return playback({
    picture: stage("The cube, unfolded round its front face", width, height, 8 / size, shapes),
    start: [...cube],
    moves,
    play(position, move) {
      for (let left = AMOUNTS[move.slice(1)][0]; left > 0; left--) {
        [...position].forEach((mark, place) => (position[turns[move[0]][place]] = mark));
      }
    },
    draw: (position) =>
      position.forEach((mark, place) => {
        shapes[place].style.setProperty("--fill", COLOURS[marks.indexOf(mark.toUpperCase())] ?? "#bbb");
        shapes[place].lastChild.textContent = mark;
      }),
    tell: (move) => `${move}, the ${FACES[move[0]].word} face ${AMOUNTS[move.slice(1)][1]}`,
  });
}
