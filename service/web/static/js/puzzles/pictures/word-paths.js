// Boggle and word searches: choose a word, and see where it lies.

import { el, fill, range, svg } from "../../shared/dom.js";
import { count, plural } from "../../shared/words.js";
import { firstOf } from "../general.js";
import { box, cellsWhere, disc, fitting, note, stage, text, through } from "./stage.js";

const MOST_LISTED = 500;
const MOST_SAID = 2000; // characters
const WINDOW = 30; // of a larger grid, only so many rows and columns round the word are drawn

export function boggle({ cells, words, partial }) {
  const found = (words ?? partial?.words ?? []).map(({ word, score, path }) => ({
    word,
    label: `${word} (${plural(score, "point")})`,
    paths: [path],
  }));
  return explorer(cells, found);
}

export function wordSearch({ cells, found, missing, leftover, partial }) {
  const words = (found ?? partial?.found ?? []).map(({ word, places }) => ({
    word,
    label: `${word} (${places.length > 1 ? `${count(places.length)} times` : places[0].direction})`,
    paths: places.map(({ start, end }) => [start, end]),
  }));

  return [explorer(cells, words), said("Not there: ", missing?.join(", ")), said("Letters left over: ", leftover)];
}

function said(title, letters) {
  const ending = letters?.length > MOST_SAID && "…";
  return letters && el("p", { class: "value" }, el("strong", {}, title), letters.slice(0, MOST_SAID), ending);
}

function explorer(cells, words) {
  const [holder, more] = [el("div", { class: "stack" }), el("div")];
  let listed = [];
  const show = () => fill(holder, grid(cells, listed[list.selectedIndex]));
  const list = el("select", { size: 10, onchange: show });
  const filter = el("input", { type: "search", autocomplete: "off", oninput: narrow });

  function narrow() {
    const wanted = filter.value.trim().toLowerCase();
    const matching = words.filter(({ word }) => word.toLowerCase().includes(wanted));
    listed = matching.slice(0, MOST_LISTED);
    fill(
      list,
      listed.map(({ label }) => el("option", {}, label)),
    ).selectedIndex = 0;
    fill(more, firstOf(MOST_LISTED, matching.length));
    show();
  }

  narrow();
  const field = (label, control) => el("label", { class: "field" }, el("span", {}, label), control);
  const choice = el(
    "div",
    { class: "stack word-list" },
    field("Choose a word", list),
    more,
    field("Look for one", filter),
  );
  return el("div", { class: "pair" }, holder, words.length > 0 ? choice : note("No word was found."));
}

function grid(cells, { word, paths = [] } = {}) {
  const sides = [cells.length, cells[0].length];
  const [height, width] = sides.map((side) => Math.min(side, WINDOW));
  const [top, left] = sides.map((side, axis) => {
    const middle = paths.length ? (paths[0][0][axis] + paths[0].at(-1)[axis]) / 2 : 0;
    return Math.max(0, Math.min(Math.round(middle - WINDOW / 2), side - WINDOW));
  });
  const rows = range(height).map((row) => cells[top + row].slice(left, left + width));
  const shifted = paths.slice(0, MOST_LISTED).map((path) => path.map(([row, column]) => [row - top, column - left]));
  const picture = stage(
    word ? `The letters, with “${word}” marked` : "The letters",
    width,
    height,
    4.5,
    cellsWhere(rows, Boolean).map(([row, column]) => box(column + 0.04, row + 0.04, 0.92, 0.92, "tray", { rx: 0.12 })),
    shifted.map((path) => [
      svg("polyline", { class: "trail", points: through(path), "stroke-width": 0.3, opacity: 0.35 }),
      disc(path[0][1] + 0.5, path[0][0] + 0.5, 0.36, "ring"),
    ]),
    cellsWhere(rows, Boolean).map(([row, column]) =>
      text(rows[row][column], column + 0.5, row + 0.5, fitting(rows[row][column], 0.6, 0.45), "letter"),
    ),
  );
  const isCut = height < sides[0] || width < sides[1];
  return [picture, word && note("It starts in the ring.", isCut && ` This part begins at row ${top}, column ${left}.`)];
}
