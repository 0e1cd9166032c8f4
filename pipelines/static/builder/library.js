// The editor of a task library.
import { annotate, onSaveKey, openEditor } from "./editor.js";

const form = document.getElementById("library");
const { source } = form.elements;
const code = form.querySelector(".code");
const line = +code.dataset.line;
let unsaved = "unsaved" in form.dataset;

const editor = await openEditor(code, "python", "Source", source.value);
editor.on("change", () => {
  source.value = editor.getValue();
  unsaved = true;
});
if (line) {
  annotate(editor, [{ line, message: form.querySelector("[role=alert]").textContent }]);
  editor.gotoLine(line);
  editor.focus();
}

form.addEventListener("submit", () => (unsaved = false));
addEventListener("beforeunload", (event) => unsaved && event.preventDefault());
onSaveKey(() => form.requestSubmit());
