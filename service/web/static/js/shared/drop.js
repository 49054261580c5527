// The `drop` field of fields.html. Its file input covers it, so the browser itself takes a dropped file.

import { find } from "./dom.js";

export function onFile(input, take) {
  const zone = input.closest(".drop");
  input.addEventListener("dragenter", () => zone.classList.add("is-over"));
  for (const ending of ["dragleave", "drop"]) input.addEventListener(ending, () => zone.classList.remove("is-over"));
  input.addEventListener("change", () => {
    const [file] = input.files;
    input.value = ""; // or the same file, once mended, could not be chosen again
    if (!file) return;
    showFileName(input, file.name);
    take(file);
  });
}

export function showFileName(input, name) {
  find("small", input.closest(".drop")).textContent = name;
}

// A file that misses its field would otherwise replace the page.
for (const kind of ["dragover", "drop"]) {
  addEventListener(kind, (event) => {
    if (event.target.type !== "file" && event.dataTransfer.types.includes("Files")) event.preventDefault();
  });
}
