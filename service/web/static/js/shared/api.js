// The pages' only way to the service.

import { showCurl } from "./curl.js";
import { el } from "./dom.js";
import { KEY_REFUSED, storedKey } from "./key.js";

const ROOT = new URL("api/v1", document.baseURI).href;

/** A problem document of the API, or a mistake that a page has found: `new Problem({detail: "queue: ..."})`. */
export class Problem extends Error {
  constructor(document) {
    super(document.detail);
    Object.assign(this, document);
  }
}

/** Escapes each value for its place in a path: path`/books/${id}`. */
export const path = (parts, ...values) => String.raw({ raw: parts }, ...values.map(encodeURIComponent));

/**
 * Answers with the JSON, or throws a Problem. The options are:
 * `query` (a list repeats its name; what is null or empty is left out), `json`, `files` (by field), fetch's `headers`, `signal`
 * and `keepalive`, `quiet` (a request behind the scenes, which keeps the curl line as it is),
 * `key` (in place of the stored one), and `as: "blob"`.
 */
export async function call(method, route, options = {}) {
  const url = addressOf(route, options.query);
  if (!options.quiet) showCurl(method, url, options);
  const { signal, keepalive, key = storedKey() } = options;
  const headers = { ...options.headers, ...(key && { Authorization: `Bearer ${key}` }) };
  const response = await fetch(url, { method, body: bodyOf(options), headers, signal, keepalive }).catch((error) => {
    if (signal?.aborted) throw error;
    const other = options.files ? ", or the file has changed since you chose it" : "";
    throw new Problem({ code: "unreachable", detail: `The service did not answer${other}. Try again.` });
  });
  if (response.status === 401) {
    dispatchEvent(new Event(KEY_REFUSED));
    throw new Problem({ status: 401, detail: "Sign in with a key to go on." });
  }
  if (!response.ok) {
    const unexplained = { status: response.status, detail: `The service answered with status ${response.status}.` };
    throw new Problem(await response.json().catch(() => unexplained));
  }
  if (response.status === 204) return null;
  return options.as === "blob" ? response.blob() : response.json();
}

export const get = (route, query, options) => call("GET", route, { query, ...options });

/** Every item of a list, over all its pages. */
export async function getAll(route, query, options) {
  const items = [];
  let cursor = "";
  do {
    const page = await get(route, { ...query, limit: 1000, cursor }, options);
    items.push(...page.items);
    cursor = page.next;
  } while (cursor);
  return items;
}

export async function sampleFile(name) {
  const route = path`/samples/${name}`;
  const file = new File([await get(route, {}, { as: "blob", quiet: true })], name);
  return Object.assign(file, { source: addressOf(route).href });
}

/** Text that the user typed, to send as a file. */
export const typedFile = (text, name) => Object.assign(new File([text], name), { typed: text });

export async function download(route, query, name, options) {
  const href = URL.createObjectURL(await get(route, query, { as: "blob", saveAs: name, ...options }));
  el("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

function addressOf(route, query = {}) {
  const url = new URL(ROOT + route);
  for (const [name, values] of Object.entries(query)) {
    for (const value of [values].flat()) if ((value ?? "") !== "") url.searchParams.append(name, value);
  }
  return url;
}

function bodyOf({ json, files }) {
  if (!files) return json === undefined ? undefined : JSON.stringify(json);
  const form = new FormData();
  for (const [field, file] of Object.entries(files)) form.append(field, file);
  return form;
}
