// Queens on a chessboard, or as dots where it is too large for squares.

import { el, range, svg } from "../../shared/dom.js";
import { count } from "../../shared/words.js";
import { box, disc, note, squares, stage, through } from "./stage.js";

const MOST_SQUARES_A_SIDE = 64;
const PIXELS = 450;
const CROWN = "M.26 .78h.48l.08-.46-.2 .2-.12-.3-.12 .3-.2-.2z";

export function queens({ n, columns, given = [], attacking, partial }) {
  const placed = columns?.map((column, row) => [row, column]) ?? partial?.queens ?? given;
  const label = `${count(placed.length)} queens on a board of ${count(n)} by ${count(n)}`;
  if (n > MOST_SQUARES_A_SIDE) return [dots(label, n, placed), note("Each dot is a queen.")];
  const dark = range(n).flatMap((row) => range(n).flatMap((column) => ((row + column) % 2 ? [[row, column]] : [])));
  const picture = stage(
    label,
    n,
    n,
    3.25,
    box(0, 0, n, n, "tray"),
    squares(dark, "dark"),
    attacking && svg("polyline", { class: "trail", points: through(attacking), "stroke-width": 0.08 }),
    given.map(([row, column]) => disc(column + 0.5, row + 0.53, 0.44, "ring")),
    placed.map(([row, column]) => svg("path", { class: "queen", d: CROWN, transform: `translate(${column} ${row})` })),
  );
  return [picture, given.length > 0 && note("The ringed queens were given.")];
}

function dots(label, n, placed) {
  const side = Math.min(n, PIXELS);
  const canvas = el("canvas", { class: "picture", width: side, height: side, role: "img", "aria-label": label });
  const pen = canvas.getContext("2d");
  const image = pen.createImageData(side, side);
  const pixel = (place) => Math.floor((place * side) / n);
  for (const [row, column] of placed) image.data.set([213, 94, 0, 255], 4 * (pixel(row) * side + pixel(column)));
  pen.putImageData(image, 0, 0);
  return canvas;
}
