// Lays out a small graph, and draws its edges.

import { range, svg } from "../../shared/dom.js";
import { stage, text } from "./stage.js";

export const MOST_VERTICES = 300;
export const RADIUS = 0.2; // of a vertex, where an edge is about 1 long
const ROUNDS = 120;
const MARGIN = 0.5;
const MOST_LABELLED_EDGES = 80;

export const verticesOf = (edges) => [...new Set(edges.flatMap(([from, to]) => [from, to]))];

/** `at` has each vertex's `[x, y]`, and `picture(label, above, beneath)` draws the edges between those parts. */
export function drawnGraph(edges, { coordinates, directed } = {}) {
  const names = verticesOf(edges);
  const points = coordinates ? scaled(names.map((name) => coordinates[name])) : relaxed(distancesIn(names, edges));
  const extents = [0, 1].map((axis) => points.map((point) => point[axis]));
  const [left, top] = extents.map((values) => Math.min(...values) - MARGIN);
  const [width, height] = extents.map((values) => Math.max(...values) - Math.min(...values) + 2 * MARGIN);
  const at = new Map(names.map((name, place) => [name, [points[place][0] - left, points[place][1] - top]]));
  const isWeighted = edges.length <= MOST_LABELLED_EDGES && edges.some(([, , weight = 1]) => weight !== 1);
  const lines = edges.map(([from, to, weight]) =>
    edge(at.get(from), at.get(to), isWeighted && String(weight), directed),
  );
  return { at, picture: (label, above, beneath) => stage(label, width, height, 8, beneath, lines, above) };
}

function edge([x1, y1], [x2, y2], label, isDirected) {
  const angle = (Math.atan2(y2 - y1, x2 - x1) * 180) / Math.PI;
  const transform = `translate(${x2} ${y2}) rotate(${angle}) translate(${-RADIUS} 0)`;
  const share = isDirected ? 0.6 : 0.5; // so that the way back has room for its own
  return [
    svg("line", { x1, y1, x2, y2, class: "edge" }),
    isDirected && svg("path", { d: "M0 0l-.14 .06v-.12z", transform, class: "wall" }),
    label && text(label, x1 + share * (x2 - x1), y1 + share * (y2 - y1), 0.13, "haloed"),
  ];
}

/** North is up. */
function scaled(given) {
  const points = given.map(([x, y = 0]) => [x, -y]);
  const spans = [0, 1]
    .map((axis) => points.map((point) => point[axis]))
    .map((all) => Math.max(...all) - Math.min(...all));
  const scale = (1.3 * Math.sqrt(points.length)) / (Math.max(...spans) || 1);
  return points.map((point) => point.map((value) => value * scale));
}

/** In edges. Vertices that nothing joins are a little further apart than any others. */
function distancesIn(names, edges) {
  const numbers = new Map(names.map((name, place) => [name, place]));
  const neighbours = names.map(() => new Set());
  for (const [from, to] of edges) {
    neighbours[numbers.get(from)].add(numbers.get(to));
    neighbours[numbers.get(to)].add(numbers.get(from));
  }
  const reached = names.map((_, source) => {
    const steps = new Map([[source, 0]]);
    for (const [vertex, far] of steps)
      for (const next of neighbours[vertex]) if (!steps.has(next)) steps.set(next, far + 1);
    return steps;
  });
  const apart = 1 + Math.max(...reached.map((steps) => Math.max(...steps.values())));
  return reached.map((steps) => names.map((_, vertex) => steps.get(vertex) ?? apart));
}

/** Stress majorization: each vertex in turn moves to where the others would have it. */
function relaxed(distances) {
  const farthest = (from) => from.indexOf(Math.max(...from));
  const west = distances[farthest(distances[0])];
  const east = distances[farthest(west)];
  const north = distances[farthest(west.map((far, vertex) => Math.min(far, east[vertex])))];
  // The sines part vertices that would start on one spot.
  const points = range(west.length).map((n) => [west[n] - east[n] + Math.sin(n) / 3, north[n] + Math.cos(n) / 3]);
  for (let round = 0; round < ROUNDS && points.length > 1; round++) {
    points.forEach((point, vertex) => {
      let [x, y, total] = [0, 0, 0];
      points.forEach((other, place) => {
        if (place === vertex) return;
        const [dx, dy, wanted] = [point[0] - other[0], point[1] - other[1], distances[vertex][place]];
        const [stretch, weight] = [wanted / (Math.sqrt(dx * dx + dy * dy) || 1), 1 / (wanted * wanted)];
        x += weight * (other[0] + stretch * dx);
        y += weight * (other[1] + stretch * dy);
        total += weight;
      });
      [point[0], point[1]] = [x / total, y / total];
    });
  }
  return points;
}
