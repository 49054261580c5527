// Jumbles, and frames filled with lettered pieces.

import { el } from "../../shared/dom.js";
import { table } from "../../shared/results.js";
import { firstOf, members, tint } from "../general.js";
import { box, cellsWhere, note, slab, squares, stage, text } from "./stage.js";

const MOST_PHRASES = 200;
const MOST_ANAGRAMS = 20;

export function jumble({ anagrams, phrases, has_more: hasMore }) {
  const boxed = (word, circles) => {
    const letter = (mark, place) => el("span", { class: circles.includes(place + 1) && "is-circled" }, mark);
    return el("span", { class: "boxed", role: "img", "aria-label": word }, [...word].map(letter));
  };
  const answers = ({ words, circles }) =>
    el(
      "div",
      { class: "row" },
      words.length ? words.slice(0, MOST_ANAGRAMS).map((word) => boxed(word, circles)) : "No word has these letters.",
      firstOf(MOST_ANAGRAMS, words.length),
    );
  const final = ({ words, answers: from }) => [el("strong", {}, words.join(" ")), from.join(", ")];
  return [
    table(
      "Anagrams",
      ["Scrambled", "Unscrambled"],
      anagrams.map((each) => [each.scrambled, answers(each)]),
    ),
    phrases?.length > 0 && [
      table("Phrases", ["The circled letters spell", "With the answers"], phrases.slice(0, MOST_PHRASES).map(final)),
      firstOf(MOST_PHRASES, phrases.length),
      hasMore && note("The search stopped before it had found every phrase."),
    ],
  ];
}

export function wordPieces(result) {
  const { grid, placements } = result.grid ? result : (result.partial ?? {});
  if (!grid) return null;
  const { other_grid: other, across, down } = result;
  const pieces = placements.map(({ piece, cells }) => slab(cells, tint(piece)));
  const differing = other && cellsWhere(other, (mark, row, column) => mark !== [...grid[row]][column]);
  const said = (title, words) => words?.length > 0 && el("p", {}, el("strong", {}, title), words.join(", "));
  return [
    el(
      "div",
      { class: "pair" },
      frame("The frame", grid, pieces),
      other && frame("Another way", other, squares(differing, "dark")),
    ),
    other && note("The second frame is another solution, shaded where it differs."),
    said("Across: ", across),
    said("Down: ", down),
    members([["unplaced_pieces", result.partial?.unplaced]]),
  ];
}

function frame(label, grid, beneath) {
  const rows = grid.map((row) => [...row]);
  const letters = cellsWhere(rows, (mark) => !"#.".includes(mark));
  return stage(
    `${label}: ${grid.join(", ")}`,
    rows[0].length,
    rows.length,
    4,
    box(0, 0, rows[0].length, rows.length, "tray"),
    squares(
      cellsWhere(rows, (mark) => mark === "#"),
      "wall",
    ),
    beneath,
    letters.map(([row, column]) => text(rows[row][column], column + 0.5, row + 0.5, 0.45, "letter")),
  );
}
