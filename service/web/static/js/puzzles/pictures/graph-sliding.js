// Tokens that slide along a graph's edges.

import { members, tint } from "../general.js";
import { drawnGraph, RADIUS } from "./graph.js";
import { disc, fitting, note, piece, playback, put, text } from "./stage.js";

const MOST_EDGES = 4000;

export function graphSliding({ edges, tokens, goal, moves, parts }) {
  if (edges.length > MOST_EDGES) return null;
  const { at, picture } = drawnGraph(edges);
  const [standing, wanted] = [Object.entries(tokens), new Map(Object.entries(goal))];
  const kinds = [...new Set(Object.values(tokens))];
  const vertices = [...at].map(([name, [x, y]]) => {
    const label = wanted.has(name) ? `${name} (${wanted.get(name)})` : name;
    return [disc(x, y, RADIUS, "vertex"), text(label, x, y + RADIUS + 0.11, fitting(label, 0.9, 0.13), "haloed")];
  });
  const pieces = standing.map(([, token]) => {
    const shape = disc(0, 0, RADIUS, "solid", { style: { "--fill": tint(kinds.indexOf(token)) } });
    return piece(token, shape, text(token, 0, 0, fitting(token, 1.6 * RADIUS, RADIUS)));
  });
  const played = playback({
    picture: picture(`${standing.length} tokens on ${at.size} vertices`, [vertices, pieces]),
    start: standing.map(([vertex]) => vertex),
    moves,
    play: (places, { from, to }) => (places[places.indexOf(from)] = to),
    draw: (places) => places.forEach((vertex, token) => put(pieces[token], ...at.get(vertex))),
    name: ({ from, to }) => `${from}→${to}`,
    tell: ({ token, from, to }) => `${token} goes from ${from} to ${to}`,
  });
  return [
    played,
    note("In brackets is the token that must end on a vertex."),
    members([["parts", parts]], Boolean(moves)),
  ];
}
