import { getAll, Problem } from "../shared/api.js";
import { el, fill, find, offerSample } from "../shared/dom.js";
import { clearErrors } from "../shared/errors.js";
import { onSubmit, perform, stop, valuesOf } from "../shared/tasks.js";
import { copyAddress, keepInHistory, readAddress, writeAddress } from "./address.js";
import { boardFor } from "./boards/index.js";
import { players, SIDES, status } from "./commentary.js";
import { blameOption, defaultsOf, fromJson, optionFields, optionsFrom } from "./options.js";
import { Sitting, STRENGTHS } from "./sitting.js";
import { Surface } from "./surface.js";
import { valuesInWords } from "./values.js";

const USUAL = { game: "connect-four", side: "first", strength: "fair" };
const SAMPLE = { game: "connect-four", moves: ["4", "4", "4", "4"], isSample: true };
const [choiceForm, setupForm, tableForm] = ["#choice", "#setup", "#table"].map((id) => find(id));
const { side: sideField, strength: strengthField } = setupForm.elements;
const surface = new Surface(find("#board"), {
  onMove: (move) => act((task) => sitting.play(task, move)),
  onChoice: tell,
});
const games = new Map();
let sitting = null;
let isChanging = false; // the position is about to change, and so takes no move

async function loadGames(task) {
  const entries = await getAll("/games", {}, { quiet: true, signal: task.signal });
  for (const entry of entries) games.set(entry.name, { ...entry, board: boardFor(entry) });
  fill(
    choiceForm.game,
    [...games.values()].map(({ name, board }) => el("option", { value: name }, board.title)),
  );
}

/** Fills the forms as an address or the sample says, and begins that game. */
function open({ game: name = USUAL.game, side, strength, options = "{}", moves = [], isSample }) {
  perform(
    choiceForm,
    async (task) => {
      if (!games.size) await loadGames(task);
      const game = games.get(name) ?? games.get(USUAL.game);
      stop(tableForm);
      choiceForm.game.value = game.name;
      sideField.value = [...SIDES, "both"].includes(side) ? side : USUAL.side;
      strengthField.value = Object.hasOwn(STRENGTHS, strength) ? strength : USUAL.strength;
      if (isSample) tableForm.all_moves.checked = true;
      find("#rules").textContent = game.board.rules;
      fill(find("#options"), optionFields(game.schema, {}));
      try {
        if (game.name !== name) throw new Problem({ detail: `game: There is no game “${name}”. Choose one of these.` });
        const given = fromJson("options", options) ?? {};
        fill(find("#options"), optionFields(game.schema, given));
        perform(setupForm, (setupTask) => begin(setupTask, given, moves, isSample), "options");
      } catch (error) {
        clearTable();
        throw error;
      }
    },
    "game",
  );
}

/** With `shouldReveal`, the board is brought into view, which on a phone it may not be. */
async function begin(task, options, moves, shouldReveal) {
  const next = new Sitting(games.get(choiceForm.game.value), options);
  await next.goTo(task, moves).catch((problem) => {
    if (!task.signal.aborted && next.game !== sitting?.game) clearTable();
    if (problem.code !== "illegal_move") return blameOption(problem);
    throw new Problem({ detail: `The address holds a wrong move. ${problem.detail}` });
  });
  sitting = next;
  act();
  if (shouldReveal) find("#board").scrollIntoView({ block: "nearest" });
}

function clearTable() {
  sitting = null;
  show();
}

/** Makes a change, lets the engine reply for as long as it is its turn, and then weighs the user's moves. */
async function act(change) {
  if (!sitting) return;
  sitting.side = sideField.value;
  await perform(tableForm, async (task) => {
    isChanging = true;
    if (change) {
      show();
      await change(task);
    }
    while (sitting.isEnginesTurn) {
      show();
      await sitting.reply(task, strengthField.value);
    }
    isChanging = false;
    show();
    if (tableForm.all_moves.checked && sitting.isUsersTurn) await sitting.weighMoves(task);
  });
  if (tableForm.ariaBusy) return; // a later action has taken over
  isChanging = false;
  show();
}

function sceneOf({ game, options, side, position, before }) {
  const { board, moves, to_move: toMove } = position;
  const allOptions = { ...defaultsOf(game.schema), ...options };
  return { board, before: before?.board, moves, options: allOptions, side, toMove: SIDES.indexOf(toMove) };
}

function show() {
  find("#no-game").hidden = !!sitting;
  find("#in-play").hidden = !sitting;
  if (!sitting) return;
  const { position, game } = sitting;
  const analysis = tableForm.all_moves.checked ? sitting.analysis : null;
  const legal = sitting.isUsersTurn && !isChanging ? position.legal_moves : [];
  surface.show({ board: game.board, scene: sceneOf(sitting), drawing: position.drawing, legal, analysis });
  tell();
  fill(find("#players"), players(sitting, game.board));
  fill(find("#values"), analysis && valuesInWords(analysis, game.board)).hidden = !analysis;
  fill(
    find("#record"),
    position.moves.map((move) => el("li", {}, move)),
  );
  find("#drawing").textContent = position.drawing.join("\n");
  find("#resume").hidden = isChanging || !sitting.isEnginesTurn;
  find("#share").textContent = "Copy link";
  // A disabled button would drop the keyboard's place, and so the board takes it.
  const hasOwnMove = position.moves.length > (sitting.side === "second" ? 1 : 0);
  for (const [control, isUseful] of [
    [find("#back"), hasOwnMove],
    [find("#again"), position.moves.length > 0],
  ]) {
    if (!isUseful && control === document.activeElement) find("#board").focus({ preventScroll: true });
    control.disabled = !isUseful;
  }
  writeAddress(sitting, strengthField.value);
}

function tell() {
  const { board } = sitting.game;
  const prompt = () =>
    board.prompt({ ...sceneOf(sitting), chosen: surface.chosen, legal: sitting.position.legal_moves });
  const said = el("div", {}, status(sitting, board, prompt));
  // A screen reader would say the same words again.
  if (said.textContent !== find("#status").textContent) fill(find("#status"), said);
}

function beginAnew(task, pressed) {
  const game = games.get(choiceForm.game.value);
  if (!game) return open(readAddress());
  clearErrors(choiceForm);
  const options = optionsFrom(game.schema, valuesOf(setupForm));
  keepInHistory();
  return begin(task, options, [], pressed === "new");
}

fill(
  strengthField,
  Object.entries(STRENGTHS).map(([value, { title }]) => el("option", { value }, title)),
);
choiceForm.game.addEventListener("change", () => {
  keepInHistory();
  open({ game: choiceForm.game.value, side: sideField.value, strength: strengthField.value });
});
onSubmit(setupForm, beginAnew, "options");
find("#options").addEventListener("change", () => setupForm.requestSubmit());
for (const control of [sideField, strengthField, tableForm.all_moves]) control.addEventListener("change", () => act());
tableForm.addEventListener("submit", (event) => event.preventDefault());
find("#resume").addEventListener("click", () => {
  find("#board").focus({ preventScroll: true });
  act();
});
find("#back").addEventListener("click", () => act((task) => sitting.takeBack(task)));
find("#again").addEventListener("click", () => {
  keepInHistory();
  act((task) => sitting.goTo(task, []));
});
find("#share").addEventListener("click", (event) => copyAddress(event.target));
addEventListener("popstate", () => open(readAddress()));
open(readAddress());
offerSample(() => {
  keepInHistory();
  open(SAMPLE);
});
