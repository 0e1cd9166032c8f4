// Ace, fetched when it is first needed, and light or dark as the page is.

export async function openEditor(element, mode, label, text) {
  await new Promise((onload, onerror) => document.head.append(Object.assign(document.createElement("script"), { src: element.dataset.ace, onload, onerror })));
  ace.config.set("basePath", element.dataset.ace.replace(/[^/]*$/, ""));
  const editor = ace.edit(element, {
    mode: `ace/mode/${mode}`,
    value: text,
    tabSize: mode === "xml" ? 2 : 4,
    wrap: mode === "xml",
    readOnly: "readonly" in element.dataset,
    fontSize: 13,
    showPrintMargin: false,
    useWorker: false,
    enableKeyboardAccessibility: true,
    textInputAriaLabel: label,
  });
  editor.renderer.setScrollMargin(6, 6);
  const root = document.documentElement;
  const follow = () => editor.setTheme(`ace/theme/${root.classList.contains("dark") ? "cloud_editor_dark" : "cloud_editor"}`);
  new MutationObserver(follow).observe(root, { attributeFilter: ["class"] });
  follow();
  return editor;
}

export function annotate(editor, problems) {
  const note = ({ line, message, warning }) => ({ row: line - 1, text: message, type: warning ? "warning" : "error" });
  editor.session.setAnnotations(problems.filter(({ line }) => line).map(note));
}

export function onSaveKey(save) {
  document.addEventListener("keydown", (event) => {
    if (event.key !== "s" || !(event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    save();
  });
}
