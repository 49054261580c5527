// Shows the last request as a command that can be pasted into a shell.

import { find } from "./dom.js";
import { storedKey } from "./key.js";

const SHOWN_CHARACTERS = 4000;
const LONGEST_ARGUMENT = 30_000; // a system limits those of a program, but not those of the shell's own printf
const bar = find("#curl");
const copyButton = find("button", bar);
let command = "";

export function showCurl(method, url, { json, files, saveAs }) {
  const words = ["curl"];
  const hasBody = json !== undefined || files;
  if (method !== (hasBody ? "POST" : "GET")) words.push("-X", method);
  const credentials = storedKey() ? ['-H "Authorization: Bearer $KEY"'] : []; // the key itself is never shown
  words.push(quoted(url.href), ...credentials);
  const body = json === undefined ? "" : quoted(JSON.stringify(json));
  if (body.length > LONGEST_ARGUMENT) words.unshift("printf %s", body, "|");
  if (body) words.push("-d", body.length > LONGEST_ARGUMENT ? "@-" : body);
  const preparations = [];
  for (const [field, file] of Object.entries(files ?? {})) {
    // Within double quotes, curl takes a comma or a semicolon as part of the name.
    const name = /[,;"]/.test(file.name) ? `"${file.name.replace(/["\\]/g, "\\$&")}"` : file.name;
    words.push("-F", quoted(`${field}=@${name}`));
    if (file.source) preparations.push(["curl -sO", quoted(file.source), ...credentials].join(" "));
    if (file.typed) preparations.push(`printf %s ${quoted(file.typed)} > ${quoted(file.name)}`);
  }
  if (saveAs) words.push("-o", quoted(saveAs));
  command = [...preparations, words.join(" ")].join(" && ");
  find("code", bar).textContent = command.slice(0, SHOWN_CHARACTERS) + (command.length > SHOWN_CHARACTERS ? "…" : "");
  copyButton.textContent = "Copy";
  bar.hidden = false;
}

const quoted = (text) => (/^[\w@%+=:,./-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`);

copyButton.addEventListener("click", async () => {
  try {
    await navigator.clipboard.writeText(command);
    copyButton.textContent = "Copied";
  } catch {
    // Without HTTPS or loopback there is no clipboard, and so the user copies the selection.
    find("code", bar).textContent = command;
    getSelection().selectAllChildren(find("code", bar));
    copyButton.textContent = "Selected";
  }
});
