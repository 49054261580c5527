// A rule's figures: people read and type percentages, and the API has fractions.

import { Problem } from "../shared/api.js";
import { valuesOf } from "../shared/tasks.js";
import { figure, listed, percent, plural } from "../shared/words.js";

export function thresholdsOf(form) {
  const values = valuesOf(form);
  for (const name of ["min_support", "min_confidence"].filter((each) => each in values)) {
    if (values[name] < 0 || values[name] > 100)
      throw new Problem({ detail: `${name}: Give a percentage from 0 to 100.` });
    // Thresholds are exact, and 0.7 / 100 is not quite 0.007.
    values[name] = Number((values[name] / 100).toPrecision(15));
  }
  return values;
}

export const inWords = (rule) =>
  `${percent(rule.confidence, 3)} of the baskets with ${listed(rule.antecedent)} also have ${listed(rule.consequent)}, ` +
  `${figure(rule.lift)} times the usual (${plural(rule.count, "basket")}).`;
