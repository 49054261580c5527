// A scatter plot. A series is one path, so thousands of points draw quickly, and the pointer finds the nearest.

import { el, fill, svg } from "../shared/dom.js";
import { legend, outline } from "./marks.js";

const SIDE = 400;
const INSET = 10;
const REACH = 24;
const ARROWS = { ArrowUp: [0, -1], ArrowDown: [0, 1], ArrowLeft: [-1, 0], ArrowRight: [1, 0] };

export class Plot {
  #places;
  #cursor = null;
  #radius;
  #about;
  #marks = svg("g", { class: "marks" });
  #chosen = svg("g");
  #pointed = svg("g");
  #legend = el("div");
  #caption = el("p", { class: "caption", "aria-live": "polite" });

  /**
   * An axis is `{title, ticks: [[share, text]], shareOf(point)}`, where a share runs from 0 to 1.
   * `describe(point)` gives the caption, which is `help` until then, and `choose(point)` takes a click or Enter.
   */
  constructor({ label, help, points, x, y, describe, choose }) {
    this.#about = { help, describe, choose };
    this.#places = new Map(points.map((point) => [point, [across(x.shareOf(point)), down(y.shareOf(point))]]));
    this.#radius = Math.max(1.5, Math.min(5, 100 / Math.sqrt(points.length)));
    const [left, below] = y.title ? [64, 48] : [34, 24];
    const viewBox = `${-left} 0 ${left + SIDE + INSET} ${SIDE + below}`;
    const attributes = { class: "plot", viewBox, tabindex: 0, role: "application", "aria-label": `${label}. ${help}` };
    const drawing = svg("svg", attributes, axes(x, y), this.#marks, this.#chosen, this.#pointed);
    this.parts = [this.#legend, drawing, this.#caption];
    this.#listen(drawing);
    this.#pointAt(null);
  }

  paint(title, series) {
    const draw = ({ mark, points }) => {
      const d = points.map((point) => outline(mark, ...this.#places.get(point), this.#radius)).join("");
      return svg("path", { d, style: { fill: mark.fill } });
    };
    // The small series go on top.
    fill(this.#marks, series.toSorted((one, other) => other.points.length - one.points.length).map(draw));
    fill(this.#legend, legend(title, series));
  }

  /** Rings a point, and draws lines to others. Those that are not on the plot are passed over. */
  single(point, linked = []) {
    const [from, ...ends] = [point, ...linked].map((each) => this.#places.get(each));
    const line = ([x2, y2]) => svg("line", { class: "link", x1: from[0], y1: from[1], x2, y2 });
    fill(this.#chosen, from && [ends.filter(Boolean).map(line), this.#ring(point, "ring")]);
    this.#pointAt(from ? point : null);
  }

  #ring(point, className) {
    const [cx, cy] = this.#places.get(point);
    return svg("circle", { class: className, cx, cy, r: 1.5 * this.#radius + 3 });
  }

  #pointAt(point) {
    this.#cursor = point;
    fill(this.#pointed, point && this.#ring(point, "ring cursor"));
    fill(this.#caption, point ? this.#about.describe(point) : el("span", { class: "muted" }, this.#about.help));
  }

  /** The point of least `cost(across, down)` from a place, if any cost is finite. */
  #best([x, y], cost) {
    let [best, least] = [null, Infinity];
    for (const [point, place] of this.#places) {
      const own = cost(place[0] - x, place[1] - y);
      if (own < least) [best, least] = [point, own];
    }
    return best;
  }

  #towards([x, y]) {
    if (!this.#cursor) return this.#best([SIDE / 2, SIDE / 2], Math.hypot);
    const cost = (right, below) => {
      const [ahead, aside] = [right * x + below * y, Math.abs(right * y + below * x)];
      return ahead > 0 ? ahead + 2 * aside : Infinity;
    };
    return this.#best(this.#places.get(this.#cursor), cost) ?? this.#cursor;
  }

  #listen(drawing) {
    const follow = ({ clientX, clientY }) => {
      const { x, y } = new DOMPoint(clientX, clientY).matrixTransform(drawing.getScreenCTM().inverse());
      const near = this.#best([x, y], (...gap) => (Math.hypot(...gap) <= REACH ? Math.hypot(...gap) : Infinity));
      if (near !== this.#cursor) this.#pointAt(near);
    };
    const choose = () => this.#cursor && this.#about.choose?.(this.#cursor);
    drawing.addEventListener("pointermove", follow);
    drawing.addEventListener("click", (event) => {
      follow(event);
      choose();
    });
    drawing.addEventListener("keydown", (event) => {
      if (event.key in ARROWS) this.#pointAt(this.#towards(ARROWS[event.key]));
      else if (event.key === "Enter" || event.key === " ") choose();
      else return;
      event.preventDefault();
    });
  }
}

const across = (share) => INSET + share * (SIDE - 2 * INSET);
const down = (share) => across(1 - share);

function axes(x, y) {
  const lines = [
    ...x.ticks.map(([share]) => `M${across(share)},0V${SIDE}`),
    ...y.ticks.map(([share]) => `M0,${down(share)}H${SIDE}`),
  ];
  const text = (words, attributes) => svg("text", { "text-anchor": "middle", ...attributes }, words);
  return svg(
    "g",
    { "aria-hidden": true },
    svg("path", { class: "grid", d: lines.join("") }),
    x.ticks.map(([share, words]) => text(words, { x: across(share), y: SIDE + 18 })),
    y.ticks.map(([share, words]) => text(words, { x: -5, y: down(share) + 4, "text-anchor": "end" })),
    x.title && text(x.title, { x: SIDE / 2, y: SIDE + 42 }),
    y.title && text(y.title, { transform: `translate(-51 ${SIDE / 2}) rotate(-90)` }),
  );
}
