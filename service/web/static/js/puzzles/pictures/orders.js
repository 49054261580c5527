// Pancakes, TopSpin and the towers of Hanoi.

import { range } from "../../shared/dom.js";
import { tint } from "../general.js";
import { box, disc, fitting, note, piece, playback, put, stage, text } from "./stage.js";

const MOST_NUMBERED = 40;

const rising = (numbers) => numbers.toSorted((one, other) => one - other);

/** By size: a bar, one unit high, round its middle. */
function bars(sizes, widest) {
  const bar = (size, rank) => {
    const width = widest * (0.2 + (0.8 * (rank + 1)) / sizes.length);
    const shape = box(-width / 2, 0.04, width, 0.92, "solid", { rx: 0.46, style: { "--fill": tint(rank) } });
    return [size, piece(size, shape, sizes.length <= MOST_NUMBERED && text(size, 0, 0.5, 0.6))];
  };
  return new Map(rising(sizes).map(bar));
}

function reverse(items, places) {
  const reversed = places.map((place) => items[place]).reverse();
  places.forEach((place, index) => (items[place] = reversed[index]));
}

export function pancake({ stack, moves }) {
  const width = Math.max(12, stack.length);
  const pieces = bars(stack, 0.85 * width);
  const spatula = piece("spatula", box(0, -0.05, width, 0.1, "pointer"));
  const plate = box(0, stack.length + 0.1, width, 0.3, "wall", { rx: 0.15 });
  return playback({
    picture: stage(
      `A stack of ${stack.length} pancakes`,
      width,
      stack.length + 0.4,
      2,
      plate,
      [...pieces.values()],
      spatula,
    ),
    start: stack,
    moves,
    play: (sizes, flipped) => reverse(sizes, range(flipped)),
    draw(sizes, flipped) {
      sizes.forEach((size, place) => put(pieces.get(size), width / 2, place));
      put(spatula, 0, flipped ?? -1);
    },
    tell: (flipped) => `flip the top ${flipped}`,
  });
}

export function topspin({ tokens, k, moves }) {
  const radius = Math.max(1.2, (1.2 * tokens.length) / (2 * Math.PI));
  const middle = radius + 0.7;
  const tokenOf = (token) => piece(token, disc(0, 0, 0.5, "solid token"), text(token, 0, 0, fitting(token, 0.7, 0.45)));
  const pieces = new Map(tokens.map((token) => [token, tokenOf(token)]));
  const track = disc(middle, middle, radius, "track");
  const windowFrom = (first) => range(k).map((offset) => (first + offset) % tokens.length);
  const parts = playback({
    picture: stage(`A ring of ${tokens.length} tokens`, 2 * middle, 2 * middle, 3.75, track, [...pieces.values()]),
    start: { ring: tokens, turned: [] },
    moves,
    play(position, token) {
      position.turned = windowFrom(position.ring.indexOf(token));
      reverse(position.ring, position.turned);
    },
    draw({ ring, turned }) {
      ring.forEach((token, place) => {
        const angle = (2 * Math.PI * place) / ring.length;
        put(pieces.get(token), middle + radius * Math.sin(angle), middle - radius * Math.cos(angle));
        pieces.get(token).classList.toggle("is-moved", turned.includes(place));
      });
    },
    tell: (token) => `reverse the ${k} from ${token} on`,
  });
  return [parts, note("The ring reads clockwise. The tokens with a thick rim have just been reversed.")];
}

export function hanoi({ start, moves }) {
  const sizes = start.flat();
  const [room, height] = [Math.max(6, 0.7 * sizes.length), sizes.length + 1];
  const pieces = bars(sizes, 0.92 * room);
  const middleOf = (peg) => (peg + 0.5) * room;
  const pegs = start.map((_, peg) => [
    box(middleOf(peg) - 0.12, 0, 0.24, height, "wall", { rx: 0.12 }),
    text(peg + 1, middleOf(peg), height + 0.9, 0.7),
  ]);
  const width = room * start.length;
  const base = box(0, height, width, 0.3, "wall", { rx: 0.15 });
  return playback({
    picture: stage(`${sizes.length} discs on ${start.length} pegs`, width, height + 1.5, 2, pegs, base, [
      ...pieces.values(),
    ]),
    start,
    moves,
    play: (towers, [from, to]) => towers[to - 1].push(towers[from - 1].pop()),
    draw: (towers) =>
      towers.forEach((tower, peg) =>
        tower.forEach((size, level) => put(pieces.get(size), middleOf(peg), height - 1 - level)),
      ),
    name: ([from, to]) => `${from}→${to}`,
    tell: ([from, to]) => `from peg ${from} to peg ${to}`,
  });
}
