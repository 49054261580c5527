// Controls for going through a solution, move by move.

import { button, el } from "./dom.js";
import { count } from "./words.js";

const SLOWEST_MILLISECONDS = 450;
const QUICKEST_MILLISECONDS = 30;
const WHOLE_PLAY_MILLISECONDS = 20_000;

/**
 * `show(step)` draws the position after that many of the `steps`, and may answer with a caption.
 * It begins at `step`, and with `playing` it starts to play.
 */
export function stepper(steps, show, { step = 0, playing = false, noun = "Move" } = {}) {
  const slider = el("input", { type: "range", min: 0, max: steps, "aria-label": noun });
  const caption = el("output");
  const toggle = button("Play", () => (timer ? pause() : play()), { class: "primary" });
  const pace = Math.max(Math.min(WHOLE_PLAY_MILLISECONDS / steps, SLOWEST_MILLISECONDS), QUICKEST_MILLISECONDS);
  let timer = null;

  function goTo(wanted) {
    step = Math.max(0, Math.min(wanted, steps));
    slider.value = step;
    const remark = show(step);
    caption.value = `${noun} ${count(step)} of ${count(steps)}${remark ? `: ${remark}` : ""}`;
  }

  function play() {
    if (step === steps) goTo(0);
    toggle.textContent = "Pause";
    caption.ariaLive = "off";
    timer = setInterval(() => {
      goTo(step + 1);
      if (step === steps || !element.isConnected) pause();
    }, pace);
  }

  function pause() {
    clearInterval(timer);
    timer = null;
    toggle.textContent = "Play";
    caption.ariaLive = "polite";
  }

  const jump = (target) => () => {
    pause();
    goTo(target());
  };
  const control = (symbol, label, target) => button(symbol, jump(target), { "aria-label": label });
  slider.addEventListener(
    "input",
    jump(() => slider.valueAsNumber),
  );
  const element = el(
    "div",
    { class: "stepper", role: "group", "aria-label": "Steps" },
    control("«", "First", () => 0),
    control("‹", "Back", () => step - 1),
    toggle,
    control("›", "Forward", () => step + 1),
    control("»", "Last", () => steps),
    slider,
    caption,
  );
  goTo(step);
  if (playing && !matchMedia("(prefers-reduced-motion: reduce)").matches) play();
  return element;
}

const KEPT_POSITIONS = 200;

/** A function that gives the position after any number of the moves. `play(position, move)` changes the position. */
export function replayer(start, moves, play) {
  const stride = Math.ceil(moves.length / KEPT_POSITIONS) || 1;
  const kept = [start];
  let position = structuredClone(start);
  let played = 0;
  return (step) => {
    const nearest = Math.min(Math.floor(step / stride), kept.length - 1);
    if (step < played || nearest * stride > played)
      [position, played] = [structuredClone(kept[nearest]), nearest * stride];
    while (played < step) {
      play(position, moves[played++]);
      if (played === kept.length * stride) kept.push(structuredClone(position));
    }
    return position;
  };
}
