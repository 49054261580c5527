// The kinds of tag, and the tags that a search's words name.

/** @import { Tag } from "./types.js" */

export const TAG_KINDS = { genre: "Kind", place: "Place", period: "Period", theme: "Theme" };
const SHORTEST_PART = 3;
/** The words that people put around a tag, as in "the best spy novels". */
const FILLER = /^(the|best|top|set|in|of|crime|fiction|(book|novel|thriller)s?|(myster|stor)(y|ies))$/;

/** @param {string} text A z counts as an s, so that "cozy" is "cosy". */
const wordsOf = (text) =>
  text
    .toLowerCase()
    .replaceAll("z", "s")
    .match(/[\p{L}\p{N}]+/gu) ?? [];

/**
 * The tags whose name, or a word in it, begins with what was typed. The commonest come first.
 * @param {string} text
 * @param {Tag[]} tags
 */
export function tagsNamed(text, tags) {
  const words = wordsOf(text);
  const telling = words.filter((word) => !FILLER.test(word));
  const phrases = [words, telling]
    .map((phrase) => phrase.join("").replace(/s$/, ""))
    .filter((phrase) => phrase.length >= SHORTEST_PART && phrase !== "the");
  /** @param {string[]} name */
  const fits = (name) => name.some((_, at) => phrases.some((phrase) => name.slice(at).join("").startsWith(phrase)));
  return tags.filter(({ name, books }) => books > 0 && fits(wordsOf(name))).sort((a, b) => b.books - a.books);
}
