// Numbers and lists as a sentence has them.

const LOCALE = "en-GB";

export const count = (number) => number.toLocaleString(LOCALE);

/** To a few significant digits, with no digit lost before the point. */
export function figure(number, digits = 3) {
  const precision = { maximumSignificantDigits: digits, maximumFractionDigits: 0, roundingPriority: "morePrecision" };
  return number.toLocaleString(LOCALE, precision);
}

export const percent = (fraction, digits = 2) => `${figure(100 * fraction, digits)}%`;

export const plural = (number, one, many = `${one}s`) => `${count(number)} ${number === 1 ? one : many}`;

export const duration = (seconds) => (seconds < 1 ? `${figure(1000 * seconds, 2)} ms` : `${figure(seconds, 2)} s`);

export const listed = (names) => new Intl.ListFormat(LOCALE).format(names);

/** A name of the API as the start of a sentence: `lower_bound` is "Lower bound". */
export const sentence = (name) => name.charAt(0).toUpperCase() + name.slice(1).replaceAll("_", " ");
