// A reconstruction beside what it came from.

import { el } from "../shared/dom.js";
import { facts, verdict } from "../shared/results.js";
import { count, duration, figure, percent, plural } from "../shared/words.js";
import { imageOf, LARGEST_SIDE, scaleOf } from "./images.js";

const TOLERANCE = 0.1; // of the original's range
const TOO_DENSE = [255, 226, 130];
const TOO_THIN = [10, 40, 130];

function plate(title, remark, image, colorOf) {
  const [height, width] = [image.length, image[0].length];
  const pixels = new ImageData(width, height);
  pixels.data.fill(255);
  image.forEach((values, row) =>
    values.forEach((value, at) => pixels.data.set(colorOf(value, row, at), 4 * (row * width + at))),
  );
  const canvas = el("canvas", { width, height, role: "img", "aria-label": title });
  canvas.getContext("2d").putImageData(pixels, 0, 0);
  return el("figure", {}, canvas, el("figcaption", {}, el("b", {}, title), el("small", {}, remark)));
}

function greys(image) {
  const { low, span } = scaleOf(image);
  return (value) => Array(3).fill(Math.round((255 * (value - low)) / span));
}

/** For each pixel: 1 if it is too dense, -1 if it is too thin, and else 0. */
function errorsOf(image, original) {
  const allowed = TOLERANCE * scaleOf(original).span;
  return imageOf(image.length, image.length, (row, column) => {
    const error = image[row][column] - original[row][column];
    return Math.abs(error) > allowed ? Math.sign(error) : 0;
  });
}

/** Over a faint copy of the original. */
function errorColors(original) {
  const grey = greys(original);
  return (error, row, column) => {
    if (error) return error > 0 ? TOO_DENSE : TOO_THIN;
    return grey(original[row][column]).map((shade) => 125 + shade / 8);
  };
}

function sizeRemark({ length }) {
  return `${length} × ${length} pixels${length === LARGEST_SIDE ? ", to which a larger picture is reduced" : ""}.`;
}

/** There is no `original` for a sinogram that was measured. */
export function plates(result, sinogram, original) {
  const image = result.image ?? result.partial;
  const errors = image && original && errorsOf(image, original);
  const wrong = errors?.flat().filter(Boolean).length;
  const angles = plural(sinogram.length, "angle");
  const outcome = errors ? `${wrong ? plural(wrong, "pixel") : "No pixel"} wrong` : "Reconstructed";
  const key = `Light is too dense and dark too thin, by over ${percent(TOLERANCE)} of the range. Grey is right.`;
  return [
    verdict(result, `${outcome}, from ${angles}`),
    result.warnings.map((warning) => el("p", { class: "banner" }, warning)),
    el(
      "div",
      { class: "plates" },
      original && plate("Original", sizeRemark(original), original, greys(original)),
      plate("Sinogram", "A row for each angle’s shadow.", sinogram, greys(sinogram)),
      image &&
        plate(
          "Reconstruction",
          result.image ? "From the sinogram." : "The latest draft.",
          image,
          greys(original ?? image),
        ),
      errors && plate("Where it is wrong", key, errors, errorColors(original)),
    ),
    facts({
      Method: result.method.toUpperCase(),
      Levels: result.levels?.map((level) => figure(level)).join(", "),
      "Wrong pixels": errors ? `${count(wrong)} of ${count(image.length ** 2)}` : null,
      "Misfit to the sinogram": result.residual === null ? null : percent(result.residual),
      Time: duration(result.stats.seconds),
    }),
  ];
}
