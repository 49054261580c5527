import { range } from "../../shared/dom.js";
import { count, plural } from "../../shared/words.js";
import { byLead } from "../values.js";
import { box, circle, text } from "./shapes.js";

const MOST_DRAWN = 24; // the number beside a pit tells the rest
const GOLDEN_ANGLE = Math.PI * (3 - Math.sqrt(5));
const GLASS = ["#8fd3f4", "#f6d365", "#f4f1e8", "#9be3b5", "#f7a8a0"];
const [HEIGHT, MIDDLE] = [3.7, 1.85];

/** In a spiral, as the seeds of a sunflower lie. A store stretches it. */
function stones(x, y, number, stretch = 1) {
  const drawn = Math.min(number, MOST_DRAWN * stretch);
  const spacing = Math.min(0.11, 0.33 / Math.sqrt(drawn));
  return range(drawn).map((index) => {
    const [out, angle] = [spacing * Math.sqrt(index + 0.4), index * GOLDEN_ANGLE];
    const style = { "--fill": GLASS[index % GLASS.length] };
    return circle(x + out * Math.cos(angle), y + stretch * out * Math.sin(angle), 0.08, "stone", style);
  });
}

export const kalah = {
  title: "Kalah",
  rules:
    "Sow the stones of one of your pits, anticlockwise. End in your store, and you move again; end in an empty pit " +
    "of yours, and you capture the one opposite. When one row is empty, each side keeps what is in its pits. " +
    "Gather the most.",
  sides: ["south", "north"],
  tally({ stores, pits }, side, isOver) {
    const left = pits[side].reduce((sum, number) => sum + number);
    return `${count(stores[side])} in store${isOver && left ? `, and ${count(left)} left in pits` : ""}`;
  },
  prompt: ({ side, toMove }) =>
    side === "both" && toMove
      ? "Choose a pit in the top row. Its store is on the left."
      : "Choose a pit in the bottom row. Its store is on the right.",
  worth: byLead,
  plan({ board, before, side, toMove }) {
    const width = board.pits[0].length + 2.2;
    const near = side === "second" ? 1 : 0;
    const hollow = (now, was = now) => (now === was ? "hollow" : "hollow changed");
    const sides = [0, 1].map((owner) => {
      const way = owner === near ? 1 : -1;
      const across = (place) => width / 2 + way * (place + 1.6 - width / 2);
      const [y, storeX, stored] = [MIDDLE + way * 0.55, across(width - 2.2), board.stores[owner]];
      const pits = board.pits[owner].map((number, pit) => [
        circle(across(pit), y, 0.45, hollow(number, before?.pits[owner][pit])),
        stones(across(pit), y, number),
        text(across(pit), y + way * 0.68, number, "pale strong", 0.32),
        text(across(pit), MIDDLE + way * 1.68, `pit ${pit + 1}`, "note", 0.22),
      ]);
      const store = [
        box(storeX, MIDDLE, 0.88, 2, hollow(stored, before?.stores[owner]), 0.44),
        stones(storeX, MIDDLE, stored, 2),
        text(storeX, y + way * 0.68, stored, "pale strong", 0.38),
      ];
      const spots = board.pits[owner].map((number, pit) => {
        const label = `Pit ${pit + 1}, with ${plural(number, "stone")}`;
        return { id: `${pit + 1}`, label, x: across(pit), y, look: "ring" };
      });
      return { art: [pits, store], spots };
    });
    const art = [box(width / 2, MIDDLE, width, 3, "walnut", 0.4), sides.map((each) => each.art)];
    return { width, height: HEIGHT, cell: "5.5rem", leastCell: "2.2rem", art, spots: sides[toMove].spots };
  },
};
