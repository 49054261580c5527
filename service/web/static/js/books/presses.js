// Makes a double press of a button that changes something count once. Such a button says what it does in `data-change`.
// The second press would take the change back, or land on whatever has moved under the pointer. So it is dropped.

const DOUBLE_MILLISECONDS = 500;
const FINGER_PIXELS = 18; // two taps are never on quite the same spot; stars are further apart than this

/** @type {{change: string, click: MouseEvent, time: number} | null} */
let last = null;

/** @param {Event} event */
const changeOf = ({ target }) =>
  target instanceof Element ? target.closest("[data-change]")?.getAttribute("data-change") : null;

/** @param {MouseEvent} click */
function isRepeat(click) {
  if (!last) return false;
  if (click.detail > 1) return true; // by the system's own setting, which may be slower
  const areByPointer = click.detail > 0 && last.click.detail > 0;
  const distance = Math.hypot(click.clientX - last.click.clientX, click.clientY - last.click.clientY);
  const isSamePlace = changeOf(click) === last.change || (areByPointer && distance < FINGER_PIXELS);
  return isSamePlace && click.timeStamp - last.time < DOUBLE_MILLISECONDS;
}

/** @param {MouseEvent} click */
function dropIfRepeat(click) {
  if (last && isRepeat(click)) {
    click.preventDefault();
    click.stopPropagation();
    last.time = click.timeStamp;
  } else {
    const change = changeOf(click);
    last = change ? { change, click, time: click.timeStamp } : null;
  }
}

addEventListener("click", dropIfRepeat, { capture: true });
addEventListener("keydown", (event) => {
  if (event.repeat && event.key === "Enter" && changeOf(event)) event.preventDefault();
});
// After a new search, the same spot means another book.
addEventListener("input", () => {
  last = null;
});
