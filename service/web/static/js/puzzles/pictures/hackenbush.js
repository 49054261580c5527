// A Hackenbush drawing, with the cuts that win.

import { el, svg } from "../../shared/dom.js";
import { plural } from "../../shared/words.js";
import { box, disc, fitting, note, stage, text } from "./stage.js";

const MOST_EDGES = 400;
const COLOURS = { b: "blue", r: "red", g: "green" };
const WINNERS = {
  left: "Left wins, whoever starts.",
  right: "Right wins, whoever starts.",
  first: "Whoever starts wins.",
  second: "Whoever starts loses.",
};

export function hackenbush({ edges, stalks, ground, winner, left_move: leftMove, right_move: rightMove }) {
  if (edges.length + stalks.join("").length > MOST_EDGES) return null;
  const cuts = Object.entries({ Left: leftMove, Right: rightMove }).filter(([, move]) => move);
  const { vertices, links } = graphOf(edges, stalks, ground);
  const width = arrange(vertices);
  const top = Math.max(0, ...vertices.map(({ level }) => level)) + 0.8;
  const pointOf = ({ x, level }) => [x, top - level];
  const parallels = new Map();
  const drawn = links.map(({ ends, colour, place }) => {
    const points = ends.map(pointOf).sort();
    parallels.set(String(points), (parallels.get(String(points)) ?? 0) + 1);
    const { d, middle } = curve(...points, parallels.get(String(points)));
    const cutters = cuts.filter(([, move]) => Object.entries(place).every(([name, value]) => move[name] === value));
    const mark = cutters.length > 0 && [
      disc(...middle, 0.17, "vertex"),
      text(cutters.map(([name]) => name[0]).join(""), ...middle, 0.18),
    ];
    return [svg("path", { d, class: `branch ${colour}` }), mark];
  });
  const joints = vertices.map((vertex) => {
    const [x, y] = pointOf(vertex);
    const label =
      vertex.name &&
      text(
        vertex.name,
        x + (vertex.level ? 0.22 : 0),
        y + (vertex.level ? -0.14 : 0.24),
        fitting(vertex.name, 0.8, 0.18),
        "haloed",
      );
    return [disc(x, y, 0.06, "ink"), label];
  });
  return [
    winner && el("p", {}, el("strong", {}, WINNERS[winner])),
    stage(
      `A drawing of ${links.length} edges`,
      width,
      top + 0.45,
      5.5,
      box(0, top, width, 0.45, "tray"),
      drawn,
      joints,
    ),
    cuts.map(([player, move]) => el("p", {}, cutInWords(player, move))),
    note("Left cuts blue edges (solid), Right red ones (dashed), and either green ones (dotted)."),
  ];
}

function cutInWords(player, { color, falling, value }) {
  const falls = falling ? `, and brings down ${plural(falling, "other")}` : "";
  return `Moving first, ${player} wins by cutting the ${color} edge marked ${player[0]}${falls}.${value ? ` That leaves ${value}.` : ""}`;
}

function graphOf(edges, stalks, ground) {
  const [vertices, links, named] = [[], [], new Map()];
  const add = (name, isGrounded) => vertices[vertices.push({ name, level: isGrounded ? 0 : null, neighbours: [] }) - 1];
  const link = (ends, colour, place) => {
    ends.forEach((end, side) => end.neighbours.push(ends[1 - side]));
    links.push({ ends, colour, place });
  };
  edges.forEach(([from, to, colour], edge) => {
    for (const name of [from, to]) if (!named.has(name)) named.set(name, add(name, ground.includes(name)));
    link([named.get(from), named.get(to)], colour, { edge });
  });
  stalks.forEach((letters, stalk) => {
    add(null, true);
    (letters.toLowerCase().match(/[brg]/g) ?? []).forEach((letter, below) => {
      link([vertices.at(-1), add(null, false)], COLOURS[letter], { stalk, height: below + 1 });
    });
  });
  return { vertices, links };
}

/** Gives each vertex its `level`, and an `x` beneath the middle of what it holds up. Answers with the whole width. */
function arrange(vertices) {
  const roots = vertices.filter(({ level }) => level === 0);
  const queue = [...roots];
  for (const vertex of queue) {
    vertex.above = [...new Set(vertex.neighbours)].filter(({ level }) => level === null);
    for (const next of vertex.above) next.level = vertex.level + 1;
    queue.push(...vertex.above);
  }
  let leaves = 0;
  const place = (vertex) => {
    vertex.above.forEach(place);
    vertex.x = vertex.above.length ? (vertex.above[0].x + vertex.above.at(-1).x) / 2 : ++leaves;
  };
  roots.forEach(place);
  return leaves + 1;
}

/** The `nth` edge between two points. Level edges arch, so as to pass over the vertices between their ends. */
function curve([x1, y1], [x2, y2], nth) {
  if (x1 === x2 && y1 === y2) {
    const size = 0.8 - 0.3 / nth;
    return { d: `M${x1} ${y1}c${-size} ${-size} ${size} ${-size} 0 0`, middle: [x1, y1 - 0.75 * size] };
  }
  const length = Math.hypot(x2 - x1, y2 - y1);
  const bend = 0.45 * Math.floor(nth / 2) * (-1) ** nth;
  const [across, up] = y1 === y2 ? [0, 0.4 * nth] : [(bend * (y2 - y1)) / length, (bend * (x2 - x1)) / length];
  const [x, y] = [(x1 + x2) / 2, (y1 + y2) / 2];
  return { d: `M${x1} ${y1}Q${x + across} ${y - up} ${x2} ${y2}`, middle: [x + across / 2, y - up / 2] };
}
