// How the answer to each kind of question is shown. `save(label, route, format, name)` makes a button for a file.

import { el, fill } from "../shared/dom.js";
import { facts, verdict } from "../shared/results.js";
import { count, duration, percent, plural } from "../shared/words.js";
import { replay } from "./replay.js";

const field = (label, control) => el("label", { class: "field" }, el("span", {}, label), control);
const piecesOf = ({ placements }) => placements.map(({ piece }) => piece).join("");

function solutionView(board, { placements, fumen }, options) {
  const copy = fumen && el("input", { readonly: true, value: fumen, onfocus: ({ target }) => target.select() });
  return [replay(board, placements, options), copy && field("This answer as a fumen", copy)];
}

function chooser(label, board, solutions, nameOf) {
  const shown = el("div", { class: "stack" });
  const show = () => fill(shown, solutionView(board, solutions[select.selectedIndex], { step: 1 }));
  const options = solutions.map((solution, index) => el("option", {}, `${index + 1}. ${nameOf(solution)}`));
  const select = el("select", { onchange: show }, options);
  show();
  return [field(label, select), shown];
}

export function clearing(result, { save }) {
  const { board, placements, solutions, complete, lines, stats } = result;
  if (!placements) return [verdict(result)];
  const label = solutions && `${complete ? "Every solution" : "The first solutions"}: ${count(solutions.length)}`;
  return [
    verdict(result, `A perfect clear in ${plural(placements.length, "piece")}`),
    solutions ? chooser(label, board, solutions, piecesOf) : solutionView(board, result, { step: 1 }),
    facts({ Lines: lines, Time: duration(stats.seconds) }),
    !solutions && el("div", { class: "row" }, save("Save the steps as a picture", "file", "png", "steps")),
  ];
}

/** Never rounded to all or to none. */
function chanceText(share) {
  return share < 1 && share > 0.9999 ? "Over 99.99%" : percent(share, 4);
}

export function chance(result, { save, board }) {
  const { successes, failures, total, share, rows, solutions, minimal, partial, stats } = result;
  const cover = minimal ? "The fewest solutions that serve them all" : "Solutions that serve them all";
  const served = (solution) => `${solution.queue}, and in all ${plural(solution.queues, "queue")}`;
  return [
    verdict(result, `${chanceText(share)} of the queues clear the board`),
    el("meter", { value: share, "aria-label": "The share of the queues that clear" }),
    facts({
      Clear: successes,
      Fail: failures,
      Undecided: partial?.undecided,
      Queues: total,
      Time: duration(stats.seconds),
    }),
    solutions?.length > 0 && chooser(`${cover}: ${count(solutions.length)}`, board, solutions, served),
    failures > 0 && [
      el("h3", {}, failures > rows.length ? `The first ${count(rows.length)} that fail` : "The queues that fail"),
      el("p", { class: "queues", tabindex: 0 }, rows.map(({ queue }) => queue).join(" ")),
      el("div", { class: "row" }, save("Save all that fail", "rows", "csv", "failing")),
    ],
  ];
}

export function construction(result) {
  const { board, placements, pieces, optimal, lower_bound: bound, lines_cleared: lines, stats } = result;
  if (!placements) return [verdict(result)];
  return [
    verdict(result, `Built with ${plural(pieces, "piece")}${optimal ? ", the fewest possible" : ""}`),
    solutionView(board, result, { playing: pieces > 0 }),
    facts({ "Lines cleared": lines, "Pieces needed, at least": optimal ? null : bound, Time: duration(stats.seconds) }),
  ];
}
