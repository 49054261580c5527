// A Sokoban level in XSB, and its moves in LURD.

import { box, cellsWhere, disc, note, piece, playback, put, squares, stage, text } from "./stage.js";

const STEPS = { l: [0, -1, "left"], u: [-1, 0, "up"], r: [0, 1, "right"], d: [1, 0, "down"] };

export function sokoban({ level, moves }) {
  const marked = (marks) => cellsWhere(level, (mark) => marks.includes(mark));
  const [goals, boxes, [player]] = [marked(".*+"), marked("$*"), marked("@+")];
  const goalNames = new Set(goals.map(String));
  const crates = boxes.map(() =>
    piece("box", box(0.1, 0.1, 0.8, 0.8, "solid crate", { rx: 0.1 }), text("✓", 0.5, 0.5, 0.55)),
  );
  const keeper = piece("player", disc(0.5, 0.5, 0.34, "pointer"), disc(0.5, 0.5, 0.12, "tray"));
  const [width, height] = [Math.max(...level.map((row) => row.length)), level.length];
  const ground = [
    squares(marked("#"), "wall"),
    goals.map(([row, column]) => disc(column + 0.5, row + 0.5, 0.16, "target")),
  ];
  const parts = playback({
    picture: stage(`A level with ${boxes.length} boxes`, width, height, 3, ground, crates, keeper),
    start: { player, boxes },
    moves,
    play(position, move) {
      const [down, right] = STEPS[move.toLowerCase()];
      const [row, column] = (position.player = [position.player[0] + down, position.player[1] + right]);
      const pushed = position.boxes.findIndex((place) => place[0] === row && place[1] === column);
      if (pushed >= 0) position.boxes[pushed] = [row + down, column + right];
    },
    draw(position) {
      put(keeper, position.player[1], position.player[0]);
      position.boxes.forEach(([row, column], place) => {
        put(crates[place], column, row);
        crates[place].classList.toggle("is-home", goalNames.has(`${row},${column}`));
      });
    },
    tell: (move) => `${move in STEPS ? "walk" : "push"} ${STEPS[move.toLowerCase()][2]}`,
  });
  return [
    parts,
    note("Each box must reach a dot. A capital letter is a push, and it is the pushes that are made few."),
  ];
}
